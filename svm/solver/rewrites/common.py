"""What the stages that rewrite a query into easier ones share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from svm.solver.path import Claim, holds
from svm.terms.integers import MEMBER, member
from svm.terms.logic import and_, not_
from svm.terms.model import Key, Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, Term, TooLargeError, Value, atoms_of, make

Result: TypeAlias = dict[Key, Any] | bool
"""New values for a query's atoms; False for unsat; True where nobody found out."""
Ask: TypeAlias = Callable[[list[Claim]], Result]
HELPER = "?"
"""Starts the name of each unknown that a stage adds."""


def condition_of(claim: Claim) -> Value:
    subject, fact = claim
    if isinstance(fact, bool):
        return subject if fact else not_(subject)
    return member(subject, fact)


def ask_about(ask: Ask, conditions: Iterable[Value]) -> Result:
    """Ask whether the conditions can all hold, with each atom in its own range."""
    whole = and_(*conditions)
    if type(whole) is not Term:
        return {} if whole else False
    ranges: list[Value] = []
    for atom in atoms_of(whole):
        if atom.sort is INT and (atom.lo is not None or atom.hi is not None):
            ranges.append(make(MEMBER, BOOL, (atom, RangeSet.between(atom.lo, atom.hi))))
    return ask([(and_(whole, *ranges), True)])  # one claim, since each costs z3 a scope


def confirmed(result: Result, base: Model, claims: list[Claim]) -> dict[Key, Any] | None:
    """The values found for a rewritten query, if they answer the real one."""
    if isinstance(result, bool):
        return None
    entries = {key: value for key, value in result.items() if not key[0].startswith(HELPER)}
    model = base.assign_all(entries.items())
    try:
        return entries if all(holds(claim, model) for claim in claims) else None
    except TooLargeError:
        return None
