"""`Decimal`: its construction, arithmetic, comparisons and rounding. The host does the rest."""

from __future__ import annotations

import decimal
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.decimals import MAX_PLACES, Fixed, as_fixed, in_context, inexact_quotient
from svm.languages.python.runtime.registry import methods
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import padding, text
from svm.languages.python.strings.digits import digits, last_digits, number_behind
from svm.languages.python.strings.regex_matching import accepts, automaton
from svm.languages.python.values import ints
from svm.languages.python.values.base import MISSING, type_of
from svm.languages.python.values.exceptions import host_call
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.integers import absolute, add, eq, floordiv, ge, gt, lt, mod, mul, neg, sub, weighted_sum
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.term import Term, Value

_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)")
# This allows more than `Decimal` does, which drops underscores anywhere and reads the digits of any script.
_ANY_NUMBER = re.compile(
    r"[\s_]*[-+]?_*(?:(?:\d[\d_]*(?:\.[\d_]*)?|\._*\d[\d_]*)(?:[eE]_*[-+]?_*\d[\d_]*)?"
    r"|[iI]_*[nN]_*[fF][iInNtTyY_]*|[sS]?_*[nN]_*[aA]_*[nN][\d_]*)[\s_]*"
)
_FIXED_FORMAT = re.compile(r"[<>]?\+?(?:[1-9][0-9]?)?,?\.(?P<places>[0-9])f")
_WORDS = ("NaN", "nan", "Inf", "inf", "Infinity", "-Infinity")


