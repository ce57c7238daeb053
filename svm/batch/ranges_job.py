"""The jobs of `symdb ranges`: each function is bounded in a worker of its own."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from svm.batch import interrupt
from svm.batch.single import analyse, in_worker
from svm.engine.engine import Budget
from svm.engine.scenarios.ranges import RangesResult, ranges
from svm.errors import InputError
from svm.loading import functions
from svm.machine.program import Program
from svm.options import Options, Target

_LISTING_SECONDS = 15


class FunctionRanges(NamedTuple):
    function: str
    result: RangesResult
    sources: dict[str, list[str]]
    """The lines of each file that the result points into."""


def ranges_in_workers(
    target: str, options: Options, budget: Budget, *, raised: bool, dead: bool, temporaries: bool
) -> Iterator[FunctionRanges]:
    """Bound each function of a target. Paths that raise on purpose, and dead ones, are kept if asked for."""
    outcomes = {"returned", "failed", "cut"}
    if raised:
        outcomes.add("raised")
    if dead:
        outcomes.add("dead")

    def work(program: Program) -> FunctionRanges:
        result = ranges(program, budget, outcomes=outcomes, temporaries=temporaries)
        files = {version.span.file for path in result.paths for version in path.versions if version.span}
        sources = {file: program.display.source(file).split("\n") for file in files if file}
        return FunctionRanges(program.target.function or program.function.name, result, sources)

    targets = in_worker(target, lambda _: functions(target), _LISTING_SECONDS)
    if not targets:
        raise InputError(f"{target}: it has no functions")
    for function in targets:
        yield analyse(str(function), options, budget, work, partial(_unanswered, function))
        if interrupt.pressed.is_set():
            return


def _unanswered(function: Target, reason: str) -> FunctionRanges:
    result = RangesResult(complete=False, reason=reason, cpu_seconds=0.0, paths=(), union=())
    return FunctionRanges(function.function or function.location, result, {})
