"""Each stage, alone, against enumeration. It may pass a question on, but must never answer it wrongly."""

import itertools
import random
from collections import Counter

import pytest

from svm.solver.answer import UNSAT
from svm.solver.path import ContradictionError, PathConstraint
from svm.solver.query import Limits, Query
from svm.solver.stages.cases import by_cases
from svm.solver.stages.sweep import by_sweep
from svm.terms.integers import add, eq, from_bool, gt, le, lt, member, mod, ne, weighted_sum
from svm.terms.logic import and_, iff, ite, not_, or_
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, Term, symbol

SMALL = [symbol(name, INT, -1, 3)() for name in "abc"]
FLAGS = [symbol("flag", BOOL)(index) for index in range(10)]


def answer_of(stage, condition):
    if type(condition) is not Term:
        return None
    try:
        return stage(Query(PathConstraint.empty(Model()), condition, Limits()))
    except ContradictionError:
        return None


def models(atoms, values):
    keys = [Model().key(atom) for atom in atoms]
    return [
        Model().assign_all(zip(keys, row, strict=True)) for row in itertools.product(values, repeat=len(keys))
    ]


def tally(stage, conditions, every_model):
    kinds = Counter()
    for condition in conditions:
        answer = answer_of(stage, condition)
        if answer is UNSAT:
            assert not any(model.evaluate(condition) for model in every_model), condition
        elif answer is not None:
            assert answer.evaluate(condition), condition
        kinds["none" if answer is None else "unsat" if answer is UNSAT else "model"] += 1
    return kinds


def formula(rng, depth):
    if depth:
        parts = [formula(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 3))]
        return rng.choice((and_, or_, lambda *parts: not_(and_(*parts))))(*parts)
    one, other = rng.sample(SMALL, 2)
    if rng.random() < 0.3:
        return member(one, RangeSet.of(rng.sample(range(-1, 4), 2)))
    return rng.choice((lt, le, eq, ne))(one, add(rng.choice((other, other, 1)), rng.randint(-1, 1)))


def test_cases_agree_with_enumeration():
    rng = random.Random(1)
    conditions = [and_(*[formula(rng, rng.randrange(3)) for _ in range(5)]) for _ in range(400)]
    kinds = tally(by_cases, conditions, models(SMALL, range(-1, 4)))
    assert kinds["unsat"] > 50 and kinds["model"] > 50


def chain(rng):
    """A few numbers and a boolean, as a loop with merged branches leaves them."""
    count, level, parity = 0, 0, False
    reset = rng.choice((0, 1))
    for flag in FLAGS:
        count = add(count, ite(flag, rng.choice((1, 1, 2)), 0))
        level = ite(flag, add(level, 1), ite(gt(level, 1), add(level, -1), reset))
        parity = ite(flag, not_(parity), parity)
    tests = [eq(count, rng.randrange(14)), eq(level, rng.randrange(6)), iff(parity, eq(mod(count, 2), 1))]
    return and_(*[rng.choice((test, test, not_(test))) for test in tests], rng.choice(FLAGS))


def test_the_sweep_agrees_with_enumeration():
    rng = random.Random(2)
    kinds = tally(by_sweep, [chain(rng) for _ in range(30)], models(FLAGS, (False, True)))
    assert kinds["unsat"] > 3 and kinds["model"] > 3


@pytest.mark.parametrize(("total", "can_hold"), [(40, True), (41, False)])
def test_the_sweep_tries_a_value_for_each_range_and_remainder(total, can_hold):
    items = [symbol("item", INT)(index) for index in range(40)]
    tests = [test for item in items for test in (and_(lt(item, -5), eq(mod(item, 3), 2)), gt(item, -6))]
    odd_ones = weighted_sum((1, from_bool(test)) for test in tests[::2])
    condition = and_(eq(weighted_sum((1, from_bool(test)) for test in tests), total), eq(odd_ones, 17))
    answer = answer_of(by_sweep, condition)
    assert answer.evaluate(condition) if can_hold else answer is UNSAT
