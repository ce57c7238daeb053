"""Real calls as data: those that the recorder reports of a failure, and those that a record keeps."""

from __future__ import annotations

import os
from typing import Any

from attrs import field, frozen

from svm.errors import InputError
from svm.languages.python.host.graph import Node
from svm.languages.python.host.setups import Setup
from svm.languages.python.learning.records import all_calls_of
from svm.languages.python.program import PythonProgram
from svm.options import Options, Target


@frozen(kw_only=True)
class RealCall:
    target: Target
    title: str
    """What the call is to the user, such as the test that made it."""
    inputs: dict[str, Node]
    objects: dict[str, Node]
    setup: Setup
    answers: dict[str, Any] = field(factory=dict)
    """What the outside world said, by question."""
    is_altered: bool = False
    """Whether a value was cut short or masked."""
    result: Node | None = None
    """What it returned, if it did, as a record has it."""
    kind: str | None = None
    """The class of the exception that escaped, if that is known."""
    lines: frozenset[tuple[str, int]] = frozenset()
    """Those of its traceback, by real path."""
    time: float | None = None
    folder: str | None = None
    """The working folder, if its files are still as the call left them."""
    script: str | None = None
    """The file that ran as `__main__`."""


def reported_calls(report: dict[str, Any]) -> list[RealCall]:
    """The calls in what `symdb_recorder/watching.py` wrote, in the order in which to try them."""
    return [_reported(report, call) for call in report["calls"]]


def _reported(report: dict[str, Any], call: dict[str, Any]) -> RealCall:
    raised = call.get("raised", {})
    file = os.path.join(report["folder"], call["file"])
    return RealCall(
        target=Target(os.path.normpath(file).removeprefix(os.path.join(os.getcwd(), "")), call["function"]),
        title=report["title"] if raised else f"the last call of {report['title']}",
        inputs=call["inputs"],
        objects=call["objects"],
        setup=Setup(tuple(report["setup"]["paths"]), tuple(report["setup"]["environment"].items())),
        answers={"sys.argv[1:]": report["arguments"], **call["answers"]},
        is_altered=call["is_altered"],
        result=None if raised else call.get("result"),
        kind=raised.get("kind"),
        lines=frozenset((os.path.realpath(file), line) for file, line in raised.get("lines", ())),
        time=call["time"],
        folder=report["folder"],
        script=report["script"],
    )


def recorded_call(target: Target, number: int) -> RealCall:
    """One of the calls that `symdb record` kept of a function, from 1."""
    program = PythonProgram(target, Options(), chooses_inputs=False)
    calls = all_calls_of(program.callee.function)
    if not calls:
        raise InputError(
            f"{target}: no call of it is recorded; run code that calls it,"
            " as in `symdb record -- python -m pytest`"
        )
    if number > len(calls):
        kept = "only 1 call" if len(calls) == 1 else f"only {len(calls)} calls"
        raise InputError(f"{target}: its record has {kept}, so there is no call {number}")
    call = calls[number - 1]
    return RealCall(
        target=target,
        title=f"recorded call {number} of {len(calls)}",
        inputs=call.inputs,
        objects=call.objects,
        setup=program.loaded.world.setup,
        answers=call.answers,
        is_altered=call.is_altered,
        result=call.result,
    )
