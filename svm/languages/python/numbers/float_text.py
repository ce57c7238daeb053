"""Floats to text and back. Plain decimals of up to 14 digits are exact; other text is tried for one value."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial

from svm.languages.python.numbers import scaling
from svm.languages.python.numbers.operations import as_rounded, compare, is_inf, is_nan
from svm.languages.python.numbers.quotients import as_quotient, large_quotient, small_quotient
from svm.languages.python.sequences import captions
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import padding, parsing, text
from svm.languages.python.strings.digits import digits, last_digits
from svm.languages.python.strings.reprs import FLOAT_TEXT, literal
from svm.languages.python.values.exceptions import host_call
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.integers import eq, floordiv, lt, mod, mul
from svm.terms.term import FLOAT, Term, Value
from svm.terms.theories import opaque

_DEFAULT_PLACES = 6
_PLACES_WITHOUT_EXPONENT = 4
"""`repr` writes anything smaller than 0.0001 with an exponent."""
_MOST_DIGITS = 15
"""An integer of this many digits is exactly a float."""


def _one_example(svm: SVM, value: Term, show: Callable[[float], str]) -> Seq:
    """The text where it has no term. That is exact only for nan and the infinities."""
    if svm.decide(is_nan(svm, value)):
        return literal(show(math.nan))
    if svm.decide(is_inf(svm, value)):
        return literal(show(-math.inf if svm.decide(compare(svm, "<", value, 0.0)) else math.inf))
    return literal(show(svm.settle(value, FLOAT_TEXT)))


def _fixed(svm: SVM, value: Term, spec: str, fields: dict[str, str]) -> Seq:
    style, places = fields["style"], int(fields["precision"] or _DEFAULT_PLACES)
    shown = floats.mul(value, 100.0) if style == "%" else value
    found = scaling.scaled(svm, shown, places) if style in ("f", "F", "%") else None
    if found is None:
        return _one_example(svm, value, lambda example: format(example, spec))
    is_negative = found.is_negative and not (fields["unsigned_zero"] and svm.decide(eq(found.units, 0)))
    point = literal("." if places or fields["prefixed"] else "")
    tail = point.concat(last_digits(found.units, places)).concat(literal("%" if style == "%" else ""))
    whole = digits(svm, floordiv(found.units, 10**places))
    return padding.lay_out_number(svm, fields, is_negative, whole, tail)


def formatted(svm: SVM, value: Term, spec: str) -> text.Text:
    """`format(value, spec)`, for a float, or for an integer that fits one."""
    number = value if value.sort is FLOAT else floats.from_int(value)
    compute = partial(_fixed, value=number, spec=spec, fields=padding.fields_of(svm, 0.0, spec))
    return text.Later(str, compute, format, (value, spec), "format({}, {})", filled=True)


def _as_decimal(value: Term) -> tuple[Term, int] | None:
    """A float and a number of places, if the value is the nearest float to that one, so rounded."""
    if (rounded := as_rounded(value)) is not None:
        return rounded
    if value.op.name == "fneg":
        size = _as_decimal(value.args[0])
        return size and (floats.neg(size[0]), size[1])
    if value.op.name in ("tofloat", "fround", "ffloor", "fceil"):
        return value, 0
    quotient = as_quotient(value)
    if quotient is None or type(quotient.denominator) is not int:
        return None
    exact = (places for places in range(scaling.MOST_PLACES) if 10**places % quotient.denominator == 0)
    return None if (places := next(exact, None)) is None else (value, places)


def _shortest(svm: SVM, value: Term) -> Seq:
    """A decimal of so few digits is the shortest that gives its float, once its last zeros are dropped."""
    decimal = _as_decimal(value)
    found = decimal and scaling.scaled(svm, *decimal)
    if decimal is None or found is None:
        return _one_example(svm, value, repr)
    units, places = found.units, decimal[1]
    is_tiny = places > _PLACES_WITHOUT_EXPONENT and lt(units, 10 ** (places - _PLACES_WITHOUT_EXPONENT))
    if svm.decide(is_tiny) and not svm.decide(eq(units, 0)):
        return _one_example(svm, value, repr)
    while places > 1 and svm.decide(eq(mod(units, 10), 0)):
        units, places = floordiv(units, 10), places - 1
    whole = literal("-" if found.is_negative else "").concat(digits(svm, floordiv(units, 10**places)))
    return whole.concat(literal(".")).concat(last_digits(units, places) if places else literal("0"))


def repr_later(value: Term) -> text.Text:
    return text.Later(str, partial(_shortest, value=value), repr, (value,), "str({})", filled=True)


def _parsed(*codes: int) -> float:
    try:
        return float("".join(map(chr, codes)))
    except (ValueError, OverflowError):
        return 0.0


@cache
def _float_of(size: int) -> Callable[..., Value]:
    """The operator that parses this many codes. Each must be made only once, so all are kept."""
    return opaque(f"float_of_{size}", _parsed, FLOAT)


def _times_power_of_ten(units: Value, exponent: int) -> Value:
    if type(units) is not Term:
        return float(f"{units}e{exponent}")
    if exponent >= 0:
        return floats.from_int(mul(units, 10**exponent))
    return (small_quotient if -exponent <= _MOST_DIGITS else large_quotient)(units, 10**-exponent)


def _value_of(svm: SVM, codes: list[Value]) -> Value:
    """The float that a valid literal stands for. The solver can only guess at one that is long or unread."""
    found = parsing.read_decimal(svm, codes)
    if found is None or found.length > _MOST_DIGITS:
        return _float_of(len(codes))(*codes)
    size = float(found.word) if found.word else _times_power_of_ten(found.units, found.exponent)
    return floats.neg(size) if found.is_negative else size


def to_float(svm: SVM, value: Value) -> Value:
    """`float(value)` for forced text."""
    value = text.shallow(svm, value)
    if not isinstance(value, text.Text):
        return host_call(svm, float, value)
    number = _value_of(svm, parsing.float_literal(svm, value))
    return captions.called(number, lambda: f"float({text.operand_text(value)})", type(number) is Term)
