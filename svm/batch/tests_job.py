"""The jobs of `symdb tests`: whatever imports the user's code runs in a worker."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from svm import loading
from svm.batch import interrupt
from svm.batch.limits import load_seconds
from svm.batch.single import analyse, in_worker
from svm.engine.engine import Budget
from svm.exporting import (
    Explored,
    ExportedTests,
    empty_suite,
    explore_for_cases,
    explore_for_failures,
    export_foundry_tests,
    export_tests,
    require_python,
    solidity_sources,
    suite_of_difference,
)
from svm.options import Options, Target

if TYPE_CHECKING:
    from svm.engine.saved import SavedState
    from svm.languages.python.export.writer import Suite
    from svm.languages.solidity.export.cases import Found

_LISTING_FACTOR = 6


def export_in_workers(
    target: Target, options: Options, budget: Budget, output: str, on_progress: Callable[[str], None]
) -> ExportedTests:
    """`output` is the file that the tests are for."""
    seconds, folder = _LISTING_FACTOR * load_seconds(budget), os.path.dirname(os.path.abspath(output))

    def functions(source: Target) -> Iterator[Target]:
        if interrupt.pressed.is_set():
            return
        found = in_worker(str(source), lambda _: loading.functions(source), seconds)
        for done, function in enumerate(found):
            on_progress(f"{done}/{len(found)} {function}")
            yield function
            if interrupt.pressed.is_set():
                return

    def explore(function: Target) -> Explored:
        return analyse(str(function), options, budget, partial(explore_for_cases, budget=budget))

    def find_failures(function: Target) -> Found:
        return analyse(str(function), options, budget, partial(explore_for_failures, budget=budget))

    if sources := solidity_sources(target, output):
        return export_foundry_tests(target, sources, folder, functions, find_failures)
    require_python(target)
    return export_tests(
        target, functions(target), folder, explore, partial(_suite_from_worker, seconds=seconds)
    )


def suite_from_difference(saved: SavedState, budget: Budget) -> Suite:
    return in_worker(str(saved.target), lambda _: suite_of_difference(saved), 2 * load_seconds(budget))


def _suite_from_worker(location: str, seconds: float) -> Suite:
    """Make the suite even after Ctrl-C, since what was found before it is still written."""
    was_pressed = interrupt.pressed.is_set()
    interrupt.pressed.clear()
    try:
        return in_worker(location, lambda _: empty_suite(location), seconds)
    finally:
        if was_pressed:
            interrupt.pressed.set()
