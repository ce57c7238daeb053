"""Interval reasoning on floats must never refute claims that some concrete values satisfy."""

import math
import random
import sys

from svm.solver.path import PathConstraint
from svm.solver.stages.float_intervals import refutes
from svm.terms import floats, integers, logic
from svm.terms.model import Model
from svm.terms.term import FLOAT, Term, symbol

A, B = symbol("a", FLOAT)(), symbol("b", FLOAT)()
VALUES = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    2.5,
    -7.0,
    5e-324,
    1e200,
    sys.float_info.max,
    math.inf,
    -math.inf,
    math.nan,
]
UNARY = [
    floats.neg,
    floats.absolute,
    floats.sqrt,
    floats.floor,
    floats.nearest,
    lambda x: floats.from_int(floats.to_int(x)),
]
BINARY = [floats.add, floats.sub, floats.mul, floats.div, lambda x, y: logic.ite(floats.lt(x, y), x, y)]


def number(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice([A, B, rng.choice(VALUES)])
    if rng.random() < 0.3:
        return rng.choice(UNARY)(number(rng, depth - 1))
    return rng.choice(BINARY)(number(rng, depth - 1), number(rng, depth - 1))


def condition(rng):
    if rng.random() < 0.3:
        tests = [floats.is_nan, floats.is_inf, floats.sign_bit, lambda x: integers.lt(floats.to_int(x), 1)]
        return rng.choice(tests)(number(rng, 2))
    return rng.choice([floats.lt, floats.le, floats.eq])(number(rng, 2), number(rng, 0))


def claims_of(*conditions):
    path, changed = PathConstraint.empty(Model()).suppose(logic.and_(*conditions))
    return path.slice(changed)


def test_satisfied_claims_are_never_refuted():
    rng = random.Random(3)
    for _ in range(1500):
        model = Model().assign_all([(("a",), rng.choice(VALUES)), (("b",), rng.choice(VALUES))])
        terms = [term for term in (condition(rng) for _ in range(14)) if type(term) is Term]
        true = [term if model.evaluate(term) else logic.not_(term) for term in terms]
        assert not refutes(claims_of(*true)), (true, model.entries)


def test_bounded_arithmetic_is_refuted():
    bounded = floats.le(0.0, A), floats.le(A, 100.0)
    scaled = floats.div(floats.mul(A, 3.0), 100.0)
    for impossible in (floats.is_nan(scaled), floats.lt(3.0, scaled), integers.gt(floats.to_int(scaled), 3)):
        assert refutes(claims_of(*bounded, impossible))
