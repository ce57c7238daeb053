"""Interval arithmetic over the integers. `None` is an unbounded end."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from svm.terms.term import Bound, Term, Value

Interval: TypeAlias = tuple[Bound, Bound]
EVERYTHING: Interval = (None, None)
_WIDEST_SHIFT = 4096


def static(value: Value) -> Interval:
    """The bounds that hold on every path."""
    return (value.lo, value.hi) if type(value) is Term else (value, value)


def meet(a: Interval, b: Interval) -> Interval:
    lo = a[0] if b[0] is None or (a[0] is not None and a[0] > b[0]) else b[0]
    hi = a[1] if b[1] is None or (a[1] is not None and a[1] < b[1]) else b[1]
    return lo, hi


def join(a: Interval, b: Interval) -> Interval:
    lo = None if a[0] is None or b[0] is None else min(a[0], b[0])
    hi = None if a[1] is None or b[1] is None else max(a[1], b[1])
    return lo, hi


def within(a: Interval, lo: int, hi: int) -> bool:
    return a[0] is not None and a[1] is not None and lo <= a[0] and a[1] <= hi


def non_negative(a: Interval) -> bool:
    return a[0] is not None and a[0] >= 0


def positive(a: Interval) -> bool:
    return a[0] is not None and a[0] > 0


def magnitude(a: Interval) -> Bound:
    return None if a[0] is None or a[1] is None else max(abs(a[0]), abs(a[1]))


def linear(args: tuple[Value, ...], bounds: Callable[[Value], Interval]) -> Interval:
    """Bounds of `constant + c1*t1 + ...`, given as `(constant, c1, t1, ...)`."""
    lo = hi = args[0]
    for position in range(1, len(args), 2):
        factor = args[position]
        low, high = bounds(args[position + 1])
        if factor < 0:
            low, high = high, low
        lo = None if lo is None or low is None else lo + factor * low
        hi = None if hi is None or high is None else hi + factor * high
    return lo, hi


def product(a: Interval, b: Interval) -> Interval:
    (a_lo, a_hi), (b_lo, b_hi) = a, b
    if a_lo is None or b_lo is None:
        return EVERYTHING
    if a_hi is None or b_hi is None:
        return (a_lo * b_lo, None) if a_lo >= 0 and b_lo >= 0 else EVERYTHING
    corners = (a_lo * b_lo, a_lo * b_hi, a_hi * b_lo, a_hi * b_hi)
    return min(corners), max(corners)


def floor_quotient(a: Interval, b: Interval) -> Interval:
    lo, hi = a
    if b[0] is not None and b[0] > 0:
        low = None if lo is None else lo // b[0] if lo < 0 else 0 if b[1] is None else lo // b[1]
        high = None if hi is None else hi // b[0] if hi >= 0 else -1 if b[1] is None else hi // b[1]
        return low, high
    return truncated_quotient(a, b)


def truncated_quotient(a: Interval, b: Interval) -> Interval:
    if non_negative(a) and non_negative(b):
        return 0, a[1]
    most = magnitude(a)
    return EVERYTHING if most is None else (-most, most)


def floor_remainder(a: Interval, b: Interval) -> Interval:
    if positive(b):
        below = (0, None if b[1] is None else b[1] - 1)
        return meet(below, (0, a[1])) if non_negative(a) else below
    if b[1] is not None and b[1] < 0:
        return None if b[0] is None else b[0] + 1, 0
    return join(join(a, b), (0, 0))


def truncated_remainder(a: Interval, b: Interval) -> Interval:
    most = magnitude(b)
    if most is not None and positive(b):
        return meet(join(a, (0, 0)), (1 - most, most - 1))
    return join(a, (0, 0))


def _bit_span(a: Interval, b: Interval) -> Interval:
    lo, hi = join(a, b)
    if lo is None or hi is None:
        return (0, None) if lo is not None and lo >= 0 else EVERYTHING
    size = 1 << max(lo.bit_length(), hi.bit_length())
    return 0 if lo >= 0 else -size, size - 1


def bit_and(a: Interval, b: Interval) -> Interval:
    result = _bit_span(a, b)
    for operand in (a, b):
        if non_negative(operand):
            result = meet(result, (0, operand[1]))
    return result


bit_or = bit_xor = _bit_span


def shift_left(a: Interval, count: Interval) -> Interval:
    most = count[1]
    return product(a, (1, None if most is None or most > _WIDEST_SHIFT else 1 << max(most, 0)))


def shift_right(a: Interval, count: Interval) -> Interval:
    return join(a, (0, 0))
