import math
import random
from contextlib import closing

from z3 import z3core

from svm.solver.answer import UNSAT
from svm.solver.path import PathConstraint
from svm.solver.smt.backend import Backend, Problem
from svm.solver.smt.reals import RealEncoding
from svm.terms import floats, integers
from svm.terms.logic import ite
from svm.terms.model import Model
from svm.terms.term import FLOAT, INT, Term, symbol

X, Y, N = symbol("x", FLOAT)(), symbol("y", FLOAT)(), symbol("n", INT)()
VALUES = [
    0.0,
    -0.0,
    1.0,
    0.1,
    -2.5,
    3.0,
    1e16,
    1.7e308,
    -1.7e308,
    5e-324,
    1e-200,
    math.inf,
    -math.inf,
    math.nan,
]
UNARY = [floats.neg, floats.absolute, floats.sqrt, floats.floor, floats.ceil, floats.nearest]
BINARY = [floats.add, floats.sub, floats.mul, floats.div, lambda a, b: ite(floats.lt(X, Y), a, b)]


def is_refuted(claims):
    problem = Problem(PathConstraint.empty(Model()), claims, effort=1, milliseconds=lambda: 300)
    with closing(Backend()) as backend:
        encoding = RealEncoding(backend.context(), problem.path, claims)
        return backend.solve_with(encoding, z3core.Z3_mk_solver, problem) is UNSAT


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([X, Y, floats.from_int(N), rng.choice(VALUES)])
    if rng.random() < 0.3:
        return rng.choice(UNARY)(random_term(rng, depth - 1))
    return rng.choice(BINARY)(random_term(rng, depth - 1), random_term(rng, rng.randrange(depth)))


def test_what_floats_really_do_is_never_refuted(rounds=60):
    rng = random.Random(5)
    for _ in range(rounds):
        values = {
            "x": rng.choice(VALUES),
            "y": rng.choice(VALUES),
            "n": rng.choice([0, -3, 2**53 + 1, 10**400]),
        }
        model = Model().assign_all(((name,), value) for name, value in values.items())
        term = random_term(rng, rng.randrange(1, 3))
        questions = [
            integers.eq(N, values["n"]),
            floats.is_nan(term),
            floats.is_inf(term),
            floats.sign_bit(term),
        ]
        questions += [floats.eq(each, model.evaluate(each)) for each in rng.sample([X, Y], rng.randrange(3))]
        questions += [floats.eq(term, model.evaluate(term)), floats.le(term, X), floats.lt(Y, term)]
        questions.append(integers.eq(floats.to_int(term), model.evaluate(floats.to_int(term))))
        claims = [(each, model.evaluate(each)) for each in questions if type(each) is Term]
        assert not is_refuted(claims), (values, claims)


def test_a_midpoint_is_proved_to_lie_between_its_ends():
    given = [(floats.le(0.0, X), True), (floats.le(X, Y), True), (floats.le(Y, 1000.0), True)]
    assert is_refuted([*given, (floats.le(floats.div(floats.add(X, Y), 2.0), Y), False)])
