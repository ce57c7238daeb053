"""Running line by line without going back to the selector at every line."""

from __future__ import annotations

import math
from collections.abc import Callable

from svm.ir.instructions import Line
from svm.ir.source import Span
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState
from svm.machine.traverser import Lines, Traverser
from svm.solver.chain import Solver
from svm.terms.term import Value

_STRIDE_STEPS = 1_000


def _follows_line(frame: Frame) -> bool:
    return not frame.function.hidden and frame.pc > 0 and type(frame.function.body.code[frame.pc - 1]) is Line


def starts_line(state: ExecutionState) -> bool:
    """Whether a by-line run stopped here because a line is about to run."""
    return type(state) is SymbolicExecutionState and state.events > 0 and _follows_line(state.frame)


def statement_span(state: ExecutionState) -> Span:
    """Where a state is. A statement that is about to run may begin with an operand on a later line."""
    frame = state.frame
    return frame.function.body.spans[frame.pc - 1] if _follows_line(frame) else state.span


class StridingTraverser(Traverser):
    """Shows `stops` each state that starts a line, and goes on until it says so, or for a short while."""

    def __init__(
        self,
        program: Program,
        solver: Solver,
        stops: Callable[[ExecutionState], bool],
        *,
        keep_dead: bool = False,
        max_steps: int | None = None,
        deadline: float = math.inf,
    ) -> None:
        super().__init__(
            program, solver, lines=Lines.STOP, keep_dead=keep_dead, max_steps=max_steps, deadline=deadline
        )
        self.stops = stops

    def traverse(self, state: SymbolicExecutionState, pin_first: Value = None) -> list[ExecutionState]:
        limit = state.steps + _STRIDE_STEPS
        while True:
            successors = super().traverse(state, pin_first)
            following = successors[0]
            if len(successors) > 1 or type(following) is not SymbolicExecutionState:
                return successors
            if following.visits is state.visits or self.stops(following) or following.steps > limit:
                return successors
            state = following
