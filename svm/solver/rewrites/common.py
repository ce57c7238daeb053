"""What the stages that rewrite a query into easier ones share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from svm.solver.answer import UNSAT, Answer
from svm.solver.path import Claim, holds
from svm.terms.integers import MEMBER, member
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, Term, TooLargeError, Value, atoms_of, make

Ask: TypeAlias = Callable[[list[Claim]], Answer]
"""Solves claims. Here and in the rewrites, a `Model` assigns only the unknowns of the claims."""
HELPER = "?"
"""Starts the name of each unknown that a stage adds."""


def condition_of(claim: Claim) -> Value:
    subject, fact = claim
    if isinstance(fact, bool):
        return subject if fact else not_(subject)
    return member(subject, fact)


def ask_about(ask: Ask, conditions: Iterable[Value]) -> Answer:
    """Ask whether the conditions can all hold, with each atom in its own range."""
    whole = and_(*conditions)
    if type(whole) is not Term:
        return Model() if whole else UNSAT
    ranges: list[Value] = []
    for atom in atoms_of(whole):
        if atom.sort is INT and (atom.lo is not None or atom.hi is not None):
            ranges.append(make(MEMBER, BOOL, (atom, RangeSet.between(atom.lo, atom.hi))))
    return ask([(and_(whole, *ranges), True)])  # It is one claim, since each costs z3 a scope.


def confirmed(answer: Answer, base: Model, claims: list[Claim]) -> Model | None:
    """The values found for a rewritten query, if laying them over `base` satisfies the real one."""
    if not isinstance(answer, Model):
        return None
    found = Model().assign_all(
        entry for entry in answer.entries.items() if not entry[0][0].startswith(HELPER)
    )
    model = base.overlaid(found)
    try:
        return found if all(holds(claim, model) for claim in claims) else None
    except TooLargeError:
        return None
