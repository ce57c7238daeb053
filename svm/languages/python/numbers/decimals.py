"""Finite decimals as an integer count of a power of ten, and their rounding to the context's precision."""

from __future__ import annotations

import decimal
from decimal import Decimal
from typing import Any

from svm.languages.python.values.base import Symbolic, as_int
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import absolute, eq, gt, le, lt, mul, sub
from svm.terms.logic import and_, iff, implies
from svm.terms.term import INT, Term, Value
from svm.terms.theories import opaque

MAX_PLACES = 200
_MAX_NESTING = 60
_MAX_DIGITS = 1000
"""With these limits, no result can overflow or underflow in a context whose exponents reach as far."""
_DIVISOR_DIGITS = 60


class Fixed(Symbolic):
    """The number `count / 10**places`. Its trailing zeros and the sign of a zero are `host(*operands)`'s."""

    type = Decimal

    def __init__(self, count: Value, places: int, host: Any = None, operands: tuple[Value, ...] = ()) -> None:
        self.count, self.places, self.host, self.operands = count, places, host, operands
        self.nesting: int = 1 + max((part.nesting for part in operands if type(part) is Fixed), default=0)

    def at(self, places: int) -> Value:
        return mul(self.count, 10 ** (places - self.places))

    def concrete(self, view: View, cls: Any) -> Any:
        return self.host(*map(view.concrete, self.operands))

    def describe(self, view: View, cls: Any) -> str:
        return f"Decimal({view.describe(self.count)})" + (f" / {10**self.places}" if self.places else "")


def as_fixed(value: Value) -> Fixed | None:
    """A forced int or finite Decimal, unless its exponent is extreme."""
    if type(value) is Decimal and value.is_finite():
        exponent = int(value.as_tuple().exponent)
        if abs(exponent) >= MAX_PLACES:
            return None
        places = max(-exponent, 0)
        top, bottom = value.as_integer_ratio()
        return Fixed(top * 10**places // bottom, places)
    if as_int(value) is not None:
        return Fixed(as_int(value), 0)
    return value if type(value) is Fixed else None


_ROUNDINGS = sorted(getattr(decimal, name) for name in dir(decimal) if name.startswith("ROUND_"))


def _divide(top: int, bottom: int, digits: int, rounding: int) -> int:
    context = decimal.Context(digits, _ROUNDINGS[rounding], decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
    return int(context.divide(top, bottom)) if bottom else 0


_rounded_quotient = opaque("decimal_quotient", _divide, INT)


def _rounded(svm: SVM, top: Value, bottom: Value) -> Value:
    """`top / bottom` to the context's precision, which must be a whole number.

    The solver is told only its sign, and that it is less than a unit of its last digit away.
    """
    context = decimal.getcontext()
    result = _rounded_quotient(top, bottom, context.prec, _ROUNDINGS.index(context.rounding))
    if type(result) is Term:
        error = absolute(sub(mul(result, bottom), top))
        is_near = le(mul(error, 10 ** (context.prec - 1)), absolute(top))
        has_sign = implies(gt(absolute(top), 0), iff(gt(result, 0), iff(gt(top, 0), gt(bottom, 0))))
        svm.assume(and_(is_near, has_sign, iff(eq(result, 0), eq(top, 0))), "check")
    return result


def _rounds_silently() -> bool:
    context = decimal.getcontext()
    is_trapped = context.traps[decimal.Inexact] or context.traps[decimal.Rounded]
    return not is_trapped and min(context.Emax, -context.Emin) > _MAX_DIGITS


def inexact_quotient(svm: SVM, left: Fixed, right: Fixed) -> tuple[Value, int] | None:
    """The count and the places of a quotient whose divisor is not zero."""
    divisor = svm.known(right.count)
    digits = _DIVISOR_DIGITS if type(divisor) is Term else Decimal(divisor).adjusted() + 1
    if not _rounds_silently() or not svm.decide(lt(absolute(divisor), 10**digits), "check"):
        return None
    # So many more places hold every digit of even the smallest quotient.
    extra = max(digits + decimal.getcontext().prec, right.places)
    if extra >= MAX_PLACES:
        return None
    return _rounded(svm, mul(left.count, 10**extra), divisor), left.places + extra - right.places


def in_context(svm: SVM, count: Value, places: int, host: Any, *operands: Value) -> Fixed | None:
    """The result of `host(*operands)`, from its value before any rounding; `None` beyond the limits."""
    result = Fixed(count, places, host, operands)
    if not _rounds_silently() or result.nesting > _MAX_NESTING or places >= MAX_PLACES:
        return None
    is_rounded = type(count) is Term and count.op.name == "decimal_quotient"
    if not is_rounded and svm.decide(_is_below(count, decimal.getcontext().prec), "check"):
        return result
    if not svm.decide(_is_below(count, _MAX_DIGITS), "check"):
        return None
    return result if is_rounded else Fixed(_rounded(svm, count, 1), places, host, operands)


def _is_below(count: Value, digits: int) -> Value:
    return and_(lt(count, 10**digits), gt(count, -(10**digits)))
