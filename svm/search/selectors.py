"""Path selectors: nothing else decides the order of exploration."""

from __future__ import annotations

import heapq
import itertools
import random
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from svm.machine.sequences import Sequences
from svm.machine.state import SymbolicExecutionState as State


class PathSelector(Protocol):
    def add(self, state: State) -> None:
        """Queue a state."""

    def poll(self) -> State:
        """Remove and return the state to run next. It is called only while one is queued."""

    def remove(self, state: State) -> None:
        """Forget a queued state."""


class _Queue:
    def __init__(self) -> None:
        self._states: OrderedDict[State, None] = OrderedDict()

    def add(self, state: State) -> None:
        self._states[state] = None

    def remove(self, state: State) -> None:
        self._states.pop(state, None)


class DepthFirst(_Queue):
    """The newest state. Its memory stays flat, but an endless loop starves everything else."""

    def poll(self) -> State:
        return self._states.popitem()[0]


class BreadthFirst(_Queue):
    """The oldest state."""

    def poll(self) -> State:
        return self._states.popitem(last=False)[0]


class Ranked:
    """The state of least rank; among equals, the oldest."""

    def __init__(self, rank: Callable[[State], Any]) -> None:
        self._rank = rank
        self._heap: list[list[Any]] = []
        self._entries: dict[State, list[Any]] = {}
        self._order = itertools.count()

    def add(self, state: State) -> None:
        entry = self._entries[state] = [self._rank(state), next(self._order), state]
        heapq.heappush(self._heap, entry)

    def poll(self) -> State:
        while (state := heapq.heappop(self._heap)[2]) is None:
            pass
        del self._entries[state]
        return state  # type: ignore[no-any-return]

    def remove(self, state: State) -> None:
        if state in self._entries:
            self._entries.pop(state)[2] = None


class Coverage:
    """A state on the side of a branch that has run least often, so an uncovered side goes first."""

    def __init__(self) -> None:
        self._sides: dict[Any, OrderedDict[State, None]] = {}
        self._runs: dict[Any, int] = {}

    def add(self, state: State) -> None:
        side = _side(state)
        if side not in self._sides:
            self._sides[side] = OrderedDict()
            self._runs.setdefault(side, 0)
        self._sides[side][state] = None

    def poll(self) -> State:
        state = next(iter(self._sides[min(self._sides, key=self._runs.__getitem__)]))
        self.remove(state)
        return state

    def remove(self, state: State) -> None:
        side = _side(state)
        states = self._sides.get(side)
        if states is not None and state in states:
            del states[state]
            self._runs[side] += 1
            if not states:
                del self._sides[side]


def _side(state: State) -> Any:
    return state.trail and (state.trail.span, state.trail.side)


class _Subtree:
    __slots__ = ("children", "parent", "state")

    def __init__(self, parent: _Subtree | None, state: State | None) -> None:
        self.parent = parent
        self.state = state
        self.children: list[_Subtree] = []


class RandomPath:
    """A random walk from the root of the fork tree, so a large subtree weighs no more than a small one.

    States that are added after a poll or a removal count as the children of that state.
    """

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._root = self._open = _Subtree(None, None)
        self._leaves: dict[State, _Subtree] = {}

    def add(self, state: State) -> None:
        leaf = self._leaves[state] = _Subtree(self._open, state)
        self._open.children.append(leaf)

    def poll(self) -> State:
        self._close()
        node = self._root
        while node.state is None:
            node = self._random.choice(node.children)
        state = node.state
        self.remove(state)
        return state

    def remove(self, state: State) -> None:
        if state in self._leaves:
            self._close()
            self._open = self._leaves.pop(state)
            self._open.state = None

    def _close(self) -> None:
        """Splice out nodes with fewer than two children, which keeps walks short."""
        node, self._open = self._open, self._root
        while node.parent is not None and len(node.children) < 2:
            place = node.parent.children.index(node)
            node.parent.children[place : place + 1] = node.children
            for child in node.children:
                child.parent = node.parent
            node = node.parent


class RoundRobin:
    """Each selector in turn."""

    def __init__(self, selectors: Sequence[PathSelector]) -> None:
        self._selectors = list(selectors)
        self._turns = itertools.cycle(self._selectors)

    def add(self, state: State) -> None:
        for selector in self._selectors:
            selector.add(state)

    def poll(self) -> State:
        chosen = next(self._turns)
        state = chosen.poll()
        for selector in self._selectors:
            if selector is not chosen:
                selector.remove(state)
        return state

    def remove(self, state: State) -> None:
        for selector in self._selectors:
            selector.remove(state)


class ShortestFirst(Ranked):
    """The states of the shortest sequence of calls, at random. An endless call holds up no others."""

    _FORKS_FOR_A_CALL = 64

    def __init__(self, sequences: Sequences, seed: int = 0) -> None:
        chance = random.Random(seed)

        def rank(state: State) -> tuple[int, float]:
            forks = sequences.forks_in_call(state)
            calls = sequences.length(state) + sequences.call_backs(state)
            return calls + forks // self._FORKS_FOR_A_CALL, chance.random() / (1 + forks)

        super().__init__(rank)


class SmallestFirst:
    """A fair choice among the states whose inputs may be smallest. The others wait for their size."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._by_size: dict[int, Fair] = {}
        self._counts: Counter[int] = Counter()

    def add(self, state: State) -> None:
        size = state.path.least_size
        if size not in self._by_size:
            self._by_size[size] = Fair(self._seed)
        self._by_size[size].add(state)
        self._counts[size] += 1

    def poll(self) -> State:
        size = min(self._by_size)
        state = self._by_size[size].poll()
        self._count_off(size)
        return state

    def remove(self, state: State) -> None:
        self._by_size[state.path.least_size].remove(state)
        self._count_off(state.path.least_size)

    def _count_off(self, size: int) -> None:
        self._counts[size] -= 1
        if not self._counts[size]:
            del self._by_size[size]


class Fair:
    """Breadth-first and coverage in turn, and a third of the polls on random dives toward a path's end.

    Breadth-first reaches every state in time; dives find what lies behind a long loop.
    """

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._wide = RoundRobin([BreadthFirst(), Coverage()])
        self._newest: list[State] = []
        self._wide_polls = 48  # This many are left before the next dive.
        self._dived = 0
        self._dive_limit = 32

    def add(self, state: State) -> None:
        self._wide.add(state)
        self._newest.append(state)

    def poll(self) -> State:
        newest, self._newest = self._newest, []
        if self._wide_polls <= 0:
            if newest and self._dived < self._dive_limit:
                self._dived += 1
                state = newest[int(self._random.random() * len(newest))]
                self._wide.remove(state)
                return state
            if newest:
                self._dive_limit += self._dive_limit // 2
            self._wide_polls, self._dived = 2 * self._dived, 0
        self._wide_polls -= 1
        return self._wide.poll()

    def remove(self, state: State) -> None:
        self._wide.remove(state)
        if state in self._newest:
            self._newest.remove(state)
