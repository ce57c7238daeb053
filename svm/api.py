"""What a script imports. It is also the one place that maps a target to its language."""

from __future__ import annotations

import importlib
from typing import Any, cast

from svm.engine.engine import Budget, Engine, Scenario
from svm.engine.report import PathReport, report_path
from svm.engine.scenarios.check import CheckResult, check
from svm.engine.scenarios.paths import PathsResult, paths
from svm.engine.scenarios.ranges import RangesResult, ranges
from svm.errors import InputError
from svm.machine.program import Language, Program
from svm.machine.state import (
    ConcreteExecutionState,
    ExecutionState,
    SymbolicExecutionState,
    TerminalExecutionState,
)
from svm.options import Options, Target
from svm.search.analyzer import SymbolicAnalyzer
from svm.search.selectors import PathSelector
from svm.search.strategies import make_selector, register_strategy

__all__ = [
    "Budget",
    "CheckResult",
    "ConcreteExecutionState",
    "Engine",
    "ExecutionState",
    "InputError",
    "Options",
    "PathReport",
    "PathSelector",
    "PathsResult",
    "Program",
    "RangesResult",
    "Scenario",
    "SymbolicAnalyzer",
    "SymbolicExecutionState",
    "Target",
    "TerminalExecutionState",
    "check",
    "functions",
    "load",
    "make_selector",
    "paths",
    "ranges",
    "register_strategy",
    "report_path",
]

# Named, not imported, so that a run pays only for its own language. Micro-SVM programs are JSON,
# which `serialization` reads.
LANGUAGES = {
    ".py": "svm.languages.python",
    ".oox": "svm.languages.oox",
    ".sol": "svm.languages.solidity",
    ".json": "serialization.spec_language",
}


def language_of(target: Target) -> Language:
    """By the file's extension, in any case. Anything else names a Python module."""
    location = target.location.lower()
    module = next(
        (module for suffix, module in LANGUAGES.items() if location.endswith(suffix)), LANGUAGES[".py"]
    )
    return cast(Language, importlib.import_module(module))


def _as_target(target: str | Target) -> Target:
    return Target.parse(target) if isinstance(target, str) else target


def functions(target: str | Target) -> list[Target]:
    """Every function of a file or module, or just the one that the target names."""
    target = _as_target(target)
    return language_of(target).functions(target)


def load(target: str | Target, options: Options | None = None, **settings: Any) -> Program:
    """Load one function, such as `"billing.py::refund"`. `settings` are fields of `Options`."""
    from attrs import evolve

    target = _as_target(target)
    return language_of(target).load(target, evolve(options or Options(), **settings))
