"""IEEE double precision, rounding to nearest even. No operator raises: languages check first."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from svm.terms.term import BOOL, CONVERTS, FLOAT, FLOATS, INT, Op, Sort, Term, Value, make


def _divide(a: float, b: float) -> float:
    if b != 0:
        return a / b
    return math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1.0, b)


def _integral(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: math.copysign(float(rounding(value)), value) if math.isfinite(value) else value


def _from_int(value: int) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _operator(
    name: str, evaluate: Callable[..., Value], sort: Sort, features: int = 0
) -> Callable[..., Value]:
    op = OPS[name] = Op(name, evaluate, FLOATS | features)

    def build(*args: Value) -> Value:
        return make(op, sort, args) if Term in map(type, args) else evaluate(*args)

    return build


OPS: dict[str, Op] = {}
add = _operator("fadd", operator.add, FLOAT)
sub = _operator("fsub", operator.sub, FLOAT)
mul = _operator("fmul", operator.mul, FLOAT)
div = _operator("fdiv", _divide, FLOAT)
neg = _operator("fneg", operator.neg, FLOAT)
absolute = _operator("fabs", abs, FLOAT)
sqrt = _operator("fsqrt", lambda value: math.sqrt(value) if value >= 0 else math.nan, FLOAT)
floor = _operator("ffloor", _integral(math.floor), FLOAT)
ceil = _operator("fceil", _integral(math.ceil), FLOAT)
nearest = _operator("fround", _integral(round), FLOAT)
lt = _operator("flt", operator.lt, BOOL)
le = _operator("fle", operator.le, BOOL)
eq = _operator("feq", operator.eq, BOOL)
is_nan = _operator("isnan", math.isnan, BOOL)
is_inf = _operator("isinf", math.isinf, BOOL)
sign_bit = _operator("signbit", lambda value: value == value and math.copysign(1.0, value) < 0, BOOL)
"""True below zero and for -0.0; false for nan, whose sign is not modelled."""
from_int = _operator("tofloat", _from_int, FLOAT, CONVERTS)
to_int = _operator("truncate", lambda value: int(value) if math.isfinite(value) else 0, INT, CONVERTS)
