"""Answers "unsat" for floats by interval reasoning. Rounding is monotonic, so corners give true bounds."""

from __future__ import annotations

import itertools
import math
import sys
from typing import Any, NamedTuple

from svm.solver.answer import UNSAT, Answer
from svm.solver.path import Claim, ContradictionError
from svm.solver.query import Query
from svm.terms import floats, intervals
from svm.terms.integers import BOUNDS, EQ, LE, LT, SUM, decided
from svm.terms.logic import AND, ITE, NOT, OR
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, FLOAT, FLOATS, INT, OPAQUE, QUANTIFIED, Op, Symbol, Term, Value, postorder

_ROUNDS = 3
_LARGEST = sys.float_info.max
_ORDERS = ("flt", "fle", "feq")


class Hull(NamedTuple):
    """A float is within `lo..hi`, or if `nan` is set, perhaps nan."""

    lo: float = -math.inf
    hi: float = math.inf
    nan: bool = True

    @property
    def infinite(self) -> bool:
        return self.lo == -math.inf or self.hi == math.inf

    @property
    def has_zero(self) -> bool:
        return self.lo <= 0 <= self.hi


def by_float_intervals(query: Query) -> Answer | None:
    applies = query.features & FLOATS and not query.features & QUANTIFIED
    return UNSAT if applies and refutes(query.claims) else None


def refutes(claims: list[Claim]) -> bool:
    try:
        hulls_of(claims)
    except ContradictionError:
        return True
    return False


def hulls_of(claims: list[Claim]) -> _Hulls:
    """What the claims imply of each of their terms. It raises `ContradictionError` if they cannot hold."""
    hulls = _Hulls()
    terms = list(postorder(subject for subject, _ in claims))
    for _ in range(_ROUNDS):
        for term in terms:
            hulls.narrow(term, hulls.derive(term))
        for subject, fact in claims:
            hulls.assume(subject, fact)
    return hulls


class _Hulls:
    """What is known of each term: a `Hull`, an integer interval, or a truth value that may be `None`."""

    def __init__(self) -> None:
        self._known: dict[Term, Any] = {}

    def of(self, value: Value) -> Any:
        if type(value) is Term:
            return self._known[value]
        if type(value) is float:
            return Hull() if value != value else Hull(value, value, False)
        return (value, value) if type(value) is int else value

    def narrow(self, term: Value, new: Any) -> None:
        if type(term) is not Term:
            return
        old = self._known.get(term)
        if old is not None and new is not None:
            if term.sort is FLOAT:
                new = Hull(max(old.lo, new.lo), min(old.hi, new.hi), old.nan and new.nan)
                if new.lo > new.hi:
                    if not new.nan:
                        raise ContradictionError
                    new = old
            elif term.sort is INT:
                new = intervals.meet(old, new)
                if not RangeSet.between(*new):
                    raise ContradictionError
            elif old is not new:
                raise ContradictionError
        self._known[term] = old if new is None else new

    def assume(self, subject: Term, fact: RangeSet | bool) -> None:
        if isinstance(fact, RangeSet):
            possible = fact & RangeSet.between(*self.of(subject))
            if not possible:
                raise ContradictionError
            return self.narrow(subject, possible.hull())
        self.narrow(subject, fact)
        name, args = subject.op.name, subject.args
        if type(subject.op) is Symbol or subject.op.features & OPAQUE:
            return None
        if name == "isnan" and not fact:
            self.narrow(args[0], Hull(nan=False))
        elif name == "isinf" and not fact:
            self.narrow(args[0], Hull(-_LARGEST, _LARGEST))
        elif name in _ORDERS and (fact or not any(self.of(arg).nan for arg in args)):
            self._order(name, fact, *args)
        return None

    def _order(self, name: str, holds: bool, left: Value, right: Value) -> None:
        if name != "feq":
            self._below(*((left, right) if holds else (right, left)), strict=(name == "flt") == holds)
            return
        for one, other in ((left, right), (right, left)):
            ours, theirs = self.of(one), self.of(other)
            if holds:
                self._below(one, other, strict=False)
            elif ours.lo == theirs.lo == theirs.hi:
                self._below(other, one, strict=True)
            elif ours.hi == theirs.lo == theirs.hi:
                self._below(one, other, strict=True)

    def _below(self, low: Value, high: Value, strict: bool) -> None:
        floor, ceiling = self.of(low).lo, self.of(high).hi
        if strict:
            floor, ceiling = math.nextafter(floor, math.inf), math.nextafter(ceiling, -math.inf)
        self.narrow(low, Hull(-math.inf, ceiling, False))
        self.narrow(high, Hull(floor, math.inf, False))

    def derive(self, term: Term) -> Any:
        """What follows for a term from its operands."""
        op = term.op
        if op.slack is not None:
            return _rising(term, op.slack, self.of(term.args[0]))
        if type(op) is Symbol or op.features & OPAQUE:
            return Hull() if term.sort is FLOAT else (term.lo, term.hi) if term.sort is INT else None
        args = [self.of(arg) for arg in term.args]
        if op is ITE and term.sort in (FLOAT, INT, BOOL):
            return _conditional(term, *args)
        if term.sort is FLOAT:
            return _unary_float(term, *args) if len(args) == 1 else _binary_float(term, *args)
        if term.sort is BOOL:
            return _truth(term, args)
        if term.sort is not INT:
            return None
        if op is SUM:
            return intervals.linear(term.args, self.of)
        if op.name == "truncate":
            return _truncated(*args)
        return BOUNDS[op.name](*args) if op.name in BOUNDS else (term.lo, term.hi)


