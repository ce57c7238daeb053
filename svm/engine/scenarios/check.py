"""The `check` scenario: a verdict on one function."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from attrs import evolve

from svm.engine.audit import Claim, audit
from svm.engine.coverage import Coverage
from svm.engine.engine import INTERRUPTED, Budget, Engine
from svm.engine.placing import end_of, place_trial
from svm.engine.report import (
    PathReport,
    failing_model,
    has_witness,
    ordinary_model,
    outcome_of,
    rank_order,
    report_path,
    with_confirmation,
    with_decisions,
)
from svm.engine.scenarios.check_result import CheckResult, deployment_text, statistics
from svm.errors import InputError
from svm.machine.auditing import Trial, Watch
from svm.machine.merging import Merger
from svm.machine.program import ConcreteRun, Program, Witness
from svm.machine.sequences import Sequences
from svm.machine.state import ExecutionState, Outcome, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import initial_state
from svm.machine.walks import follow
from svm.solver.answer import UNSAT
from svm.terms.model import Model

if TYPE_CHECKING:
    from svm.engine.portfolio import Portfolio
    from svm.engine.saved import SavedState

_RUNS_PER_PLACE = 8  # The doubtful paths that end at one place get this many real runs.
# These are shares of the timeout.
_QUICK_INDUCTION_SHARE, _INDUCTION_SHARE, _FINISHING_SHARE = 0.03, 0.4, 0.5
_FOLLOWING_SHARE, _COVERING_SHARE = 0.25, 0.3
_LONGEST_QUICK_INDUCTION = 0.3
_SECONDS_TO_FOLLOW = 0.3
_QUICK_SEQUENCE_SHARE, _QUICK_SEQUENCE_PROOF_SHARE, _SEQUENCE_SHARE = 0.03, 0.05, 0.25
_LONGEST_QUICK_SEQUENCES = 0.1
_DEPLOYMENT_SHARE, _LONGEST_DEPLOYMENT = 0.2, 2.0

_Place: TypeAlias = tuple[str | None, str, int]
"""The kind, file and line of an ending."""


class _UntilCovered(NamedTuple):
    """A proof by induction may come before any path has reached the lines without which it is hollow."""

    engine: Engine

    @property
    def is_done(self) -> bool:
        coverage = self.engine.coverage()
        return coverage is None or coverage.hollowness(by_induction=True) is None

    def visit(self, state: ExecutionState) -> bool:
        return self.is_done


class Check:
    """Looks for failures, and gives the verdict.

    A failure counts once a real run has shown it, or where the language has none, if its path is exact.
    `verified` needs either a proof or an engine that has no doubt, and then an audit with no objection.
    `checked_up_to` needs the same of the paths up to its size.
    """

    is_a_part = False
    """Whether it has only some subtrees of the function."""

    def __init__(
        self, engine: Engine, find_all: bool = False, save: bool = False, only: _Place | None = None
    ) -> None:
        """With `only`, it looks for that one failure."""
        self.engine = engine
        self._only = only
        self.find_all = find_all
        self.save = save
        self.failures: dict[_Place, PathReport] = {}
        self.possible: dict[_Place, PathReport] = {}
        self.evidence: dict[_Place, tuple[Program, ExecutionState, Model]] = {}
        """What each failure's report was made of."""
        self.saved: dict[_Place, SavedState] = {}
        self.looks_into_failures = only is None
        self.proved = False
        self._why_proved = "proved by induction"
        self.portfolio: Portfolio | None = None
        """The other searches, if the engine did not soon finish by itself."""
        self.saving: Callable[[], AbstractContextManager[object]] = nullcontext
        """Is entered while a failure is saved or looked into, which can take long."""
        self.review: Callable[[PathReport], PathReport] = lambda failure: failure
        """Gets the first ordinary failure at each place, and may rank it down."""
        self._reviewed: set[_Place] = set()
        self._objection: str | None = None
        self._refusal: str | None = None
        """Why the first real run that could not settle a doubtful path was stopped."""
        self._runs: Counter[_Place] = Counter()
        self._may_induct = True
        self._checked_up_to: int | None = None

    @property
    def done(self) -> bool:
        """Only an ordinary failure ends the search at once, since another could hide one that matters."""
        has_enough = any(failure.rank == "ordinary" for failure in self.failures.values())
        return self.proved or (has_enough and not self.find_all)

    def _is_settled(self, place: _Place) -> bool:
        return place in self._reviewed or self._only not in (None, place)

    @property
    def paths(self) -> int:
        return self.portfolio.paths if self.portfolio else self.engine.paths

    def visit(self, state: ExecutionState) -> bool:
        place = self._doubtful_place(state)
        if place is not None and self._is_worth_a_run(state, place):
            self._examine(state, place)
        elif place is not None:
            self._note_possible(state, place)
        return self.done

    def visit_variant(self, state: ExecutionState) -> bool:
        """A failure of a merging or sizing search is shown as the ordinary path that its witness takes."""
        place, engine = self._doubtful_place(state), self.engine
        if place is None or not has_witness(state):
            return False
        if self._is_worth_a_run(state, place):
            model = failing_model(engine.program, engine.solver, state)
            report = report_path(engine.program, state, model)
            is_new = report.is_real_failure or place not in self.possible
            if report.outcome == "failed" and is_new and self._improves(report):
                self._examine(end_of(engine.program, engine.solver, model), place, shrinks=False)
            if place_of(report) not in self.failures:
                self._note_possible(state, place)
        else:
            self._note_possible(state, place)
        return self.done

    def _visit_real_failure(self, witness: Witness) -> bool:
        """One of many runs in one process has failed. It counts if it fails alone."""
        program, solver = self.engine.program, self.engine.solver
        auditor = program.auditor()
        assert auditor is not None
        trial = auditor.run_alone(witness, Watch())
        if trial.run.ending == "failed" and not self._is_settled(place_of(trial.run)):
            program, state = place_trial(program, auditor, solver, trial)
            report = report_path(program, state, state.path.model)
            if program is self.engine.program:
                self.engine.follow(state.path.model, time.monotonic() + _SECONDS_TO_FOLLOW)
            if report.is_real_failure:
                self._keep_failure(program, state, state.path.model, report)
            elif report.is_only_possible:
                self.possible.setdefault(place_of(report), report)
        return self.done

    def _doubtful_place(self, state: ExecutionState) -> _Place | None:
        """Where the state ended, if a real run of it might show a failure that is not yet known."""
        outcome = None if type(state) is SymbolicExecutionState else outcome_of(state)
        if outcome is None or not (
            outcome.ending == "failed" or outcome.is_cut("unsupported", "depth") or state.marks
        ):
            return None
        place = (outcome.kind, outcome.span.file, outcome.span.line)
        # A path that is not exact may go on to any failure in a real run.
        is_open = place not in self._reviewed and (outcome.ending != "failed" or self._only in (None, place))
        return place if is_open else None

    def _is_worth_a_run(self, state: ExecutionState, place: _Place) -> bool:
        self._runs[place] += 1
        runs = self._runs[place]
        is_certain = _has_failed(state) and not state.marks and place not in self.failures
        return has_witness(state) and (
            runs <= _RUNS_PER_PLACE or runs.bit_count() == 1 or (is_certain and place not in self.possible)
        )

    def _note_possible(self, state: ExecutionState, place: _Place) -> None:
        if _has_failed(state) and place not in self.possible and place not in self.failures:
            self.possible[place] = report_path(self.engine.program, state, state.path.model, confirm=False)

    def _examine(self, state: ExecutionState, place: _Place, shrinks: bool = True) -> None:
        program, solver = self.engine.program, self.engine.solver
        model = failing_model(program, solver, state) if shrinks else state.path.model
        report = report_path(program, state, model)
        if not report.is_real_failure and report.outcome == "failed" and model is not state.path.model:
            unshrunk = report_path(program, state, state.path.model)
            if unshrunk.is_real_failure or unshrunk.run is not None:
                model, report = state.path.model, unshrunk
        if report.is_real_failure and report.rank == "extreme":
            plainer = ordinary_model(program, solver, state)
            other = plainer and report_path(program, state, plainer)
            if plainer and other and other.is_real_failure and rank_order(other) < rank_order(report):
                model, report = plainer, other
        if not report.is_real_failure:
            if report.outcome == "failed" and place not in self.failures:
                self.possible.setdefault(place, report)
            elif report.run is not None and report.run[:2] == ("cut", "unsupported"):
                self._refusal = self._refusal or report.run.message
            return
        self.possible.pop(place, None)
        self._keep_failure(program, state, model, report)

    def _improves(self, report: PathReport) -> bool:
        """Whether a failure is the first at its place, or of a better rank than the first."""
        known = self.failures.get(place_of(report))
        return known is None or rank_order(report) < rank_order(known)

    def _keep_failure(
        self, program: Program, state: ExecutionState, model: Model, report: PathReport
    ) -> None:
        real = place_of(report)
        if self._improves(report) and not self._is_settled(real):
            if report.rank == "ordinary":
                self._reviewed.add(real)
                report = self.review(report)
            if self.looks_into_failures:
                report = with_decisions(program, state, model, report)
                if deployed := program.from_deployment(state):
                    with self.saving():
                        report = evolve(
                            report, deployment=_way_from_deployment(deployed, self.engine.budget, real)
                        )
            self.failures[real], self.evidence[real] = report, (program, state, model)
            self.possible.pop(real, None)
            if self.save:
                from svm.engine.capture import capture

                with self.saving():
                    self.saved[real] = capture(program, self.engine.solver, state, model=model, report=report)

    @property
    def _exhaustive(self) -> Engine:
        """The engine that a proof by exhaustion would rest on."""
        return (self.portfolio and self.portfolio.finished_variant()) or self.engine

    def _doubt(self) -> str | None:
        return self._objection or (
            self.engine.program.left_out() if self.proved else self._exhaustive.doubt()
        )

    def _audit(self, *, makes_up_inputs: bool = True) -> None:
        """Let the real program object, if the result would otherwise claim something of all inputs."""
        if self.failures or self.possible or self._objection or self.engine.exhausted == INTERRUPTED:
            return
        engine, size = self._exhaustive, None
        if self._doubt():
            sizing = self.portfolio.sizing if self.portfolio else None
            if engine.program.sequences:  # There the plain search takes the shortest first.
                sizing = engine
            if sizing is None or (size := sizing.size_covered()) is None:
                return
            engine = sizing
        if not (engine.paths or self.proved):
            return
        objection = audit(engine, Claim(_failure_of), makes_up_inputs=makes_up_inputs)
        if objection is None:
            self._checked_up_to = size
            return
        self._objection = objection.reason
        if objection.report.is_real_failure:
            program, state = objection.placed
            self._keep_failure(program, state, state.path.model, objection.report)

    def _coverage(self) -> Coverage | None:
        """Another search may have been the only one to see the target return."""
        plain, other = self.engine.coverage(), self._exhaustive.coverage()
        return plain.joined(other) if plain and other else plain

    def _headline(self, failure: PathReport) -> str:
        return f"{failure.kind or 'failure'} at {self.engine.line_text(failure.file, failure.line)}"

    def result(self) -> CheckResult:
        engine, program = self.engine, self.engine.program
        verdict: Literal["failed", "verified", "unknown"] = "unknown"
        reason = self._doubt()
        places = sorted(self.failures, key=lambda place: rank_order(self.failures[place]))
        places = places if self.find_all else places[:1]
        if places:
            verdict, reason = "failed", self._headline(self.failures[places[0]])
        elif self.possible:
            first = next(iter(self.possible.values()))
            cause = f"divergence: {first.divergence}" if first.divergence else "; ".join(first.marks)
            cause = (first.is_only_possible and first.rank_reason) or cause
            reason = (
                f"possible {self._headline(first)} ({cause or 'its ordinary path was not followed in time'})"
            )
        elif reason is None and not self._exhaustive.paths and not self.proved:
            reason = None if engine.has_given_away or self.is_a_part else program.why_no_input_fits()
            if reason is None:
                raise InputError(f"{program.target}: the assumptions leave no path at all")
        elif reason is None:
            verdict = "verified"
            reason = self._why_proved if self.proved else "every path was explored, and none fails"
        elif self._refusal is not None:
            reason += f"; {self._refusal}"
        assumed = [*program.assumptions(), *(program.proof_ignores if self.proved else ())]
        return CheckResult(
            target=str(program.target),
            function=program.target.function or program.function.name,
            verdict=verdict,
            reason=reason,
            paths=self._exhaustive.paths if verdict == "verified" and not self.proved else self.paths,
            cpu_seconds=engine.cpu_seconds,
            failures=tuple(self.failures[place] for place in places),
            possible_failures=tuple(self.possible.values()),
            assumptions=tuple(assumed),
            notes=tuple(program.notes()),
            proof=None if verdict != "verified" else "induction" if self.proved else "exhaustion",
            covers_all_parts=verdict == "verified" and (self.proved or self._exhaustive is not engine),
            checked_up_to=self._checked_up_to,
            unchecked_model=program.unchecked_model(),
            counts_calls=program.sequences is not None,
            coverage=self._coverage(),
            guard=program.guard(),
            saved=tuple(self.saved[place] for place in places if place in self.saved),
            stats=statistics(engine)
            | {"ended_paths": engine.ended_paths}
            | (self.portfolio.statistics() if self.portfolio else {}),
        )

    def run(self) -> CheckResult:
        self.explore()
        self._confirm()
        self._audit()
        return self.result()

    def _confirm(self) -> None:
        if self.engine.program.confirmer is None or self.engine.exhausted == INTERRUPTED:
            return
        for place, failure in list(self.failures.items()):
            with self.saving():
                self.failures[place] = with_confirmation(*self.evidence[place], failure)
            if not self.failures[place].is_real_failure:
                self.possible[place] = self.failures.pop(place)

    def explore(self) -> None:
        self._follow_known_inputs()
        if self.engine.program.sequences:
            self._explore_sequences(self.engine.program.sequences)
        else:
            if not self.done:
                self.engine.run_before_proving(self)
            self._widen()
        covering = _UntilCovered(self.engine)
        if self.proved and not covering.is_done:
            self.engine.take_turn(covering, _COVERING_SHARE * self.engine.budget.timeout)

    @property
    def is_exhaustive(self) -> bool:
        """Whether the VM has covered every input, and seen no failure that it could not confirm."""
        return not self.possible and self._doubt() is None

    def _follow_known_inputs(self) -> None:
        """A failure may soon end the search, and these show how much of the function the VM can run."""
        engine = self.engine
        deadline = min(time.monotonic() + _FOLLOWING_SHARE * engine.budget.timeout, engine.deadline)
        ends = [engine.follow(model, deadline) for model in engine.program.known_inputs()]
        for end in filter(None, ends):
            if _has_failed(end) and not self.done:
                self.visit_variant(end)

    @property
    def _is_open(self) -> bool:
        """Whether more searching might change the result."""
        engine = self.engine
        is_explored = self._exhaustive.doubt() is None and not (
            self._exhaustive is engine and engine.has_given_away
        )
        return not (self.done or engine.exhausted or is_explored)

    def _widen(self) -> None:
        """Most proofs by induction are quick, so one comes first. A slow one waits for other searches."""
        engine, timeout = self.engine, self.engine.budget.timeout
        self._induct(min(_QUICK_INDUCTION_SHARE * timeout, _LONGEST_QUICK_INDUCTION))
        if not self._is_open:
            return
        from svm.engine.portfolio import Portfolio

        merger = Merger(engine.is_unreached)
        self.portfolio = Portfolio(engine, self, merger, self._visit_real_failure)
        self.portfolio.scout()
        if self._is_open and engine.may_prove and engine.looks_finite():
            engine.take_turn(self, _FINISHING_SHARE * timeout)
        self._induct(_INDUCTION_SHARE * timeout)
        if self._is_open:
            self.portfolio.run()
        if self._is_open or engine.exhausted:
            engine.run(self)

    def _explore_sequences(self, sequences: Sequences) -> None:
        """Most failures and most proofs are quick, so both get a short turn before a long one."""
        engine, timeout, may_prove = self.engine, self.engine.budget.timeout, True
        quick = min(_QUICK_SEQUENCE_SHARE * timeout, _LONGEST_QUICK_SEQUENCES)
        for searching, proving in (
            (quick, _QUICK_SEQUENCE_PROOF_SHARE * timeout),
            (_SEQUENCE_SHARE * timeout, _INDUCTION_SHARE * timeout),
        ):
            if not self.done:
                engine.take_turn(self, searching)
            if may_prove and not (self.done or self.failures or engine.exhausted or self._has_explored_all):
                start = time.monotonic()
                self._prove_sequences(sequences, min(start + proving, engine.deadline))
                # Where every attempt gave up well within its time, more of it would not help.
                may_prove = time.monotonic() > start + proving / 10
        if not self.done:
            engine.run(self)

    @property
    def _has_explored_all(self) -> bool:
        coverage = self.engine.coverage()
        return self.is_exhaustive and coverage is not None and coverage.returns

    def _prove_sequences(self, sequences: Sequences, deadline: float) -> None:
        """A proof covers the paths on which a failure was only possible, too."""
        if reason := sequences.prove(self.engine.solver, deadline, self._is_sought):
            self.proved, self._why_proved = True, f"proved for every sequence of calls: {reason}"
            self.possible.clear()

    def _is_sought(self, outcome: Outcome) -> bool:
        return outcome.ending == "failed" and self._only in (None, (outcome.kind, *outcome.span[:2]))

    def _induct(self, seconds: float) -> None:
        engine = self.engine
        has_paths_left = not engine.finished or engine.has_given_away
        if not (self._may_induct and self._is_open and has_paths_left) or self.failures or self.possible:
            return
        from svm.engine.induction.clauses import prove

        program, solver = engine.program, engine.solver
        now = time.monotonic()
        deadline = min(now + seconds, engine.deadline)
        with solver.limited(deadline=engine.deadline):
            if engine.paths and program.prover and program.prover.prove(solver, (now + deadline) / 2):
                self.proved = True
                return
            answer = prove(program, solver, deadline)
            # Where both provers gave up well within their time, more of it would not help.
            self._may_induct = time.monotonic() > now + (deadline - now) / 3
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


def _way_from_deployment(program: Program, budget: Budget, place: _Place) -> str:
    seconds = min(_DEPLOYMENT_SHARE * budget.timeout, _LONGEST_DEPLOYMENT)
    engine = Engine(program, Budget(timeout=seconds, seed=budget.seed, max_memory=budget.max_memory))
    with closing(engine.solver):
        search = Check(engine, only=place)
        search.explore()
    length = None if search.possible else engine.size_covered()
    return deployment_text(search.failures.get(place), search.is_exhaustive, length)


def place_of(ending: PathReport | ConcreteRun) -> _Place:
    return ending.kind, ending.file, ending.line


def _has_failed(state: ExecutionState) -> bool:
    return isinstance(state, TerminalExecutionState) and state.outcome.ending == "failed"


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
