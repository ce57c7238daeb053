"""A float's size in units of a decimal place, correctly rounded, as an integer term.

Arithmetic that the solver knows gives the result, unless it lands exactly halfway between two units. Only
then do the float's last bits matter, and an opaque function tells which way they tip it.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from svm.languages.python.numbers.operations import compare
from svm.languages.python.numbers.quotients import as_quotient
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.integers import add, eq, floordiv, lt, mod, mul, neg
from svm.terms.logic import and_, ite
from svm.terms.term import INT, Term, Value
from svm.terms.theories import opaque

MOST_PLACES = 15
_MOST_UNITS = 10**14
"""Below this, the errors of `_MOST_STEPS` operations cannot carry a ratio past the middle of a unit."""
_MOST_STEPS = 8


class Scaled(NamedTuple):
    is_negative: bool
    """This holds for -0.0 too."""
    units: Value


class _Ratio(NamedTuple):
    """Two integers whose ratio a float equals, but for the errors of rounding. The second is positive."""

    top: Value
    bottom: Value


def _odd_units(value: float, places: int) -> int:
    return round(abs(Fraction(value)) * 10**places) % 2 if math.isfinite(value) else 0


_last_bit = opaque("last_bit_of_rounded", _odd_units, INT, 0, 1)


def _ratio(svm: SVM, value: Value, steps: int = 0) -> _Ratio | None:
    """The ratio, if the float is an integer or a quotient, perhaps times or over positive constants."""
    if type(value) is not Term or steps > _MOST_STEPS:
        return None
    if value.op.name == "tofloat":
        return _Ratio(value.args[0], 1)
    if (quotient := as_quotient(value)) is not None:
        return _Ratio(*quotient) if svm.decide(lt(0, quotient.denominator)) else None
    if value.op.name not in ("fmul", "fdiv"):
        return None
    operand, constant = value.args
    if value.op.name == "fmul" and type(operand) is float:
        operand, constant = constant, operand
    if type(constant) is not float or not 1 / _MOST_UNITS < constant < _MOST_UNITS:
        return None
    inner = _ratio(svm, operand, steps + 1)
    # The shortest decimal keeps the integers small, and is off by no more than one rounding.
    factor = Fraction(repr(constant)) ** (1 if value.op.name == "fmul" else -1)
    return inner and _Ratio(mul(inner.top, factor.numerator), mul(inner.bottom, factor.denominator))


def _is_below(number: Value, size: int) -> Value:
    return and_(lt(-size, number), lt(number, size))


def _rounded(value: Term, places: int, halves: Value, is_whole: Value) -> Value:
    """`halves` counts the whole half units in the size, and `is_whole` says that nothing is left over."""
    below = floordiv(halves, 2)
    is_tie = and_(is_whole, eq(mod(halves, 2), 1))
    tipped = ite(eq(mod(below, 2), _last_bit(value, places)), below, add(below, 1))
    return ite(is_tie, tipped, floordiv(add(halves, 1), 2))


def scaled(svm: SVM, value: Term, places: int) -> Scaled | None:
    """The digits that `.{places}f` prints, as one number; `None` for too many, nan or infinity."""
    if places > MOST_PLACES:
        return None
    if value.op.name == "fneg":
        size = scaled(svm, value.args[0], places)
        return size and Scaled(not size.is_negative, size.units)
    ratio = _ratio(svm, value)
    if ratio is not None and svm.decide(_is_below(ratio.top, _MOST_UNITS // 10**places)):
        is_negative = svm.decide(lt(ratio.top, 0))
        doubled = mul(neg(ratio.top) if is_negative else ratio.top, 2 * 10**places)
        is_whole = eq(mod(doubled, ratio.bottom), 0)
        return Scaled(is_negative, _rounded(value, places, floordiv(doubled, ratio.bottom), is_whole))
    if not svm.decide(compare(svm, "<", floats.absolute(value), _MOST_UNITS / 10**places)):
        return None
    is_negative = svm.decide(floats.sign_bit(value))
    # Rounding keeps order, so it may move the product onto a whole number, but never past one.
    product = floats.mul(floats.absolute(value), 2.0 * 10**places)
    halves = floats.to_int(product)
    return Scaled(is_negative, _rounded(value, places, halves, floats.eq(floats.floor(product), product)))
