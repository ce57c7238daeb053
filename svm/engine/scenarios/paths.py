"""The `paths` scenario: every path of one function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from svm.engine.audit import audit_endings
from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport, has_witness, outcome_of, report_path, small_model
from svm.engine.scenarios.check import statistics
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.state import ExecutionState

if TYPE_CHECKING:
    from svm.engine.saved import SavedState


@frozen(kw_only=True)
class PathsResult:
    complete: bool
    reason: str | None
    """Why it is not complete."""
    cpu_seconds: float
    paths: tuple[PathReport, ...]
    saved: tuple[SavedState | None, ...] = field(default=(), repr=False)
    """If they were asked for, a state for each path that has a witness."""
    stats: dict[str, float] = field(factory=dict)

    def to_json(self) -> dict[str, Any]:
        paths = [path.to_json() for path in self.paths]
        return {
            "complete": self.complete,
            "reason": self.reason,
            "cpu_seconds": self.cpu_seconds,
            "paths": paths,
        }


class Paths:
    """Failures are always run for real; with `confirm_all`, every path is."""

    def __init__(self, engine: Engine, save: bool = False, confirm_all: bool = False) -> None:
        self.engine = engine
        self.save = save
        self.confirm_all = confirm_all
        self.reports: list[PathReport] = []
        self.saved: list[SavedState | None] = []

    def visit(self, state: ExecutionState) -> bool:
        outcome = outcome_of(state)
        if outcome is None or outcome.ending in ("dead", "dropped"):
            return False
        program, solver = self.engine.program, self.engine.solver
        model = small_model(solver, state)
        confirm = self.confirm_all or outcome.ending in ("failed", "cut") or bool(state.marks)
        report = report_path(program, state, model, confirm)
        self.reports.append(report)
        if self.save:
            from svm.engine.capture import capture

            self.saved.append(
                capture(program, solver, state, model=model, report=report) if has_witness(state) else None
            )
        return False

    def run(self) -> PathsResult:
        engine = self.engine
        engine.run(self)
        reason = engine.doubt() or next(
            (f"divergence: {r.divergence}" for r in self.reports if r.divergence), None
        )
        if reason is None and not self.reports:
            raise InputError(f"{engine.program.target}: the assumptions leave no path at all")
        reason = reason or audit_endings(engine, self.reports)
        return PathsResult(
            complete=reason is None,
            reason=reason,
            cpu_seconds=engine.cpu_seconds,
            paths=tuple(self.reports),
            saved=tuple(self.saved),
            stats=statistics(engine),
        )


def paths(
    program: Program, budget: Budget | None = None, *, save: bool = False, confirm_all: bool = False
) -> PathsResult:
    engine = Engine(program, budget)
    try:
        return Paths(engine, save, confirm_all).run()
    finally:
        engine.solver.close()
