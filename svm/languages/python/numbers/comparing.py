"""Exact comparisons of floats and ints.

Rounding keeps order, so `f(x) >= limit` is a bound on `x` when `f` adds, multiplies or divides by
constants. Peeling such operations off leaves the solver a plain bound, often on an integer.
"""

from __future__ import annotations

import math
import struct
import sys
from collections.abc import Callable
from fractions import Fraction

from svm.languages.python.numbers.quotients import as_quotient
from svm.terms import floats, integers
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.term import FLOAT, Role, Term, Value, sort_of

EXACT = 2**53
"""Every integer up to this size is a float."""

_MAX_PEELED = 30
_ROUNDINGS = ("ffloor", "fceil", "fround")
_INFINITY = 0x7FF << 52
_VANISHING = 2**1075  # One over this rounds to zero.


def _float_at(rank: int) -> float:
    """The floats in order, counted from zero."""
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)


def _first(holds: Callable[[int], bool], lo: int, hi: int) -> int:
    """The first of `lo..hi` from which on it holds; `hi + 1` if it never does."""
    hi += 1
    while lo < hi:
        middle = (lo + hi) // 2
        lo, hi = (lo, middle) if holds(middle) else (middle + 1, hi)
    return lo


def _monotone(term: Term) -> tuple[Term, Callable[[float], float], bool] | None:
    """The term as a function of its one unknown operand, and whether that function rises."""
    name, args, evaluate = term.op.name, term.args, term.op.evaluate
    if name in _ROUNDINGS or name == "fneg":
        return args[0], evaluate, name != "fneg"
    if name not in ("fadd", "fsub", "fmul", "fdiv") or all(type(arg) is Term for arg in args):
        return None
    is_left = type(args[0]) is Term
    operand, constant = args if is_left else args[::-1]
    if (
        not math.isfinite(constant)
        or (name in ("fmul", "fdiv") and constant == 0)
        or (name == "fdiv" and not is_left)
    ):
        return None
    rises = constant > 0 if name in ("fmul", "fdiv") else is_left or name == "fadd"
    return operand, lambda value: evaluate(value, constant) if is_left else evaluate(constant, value), rises


def _reaches(term: Value, limit: float, sign: int, depth: int = 0) -> Value:
    """`term >= limit`, or with a sign of -1 `term <= limit`."""
    if type(term) is Term and depth < _MAX_PEELED:
        if (quotient := as_quotient(term)) and abs(limit) < sys.float_info.max:
            numerator, denominator = quotient
            return _ratio_reaches(integers.mul(numerator, sign), denominator, limit * sign)
        name, inner = term.op.name, term.args[0] if term.args else None
        if name == "tofloat" and abs(limit) < sys.float_info.max:
            return _ratio_reaches(integers.mul(inner, sign), 1, limit * sign)
        if name == "fabs":
            sides = _reaches(inner, limit, sign, depth + 10), _reaches(inner, -limit, -sign, depth + 10)
            return or_(*sides) if sign > 0 else and_(*sides)
        if name == "fsqrt":
            root = floats.sqrt
            edge = _first(
                lambda rank: (root(_float_at(rank)) > limit) if sign < 0 else root(_float_at(rank)) >= limit,
                0,
                _INFINITY,
            )
            if sign > 0:
                return _reaches(inner, _float_at(edge), 1, depth + 1)
            return edge > 0 and and_(
                _reaches(inner, 0.0, 1, depth + 10), _reaches(inner, _float_at(edge - 1), -1, depth + 10)
            )
        if (peeled := _monotone(term)) is not None:
            operand, function, rises = peeled
            side = sign if rises else -sign
            edge = _first(
                lambda rank: sign * function(_float_at(rank * side)) >= sign * limit, -_INFINITY, _INFINITY
            )
            return edge <= _INFINITY and _reaches(operand, _float_at(edge * side), side, depth + 1)
    return floats.le(limit, term) if sign > 0 else floats.le(term, limit)


def _ratio_reaches(numerator: Value, denominator: Value, limit: float) -> Value:
    """Whether the ratio rounds to `limit` or more: it is past the midpoint below, or ties up from it."""
    midpoint = (Fraction(limit) + Fraction(math.nextafter(limit, -math.inf))) / 2
    ties_up = float(midpoint) >= limit
    if type(denominator) is int:
        edge = midpoint * denominator
        if denominator > 0:
            return integers.ge(numerator, math.ceil(edge) if ties_up else math.floor(edge) + 1)
        return integers.le(numerator, math.floor(edge) if ties_up else math.ceil(edge) - 1)
    excess = integers.weighted_sum([(midpoint.denominator, numerator), (-midpoint.numerator, denominator)])
    above, below = (integers.ge, integers.le) if ties_up else (integers.gt, integers.lt)
    return ite(integers.gt(denominator, 0), above(excess, 0), below(excess, 0))