def _conditional(term: Term, side: bool | None, then: Any, otherwise: Any) -> Any:
    if side is not None:
        return then if side else otherwise
    if term.sort is BOOL:
        return None
    if term.sort is INT:
        return intervals.join(then, otherwise)
    return Hull(min(then.lo, otherwise.lo), max(then.hi, otherwise.hi), then.nan or otherwise.nan)


def _rising(term: Term, slack: int, operand: Hull) -> Hull:
    lo, hi = (term.op.evaluate(end, *term.args[1:]) for end in operand[:2])
    if lo != lo or hi != hi:
        return Hull()
    for _ in range(slack):
        lo, hi = math.nextafter(lo, -math.inf), math.nextafter(hi, math.inf)
    return Hull(lo, hi, operand.nan)


def _truncated(hull: Hull) -> intervals.Interval:
    ends = [int(end) if math.isfinite(end) else None for end in hull[:2]]
    return intervals.join((ends[0], ends[1]), (0, 0)) if hull.nan or hull.infinite else (ends[0], ends[1])


def _unary_float(term: Term, first: Any) -> Hull:
    name, evaluate = term.op.name, term.op.evaluate
    if name == "tofloat":
        lo, hi = first
        return Hull(
            -math.inf if lo is None else floats.from_int(lo),
            math.inf if hi is None else floats.from_int(hi),
            False,
        )
    if name == "fsqrt":
        return Hull(evaluate(max(first.lo, 0.0)), evaluate(max(first.hi, 0.0)), first.nan or first.lo < 0)
    ends = [evaluate(first.lo), evaluate(first.hi)]
    if name == "fabs" and first.has_zero:
        ends.append(0.0)
    return Hull(min(ends), max(ends), first.nan)


def _binary_float(term: Term, first: Hull, second: Hull) -> Hull:
    name, evaluate = term.op.name, term.op.evaluate
    corners = [evaluate(a, b) for a, b in itertools.product(first[:2], second[:2])]
    if any(map(math.isnan, corners)) or (name == "fdiv" and second.has_zero):
        return Hull()
    nan = first.nan or second.nan
    if name == "fmul" and term.args[0] is term.args[1]:
        return Hull(max(min(corners), 0.0), max(corners), nan)
    nan = nan or (
        name == "fmul" and ((first.has_zero and second.infinite) or (second.has_zero and first.infinite))
    )
    return Hull(min(corners), max(corners), nan)


def _truth(term: Term, args: list[Any]) -> bool | None:
    op, name = term.op, term.op.name
    if op is NOT:
        return None if args[0] is None else not args[0]
    if op is AND or op is OR:
        decisive = op is OR
        if decisive in args:
            return decisive
        return None if None in args else not decisive
    if op in (LT, LE, EQ):
        return decided(op, args[0], term.args[1])
    if name == "isnan":
        return None if args[0].nan else False
    if name == "isinf":
        return None if args[0].infinite else False
    if name == "signbit":
        if args[0].lo > 0:
            return False
        return True if args[0].hi < 0 and not args[0].nan else None
    return _ordered(op, *args) if name in _ORDERS else None


def _ordered(op: Op, left: Hull, right: Hull) -> bool | None:
    if op.name == "feq":
        return False if left.hi < right.lo or right.hi < left.lo else None
    if not op.evaluate(left.lo, right.hi):
        return False
    return True if op.evaluate(left.hi, right.lo) and not (left.nan or right.nan) else None
