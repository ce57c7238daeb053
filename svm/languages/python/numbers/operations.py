"""Python's operators and conversions on floats, with their errors."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from svm.languages.python.numbers import comparing
from svm.languages.python.numbers.bounds import finite_range
from svm.languages.python.numbers.comparing import EXACT
from svm.languages.python.numbers.quotients import as_quotient, large_quotient, small_quotient
from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.sequences import captions
from svm.languages.python.values.base import as_int
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.syntax import SYNTAX
from svm.machine.svm import SVM
from svm.terms import floats, integers
from svm.terms.logic import and_, iff, implies, ite, not_, or_
from svm.terms.term import FLOAT, FLOATS, Term, Value, sort_of
from svm.terms.theories import opaque, rising

_OVERFLOWS = 2**1024 - 2**970
"""The smallest integer that rounds to infinity."""
_MAX_STEPS = 64
LIBRARY_SLACK = 8
"""A generous bound on the error of the C library's functions, in units in the last place."""


def total(function: Callable[..., Any]) -> Callable[..., float]:
    """The function with nan or infinity where it would raise."""

    def evaluate(*args: Any) -> float:
        try:
            return float(function(*args))
        except OverflowError:
            return math.inf
        except (ValueError, ZeroDivisionError, TypeError):
            return math.nan

    return evaluate


