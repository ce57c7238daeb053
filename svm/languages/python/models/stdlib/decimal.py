"""`Decimal`, while its arithmetic is exact: an integer count of a power of ten. The host does the rest."""

from __future__ import annotations

import decimal
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.runtime.registry import methods
from svm.languages.python.values import ints
from svm.languages.python.values.base import Symbolic, as_int
from svm.languages.python.values.shapes import Entries, Place, Shape, shape_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.integers import absolute, add, eq, floordiv, ge, gt, lt, mod, mul, neg
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.term import INT, Term, Value

_MAX_PLACES = 60
_MAX_NESTING = 60
_INPUT_PLACES = 3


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


def _fixed(value: Value) -> Fixed | None:
    if (
        type(value) is Decimal
        and value.is_finite()
        and abs(exponent := int(value.as_tuple().exponent)) < _MAX_PLACES
    ):
        places = max(-exponent, 0)
        top, bottom = value.as_integer_ratio()
        return Fixed(top * 10**places // bottom, places)
    if as_int(value) is not None:
        return Fixed(as_int(value), 0)
    return value if type(value) is Fixed else None


def _result(svm: SVM, count: Value, places: int, host: Any, *operands: Value) -> Fixed | None:
    """The result of an exact operation, or `None` where the context would round it."""
    context, result = decimal.getcontext(), Fixed(count, places, host, operands)
    if context.traps[decimal.Inexact] or context.traps[decimal.Rounded] or result.nesting > _MAX_NESTING:
        return None
    limit = 10**context.prec
    return (
        result
        if places < _MAX_PLACES and svm.decide(and_(lt(count, limit), gt(count, -limit)), "check")
        else None
    )


@model_or_host(Decimal)
def _new(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    number = _fixed(args[0]) if len(args) == 1 and not kwargs else None
    return number and Fixed(number.count, number.places, Decimal, args)


def _sum(svm: SVM, left: Fixed, right: Fixed, sign: int = 1) -> Any:
    places = max(left.places, right.places)
    return add(left.at(places), mul(right.at(places), sign)), places


def _quotient(svm: SVM, left: Fixed, right: Fixed) -> Any:
    if svm.decide(eq(right.count, 0), "check") or type(divisor := svm.known(right.count)) is Term:
        return None
    extra = next((digits for digits in range(_MAX_PLACES) if 10**digits % divisor == 0), None)
    return (
        None
        if extra is None
        else (mul(left.count, 10 ** (extra + right.places) // divisor), left.places + extra)
    )


def _whole_division(svm: SVM, left: Fixed, right: Fixed, is_remainder: bool = False) -> Any:
    places = max(left.places, right.places)
    ours, theirs = left.at(places), right.at(places)
    if svm.decide(or_(eq(theirs, 0), ge(absolute(ours), 10 ** decimal.getcontext().prec)), "check"):
        return None
    return (integers.rem(ours, theirs), places) if is_remainder else (integers.quot(ours, theirs), 0)


def _model_operator(name: str, compute: Callable[[SVM, Fixed, Fixed], Any]) -> None:
    def apply(svm: SVM, left: Value, right: Value, /) -> Value:
        ours, theirs = _fixed(left), _fixed(right)
        exact = compute(svm, ours, theirs) if ours and theirs else None
        return exact and _result(svm, exact[0], exact[1], lambda a, b: host(Decimal(a), b), left, right)

    host = getattr(Decimal, f"__{name}__")
    model_or_host(host)(apply)
    model_or_host(methods(Decimal, f"__r{name}__"))(lambda svm, right, left, /: apply(svm, left, right))


_model_operator("add", _sum)
_model_operator("sub", lambda svm, left, right: _sum(svm, left, right, -1))
_model_operator("mul", lambda svm, left, right: (mul(left.count, right.count), left.places + right.places))
_model_operator("truediv", _quotient)
_model_operator("floordiv", _whole_division)
_model_operator("mod", lambda svm, left, right: _whole_division(svm, left, right, is_remainder=True))


def _comparison(compare: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def run(svm: SVM, left: Value, right: Value, /) -> Value:
        ours, theirs = _fixed(left), _fixed(right)
        if ours is None or theirs is None:
            return None
        places = max(ours.places, theirs.places)
        return compare(ours.at(places), theirs.at(places))

    return run


for _name, _compare in ints.COMPARISONS.items():
    model_or_host(methods(Decimal, f"__{_name}__"))(_comparison(_compare))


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
    count = _rounded(self, places, rounding) if 0 <= places < _MAX_PLACES else None
    return None if count is None else _result(svm, count, places, Decimal.quantize, self, exp, rounding)


@model_or_host(methods(Decimal, "__round__"))
def _round(svm: SVM, self: Value, digits: Value = None, /) -> Value:
    if digits is None:
        return _rounded(self, 0, decimal.ROUND_HALF_EVEN)
    return (
        _quantize(svm, self, Decimal(f"1e{-digits}"))
        if type(digits) is int and 0 <= digits < _MAX_PLACES
        else None
    )


_ROUNDINGS = [getattr(decimal, name) for name in dir(decimal) if name.startswith("ROUND_")]
_UNARY: dict[str, Callable[[SVM, Fixed], Value]] = {
    "__neg__": lambda svm, self: _result(svm, neg(self.count), self.places, Decimal.__neg__, self),
    "__abs__": lambda svm, self: _result(svm, absolute(self.count), self.places, Decimal.__abs__, self),
    "__bool__": lambda svm, self: not_(eq(self.count, 0)),
    "__int__": lambda svm, self: _rounded(self, 0, decimal.ROUND_DOWN),
    "__trunc__": lambda svm, self: _rounded(self, 0, decimal.ROUND_DOWN),
    "__floor__": lambda svm, self: _rounded(self, 0, decimal.ROUND_FLOOR),
    "__ceil__": lambda svm, self: _rounded(self, 0, decimal.ROUND_CEILING),
    "is_zero": lambda svm, self: eq(self.count, 0),
    "is_finite": lambda svm, self: True,
    "is_nan": lambda svm, self: False,
    "is_infinite": lambda svm, self: False,
}
for _name, _run in _UNARY.items():
    model_or_host(methods(Decimal, _name))(_run)
model_text(methods(Decimal, "__str__", "__repr__", "__format__"))


def _input(count: int) -> Decimal:
    places = _INPUT_PLACES
    while places and count % 10 == 0:
        count, places = count // 10, places - 1
    return Decimal(f"{count}e-{places}")


class _DecimalShape(Shape):
    name, classes = "Decimal", (Decimal,)

    def _count(self, place: Place) -> Term:
        return place.within(f"int($ * {10**_INPUT_PLACES})").atom(INT, -(10**15), 10**15)

    def create(self, svm: SVM, place: Place) -> Value:
        svm.mark(f"a Decimal input was tried only up to 10**12, with {_INPUT_PLACES} decimal places")
        return Fixed(self._count(place), _INPUT_PLACES, _input, (self._count(place),))

    def example(self, view: View, place: Place) -> Any:
        return _input(view.evaluate(self._count(place)))

    def entries(self, place: Place, host: Any) -> Entries:
        yield self._count(place), int(host * 10**_INPUT_PLACES)


shape_of(Decimal)(lambda cls: _DecimalShape())
