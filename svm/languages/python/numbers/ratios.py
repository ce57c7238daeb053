"""Fractions as two integers that need not be in lowest terms, since a solver is poor at common divisors."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from svm.languages.python.values.base import Symbolic, as_int
from svm.languages.python.values.views import View
from svm.terms.term import Term, Value


class Ratio(Symbolic):
    """The number `top / bottom`, where `bottom` is positive."""

    type = Fraction

    def __init__(self, top: Value, bottom: Value, is_input: bool = False) -> None:
        self.top, self.bottom, self.is_input = top, bottom, is_input

    def concrete(self, view: View, cls: Any) -> Fraction:
        return Fraction(view.evaluate(self.top), view.evaluate(self.bottom))

    def describe(self, view: View, cls: Any) -> str:
        return f"Fraction({view.describe(self.top)}, {view.describe(self.bottom)})"


def as_ratio(value: Value) -> Ratio | None:
    """A forced int, bool or Fraction. A subclass may have a numerator of its own, and so gives `None`."""
    if type(value) is Fraction:
        return Ratio(value.numerator, value.denominator)
    if type(value) in (int, bool, Term) and as_int(value) is not None:
        return Ratio(as_int(value), 1)
    return value if type(value) is Ratio else None


def fraction_of(top: Value, bottom: Value) -> Value:
    return Ratio(top, bottom) if Term in (type(top), type(bottom)) else Fraction(top, bottom)
