"""What joins a scenario's own search when that does not soon finish: see docs/search.md."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Protocol

from svm.engine.engine import Engine, Scenario
from svm.engine.guides import Follower, Guides
from svm.engine.report import has_witness
from svm.engine.searches import Search
from svm.machine.merging import Merger, MergingSVM
from svm.machine.program import Witness
from svm.machine.sizing import SizingSVM
from svm.machine.state import ExecutionState, SymbolicExecutionState, TerminalExecutionState
from svm.search.selectors import SmallestFirst

# These are shares of the timeout.
_TURN, _PATIENCE = 0.005, 0.05
_LONGEST_TURN, _MOST_PATIENCE = 0.05, 1.0
_TURNS_TO_SHOW_WORTH = 4
_WEIGHT_WITH_NO_PROOF = 0.5
_MOST_SEEDS = 2_000


class Guest(Scenario, Protocol):
    """A scenario that can also be shown the states of a merging or sizing search."""

    def visit_variant(self, state: ExecutionState) -> bool:
        """Such a state has no ordinary trail, so only its model may be shown or saved. True ends the run."""


class _Exploration(Search):
    """An engine as one of the searches. `is_worthwhile` tells whether it does what the plain one does not."""

    def __init__(
        self,
        portfolio: Portfolio,
        engine: Engine,
        visit: Callable[[ExecutionState], bool],
        weight: float,
        is_worthwhile: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__()
        self.engine, self.weight, self.is_worthwhile = engine, weight, is_worthwhile
        self._portfolio, self._visit = portfolio, visit
        self._turns = 0

    @property
    def has_work(self) -> bool:
        return self.engine.can_go_on and (self._turns < _TURNS_TO_SHOW_WORTH or self.is_worthwhile())

    def take_turn(self, seconds: float) -> bool:
        self._turns += 1
        self.engine.paths_elsewhere = self._portfolio.paths - self.engine.paths
        stops, spent = self.engine.take_turn(self, seconds)
        self.spent += spent
        if not self.engine.may_prove:
            self.weight = _WEIGHT_WITH_NO_PROOF
        return stops

    def visit(self, state: ExecutionState) -> bool:
        self._portfolio.notice(state, self)
        return self._visit(state)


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
        timeout = plain.budget.timeout
        self._turn, self._patience = (
            min(_TURN * timeout, _LONGEST_TURN),
            min(_PATIENCE * timeout, _MOST_PATIENCE),
        )
        self._sides: set[Hashable] = set()
        self._explorations = [_Exploration(self, plain, scenario.visit, 3.0)]
        self._explorations[0].spent = self._patience  # It has had its start already.
        self._merging = self._sizing = None
        self._has_sizes = False
        if merger is not None and not plain.finished:
            merging = plain.variant(partial(MergingSVM, merger))
            self._merging = _Exploration(
                self, merging, scenario.visit_variant, 3.0, lambda: merger.merges > 0
            )
            self._explorations.append(self._merging)
        if plain.program.can_spell_out:
            sizing = plain.variant(SizingSVM, SmallestFirst(plain.budget.seed))
            self._sizing = _Exploration(self, sizing, scenario.visit_variant, 2.0, lambda: self._has_sizes)
            self._explorations.append(self._sizing)
        self._searches: list[Search] = [*self._explorations[1:], self._explorations[0]]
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
        return self._sizing.engine if self._sizing is not None and self._has_sizes else None

    def statistics(self) -> dict[str, float]:
        return {} if self.guides is None else {"real_runs": self.guides.runs}

    def finished_variant(self) -> Engine | None:
        """An engine other than the plain one that has explored every path, exactly."""
        variants = (each.engine for each in self._explorations[1:])
        return next((engine for engine in variants if engine.finished and engine.doubt() is None), None)

    def notice(self, state: ExecutionState, source: _Exploration) -> None:
        """Credit a search with a side or an ending that none had met, or offer its input to real runs."""
        self._has_sizes |= source is self._sizing and state.path.least_size > 0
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

    def run(self, *, while_finding: bool = False, until: float = math.inf) -> None:
        """Go on until the scenario or the budget says stop, or an engine has covered everything.

        It also stops once nothing is being found, if `while_finding` or if no proof is to be hoped for.
        """
        plain = self._plain
        halfway = (plain.started + plain.deadline) / 2
        try:
            while time.monotonic() < until and self._should_go_on(while_finding):
                self._hold_retries(time.monotonic() < halfway and self._has_quick_finds())
                stops = Search.next_turn(self._searches, self._turn, self._patience)
                self._hold_retries(False)
                plain.tick()
                self._share_exhaustion()
                if stops:
                    return
        except KeyboardInterrupt:
            plain.interrupt()

    def _has_quick_finds(self) -> bool:
        guides = self.guides
        return guides is not None and guides.has_work and guides.is_finding(self._patience)

    def _hold_retries(self, holds: bool) -> None:
        for exploration in self._explorations:
            exploration.engine.holds_retries = holds

    def _should_go_on(self, while_finding: bool) -> bool:
        plain = self._plain
        if plain.exhausted or self.finished_variant() is not None or time.monotonic() >= plain.deadline:
            return False
        if plain.finished and plain.doubt() is None and not plain.has_given_away:
            return False
        working = [search for search in self._searches if search.has_work]
        if not (while_finding or (plain.finished and not plain.has_given_away)):
            return bool(working)
        return any(self._is_promising(search) for search in working)

    def _is_promising(self, search: Search) -> bool:
        # A merging search takes long over few paths, and finds nothing on the way.
        return search.is_finding(self._patience * (4 if search is self._merging else 1))

    def _share_exhaustion(self) -> None:
        """The plain engine says why the search ended, whichever engine met the limit."""
        plain = self._plain
        reason = next((each.engine.exhausted for each in self._explorations if each.engine.exhausted), None)
        if time.monotonic() >= plain.deadline:
            reason = reason or plain.budget.out_of_time
        if not (plain.finished and reason == plain.budget.out_of_time):
            plain.exhausted = reason
