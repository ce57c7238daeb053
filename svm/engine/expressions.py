"""Users' expressions, evaluated at a state without changing it."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from svm.engine.report import outcome_of
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.raising import as_at_the_raise
from svm.machine.state import ExecutionState, Frame, Outcome, SymbolicExecutionState
from svm.machine.traverser import Traverser, entry_frame
from svm.machine.walks import explore
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import Constraint
from svm.terms.logic import and_, not_, or_
from svm.terms.model import Model
from svm.terms.term import Term, Value

_MAX_POLLS = 200


class Case(NamedTuple):
    """One way that an expression can end. Describe `outcome.value` in `state`."""

    guard: Value
    outcome: Outcome
    state: ExecutionState


class Evaluation(NamedTuple):
    cases: list[Case]
    doubt: str | None
    """Why the cases may not be all, or not exact."""


class Condition(NamedTuple):
    """Where a condition is true and where false. Where evaluating it throws, it is neither."""

    holds: Value
    fails: Value
    doubt: str | None


def evaluate(
    program: Program,
    solver: Solver,
    state: ExecutionState,
    text: str,
    frame: Frame | None = None,
    as_condition: bool = False,
) -> Evaluation:
    """Evaluate in a frame, by default the innermost visible one. After a return, `result` names the value."""
    frame, state = frame or next(state.frame.visible(), state.frame), as_at_the_raise(state)
    scope = dict(program.variables(state, frame))
    ended = outcome_of(state)
    if ended is not None and ended.ending == "returned":
        scope["result"] = ended.value
    function = program.compile_expression(text, frame, list(scope), as_condition)
    start = SymbolicExecutionState(
        frame=entry_frame(function, [*scope.values()]),
        memory=state.memory,
        path=state.path,
        trail=state.trail,
    )
    # An expression gets the time that its caller has left the solver.
    traverser = Traverser(program, solver, deadline=solver.limits.deadline)
    cases: list[Case] = []
    doubt = None
    for leaf in explore(traverser, start, max_polls=_MAX_POLLS):
        outcome = outcome_of(leaf)
        if outcome is None:
            return Evaluation(cases, "the expression has too many cases")
        if outcome.ending != "dropped":
            added = leaf.path.constraints(state.path.size)
            cases.append(Case(and_(*[constraint.term for constraint in added]), outcome, leaf))
            doubt = doubt or (outcome.message if outcome.ending == "cut" else next(iter(leaf.marks), None))
    return Evaluation(cases, doubt)


def condition_at(
    program: Program, solver: Solver, state: ExecutionState, text: str, frame: Frame | None = None
) -> Condition:
    cases, doubt = evaluate(program, solver, state, text, frame, as_condition=True)
    values = [(case.guard, case.outcome.value) for case in cases if case.outcome.ending == "returned"]
    if cases and not values:
        first = cases[0].outcome
        raise InputError(f"{text}: {': '.join(filter(None, (first.kind, first.message)))}")
    holds = or_(*[and_(guard, value) for guard, value in values])
    return Condition(holds, or_(*[and_(guard, not_(value)) for guard, value in values]), doubt)


def assume(
    program: Program, solver: Solver, state: SymbolicExecutionState, text: str
) -> SymbolicExecutionState:
    """A child of the state under the user's condition. It becomes part of the trail."""
    holds, _, doubt = condition_at(program, solver, state, text)
    answer = solver.solve(state.path, holds, state)
    if not isinstance(answer, Model):
        cause = (
            "cannot hold here"
            if answer is UNSAT and not doubt
            else f"could not be decided here ({doubt or answer})"
        )
        raise InputError(f"{text} {cause}")
    path = (
        state.path.add(Constraint(holds, state.span, "user"), answer) if type(holds) is Term else state.path
    )
    child = state.assuming(text, holds, path)
    return evolve(child, marks=(*state.marks, doubt)) if doubt else child
