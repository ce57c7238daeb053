"""Turns a live or ended state into a `SavedState`."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from itertools import islice

from attrs import evolve

from svm.engine.decisions import decisions_of
from svm.engine.replay import restore
from svm.engine.report import PathReport, has_witness, outcome_of, report_path, small_model
from svm.engine.saved import SavedChoice, SavedState, Snapshot, source_hash
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.raising import as_at_the_raise
from svm.machine.state import Choice, ExecutionState
from svm.search.tree import status_of
from svm.solver.chain import Solver
from svm.terms.model import Model, RecordingModel
from svm.terms.term import Value

_MAX_OBJECTS = 200
_MAX_CHILDREN = 100
_MAX_LINES = 2_000
_MAX_DEFAULTS = 2_000
# The lines are only for people to read, so a long path must not lose its save to them.
_TRACING_SECONDS = 1.0


def _saved_choice(choice: Choice, text: str) -> SavedChoice:
    span = choice.span
    return SavedChoice(
        span.line, span.column, choice.side, text, choice.pinned, choice.assumption, choice.events
    )


def capture(
    program: Program,
    solver: Solver,
    state: ExecutionState,
    note: str = "",
    *,
    model: Model | None = None,
    report: PathReport | None = None,
) -> SavedState:
    """Save a live or ended state, under `model` or else a shrunk one."""
    if not has_witness(state):
        raise InputError("no known input reaches this state, so it cannot be saved")
    model = model or small_model(solver, state)
    report = report or report_path(program, state, model)
    saved = evolve(sketch(program, state, model, report, program.display.syntax.text), note=note)
    traced = state
    if state.visits is None and report.kind != "steps":  # A batch run records no lines.
        traced = restore(program, solver, saved, _TRACING_SECONDS)
    # Only a traced path keeps the frames in which its exception was raised.
    ends_alike = outcome_of(state) is not None and status_of(traced) == status_of(state) != "cut"
    shown = evolve(traced, path=state.path) if ends_alike else evolve(state, visits=traced.visits)
    return evolve(saved, snapshot=snapshot(program, shown, model))


def sketch(
    program: Program, state: ExecutionState, model: Model, report: PathReport, text: Callable[[Value], str]
) -> SavedState:
    """All that a replay needs, with no snapshot. It runs nothing. `text` prints a condition."""
    recording = RecordingModel(model)
    witness = program.witness(state, recording)
    for constraint in state.path.constraints():
        recording.evaluate(constraint.term)
    values = recording.seen
    if len(values) > _MAX_DEFAULTS:  # An unknown that is not listed replays with its default.
        values = {key: value for key, value in values.items() if key in model.entries}
    choices = state.trail.trail() if state.trail else ()
    outcome = outcome_of(state)
    span = state.span if outcome is None else outcome.span
    return SavedState(
        language=program.language,
        target=program.target,
        source_hash=source_hash(program),
        options=program.options_to_save(),
        witness=witness,
        values=tuple(values.items()),
        trail=tuple(_saved_choice(choice, text(choice.condition)) for choice in choices),
        events=state.events if outcome is None else None,
        line=report.line,
        column=span.column,
        outcome=report.outcome,
        kind=report.kind,
        message=report.message,
        result=report.result,
    )


def snapshot(program: Program, state: ExecutionState, model: Model) -> Snapshot:
    def rows(values: list[tuple[str, Value]]) -> tuple[tuple[str, str, str], ...]:
        return tuple(
            (name, program.display.describe(state, v), program.display.example(state, v, model))
            for name, v in values
        )

    state = evolve(state, path=state.path.with_model(model))  # It decides how many items a list shows.
    decisions = decisions_of(program, state, model) if state.decisions is not None else ()
    state = as_at_the_raise(state)
    frames = list(islice(state.frame.visible(), _MAX_CHILDREN))
    variables = [*(program.variables(state, frames[0]) if frames else ()), *program.display.globals(state)]
    heap: list[tuple[str, tuple[tuple[str, str, str], ...]]] = []
    seen, queue = set(), deque(variables)
    while queue and len(heap) < _MAX_OBJECTS:
        name, value = queue.popleft()
        identity = model.evaluate(program.display.identity(state, value))
        if identity is not None and identity not in seen:
            seen.add(identity)
            children = program.display.children(state, value)[:_MAX_CHILDREN]
            heap.append((name, rows(children)))
            queue.extend(
                (f"{name}{'' if label[:1] in '[.' else '.'}{label}", child) for label, child in children
            )
    file = program.function.span.file
    source = program.display.source(file).split("\n")
    lines = sorted(
        {span.line for span in state.visits or () if span.file == file and 0 < span.line <= len(source)}
    )
    return Snapshot(
        constraints=tuple(
            (each.span.line, program.display.syntax.text(each.term)) for each in state.path.constraints()
        ),
        decisions=tuple((each.line, each.with_example) for each in decisions if not each.is_implied),
        stack=tuple((frame.function.name, frame.span.line) for frame in frames),
        variables=rows(variables),
        heap=tuple(heap),
        lines=tuple((line, source[line - 1]) for line in lines[:_MAX_LINES]),
    )
