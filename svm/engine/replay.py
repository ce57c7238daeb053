"""Brings a saved state back, by running today's program on its witness.

The witness satisfies every choice of the trail, so on an unchanged program it retraces the trail; on a
changed one it shows what that same input does now.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from attrs import evolve, frozen

from svm.engine.expressions import assume
from svm.engine.matching import unmatched_inputs
from svm.engine.renaming import with_todays_names
from svm.engine.report import PathReport, outcome_of, report_path, with_decisions
from svm.engine.saved import SavedState, inputs_of, source_hash
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.state import Choice, ExecutionState, Outcome, SymbolicExecutionState
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.options import FIRST_EDITION
from svm.solver.chain import Solver
from svm.terms.model import Key, RecordingModel

REPLAY_SECONDS = 30.0
_REPEATS = 40
_REPEAT_SECONDS = 1.5


class Step(NamedTuple):
    """The replay goes on with the first successor; the others are the sides not taken."""

    state: SymbolicExecutionState
    successors: list[ExecutionState]


def steps(
    program: Program, solver: Solver, saved: SavedState, seconds: float = REPLAY_SECONDS
) -> Iterator[Step]:
    """Each line, fork, dead side and user assumption, from the entry to the saved position."""
    trail, deadline = saved.trail, time.monotonic() + seconds
    traverser = Traverser(program, solver, lines=Lines.STOP, keep_dead=True)
    state: ExecutionState = initial_state(program, saved.model())
    # A later release may fork where the saved trail did not, and a fork starts the count of events anew.
    added_forks = lost_events = 0
    keys = {key for key, _ in saved.values}
    while isinstance(state, SymbolicExecutionState):
        if time.monotonic() > deadline:
            late = Outcome.cut("steps", f"the replay took more than {seconds:g} s", state.span)
            yield Step(state, [state.ended(late)])
            return
        depth = state.depth - added_forks
        successors = traverser.traverse(state, pin_first=trail[depth].pinned if depth < len(trail) else None)
        if saved.events is not None and depth >= len(trail):
            if depth > len(trail) or _arrived(
                state, successors[0], saved.events - lost_events, saved.line, saved.column
            ):
                return
        elif depth < len(trail) and (text := (choice := trail[depth]).assumption) is not None:
            with suppress(InputError):  # The program has changed, and `first_difference` will say so.
                if _arrived(state, successors[0], choice.events - lost_events, choice.line, choice.column):
                    successors = [assume(program, solver, state, text)]
        if successors[0].trail is not state.trail:
            is_added = _is_on_new_unknowns(program, saved, keys, successors[0])
            is_added = is_added or _is_at_a_new_place(program, saved, depth, successors[0])
            added_forks += is_added
            lost_events = lost_events + state.events if is_added else 0
        yield Step(state, successors)
        state = successors[0]


def _is_on_new_unknowns(program: Program, saved: SavedState, keys: set[Key], state: ExecutionState) -> bool:
    """Whether the last choice of an unchanged program is one that the release which saved it did not have."""
    if state.trail is None or state.trail.assumption is not None:
        return False
    return _has_none_of(keys, state.trail, state) and source_hash(program) == saved.source_hash


def _has_none_of(keys: set[Key], choice: Choice, state: ExecutionState) -> bool:
    recording = RecordingModel(state.path.model)
    recording.evaluate(choice.condition)
    return keys.isdisjoint(recording.seen)


def _is_at_a_new_place(program: Program, saved: SavedState, depth: int, state: ExecutionState) -> bool:
    """Whether an unchanged file forks where the saved trail did not, as when a model has become exact."""
    choice = state.trail
    if choice is None or choice.assumption is not None or choice.span.file != program.function.span.file:
        return False
    expected = [(old.line, old.column) for old in saved.trail[depth : depth + 1]]
    is_expected = (choice.span.line, choice.span.column) in expected
    return not is_expected and source_hash(program) == saved.source_hash


def _arrived(state: ExecutionState, following: ExecutionState, events: int, line: int, column: int) -> bool:
    """A line can hold several stops, which share their count of events; the span tells them apart."""
    same_line = (
        type(following) is type(state) and following.trail is state.trail and following.events == state.events
    )
    return state.events >= events and (
        (state.span.line, state.span.column) == (line, column) or not same_line
    )


def restore(
    program: Program, solver: Solver, saved: SavedState, seconds: float = REPLAY_SECONDS
) -> ExecutionState:
    """The saved state itself, or where its witness leads today."""
    state: ExecutionState = initial_state(program, saved.model())
    for step in steps(program, solver, saved, seconds):
        state = step.successors[0]
    return state


def first_difference(program: Program, saved: SavedState, state: ExecutionState) -> str | None:
    """Where a restored state's trail leaves the saved one. Lines that only moved are no difference."""
    choices = state.trail.trail() if state.trail else []
    if saved.options.edition == FIRST_EDITION:
        # Later releases make choices of their own, such as whether a date is a datetime. No edit made those.
        keys, texts = {key for key, _ in saved.values}, {old.condition for old in saved.trail}
        choices = [
            each
            for each in choices
            if program.display.syntax.text(each.condition) in texts or not _has_none_of(keys, each, state)
        ]
    for old, new in zip(saved.trail, choices, strict=False):
        text = program.display.syntax.text(new.condition)
        if text != old.condition:
            before = f"{old.condition} (line {old.line})"
            return f"at line {new.span.line} the run takes {text}, where it took {before}"
    if len(choices) > len(saved.trail):
        new = choices[len(saved.trail)]
        text = program.display.syntax.text(new.condition)
        return f"at line {new.span.line} the run meets a new choice, {text}"
    if len(choices) < len(saved.trail):
        old = saved.trail[len(choices)]
        return f"the run no longer meets the choice {old.condition} (line {old.line})"
    return None


