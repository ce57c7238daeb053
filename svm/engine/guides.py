"""Real runs as guides: mutation finds inputs, the VM follows them, and solves for the sides that they miss.

Nothing here proves anything. A real run that fails goes to the scenario, which has to confirm it.
"""

from __future__ import annotations

import time
from collections.abc import Callable

from svm.engine.engine import Engine
from svm.engine.flipping import Flipping
from svm.engine.searches import Search
from svm.errors import InputError
from svm.machine.auditing import Auditor
from svm.machine.guiding import Mutator
from svm.machine.program import Witness
from svm.machine.state import ExecutionState
from svm.machine.traverser import initial_state
from svm.terms.model import Model
from svm.terms.term import TooLargeError

_RUNS_A_SECOND = 10_000  # Where turns are counted and not timed, this many runs stand for a second.
_TURNS_A_ROUND = 3  # A round costs a fork, so it is longer than the turn of another search.
_RUNS_A_ROUND, _LONGEST_ROUND = 1_000, 4
_LEAST_RUNS = 3_000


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


class Follower(Flipping):
    """Follows each input that real runs have kept, and offers them the inputs that it solves for."""

    weight = 1.0
    most_seconds = 0.3

    def __init__(self, engine: Engine, auditor: Auditor, guides: Guides) -> None:
        super().__init__(engine)
        self._auditor, self._guides = auditor, guides
        self._start = initial_state(engine.program, Model())
        self._unfollowed: list[Witness] = []
        self._known = 0

    @property
    def has_work(self) -> bool:
        is_behind = bool(self.sides or self._unfollowed) or self._known < len(self._guides.kept)
        return is_behind and self._guides.has_work

    def work(self) -> bool:
        self._unfollowed += self._guides.kept[self._known :]
        self._known = len(self._guides.kept)
        if not self.sides:
            # The newest inputs get furthest into the code.
            self.follow(self._auditor.model_of(self._unfollowed.pop()))
        elif (model := self.solve_next_side()) is not None:
            self._guides.offer(self._start, model, self)
        return False
