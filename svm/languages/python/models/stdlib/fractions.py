"""`Fraction`. Its common methods need no lowest terms; the VM runs the others from their source."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from svm.languages.python.models.stdlib.fallbacks import short_cut, source_of, stored_slot
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.ratios import Ratio, as_ratio, fraction_of
from svm.languages.python.runtime.calls import call, construct
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, model, primitive
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import padding, text
from svm.languages.python.values import ints
from svm.languages.python.values.base import is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.instances import built_as
from svm.languages.python.values.shapes import NEWER_SHAPES, Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import absolute, add, eq, floordiv, lt, mod, mul, ne, neg, quot, sub
from svm.terms.logic import and_, implies, or_
from svm.terms.term import INT, Term, Value
from svm.terms.theories import opaque

_OWN = vars(Fraction)
_SMALL_PRIMES = (2, 3, 5, 7)
_common_divisor = opaque("gcd", math.gcd, INT, 0)


def _quotient(svm: SVM, left: Ratio, right: Ratio) -> Value:
    if svm.decide(eq(right.top, 0), "check"):
        throw(svm, ZeroDivisionError, "Fraction(_, 0)")
    top, bottom = mul(left.top, right.bottom), mul(left.bottom, right.top)
    return fraction_of(neg(top), neg(bottom)) if svm.decide(lt(right.top, 0)) else fraction_of(top, bottom)


@model(Fraction)
def _new(svm: SVM, *args: Value, **kwargs: Value) -> ValueOrCall:
    if is_plain((*args, *kwargs.values())) and not any(
        type(arg) is str and "e" in arg.lower() for arg in args
    ):
        return host_call(svm, Fraction, *args, **kwargs)
    top, bottom = map(as_ratio, (*args, 1)[:2]) if len(args) in (1, 2) and not kwargs else (None, None)
    return _quotient(svm, top, bottom) if top and bottom else construct(svm, Fraction, args, kwargs)


def _on_ratios(name: str, run: Callable[..., Value]) -> None:
    @short_cut(_OWN[name])
    def apply(svm: SVM, *args: Value) -> Value:
        ratios = [as_ratio(arg) for arg in args]
        return run(svm, *ratios) if all(ratios) and Fraction in map(type_of, args) else None


def _crossed(left: Ratio, right: Ratio) -> tuple[Value, Value]:
    """The two numerators over the product of the denominators."""
    return mul(left.top, right.bottom), mul(right.top, left.bottom)


_OPERATIONS: dict[str, Callable[..., Value]] = {
    "_add": lambda svm, a, b: fraction_of(add(*_crossed(a, b)), mul(a.bottom, b.bottom)),
    "_sub": lambda svm, a, b: fraction_of(sub(*_crossed(a, b)), mul(a.bottom, b.bottom)),
    "_mul": lambda svm, a, b: fraction_of(mul(a.top, b.top), mul(a.bottom, b.bottom)),
    "_div": _quotient,
    "_floordiv": lambda svm, a, b: ints.OPERATORS["floordiv"](svm, *_crossed(a, b)),
    "_mod": lambda svm, a, b: fraction_of(
        ints.OPERATORS["mod"](svm, *_crossed(a, b)), mul(a.bottom, b.bottom)
    ),
    "__neg__": lambda svm, a: fraction_of(neg(a.top), a.bottom),
    "__abs__": lambda svm, a: fraction_of(absolute(a.top), a.bottom),
    "__bool__": lambda svm, a: ne(a.top, 0),
    "__trunc__": lambda svm, a: quot(a.top, a.bottom),
    "__floor__": lambda svm, a: floordiv(a.top, a.bottom),
    "__ceil__": lambda svm, a: neg(floordiv(neg(a.top), a.bottom)),
}
for _name, _run in _OPERATIONS.items():
    _on_ratios(_name, _run)


@short_cut(Fraction.__float__)
def _to_float(svm: SVM, self: Value) -> Value:
    return operations.divide_ints(svm, self.top, self.bottom) if type(self) is Ratio else None


_ORDERS = {getattr(operator, name): compare for name, compare in ints.COMPARISONS.items()}


@short_cut(_OWN["_richcmp"])
def _compare(svm: SVM, left: Value, right: Value, order: Any) -> Value:
    if type(right) is float and math.isfinite(right):
        right = Fraction(right)
    ours, theirs = as_ratio(left), as_ratio(right)
    return _ORDERS[order](*_crossed(ours, theirs)) if ours and theirs and order in _ORDERS else None


_compared, _equal_by_source = primitive(_compare), source_of(Fraction.__eq__)


@interpreted_model(Fraction.__eq__)
def _equal(a: Any, b: Any) -> Any:
    """This is interpreted since the source may give `NotImplemented`, which an operator must get to see."""
    same = _compared(a, b, operator.eq)
    return _equal_by_source(a, b) if same is None else same


def _lowest_terms(svm: SVM, ratio: Ratio) -> tuple[Value, Value]:
    top, bottom = svm.known(ratio.top), svm.known(ratio.bottom)
    if not ratio.is_input:
        divisor = call(svm, math.gcd, (top, bottom))
        return floordiv(top, divisor), floordiv(bottom, divisor)
    # The path has so far asked only about the input's value, which it also has in lowest terms.
    hints = [or_(ne(mod(top, prime), 0), ne(mod(bottom, prime), 0)) for prime in _SMALL_PRIMES]
    hints.append(implies(eq(top, 0), eq(bottom, 1)))
    svm.assume(and_(eq(_common_divisor(top, bottom), 1), *hints), "input")
    return top, bottom


def _model_slot(name: str, position: int) -> None:
    @model(_OWN[name])
    def read(svm: SVM, self: Value) -> Value:
        return (
            _lowest_terms(svm, self)[position] if type(self) is Ratio else stored_slot(svm, _OWN[name], self)
        )


_model_slot("_numerator", 0)
_model_slot("_denominator", 1)


def _model_printing(name: str, pattern: str) -> None:
    source = source_of(_OWN[name])

    @short_cut(_OWN[name])
    def printed(svm: SVM, self: Value) -> Value:
        """The text is put off, so that a message does not ask for lowest terms."""
        if type(self) is not Ratio:
            return None

        def spell(top: int, bottom: int) -> Any:
            return source(Fraction(top, bottom))

        def compute(svm: SVM) -> Seq:
            top, bottom = _lowest_terms(svm, self)
            is_whole = name == "__str__" and svm.decide(eq(bottom, 1))
            before, between, after = ("", "", "") if is_whole else pattern.split("{}")
            parts = [before, _digits(svm, top), between, "" if is_whole else _digits(svm, bottom), after]
            return text.codes(svm, text.concat(svm, str, parts))

        return text.Later(str, compute, spell, (self.top, self.bottom), "str(Fraction({}, {}))", filled=True)


def _digits(svm: SVM, number: Value) -> Value:
    return padding.format_int(svm, number, "") if type(number) is Term else str(number)


_model_printing("__str__", "{}/{}")
_model_printing("__repr__", "Fraction({}, {})")


class _FractionShape(Shape):
    name, classes = "Fraction", (Fraction,)

    def _atoms(self, place: Place) -> tuple[Term, Term]:
        return place.field("numerator").atom(INT), place.field("denominator").atom(INT, 1)

    def value(self, place: Place) -> Value:
        return Ratio(*self._atoms(place), is_input=True)

    def create(self, svm: SVM, place: Place) -> Value:
        return self.value(place)

    def example(self, view: View, place: Place) -> Any:
        return Fraction(*map(view.evaluate, self._atoms(place)))

    def entries(self, place: Place, host: Any) -> Entries:
        if (number := built_as(Fraction, host)) is not None:
            yield from zip(self._atoms(place), number.as_integer_ratio(), strict=True)


NEWER_SHAPES[Fraction] = _FractionShape()