@frozen(kw_only=True)
class ReplayResult:
    status: Literal["same", "changed"]
    outcome: str
    detail: str
    path: PathReport
    inconclusive: bool = False
    """The run did not have all the saved inputs, or does not show how they end now. `detail` says why."""

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "outcome": self.outcome,
            "detail": self.detail,
            "inconclusive": self.inconclusive,
            "path": self.path.to_json(),
        }


def compare(program: Program, saved: SavedState, state: ExecutionState) -> ReplayResult:
    """How a restored state differs from the saved one, given with today's names. A real run decides."""
    report = with_decisions(program, state, state.path.model, _report(program, saved, state))
    now = " ".join(filter(None, (report.outcome, report.kind, report.result, f"at line {report.line}")))
    edited = source_hash(program) != saved.source_hash
    same_end = (report.outcome, report.kind) == (saved.outcome, saved.kind)
    # The hash covers only the target's own file, so another end may still come from an edit.
    is_in_question = edited or not same_end or report.result != saved.result
    doubts = unmatched_inputs(program, saved, state) if is_in_question else []
    difference = first_difference(program, saved, state) if edited and not doubts else None
    if not same_end and report.outcome != "failed":
        doubts += _doubts_on_the_end(state, report, edited)
    same_end = same_end and not (edited and report.result != saved.result)
    if same_end:
        summary = f"still {now}" if report.outcome == "failed" else now
    elif saved.outcome == "failed" and report.outcome in ("returned", "raised") and not doubts:
        summary = f"the failure is gone: {now}"
    else:
        summary = f"now {now}; it was {' '.join(filter(None, (saved.outcome, saved.kind, saved.result)))}"
    made_up = _new_inputs(program, saved, state, report) if edited and not doubts else []
    return ReplayResult(
        status="same" if same_end and not difference and not doubts else "changed",
        outcome=report.outcome,
        detail="; ".join(filter(None, (summary, *doubts, *made_up, difference))),
        path=report,
        inconclusive=bool(doubts),
    )


def _report(program: Program, saved: SavedState, state: ExecutionState) -> PathReport:
    """Where the VM was not exact, a failure may depend on chance, so it gets several runs to show itself."""
    report = report_path(program, state, state.path.model)
    if saved.outcome == "failed" and report.run is not None and (report.marks or not report.confirmed):
        deadline = time.monotonic() + _REPEAT_SECONDS
        for _ in range(_REPEATS):
            if (report.run and report.run.ending in ("failed", "cut")) or time.monotonic() > deadline:
                break
            report = report_path(program, state, state.path.model)
    run = report.run
    if run is not None and run.ending != report.outcome and not report.outcome == saved.outcome == "cut":
        report = evolve(report, outcome=run.ending, kind=run.kind, message=run.message, result=run.result)
    return report


def _doubts_on_the_end(state: ExecutionState, report: PathReport, edited: bool) -> list[str]:
    """Why a run that did not fail does not show that the saved inputs end well."""
    predicted = outcome_of(state)
    if report.outcome in ("cut", "dead", "dropped"):
        return [f"the path did not end: {report.message or report.outcome}"]
    if predicted is None:
        return []
    # After an edit, real runs that all end well are the best evidence that such a function can have.
    if predicted.ending == "cut" and not edited:
        return [
            f"only real runs got to the end, and they may depend on what was not saved: {predicted.message}"
        ]
    if predicted.ending == "failed":
        return [f"the real run did not repeat the predicted {predicted.kind}"]
    if report.marks and not edited:
        return [f"the source is unchanged, and the path is not exact: {report.marks[0]}"]
    return []


def _new_inputs(program: Program, saved: SavedState, state: ExecutionState, report: PathReport) -> list[str]:
    names = inputs_of(program.witness(state, state.path.model)) if inputs_of(saved.witness) else {}
    new = [name for name in names if name not in inputs_of(saved.witness)]
    return [f"{name} is new, and was given {report.inputs.get(name)}" for name in new]


def replay(program: Program, saved: SavedState, seconds: float = REPLAY_SECONDS) -> ReplayResult:
    saved, solver = with_todays_names(program, saved), Solver()
    try:
        return compare(program, saved, restore(program, solver, saved, seconds))
    finally:
        solver.close()
