"""Ranks a helper's failure by what the project's own callers can make it do."""

from __future__ import annotations

import time
from contextlib import closing
from typing import NamedTuple

from attrs import evolve

from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport, rank_order
from svm.engine.scenarios.check import Check, place_of
from svm.errors import InputError
from svm.loading import load
from svm.machine.program import Caller, Program
from svm.options import Options, Target
from svm.search.strategies import DEFAULT_STRATEGY

# These are shares of the timeout.
_SHARE_FOR_A_CALLER, _SHARE_IN_ALL = 0.2, 0.6
_LEAST_SECONDS = 0.3
_DEEPEST, _NAMES_SHOWN = 4, 3


class _Shield(NamedTuple):
    """Why a caller does not let the failure happen."""

    caller: str
    how: str


class _Unsettled(Exception):
    """Nothing is known of some caller, so the failure keeps its rank."""


class Context:
    """Looks for a failure again in each caller, and so on up to one that nothing in the project calls."""

    def __init__(self, program: Program, budget: Budget) -> None:
        self._program, self._budget = program, budget
        self._seconds_left = _SHARE_IN_ALL * budget.timeout
        given = program.options
        self._options = Options(
            objects=given.objects,
            fail_on=given.fail_on,
            allow=given.allow,
            max_call_depth=given.max_call_depth,
        )

    def review(self, failure: PathReport) -> PathReport:
        callers = self._program.callers(failure.kind or "")
        if not callers or self._program.options.against is not None:
            return failure
        shields: list[_Shield] = []
        try:
            found = self._through(callers, failure, shields, {self._program.target})
        except _Unsettled:
            if failure.callers_duty is None:
                return failure
            duty = f"{failure.callers_duty}, and no caller in the project was seen to cause it"
            return evolve(failure, rank="speculative", rank_reason=duty)
        if found is None:
            return evolve(failure, rank="speculative", rank_reason=_account(shields))
        reached_from = " when ".join(filter(None, (found.call_text, ", ".join(found.outside))))
        reason = found.rank_reason and f"the project's callers get there only thus: {found.rank_reason}"
        return evolve(failure, reached_from=reached_from, rank=found.rank, rank_reason=reason)

    def _through(
        self, callers: list[Caller], failure: PathReport, shields: list[_Shield], seen: set[Target]
    ) -> PathReport | None:
        """The same failure in the entry point that has it most plainly, or `None` if all shield it."""
        best, is_settled = None, True
        for target in dict.fromkeys(each.target for each in callers if each.target not in seen):
            lines = [each.line for each in callers if each.target == target and not each.catches]
            if not lines:
                shields.append(_Shield(target.function or target.location, "catches it"))
                continue
            try:
                found = self._in_caller(target, lines, failure, shields, seen | {target})
            except _Unsettled:
                found, is_settled = None, False
            if found is not None and found.rank == "ordinary":
                return found
            best = min(filter(None, (best, found)), key=rank_order, default=None)
        if not is_settled:
            raise _Unsettled
        return best

    def _in_caller(
        self, target: Target, lines: list[int], failure: PathReport, shields: list[_Shield], seen: set[Target]
    ) -> PathReport | None:
        seconds = max(_SHARE_FOR_A_CALLER * self._budget.timeout, _LEAST_SECONDS)
        if target.function is None or self._seconds_left <= 0:
            raise _Unsettled
        start = time.monotonic()
        try:
            with closing(load(target, self._options)) as program:
                search = _search(
                    program, evolve(self._budget, timeout=seconds, strategy=DEFAULT_STRATEGY), failure
                )
                callers = program.callers(failure.kind or "") if search.failures else []
        except InputError:
            raise _Unsettled from None
        finally:
            self._seconds_left -= time.monotonic() - start
        found = search.failures.get(place_of(failure))
        if found is None:
            shields.append(_Shield(target.function, _guard_in(search, lines)))
            return None
        if not callers or len(seen) > _DEEPEST:
            return found
        try:
            return self._through(callers, failure, shields, seen)
        except _Unsettled:
            if found.callers_duty is not None:
                raise
            return found


def _search(program: Program, budget: Budget, failure: PathReport) -> Check:
    engine = Engine(program, budget)
    with closing(engine.solver):
        search = Check(engine, only=place_of(failure))
        search.explore()
    return search


def _guard_in(search: Check, lines: list[int]) -> str:
    """A search that never made the call, or that has a doubt about the failure, says nothing."""
    coverage = search.engine.coverage()
    if search.is_exhaustive:
        return "guards against it"
    if coverage is None or search.possible:
        raise _Unsettled
    statements = [max((each for each in coverage.lines if each <= line), default=0) for line in lines]
    if not coverage.reached.issuperset(statements):
        raise _Unsettled
    return "was not found to cause it"


def _account(shields: list[_Shield]) -> str:
    told = [f"{each.caller} {each.how}" for each in dict.fromkeys(shields)]
    more = f", and so do {len(told) - _NAMES_SHOWN} more" if len(told) > _NAMES_SHOWN else ""
    return f"no caller in the project lets it happen: {', '.join(told[:_NAMES_SHOWN])}{more}"
