"""Searches that follow whole inputs without the solver, and solve only for the sides that none has taken."""

from __future__ import annotations

import math
import time
from abc import abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from svm.engine.engine import WORK_A_SECOND, Engine
from svm.engine.searches import Search
from svm.ir.source import Span
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import initial_state
from svm.solver.path import PathConstraint, as_ranges
from svm.terms.logic import AND, NOT, OR, not_
from svm.terms.model import Model
from svm.terms.term import Term

_STEPS_A_WORK = 100
_ATTEMPTS_AT_A_SIDE = 3
_SECONDS_FOR_A_SIDE = 0.25
_DEEPEST_SIGNATURE = 3


class _Side(NamedTuple):
    """A side that a followed input did not take."""

    path: PathConstraint
    condition: Term
    key: Hashable


class Flipping(Search):
    most_steps = 30_000
    most_seconds = math.inf
    """For one input, unless the budget is counted. The sides that it has met by then are still solved."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine = engine
        self.sides: deque[_Side] = deque()
        self.taken: set[Hashable] = set()
        self._traverser = engine.follower(self._note_branch, self.most_steps)
        self._attempts: Counter[Hashable] = Counter()
        self._on_this_path: set[Hashable] = set()
        self._work = 0

    @abstractmethod
    def work(self) -> bool:
        """Follow one input, or solve for one side. True if the scenario said to stop."""

    def take_turn(self, seconds: float) -> bool:
        is_counted, start, self._work = self.engine.budget.is_counted, time.monotonic(), 0
        used, stops = 0.0, False
        while not stops and self.has_work and used < seconds and time.monotonic() < self.engine.deadline:
            stops = self.work()
            used = self._work / WORK_A_SECOND if is_counted else time.monotonic() - start
        self.spent += used
        return stops

    def follow(self, model: Model) -> ExecutionState:
        """The end of the input's path, or where it was at the deadline."""
        self._on_this_path.clear()
        state: ExecutionState = initial_state(self.engine.program, model)
        deadline = self.engine.deadline
        if not self.engine.budget.is_counted:
            deadline = min(deadline, time.monotonic() + self.most_seconds)
        while isinstance(state, SymbolicExecutionState) and time.monotonic() < deadline:
            state = self._traverser.traverse(state)[0]
        self._work += 1 + state.steps // _STEPS_A_WORK + state.path.size
        return state

    def _note_branch(self, path: PathConstraint, taken: Term, span: Span) -> None:
        self.taken.add((span, _signature(taken)))
        other = not_(taken)
        key = span, _signature(other)
        is_wanted = key not in self.taken and self._attempts[key] < _ATTEMPTS_AT_A_SIDE
        if is_wanted and key not in self._on_this_path:
            self._on_this_path.add(key)
            self._attempts[key] += 1
            self.queue(_Side(path, other, key), span)

    def queue(self, side: _Side, span: Span) -> None:
        self.sides.append(side)

    def solve_next_side(self) -> Model | None:
        side, solver = self.sides.popleft(), self.engine.solver
        if side.key in self.taken:
            return None
        before = solver.work
        with solver.limited(deadline=min(self.engine.deadline, time.monotonic() + _SECONDS_FOR_A_SIDE)):
            answer = solver.solve(side.path, side.condition)
        self._work += 1 + solver.work - before
        return answer if isinstance(answer, Model) else None


class Neighbours(Flipping):
    """Takes the place of real runs where the outside world has to answer, which it does not for those.

    It starts from the recorded inputs, and changes one decision at a time. Each path runs to its end at
    once, so it gets past a parser or a framework in which the forking searches spread out.
    """

    weight, finding_weight = 2.5, 24.0
    most_steps = 300_000

    def __init__(self, engine: Engine, visit: Callable[[ExecutionState], bool]) -> None:
        super().__init__(engine)
        self._visit = visit
        self._inputs = [Model(), *reversed(engine.program.known_inputs())]

    @property
    def has_work(self) -> bool:
        return bool(self._inputs or self.sides) and self.engine.program.asks_outside()

    def queue(self, side: _Side, span: Span) -> None:
        """The target's own decisions come first, and of those the deepest."""
        if span.file == self.engine.program.function.span.file:
            self.sides.appendleft(side)
        else:
            self.sides.append(side)

    def work(self) -> bool:
        model = self._inputs.pop() if self._inputs else self.solve_next_side()
        if model is None:
            return False
        known = len(self.taken)
        end = self.follow(model)
        self.engine.count_followed(end)
        if len(self.taken) > known:
            self.note_find()
        return not isinstance(end, SymbolicExecutionState) and self._visit(end)


def _signature(condition: Term, depth: int = _DEEPEST_SIGNATURE) -> Hashable:
    """What a condition asks, without what it asks it of. A loop asks the same of each item."""
    if (simple := as_ranges(condition)) is not None:
        return simple[1]
    if depth and condition.op in (AND, OR, NOT):
        return condition.op.name, frozenset(_signature(part, depth - 1) for part in condition.args)
    return condition.op.name
