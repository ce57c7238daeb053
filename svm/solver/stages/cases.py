"""Answers questions about ranges and order, such as those on single characters or those of a sort.

It knows `and`, `or` and `not` over tests that a subject lies in a set, where a subject may be a difference of
two others. Any other subject counts as free. That only widens the question, so a refutation holds, and a
model is checked before it is given.
"""

from __future__ import annotations

from typing import TypeAlias

from svm.solver.answer import UNSAT, Answer, Unsat
from svm.solver.path import as_ranges, holds
from svm.solver.query import Query
from svm.terms.integers import SUM
from svm.terms.logic import AND, NOT, OR
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, Term, is_ground_atom

_MAX_CLAIMS = 200
_MAX_CASES = 100
_MAX_DEPTH = 40
_TRUE, _EITHER = RangeSet.between(1, 1), RangeSet.between(0, 1)

_Domains: TypeAlias = dict[Term, RangeSet]
"""What each subject may be. A boolean one is 0 or 1."""
_Values: TypeAlias = dict[Term, int]
_Test: TypeAlias = tuple[Term, RangeSet]


def by_cases(query: Query) -> Answer | None:
    """Finds values within the domains, and splits a domain wherever those values break a claim."""
    claims = query.claims
    if query.features or len(claims) > _MAX_CLAIMS or any(term.depth > _MAX_DEPTH for term, _ in claims):
        return None
    values = _Cases(query).search()
    if not isinstance(values, dict):
        return values
    old = query.path.model
    model = old.assign_all(
        (old.key(atom), bool(value) if atom.sort is BOOL else value)
        for atom, value in values.items()
        if is_ground_atom(atom)
    )
    return model if all(holds(claim, model) for claim in claims) else None


def _difference(subject: Term) -> tuple[Term, Term] | None:
    args = subject.args
    if subject.op is SUM and len(args) == 5 and args[0] == 0 and args[1] == 1 and args[3] == -1:
        return args[2], args[4]
    return None


def _test_of(condition: Term) -> _Test | None:
    """The condition as a test of one subject, unless it joins several."""
    return as_ranges(condition) or (None if condition.op in (AND, OR, NOT) else (condition, _TRUE))


class _Cases:
    def __init__(self, query: Query) -> None:
        self._model = query.path.model
        self._domains: _Domains = {}
        self._formulas: list[tuple[Term, bool]] = []
        for subject, fact in query.claims:
            if isinstance(fact, RangeSet):
                self._admit(subject)
                self._domains[subject] &= fact
            else:
                self._formulas.append((subject, fact))
        pending, seen = [formula for formula, _ in self._formulas], set()
        while pending:
            if (term := pending.pop()) not in seen:
                seen.add(term)
                if (test := _test_of(term)) is None:
                    pending += term.args
                else:
                    self._admit(test[0])
        self._differences = {
            subject: pair for subject in self._domains if (pair := _difference(subject)) is not None
        }

    def _admit(self, subject: Term) -> None:
        for term in (subject, *(_difference(subject) or ())):
            if term not in self._domains:
                self._domains[term] = _EITHER if term.sort is BOOL else RangeSet.between(term.lo, term.hi)

    def search(self) -> _Values | Unsat | None:
        """`None` if there are too many cases."""
        pending = [self._domains] if all(self._domains.values()) else []
        for _ in range(_MAX_CASES):
            if not pending:
                return UNSAT
            domains = pending.pop()
            values = self._within_hulls(domains)
            if values is None:
                continue
            gap = next((subject for subject, value in values.items() if value not in domains[subject]), None)
            case = _Case(domains, values)
            broken = next(
                (formula for formula, wanted in self._formulas if case.truth(formula) != wanted), None
            )
            if gap is not None:
                split: _Test | None = gap, RangeSet.between(values[gap], None)
            elif broken is not None:
                split = case.mend(broken)
            else:
                return values
            if split is not None:
                subject, members = split
                halves = domains[subject] & ~members, domains[subject] & members
                pending += [{**domains, subject: half} for half in halves if half]
        return None

    def _within_hulls(self, domains: _Domains) -> _Values | None:
        """Values near the model's that lie between the ends of their domains, if there are any."""
        values = {
            subject: domain.nearest(int(self._model.evaluate(subject))) for subject, domain in domains.items()
        }
        if not self._differences:
            return values
        # Each limit says that `high` is at most `low` plus `most`. `None` stands for the number zero.
        limits: list[tuple[Term | None, Term | None, int]] = []
        operands = dict.fromkeys(term for pair in self._differences.values() for term in pair)
        bounded = [*self._differences.items(), *((term, (term, None)) for term in operands)]
        for subject, (left, right) in bounded:
            lo, hi = domains[subject].hull()
            if hi is not None:
                limits.append((left, right, hi))
            if lo is not None:
                limits.append((right, left, -lo))
        levels: dict[Term | None, int] = {None: 0, **{term: values[term] for term in operands}}
        if not _lower_to_fit(levels, limits):
            return None
        values.update((term, levels[term] - levels[None]) for term in operands)
        values.update(
            (term, levels[left] - levels[right]) for term, (left, right) in self._differences.items()
        )
        return values


def _lower_to_fit(levels: dict[Term | None, int], limits: list[tuple[Term | None, Term | None, int]]) -> bool:
    """Bellman and Ford's relaxation. If it does not settle in time, the limits contradict each other."""
    for _ in range(len(levels) + 1):
        is_settled = True
        for high, low, most in limits:
            if levels[high] > levels[low] + most:
                levels[high], is_settled = levels[low] + most, False
        if is_settled:
            return True
    return False


class _Case:
    """The formulas under one choice of values. They share parts, so each part is looked at once."""

    def __init__(self, domains: _Domains, values: _Values) -> None:
        self._domains, self._values = domains, values
        self._truths: dict[Term, bool] = {}
        self._mends: dict[Term, _Test | None] = {}

    def truth(self, formula: Term) -> bool:
        truth = self._truths.get(formula)
        if truth is None:
            if (test := _test_of(formula)) is not None:
                truth = self._values[test[0]] in test[1]
            elif formula.op is NOT:
                truth = not self.truth(formula.args[0])
            else:
                truth = (all if formula.op is AND else any)(map(self.truth, formula.args))
            self._truths[formula] = truth
        return truth

    def mend(self, formula: Term) -> _Test | None:
        """A test that the domains allow, and that would help to flip the formula. `None` if nothing can."""
        if formula not in self._mends:
            self._mends[formula] = self._mend(formula)
        return self._mends[formula]

    def _mend(self, formula: Term) -> _Test | None:
        truth = self.truth(formula)
        if (test := _test_of(formula)) is not None:
            subject, members = test[0], ~test[1] if truth else test[1]
            return (subject, members) if self._domains[subject] & members else None
        culprits = [part for part in formula.args if formula.op is NOT or self.truth(part) is truth]
        tests = map(self.mend, culprits)
        if (formula.op is AND) is truth:
            return next(filter(None, tests), None)  # It is enough to flip one part.
        found = list(tests)
        return None if None in found else found[0]
