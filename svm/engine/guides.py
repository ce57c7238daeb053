"""Real runs as guides: mutation finds inputs, the VM follows them, and solves for the sides that they miss.

Nothing here proves anything. A real run that fails goes to the scenario, which has to confirm it.
"""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from svm.engine.engine import WORK_A_SECOND, Engine
from svm.engine.searches import Search
from svm.errors import InputError
from svm.ir.source import Span
from svm.machine.auditing import Auditor
from svm.machine.following import FollowingSVM
from svm.machine.guiding import Mutator
from svm.machine.program import Witness
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.solver.path import PathConstraint, as_ranges
from svm.terms.logic import AND, NOT, OR, not_
from svm.terms.model import Model
from svm.terms.term import Term, TooLargeError

_RUNS_A_SECOND = 10_000  # Where turns are counted and not timed, this many runs stand for a second.
_TURNS_A_ROUND = 3  # A round costs a fork, so it is longer than the turn of another search.
_RUNS_A_ROUND, _LONGEST_ROUND = 1_000, 4
_LEAST_RUNS = 3_000
_MOST_STEPS = 30_000
_STEPS_A_WORK = 100
_ATTEMPTS_AT_A_SIDE = 3
_SECONDS_FOR_A_SIDE = 0.25
_DEEPEST_SIGNATURE = 3


class Guides(Search):
    """The real runs. Other searches offer it their inputs, and are credited with those that it keeps."""

    weight, finding_weight = 1.5, 36.0

    def __init__(self, engine: Engine, mutator: Mutator, on_failure: Callable[[Witness], bool]) -> None:
        """`on_failure` says whether to stop."""
        super().__init__()
        self._engine, self._mutator, self._on_failure = engine, mutator, on_failure
        self.kept: list[Witness] = []
        self.runs = 0
        self._seeds: list[tuple[Witness, Search | None]] = []
        self._is_futile = False

    @property
    def has_work(self) -> bool:
        most = self._engine.budget.max_runs
        return (most is None or self.runs < most) and (self.has_seeds or not self._is_futile)

    @property
    def has_seeds(self) -> bool:
        return bool(self._seeds)

    def is_finding(self, patience: float) -> bool:
        """A slow function gets a fair number of runs too."""
        return super().is_finding(patience) or (self.runs < _LEAST_RUNS and super().is_finding(5 * patience))

    def offer(self, state: ExecutionState, model: Model, source: Search | None) -> None:
        """Have the next round start with this input."""
        try:
            self._seeds.append((self._engine.program.witness(state, model), source))
        except (TooLargeError, InputError):
            return

    def take_turn(self, seconds: float) -> bool:
        engine, budget = self._engine, self._engine.budget
        seconds, left = seconds * _TURNS_A_ROUND, max(engine.deadline - time.monotonic(), 0)
        if self.runs and not budget.is_counted:
            # Each round fills the function's caches anew, so a slow function gets longer ones.
            seconds = min(max(seconds, _RUNS_A_ROUND * self.spent / self.runs), _LONGEST_ROUND * seconds)
        runs = int(seconds * _RUNS_A_SECOND) if budget.is_counted else 1 << 30
        runs = runs if budget.max_runs is None else min(runs, budget.max_runs - self.runs)
        seeds, self._seeds = self._seeds, []
        harvest = self._mutator.run_round(
            [witness for witness, _ in seeds], runs, left if budget.is_counted else min(seconds, left)
        )
        self.runs += harvest.runs
        self.kept += harvest.kept
        self._is_futile = harvest.is_futile
        self.spent += seconds if budget.is_counted else max(harvest.cpu_seconds, seconds / 2)
        engine.real_run_seconds += harvest.cpu_seconds
        for source in {seeds[position][1] for position in harvest.useful_seeds}:
            (source or self).note_find()
        if harvest.has_progressed:
            self.note_find()
        return any(map(self._on_failure, harvest.failures))


class _Side(NamedTuple):
    """A side that a followed input did not take."""

    path: PathConstraint
    condition: Term
    key: Hashable


class Follower(Search):
    """Follows each input that real runs have kept, and solves for the sides that no such input takes."""

    weight = 1.0

    def __init__(self, engine: Engine, auditor: Auditor, guides: Guides) -> None:
        super().__init__()
        self._engine, self._auditor, self._guides = engine, auditor, guides
        machine = partial(FollowingSVM, self._note_branch)
        self._traverser = Traverser(
            engine.program, engine.solver, max_steps=_MOST_STEPS, deadline=engine.deadline, machine=machine
        )
        self._start = initial_state(engine.program, Model())
        self._unfollowed: list[Witness] = []
        self._known = 0
        self._taken: set[Hashable] = set()
        self._attempts: Counter[Hashable] = Counter()
        self._on_this_path: set[Hashable] = set()
        self._sides: deque[_Side] = deque()
        self._work = 0

    @property
    def has_work(self) -> bool:
        is_behind = bool(self._sides or self._unfollowed) or self._known < len(self._guides.kept)
        return is_behind and self._guides.has_work

    def take_turn(self, seconds: float) -> bool:
        is_counted, start, self._work = self._engine.budget.is_counted, time.monotonic(), 0
        self._unfollowed += self._guides.kept[self._known :]
        self._known, used = len(self._guides.kept), 0.0
        while self.has_work and used < seconds and time.monotonic() < self._engine.deadline:
            if self._sides:
                self._solve(self._sides.popleft())
            else:
                # The newest inputs get furthest into the code.
                self._follow(self._unfollowed.pop())
            used = self._work / WORK_A_SECOND if is_counted else time.monotonic() - start
        self.spent += used
        return False

    def _follow(self, witness: Witness) -> None:
        engine = self._engine
        self._on_this_path.clear()
        state: ExecutionState = initial_state(engine.program, self._auditor.model_of(witness))
        while isinstance(state, SymbolicExecutionState) and time.monotonic() < engine.deadline:
            state = self._traverser.traverse(state)[0]
        self._work += 1 + state.steps // _STEPS_A_WORK + state.path.size

    def _note_branch(self, path: PathConstraint, taken: Term, span: Span) -> None:
        self._taken.add((span, _signature(taken)))
        other = not_(taken)
        key = span, _signature(other)
        is_wanted = key not in self._taken and self._attempts[key] < _ATTEMPTS_AT_A_SIDE
        if is_wanted and key not in self._on_this_path:
            self._on_this_path.add(key)
            self._attempts[key] += 1
            self._sides.append(_Side(path, other, key))

    def _solve(self, side: _Side) -> None:
        if side.key in self._taken:
            return
        engine, solver = self._engine, self._engine.solver
        before = solver.work
        with solver.limited(deadline=min(engine.deadline, time.monotonic() + _SECONDS_FOR_A_SIDE)):
            answer = solver.solve(side.path, side.condition)
        self._work += 1 + solver.work - before
        if isinstance(answer, Model):
            self._guides.offer(self._start, answer, self)


def _signature(condition: Term, depth: int = _DEEPEST_SIGNATURE) -> Hashable:
    """What a condition asks, without what it asks it of. A loop asks the same of each item."""
    if (simple := as_ranges(condition)) is not None:
        return simple[1]
    if depth and condition.op in (AND, OR, NOT):
        return condition.op.name, frozenset(_signature(part, depth - 1) for part in condition.args)
    return condition.op.name