@model_or_host(Decimal)
def _new(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    if len(args) != 1 or kwargs:
        return None
    if isinstance(args[0], text.Text) and args[0].type is str:
        return _parsed(svm, args[0])
    number = as_fixed(args[0])
    return number and Fixed(number.count, number.places, Decimal, args)


def _parsed(svm: SVM, string: text.Text) -> Value:
    """`Decimal(string)`, where the text is no number at all, a common word, or in plain notation."""
    seq = text.codes(svm, string)
    if not svm.decide(_matches(svm, _ANY_NUMBER, seq), "check"):
        return host_call(svm, Decimal, "?")
    if not svm.decide(_matches(svm, _PLAIN_NUMBER, seq)):
        return next((Decimal(word) for word in _WORDS if svm.decide(text.equal(svm, string, word))), None)
    codes = seq.items(svm)
    is_negative = svm.decide(eq(codes[0], ord("-")))
    if is_negative or svm.decide(eq(codes[0], ord("+"))):
        codes = codes[1:]
    point = next((at for at, code in enumerate(codes) if svm.decide(eq(code, ord(".")))), len(codes))
    figures, places = codes[:point] + codes[point + 1 :], len(codes[point + 1 :])
    size = number_behind(svm, figures)
    if size is None:
        size = weighted_sum((10**at, sub(code, ord("0"))) for at, code in enumerate(reversed(figures)))
    return Fixed(neg(size) if is_negative else size, places, Decimal, (string,))


def _matches(svm: SVM, pattern: re.Pattern[str], seq: Seq) -> Value:
    machine = automaton(pattern, "fullmatch")
    assert machine is not None
    return accepts(svm, machine, seq)


def _sum(svm: SVM, left: Fixed, right: Fixed, sign: int = 1) -> Any:
    places = max(left.places, right.places)
    return add(left.at(places), mul(right.at(places), sign)), places


def _quotient(svm: SVM, left: Fixed, right: Fixed) -> Any:
    if _refuses_zero(svm, Decimal.__truediv__, left, right):
        return None
    divisor = svm.known(right.count)
    if type(divisor) is not Term:
        for extra in range(MAX_PLACES):
            if 10**extra % divisor == 0:
                return mul(left.count, 10 ** (extra + right.places) // divisor), left.places + extra
    return inexact_quotient(svm, left, right)


def _refuses_zero(svm: SVM, host: Any, left: Fixed, right: Fixed) -> bool:
    """Raises for a divisor of zero, or gives true if the context has no trap for it."""
    if not svm.decide(eq(right.count, 0), "check"):
        return False
    host_call(svm, host, Decimal(0 if svm.decide(eq(left.count, 0), "check") else 1), 0)
    return True


def _whole_division(svm: SVM, left: Fixed, right: Fixed, is_remainder: bool = False) -> Any:
    host = Decimal.__mod__ if is_remainder else Decimal.__floordiv__
    if _refuses_zero(svm, host, left, right):
        return None
    places, limit = max(left.places, right.places), 10 ** decimal.getcontext().prec
    ours, theirs = left.at(places), right.at(places)
    if svm.decide(ge(absolute(ours), mul(absolute(theirs), limit)), "check"):
        host_call(svm, host, Decimal(limit), 1)
        return None
    return (integers.rem(ours, theirs), places) if is_remainder else (integers.quot(ours, theirs), 0)


def _is_special(value: Value) -> bool:
    return type(value) is Decimal and not value.is_finite()


def _by_sign(svm: SVM, value: Value) -> Value:
    """A real number in place of an unknown one. Beside a NaN or an infinity, only its sign can matter."""
    number = as_fixed(value)
    if number is None:
        return value
    return Decimal(1 if svm.decide(gt(number.count, 0)) else -1 if svm.decide(lt(number.count, 0)) else 0)


def _model_operator(name: str, compute: Callable[[SVM, Fixed, Fixed], Any]) -> None:
    def apply(svm: SVM, left: Value, right: Value, /) -> Value:
        if not all(issubclass(type_of(side), Decimal | int) for side in (left, right)):
            return NotImplemented
        ours, theirs = as_fixed(left), as_fixed(right)
        if ours and theirs:
            exact = compute(svm, ours, theirs)
            return exact and in_context(
                svm, exact[0], exact[1], lambda a, b: host(Decimal(a), b), left, right
            )
        if (ours and _is_special(right)) or (theirs and _is_special(left)):
            return _beside_special(svm, name, left, right)
        return None

    host = getattr(Decimal, f"__{name}__")
    model_or_host(host)(apply)
    model_or_host(methods(Decimal, f"__r{name}__"))(lambda svm, right, left, /: apply(svm, left, right))


def _beside_special(svm: SVM, name: str, left: Value, right: Value) -> Value:
    """Arithmetic between an unknown number and a NaN or an infinity."""
    special = left if _is_special(left) else right
    if special.is_nan() or name in ("add", "sub"):
        sides = [side if side is special else Decimal(1) for side in (left, right)]
    else:
        sides = [_by_sign(svm, left), _by_sign(svm, right)]
        # What is left depends on more than the sign, if only on that of a zero.
        if name != "mul" and (special is right or not sides[1]):
            return None
    return host_call(svm, getattr(Decimal, f"__{name}__"), *sides)


_model_operator("add", _sum)
_model_operator("sub", lambda svm, left, right: _sum(svm, left, right, -1))
_model_operator("mul", lambda svm, left, right: (mul(left.count, right.count), left.places + right.places))
_model_operator("truediv", _quotient)
_model_operator("floordiv", _whole_division)
_model_operator("mod", lambda svm, left, right: _whole_division(svm, left, right, is_remainder=True))


def _model_comparison(name: str) -> None:
    host = getattr(Decimal, f"__{name}__")

    @model_or_host(host)
    def compare(svm: SVM, left: Value, right: Value, /) -> Value:
        if type_of(right) in (str, bytes, type(None)):
            return NotImplemented
        if type(right) is float and not decimal.getcontext().traps[decimal.FloatOperation]:
            right = Decimal.from_float(right)
        ours, theirs = as_fixed(left), as_fixed(right)
        if ours and theirs:
            places = max(ours.places, theirs.places)
            return ints.COMPARISONS[name](ours.at(places), theirs.at(places))
        if ours and _is_special(right):
            return host_call(svm, host, Decimal(0), right)
        return host_call(svm, host, left, 0) if theirs and _is_special(left) else None


for _name in ints.COMPARISONS:
    _model_comparison(_name)


def _rounded(number: Fixed, places: int, rounding: Any) -> Value:
    """The count at other places, or `None` for an unknown rounding mode."""
    if places >= number.places:
        return number.at(places)
    unit, size, is_negative = 10 ** (number.places - places), absolute(number.count), lt(number.count, 0)
    whole, rest = floordiv(size, unit), mod(size, unit)
    is_tie, is_past_half = eq(rest, unit // 2), gt(rest, unit // 2)
    goes_up = {
        decimal.ROUND_DOWN: False,
        decimal.ROUND_UP: gt(rest, 0),
        decimal.ROUND_FLOOR: and_(is_negative, gt(rest, 0)),
        decimal.ROUND_CEILING: and_(not_(is_negative), gt(rest, 0)),
        decimal.ROUND_HALF_UP: ge(rest, unit // 2),
        decimal.ROUND_HALF_DOWN: is_past_half,
        decimal.ROUND_HALF_EVEN: or_(is_past_half, and_(is_tie, eq(mod(whole, 2), 1))),
    }.get(rounding)
    size = None if goes_up is None else add(whole, integers.from_bool(goes_up))
    return None if size is None else ite(is_negative, neg(size), size)


@model_or_host(methods(Decimal, "quantize"))
def _quantize(svm: SVM, self: Value, exp: Value, rounding: Value = None, context: Value = None) -> Value:
    rounding = decimal.getcontext().rounding if rounding is None else rounding
    is_plain = type(self) is Fixed and type(exp) is Decimal and exp.is_finite() and context is None
    places = -exp.as_tuple().exponent if is_plain and rounding in _ROUNDINGS else -1
    count = _rounded(self, places, rounding) if 0 <= places < MAX_PLACES else None
    if count is None:
        return None
    limit = 10 ** decimal.getcontext().prec
    if not svm.decide(lt(absolute(count), limit), "check"):
        return host_call(svm, Decimal(limit).quantize, Decimal(1))
    return in_context(svm, count, places, Decimal.quantize, self, exp, rounding)


@model_or_host(methods(Decimal, "to_integral_value", "to_integral"))
def _to_integral(svm: SVM, self: Value, rounding: Value = None, context: Value = None) -> Value:
    rounding = decimal.getcontext().rounding if rounding is None else rounding
    is_plain = type(self) is Fixed and context is None and rounding in _ROUNDINGS
    count = _rounded(self, 0, rounding) if is_plain else None
    return None if count is None else Fixed(count, 0, Decimal.to_integral_value, (self, rounding))


def _to_float(svm: SVM, self: Fixed) -> Value:
    # A zero has a sign that its count does not show, and what is too large becomes an infinity.
    if svm.decide(or_(eq(self.count, 0), ge(absolute(self.count), 10**300)), "check"):
        return None
    return operations.divide_ints(svm, self.count, 10**self.places)


@model_or_host(methods(Decimal, "__round__"))
def _round(svm: SVM, self: Value, places: Value = MISSING, /) -> Value:
    if places is MISSING:
        return _rounded(self, 0, decimal.ROUND_HALF_EVEN)
    return (
        _quantize(svm, self, Decimal(f"1e{-places}"))
        if type(places) is int and 0 <= places < MAX_PLACES
        else None
    )


_ROUNDINGS = [getattr(decimal, name) for name in dir(decimal) if name.startswith("ROUND_")]
_UNARY: dict[str, Callable[[SVM, Fixed], Value]] = {
    "__neg__": lambda svm, self: in_context(svm, neg(self.count), self.places, Decimal.__neg__, self),
    "__abs__": lambda svm, self: in_context(svm, absolute(self.count), self.places, Decimal.__abs__, self),
    "__pos__": lambda svm, self: in_context(svm, self.count, self.places, Decimal.__pos__, self),
    "normalize": lambda svm, self: in_context(svm, self.count, self.places, Decimal.normalize, self),
    "copy_abs": lambda svm, self: Fixed(absolute(self.count), self.places, Decimal.copy_abs, (self,)),
    "__float__": _to_float,
    "__bool__": lambda svm, self: not_(eq(self.count, 0)),
    "__int__": lambda svm, self: _rounded(self, 0, decimal.ROUND_DOWN),
    "__trunc__": lambda svm, self: _rounded(self, 0, decimal.ROUND_DOWN),
    "__floor__": lambda svm, self: _rounded(self, 0, decimal.ROUND_FLOOR),
    "__ceil__": lambda svm, self: _rounded(self, 0, decimal.ROUND_CEILING),
    "is_zero": lambda svm, self: eq(self.count, 0),
    "is_finite": lambda svm, self: True,
    "is_nan": lambda svm, self: False,
    "is_snan": lambda svm, self: False,
    "is_qnan": lambda svm, self: False,
    "is_signed": lambda svm, self: None if svm.decide(eq(self.count, 0)) else lt(self.count, 0),
    "is_infinite": lambda svm, self: False,
}


def _model_unary(name: str, run: Callable[[SVM, Fixed], Value]) -> None:
    @model_or_host(methods(Decimal, name))
    def apply(svm: SVM, self: Value, /, *args: Value, **kwargs: Value) -> Value:
        return None if args or kwargs else run(svm, self)


for _name, _run in _UNARY.items():
    _model_unary(_name, _run)


def _with_places(svm: SVM, self: Fixed, spec: str, *locale: Value) -> Value:
    """The text in a format such as `,.2f`. The sign of a zero is left to the host."""
    found = None if locale else _FIXED_FORMAT.fullmatch(spec)
    count = found and _rounded(self, int(found["places"]), decimal.getcontext().rounding)
    if found is None or count is None or svm.decide(eq(self.count, 0)):
        return None
    places, size = int(found["places"]), absolute(count)
    tail = Seq.of(b"." if places else b"").concat(last_digits(size, places))
    fields, is_negative = padding.fields_of(svm, Decimal(0), spec), svm.decide(lt(self.count, 0))
    whole = digits(svm, floordiv(size, 10**places))
    return text.text_of(str, padding.lay_out_number(svm, fields, is_negative, whole, tail))


model_text(methods(Decimal, "__str__", "__repr__"))
model_text(methods(Decimal, "__format__"), _with_places)
