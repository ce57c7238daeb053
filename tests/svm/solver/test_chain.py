"""Which stage answers what, the limits, and the three kinds of answer."""

import math

import pytest

from svm.ir.source import NOWHERE
from svm.solver.answer import UNSAT, Unknown
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.solver.query import Limits
from svm.terms import floats
from svm.terms.integers import add, eq, gt, lt, mod, mul
from svm.terms.logic import and_
from svm.terms.model import Model
from svm.terms.term import FLOAT, INT, symbol

X, Y, Z = (symbol(name, INT)() for name in "xyz")
DIGIT, F = symbol("digit", INT, 0, 9)(), symbol("f", FLOAT)()
EMPTY = PathConstraint.empty(Model())
CYCLE = and_(lt(X, Y), lt(add(Y, Z), X), lt(0, Z))
ONLY_Z3_SOLVES = and_(
    eq(add(mul(X, 3), mul(Y, 5)), 3 * 181 + 5 * 139), eq(add(mul(X, 7), mul(Y, 2)), 7 * 181 + 2 * 139)
)


def path_of(*conditions):
    path = EMPTY
    for condition in conditions:
        path = path.add(Constraint(condition, NOWHERE, "branch"), Solver().solve(path, condition))
    return path


@pytest.mark.parametrize(
    ("stage", "facts", "condition", "can_hold"),
    [
        ("model", [], lt(X, 1), True),
        ("intervals", [gt(X, 5)], lt(X, 3), False),
        ("intervals", [], and_(gt(X, 5), lt(X, 3)), False),
        ("repair", [gt(X, 5)], gt(Y, X), True),
        ("exhaustion", [], eq(mul(DIGIT, DIGIT), 49), True),
        ("exhaustion", [], eq(mod(mul(DIGIT, DIGIT), 10), 7), False),
        ("intervals", [floats.lt(2.0, F)], floats.lt(floats.mul(F, 3.0), 1.0), False),
        ("guess", [], floats.is_nan(F), True),
        ("cases", [], and_(lt(X, Y), lt(Y, Z), lt(Z, X)), False),
        ("z3", [], CYCLE, False),
        ("z3", [], ONLY_Z3_SOLVES, True),
    ],
    ids=repr,
)
def test_each_stage_answers_what_it_is_meant_for(stage, facts, condition, can_hold):
    solver = Solver()
    answer = solver.solve(path_of(*facts), condition)
    assert solver.answered == {stage: 1}
    assert answer.evaluate(and_(*facts, condition)) if can_hold else answer is UNSAT


def test_the_cache_repeats_z3_and_fits_its_model_to_the_path():
    solver = Solver()
    for digit in (3, 8):
        path = path_of(eq(DIGIT, digit))
        assert solver.solve(path, CYCLE) is UNSAT
        assert solver.solve(path, ONLY_Z3_SOLVES).evaluate(and_(ONLY_Z3_SOLVES, eq(DIGIT, digit)))
    assert solver.answered == {"z3": 2, "cache": 2}


def test_a_constant_needs_no_stage():
    solver = Solver()
    assert solver.solve(EMPTY, True) is EMPTY.model and solver.solve(EMPTY, False) is UNSAT
    assert not solver.answered


def test_limits_nest_and_are_restored_even_by_an_error():
    solver = Solver()
    with solver.limited(deadline=5, effort=2):
        with solver.limited(effort=3):
            assert solver.limits == Limits(deadline=5, effort=3)
        with pytest.raises(KeyError), solver.limited(deadline=0):
            assert solver.limits == Limits(deadline=0, effort=2)
            raise KeyError
        assert solver.limits == Limits(deadline=5, effort=2)
    assert solver.limits == Limits(deadline=math.inf, effort=1)


def test_past_the_deadline_only_z3_stops_and_nothing_is_remembered():
    solver = Solver()
    with solver.limited(deadline=0):
        assert solver.solve(EMPTY, CYCLE) == Unknown("out of time")
        assert solver.solve(EMPTY, gt(X, 5)).evaluate(X) > 5
    assert solver.solve(EMPTY, CYCLE) is UNSAT
    assert solver.answered == {"unknown": 1, "repair": 1, "z3": 1}


def test_an_interrupt_holds_until_it_is_cleared():
    solver = Solver()
    solver.interrupt()
    assert solver.solve(EMPTY, CYCLE) == Unknown("interrupted")
    solver.z3.stopped = False
    assert solver.solve(EMPTY, CYCLE) is UNSAT


def test_a_closed_solver_still_answers():
    solver = Solver()
    assert solver.solve(EMPTY, CYCLE) is UNSAT
    solver.close()
    assert solver.solve(EMPTY, ONLY_Z3_SOLVES).evaluate(ONLY_Z3_SOLVES)


@pytest.mark.parametrize("answer", [UNSAT, Unknown("no reason")], ids=repr)
def test_an_answer_without_a_model_has_no_truth_value(answer):
    with pytest.raises(TypeError, match="no truth value"):
        bool(answer)