def _beyond(value: Value, limit: int | float, sign: int, or_equal: bool) -> Value:
    """`value > limit`, or with a sign of -1 `value < limit`. The value is an int or a float."""
    if limit != limit:
        return False
    if sort_of(value) is not FLOAT:
        if type(limit) is float and math.isinf(limit):
            return limit * sign < 0
        edge = math.ceil(limit * sign) if or_equal else math.floor(limit * sign) + 1
        return integers.ge(value, edge) if sign > 0 else integers.le(value, -edge)
    nearest = limit if type(limit) is float else floats.from_int(limit)
    if nearest * sign < limit * sign or (nearest == limit and not or_equal):
        if nearest * sign == math.inf:
            return False
        nearest = math.nextafter(nearest, sign * math.inf)
    condition = _reaches(value, nearest, sign)
    if type(limit) is float and type(condition) is Term and value in condition.args:
        plain = floats.le if or_equal else floats.lt  # Nothing was peeled, so the source's words stay.
        return plain(limit, value) if sign > 0 else plain(value, limit)
    return condition


def less(left: Value, right: Value, or_equal: bool, is_small: Callable[[Value], bool]) -> Value:
    """`<` or `<=` between numbers. `is_small` tells whether an integer is surely a float."""
    if type(right) is not Term:
        if type(left) is not Term:
            return left <= right if or_equal else left < right
        return _beyond(left, right, -1, or_equal)
    if type(left) is not Term:
        return _beyond(right, left, 1, or_equal)
    left, right = (_as_exact_int(side, is_small) for side in (left, right))
    for side, other, rounds_up in ((left, right, or_equal), (right, left, not or_equal)):
        quotient = as_quotient(side)
        if quotient is not None and other.sort is not FLOAT and is_small(quotient.numerator):
            whole = rounded_ratio(*quotient, floats.ceil if rounds_up else floats.floor, is_small)
            return _less_ints(whole, other, or_equal) if side is left else _less_ints(other, whole, or_equal)
    if FLOAT not in (left.sort, right.sort):
        return _less_ints(left, right, or_equal)
    if all(side.sort is FLOAT or is_small(side) for side in (left, right)):
        left, right = (side if side.sort is FLOAT else floats.from_int(side) for side in (left, right))
        return floats.le(left, right) if or_equal else floats.lt(left, right)
    return _less_mixed(left, right, or_equal)


def _less_ints(left: Value, right: Value, or_equal: bool) -> Value:
    return integers.le(left, right) if or_equal else integers.lt(left, right)


def _less_mixed(left: Term, right: Term, or_equal: bool) -> Value:
    """Compares a float with an integer that may be no float, by rounding the float to a whole number."""
    is_left = left.sort is FLOAT
    number = left if is_left else right
    whole = floats.to_int((floats.ceil if or_equal is is_left else floats.floor)(number))
    finite = _less_ints(whole, right, or_equal) if is_left else _less_ints(left, whole, or_equal)
    infinite = floats.eq(number, -math.inf if is_left else math.inf)
    return or_(infinite, and_(is_finite(number), finite))


def _as_exact_int(term: Term, is_small: Callable[[Value], bool]) -> Value:
    return term.args[0] if term.op.name == "tofloat" and is_small(term.args[0]) else term


def equal(left: Value, right: Value, is_small: Callable[[Value], bool]) -> Value:
    unknown = [side for side in (left, right) if type(side) is Term]
    is_peeled = any(side.op.name == "tofloat" or as_quotient(side) for side in unknown)
    is_peeled = is_peeled or (len(unknown) == 1 and _monotone(unknown[0]) is not None)
    if sort_of(left) is FLOAT and sort_of(right) is FLOAT and not is_peeled:
        return floats.eq(left, right)
    return and_(less(left, right, True, is_small), less(right, left, True, is_small))


def is_finite(value: Value) -> Value:
    return and_(not_(floats.is_nan(value)), not_(floats.is_inf(value)))


def rounded_ratio(
    top: Value, bottom: Value, rounding: Callable[[Value], Value] | None, is_small: Callable[[Value], bool]
) -> Value:
    """With a small numerator, the float quotient is never on the other side of a whole or half number."""
    if rounding is None:
        return integers.quot(top, bottom)
    if rounding is floats.floor or rounding is floats.ceil:
        sign = 1 if rounding is floats.floor else -1
        whole = integers.mul(integers.floordiv(integers.mul(top, sign), bottom), sign)
        is_size = type(bottom) is Term and getattr(bottom.op, "role", None) is Role.SIZE
        if is_size or is_small(bottom):
            return whole
        underflows = integers.le(integers.mul(integers.absolute(top), _VANISHING), integers.absolute(bottom))
        return ite(underflows, 0, whole)
    shifted, double = integers.add(integers.mul(top, 2), bottom), integers.mul(bottom, 2)
    up = integers.floordiv(shifted, double)
    return ite(integers.eq(integers.mod(shifted, double), 0), integers.sub(up, integers.mod(up, 2)), up)
