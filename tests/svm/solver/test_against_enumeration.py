"""Random conditions over small domains: the chain and each encoding must agree with brute force."""

import itertools
import math
import operator
import random

import pytest
from z3 import z3core

from svm.ir.source import NOWHERE
from svm.solver.answer import UNSAT, Unknown
from svm.solver.chain import Solver
from svm.solver.path import Constraint, ContradictionError, PathConstraint
from svm.solver.queries import extreme, minimal_conflict, shrink
from svm.solver.smt.backend import Backend, Problem
from svm.solver.smt.bitvectors import BitEncoding
from svm.solver.smt.encoding import Encoding
from svm.terms import bits, floats, integers, logic, references
from svm.terms.model import Model
from svm.terms.term import FLOAT, INT, Role, Term, symbol

X, Y = symbol("x", INT, -6, 6)(), symbol("y", INT, -3, 9)()
POINTS = list(itertools.product(range(-6, 7), range(-3, 10)))


def truncated(a, b):
    return int(a / b) if b else 0


ARITHMETIC = [
    (integers.add, operator.add),
    (integers.sub, operator.sub),
    (integers.mul, operator.mul),
    (integers.floordiv, lambda a, b: a // b if b else 0),
    (integers.mod, lambda a, b: a % b if b else a),
    (integers.quot, truncated),
    (integers.rem, lambda a, b: a - b * truncated(a, b)),
    (integers.minimum, min),
    (bits.band, operator.and_),
    (bits.bor, operator.or_),
    (bits.bxor, operator.xor),
    (lambda a, b: bits.shl(a, bits.band(b, 3)), lambda a, b: a << (b & 3)),
    (lambda a, b: bits.shr(a, bits.band(b, 3)), lambda a, b: a >> (b & 3)),
    (lambda a, b: bits.wrap(integers.add(a, b), 3, True), lambda a, b: (a + b + 4) % 8 - 4),
]
RELATIONS = [
    (getattr(integers, name), getattr(operator, name)) for name in ("lt", "le", "gt", "ge", "eq", "ne")
]
JUNCTIONS = [(logic.and_, operator.and_), (logic.or_, operator.or_), (logic.iff, operator.eq)]


def combine(rng, table, left, right):
    build, compute = rng.choice(table)
    return build(left[0], right[0]), [compute(a, b) for a, b in zip(left[1], right[1], strict=True)]


def number(rng, depth):
    if depth and rng.random() < 0.8:
        return combine(rng, ARITHMETIC, number(rng, depth - 1), number(rng, depth - 1))
    constant = rng.randint(-8, 8)
    return rng.choice(
        [(X, [p[0] for p in POINTS]), (Y, [p[1] for p in POINTS]), (constant, [constant] * len(POINTS))]
    )


def condition(rng):
    if rng.random() < 0.25:
        return combine(rng, JUNCTIONS, condition(rng), condition(rng))
    return combine(rng, RELATIONS, number(rng, 2), number(rng, 1))


def point(model):
    return POINTS.index((model.evaluate(X), model.evaluate(Y)))


def path_of(solver, *conditions):
    path = PathConstraint.empty(Model())
    for term in conditions:
        path = path.add(Constraint(term, NOWHERE, "branch"), solver.solve(path, term))
    return path


@pytest.mark.parametrize("seed", range(4))
def test_the_chain_agrees_with_enumeration(seed):
    rng, solver = random.Random(seed), Solver()
    for _ in range(30):
        path, alive = PathConstraint.empty(Model()), set(range(len(POINTS)))
        for _ in range(5):
            term, truths = condition(rng)
            fitting = {index for index in alive if truths[index]}
            answer = solver.solve(path, term)
            assert (answer is UNSAT) == (not fitting), term
            if fitting and type(term) is Term:
                assert point(answer) in fitting, term
                path, alive = path.add(Constraint(term, NOWHERE, "branch"), answer), fitting
                assert path.truth(term) is True
        term, values = number(rng, 2)
        lo, hi = path.bounds(term)
        assert all(lo <= values[index] <= hi for index in alive), term
        assert extreme(solver, path, term, True)[:2] == (max(values[index] for index in alive), True)
        assert point(shrink(solver, path)) in alive


@pytest.mark.parametrize("vectors", [False, True])
def test_each_encoding_agrees_with_enumeration(vectors):
    rng, backend = random.Random(7), Backend()
    for _ in range(150):
        term, truths = condition(rng)
        if type(term) is not Term:
            continue
        try:
            path, changed = PathConstraint.empty(Model()).suppose(term)
        except ContradictionError:
            assert not any(truths)
            continue
        encoding = BitEncoding(backend.context(), path, 8) if vectors else Encoding(backend.context(), path)
        problem = Problem(path, path.slice(changed), effort=10, milliseconds=lambda: 10_000)
        answer = backend.solve_with(encoding, z3core.Z3_mk_simple_solver, problem)
        if isinstance(answer, Unknown):
            assert encoding.abstracted, term
        elif answer is UNSAT:
            assert not any(truths), term
        else:
            assert truths[point(answer)], term


def test_reads_at_equal_indices_are_equal():
    items, solver = symbol("xs[{0}]", INT), Solver()
    path = path_of(solver, integers.eq(items(2), 5), integers.gt(items(X), 7))
    assert solver.solve(path, integers.eq(X, 2)) is UNSAT
    assert solver.solve(path, integers.eq(X, 3)).evaluate(items(3)) > 7


def test_references_alias_only_within_a_family():
    p, q = (references.lazy_reference(name, "Node")() for name in "pq")
    alone, value, solver = references.lazy_reference("r")(), symbol("{0}.value", INT), Solver()
    path = path_of(solver, logic.not_(references.is_null(p)), integers.lt(value(p), value(q)))
    assert solver.solve(path, references.identical(p, q)) is UNSAT
    assert solver.solve(path, references.identical(p, alone)) is UNSAT
    assert references.identical(p, references.Ref(1, "Node")) is False


def test_floats_are_ieee():
    a, solver = symbol("a", FLOAT)(), Solver()
    empty = PathConstraint.empty(Model())
    assert math.isnan(solver.solve(empty, logic.not_(floats.eq(a, a))).evaluate(a))
    path = path_of(solver, floats.le(0.0, a), floats.le(a, 100.0))
    assert solver.solve(path, floats.eq(floats.add(a, 1.0), a)) is UNSAT
    assert solver.solve(path, floats.eq(floats.add(a, 0.25), 12.59375)).evaluate(a) + 0.25 == 12.59375


def test_a_conflict_is_minimal():
    terms = [integers.gt(X, 0), integers.gt(X, 3), integers.ne(Y, 0), integers.lt(X, Y)]
    assert minimal_conflict(Solver(), terms, integers.lt(Y, 5)) == [1, 3]


def test_shrinking_takes_sizes_first():
    size, big, solver = symbol("n", INT, 0, role=Role.SIZE)(), symbol("big", INT)(), Solver()
    model = shrink(solver, path_of(solver, integers.gt(size, 2), integers.ge(integers.add(size, big), 50)))
    assert (model.evaluate(size), model.evaluate(big)) == (3, 47)


def test_bit_tricks_on_a_masked_unbounded_integer():
    word = bits.band(symbol("wide", INT)(), 0xFFFF)

    def swapped(value):
        return bits.band(bits.bor(bits.shl(value, 8), bits.shr(value, 8)), 0xFFFF)

    empty = PathConstraint.empty(Model())
    assert Solver().solve(empty, integers.ne(bits.bxor(swapped(swapped(word)), word), 0)) is UNSAT
    assert Solver().solve(empty, integers.eq(bits.bxor(swapped(word), word), 0x1212)) is not UNSAT
