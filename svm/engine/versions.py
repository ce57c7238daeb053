"""Each value that a path's integer variables take, with the line that gave it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from svm.engine.ranges import is_integer, numbers_in
from svm.ir.instructions import Apply, Call, Line
from svm.ir.source import Span
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.machine.walks import follow
from svm.solver.chain import Solver
from svm.terms.term import Term, Value

MAX_LINES = 5_000


class Version(NamedTuple):
    name: str
    value: Value
    span: Span
    is_temporary: bool = False
    """The value of a subexpression; its text is the name."""


def states_along(program: Program, end: ExecutionState) -> Iterator[ExecutionState]:
    """The path of an ended state again, a line at a time, up to `MAX_LINES` lines."""
    solver, lines = Solver(), None
    traverser = Traverser(program, solver, lines=Lines.STOP)
    with solver.limited(deadline=0):  # The model takes each side, and no other side matters.
        for state in follow(traverser, initial_state(program, end.path.model)):
            if state.visits is not lines or not isinstance(state, SymbolicExecutionState):
                yield state
            lines = state.visits
            if lines is not None and lines.count >= MAX_LINES:
                return


class _Seen(NamedTuple):
    frame: Frame
    span: Span
    values: dict[str, Value]


def versions(program: Program, states: Iterable[ExecutionState], temporaries: bool = False) -> list[Version]:
    """From a path's states at each line start, and its last. Bound each version under the last state."""
    found: list[Version] = []
    stack: list[_Seen] = []
    shared: dict[str, Value] = {}
    last_span: Span | None = None
    for state in states:
        frame = next(state.frame.visible(), None)
        if frame is None:
            continue
        del stack[frame.depth :]
        is_same_call = len(stack) == frame.depth and stack[-1].frame.function is frame.function
        before = stack.pop() if len(stack) == frame.depth else None
        if before is None or not is_same_call or _is_new_call(frame, before.frame, state):
            before = _Seen(frame, frame.function.span, {})
        first = len(found)
        values = numbers_in(program, state, program.variables(state, frame))
        found += _changed(before.values, values, before.span)
        now = numbers_in(program, state, program.display.globals(state))
        if isinstance(state, TerminalExecutionState) and state.outcome.ending != "returned":
            shared = shared | {name: now[name] for name in shared if name in now}  # A rollback is no version.
        found += _changed(shared, now, last_span or before.span)
        if temporaries:
            named = {version.value for version in found[first:]}
            found[first:first] = [
                one for one in _temporaries(program, before.frame, frame) if one.value not in named
            ]
        shared, last_span = now, frame.span
        stack.append(_Seen(frame, frame.span, values))
    return found


def _is_new_call(frame: Frame, before: Frame, state: ExecutionState) -> bool:
    """Tells the two calls in `f(a) + f(b)` apart."""
    return frame.caller is not before.caller and isinstance(state, SymbolicExecutionState)


def _changed(before: dict[str, Value], now: dict[str, Value], span: Span) -> list[Version]:
    return [Version(name, value, span) for name, value in now.items() if before.get(name) != value]


def _temporaries(program: Program, before: Frame, now: Frame) -> Iterator[Version]:
    """Registers are not reused within a statement, so they still hold what the last line computed."""
    body = now.function.body
    named, computed = set(body.variables.values()), {}
    for pc in range(before.pc, now.pc if now.pc >= before.pc else len(body.code)):
        step, span = body.code[pc], body.spans[pc]
        if isinstance(step, Line):
            break
        if isinstance(step, Apply | Call) and step.target not in named and span.end_line == span.line:
            value = now.registers[step.target]
            if is_integer(value) and type(value) is Term and value is not before.registers[step.target]:
                computed[span] = value
    for span, value in computed.items():
        text = program.display.source(span.file).split("\n")[span.line - 1][span.column : span.end_column]
        if text and not text.isidentifier():
            yield Version(text, value, span, is_temporary=True)
