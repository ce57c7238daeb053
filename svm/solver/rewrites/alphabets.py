"""Spares z3 sets of hundreds of ranges, such as the letters of Unicode.

Past ASCII, the sets of one query cut the integers into a few cells. z3 only chooses a cell for each value.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from svm.solver.answer import UNSAT, Answer
from svm.solver.path import Claim, as_ranges
from svm.solver.rewrites.common import HELPER, Ask, ask_about, condition_of, confirmed
from svm.terms.integers import EQ, LE, LT, MEMBER, eq, lt, member
from svm.terms.logic import iff, implies, ite, substitute
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Term, Value, is_atom, postorder, symbol

_EXACT_BELOW = 128
_LOW = RangeSet.between(None, _EXACT_BELOW - 1)
_HIGH = ~_LOW
_FEW_EDGES = 24
_MAX_SETS = 40
_CELL = symbol(f"{HELPER}cell", INT)


class _Test(NamedTuple):
    term: Term
    subject: Term
    high: RangeSet

    @property
    def is_large(self) -> bool:
        return len(self.high.edges) > _FEW_EDGES


@lru_cache(20_000)
def _tests(condition: Term) -> tuple[_Test, ...]:
    simple = [(term, as_ranges(term)) for term in postorder([condition]) if term.op in (MEMBER, EQ, LT, LE)]
    return tuple(_Test(term, found[0], _high_part(found[1])) for term, found in simple if found)


@lru_cache(2000)
def _high_part(members: RangeSet) -> RangeSet:
    return members & _HIGH


@lru_cache(200)
def _cells(sets: tuple[RangeSet, ...]) -> tuple[RangeSet, ...]:
    cells = [_HIGH]
    for members in sets:
        cells = [part for cell in cells for part in (cell & members, cell & ~members) if part]
    return tuple(cells)


@lru_cache(20_000)
def _rewritten(condition: Term, sets: tuple[RangeSet, ...], sampled: bool) -> Value:
    """The condition without its large sets.

    It agrees with the original given each value's cell. With `sampled`, it agrees where each value is ASCII
    or a cell's sample.
    """
    samples = [cell.nearest(0) for cell in _cells(sets)]
    replacements: dict[Term, Value] = {}
    for test in _tests(condition):
        if test.is_large:
            subject, low = test.subject, test.term.args[1] & _LOW
            inside = [number for number, sample in enumerate(samples) if sample in test.high]
            if sampled:
                replacements[test.term] = member(subject, low | RangeSet.of(samples[n] for n in inside))
            else:
                in_cells = member(_CELL(subject), RangeSet.of(inside))
                replacements[test.term] = ite(lt(subject, _EXACT_BELOW), member(subject, low), in_cells)
    return substitute(condition, replacements) if replacements else condition


@lru_cache(20_000)
def _cell_facts(subject: Term, sets: tuple[RangeSet, ...]) -> tuple[Value, ...]:
    cells, chosen = _cells(sets), _CELL(subject)
    facts = [
        iff(lt(subject, _EXACT_BELOW), eq(chosen, -1)),
        member(chosen, RangeSet.between(-1, len(cells) - 1)),
    ]
    for number, cell in enumerate(cells):
        if len(cell.edges) <= _FEW_EDGES:
            facts.append(iff(eq(chosen, number), member(subject, cell)))
        else:
            facts.append(implies(eq(chosen, number), member(subject, RangeSet.between(*cell.hull()))))
    return tuple(facts)


def _has_many_ranges(claim: Claim) -> bool:
    subject, fact = claim
    return (not isinstance(fact, bool) and len(fact.edges) > _FEW_EDGES) or _holds_large_set(subject)


@lru_cache(20_000)
def _holds_large_set(subject: Term) -> bool:
    return any(term.op is MEMBER and len(term.args[1].edges) > _FEW_EDGES for term in postorder([subject]))


def _large_tests(conditions: list[Term]) -> tuple[list[Term], tuple[RangeSet, ...]]:
    """The subjects that are tested against a large set, and the sets that are to cut up their values."""
    tests = [test for condition in conditions for test in _tests(condition)]
    subjects = dict.fromkeys(test.subject for test in tests if test.is_large)
    found = {test.high for test in tests if test.subject in subjects and test.high and test.high != _HIGH}
    if len(found) > _MAX_SETS:
        found = {members for members in found if len(members.edges) > _FEW_EDGES}
    return list(subjects), tuple(sorted(found, key=lambda members: members.edges))


def _moved_into_cells(answer: Model, base: Model, subjects: list[Term], cells: tuple[RangeSet, ...]) -> Model:
    """z3 knows only the ends of a large cell, so a value that it chose may lie in a gap."""
    model = base.overlaid(answer)
    for subject in filter(is_atom, subjects):
        number = model.evaluate(_CELL(subject))
        if number >= 0 and model.evaluate(subject) not in cells[number]:
            answer = answer.assign(model.key(subject), cells[number].nearest(0))
    return answer


def solve(ask: Ask, base: Model, claims: list[Claim], refute_only: bool = False) -> Answer:
    """`ask`'s answer, found the easy way where there is one. With `refute_only`, only unsat is wanted."""
    if not any(map(_has_many_ranges, claims)):
        return ask(claims)
    conditions = [condition_of(claim) for claim in claims]
    if any(condition is False for condition in conditions):
        return UNSAT
    terms = [condition for condition in conditions if type(condition) is Term]
    subjects, sets = _large_tests(terms)
    facts = [fact for subject in subjects for fact in _cell_facts(subject, sets)]
    answer = ask_about(ask, [*[_rewritten(term, sets, False) for term in terms], *facts])
    if not isinstance(answer, Model) or refute_only:
        return answer
    cells = _cells(sets)
    real = confirmed(_moved_into_cells(answer, base, subjects, cells), base, claims)
    if real is None:
        alphabet = _LOW | RangeSet.of(cell.nearest(0) for cell in cells)
        limits = [member(subject, alphabet) for subject in subjects]
        sampled = ask_about(ask, [*[_rewritten(term, sets, True) for term in terms], *limits])
        real = confirmed(sampled, base, claims)
    return ask(claims) if real is None else real
