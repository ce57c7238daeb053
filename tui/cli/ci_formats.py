"""`symdb check` for CI services: SARIF 2.1.0 and JUnit XML."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from svm.batch import interrupt
from svm.batch.discovery import Skipped
from svm.engine.report import PathReport
from svm.engine.scenarios.check_result import CheckResult
from svm.options import Target
from tui.cli.output import headline, path_details
from tui.cli.triage import EXCUSES, Finding, Triage
from tui.text import printable

_LOWER_LEVELS = {"extreme": "warning", "speculative": "note"}
_PRIORITIES = {"ordinary": 90.0, "extreme": 40.0, "speculative": 10.0}  # SARIF's own `rank` is from 0 to 100.
_SUPPRESSIONS = {"comment": "inSource", "baseline": "external"}


def _account(path: PathReport) -> str:
    return "\n".join(map(printable, (headline(path), *path_details(path))))


def sarif(
    results: Sequence[CheckResult], skipped: Sequence[Skipped], triage: Triage | None = None
) -> dict[str, Any]:
    """A SARIF log, with a result for each failure or possible one. What is undecided is a notification."""
    triage = triage or Triage()
    seen: Counter[str] = Counter()
    findings = []
    for result in results:
        for finding in triage.failures(result):
            level = "error" if finding.is_ranked_to_fail else _LOWER_LEVELS[finding.path.rank or "ordinary"]
            state = "unchanged" if finding.suppressed == "baseline" else "new"
            is_compared = triage.baseline is not None and finding.suppressed != "comment"
            findings.append(
                _result(finding, level, "fails", seen) | ({"baselineState": state} if is_compared else {})
            )
        findings += [_result(each, "warning", "may fail", seen) for each in triage.possible_failures(result)]
    doubts = [f"{each.target} is unknown: {each.reason}" for each in results if each.verdict == "unknown"]
    doubts += [f"{file} was skipped: {reason}" for file, reason in skipped]
    rules = [_rule(kind) for kind in dict.fromkeys(str(finding["ruleId"]) for finding in findings)]
    invocation = {
        "executionSuccessful": not interrupt.pressed.is_set(),
        "toolExecutionNotifications": [{"level": "warning", "message": _message(text)} for text in doubts],
    }
    driver = {"name": "symdb", "version": version("symdb"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": findings}],
    }


def _result(finding: Finding, level: str, verb: str, seen: Counter[str]) -> dict[str, Any]:
    result, path, suppressed, _ = finding
    rank = path.rank or "ordinary"
    suppressions = (
        [{"kind": _SUPPRESSIONS[suppressed], "justification": EXCUSES[suppressed]}] if suppressed else []
    )
    return {
        "ruleId": printable(path.kind or "failure"),
        "level": level,
        "rank": _PRIORITIES[rank],
        "message": _message(f"{result.function} {verb}: {_account(path)}"),
        "locations": [
            {
                "physicalLocation": _place(_file(result, path), path.line),
                "logicalLocations": [{"fullyQualifiedName": result.function, "kind": "function"}],
            }
        ],
        "partialFingerprints": {"primaryLocationLineHash": _fingerprint(result, path, seen)},
        "suppressions": suppressions,
        "properties": {"target": result.target, "rank": rank, "path": path.to_json()},
    }


def _rule(kind: str) -> dict[str, Any]:
    return {
        "id": kind,
        "shortDescription": _message(f"An input causes {kind}"),
        "fullDescription": _message(f"symdb found inputs on which a function ends in {kind}."),
        "help": _message(
            "Handle the inputs that the result shows, or rule them out with --assume. "
            "To step through the failure, save it with `symdb check --save` and open the state file."
        ),
    }


def _message(text: str) -> dict[str, str]:
    """A SARIF message, in which `[text](target)` would be a link, and single braces a placeholder."""
    return {"text": printable(text, keep="\n").replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _file(result: CheckResult, path: PathReport) -> str:
    return path.file or Target.parse(result.target).location


def _fingerprint(result: CheckResult, path: PathReport, seen: Counter[str]) -> str:
    """Tells a finding from the others, and stays the same when its line moves or its inputs change."""
    file = _file(result, path)
    parts = (_uri(file), result.function, path.kind, _source_line(file, path.line))
    digest = hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
    seen[digest] += 1
    return f"{digest}:{seen[digest]}"


def _source_line(file: str, line: int) -> list[bytes]:
    """The words on a line of a file, if it can be read."""
    try:
        return Path(file).read_bytes().splitlines()[line - 1].split() if line > 0 else []
    except (OSError, IndexError):
        return []


def _uri(file: str) -> str:
    """A file's place in its repository, or else below the working folder, or else on this machine."""
    here, spellings = Path.cwd(), (Path(os.path.abspath(file)), Path(os.path.realpath(file)))
    # The working folder's repository comes first, since the file may be in a submodule of it.
    above = (here, *here.parents, *spellings[0].parents)
    for base in (*(folder for folder in above if os.path.exists(folder / ".git")), here):
        for path in spellings:
            if path.is_relative_to(base):
                return quote(os.fsencode(path.relative_to(base)))
    return spellings[0].as_uri()


def _place(file: str, line: int) -> dict[str, Any]:
    return {"artifactLocation": {"uri": _uri(file)}} | ({"region": {"startLine": line}} if line > 0 else {})


def junit(
    results: Sequence[CheckResult], skipped: Sequence[Skipped], strict: bool, triage: Triage | None = None
) -> str:
    """JUnit XML with a case for each function. What is undecided is skipped, or with `strict` an error.

    A function none of whose failures fails the run is skipped too, since it has not passed.
    """
    triage = triage or Triage()
    root = ElementTree.Element("testsuites")
    suite = _element(root, "testsuite", name="symdb")
    undecided = "error" if strict else "skipped"
    for result in results:
        file = Target.parse(result.target).location
        seconds = f"{result.cpu_seconds:.3f}"
        case = _element(suite, "testcase", classname=file, name=result.function, time=seconds)
        findings = triage.failures(result)
        if failures := [finding.path for finding in findings if finding.fails_run]:
            first = failures[0]
            failure = _element(case, "failure", message=headline(first), type=first.kind or "failure")
            failure.text = _xml_safe("\n\n".join(map(_account, failures)))
        elif findings:
            _element(
                case, "skipped", message=f"{EXCUSES[findings[0].suppressed]}: {headline(findings[0].path)}"
            )
        elif result.verdict == "unknown":
            _element(case, undecided, message=result.reason or "unknown")
    for file, reason in skipped:
        _element(_element(suite, "testcase", classname=file, name="(load)"), undecided, message=reason)
    if interrupt.pressed.is_set():
        case = _element(suite, "testcase", classname="symdb", name="(run)")
        _element(case, "error", message="interrupted, so some functions were not checked")
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(result.cpu_seconds for result in results):.3f}")
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + str(ElementTree.tostring(root), "ascii")


def _element(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {name: _xml_safe(text) for name, text in attributes.items()})


def _xml_safe(text: str) -> str:
    return re.sub("[\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text, keep="\n"))
