"""`Decimal` as an input."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from svm.languages.python.numbers.decimals import Fixed
from svm.languages.python.values.instances import built_as
from svm.languages.python.values.shapes import NEWER_SHAPES, Entries, Place, Shape, shape_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import eq, weighted_sum
from svm.terms.term import INT, Term, Value

PLACES, WHOLE_DIGITS = 10, 30
SPECIALS = ("Infinity", "-Infinity", "NaN")
_PER_CENT = 10 ** (PLACES - 2)
_FIRST_PLACES = 3


def _shortest(count: int, places: int) -> Decimal:
    while places and count % 10 == 0:
        count, places = count // 10, places - 1
    return Decimal(f"{count}e-{places}")


def _count_of(number: Decimal, places: int) -> int:
    """The number in units of its last place, which no context rounds; 0 for one that no input can be."""
    if not number.is_finite() or abs(number.adjusted()) > WHOLE_DIGITS:
        return 0
    top, bottom = number.as_integer_ratio()
    return int(top * 10**places // bottom)


class _DecimalShape(Shape):
    """The hundredths and the finer digits are two unknowns, so that an example has few places if it can."""

    name, classes = "Decimal", (Decimal,)
    assumed = (
        f"a Decimal input is an infinity, a quiet NaN with no sign or digits, or below 10**{WHOLE_DIGITS}"
        f" with up to {PLACES} places; it has no positive exponent and no trailing zeros after its point,"
        " and is never -0; two NaNs are never one object",
    )

    def _kind(self, place: Place) -> Term:
        labels = ["$.is_finite()", "$ == Decimal('Infinity')", "$ == Decimal('-Infinity')", "$.is_nan()"]
        return place.choice("kind", labels)

    def _atoms(self, place: Place) -> tuple[Term, Term]:
        most = 10 ** (WHOLE_DIGITS + 2) - 1
        cents = place.within("floor($ * 100)").atom(INT, -most, most)
        return cents, place.within(f"(int($ * 10**{PLACES}) % 10**{PLACES - 2})").atom(INT, 0, _PER_CENT - 1)

    def _count(self, place: Place) -> Value:
        return weighted_sum(zip((_PER_CENT, 1), self._atoms(place), strict=True))

    def create(self, svm: SVM, place: Place) -> Value:
        kind = self._kind(place)
        if svm.decide(eq(kind, 0), "input"):
            return Fixed(self._count(place), PLACES, _shortest, (self._count(place), PLACES))
        return Decimal(next(word for at, word in enumerate(SPECIALS, 1) if svm.decide(eq(kind, at), "input")))

    def example(self, view: View, place: Place) -> Any:
        kind = view.evaluate(self._kind(place))
        return Decimal(SPECIALS[kind - 1]) if kind else _shortest(view.evaluate(self._count(place)), PLACES)

    def entries(self, place: Place, host: Any) -> Entries:
        number = built_as(Decimal, host)
        if number is not None:
            yield self._kind(place), SPECIALS.index(str(number)) + 1 if str(number) in SPECIALS else 0
            yield from zip(self._atoms(place), divmod(_count_of(number, PLACES), _PER_CENT), strict=True)


class _FirstDecimalShape(Shape):
    """The input of the first edition."""

    name, classes = "Decimal", (Decimal,)

    def _count(self, place: Place) -> Term:
        return place.within(f"int($ * {10**_FIRST_PLACES})").atom(INT, -(10**15), 10**15)

    def create(self, svm: SVM, place: Place) -> Value:
        svm.mark(f"a Decimal input was tried only up to 10**12, with {_FIRST_PLACES} decimal places")
        return Fixed(self._count(place), _FIRST_PLACES, _shortest, (self._count(place), _FIRST_PLACES))

    def example(self, view: View, place: Place) -> Any:
        return _shortest(view.evaluate(self._count(place)), _FIRST_PLACES)

    def entries(self, place: Place, host: Any) -> Entries:
        if (number := built_as(Decimal, host)) is not None:
            yield self._count(place), _count_of(number, _FIRST_PLACES)


shape_of(Decimal)(lambda cls: _FirstDecimalShape())
NEWER_SHAPES[Decimal] = _DecimalShape()
