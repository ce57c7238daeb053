"""What joins a scenario's own search when that does not soon finish: see docs/search.md."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Protocol

from svm.engine.engine import Engine, Scenario
from svm.engine.flipping import Neighbours
from svm.engine.guides import Follower, Guides
from svm.engine.report import has_witness
from svm.engine.searches import Search
from svm.machine.merging import Merger, MergingSVM
from svm.machine.program import Witness
from svm.machine.sizing import SizingSVM
from svm.machine.state import ExecutionState, SymbolicExecutionState, TerminalExecutionState
from svm.search.selectors import SmallestFirst

# These two are shares of the timeout.
_TURN, _PATIENCE = 0.005, 0.05
_LONGEST_TURN, _MOST_PATIENCE = 0.05, 1.0
_SCOUTING_PATIENCE = 0.3
_TURNS_TO_SHOW_WORTH = 3
_WEIGHT_WITH_NO_PROOF = 0.5
_ENDLESS_SIZE = 12
_MOST_SEEDS = 2_000


class Guest(Scenario, Protocol):
    """A scenario that can also be shown the states of a merging or sizing search."""

    def visit_variant(self, state: ExecutionState) -> bool:
        """Such a state has no ordinary trail, so only its model may be shown or saved. True ends the run."""


class _Exploration(Search):
    """An engine as one of the searches."""

    def __init__(self, portfolio: Portfolio, engine: Engine, visit: Callable[[ExecutionState], bool]) -> None:
        super().__init__()
        self.engine, self._portfolio, self._visit = engine, portfolio, visit
        self.largest_size = 0
        self._turns = 0

    @property
    def has_work(self) -> bool:
        return self.engine.can_go_on and (self._turns < _TURNS_TO_SHOW_WORTH or self._is_worthwhile())

    def _is_worthwhile(self) -> bool:
        """Whether it does what the plain search does not."""
        return True

    def _may_finish(self) -> bool:
        return self.engine.may_prove

    def take_turn(self, seconds: float) -> bool:
        self._turns += 1
        self.engine.paths_elsewhere = self._portfolio.paths - self.engine.paths
        stops, spent = self.engine.take_turn(self, seconds)
        self.spent += spent
        if not self._may_finish():
            self.weight = _WEIGHT_WITH_NO_PROOF
        return stops

    def visit(self, state: ExecutionState) -> bool:
        self.largest_size = max(self.largest_size, state.path.least_size)
        self._portfolio.notice(state, self)
        return self._visit(state)


class _Plain(_Exploration):
    """It keeps most of the time while it may finish, so that the others cost few proofs."""

    weight = 10.0

    def is_finding(self, patience: float) -> bool:
        return self.has_found and super().is_finding(patience)  # It has had its start already.

    def _may_finish(self) -> bool:
        return self.engine.may_prove and self.largest_size < _ENDLESS_SIZE


class _Sizing(_Exploration):
    weight = 2.5

    def _is_worthwhile(self) -> bool:
        return self.largest_size > 0


class _Merging(_Exploration):
    weight = 2.5

    def __init__(self, portfolio: Portfolio, plain: Engine, scenario: Guest, merger: Merger) -> None:
        super().__init__(portfolio, plain.variant(partial(MergingSVM, merger)), scenario.visit_variant)
        self._merger = merger

    @property
    def _merges_for_each_fork(self) -> float:
        return self._merger.merges / (1 + self.engine.paths + len(self.engine.analyzer.frontier))

    def _is_worthwhile(self) -> bool:
        return self._merges_for_each_fork >= 0.5

    def is_finding(self, patience: float) -> bool:
        """Where it merges nearly everything, it takes long over a few paths and finds nothing on the way."""
        return super().is_finding(patience * (4 if self._merges_for_each_fork >= 3 else 1))


class Portfolio:
    """The plain search, with one that merges branches, one that goes by size, and real runs.

    Each engine covers every input by itself, so any that finishes without a doubt has proved what the plain
    one would have. Merging needs a `merger`, and real runs an `on_failure`, which says whether to stop.
    """

    def __init__(
        self,
        plain: Engine,
        scenario: Guest,
        merger: Merger | None = None,
        on_failure: Callable[[Witness], bool] | None = None,
    ) -> None:
        self._plain = plain
        self._turn = min(_TURN * plain.budget.timeout, _LONGEST_TURN)
        self._patience = min(_PATIENCE * plain.budget.timeout, _MOST_PATIENCE)
        self._sides: set[Hashable] = set()
        self._variants: list[_Exploration] = []
        self._sizing = None
        if merger is not None and not plain.finished:
            self._variants.append(_Merging(self, plain, scenario, merger))
        if plain.program.can_spell_out:
            sizing = plain.variant(SizingSVM, SmallestFirst(plain.budget.seed))
            self._sizing = _Sizing(self, sizing, scenario.visit_variant)
            self._variants.append(self._sizing)
        self._explorations = [*self._variants, _Plain(self, plain, scenario.visit)]
        self._searches: list[Search] = list(self._explorations)
        if on_failure is not None:
            self._searches.insert(0, Neighbours(plain, scenario.visit_variant))
        self.guides: Guides | None = None
        if on_failure is not None and plain.budget.max_runs != 0:
            self._add_guides(on_failure)

    def _add_guides(self, on_failure: Callable[[Witness], bool]) -> None:
        plain = self._plain
        auditor, mutator = plain.program.auditor(), plain.program.mutator(plain.budget.seed)
        if auditor is None or mutator is None:
            return
        self.guides = Guides(plain, mutator, on_failure)
        self._searches = [self.guides, *self._searches, Follower(plain, auditor, self.guides)]
        for state in plain.sample.firsts():
            self.guides.offer(state, state.path.model, None)

    @property
    def paths(self) -> int:
        return sum(each.engine.paths for each in self._explorations)

    @property
    def sizing(self) -> Engine | None:
        """The engine that goes by size, if the inputs have any."""
        return self._sizing.engine if self._sizing is not None and self._sizing.largest_size else None

    def statistics(self) -> dict[str, float]:
        ended = {"ended_paths": float(sum(each.engine.ended_paths for each in self._explorations))}
        return ended if self.guides is None else ended | {"real_runs": self.guides.runs}

    def finished_variant(self) -> Engine | None:
        """An engine other than the plain one that has explored every path, exactly."""
        engines = (variant.engine for variant in self._variants)
        return next((engine for engine in engines if engine.finished and engine.doubt() is None), None)

    def notice(self, state: ExecutionState, source: _Exploration) -> None:
        """Credit a search with a side or an ending that none had met, or offer its input to real runs."""
        if type(state) is not SymbolicExecutionState:
            key: Hashable = state.outcome.span if type(state) is TerminalExecutionState else state.span
        else:
            key = state.trail and (state.trail.span, state.trail.side)
        if key in self._sides or not has_witness(state):
            return
        self._sides.add(key)
        if self.guides is None or not self.guides.has_work:
            source.note_find()
        elif len(self._sides) < _MOST_SEEDS:
            self.guides.offer(state, state.path.model, source)

    def scout(self, until: float = math.inf) -> None:
        """Let each search go on while it readily finds something. On small code that is soon over."""
        self._run(_SCOUTING_PATIENCE * self._patience, only_finders=True, until=until)

    def run(self) -> None:
        """Go on to the end of the budget, or once the plain engine has finished, while finds last."""
        self._run(self._patience, only_finders=False, until=math.inf)

    def _run(self, patience: float, only_finders: bool, until: float) -> None:
        plain = self._plain
        halfway = (plain.started + plain.deadline) / 2
        Search.level(self._searches)
        try:
            while time.monotonic() < until and self._is_open():
                guides = self.guides
                is_guiding = guides is not None and guides.has_work and guides.is_finding(patience)
                self._hold_retries(is_guiding and time.monotonic() < halfway)
                working = [search for search in self._searches if search.has_work]
                if only_finders or (plain.finished and not plain.has_given_away):
                    working = [search for search in working if search.is_finding(patience)]
                if not working or Search.next_turn(self._searches, working, self._turn, patience):
                    return
                plain.tick()
                self._share_exhaustion()
        except KeyboardInterrupt:
            plain.interrupt()
        finally:
            self._hold_retries(False)

    def _hold_retries(self, holds: bool) -> None:
        for exploration in self._explorations:
            exploration.engine.holds_retries = holds

    def _is_open(self) -> bool:
        plain = self._plain
        if plain.exhausted or self.finished_variant() is not None or time.monotonic() >= plain.deadline:
            return False
        return plain.has_given_away or plain.doubt() is not None

    def _share_exhaustion(self) -> None:
        """The plain engine says why the search ended, whichever engine met the limit."""
        plain = self._plain
        reason = next((each.engine.exhausted for each in self._explorations if each.engine.exhausted), None)
        if time.monotonic() >= plain.deadline:
            reason = reason or plain.budget.out_of_time
        if not (plain.finished and reason == plain.budget.out_of_time):
            plain.exhausted = reason
