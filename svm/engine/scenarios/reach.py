"""The `reach` scenario: inputs that get to a line, or to a return, with a condition true there."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from attrs import evolve, field, frozen

from svm.engine.audit import Claim, audit
from svm.engine.capture import capture
from svm.engine.engine import Budget, Engine
from svm.engine.expressions import evaluate
from svm.engine.report import PathReport, outcome_of, report_path, small_model, with_decisions
from svm.engine.saved import SavedState
from svm.engine.scenarios.check_result import statistics
from svm.errors import InputError
from svm.ir.function import Function
from svm.machine.auditing import Goal, Watch
from svm.machine.lines import StridingTraverser, statement_span
from svm.machine.merging import Merger
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import initial_state
from svm.machine.walks import follow
from svm.search.selectors import RoundRobin
from svm.search.strategies import DEFAULT_STRATEGY, directed, make_selector
from svm.solver.answer import UNSAT, Unknown
from svm.solver.chain import Solver
from svm.solver.path import Constraint
from svm.terms.logic import and_
from svm.terms.model import Model
from svm.terms.term import Term

if TYPE_CHECKING:
    from svm.engine.portfolio import Portfolio

_NO_CODE = re.compile(r"\s*(#.*|//.*|/\*.*|\W*(else)?\W*)")
_PROOF_SHARE = 0.4
_RETRACING_SECONDS = 1.5
_MAX_ERRORS = 200  # A name may be unbound on some paths, but an error on so many is the condition's own.


@frozen(kw_only=True)
class ReachResult:
    verdict: Literal["reachable", "unreachable", "unknown"]
    reason: str | None
    path: PathReport | None = None
    cpu_seconds: float = 0.0
    assumptions: tuple[str, ...] = ()
    """What `unreachable` assumes of the inputs."""
    saved: SavedState | None = field(default=None, repr=False)
    stats: dict[str, float] = field(factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "path": self.path and self.path.to_json(),
            "cpu_seconds": self.cpu_seconds,
            "assumptions": list(self.assumptions),
        }


class Satisfied(NamedTuple):
    state: ExecutionState | None
    """The state, narrowed to inputs for which the condition holds."""
    doubt: str | None = None
    """Why it might hold although there is no such state."""


def satisfy(program: Program, solver: Solver, state: ExecutionState, text: str) -> Satisfied:
    """Whether a condition can hold at a state. One that throws on every input raises `InputError`."""
    cases, doubt = evaluate(program, solver, state, text, as_condition=True)
    values = [case for case in cases if case.outcome.ending == "returned"]
    if cases and not values and not doubt:
        first = cases[0].outcome
        raise InputError(f"{text}: {': '.join(filter(None, (first.kind, first.message)))}")
    for case in values:
        if case.state.marks:
            continue
        answer = solver.solve(case.state.path, case.outcome.value, state)
        if isinstance(answer, Unknown):
            doubt = doubt or f"the solver could not decide {text}: {answer.reason}"
        elif isinstance(answer, Model):
            holds, path = and_(case.guard, case.outcome.value), state.path.with_model(answer)
            if type(holds) is Term:
                path = path.add(Constraint(holds, state.span, "user"), answer)
            if not isinstance(state, SymbolicExecutionState):
                return Satisfied(evolve(state, path=path))
            return Satisfied(state.assuming(text, holds, path))
    return Satisfied(None, doubt)


def check_line(
    program: Program, functions: Iterable[Function], file: str, line: int, all_called: bool = False
) -> None:
    """Raise `InputError` if no run could stop at the line, since it starts no statement.

    Functions are lowered as they are called, so a line amid these may belong to an inner one, unless
    they are `all_called`.
    """
    text = program.display.source(file).removesuffix("\n").split("\n")
    if not 1 <= line <= len(text):
        raise InputError(f"{file} has no line {line}; it has {len(text)}")
    stops: set[int] = set()
    refused = _NO_CODE.fullmatch(text[line - 1]) is not None
    for function in functions:
        spans = [span for span in (function.span, *function.body.spans) if span.file == file and span.line]
        if spans:
            stops |= function.body.lines()
            first, last = min(s.line for s in spans), max(max(s.line, s.end_line) for s in spans)
            refused |= first <= line <= last if all_called else any(s.line == line for s in spans[1:])
    if refused and line not in stops:
        nearest = min(stops, key=lambda stop: (abs(stop - line), -stop), default=None)
        hint = f"; the nearest is line {nearest}" if nearest and abs(nearest - line) < 10 else ""
        raise InputError(f"{file}:{line}: no statement starts on this line{hint}")


class Reach:
    """Searches for one exact path to the goal. `unreachable` needs the same evidence as `verified`."""

    def __init__(
        self,
        program: Program,
        line: int | None = None,
        where: str | None = None,
        budget: Budget | None = None,
        *,
        file: str | None = None,
        solver: Solver | None = None,
    ) -> None:
        self.line, self.where, self.file = line, where, file or program.function.span.file
        self.found: tuple[ExecutionState, Model, PathReport] | None = None
        self._functions = {program.function}
        self._doubt: str | None = None
        self._variant_doubt: str | None = None
        """Why a merging or sizing search that ends is no proof."""
        self._portfolio: Portfolio | None = None
        self._error: InputError | None = None
        self._errors = self._evaluated = 0
        self._arrived = False
        if line is not None:
            check_line(program, self._functions, self.file, line)
        budget = budget or Budget()
        selector = make_selector(budget.strategy, budget.seed)
        if budget.strategy == DEFAULT_STRATEGY:
            aimed = make_selector("nearest-exit") if line is None else directed(line, self.file)
            selector = RoundRobin([aimed, selector])
        self.engine = engine = Engine(program, budget, selector=selector, solver=solver)
        self._arrival: ExecutionState | None = None
        if line is not None:
            engine.analyzer.traverser = StridingTraverser(
                program, engine.solver, self._stops, max_steps=budget.max_steps, deadline=engine.deadline
            )

    def _is_goal(self, state: ExecutionState) -> bool:
        self._functions.add(state.frame.function)
        return statement_span(state)[:2] == (self.file, self.line)

    def _stops(self, state: ExecutionState) -> bool:
        if self._is_goal(state):
            self._arrival = state
        return self._arrival is state

    def visit(self, state: ExecutionState) -> bool:
        arrived, doubt = self._at_goal(state)
        self._doubt = self._doubt or doubt
        if arrived is not None:
            self._examine(arrived)
        return self.found is not None

    def visit_variant(self, state: ExecutionState) -> bool:
        """An input that a merging or sizing search finds is shown on the ordinary path that it takes."""
        arrived, doubt = self._at_goal(state)
        self._variant_doubt = self._variant_doubt or doubt
        if arrived is not None:
            self._variant_doubt = "an input may get there, but its ordinary path was not followed in time"
            if not arrived.marks:
                self._retrace(small_model(self.engine.solver, arrived))
        return self.found is not None

    def _retrace(self, model: Model) -> None:
        """The solver only tells which branches are forks here, so it gets a small part of the time."""
        engine, start = self.engine, time.monotonic()
        with engine.solver.limited(deadline=start + _RETRACING_SECONDS / 3):
            for state in follow(engine.analyzer.traverser, initial_state(engine.program, model)):
                if (arrived := self._at_goal(state).state) is not None:
                    self._examine(arrived, shrinks=False)
                if self.found is not None or time.monotonic() > start + _RETRACING_SECONDS:
                    return

    def _at_goal(self, state: ExecutionState) -> Satisfied:
        """The state that has just arrived, if any has, narrowed to inputs that meet the condition."""
        if self.line is None:
            outcome = outcome_of(state)
            arrived = state if outcome is not None and outcome.ending == "returned" else None
        else:
            arrived, self._arrival = self._arrival, None
        self._arrived |= arrived is not None
        if arrived is None or not self.where:
            return Satisfied(arrived)
        try:
            satisfied = satisfy(self.engine.program, self.engine.solver, arrived, self.where)
        except InputError as error:
            self._error, self._errors = self._error or error, self._errors + 1
            if self._errors >= _MAX_ERRORS and not self._evaluated:
                raise self._error from None
            return Satisfied(None)
        self._evaluated += 1
        return satisfied

    def _examine(self, state: ExecutionState, shrinks: bool = True) -> None:
        if state.marks:  # No real run can tell that it passed a line, or that the condition held.
            self._doubt = f"possibly reachable, on an approximate path ({state.marks[0]})"
            return
        model = small_model(self.engine.solver, state) if shrinks else state.path.model
        report = report_path(self.engine.program, state, model)
        if report.confirmed is False or report.divergence or report.marks:
            self._doubt = f"divergence: {report.divergence}" if report.divergence else "; ".join(report.marks)
        else:
            self.found = state, model, with_decisions(self.engine.program, state, model, report)

    def _search(self, proof_seconds: float) -> bool:
        """True if induction proved that no path gets to the line, where exploring would not end."""
        engine = self.engine
        engine.run_before_proving(self)
        if self.found is not None or engine.finished or engine.exhausted:
            return False
        from svm.engine.portfolio import Portfolio

        merger = Merger(lambda span: span[:2] == (self.file, self.line), keeps_variables=bool(self.where))
        self._portfolio = portfolio = Portfolio(engine, self, merger)
        portfolio.scout()
        if self._is_open and self.line is not None and not self._arrived:
            from svm.engine.induction.clauses import prove

            deadline = min(time.monotonic() + proof_seconds, engine.deadline)
            if prove(engine.program, engine.solver, deadline, self._is_goal) is UNSAT:
                return True
        if self._is_open:
            portfolio.run()
        if self._is_open:
            engine.run(self)
        return False

    @property
    def _exhaustive(self) -> Engine:
        """The engine that a proof by exhaustion would rest on."""
        variant = (
            None if self._portfolio is None or self._variant_doubt else self._portfolio.finished_variant()
        )
        return variant or self.engine

    @property
    def _is_open(self) -> bool:
        return self.found is None and not self._exhaustive.finished

    def run(self, save: bool = False, proof_seconds: float | None = None) -> ReachResult:
        """A proof by induction cannot be interrupted; `proof_seconds` limits it."""
        engine = self.engine
        with engine.solver.limited(deadline=engine.deadline):
            proved = self._search(proof_seconds or _PROOF_SHARE * engine.budget.timeout)
            return self._result(proved, save)

    def _result(self, proved: bool, save: bool) -> ReachResult:
        engine, program = self._exhaustive, self.engine.program
        result = ReachResult(
            verdict="unknown",
            reason=(program.left_out() if proved else self._doubt or engine.doubt())
            or program.unchecked_model(),
            cpu_seconds=self.engine.cpu_seconds,
            stats=statistics(engine),
        )
        if self.found is not None:
            state, model, report = self.found
            saved = capture(program, engine.solver, state, model=model, report=report) if save else None
            report = evolve(report, line=self.line or report.line)
            return evolve(result, verdict="reachable", reason=None, path=report, saved=saved)
        if self._error is not None and not self._evaluated:
            raise self._error
        if result.reason is not None:
            return result
        if not engine.paths and not proved:
            raise InputError(f"{program.target}: the assumptions leave no path at all")
        if self.line is not None:
            check_line(program, self._functions, self.file, self.line, all_called=True)
        suspicion = program.suspicion() if self.file == program.function.span.file else None
        if suspicion is not None and self.line in suspicion.lines and not self._arrived:
            return evolve(result, reason=f"no path gets to line {self.line}: {suspicion.cause}")
        goal = "returns" if self.line is None else f"gets to line {self.line}"
        condition = f" with {self.where}" if self.where else ""
        watch = Watch(Goal(self.file, self.line, self.where))
        objection = audit(engine, Claim(lambda trial: goal + condition if trial.arrived else None, watch))
        if objection is not None:
            return evolve(result, reason=objection.reason)
        reason = f"every path was explored, and none {goal}{condition}"
        assumed = (*program.assumptions(), *(program.proof_ignores if proved else ()))
        reason = f"proved by induction: no path {goal}" if proved else reason
        return evolve(result, verdict="unreachable", reason=reason, assumptions=assumed)


def reach(
    program: Program,
    line: int | None = None,
    where: str | None = None,
    budget: Budget | None = None,
    *,
    file: str | None = None,
    save: bool = False,
) -> ReachResult:
    """`where` is tested as the line starts. With no line it is tested at a return, and may name `result`."""
    solver = Solver()
    try:
        return Reach(program, line, where, budget, file=file, solver=solver).run(save)
    finally:
        solver.close()
