"""A spread of the paths of a search, small enough to keep however many there are."""

from __future__ import annotations

import heapq

from svm.ir.source import Span
from svm.machine.state import ExecutionState, TerminalExecutionState

_SIZE = 512
DEEP = 8
"""An open state with more calls active than this may be recursing for ever."""
_DEEPEST_KEPT = 16
_SIDES_KEPT = 32


class Sample:
    """Keeps the first path that ends at each place, and every nth of the rest. When it is full, n doubles."""

    def __init__(self) -> None:
        self._first_at: dict[Span, TerminalExecutionState] = {}
        self._rest: list[TerminalExecutionState] = []
        self._deep_by_model: dict[int, ExecutionState] = {}
        self._side_at: dict[Span, ExecutionState] = {}
        self._cut_at: dict[Span, ExecutionState] = {}
        self._seen = 0
        self._stride = 1

    def add(self, state: TerminalExecutionState) -> None:
        if len(self._first_at) < _SIZE and self._first_at.setdefault(state.outcome.span, state) is state:
            return
        if self._seen % self._stride == 0:
            self._rest.append(state)
            if len(self._rest) == _SIZE:
                del self._rest[1::2]
                self._stride *= 2
        self._seen += 1

    def add_side(self, state: ExecutionState) -> None:
        """Note the side of a fork that its parent's model did not take. The first at each place is kept."""
        if state.trail is not None and len(self._side_at) < _SIDES_KEPT:
            self._side_at.setdefault(state.trail.span, state)

    def sides(self) -> list[ExecutionState]:
        """Open states whose models lead into each branch, but need not meet the assumptions yet."""
        return list(self._side_at.values())

    def add_cut(self, state: ExecutionState) -> None:
        """Note a path that the VM could not finish, though a real run might."""
        if len(self._cut_at) < _SIDES_KEPT:
            self._cut_at.setdefault(state.span, state)

    def firsts(self) -> list[ExecutionState]:
        """The first state at each ending, cut and side."""
        return [*self._first_at.values(), *self._cut_at.values(), *self._side_at.values()]

    def add_deep(self, state: ExecutionState) -> None:
        """Note an open state. An input whose recursion never ends stays the model of ever deeper ones."""
        self._deep_by_model[id(state.path.model)] = state
        if len(self._deep_by_model) == _SIZE:
            self._deep_by_model = {id(each.path.model): each for each in self.deepest()}

    def deepest(self) -> list[ExecutionState]:
        return heapq.nlargest(
            _DEEPEST_KEPT, self._deep_by_model.values(), key=lambda state: state.frame.depth
        )

    def states(self) -> list[ExecutionState]:
        """The paths, in such an order that any first few of them are a spread too."""
        # Reading a position's bits backwards gives the start, the middle, the quarters and so on.
        order = sorted(range(len(self._rest)), key=lambda position: f"{position:016b}"[::-1])
        return [*self._first_at.values(), *(self._rest[position] for position in order)]
