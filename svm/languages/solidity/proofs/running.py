"""Runs a step from a state of our choice, on all of its paths."""

from __future__ import annotations

import time
from collections.abc import Iterator

from attrs import evolve

from svm.errors import InputError
from svm.languages.solidity.harness import step_function
from svm.languages.solidity.runtime import flow
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState, TerminalExecutionState
from svm.machine.svm import SVM
from svm.machine.traverser import Traverser, entry_frame, initial_state
from svm.solver.answer import Answer
from svm.solver.chain import Solver
from svm.terms.term import Value

_EFFORTS = (8, 64)
_MOST_FORKS = 400
"""A path with more in one call is most likely in a loop without a bound."""


class NoProof(Exception):
    """This way of proving has met a path that it cannot follow, or its time is up."""


class Runner:
    def __init__(self, program: Program, solver: Solver, deadline: float) -> None:
        self._program, self.solver, self._deadline = program, solver, deadline
        self._traverser = Traverser(program, solver, deadline=deadline)

    def first_state(self) -> ExecutionState:
        return initial_state(self._program)

    def machine(self, state: ExecutionState) -> SVM:
        """To look at a state through."""
        return SVM(self._program, self.solver, state)

    def solve(self, state: ExecutionState, condition: Value) -> Answer:
        if time.monotonic() >= self._deadline:
            raise NoProof
        with self.solver.limited(deadline=self._deadline):
            return self.solver.solve(state.path, condition)

    def ends(self, state: ExecutionState, *steps: flow.Step) -> Iterator[TerminalExecutionState]:
        """The ends of the steps, in the memory and under the path of a state."""
        frame = entry_frame(step_function("<proof>", self._program.function.span, *steps))
        return self.go_on(evolve(state.went_on(state.path, state.trail), frame=frame, steps=0))

    def go_on(self, start: SymbolicExecutionState) -> Iterator[TerminalExecutionState]:
        pending: list[ExecutionState] = [start]
        while pending:
            state = pending.pop()
            if time.monotonic() >= self._deadline or state.marks or state.depth - start.depth > _MOST_FORKS:
                raise NoProof
            if isinstance(state, SymbolicExecutionState):
                pending += self._successors(state)
            elif not isinstance(state, TerminalExecutionState):
                raise NoProof
            elif state.outcome.is_cut("solver"):
                pending.append(self._decided(state))
            elif state.outcome.ending == "cut":
                raise NoProof
            else:
                yield state

    def _successors(self, state: SymbolicExecutionState) -> list[ExecutionState]:
        try:
            with self.solver.limited(deadline=self._deadline):
                return self._traverser.traverse(state)
        except InputError:
            raise NoProof from None

    def _decided(self, state: TerminalExecutionState) -> ExecutionState:
        for effort in _EFFORTS if state.refused else ():
            with self.solver.limited(deadline=self._deadline, effort=effort):
                if (result := self._traverser.retry(state)) is not state:
                    return result
        raise NoProof
