"""`symdb check` for CI services: SARIF 2.1.0 and JUnit XML."""

from __future__ import annotations

import os
import re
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
from tui.cli.output import headline, path_details, short_path
from tui.text import printable


def _account(path: PathReport) -> str:
    return "\n".join(map(printable, (headline(path), *path_details(path))))


def sarif(results: Sequence[CheckResult], skipped: Sequence[Skipped]) -> dict[str, Any]:
    """A SARIF log. A failure is an error, a possible one a warning, and what is undecided a notification."""
    findings = [
        {
            "ruleId": printable(path.kind or "failure"),
            "level": level,
            "message": _message(f"{result.function} {verb}: {_account(path)}"),
            "locations": [
                {
                    "physicalLocation": _place(path.file or Target.parse(result.target).location, path.line),
                    "logicalLocations": [{"fullyQualifiedName": result.function, "kind": "function"}],
                }
            ],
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
    rules = [
        {"id": kind, "shortDescription": {"text": f"An input causes {kind}"}}
        for kind in dict.fromkeys(str(finding["ruleId"]) for finding in findings)
    ]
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


def _message(text: str) -> dict[str, str]:
    """A SARIF message, with no `[text](target)`, which would be a link."""
    return {"text": printable(text, keep="\n").replace("](", "] (")}


def _place(file: str, line: int) -> dict[str, Any]:
    path = Path(short_path(os.path.abspath(file)))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {"artifactLocation": {"uri": uri}} | ({"region": {"startLine": line}} if line > 0 else {})


def junit(results: Sequence[CheckResult], skipped: Sequence[Skipped], strict: bool) -> str:
    """JUnit XML with a case for each function. What is undecided is skipped, or with `strict` an error."""
    root = ElementTree.Element("testsuites")
    suite = _element(root, "testsuite", name="symdb", tests=str(len(results) + len(skipped)))
    undecided = "error" if strict else "skipped"
    for result in results:
        file = Target.parse(result.target).location
        seconds = f"{result.cpu_seconds:.3f}"
        case = _element(suite, "testcase", classname=file, name=result.function, file=file, time=seconds)
        if result.failures:
            first = result.failures[0]
            failure = _element(case, "failure", message=headline(first), type=first.kind or "failure")
            failure.text = _xml_safe("\n\n".join(map(_account, result.failures)))
        elif result.verdict == "unknown":
            _element(case, undecided, message=result.reason or "unknown")
    for file, reason in skipped:
        _element(
            _element(suite, "testcase", classname=file, name="(load)", file=file), undecided, message=reason
        )
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(result.cpu_seconds for result in results):.3f}")
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + str(ElementTree.tostring(root), "ascii")


def _element(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {name: _xml_safe(text) for name, text in attributes.items()})


def _xml_safe(text: str) -> str:
    return re.sub("[\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text, keep="\n"))
