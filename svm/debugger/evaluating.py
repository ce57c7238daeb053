"""Expressions at the selected state: evaluate, watch and assume."""

from __future__ import annotations

from attrs import evolve

from svm.debugger import commands
from svm.debugger.labels import call_text, one_line
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import END, Point
from svm.debugger.value_rows import Scope, same_call
from svm.debugger.views import Answer, Item, ValueRow
from svm.engine import expressions
from svm.engine.expressions import Case, Evaluation
from svm.engine.ranges import cheap_range, exact_range, numeric_variables
from svm.engine.report import has_witness, small_model
from svm.errors import InputError
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState
from svm.machine.svm import holds_value
from svm.solver.answer import UNSAT
from svm.solver.path import Constraint, PathConstraint
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.term import BOOL, REF, Term, Value, sort_of

_MAX_CASES = 8
_OTHER_VALUES = 3
_LONGEST_PLAIN = 120


def _error(case: Case) -> str:
    return ": ".join(filter(None, (case.outcome.kind, case.outcome.message)))


def _evaluation(session: Session, state: ExecutionState, frame: Frame, text: str) -> Evaluation:
    if not text.strip():
        raise InputError("type an expression")
    return expressions.evaluate(session.program, session.solver, state, text, frame)


def _narrowed(session: Session, case: Case, condition: Value) -> tuple[ExecutionState | None, bool]:
    """The selected state where the case and the condition hold, if anywhere; and whether that is certain."""
    path: PathConstraint = case.state.path
    answer = session.solver.solve(path, condition, session.state)
    if not isinstance(answer, Model):
        return None, answer is UNSAT
    if type(condition) is Term:
        path = path.add(Constraint(condition, case.state.span, "user"), answer)
    return evolve(session.state, path=path, memory=case.state.memory), True


def _sides(session: Session, evaluation: Evaluation) -> tuple[str, dict[bool, ExecutionState]] | None:
    """Whether a condition holds, in words, with a state for each truth value. `None` for other values."""
    values = [case for case in evaluation.cases if case.outcome.ending == "returned"]
    if not values or any(sort_of(case.outcome.value) is not BOOL for case in values):
        return None
    found: dict[bool, ExecutionState] = {}
    doubt = evaluation.doubt or next(iter(session.state.marks), None)
    for case in values:
        for truth, condition in ((True, case.outcome.value), (False, not_(case.outcome.value))):
            if truth not in found:
                state, certain = _narrowed(session, case, condition)
                if state:
                    found[truth] = state
                doubt = doubt or (None if certain else "the solver could not decide")
    if len(found) == 2:
        return "sometimes", found
    if doubt:
        return (
            f"{'true' if True in found else 'false'} for the example; unknown for the rest ({doubt})",
            found,
        )
    if len(values) < len(evaluation.cases):
        return f"{'true' if True in found else 'false'} wherever it has a value", found
    return "always" if True in found else "never", found


def _example_call(session: Session, state: ExecutionState) -> tuple[Model, str]:
    model = small_model(session.solver, state)
    return model, one_line(call_text(session, state, model))


def _where(session: Session, case: Case) -> str:
    if case.guard is True:
        return ""
    text = session.text(case.guard)
    return (
        f"where {text}"
        if session.exact or session.narrator.words.is_plain(text, "", _LONGEST_PLAIN)
        else "for some inputs"
    )


def _plainly(session: Session, text: str, example: str) -> str:
    scope = Scope(session, session.state, session.frame, session.findings().model)
    return scope.plainly(text, example) or "it depends on the inputs"


def _case_items(session: Session, case: Case) -> list[Item]:
    program, value = session.program, case.outcome.value
    where = _where(session, case)
    state, _ = _narrowed(session, case, True)
    assert state is not None
    model, call = _example_call(session, state)
    if case.outcome.ending != "returned":
        return [Item(_error(case), where, heading=True), Item("for example", call)]
    shown = evolve(case.state, path=case.state.path.with_model(model))
    text, example = program.display.describe(shown, value), program.display.example(shown, value, model)
    items = [
        Item(_plainly(session, text, example), where, heading=True),
        Item(f"for example {example}", call),
    ]
    if type(value) is Term and value.sort is not REF:
        different: Value = True
        for count in range(_OTHER_VALUES):
            different = and_(different, not_(holds_value(value, model.evaluate(value))))
            other, certain = _narrowed(session, case, different)
            if other is None:
                if certain and not case.state.marks:
                    items.append(Item("no other value"))
                break
            model, call = _example_call(session, other)
            items.insert(2 + count, Item(f"or {program.display.example(shown, value, model)}", call))
        if found := exact_range(session.solver, evolve(case.state, marks=state.marks), value):
            items.append(Item(f"within {found}", "exact" if found.exact else "may be loose"))
    return items


