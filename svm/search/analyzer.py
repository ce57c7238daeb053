"""The iterator over a program's states."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.search.selectors import PathSelector
from svm.search.strategies import make_selector
from svm.solver.chain import Solver

_MAX_EXAMPLE_POLLS = 2000


class SymbolicAnalyzer:
    """Polls states one at a time: the selector picks one, and the Traverser finds its successors.

    Every state is polled exactly once, unless it is removed. `frontier` and the selector always hold the same
    states, and a state that has ended bypasses both, so it is given as soon as it is found.
    """

    def __init__(
        self,
        program: Program,
        selector: PathSelector | None = None,
        *,
        traverser: Traverser | None = None,
        start: Iterable[ExecutionState] | None = None,
    ) -> None:
        self.program = program
        self.selector = make_selector() if selector is None else selector
        self.traverser = traverser or Traverser(program, Solver())
        self.frontier: dict[SymbolicExecutionState, None] = {}
        """The queued states that can go on, oldest first."""
        self.successors: list[ExecutionState] = []
        """What the state polled last led to."""
        self._ended: deque[ExecutionState] = deque()
        for state in [initial_state(program)] if start is None else start:
            self.add(state)
        # The path of an example call is followed before the selector has its say.
        has_example = start is None and len(program.first_model().entries) > 0
        self._example = next(iter(self.frontier)) if has_example else None
        self._example_polls = 0

    def add(self, state: ExecutionState) -> None:
        if type(state) is SymbolicExecutionState:
            self.frontier[state] = None
            self.selector.add(state)
        else:
            self._ended.append(state)

    def remove(self, state: ExecutionState) -> None:
        if type(state) is SymbolicExecutionState and state in self.frontier:
            del self.frontier[state]
            self.selector.remove(state)

    def switch(self, selector: PathSelector) -> None:
        """Go on under another strategy."""
        self.selector = selector
        for state in self.frontier:
            selector.add(state)

    def has_next(self) -> bool:
        return bool(self._ended or self.frontier)

    def unpolled(self) -> list[ExecutionState]:
        return [*self._ended, *self.frontier]

    def poll_state(self) -> ExecutionState:
        """The next state, after its successors have been queued."""
        if self._ended:
            self.successors = []
            return self._ended.popleft()
        if not self.frontier:
            raise IndexError("no state is left to poll")
        state = self._example
        if state is not None and state in self.frontier and self._example_polls < _MAX_EXAMPLE_POLLS:
            self.selector.remove(state)
            self._example_polls += 1
        else:
            state, self._example = self.selector.poll(), None
        try:
            self.successors = self.traverser.traverse(state)
        except BaseException:
            self.selector.add(state)  # An interrupted poll loses no state.
            raise
        del self.frontier[state]
        for successor in self.successors:
            self.add(successor)
        if self._example is not None:
            first = self.successors[0] if self.successors else None
            self._example = first if type(first) is SymbolicExecutionState else None
        return state

    def __iter__(self) -> Iterator[ExecutionState]:
        while self.has_next():
            yield self.poll_state()
