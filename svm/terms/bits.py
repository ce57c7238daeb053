"""Bit operators on two's complement integers of any size, and wrapping to a fixed width."""

from __future__ import annotations

import operator

from svm.terms import intervals
from svm.terms.integers import SUM, add, binary, floordiv, mul, sub
from svm.terms.intervals import Interval, static
from svm.terms.logic import ITE, map_cases
from svm.terms.term import BITS, INT, MAX_INTEGER_BITS, Op, Term, TooLargeError, Value, make


def _shift_left(value: int, count: int) -> int:
    if value and value.bit_length() + count > MAX_INTEGER_BITS:
        raise TooLargeError(f"an integer outgrew {MAX_INTEGER_BITS} bits")
    return value << max(count, 0) if value else 0


def _wrap(value: int, width: int, signed: bool) -> int:
    lo = width_range(width, signed)[0]
    return (value - lo) % (1 << width) + lo


BAND = Op("band", operator.and_, BITS)
MASK = Op("band", operator.and_)
"""An and with a constant of few runs of ones, which division expresses."""
BOR = Op("bor", operator.or_, BITS)
BXOR = Op("bxor", operator.xor, BITS)
# A negative count shifts by nothing; languages check it first.
SHL = Op("shl", _shift_left, BITS)
SHR = Op("shr", lambda value, count: value >> max(count, 0), BITS)
WRAP = Op("wrap", _wrap)
"""`(value, width, signed)`."""


def width_range(width: int, signed: bool) -> tuple[int, int]:
    return (-(1 << width - 1), (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def _ordered(left: Value, right: Value) -> tuple[Value, Value]:
    swap = type(left) is not Term or (type(right) is Term and right.rank < left.rank)
    return (right, left) if swap else (left, right)


def _is_choice_of_constants(value: Value) -> bool:
    return type(value) is Term and value.op is ITE and Term not in map(type, value.args[1:])


def band(left: Value, right: Value) -> Value:
    left, right = _ordered(left, right)
    if type(left) is not Term:
        return left & right
    if left is right or right == -1:
        return left
    if type(right) is Term:
        for choice, other in ((left, right), (right, left)):
            if _is_choice_of_constants(choice):
                return map_cases(choice, lambda leaf, other=other: band(other, leaf))  # type: ignore[misc]
        return binary(BAND, left, right)
    if right & (right + 1) == 0 and intervals.within(static(left), 0, right):
        return left
    return binary(MASK if (right ^ right << 1).bit_count() <= 4 else BAND, left, right)


def _low_zeros(value: Value) -> int:
    factors = value if type(value) is not Term else 1
    if type(value) is Term and value.op is SUM:
        factors = value.args[0]
        for factor in value.args[1::2]:
            factors |= factor
    return int((factors & -factors).bit_length()) - 1


def disjoint(high: Value, low: Interval) -> bool:
    """Whether `high` has no bit in common with any value within `low`."""
    return intervals.within(low, 0, (1 << max(_low_zeros(high), 0)) - 1)


def _combine(op: Op, left: Value, right: Value) -> Value:
    if type(left) is not Term:
        return op.evaluate(left, right)
    if disjoint(left, static(right)) or disjoint(right, static(left)):
        return add(left, right)
    for choice, other in ((left, right), (right, left)):
        if _is_choice_of_constants(choice):
            return map_cases(choice, lambda leaf, other=other: _combine(op, *_ordered(other, leaf)))  # type: ignore[misc]
    return binary(op, left, right)


def bor(left: Value, right: Value) -> Value:
    return left if left is right else _combine(BOR, *_ordered(left, right))


def bxor(left: Value, right: Value) -> Value:
    left, right = _ordered(left, right)
    if left is right:
        return 0
    if right == -1:
        return invert(left)
    for outer, other in ((left, right), (right, left)):
        if type(outer) is Term and outer.op is BXOR and other in outer.args:
            return outer.args[1 - outer.args.index(other)]
        if type(outer) is Term and outer.op is ITE and 0 in outer.args[1:]:
            return map_cases(outer, lambda leaf, other=other: bxor(other, leaf))  # type: ignore[misc]
    return _combine(BXOR, left, right)


def invert(value: Value) -> Value:
    return sub(-1, value)


def shl(value: Value, count: Value) -> Value:
    if type(count) is Term:
        return binary(SHL, value, count)
    return mul(value, _shift_left(1, count)) if type(value) is Term else _shift_left(value, count)


def shr(value: Value, count: Value) -> Value:
    if type(count) is Term:
        return binary(SHR, value, count)
    return floordiv(value, _shift_left(1, count)) if type(value) is Term else value >> max(count, 0)


def wrap(value: Value, width: int, signed: bool) -> Value:
    """The value's low `width` bits, read as a signed or an unsigned number."""
    if type(value) is not Term:
        return _wrap(value, width, signed)
    lo, hi = width_range(width, signed)
    if intervals.within(static(value), lo, hi):
        return value
    if value.op is WRAP and value.args[1] >= width:
        return wrap(value.args[0], width, signed)
    return make(WRAP, INT, (value, width, signed), lo, hi)
