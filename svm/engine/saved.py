"""A state as plain data that outlives the process. `serialization` writes it; `replay` brings it back."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import Any

from attrs import evolve, frozen

from svm.engine.report import PathReport, has_witness, outcome_of, report_path, small_model
from svm.ir.errors import InputError
from svm.machine.options import Options, Target
from svm.machine.program import Program, Witness
from svm.machine.state import Choice, ExecutionState
from svm.solver.chain import Solver
from svm.terms.model import Key, Model, RecordingModel
from svm.terms.references import InputObject
from svm.terms.term import BOOL, FLOAT, INT, REAL, REF, STRING, Sort, Symbol, Value

_MAX_OBJECTS = 200
_MAX_CHILDREN = 100
_MAX_LINES = 2_000
_TYPES: dict[Sort, Any] = {
    BOOL: bool,
    INT: int,
    REAL: Fraction | int,
    FLOAT: float,
    STRING: str,
    REF: InputObject | None,
}


@frozen
class SavedChoice:
    """One step of the trail. Its ordinal is its place there, from 1."""

    line: int
    column: int
    side: bool
    condition: str
    pinned: Any = None
    """The scalar that a pin tried."""
    assumption: str | None = None
    events: int = 0
    """For an assumption: the line events since the choice before."""


@frozen(kw_only=True)
class Snapshot:
    """For people to read; loading does not use it."""

    constraints: tuple[tuple[int, str], ...] = ()
    """Line and text."""
    stack: tuple[tuple[str, int], ...] = ()
    """Function and line, innermost first."""
    variables: tuple[tuple[str, str, str], ...] = ()
    """Name, symbolic value and example."""
    heap: tuple[tuple[str, tuple[tuple[str, str, str], ...]], ...] = ()
    """Each object by an access path, with its fields as in `variables`."""
    lines: tuple[tuple[int, str], ...] = ()
    """The lines of the target's file that the path took, each once, with their text."""


@frozen(kw_only=True)
class SavedState:
    language: str
    target: Target
    source_hash: str
    options: Options
    note: str = ""
    witness: Witness
    values: tuple[tuple[Key, Any], ...]
    """Values and arguments are None, or a bool, int, float, str, Fraction or InputObject."""
    trail: tuple[SavedChoice, ...]
    events: int | None
    """Line events since the trail's end; nothing for a state that has ended."""
    line: int
    column: int
    outcome: str
    kind: str | None = None
    message: str = ""
    result: str | None = None
    snapshot: Snapshot = Snapshot()

    def model(self) -> Model:
        return _SavedModel().assign_all(self.values)


class _SavedModel(Model):
    """Saved values may not fit today's program, or may have been edited. Those are left at their default."""

    __slots__ = ()

    def assign(self, key: Key, value: Any) -> Model:
        return _SavedModel(super().assign(key, value).entries)

    def assign_all(self, entries: Iterable[tuple[Key, Any]]) -> Model:
        return _SavedModel(super().assign_all(entries).entries)

    def lookup(self, unknown: Symbol, key: Key) -> Any:
        value = super().lookup(unknown, key)
        if value is unknown.default or _fits(unknown, value):
            return value
        widens = unknown.sort is FLOAT and type(value) is int and abs(value) < 2**53
        # For whoever reads the entries directly.
        self.entries = self.entries.insert(key, float(value) if widens else unknown.default)
        return self.entries[key]


def _fits(unknown: Symbol, value: Any) -> bool:
    if not isinstance(value, _TYPES[unknown.sort]) or (type(value) is bool and unknown.sort is not BOOL):
        return False
    return (unknown.lo is None or unknown.lo <= value) and (unknown.hi is None or value <= unknown.hi)


def source_hash(program: Program) -> str:
    """Of the text, so that line ends and encodings do not count."""
    text = program.source(program.function.span.file)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def saved_choice(program: Program, choice: Choice) -> SavedChoice:
    span, text = choice.span, program.syntax.text(choice.condition)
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
    recording = RecordingModel(model)
    witness = program.witness(state, recording)
    for constraint in state.path.constraints():
        recording.evaluate(constraint.term)
    outcome = outcome_of(state)
    span = state.span if outcome is None else outcome.span
    saved = SavedState(
        language=program.language,
        target=program.target,
        source_hash=source_hash(program),
        options=program.options,
        note=note,
        witness=witness,
        values=tuple(recording.seen.items()),
        trail=tuple(saved_choice(program, choice) for choice in (state.trail.trail() if state.trail else ())),
        events=state.events if outcome is None else None,
        line=report.line,
        column=span.column,
        outcome=report.outcome,
        kind=report.kind,
        message=report.message,
        result=report.result,
    )
    traced = state
    if state.visits is None and report.kind != "steps":  # a batch run records no lines
        from svm.engine.replay import restore

        traced = restore(program, solver, saved)
    return evolve(saved, snapshot=snapshot(program, evolve(state, visits=traced.visits), model))


def snapshot(program: Program, state: ExecutionState, model: Model) -> Snapshot:
    def rows(values: list[tuple[str, Value]]) -> tuple[tuple[str, str, str], ...]:
        return tuple(
            (name, program.describe(state, v), program.example(state, v, model)) for name, v in values
        )

    state = evolve(state, path=state.path.with_model(model))  # it decides how many items a list shows
    frames = list(islice(state.frame.visible(), _MAX_CHILDREN))
    variables = [*(program.variables(state, frames[0]) if frames else ()), *program.globals(state)]
    heap: list[tuple[str, tuple[tuple[str, str, str], ...]]] = []
    seen, queue = set(), deque(variables)
    while queue and len(heap) < _MAX_OBJECTS:
        name, value = queue.popleft()
        identity = model.evaluate(program.identity(state, value))
        if identity is not None and identity not in seen:
            seen.add(identity)
            children = program.children(state, value)[:_MAX_CHILDREN]
            heap.append((name, rows(children)))
            queue.extend(
                (f"{name}{'' if label[:1] in '[.' else '.'}{label}", child) for label, child in children
            )
    file = program.function.span.file
    source = program.source(file).split("\n")
    lines = sorted(
        {span.line for span in state.visits or () if span.file == file and 0 < span.line <= len(source)}
    )
    return Snapshot(
        constraints=tuple(
            (each.span.line, program.syntax.text(each.term)) for each in state.path.constraints()
        ),
        stack=tuple((frame.function.name, frame.span.line) for frame in frames),
        variables=rows(variables),
        heap=tuple(heap),
        lines=tuple((line, source[line - 1]) for line in lines[:_MAX_LINES]),
    )
