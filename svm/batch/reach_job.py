"""The job of `symdb reach`."""

from __future__ import annotations

from svm.batch.single import analyse
from svm.engine.engine import Budget
from svm.engine.scenarios.reach import ReachResult, reach
from svm.options import Options


def reach_in_worker(
    target: str, options: Options, budget: Budget, line: int | None, where: str | None, save: bool
) -> ReachResult:
    """Search for inputs that get to a line or a return. If the search has to be killed, that is unknown."""
    return analyse(
        target,
        options,
        budget,
        lambda program: reach(program, line, where, budget, save=save),
        unanswered=lambda reason: ReachResult(verdict="unknown", reason=reason),
    )
