"""Answers questions on a long chain of small choices, such as a count or a parity over merged branches.

It takes the choices one at a time, and keeps one row for each combination of the values that later terms
still need. Forty choices have 2**40 combinations, but a count of them has only 41 values. z3 has no such
memory, and tries the combinations.

A small term whose own operands have too many values counts as a free choice. That only widens the question,
so a refutation holds, but there is then no model to give.
"""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import compress, pairwise, repeat
from typing import TypeAlias

from svm.solver.answer import UNSAT, Answer, Unsat
from svm.solver.path import Fact, PathConstraint, as_ranges
from svm.solver.query import Query
from svm.terms.integers import MOD_BY, SUM
from svm.terms.logic import AND, OR
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, FLOATS, INT, OPAQUE, QUANTIFIED, Term, Value, is_atom, is_ground_atom

_LEAST_CHOICES = 10
_FEW_VALUES = 16
_MAX_TERMS = 5_000
_MAX_EVALUATIONS = 1_500_000

_Columns = dict[Term, list[Value]]
_Picks: TypeAlias = "tuple[Value, _Picks] | None"
"""The latest choice's value, and then the earlier ones, which rows share."""


def by_sweep(query: Query) -> Answer | None:
    if query.features & (QUANTIFIED | OPAQUE | FLOATS) or query.limits.seconds_left <= 0:
        return None
    # An atom's range is among the claims only where the path says no more of it, so no subject comes twice.
    facts = dict(query.claims)
    terms = list(_deepest_first(list(facts)))
    if not _LEAST_CHOICES < len(terms) <= _MAX_TERMS:
        return None
    choices, levels = _choices(query.supposed.path, terms)
    if len(choices) < _LEAST_CHOICES:
        return None
    picks = _Sweep(choices, levels, facts).run(query.limits.effort * _MAX_EVALUATIONS)
    if not isinstance(picks, list):
        return picks
    if not all(map(is_ground_atom, choices)) or not facts.keys() <= levels.keys():
        return None
    model = query.path.model
    return model.assign_all(zip(map(model.key, choices), picks, strict=True))


def _deepest_first(roots: list[Term]) -> Iterator[Term]:
    """Each term after its operands. Going down the deepest operand first meets a chain's links in order."""
    seen: set[Term] = set()
    stack = [(root, False) for root in sorted(roots, key=_DEPTH)]
    while stack:
        term, is_expanded = stack.pop()
        if is_expanded:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack += [(operand, False) for operand in sorted(_operands(term), key=_DEPTH)]


_DEPTH = operator.attrgetter("depth")


def _operands(term: Term) -> list[Term]:
    return [arg for arg in term.args if type(arg) is Term]


def _choices(path: PathConstraint, terms: list[Term]) -> tuple[dict[Term, list[Value]], dict[Term, int]]:
    """The choices in order, with their values; and for each term that they fix, the last that it needs."""
    users: dict[Term, list[Term]] = defaultdict(list)
    for term in terms:
        for operand in _operands(term):
            users[operand].append(term)
    choices: dict[Term, list[Value]] = {}
    levels: dict[Term, int] = {}
    for term in terms:
        operands = _operands(term)
        if not is_atom(term) and all(operand in levels for operand in operands):
            levels[term] = max(levels[operand] for operand in operands)
        elif (values := _telling_values(path, term, users[term])) is not None:
            levels[term], choices[term] = len(choices), values
    return choices, levels


def _telling_values(path: PathConstraint, term: Term, users: list[Term]) -> list[Value] | None:
    """A few values among which is one that the term's users cannot tell from any given one."""
    if term.sort is not INT:
        return [False, True] if term.sort is BOOL else None
    domain = path.values(term)
    lo, hi = domain.hull() if domain else (0, -1)
    if lo is not None and hi is not None and hi - lo < _FEW_VALUES:
        return [value for value in range(lo, hi + 1) if value in domain]
    edges, period = {*domain.edges, -math.inf, math.inf}, 1
    for user in users:
        if (test := as_ranges(user)) is not None and test[0] is term:
            edges.update(test[1].edges)
        elif user.op is MOD_BY and is_atom(term):
            period = math.lcm(period, user.args[1])
        else:
            return None
    if period * (len(edges) - 1) > _FEW_VALUES or not (users and is_atom(term)):
        return None
    values: list[Value] = []
    for start, stop in pairwise(sorted(edges)):
        stretch = domain & RangeSet((start,) if stop == math.inf else (start, stop))
        if stretch:
            near = stretch.nearest(0)
            first = near if near + period <= stop else int(stop) - period
            values += [value for value in range(first, first + period) if value in stretch]
    return values


