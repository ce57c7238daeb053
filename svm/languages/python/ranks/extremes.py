"""The values that make a failure `extreme`."""

from __future__ import annotations

import math

from svm.languages.python.host.graph import Node
from svm.terms import floats, integers
from svm.terms.logic import and_, not_
from svm.terms.rangeset import RangeSet
from svm.terms.term import FLOAT, INT, Term, Value

_LARGEST_FLOAT, _SMALLEST_FLOAT = 1e300, 1e-300
_USUAL_YEARS = range(100, 9900)
_LARGEST_INT, _MOST_DAYS = 2**63, 10**6


def is_ordinary(unknown: Term) -> Value:
    """What `extreme_in` asks of a witness, as a condition on one of its unknowns."""
    name = getattr(unknown.op, "name", "")
    if unknown.sort is FLOAT:
        size = floats.absolute(unknown)
        is_tiny = and_(floats.lt(0.0, size), floats.lt(size, _SMALLEST_FLOAT))
        return and_(floats.le(size, _LARGEST_FLOAT), not_(is_tiny))
    if unknown.sort is not INT:
        return True
    if name.startswith("ord("):
        return integers.member(unknown, ~(RangeSet.of([0]) | RangeSet.between(0xD800, 0xDFFF)))
    if name.endswith(".year"):
        return integers.member(unknown, RangeSet.between(_USUAL_YEARS[0], _USUAL_YEARS[-1]))
    largest = _MOST_DAYS if name.endswith(".days") else _LARGEST_INT
    return integers.member(unknown, RangeSet.between(-largest, largest))


def extreme_in(node: Node) -> str | None:
    """What is extreme about one value of a witness, if anything."""
    match node:
        case {"_": "int", "value": text} if not abs(int(text, 0)) <= _LARGEST_INT:
            return "an integer beyond 2**63"
        case {"_": "float", "value": text} if _is_extreme(float(text)):
            return f"the float {text}"
        case {"_": "str", "value": text} if any("\ud800" <= char <= "\udfff" for char in text):
            return "a lone surrogate"
        case {"_": "str", "value": text} if "\0" in text:
            return "a NUL character"
        case {"class": {"name": "date" | "datetime"}, "args": [{"_": "int", "value": year}, *_]}:
            return None if int(year, 0) in _USUAL_YEARS else f"a date in the year {year}"
        case {"class": {"name": "timedelta"}, "kwargs": {"days": {"value": days}}} if (
            abs(int(days, 0)) > _MOST_DAYS
        ):
            return "a timedelta of thousands of years"
        case {"class": {"name": "Decimal"}, "args": [{"_": "str", "value": text}]} if (
            text.lower().lstrip("-s").startswith(("nan", "inf"))
        ):
            return f"the Decimal {text}"
    return None


def _is_extreme(number: float) -> bool:
    return math.isnan(number) or abs(number) > _LARGEST_FLOAT or 0 < abs(number) < _SMALLEST_FLOAT
