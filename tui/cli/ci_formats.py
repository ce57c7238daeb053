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
from svm.engine.scenarios.check import CheckResult
from svm.options import Target
from tui.cli.output import headline, path_details
from tui.text import printable


def _account(path: PathReport) -> str:
    return "\n".join(map(printable, (headline(path), *path_details(path))))


def sarif(results: Sequence[CheckResult], skipped: Sequence[Skipped]) -> dict[str, Any]:
    """A SARIF log. A failure is an error, a possible one a warning, and what is undecided a notification."""
    seen: Counter[str] = Counter()
    findings = [
        {
            "ruleId": printable(path.kind or "failure"),
            "level": level,
            "message": _message(f"{result.function} {verb}: {_account(path)}"),
            "locations": [
                {
                    "physicalLocation": _place(_file(result, path), path.line),
                    "logicalLocations": [{"fullyQualifiedName": result.function, "kind": "function"}],
                }
            ],
            "partialFingerprints": {"primaryLocationLineHash": _fingerprint(result, path, seen)},
            "properties": {"target": result.target, "path": path.to_json()},
        }
        for result in results
        for level, verb, paths in (
            ("error", "fails", result.failures),
            ("warning", "may fail", result.possible_failures),
        )
        for path in paths
    ]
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


def junit(results: Sequence[CheckResult], skipped: Sequence[Skipped], strict: bool) -> str:
    """JUnit XML with a case for each function. What is undecided is skipped, or with `strict` an error."""
    root = ElementTree.Element("testsuites")
    suite = _element(root, "testsuite", name="symdb")
    undecided = "error" if strict else "skipped"
    for result in results:
        file = Target.parse(result.target).location
        seconds = f"{result.cpu_seconds:.3f}"
        case = _element(suite, "testcase", classname=file, name=result.function, time=seconds)
        if result.failures:
            first = result.failures[0]
            failure = _element(case, "failure", message=headline(first), type=first.kind or "failure")
            failure.text = _xml_safe("\n\n".join(map(_account, result.failures)))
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