class _Sweep:
    """A sum, `and` or `or` takes in each operand as soon as that is known, so that none has to be kept."""

    def __init__(
        self, choices: dict[Term, list[Value]], levels: dict[Term, int], facts: dict[Term, Fact]
    ) -> None:
        self._choices, self._facts = choices, facts
        self._fixed: list[list[Term]] = [[] for _ in choices]
        self._gatherers: dict[Term, list[tuple[Term, int]]] = defaultdict(list)
        """By a term: those that take it in, each with its factor."""
        self._last_needed = dict(levels)
        for term, level in levels.items():
            self._fixed[level].append(term)
            if term in choices:
                continue
            if term.op is SUM:
                for factor, operand in zip(term.args[1::2], term.args[2::2], strict=True):
                    self._gatherers[operand].append((term, factor))
            elif term.op is AND or term.op is OR:
                for operand in term.args:
                    self._gatherers[operand].append((term, 1))
            else:
                for operand in _operands(term):
                    self._last_needed[operand] = max(self._last_needed[operand], level)

    def run(self, budget: int) -> list[Value] | Unsat | None:
        """A value for each choice that meets the facts, or `UNSAT`. `None` if it takes too much work."""
        columns: _Columns = {}
        picks: list[_Picks] = [None]
        costs = [sum(1 + len(self._gatherers[term]) for term in fixed) for fixed in self._fixed]
        for level, (choice, values) in enumerate(self._choices.items()):
            # The rows seldom grow fewer, so what the later choices will cost is known early.
            if len(picks) * len(values) * sum(costs[level:]) > budget:
                return None
            columns = {term: column * len(values) for term, column in columns.items()}
            columns[choice] = [value for value in values for _ in picks]
            picks = [(value, earlier) for value in values for earlier in picks]
            budget -= len(picks) * (len(columns) + costs[level])
            kept = [True] * len(picks)
            for term in self._fixed[level]:
                self._compute(term, columns, len(picks))
                if term in self._facts:
                    kept = list(map(operator.and_, kept, map(_test(self._facts[term]), columns[term])))
            needed = [term for term in columns if self._last_needed[term] > level]
            rows = zip(*(columns[term] for term in needed), strict=True) if needed else [()] * len(picks)
            distinct: dict[tuple[Value, ...], _Picks] = {}
            for row, pick in compress(zip(rows, picks, strict=True), kept):
                distinct.setdefault(row, pick)
            if not distinct:
                return UNSAT
            columns = dict(zip(needed, map(list, zip(*distinct, strict=True)), strict=True))
            picks = list(distinct.values())
        return _in_order(picks[0])

    def _compute(self, term: Term, columns: _Columns, count: int) -> None:
        if term not in columns:
            operands = [columns[arg] if type(arg) is Term else repeat(arg) for arg in term.args]
            columns[term] = list(map(term.op.evaluate, *operands))
        for gatherer, factor in self._gatherers[term]:
            start = gatherer.args[0] if gatherer.op is SUM else gatherer.op is AND
            pairs = zip(columns.get(gatherer) or [start] * count, columns[term], strict=True)
            if gatherer.op is SUM:
                columns[gatherer] = [total + factor * value for total, value in pairs]
            else:
                columns[gatherer] = [gatherer.op.evaluate(*pair) for pair in pairs]


def _in_order(picks: _Picks) -> list[Value]:
    values = []
    while picks is not None:
        value, picks = picks
        values.append(value)
    return values[::-1]


def _test(fact: Fact) -> Callable[[Value], bool]:
    return fact.__contains__ if isinstance(fact, RangeSet) else lambda value: bool(value) is fact
