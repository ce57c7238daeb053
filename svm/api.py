"""What a script imports. It can do whatever the command line can, in the script's own process."""

from __future__ import annotations

import os
from contextlib import closing
from typing import TYPE_CHECKING

from serialization import state_text
from serialization.goals import load_goal
from serialization.state_file import load as load_state
from serialization.state_file import load_program
from serialization.state_file import save as save_state
from svm import exporting
from svm.engine import capture as capturing
from svm.engine.construct import Construction, construct
from svm.engine.coverage import Coverage
from svm.engine.engine import Budget, Engine, Scenario
from svm.engine.ranges import Range, cheap_range, exact_range
from svm.engine.replay import ReplayResult, replay
from svm.engine.report import PathReport, report_path
from svm.engine.saved import SavedState
from svm.engine.scenarios.check import check
from svm.engine.scenarios.check_result import CheckResult
from svm.engine.scenarios.paths import PathsResult, paths
from svm.engine.scenarios.ranges import Bounded, PathRanges, RangesResult, ranges
from svm.engine.scenarios.reach import ReachResult, reach
from svm.errors import InputError
from svm.exporting import ExportedTests
from svm.ir.source import Span
from svm.loading import as_target, functions, load
from svm.machine.program import Program, Witness
from svm.machine.state import (
    ConcreteExecutionState,
    ExecutionState,
    Outcome,
    SymbolicExecutionState,
    TerminalExecutionState,
)
from svm.options import Options, Target
from svm.search.analyzer import SymbolicAnalyzer
from svm.search.selectors import PathSelector
from svm.search.strategies import make_selector, register_strategy
from svm.solver.chain import Solver
from svm.terms.model import Model

if TYPE_CHECKING:
    from svm.languages.solidity.export.cases import Found

__all__ = [
    "Bounded",
    "Budget",
    "CheckResult",
    "ConcreteExecutionState",
    "Construction",
    "Coverage",
    "Engine",
    "ExecutionState",
    "ExportedTests",
    "InputError",
    "Model",
    "Options",
    "Outcome",
    "PathRanges",
    "PathReport",
    "PathSelector",
    "PathsResult",
    "Program",
    "Range",
    "RangesResult",
    "ReachResult",
    "ReplayResult",
    "SavedState",
    "Scenario",
    "Solver",
    "Span",
    "SymbolicAnalyzer",
    "SymbolicExecutionState",
    "Target",
    "TerminalExecutionState",
    "Witness",
    "capture",
    "cheap_range",
    "check",
    "construct",
    "exact_range",
    "functions",
    "load",
    "load_goal",
    "load_program",
    "load_state",
    "make_selector",
    "paths",
    "ranges",
    "reach",
    "register_strategy",
    "replay",
    "report_path",
    "save_state",
    "show_state",
    "write_tests",
]


def capture(program: Program, state: ExecutionState, note: str = "") -> SavedState:
    """Any state that some input reaches, live or ended, in the form that `save_state` takes."""
    with closing(Solver()) as solver:
        return capturing.capture(program, solver, state, note)


def show_state(saved: SavedState) -> str:
    """What `symdb show` prints. It runs nothing."""
    return "\n".join(state_text.describe(saved))


def write_tests(
    target: str | Target,
    options: Options | None = None,
    budget: Budget | None = None,
    *,
    folder: str | os.PathLike[str] = ".",
) -> ExportedTests:
    """The text of a pytest module or of a Foundry test, whose imports will work from `folder`."""
    target = as_target(target)

    def find_failures(function: Target) -> Found:
        with closing(load(function, options)) as program:
            return exporting.explore_for_failures(program, budget or Budget())

    if sources := exporting.solidity_sources(target):
        return exporting.export_foundry_tests(
            target, sources, os.path.abspath(folder), functions, find_failures
        )
    exporting.require_python(target)

    def explore(function: Target) -> exporting.Explored:
        with closing(load(function, options)) as program:
            return exporting.explore_for_cases(program, budget or Budget())

    return exporting.export_tests(target, functions(target), os.path.abspath(folder), explore)