@handlers.of(commands.evaluate)
def evaluate(session: Session, text: str) -> Answer:
    evaluation = _evaluation(session, session.state, session.frame, text)
    cases, doubt = evaluation
    if verdict := _sides(session, evaluation):
        examples = sorted(verdict[1].items(), key=lambda pair: not pair[0])
        items = [
            Item("true" if truth else "false", _example_call(session, state)[1]) for truth, state in examples
        ]
        errors = [case for case in cases if case.outcome.ending != "returned"]
        items += [item for case in errors[:_MAX_CASES] for item in _case_items(session, case)]
        return Answer(f"{text}: {verdict[0]}", tuple(items))
    if len(cases) == 1 and cases[0].outcome.ending != "returned":
        raise InputError(f"{text}: {_error(cases[0])}")
    items = [item for case in cases[:_MAX_CASES] for item in _case_items(session, case)]
    if doubt or len(cases) > _MAX_CASES:
        items.append(Item("there may be other cases", doubt or ""))
    return Answer(text, tuple(items))


def _watched(session: Session, state: ExecutionState, frame: Frame, text: str, model: Model) -> ValueRow:
    """A watch's row, for the case that the example takes."""
    program, row = session.program, ValueRow(("watch", text), text, "")
    state = evolve(state, path=state.path.with_model(model))
    try:
        evaluation = _evaluation(session, state, frame, text)
    except InputError as error:
        return row._replace(value=str(error), tags=("error",))
    cases = evaluation.cases
    case = next((case for case in cases if model.evaluate(case.guard)), next(iter(cases), None))
    if case is None or case.outcome.ending != "returned":
        return row._replace(value=_error(case) if case else "no value", tags=("error",))
    value = case.outcome.value
    example = program.display.example(case.state, value, case.state.path.model)
    described = _plainly(session, program.display.describe(case.state, value), example)
    if verdict := _sides(session, evaluation):
        return row._replace(value=verdict[0], example=example)
    found = cheap_range(case.state, value) if type(value) is Term and len(cases) == 1 else None
    return row._replace(
        value=described if len(cases) == 1 else f"{described} {_where(session, case)}".strip(),
        example="" if example == described else example,
        bounds=str(found or ""),
    )


def settle_watch(session: Session, text: str) -> bool:
    """Work a watch out with all the time that it needs. Gives False if that has been done already."""
    findings, key = session.findings(), (text, session.level)
    if key in findings.watches and findings.watches[key][1]:
        return False
    row = _watched(session, session.state, session.frame, text, findings.model)
    changed = key in findings.watches and findings.watches[key][0].changed
    findings.watches[key] = row._replace(changed=changed), True
    return True


def watch_row(session: Session, text: str, earlier: ExecutionState | None) -> ValueRow:
    findings, key = session.findings(), (text, session.level)
    if key not in findings.watches:
        unknowns = session.solver.answered["unknown"]
        row = _watched(session, session.state, session.frame, text, findings.model)
        settled = session.solver.answered["unknown"] == unknowns
        if earlier and (frame := same_call(earlier, session.frame)):
            old = _watched(session, earlier, frame, text, findings.model)
            row = row._replace(changed=(old.example or old.value) != (row.example or row.value))
        findings.watches[key] = row, settled
    return findings.watches[key][0]


@handlers.of(commands.watch)
def watch(session: Session, text: str) -> Answer:
    text = text.strip()
    if not text:
        raise InputError("type an expression to watch")
    if text not in session.watches:
        session.watches.append(text)
    return Answer(f"Watching {text}")


@handlers.of(commands.unwatch)
def unwatch(session: Session, text: str = "") -> Answer:
    text = text.strip()
    if text and text not in session.watches:
        raise InputError(f"{text} is not watched")
    session.watches = [watched for watched in session.watches if text and watched != text]
    return Answer(f"No longer watching {text or 'anything'}")


@handlers.of(commands.assume)
def assume(session: Session, text: str) -> Answer:
    point, text = session.cursor, text.strip()
    if point.offset == END and point.node.sides:
        point = point.previous() or point
    state = session.timeline.state(point)
    if not isinstance(state, SymbolicExecutionState):
        raise InputError("this path has ended; step back to assume something")
    if not text:
        raise InputError("type a condition to assume")
    child = expressions.assume(session.program, session.solver, state, text)
    session.go(Point(session.explorer.branch_off(point.node, child), 0), before=point)
    return Answer(f"Assuming {text}")


@handlers.of(commands.ranges)
def ranges(session: Session) -> Answer:
    state, items = session.state, []
    if not has_witness(state):
        raise InputError("no known input reaches this state")
    for name, value in numeric_variables(session.program, state, session.frame).items():
        found = exact_range(session.solver, state, value)
        assert found is not None
        items.append(Item(found.describe(name), "exact" if found.exact else "may be loose", heading=True))
        for end, model in (("least", found.lo_model), ("greatest", found.hi_model)):
            if model is not None and found.lo != found.hi:
                items.append(Item(end, one_line(call_text(session, state, model))))
    return Answer("Ranges" if items else "No variable here is an integer", tuple(items))
