"""The `paths` scenario: every path of one function."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from svm.engine.audit import audit_endings
from svm.engine.engine import INTERRUPTED, Budget, Engine
from svm.engine.placing import end_of
from svm.engine.report import (
    PathReport,
    conditions,
    has_witness,
    outcome_of,
    report_path,
    small_model,
    with_confirmation,
    with_decisions,
)
from svm.engine.scenarios.check_result import statistics
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.state import ExecutionState
from svm.terms.model import Model

if TYPE_CHECKING:
    from svm.engine.saved import SavedState

_GUIDING_SHARE = 0.7
_SECONDS_TO_LIST = 1.5
_MOST_WORDED = 50  # Wording a path takes several times as long as finding it.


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
        self._unconfirmed: list[tuple[int, ExecutionState, Model]] = []

    def visit(self, state: ExecutionState) -> bool:
        outcome = outcome_of(state)
        if outcome is None or outcome.ending in ("dead", "dropped"):
            return False
        self.list_path(state, small_model(self.engine.solver, state))
        return False

    def list_path(self, state: ExecutionState, model: Model) -> None:
        program, solver, outcome = self.engine.program, self.engine.solver, outcome_of(state)
        assert outcome is not None
        confirm = self.confirm_all or outcome.ending in ("failed", "cut") or bool(state.marks)
        report = report_path(program, state, model, confirm)
        if report.outcome == "failed" or len(self.reports) < _MOST_WORDED:
            report = with_decisions(program, state, model, report)
        if program.confirmer and report.is_real_failure:
            self._unconfirmed.append((len(self.reports), state, model))
        self.reports.append(report)
        if self.save:
            from svm.engine.capture import capture

            self.saved.append(
                capture(program, solver, state, model=model, report=report) if has_witness(state) else None
            )

    def confirm(self, position: int, state: ExecutionState, model: Model) -> None:
        self.reports[position] = with_confirmation(self.engine.program, state, model, self.reports[position])

    def _guided_ends(self) -> list[ExecutionState]:
        """Where the VM takes the inputs that real runs have found, if the engine does not soon finish."""
        engine, program = self.engine, self.engine.program
        engine.run_before_proving(self)
        auditor = None if engine.finished or engine.budget.max_paths else program.auditor()
        if auditor is None:
            return []
        from svm.engine.examples import guided_examples

        ends = []
        for witness in guided_examples(engine, self, _GUIDING_SHARE):
            if engine.finished or engine.exhausted or time.monotonic() >= engine.deadline:
                break
            ends.append(end_of(program, engine.solver, auditor.model_of(witness), solver_share=0))
        return ends

    def _list_if_new(self, ends: list[ExecutionState]) -> None:
        """Such a path may have more conditions than when the engine finds it, as z3 has pruned none."""
        deadline = time.monotonic() + _SECONDS_TO_LIST
        for state in ends:
            outcome = outcome_of(state)
            if time.monotonic() > deadline:
                return
            if outcome is None or not has_witness(state):
                continue
            where = set(conditions(self.engine.program, state))
            if not any(
                report.line == outcome.span.line and where.issuperset(report.where) for report in self.reports
            ):
                self.list_path(state, state.path.model)

    def run(self) -> PathsResult:
        engine = self.engine
        try:
            guided = self._guided_ends()
        except KeyboardInterrupt:
            guided = []
            engine.interrupt()
        engine.run(self)
        if engine.exhausted == engine.budget.out_of_time:
            self._list_if_new(guided)
        for failure in self._unconfirmed if engine.exhausted != INTERRUPTED else ():
            self.confirm(*failure)
        reason = engine.doubt_of_a_claim() or next(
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
