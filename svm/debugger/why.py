"""Why a side is dead, and which constraints a failure depends on."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.labels import ending, place_text, plural, side_text
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer, Item
from svm.engine.report import outcome_of
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import follow
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.solver.queries import minimal_conflict, related
from svm.terms.logic import and_, not_
from svm.terms.model import Model

_MAX_TRIALS = 100
_EXPLAINED = ("dead", "failed", "raised")


def _items(session: Session, state: ExecutionState, constraints: list[Constraint]) -> list[Item]:
    """The decisions that added these constraints."""
    narrator, wanted, items = session.narrator, set(constraints), []
    for entry in () if session.exact else narrator.entries(state):
        own = wanted.intersection(entry.constraints())
        decision = narrator.decision(entry, state, session.findings().model) if own else None
        if decision is not None:
            items.append(Item(str(decision), decision.example, decision.file, decision.line))
        wanted -= own
    others = []
    for term, (file, line, *_), origin in filter(wanted.__contains__, constraints):
        if session.exact or narrator.words.is_plain(session.text(term), file):
            source = session.source_line(file, line) if line else f"from the {origin}s"
            others.append(Item(session.text(term), source, file, line))
    return others + items


@handlers.of(commands.why)
def why(session: Session) -> Answer:
    node = session.cursor.node
    dead = [side for side in node.sides if side.status == "dead"]
    state = dead[0].tip if dead else node.tip
    if not isinstance(state, TerminalExecutionState) or state.outcome.ending not in _EXPLAINED:
        if node.status == "cut" or (isinstance(state, TerminalExecutionState) and node.status == "dead"):
            return Answer(f"{node.status.capitalize()}: {ending(session, state)}")
        return Answer("Select a dead side or a failure to ask why")
    if state.refused is not None:
        return _why_dead(session, state, state.refused)
    constraints = state.path.constraints()
    items = tuple(_items(session, state, _causes(session, state, constraints)))
    what = f"{state.outcome.kind or state.outcome.ending} at {place_text(session, session.own_span(state))}"
    if not items:
        return Answer(f"{what} depends on none of this path's choices")
    entries = [each for each in session.narrator.entries(state) if not each.is_implied]
    count = len(constraints if session.exact else entries)
    return Answer(f"{what} depends on {len(items)} of {plural(max(count, len(items)), 'constraint')}", items)


def _why_dead(session: Session, state: ExecutionState, refused: Constraint) -> Answer:
    constraints, side = state.path.constraints(), side_text(session, state, refused.term)
    needed = minimal_conflict(session.solver, [each.term for each in constraints], refused.term)
    items = _items(session, state, [constraints[index] for index in needed])
    cause = (
        f"conflicts with {plural(len(items) or len(needed), 'constraint')}"
        if needed
        else "holds for no input"
    )
    file, line = refused.span[:2]
    return Answer(
        f"{side} {cause}", (*items, Item(f"{side} (refused)", session.source_line(file, line), file, line))
    )


def _causes(
    session: Session, state: TerminalExecutionState, constraints: list[Constraint]
) -> list[Constraint]:
    """The choices that a failure depends on.

    Newest first, drop each choice that the rest imply, or whose opposite fails in the same way.
    The opposite is tried on one input, so this is an experiment and no proof.
    """
    chosen = {choice.condition for choice in state.trail.trail()} if state.trail else set()
    kept = dict(enumerate(constraints))
    choices = [index for index in reversed(kept) if kept[index].term in chosen]
    if len(choices) > _MAX_TRIALS:
        near = set(related([each.term for each in constraints], constraints[choices[0]].term))
        choices = [index for index in choices if index in near]
    empty = PathConstraint.empty(state.path.model)
    for index in choices:
        trial = kept.pop(index)
        answer = session.solver.solve(empty, and_(*[each.term for each in kept.values()], not_(trial.term)))
        if answer is not UNSAT and not (isinstance(answer, Model) and _ends_alike(session, state, answer)):
            kept[index] = trial
    return [constraints[index] for index in sorted(choices) if index in kept]


def _ends_alike(session: Session, failure: TerminalExecutionState, model: Model) -> bool:
    solver = Solver()
    traverser = Traverser(session.program, solver, max_steps=2 * failure.steps + 10_000, deadline=0)
    ours, theirs = failure.outcome, None
    # Only the model's own side is followed, so no other needs deciding. Short steps let the user interrupt.
    with solver.limited(deadline=0):
        for state in follow(traverser, initial_state(session.program, model)):
            session.solver.attend()
            theirs = outcome_of(state)
    if theirs is None:
        return False
    return (ours.ending, ours.kind, ours.span) == (theirs.ending, theirs.kind, theirs.span)
