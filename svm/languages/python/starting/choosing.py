"""Picks the real call to open, and says in what its state differs from what really happened."""

from __future__ import annotations

import ast
import enum
import inspect
import os
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from svm.engine.capture import capture
from svm.engine.report import PathReport, has_witness, outcome_of, report_path
from svm.engine.saved import SavedState
from svm.errors import InputError
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.program import PythonProgram
from svm.languages.python.starting.answers import made_up
from svm.languages.python.starting.calls import RealCall
from svm.languages.python.starting.following import Followed, Follower
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.term import TooLargeError

_SECONDS_FOR_OTHER_CALLS = 15.0
_NAMES_SHOWN, _LONGEST_RESULT = 3, 80


class _Likeness(enum.IntEnum):
    """How much a path is like the real call's. The greater is the better."""

    ENDS_OTHERWISE = 0
    STOPS_SHORT = 1
    ON_MADE_UP_ANSWERS = 2
    SAME = 3


class _Attempt(NamedTuple):
    call: RealCall
    followed: Followed
    report: PathReport
    likeness: _Likeness
    remarks: list[str]


class Start(NamedTuple):
    saved: SavedState
    remarks: list[str]
    """Which calls were passed over, and in what the state is not the real call."""


def start_on(calls: Sequence[RealCall], options: Options) -> Start:
    """The state of the first call that the VM takes to its real end, or else of the one that gets nearest."""
    deadline = time.monotonic() + _SECONDS_FOR_OTHER_CALLS
    attempts: list[_Attempt] = []
    troubles: list[str] = []
    with closing(Solver()) as solver:
        for call in calls:
            try:
                attempts.append(_best_attempt(call, options, solver))
            except (InputError, TooLargeError) as error:
                troubles.append(f"{call.target.function}: {error}")
                continue
            troubles.append(f"{call.target.function}: {'; '.join(attempts[-1].remarks)}")
            if attempts[-1].likeness is _Likeness.SAME or time.monotonic() > deadline:
                break
        if not attempts:
            raise InputError("\n".join(f"cannot open {trouble}" for trouble in dict.fromkeys(troubles)))
        call, (program, state, concrete), report, _, remarks = max(attempts, key=lambda each: each.likeness)
        note = "; ".join((call.title, *remarks))
        saved = capture(program, solver, state, note, model=state.path.model, report=report)
    position = next(at for at, each in enumerate(calls) if each is call)
    passed_over = [f"passed over {trouble}" for trouble in dict.fromkeys(troubles[:position])]
    fixed = [f"only the real value can be tried for {_listed(concrete)}"] if concrete else []
    return Start(saved, [*passed_over, *remarks, *fixed])


def _best_attempt(call: RealCall, options: Options, solver: Solver) -> _Attempt:
    follower = Follower(call, options, solver)
    followed = follower.on_unknowns()
    attempts = [_judged(call, followed, follower.lost)] if followed and has_witness(followed.state) else []
    if not attempts or (call.inputs and attempts[0].likeness <= _Likeness.STOPS_SHORT):
        followed = follower.on_concrete_inputs()
        attempts += [_judged(call, followed, follower.lost)] if has_witness(followed.state) else []
    if not attempts:
        raise InputError("its arguments do not meet its preconditions")
    best = max(attempts, key=lambda each: each.likeness)
    if follower.lost and best.likeness is _Likeness.ENDS_OTHERWISE:
        # Its path would show only what the placeholder lacks.
        raise InputError(f"its arguments hold what cannot be copied: {_listed(follower.lost)}")
    return best


def _judged(call: RealCall, followed: Followed, lost: list[str]) -> _Attempt:
    program, state, _ = followed
    report, outcome = report_path(program, state, state.path.model), outcome_of(state)
    invented = made_up(program, state, call)
    likeness, remarks = _Likeness.ON_MADE_UP_ANSWERS if invented else _Likeness.SAME, []
    if outcome is not None and outcome.ending == "cut":
        run = report.run
        is_astray = (
            run is not None and run.ending != "cut" and _other_ending(call, program, run.ending, run.kind)
        )
        likeness = _Likeness.ENDS_OTHERWISE if is_astray else _Likeness.STOPS_SHORT
        remarks.append(f"the path stops before the real call's end: {outcome.message}")
    elif (difference := _difference(call, program, report)) is not None:
        likeness = _Likeness.ENDS_OTHERWISE
        remarks.append(f"the real call ended otherwise: it {difference}")
        if not (invented or lost or call.is_altered):
            remarks.append("it may depend on a global, a mock or a patch, which are not copied")
    if invented:
        remarks.append(f"made up, not real: {_listed(invented)}")
    if lost:
        remarks.append(f"a bare object stands for each {_listed(lost)}")
    if call.is_altered:
        remarks.append("a large argument is cut short, or a secret in it is masked")
    return _Attempt(call, followed, report, likeness, remarks)


def _other_ending(call: RealCall, program: PythonProgram, ending: str, kind: str | None) -> str | None:
    """What the real call did, if that was something else."""
    if call.kind is not None:
        return None if kind == call.kind else f"raised {call.kind}"
    if call.result is not None:
        return None if ending == "returned" else "returned"
    # Either its exception was caught, or it is a generator that was left unfinished.
    function = program.callee.function
    is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    return "raised an exception" if ending == "returned" and not is_generator else None


def _difference(call: RealCall, program: PythonProgram, report: PathReport) -> str | None:
    """What the real call did, if the report has another ending, line or result."""
    if (other := _other_ending(call, program, report.outcome, report.kind)) is not None:
        return other
    place = os.path.realpath(report.file), report.line
    if call.lines and place not in call.lines and program.loaded.owns(report.file):
        return f"raised {call.kind} at another line"
    is_own_result = not (program.callee.drive or program.callee.is_wrapped)
    if call.result is None or call.result.get("is_altered") or report.result is None or not is_own_result:
        return None
    # Only plain data can be compared by its text.
    with suppress(InputError, KeyError, SyntaxError, TypeError, ValueError):
        graph = {"inputs": {"result": call.result["value"]}, "objects": call.result["objects"]}
        real = repr(values_of(program.loaded, graph)["result"])
        if ast.literal_eval(real) != ast.literal_eval(report.result):
            return f"returned {real[:_LONGEST_RESULT]}"
    return None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
