"""However a term is rewritten as it is built, it must mean what plain Python computes."""

import itertools
import random

import pytest

from svm.terms import bits, integers, intervals, logic
from svm.terms.model import Model
from svm.terms.term import INT, MAX_INTEGER_BITS, TooLargeError, symbol
from tests.svm.terms.expressions import (
    COMPARISONS,
    OTHER_NUMBERS,
    POINTS,
    PYTHON_NUMBERS,
    UNKNOWNS,
    expression,
    models,
)

X, Y, Z = UNKNOWNS


@pytest.mark.parametrize("kind", "nc")
@pytest.mark.parametrize("seed", range(2))
def test_a_term_has_pythons_value_within_its_bounds(seed, kind):
    chance, grid = random.Random(seed), models()
    for _ in range(250):
        term, values = expression(chance, kind, 3)
        assert [model.evaluate(term) for model in grid] == values, term
        if kind == "n":
            lo, hi = intervals.static(term)
            assert (lo is None or lo <= min(values)) and (hi is None or max(values) <= hi), term


@pytest.mark.parametrize("unknown", [X, Y], ids=repr)
def test_each_pair_of_operators_with_constants(unknown):
    """Most rewrites look at one operator inside another, which random terms seldom line up."""
    domain = range(unknown.lo, unknown.hi + 1)
    grid = [Model().assign((unknown.op.name,), value) for value in domain]

    def with_constants(rows):
        for build, compute, kinds in rows:
            for constants in {"n": [()], "nn": [(-2,), (-1,), (3,), (4,)]}.get(kinds, []):
                yield build, compute, constants

    numbers = list(with_constants(PYTHON_NUMBERS + OTHER_NUMBERS))
    for inner, outer in itertools.product(numbers, numbers + list(with_constants(COMPARISONS))):
        term, values = unknown, domain
        for build, compute, constants in (inner, outer):
            term, values = build(term, *constants), [compute(value, *constants) for value in values]
        assert [model.evaluate(term) for model in grid] == values, term


def test_substituting_agrees_with_evaluating():
    chance, grid = random.Random(2), models()
    for _ in range(200):
        term, values = expression(chance, chance.choice("nc"), 3)
        at = chance.randrange(len(POINTS))
        assert grid[at].evaluate(logic.substitute(term, {X: POINTS[at][0]})) == values[at], term
        assert logic.substitute(term, dict(zip(UNKNOWNS, POINTS[at], strict=True))) == values[at], term


def test_exactly_one_case_of_a_conditional_holds():
    chance, grid = random.Random(3), models()
    for _ in range(20):
        term = 0
        for _ in range(4):
            term = logic.ite(
                expression(chance, "c", 0)[0],
                term,
                chance.choice([1, 2, X, logic.ite(integers.lt(Z, 1), term, Y)]),
            )
        cases = logic.split_cases(term)
        for model in grid:
            assert [model.evaluate(leaf) for guard, leaf in cases if model.evaluate(guard)] == [
                model.evaluate(term)
            ]


def test_a_long_sum_keeps_every_summand():
    items, total = symbol("items[{0}]", INT), 0
    for index in range(200):
        total = integers.add(total, integers.mul(items(index), index))
    model = Model().assign_all((("items[{0}]", index), index - 7) for index in range(200))
    assert model.evaluate(total) == sum(index * (index - 7) for index in range(200))


@pytest.mark.parametrize("count", [0, 3, 4, 100])
def test_a_quantifier_means_all_its_instances(count):
    index, model = logic.bound_index("i"), Model().assign(("z",), count)
    for size in (count, Z):
        assert model.evaluate(logic.forall(index, size, integers.ne(index, 3))) == (3 not in range(count))


def test_what_is_plain_is_folded():
    assert integers.sub(integers.add(X, 3), X) == 3
    assert integers.eq(integers.mul(Z, 2), 5) is False
    assert integers.ge(Y, 0) is True
    assert integers.lt(integers.mul(Z, 2), 6) is integers.lt(Z, 3)
    assert logic.and_(integers.lt(Z, 0), integers.ge(Z, 0)) is False
    assert bits.bxor(bits.bxor(X, Z), Z) is X
    assert bits.wrap(Y, 8, False) is Y


def test_an_integer_that_is_too_large_is_refused():
    with pytest.raises(TooLargeError):
        bits.shl(Z, MAX_INTEGER_BITS + 1)
    with pytest.raises(TooLargeError):
        integers.mul(1 << MAX_INTEGER_BITS, 2)