_remainder = opaque("math.fmod", total(math.fmod), FLOAT)
_floor_quotient = opaque("operator.floordiv", total(lambda a, b: a // b), FLOAT)
_power = opaque("pow", total(pow), FLOAT)
_rising_power = rising("pow", total(pow), LIBRARY_SLACK)
_rounded = rising("round", total(round))


def number(value: Value) -> Value:
    """A forced value as a plain float or int, or their term; `None` for anything else."""
    if type(value) is Term and value.sort is FLOAT:
        return value
    return float.__add__(value, -0.0) if isinstance(value, float) else as_int(value)


def is_within(svm: SVM, value: Value, size: int) -> bool:
    """Whether the path surely keeps an integer's magnitude to `size`."""
    lo, hi = svm.bounds(value)
    if lo is not None and hi is not None and max(-lo, hi) <= size:
        return True
    return not svm.can(or_(integers.lt(value, -size), integers.gt(value, size)))


def to_float(svm: SVM, value: Value) -> Value:
    if sort_of(value) is FLOAT:
        return value
    value = svm.known(value)
    if not svm.decide(and_(integers.lt(value, _OVERFLOWS), integers.gt(value, -_OVERFLOWS)), "check"):
        throw(svm, OverflowError, "int too large to convert to float")
    return floats.from_int(value)


def compare(svm: SVM, sign: str, left: Value, right: Value) -> Value:
    is_small = partial(is_within, svm, size=EXACT)
    if sign == "==":
        condition = comparing.equal(left, right, is_small)
    else:
        small, large = (left, right) if "<" in sign else (right, left)
        condition = comparing.less(small, large, "=" in sign, is_small)
    if (as_quotient(left) or as_quotient(right)) and not _has_floats(condition):
        sides = (right, left) if ">" in sign else (left, right)
        captions.related(
            condition, lambda: SYNTAX.text(sides[0]), sign.replace(">", "<"), lambda: SYNTAX.text(sides[1])
        )
    return condition


def _has_floats(condition: Value) -> bool:
    return type(condition) is Term and bool(condition.features & FLOATS)


def is_nan(svm: SVM, value: Value) -> Value:
    return finite_range(svm, value) is None and not _is_from_ints(value) and floats.is_nan(value)


def is_inf(svm: SVM, value: Value) -> Value:
    if finite_range(svm, value) is not None or _is_from_ints(value):
        return False
    if (
        type(value) is Term
        and value.op.name in ("fadd", "fsub", "fmul", "fdiv")
        and float in map(type, value.args)
    ):
        return compare(svm, ">", floats.absolute(value), math.nextafter(math.inf, 0))
    return floats.is_inf(value)


def _is_from_ints(value: Value) -> bool:
    """Whether a float was made from integers. Such a term is made only after its overflow was ruled out."""
    return type(value) is Term and (as_quotient(value) is not None or value.op.name == "tofloat")


def _whole(svm: SVM, value: Value) -> Value:
    """The integer that a float surely equals, if it was made from one or is a constant; else `None`."""
    if type(value) is not Term:
        return int(value) if value.is_integer() and abs(value) <= EXACT else None
    return value.args[0] if value.op.name == "tofloat" and is_within(svm, value.args[0], EXACT) else None


def add(svm: SVM, left: Value, right: Value, operation: Callable[..., Value] = floats.add) -> Value:
    """A sum or difference. Whole numbers stay integers inside, so a running total needs no floats."""
    if type(left) is Term or type(right) is Term:
        ours = _whole(svm, left)
        theirs = None if ours is None else _whole(svm, right)
        if theirs is not None and not any(side == 0 and math.copysign(1, side) < 0 for side in (left, right)):
            return floats.from_int((integers.add if operation is floats.add else integers.sub)(ours, theirs))
    return operation(left, right)


def _check_divisor(svm: SVM, value: Value, message: str) -> None:
    if svm.decide(compare(svm, "==", value, 0.0), "check"):
        throw(svm, ZeroDivisionError, message)


def divide(svm: SVM, left: Value, right: Value) -> Value:
    _check_divisor(svm, right, "float division by zero")
    ours = _whole(svm, left) if Term in (type(left), type(right)) else None
    theirs = None if ours is None else _whole(svm, right)
    is_negative_zero = type(left) is float and left == 0
    return floats.div(left, right) if theirs is None or is_negative_zero else divide_ints(svm, ours, theirs)


def divide_ints(svm: SVM, left: Value, right: Value) -> Value:
    if svm.decide(integers.eq(right, 0), "check"):
        throw(svm, ZeroDivisionError, "division by zero")
    left, right = svm.known(left), svm.known(right)
    if type(left) is not Term and type(right) is not Term:
        return host_call(svm, int.__truediv__, left, right)
    if is_within(svm, left, EXACT) and is_within(svm, right, EXACT):
        return small_quotient(left, right)
    limit = integers.mul(integers.absolute(right), _OVERFLOWS)
    if not svm.decide(integers.lt(integers.absolute(left), limit), "check"):
        throw(svm, OverflowError, "integer division result too large for a float")
    return large_quotient(left, right)


def remainder(svm: SVM, left: Value, right: Value) -> Value:
    """C's `fmod`, for a divisor that is not zero. The first two turns are exact subtractions."""
    size, step = floats.absolute(left), floats.absolute(right)
    if svm.decide(compare(svm, "<", size, step), "check"):
        return left
    if svm.decide(compare(svm, "<", size, floats.add(step, step)), "check"):
        return copy_sign(floats.sub(size, step), left)
    result = _remainder(left, right)
    defined = and_(comparing.is_finite(left), not_(floats.is_nan(right)))
    smaller = and_(
        floats.lt(floats.absolute(result), step), iff(floats.sign_bit(result), floats.sign_bit(left))
    )
    svm.assume(ite(defined, smaller, floats.is_nan(result)), "check")
    return result


def copy_sign(size: Value, sign: Value) -> Value:
    return ite(floats.sign_bit(sign), floats.neg(floats.absolute(size)), floats.absolute(size))


def modulo(svm: SVM, left: Value, right: Value, message: str = "float modulo") -> Value:
    _check_divisor(svm, right, message)
    ours, theirs = _whole(svm, left), _whole(svm, right)
    if ours is not None and theirs is not None and svm.known(integers.gt(theirs, 0)) is True:
        return floats.from_int(integers.mod(ours, theirs))
    rest = remainder(svm, left, right)
    zero = copy_sign(0.0, right)
    if svm.decide(iff(compare(svm, "<", rest, 0.0), compare(svm, "<", right, 0.0)), "check"):
        return ite(floats.eq(rest, 0.0), zero, rest)
    return ite(floats.eq(rest, 0.0), zero, floats.add(rest, right))


def floor_divide(svm: SVM, left: Value, right: Value, message: str = "float floor division by zero") -> Value:
    _check_divisor(svm, right, message)
    ours, theirs = _whole(svm, left), _whole(svm, right)
    if type(left) is Term and None not in (ours, theirs) and svm.known(integers.gt(theirs, 0)) is True:
        return floats.from_int(integers.floordiv(ours, theirs))
    result, near = _floor_quotient(left, right), floats.floor(floats.div(left, right))
    if type(result) is Term:
        ordinary = and_(comparing.is_finite(right), floats.lt(floats.absolute(near), 2.0**50))
        svm.assume(
            implies(ordinary, or_(floats.eq(result, near), floats.eq(result, floats.sub(near, 1.0)))), "check"
        )
    return result


def power(svm: SVM, base: Value, exponent: Value, host: Callable[..., Any] = pow) -> Value:
    """`**`, or with `math.pow` as the host, that function."""
    if type(exponent) is Term and (whole := _whole(svm, exponent)) is not None:
        lo, hi = svm.bounds(whole)
        exponent = (
            float(svm.pin(whole)) if lo is not None and hi is not None and hi - lo <= _MAX_STEPS else exponent
        )
    if type(base) is float and type(exponent) is float:
        return host_call(svm, host, base, exponent)
    finite = and_(not_(or_(is_nan(svm, base), is_inf(svm, base))), comparing.is_finite(exponent))
    fractional = not_(floats.eq(floats.floor(exponent), exponent)) if _whole(svm, exponent) is None else False
    at_pole = and_(compare(svm, "==", base, 0.0), compare(svm, "<", exponent, 0.0))
    if svm.decide(and_(finite, or_(at_pole, and_(compare(svm, "<", base, 0.0), fractional))), "check"):
        if host is math.pow or svm.decide(at_pole, "check"):
            return host_call(svm, host, 0.0, -1.0)
        return call_on_host(svm, pow, (base, exponent), {})  # The result is a complex number.
    result = _power(base, exponent)
    if type(exponent) is float and 0 < exponent < math.inf:
        if exponent % 2 != 1:  # A negative base is left only where its sign does not matter.
            result = _rising_power(floats.absolute(base), exponent)
        size, bound = floats.absolute(base), max(1.0, math.nextafter(2.0 ** min(1000 / exponent, 1000), 0))
        positive = True if exponent % 2 == 0 else floats.le(0.0, base)
        facts = implies(positive, floats.le(0.0, result)), comparing.is_finite(result)
        svm.assume(implies(compare(svm, "<=", size, bound), and_(*facts)), "check")
    if svm.decide(and_(finite, floats.is_inf(result)), "check"):
        return host_call(svm, host, 10.0, 1000.0)
    return result


def to_integer(svm: SVM, value: Value, rounding: Callable[[Value], Value] | None = None) -> Value:
    """`int`, or with `floats.floor`, `floats.ceil` or `floats.nearest`, that rounding."""
    if svm.decide(is_nan(svm, value), "check"):
        throw(svm, ValueError, "cannot convert float NaN to integer")
    if svm.decide(is_inf(svm, value), "check"):
        throw(svm, OverflowError, "cannot convert float infinity to integer")
    if type(value) is Term:
        if (whole := _whole(svm, value)) is not None:
            return whole
        quotient = as_quotient(value)
        if quotient is not None and is_within(svm, quotient.numerator, EXACT // 4):
            return comparing.rounded_ratio(*quotient, rounding, lambda part: is_within(svm, part, EXACT))
    result = floats.to_int(rounding(value) if rounding else value)
    return _by_thresholds(svm, value, rounding, result) if type(result) is Term else result


def _by_thresholds(svm: SVM, value: Term, rounding: Callable[[Value], Value] | None, general: Term) -> Value:
    """A result with few values as the last threshold passed, which keeps integers out of float queries."""
    bounds = finite_range(svm, value)
    if bounds is None:
        if svm.can(compare(svm, ">", floats.absolute(value), float(_MAX_STEPS // 4))):
            return general
        bounds = -_MAX_STEPS / 4, _MAX_STEPS / 4
    lo, hi = (int((rounding or math.trunc)(end)) for end in bounds)
    if hi - lo > _MAX_STEPS:
        return integers.minimum(integers.maximum(general, lo), hi)
    result: Value = lo
    for step in range(lo + 1, hi + 1):
        rounds = rounding or (floats.floor if step > 0 else floats.ceil)
        result = ite(comparing.less(float(step), rounds(value), True, bool), step, result)
    return result


def round_to(svm: SVM, value: Value, digits: int) -> Value:
    """`round(value, digits)`. The solver is told that the result is near, and on the same side of zero."""
    if type(value) is not Term or not 0 <= digits <= 15:
        return call_on_host(svm, round, (value, digits), {})
    if digits == 0:
        return floats.nearest(value)
    if _whole(svm, value) is not None:
        return value
    result = _rounded(value, digits)
    between = and_(floats.le(floats.floor(value), result), floats.le(result, floats.ceil(value)))
    svm.assume(ite(floats.is_nan(value), floats.is_nan(result), between), "check")
    return result


def as_rounded(value: Term) -> tuple[Term, int] | None:
    """The float and the number of digits, if `round_to` made the value of them."""
    return (value.args[0], value.args[1]) if value.op.name == "round" else None


def real(svm: SVM, value: Value) -> Value:
    """An argument of a `math` function as a float; `None` if it is no int or float."""
    plain = number(value)
    return None if plain is None else to_float(svm, plain)
