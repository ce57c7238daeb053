"""The `check` scenario: a verdict on one function."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from attrs import evolve, field, frozen

from svm.engine.audit import Claim, audit
from svm.engine.coverage import Coverage
from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport, has_witness, outcome_of, report_path, small_model
from svm.errors import InputError
from svm.machine.auditing import Trial
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import initial_state
from svm.machine.walks import follow
from svm.solver.answer import UNSAT
from svm.terms.model import Model

if TYPE_CHECKING:
    from svm.engine.saved import SavedState

_RUNS_PER_PLACE = 8  # The doubtful paths that end at one place get this many real runs.
_INDUCTION_SHARE = 0.4
_NO_COVERAGE = Coverage(lines=frozenset(), reached=frozenset(), returns=False)

_Place: TypeAlias = tuple[str | None, str, int]
"""The kind, file and line of an ending."""


@frozen(kw_only=True)
class CheckResult:
    """Plain data, so that it can cross between processes."""

    target: str
    function: str
    verdict: Literal["failed", "verified", "unknown"]
    reason: str | None
    paths: int = 0
    cpu_seconds: float = 0.0
    failures: tuple[PathReport, ...] = ()
    """One for each place and kind."""
    possible_failures: tuple[PathReport, ...] = ()
    """Predicted, but approximate or not reproduced by the real run."""
    assumptions: tuple[str, ...] = ()
    proof: Literal["exhaustion", "induction"] | None = None
    coverage: Coverage | None = None
    guard: str | None = None
    """What guarded the process that imported the program, in a language whose code runs for real."""
    saved: tuple[SavedState, ...] = field(default=(), repr=False)
    """A state for each failure, if they were asked for."""
    stats: dict[str, float] = field(factory=dict)

    def to_json(self) -> dict[str, Any]:
        plain = ("target", "function", "verdict", "reason", "paths", "cpu_seconds", "proof", "guard")
        return {name: getattr(self, name) for name in plain} | {
            "failures": [failure.to_json() for failure in self.failures],
            "possible_failures": [failure.to_json() for failure in self.possible_failures],
            "assumptions": list(self.assumptions),
            "coverage": (self.coverage or _NO_COVERAGE).to_json(),
        }

    def unless_hollow(self) -> CheckResult:
        """The result on a whole function, which is `unknown` if its proof says nothing about the body."""
        if self.verdict != "verified" or self.coverage is None:
            return self
        reason = self.coverage.hollowness(by_induction=self.proof == "induction")
        return self if reason is None else evolve(self, verdict="unknown", reason=reason, proof=None)


def statistics(engine: Engine) -> dict[str, float]:
    """Seconds in z3, and the questions that each stage of the solver chain answered."""
    return {"z3_seconds": engine.solver.z3.seconds, **engine.solver.answered}


class Check:
    """Looks for failures, and gives the verdict.

    A failure counts once a real run has shown it, or where the language has none, if its path is exact.
    `verified` needs either a proof or an engine that has no doubt, and then an audit with no objection.
    """

    def __init__(self, engine: Engine, find_all: bool = False, save: bool = False) -> None:
        self.engine = engine
        self.find_all = find_all
        self.save = save
        self.failures: dict[_Place, PathReport] = {}
        self.possible: dict[_Place, PathReport] = {}
        self.saved: list[SavedState] = []
        self.proved = False
        self._objection: str | None = None
        self._refusal: str | None = None
        """Why the first real run that could not settle a doubtful path was stopped."""
        self._runs: Counter[_Place] = Counter()

    @property
    def done(self) -> bool:
        return self.proved or (bool(self.failures) and not self.find_all)

    def visit(self, state: ExecutionState) -> bool:
        outcome = None if type(state) is SymbolicExecutionState else outcome_of(state)
        if outcome is None or not (
            outcome.ending == "failed" or outcome.is_cut("unsupported", "depth") or state.marks
        ):
            return False
        place = (outcome.kind, outcome.span.file, outcome.span.line)
        self._runs[place] += 1
        runs, certain = self._runs[place], outcome.ending == "failed" and not state.marks
        worth_a_run = (
            runs <= _RUNS_PER_PLACE or runs.bit_count() == 1 or (certain and place not in self.possible)
        )
        if has_witness(state) and place not in self.failures and worth_a_run:
            self._examine(state, place)
        elif outcome.ending == "failed" and place not in self.failures and place not in self.possible:
            self.possible[place] = report_path(self.engine.program, state, state.path.model, confirm=False)
        return self.done

    def _examine(self, state: ExecutionState, place: _Place) -> None:
        program, solver = self.engine.program, self.engine.solver
        model = small_model(solver, state)
        report = report_path(program, state, model)
        if not report.is_real_failure and report.outcome == "failed" and model is not state.path.model:
            model = state.path.model
            report = report_path(program, state, model)
        if not report.is_real_failure:
            if report.outcome == "failed":
                self.possible.setdefault(place, report)
            elif report.run is not None and report.run[:2] == ("cut", "unsupported"):
                self._refusal = self._refusal or report.run.message
            return
        self.possible.pop(place, None)
        self._keep_failure(program, state, model, report)

    def _keep_failure(
        self, program: Program, state: ExecutionState, model: Model, report: PathReport
    ) -> None:
        real = (report.kind, report.file, report.line)
        if real not in self.failures:
            self.failures[real] = report
            if self.save:
                from svm.engine.capture import capture

                self.saved.append(capture(program, self.engine.solver, state, model=model, report=report))

    def _doubt(self) -> str | None:
        return self._objection or (self.engine.program.left_out() if self.proved else self.engine.doubt())

    def _audit(self, *, makes_up_inputs: bool = True) -> None:
        """Let the real program object, if the verdict would otherwise be `verified`."""
        engine = self.engine
        if self.failures or self.possible or self._doubt() or not (engine.paths or self.proved):
            return
        objection = audit(engine, Claim(_failure_of), makes_up_inputs=makes_up_inputs)
        if objection is None:
            return
        self._objection = objection.reason
        if objection.report.is_real_failure:
            program, state = objection.placed
            self._keep_failure(program, state, state.path.model, objection.report)

    def _headline(self, failure: PathReport) -> str:
        return f"{failure.kind or 'failure'} at {self.engine.line_text(failure.file, failure.line)}"

    def result(self) -> CheckResult:
        engine, program = self.engine, self.engine.program
        verdict: Literal["failed", "verified", "unknown"] = "unknown"
        reason = self._doubt()
        if self.failures:
            first = next(iter(self.failures.values()))
            verdict, reason = (
                "failed",
                self._headline(first),
            )
        elif self.possible:
            first = next(iter(self.possible.values()))
            cause = f"divergence: {first.divergence}" if first.divergence else "; ".join(first.marks)
            reason = f"possible {self._headline(first)} ({cause})"
        elif reason is None:
            if not engine.paths and not self.proved:
                raise InputError(f"{program.target}: the assumptions leave no path at all")
            verdict = "verified"
            reason = "proved by induction" if self.proved else "every path was explored, and none fails"
        elif self._refusal is not None:
            reason += f"; {self._refusal}"
        assumed = [*program.assumptions(), *(program.proof_ignores if self.proved else ())]
        return CheckResult(
            target=str(program.target),
            function=program.target.function or program.function.name,
            verdict=verdict,
            reason=reason,
            paths=engine.paths,
            cpu_seconds=engine.cpu_seconds,
            failures=tuple(self.failures.values()),
            possible_failures=tuple(self.possible.values()),
            assumptions=tuple(assumed),
            proof=None if verdict != "verified" else "induction" if self.proved else "exhaustion",
            coverage=engine.coverage(),
            guard=program.guard(),
            saved=tuple(self.saved),
            stats=statistics(engine),
        )

    def run(self) -> CheckResult:
        """Explore; if that is not finishing, give a share of the time to a proof by induction."""
        engine = self.engine
        timeout = engine.budget.timeout
        engine.run_before_proving(self)
        if not (self.done or engine.finished or engine.exhausted or self.failures or self.possible):
            self._induct(time.monotonic() + _INDUCTION_SHARE * timeout)
        if not self.done:
            engine.run(self)
        self._audit()
        return self.result()

    def _induct(self, deadline: float) -> None:
        from svm.engine.induction.clauses import prove

        engine = self.engine
        program, solver = engine.program, engine.solver
        now, deadline = time.monotonic(), min(deadline, engine.deadline)
        with solver.limited(deadline=engine.deadline):
            if engine.paths and program.prover and program.prover.prove(solver, (now + deadline) / 2):
                self.proved = True
                return
            answer = prove(program, solver, deadline)
            if isinstance(answer, Model):
                self._try_counterexample(answer)
            else:
                self.proved = answer is UNSAT

    def _try_counterexample(self, model: Model) -> None:
        """A prover's failing input counts only once the VM has run it to a failure."""
        engine = self.engine
        for state in follow(engine.traverser, initial_state(engine.program, model)):
            if not isinstance(state, SymbolicExecutionState):
                self.visit(state)
            elif time.monotonic() >= engine.deadline:
                return


def _failure_of(trial: Trial) -> str | None:
    return f"fails with {trial.run.kind}" if trial.run.ending == "failed" else None


def check(
    program: Program, budget: Budget | None = None, *, find_all: bool = False, save: bool = False
) -> CheckResult:
    engine = Engine(program, budget)
    try:
        return Check(engine, find_all, save).run().unless_hollow()
    finally:
        engine.solver.close()
