"""A path's constraints as the source wrote them: each test with its side and the example's values."""

from __future__ import annotations

import functools
import re
import time
from itertools import islice
from typing import Any, NamedTuple

from attrs import evolve

from svm.engine.entry_values import with_old_marked
from svm.engine.operand_values import Operands, Values, listed, names_in_scope
from svm.engine.source_words import SourceWords, contains
from svm.ir.instructions import Branch
from svm.ir.source import NOWHERE, Span
from svm.machine.decisions import Decided
from svm.machine.program import Program
from svm.machine.raising import as_at_the_raise
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.solver.chain import Solver
from svm.solver.path import Constraint
from svm.terms.model import Model
from svm.terms.term import Value

_INPUTS = "the inputs"
WAYS = (", the other way", ", one way")
"""They end the labels of two sides that only examples could tell apart."""
_MOST_CONDITIONS = 3
_TRACING_SECONDS = 0.5
_FAILS = "fails"
_STATED = re.compile(r"(assert|raise|throw)\b")
"""Such a statement fails because of a test before it, which is listed already."""


class Decision(NamedTuple):
    """Plain data about one place where a path was decided. The turns of a loop are one decision."""

    text: str
    """A test, or an operation inside which the path forked, as the source has it."""
    outcome: str
    """The side of a test. For an operation, the conditions that it met, as far as they read plainly."""
    file: str
    line: int
    values: Values = ()
    """Its operands, each with its value in the example, the last time that it ran."""
    is_implied: bool = False
    """The decisions before it left the test no other side."""

    @property
    def example(self) -> str:
        return listed(self.values)

    @property
    def with_example(self) -> str:
        return f"{self}  with {self.example}" if self.values else str(self)

    def __str__(self) -> str:
        return " → ".join(filter(None, (self.text, self.outcome)))

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("text", "outcome", "file", "line")}
        return plain | {"values": dict(self.values), "implied": self.is_implied}


class Entry(NamedTuple):
    """A place's record, with those of the operations inside its test."""

    decided: Decided
    text: str
    span: Span
    inside: list[Decided]

    @property
    def is_implied(self) -> bool:
        return self.decided.last_side is not None and self.decided.added is None and not self.inside

    def constraints(self) -> list[Constraint]:
        return [each for decided in (*self.inside, self.decided) for each in decided.constraints()]


def _is_test(frame: Frame | None) -> bool:
    instruction = frame and frame.function.body.code[frame.pc]
    return isinstance(instruction, Branch) and instruction.test is not None


