"""What users are told about one path."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import evolve, field, frozen

from svm.engine.decisions import Decision, decisions_of
from svm.errors import InputError, internal_error
from svm.ir.source import NOWHERE
from svm.machine.ideals import made_up, with_true_ideals
from svm.machine.program import RANKS, ConcreteRun, Program, Rank, Witness
from svm.machine.state import ConcreteExecutionState, ExecutionState, Outcome, TerminalExecutionState
from svm.machine.wishes import with_wishes
from svm.solver.chain import Solver
from svm.solver.path import Constraint
from svm.solver.queries import shrink
from svm.solver.small_heaps import with_smallest_heap, without_spare_objects
from svm.terms.logic import and_
from svm.terms.model import Model, needed_atoms
from svm.terms.term import Term, TooLargeError

_SHRINK_SECONDS = 1.0
_JSON_KEYS = (
    "outcome",
    "kind",
    "message",
    "file",
    "line",
    "where",
    "inputs",
    "call",
    "result",
    "confirmed",
    "state_file",
    "setup",
    "divergence",
    "marks",
    "outside",
    "rank",
    "rank_reason",
    "example",
    "reached_from",
    "deployment",
)


@frozen(kw_only=True)
class PathReport:
    """Plain data about one path under one model, as commands print it."""

    outcome: str
    """returned, raised, failed or cut; `open` for a state that can go on."""
    kind: str | None = None
    message: str = ""
    file: str = ""
    line: int = 0
    where: tuple[str, ...] = ()
    inputs: dict[str, str] = field(factory=dict)
    call: str | None = None
    setup: tuple[str, ...] = ()
    result: str | None = None
    confirmed: bool | None = None
    """Whether the real program ended this way on these inputs; `None` if it was not run."""
    divergence: str | None = None
    """How the real run differed from the prediction."""
    marks: tuple[str, ...] = ()
    state_file: str | None = None
    run: ConcreteRun | None = field(default=None, repr=False)
    outside: tuple[str, ...] = ()
    """What the outside world answers, in words."""
    bare_call: str | None = None
    example: str | None = None
    rank: Rank | None = None
    """Only a failure has one."""
    rank_reason: str | None = None
    reached_from: str | None = None
    """For a helper's failure: a call of one of the project's entry points that fails in the same way."""
    deployment: str | None = None
    """For a failure from any storage: whether a sequence of calls from deployment leads to it."""
    is_only_possible: bool = False
    callers_duty: str | None = None
    decisions: tuple[Decision, ...] = ()
    """What `where` says, in the words of the source."""

    @property
    def is_real_failure(self) -> bool:
        if self.outcome != "failed" or self.is_only_possible:
            return False
        return self.confirmed or (self.confirmed is None and not self.marks)

    @property
    def call_text(self) -> str:
        """The call for people to read, without what stands in for the outside world."""
        return self.call or self.bare_call or "\n".join(self.setup)

    def to_json(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in _JSON_KEYS)
        plain = {name: list(value) if isinstance(value, tuple) else value for name, value in values}
        return plain | {"decisions": [each.to_json() for each in self.decisions]}


def rank_order(failure: PathReport) -> int:
    """Sorts the failures that matter most first."""
    return RANKS.index(failure.rank or "ordinary")


def has_witness(state: ExecutionState) -> bool:
    return not isinstance(state, TerminalExecutionState) or (
        state.refused is None and state.outcome.ending != "dropped"
    )


def outcome_of(state: ExecutionState) -> Outcome | None:
    """How a state ended, as far as the VM can tell, or `None` if it can go on."""
    if isinstance(state, ConcreteExecutionState):
        return Outcome.cut("unsupported", state.reason, state.span)
    return state.outcome if isinstance(state, TerminalExecutionState) else None


def small_model(solver: Solver, state: ExecutionState, seconds: float = _SHRINK_SECONDS) -> Model:
    """A shrunk model of the state's path. Each stage has a short time of its own, past any deadline."""
    path, outcome = state.path, outcome_of(state)
    try:
        # To show that no two objects can be one is too slow to do for every path.
        if outcome is not None and outcome.ending == "failed":
            with solver.limited(deadline=time.monotonic() + seconds):
                path = with_smallest_heap(solver, with_wishes(solver, state, path))
        with solver.limited(deadline=time.monotonic() + seconds):
            model = without_spare_objects(state.path, shrink(solver, path))
        with solver.limited(deadline=time.monotonic() + 2 * seconds):
            narrowed = with_true_ideals(solver, state, model)
            return model if narrowed is None else shrink(solver, with_wishes(solver, state, narrowed))
    except TooLargeError:
        return state.path.model


def failing_model(program: Program, solver: Solver, state: ExecutionState) -> Model:
    """A shrunk model that keeps to the parameters' defaults where the path allows, as most callers do."""
    model = small_model(solver, state)
    terms = [constraint.term for constraint in state.path.constraints()]
    for usual in program.usual_values():
        candidate = model.overlaid(usual)
        with suppress(TooLargeError):
            if all(map(candidate.evaluate, terms)):
                model = candidate
    return model


def ordinary_model(program: Program, solver: Solver, state: ExecutionState) -> Model | None:
    """A shrunk model of the state's path in which no value is extreme, if one is found."""
    path = state.path
    try:
        unknowns = needed_atoms([constraint.term for constraint in path.constraints()], path.model)
        wish = and_(*map(program.is_ordinary, unknowns))
        with solver.limited(deadline=time.monotonic() + _SHRINK_SECONDS):
            answer = solver.solve(path, wish) if type(wish) is Term else None
    except TooLargeError:
        return None
    if not isinstance(answer, Model):
        return None
    return failing_model(
        program, solver, evolve(state, path=path.add(Constraint(wish, NOWHERE, "pin"), answer))
    )


