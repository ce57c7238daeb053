"""Parts of a fork tree, named by the decisions that lead to them, so that another process can take them."""

from __future__ import annotations

import time
from typing import NamedTuple

from svm.engine.engine import Engine
from svm.machine.state import Choice, ExecutionState, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import initial_state
from svm.terms.term import Term, Value

_MOST_GIVEN = 256
_RETRY_EFFORT = 64


class Decision(NamedTuple):
    parent: int
    """The index of the decision before, or -1."""
    side: bool
    pinned: Value
    fingerprint: tuple[int, int, str]
    """Tells whether the taker has met the fork that the giver meant."""


class Subtrees(NamedTuple):
    """Decisions form a tree of their own, so a common prefix is sent and run once."""

    decisions: tuple[Decision, ...]
    roots: frozenset[int]


class DoesNotFit(Exception):
    """The solver settled a fork differently here, so these decisions lead nowhere."""


def _fingerprint(choice: Choice) -> tuple[int, int, str]:
    digest = choice.condition.digest if type(choice.condition) is Term else 0
    pinned = choice.pinned
    return choice.span.line, digest, hex(pinned) if type(pinned) is int else repr(pinned)


def give_away(engine: Engine) -> Subtrees | None:
    """Take every other one of the shallowest open states out of the engine."""
    given = sorted(engine.analyzer.frontier, key=lambda state: state.depth)[1 : 2 * _MOST_GIVEN : 2]
    decisions: list[Decision] = []
    indices: dict[Choice | None, int] = {None: -1}
    for state in given:
        fresh, choice = [], state.trail
        while choice is not None and choice not in indices:
            fresh.append(choice)
            choice = choice.parent
        for choice in reversed(fresh):
            indices[choice] = len(decisions)
            decisions.append(
                Decision(indices[choice.parent], choice.side, choice.pinned, _fingerprint(choice))
            )
        engine.analyzer.remove(state)
        engine.has_given_away = True
    return Subtrees(tuple(decisions), frozenset(indices[state.trail] for state in given)) if given else None


def take_on(engine: Engine, subtrees: Subtrees) -> None:
    """Run the program down to each subtree, and queue its root in an engine that started with no state."""
    with engine.solver.limited(deadline=engine.deadline):
        _run_down(engine, subtrees)


def _run_down(engine: Engine, subtrees: Subtrees) -> None:
    decisions, traverser = subtrees.decisions, engine.traverser
    children: dict[int, list[int]] = {}
    for index, decision in enumerate(decisions):
        children.setdefault(decision.parent, []).append(index)
    pending: list[tuple[int, ExecutionState]] = [(-1, initial_state(engine.program))]
    while pending:
        index, state = pending.pop()
        if index in subtrees.roots:
            engine.analyzer.add(state)
            continue
        if time.monotonic() >= engine.deadline:
            engine.exhausted = engine.budget.out_of_time
            return
        state = _reopened(engine, state)
        successors = traverser.traverse(state, pin_first=decisions[children[index][0]].pinned)
        if successors[0].trail is state.trail:
            pending.append((index, successors[0]))
            continue
        sides = {(each.trail.side, _fingerprint(each.trail)): each for each in successors if each.trail}
        for child in children[index]:
            successor = sides.get((decisions[child].side, decisions[child].fingerprint))
            if successor is None:
                raise DoesNotFit
            pending.append((child, successor))


def _reopened(engine: Engine, state: ExecutionState) -> SymbolicExecutionState:
    """The giver got past this state, though perhaps only with more effort from the solver."""
    if isinstance(state, TerminalExecutionState) and state.refused is not None:
        with engine.solver.limited(effort=_RETRY_EFFORT):
            state = engine.traverser.retry(state)
    if not isinstance(state, SymbolicExecutionState):
        raise DoesNotFit
    return state
