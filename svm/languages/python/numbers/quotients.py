"""The correctly rounded quotient of two integers, as operators that remember those integers.

Comparing or rounding such a quotient can often be said of the integers alone, which spares the solver floats.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from svm.terms import floats
from svm.terms.term import FLOAT, FLOATS, OPAQUE, Op, Term, Value, make


class Quotient(NamedTuple):
    numerator: Value
    denominator: Value


def _divide(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf
    except ZeroDivisionError:
        return math.nan


# The solver encodes this as any division of floats. It is an operator of its own because a division of
# floats made from larger integers is not the rounded quotient of those integers.
_OF_SMALL_INTEGERS = Op("fdiv", floats.OPS["fdiv"].evaluate, FLOATS)
_OF_ANY_INTEGERS = Op("truediv", _divide, OPAQUE)


def small_quotient(numerator: Value, denominator: Value) -> Term:
    """The quotient of two integers that are exactly floats. At least one must be a term."""
    return make(_OF_SMALL_INTEGERS, FLOAT, (floats.from_int(numerator), floats.from_int(denominator)))


def large_quotient(numerator: Value, denominator: Value) -> Term:
    """The quotient of any two integers, once overflow is ruled out. At least one must be a term."""
    return make(_OF_ANY_INTEGERS, FLOAT, (numerator, denominator))


def as_quotient(value: Value) -> Quotient | None:
    """The two integers, if one of the functions above made the value."""
    if type(value) is not Term:
        return None
    if value.op is _OF_ANY_INTEGERS:
        return Quotient(*value.args)
    if value.op is _OF_SMALL_INTEGERS:
        return Quotient(*[side.args[0] if type(side) is Term else int(side) for side in value.args])
    return None