def conditions(program: Program, state: ExecutionState) -> tuple[str, ...]:
    terms = [constraint.term for constraint in state.path.constraints() if constraint.origin != "choice"]
    if isinstance(state, TerminalExecutionState) and state.refused is not None:
        terms.append(state.refused.term)
    return tuple(map(program.display.syntax.text, terms))


def report_path(program: Program, state: ExecutionState, model: Model, confirm: bool = True) -> PathReport:
    """Describe a state under one of its models. With `confirm`, an ended path is also run for real."""
    outcome = outcome_of(state)
    span = state.span if outcome is None else outcome.span
    describe = partial(
        PathReport,
        outcome="open" if outcome is None else outcome.ending,
        kind=outcome and outcome.kind,
        message=outcome.message if outcome else "",
        file=span.file,
        line=span.line,
        where=conditions(program, state),
        marks=state.marks,
    )
    if not has_witness(state):
        return describe()
    try:
        if doubt := made_up(state, model, outcome and outcome.value):
            describe = partial(describe, marks=(*state.marks, doubt))
        witness = program.witness(state, model)
        result = (
            program.display.result(state, outcome.value, model)
            if outcome and outcome.ending == "returned"
            else None
        )
    except TooLargeError as error:
        return describe(marks=(*state.marks, f"the inputs are too large to build: {error}"))
    except InputError:
        raise
    except Exception as error:
        return describe(marks=(*state.marks, internal_error(error)))
    report = describe(
        result=result,
        inputs=witness.inputs,
        call=witness.call,
        setup=witness.setup,
        outside=witness.outside,
        bare_call=witness.bare_call,
        example=witness.example,
    )
    if confirm:
        report = _confirmed(program, state, model, witness, report)
    if report.outcome != "failed":
        return report
    if isinstance(state, TerminalExecutionState) and report.kind == state.outcome.kind:
        report = evolve(report, message=program.broken_condition(state) or report.message)
    is_from_a_library = report.run is not None and report.run.is_from_a_library
    failure = ConcreteRun(
        "failed", report.kind, report.message, report.file, report.line, is_from_a_library=is_from_a_library
    )
    rank, reason, is_only_possible, duty = program.standing(state, witness, failure)
    return evolve(report, rank=rank, rank_reason=reason, is_only_possible=is_only_possible, callers_duty=duty)


def with_decisions(program: Program, state: ExecutionState, model: Model, report: PathReport) -> PathReport:
    """Only for a report that is sure to be shown, since the path may have to be run again."""
    try:
        return evolve(report, decisions=decisions_of(program, state, model)) if has_witness(state) else report
    except Exception as error:  # A report has its exact terms, so a fault in the wording must not lose it.
        internal_error(error)
        return report


def with_confirmation(
    program: Program, state: ExecutionState, model: Model, report: PathReport
) -> PathReport:
    """A failure's report, as the program's `confirmer` confirms it or makes it only possible."""
    if program.confirmer is None or not report.is_real_failure:
        return report
    try:
        found = program.confirmer.confirm(state, model)
    except Exception as error:  # The failure stands without it.
        internal_error(error)
        return report
    if found is None:
        return report
    divergence = (
        None if found.agrees else f"predicted failed {report.kind}, but in the real run {found.instead}"
    )
    return evolve(report, confirmed=found.agrees, divergence=divergence)


def _confirmed(
    program: Program, state: ExecutionState, model: Model, witness: Witness, report: PathReport
) -> PathReport:
    outcome = outcome_of(state)
    if program.runner is None or outcome is None:
        return report
    if outcome.ending == "cut" and not outcome.is_cut("unsupported", "internal", "depth"):
        return report
    run = program.runner.run(witness)
    same_result = True
    if isinstance(state, TerminalExecutionState) and run.ending == outcome.ending == "returned":
        same_result = program.runner.returned_the_same(run, state, model)
    return _with_real_run(report, run, same_result)


def _with_real_run(report: PathReport, run: ConcreteRun, same_result: bool) -> PathReport:
    """The report as the real run confirms or corrects it."""
    report = evolve(report, run=run)
    real = " ".join(filter(None, (run.ending, run.kind, run.result)))
    if report.outcome == "cut" and run.ending != "failed":
        return report
    if run.ending == report.outcome and run.kind == report.kind:
        divergence = None if same_result else f"predicted {report.result}, but the real run {real}"
        result = report.result if run.result is None else run.result
        return evolve(
            report, confirmed=same_result, divergence=divergence, result=result, message=run.message
        )
    if run.ending == "cut":
        return evolve(report, confirmed=False, divergence=f"the real run was cut: {run.message}")
    predicted = " ".join(filter(None, (report.outcome, report.kind)))
    divergence = None if report.outcome == "cut" else f"predicted {predicted}, but the real run {real}"
    if run.ending != "failed":
        return evolve(report, confirmed=False, divergence=divergence)
    # Not what was predicted, but a real failure all the same.
    report = evolve(report, outcome="failed", kind=run.kind, message=run.message, result=None, confirmed=True)
    return evolve(report, file=run.file or report.file, line=run.line or report.line, divergence=divergence)
