"""Finds a function's failures, and makes a test of each that can be staged."""

from __future__ import annotations

import os
import re
from contextlib import closing
from typing import NamedTuple

from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport
from svm.engine.scenarios.check import Check
from svm.languages.solidity.export.body import WRAPPER, Body
from svm.languages.solidity.program import SolidityProgram
from svm.languages.solidity.staging import wrappers
from svm.languages.solidity.staging.planning import script_of
from svm.languages.solidity.staging.script import CannotStage, Script
from svm.languages.solidity.staging.spelling import comment

_LONGEST_KIND = 30


class Case(NamedTuple):
    """Plain data, so that it can cross between processes. Its texts only mention what they import."""

    name: str
    heading: list[str]
    body: list[str]
    wrapper: str
    """The source of a contract that it needs, if any."""
    failure: PathReport


class Found(NamedTuple):
    cases: list[Case]
    notes: list[str]


def cases_of(program: SolidityProgram, budget: Budget) -> Found:
    engine = Engine(program, budget)
    with closing(engine.solver):
        check = Check(engine, find_all=True)
        check.looks_into_failures = False
        check.explore()
    found = Found([], [])
    for place, failure in check.failures.items():
        _, state, model = check.evidence[place]
        try:
            found.cases.append(_case(program, script_of(program.staged, state, model), failure))
        except CannotStage as reason:
            found.notes.append(f"no test for {_headline(failure)}: {reason}")
    for failure in check.possible.values():
        found.notes.append(
            f"no test for {_headline(failure)}, which is only possible: {'; '.join(failure.marks)}"
        )
    if not check.proved and (doubt := engine.doubt()) and not check.is_exhaustive:
        found.notes.append(f"there may be {'more ' if check.failures else ''}failures: {doubt}")
    return found


def _headline(failure: PathReport) -> str:
    return f"{failure.kind} at {os.path.basename(failure.file)}:{failure.line}"


def _case(program: SolidityProgram, script: Script, failure: PathReport) -> Case:
    if not program.project.compiler.checks_arithmetic:
        raise CannotStage("the tests need Solidity 0.8")
    function = program.target.function or program.node.name
    stem = _identifier(function.partition("(")[0])
    cause = f" ({failure.message})" if failure.message else ""
    heading = [comment(f"{function} fails with {_headline(failure)}{cause}.")]
    if script.uses_transient_storage and len(script.transactions) > 1:
        heading.append("/// forge-config: default.isolate = true")
    return Case(
        f"test_{stem}_{_identifier(failure.kind or '')[:_LONGEST_KIND]}_line{failure.line}",
        heading,
        Body(script).lines(),
        wrappers.source_of(script.subject, WRAPPER) if script.is_wrapped else "",
        failure,
    )


def _identifier(text: str) -> str:
    return re.sub(r"\W+", "_", text, flags=re.ASCII)
