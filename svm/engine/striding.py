"""Running line by line without going back to the selector at every line."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.ir.instructions import Line
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import Traverser
from svm.solver.chain import Solver

_STRIDE_STEPS = 1_000


def starts_line(state: ExecutionState) -> bool:
    """Whether a by-line run stopped here because a line is about to run."""
    if type(state) is not SymbolicExecutionState or not state.events:
        return False
    function, pc = state.frame.function, state.frame.pc
    return not function.hidden and pc > 0 and type(function.body.code[pc - 1]) is Line


class StridingTraverser(Traverser):
    """Shows `stops` each state that starts a line, and goes on until it says so, or for a short while."""

    def __init__(
        self, program: Program, solver: Solver, stops: Callable[[ExecutionState], bool], **settings: Any
    ) -> None:
        super().__init__(program, solver, by_line=True, **settings)
        self.stops = stops

    def traverse(self, state: SymbolicExecutionState) -> list[ExecutionState]:
        limit = state.steps + _STRIDE_STEPS
        while True:
            successors = super().traverse(state)
            following = successors[0]
            if len(successors) > 1 or type(following) is not SymbolicExecutionState:
                return successors
            if following.visits is state.visits or self.stops(following) or following.steps > limit:
                return successors
            state = following
