"""`complex`, as two floats. Of a product or a quotient, the solver knows only when it raises."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.comparing import is_finite
from svm.languages.python.runtime.registry import methods
from svm.languages.python.values.base import Symbolic, type_of
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.shapes import NEWER_SHAPES, Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.logic import and_, implies, not_
from svm.terms.term import FLOAT, Term, Value
from svm.terms.theories import opaque

_KEEPS_REALS = math.copysign(1.0, (complex(0.0, -0.0) + 0.0).imag) < 0
"""From Python 3.14 on, a real operand is not first given an imaginary part of zero."""


class Complex(Symbolic):
    type = complex

    def __init__(self, real: Value, imag: Value) -> None:
        self.real, self.imag = real, imag

    def concrete(self, view: View, cls: Any) -> complex:
        return complex(view.evaluate(self.real), view.evaluate(self.imag))

    def describe(self, view: View, cls: Any) -> str:
        return f"complex({view.describe(self.real)}, {view.describe(self.imag)})"


def _is_real(value: Value) -> bool:
    return type_of(value) in (int, bool, float)


def _parts(svm: SVM, value: Value) -> tuple[Value, Value]:
    return (operations.real(svm, value), 0.0) if _is_real(value) else (value.real, value.imag)


def _is_zero(svm: SVM, value: Value) -> Value:
    return and_(*[operations.compare(svm, "==", part, 0.0) for part in _parts(svm, value)])


@model_or_host(complex)
def _new(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    if kwargs or len(args) > 2 or not all(map(_is_real, args)):
        return None
    return Complex(*[operations.real(svm, part) for part in (*args, 0.0)[:2]])


def _sum(svm: SVM, left: Value, right: Value, combine: Callable[..., Value] = floats.add) -> Value:
    ours, theirs = _parts(svm, left), _parts(svm, right)
    imag = combine(ours[1], theirs[1])
    if _KEEPS_REALS and _is_real(right):
        imag = ours[1]
    elif _KEEPS_REALS and _is_real(left):
        imag = theirs[1] if combine is floats.add else floats.neg(theirs[1])
    return Complex(combine(ours[0], theirs[0]), imag)


def _by_host(host: Callable[[Any, Any], complex]) -> Callable[[SVM, Value, Value], Value]:
    """An operation whose rounding and infinities differ between versions and compilers."""

    def evaluate(
        part: int, left_is_real: int, right_is_real: int, a: float, b: float, c: float, d: float
    ) -> float:
        try:
            result = complex(
                host(a if left_is_real else complex(a, b), c if right_is_real else complex(c, d))
            )
        except ZeroDivisionError:
            return math.nan
        return result.imag if part else result.real

    part_of = opaque(f"complex_{host.__name__}", evaluate, FLOAT)

    def run(svm: SVM, left: Value, right: Value) -> Value:
        operands = (int(_is_real(left)), int(_is_real(right)), *_parts(svm, left), *_parts(svm, right))
        if host is operator.truediv and svm.decide(_is_zero(svm, right), "check"):
            host_call(svm, host, 1j, 0j)
        return Complex(part_of(0, *operands), part_of(1, *operands))

    return run


def _model_operator(name: str, run: Callable[[SVM, Value, Value], Value]) -> None:
    def apply(svm: SVM, left: Value, right: Value, /) -> Value:
        if not all(issubclass(type_of(side), int | float | complex) for side in (left, right)):
            return NotImplemented
        is_exact = all(_is_real(side) or type_of(side) is complex for side in (left, right))
        return run(svm, left, right) if is_exact else None

    model_or_host(methods(complex, f"__{name}__"))(apply)
    model_or_host(methods(complex, f"__r{name}__"))(lambda svm, right, left, /: apply(svm, left, right))


def _equal(svm: SVM, left: Value, right: Value) -> Value:
    # An int is compared as it is, since it may be too large for a float.
    real, imag = (operations.number(right), 0.0) if _is_real(right) else _parts(svm, right)
    return and_(
        operations.compare(svm, "==", left.real, real), operations.compare(svm, "==", left.imag, imag)
    )


_model_operator("add", _sum)
_model_operator("sub", lambda svm, left, right: _sum(svm, left, right, floats.sub))
_model_operator("mul", _by_host(operator.mul))
_model_operator("truediv", _by_host(operator.truediv))
_model_operator("eq", _equal)
_model_operator("ne", lambda svm, left, right: not_(_equal(svm, left, right)))
model_or_host(methods(complex, "__lt__", "__le__", "__gt__", "__ge__"))(
    lambda svm, left, right, /: NotImplemented
)

_length = opaque("complex_abs", operations.total(lambda real, imag: abs(complex(real, imag))), FLOAT)


@model_or_host(methods(complex, "__abs__"))
def _absolute(svm: SVM, self: Value, /) -> Value:
    result, finite = _length(self.real, self.imag), and_(is_finite(self.real), is_finite(self.imag))
    sizes = [floats.le(floats.absolute(part), result) for part in (self.real, self.imag)]
    svm.assume(
        and_(implies(finite, and_(*sizes)), implies(_is_zero(svm, self), floats.eq(result, 0.0))), "check"
    )
    if svm.decide(and_(finite, floats.is_inf(result)), "check"):
        host_call(svm, abs, complex(1.7e308, 1.7e308))
    return result


_UNARY: dict[str, Callable[..., Value]] = {
    "real": lambda svm, self, /: self.real,
    "imag": lambda svm, self, /: self.imag,
    "conjugate": lambda svm, self, /: Complex(self.real, floats.neg(self.imag)),
    "__neg__": lambda svm, self, /: Complex(floats.neg(self.real), floats.neg(self.imag)),
    "__pos__": lambda svm, self, /: self,
    "__bool__": lambda svm, self, /: not_(_is_zero(svm, self)),
}


def _model_unary(name: str, run: Callable[..., Value]) -> None:
    model_or_host(methods(complex, name))(
        lambda svm, self, *args, **kwargs: None if args or kwargs else run(svm, self)
    )


for _name, _run in _UNARY.items():
    _model_unary(_name, _run)
model_text(methods(complex, "__repr__", "__format__"))


class _ComplexShape(Shape):
    name, classes = "complex", (complex,)

    def _atoms(self, place: Place) -> tuple[Term, Term]:
        return place.field("real").atom(FLOAT), place.field("imag").atom(FLOAT)

    def create(self, svm: SVM, place: Place) -> Value:
        return Complex(*self._atoms(place))

    def example(self, view: View, place: Place) -> Any:
        return complex(*map(view.evaluate, self._atoms(place)))

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, complex):
            yield from zip(self._atoms(place), (host.real, host.imag), strict=True)


NEWER_SHAPES[complex] = _ComplexShape()