class Narrator:
    """Words the decisions of one program's traced states. It asks no solver."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.words = SourceWords(program)

    def entries(self, state: ExecutionState) -> list[Entry]:
        entries = [self._entry(each) for each in (state.decisions.in_order() if state.decisions else ())]
        tests: dict[object, list[Entry]] = {}
        for entry in entries:
            if entry.decided.frame is not None and entry.decided.last_side is not None:
                tests.setdefault(entry.decided.frame.function, []).append(entry)
        kept = []
        for entry in entries:
            frame = entry.decided.frame
            around = tests.get(frame.function, ()) if frame is not None and not _is_test(frame) else ()
            owners = (test for test in around if _belongs_to(entry, test))
            if (owner := min(owners, key=lambda test: len(test.text), default=None)) is None:
                kept.append(entry)
            else:
                owner.inside.append(entry.decided)
        # The operation that failed may have had no fork of its own, but its operands say why it did.
        failing = self._at_the_failure(state)
        is_listed = failing is None or any(each.span == failing.span for each in kept)
        return kept if failing is None or is_listed or _STATED.match(failing.text) else [*kept, failing]

    def _at_the_failure(self, state: ExecutionState) -> Entry | None:
        if not isinstance(state, TerminalExecutionState) or state.outcome.ending != "failed":
            return None
        decided = self.standing_at(as_at_the_raise(state))
        return None if decided is None or decided.frame is None else self._entry(decided)

    def _entry(self, decided: Decided) -> Entry:
        if decided.frame is not None:
            return Entry(decided, *self.words.instruction(decided.frame), [])
        span = NOWHERE if decided.assumption is None else next(decided.constraints()).span
        return Entry(decided, decided.assumption or _INPUTS, span, [])

    def assumed(self) -> list[Decision]:
        return [Decision(text, "assumed", "", 0) for text in self._program.options.assume]

    def decision(self, entry: Entry, state: ExecutionState, model: Model) -> Decision | None:
        """`None` for how the inputs were made, if only the VM has words for that."""
        decided, text, span, _ = entry
        if decided.assumption is not None:
            return Decision(text, "assumed", span.file, span.line)
        outcome = _sides(decided) or self._conditions(decided, text, state)
        if decided.frame is None:
            return Decision(outcome, "", "", 0) if outcome else None
        failing = self._at_the_failure(state)
        if decided.last_side is None and failing is not None and failing.span == span:
            outcome = f"{_FAILS}, as {outcome}" if outcome else _FAILS
        values = self._operands(decided, state, model).values()
        return Decision(text, outcome, span.file, span.line, values, entry.is_implied)

    def _conditions(self, decided: Decided, written: str, state: ExecutionState) -> str:
        """Of many conditions, as from a pattern or a loop, a few would only mislead."""
        added = list(islice(decided.constraints(), _MOST_CONDITIONS + 1))
        if len(added) > _MOST_CONDITIONS:
            return ""
        texts = (
            self._plain(each.term, decided, state) for each in reversed(added) if each.origin != "choice"
        )
        assumed = self._program.options.assume
        return ", ".join(text for text in texts if text and text not in written and text not in assumed)

    def _plain(self, condition: Value, decided: Decided, state: ExecutionState) -> str | None:
        """A condition in terms of the inputs, if that reads plainly."""
        display, frame = self._program.display, decided.frame
        text = self.term_text(condition)
        if not self.words.is_plain(text, frame.span.file if frame else ""):
            return None
        then = evolve(state, memory=decided.memory)
        return (
            with_old_marked(text, display, then, names_in_scope(self._program, then, frame))
            if frame
            else text
        )

    def term_text(self, condition: Value) -> str:
        """Some unknowns are named by a test in brackets, which a whole condition does not need."""
        text = self._program.display.syntax.text(condition)
        if bracketed := re.fullmatch(r"(not )?\(([^()]*)\)", text):
            return self.words.negated(bracketed[2]) if bracketed[1] else bracketed[2]
        return text

    def standing_at(self, state: ExecutionState) -> Decided | None:
        """The place in the user's code at which a traced state stands, with its values as they are now."""
        if state.decisions is None:
            return None
        frames = (each for each in state.frame.visible() if self._program.is_own(each.function.span.file))
        return state.decisions.at(next(frames, None), state.memory)

    def side(self, decided: Decided, state: ExecutionState, condition: Value, model: Model | None) -> str:
        """A short label for one side of the fork that a state stands at. `model` is an example of it."""
        frame, way = decided.frame, WAYS[state.trail is None or state.trail.side]
        if frame is None:
            return self._plain(condition, decided, state) or f"making {_INPUTS}{way}"
        text, _ = self.words.instruction(frame)
        branch = frame.function.body.code[frame.pc]
        if isinstance(branch, Branch) and branch.test is not None:
            if frame.registers[branch.condition] is not condition:
                text = self.words.negated(text)
            is_repeated = decided.times_true + decided.times_false > 0
            values = (
                self._operands(decided, state, state.path.model).values(only_known=True)
                if is_repeated
                else ()
            )
            return f"{text}  with {listed(values)}" if values else text
        if plain := self._plain(condition, decided, state):
            return plain
        # The two sides differ in their examples, and most often in the last operand, so that comes first.
        example = model and listed(self._operands(decided, state, model).values()[::-1])
        return f"e.g. {example} · {text}" if example else f"{text}{way}"

    def _operands(self, decided: Decided, state: ExecutionState, model: Model) -> Operands:
        assert decided.frame is not None
        then = evolve(state, memory=decided.memory, path=state.path.with_model(model))
        return Operands(self._program, self.words, then, decided.frame)


def _belongs_to(operation: Entry, test: Entry) -> bool:
    """Some languages place all that a condition does at its statement."""
    is_its_statement = operation.span.line == test.span.line and operation.span.end_line > test.span.end_line
    return contains(test.span, operation.span) or (is_its_statement and contains(operation.span, test.span))


def _sides(decided: Decided) -> str:
    counts = {"true": decided.times_true, "false": decided.times_false}
    last = "true" if decided.last_side else "false"
    other = "false" if decided.last_side else "true"
    if counts[last] + counts[other] <= 1:
        return last if counts[last] else ""
    if not counts[other]:
        return f"{last} {_times(counts[last])}"
    if counts[last] == 1:
        return f"{other} {_times(counts[other])}, then {last}"
    return f"{other} {_times(counts[other])} and {last} {_times(counts[last])}, last {last}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or f"{count:,} times"


def decisions_of(program: Program, state: ExecutionState, model: Model) -> tuple[Decision, ...]:
    """A batch run records no decisions, so an ended path's example is run again. A long one then has none."""
    traced = state if state.decisions is not None else _run_again(program, state, model)
    if traced is None:
        return ()
    narrator, needed = _narrator_of(program), {each.term for each in state.path.constraints()}
    decisions = narrator.assumed()
    for entry in narrator.entries(traced):
        if decision := narrator.decision(entry, traced, model):
            # A second run asks no solver, and so forks where the first could rule a side out.
            is_implied = needed.isdisjoint(each.term for each in entry.constraints())
            is_failure = decision.outcome.startswith(_FAILS)
            decisions.append(decision._replace(is_implied=is_implied and not is_failure))
    return tuple(decisions)


_narrator_of = functools.lru_cache(maxsize=1)(Narrator)


def _run_again(program: Program, state: ExecutionState, model: Model) -> ExecutionState | None:
    if isinstance(state, SymbolicExecutionState):
        return None
    solver, deadline = Solver(), time.monotonic() + _TRACING_SECONDS
    traverser = Traverser(program, solver, lines=Lines.RECORD, deadline=deadline)
    again: ExecutionState = initial_state(program, model)
    with solver.limited(deadline=0):
        while isinstance(again, SymbolicExecutionState) and time.monotonic() < deadline:
            again = traverser.traverse(again)[0]
    return None if isinstance(again, SymbolicExecutionState) else again
