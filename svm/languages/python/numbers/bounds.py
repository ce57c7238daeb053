"""Cheap bounds of float terms, so that most checks for nan and infinity ask no solver."""

from __future__ import annotations

import itertools
import math

from svm.languages.python.numbers.quotients import as_quotient
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.term import Term, Value

FloatBounds = tuple[float, float] | None
"""Finite bounds; `None` if the value may be nan or infinite."""

_MAX_DEPTH = 12
_RISING = ("ffloor", "fceil", "fround", "fsqrt")


def finite_range(svm: SVM, value: Value, depth: int = 0) -> FloatBounds:
    if type(value) is not Term:
        return (value, value) if math.isfinite(value) else None
    name = value.op.name
    if name == "tofloat":
        lo, hi = svm.bounds(value.args[0])
        return None if lo is None or hi is None else _hull([floats.from_int(lo), floats.from_int(hi)])
    quotient = as_quotient(value)
    if quotient is not None and type(quotient.denominator) is Term:
        size = finite_range(svm, floats.from_int(quotient.numerator))
        return size and _hull([*size, -size[0], -size[1]])
    if depth >= _MAX_DEPTH or name not in (*_RISING, "fneg", "fabs", "fadd", "fsub", "fmul", "fdiv"):
        return None
    operands = []
    for arg in value.args:
        bounds = finite_range(svm, arg, depth + sum(type(other) is Term for other in value.args))
        if bounds is None:
            return None
        operands.append(bounds)
    spans_zero = operands[-1][0] <= 0 <= operands[-1][1]
    if name == "fdiv" and spans_zero:
        return None
    corners = [value.op.evaluate(*corner) for corner in itertools.product(*operands)]
    return _hull([*corners, 0.0] if name == "fabs" and spans_zero else corners)


def _hull(corners: list[float]) -> FloatBounds:
    return (min(corners), max(corners)) if all(map(math.isfinite, corners)) else None
