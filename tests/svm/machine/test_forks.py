"""The restart rule, undecided and dead sides, and pins."""

import itertools
import math

import pytest

from svm.machine.memory import slot
from svm.machine.state import SymbolicExecutionState
from svm.machine.svm import holds_value
from svm.machine.walks import explore, follow
from svm.terms.integers import add, eq, gt, lt, mod
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.term import FLOAT, INT, symbol
from tests.svm.machine.toy import MuteSolver, X, Y, doing, function, leaves, op, results, start, when

COUNT = slot("count", 0)


def count(svm):
    svm.set(COUNT, svm.get(COUNT) + 1)
    return svm.get(COUNT)


def holds(state, x, y=0):
    model = Model().assign_all([(("x",), x), (("y",), y)])
    return all(model.evaluate(constraint.term) for constraint in state.path.constraints())


def test_a_fork_undoes_the_writes_of_its_own_instruction_only():
    def write_then_fork(svm, box):
        svm.store(box, svm.load(box) + 1)
        made = count(svm), svm.allocate("new", None).address
        return svm.decide(gt(X, 1)), *made, svm.load(box)

    def write(builder):
        op(builder, count)
        return op(builder, write_then_fork, op(builder, lambda svm: svm.allocate("box", 10)))

    assert results(function(write)) == [(False, 2, 2, 11), (True, 2, 2, 11)]


def test_a_branch_that_forks_keeps_the_writes_before_it():
    def write(builder):
        op(builder, count)
        when(builder, gt(X, 1), lambda: op(builder, count))
        return op(builder, count)

    assert results(function(write)) == [2, 3]


def test_a_restart_repeats_earlier_answers_so_each_input_takes_one_path():
    questions = gt(X, 1), lt(X, Y), eq(mod(add(X, Y), 2), 0), gt(X, 0)
    ended = leaves(doing(lambda svm: [svm.decide(question) for question in questions]))
    for x, y in itertools.product(range(4), repeat=2):
        answers = [state.outcome.value for state in ended if holds(state, x, y)]
        assert answers == [[x > 1, x < y, (x + y) % 2 == 0, x > 0]]
    for state in ended:
        assert state.outcome.value == list(map(state.path.model.evaluate, questions))


def test_a_restart_gives_fresh_unknowns_the_same_names():
    def draw(svm):
        first = svm.fresh("draw", INT)
        svm.decide(gt(first, 0))
        return first.op.name, svm.fresh("draw", INT).op.name, svm.fresh("other", INT).op.name

    assert results(doing(draw)) == [("draw#1", "draw#2", "other#1")] * 2


def test_the_first_successor_is_the_models_and_the_parent_is_unchanged():
    traverser, parent = start(doing(lambda svm: (count(svm), svm.decide(gt(X, 1)))))
    for _ in range(2):
        ours, theirs = traverser.traverse(parent)
        assert ours.path.model is parent.path.model and theirs.path.model.evaluate(X) > 1
        assert (ours.trail.side, ours.trail.condition) == (False, not_(gt(X, 1)))
        assert (theirs.trail.side, theirs.trail.condition) == (True, gt(X, 1))
        assert (parent.depth, ours.depth, parent.memory.get(COUNT)) == (0, 1, 0)


def test_choose_gives_each_option_once():
    assert results(doing(lambda svm: (svm.choose(3), svm.choose(2)))) == list(
        itertools.product(range(3), range(2))
    )


def test_a_check_fails_only_where_it_does_not_hold():
    ended = leaves(doing(lambda svm: svm.check(lt(X, 3), "too-big")))
    assert [(state.outcome.ending, state.outcome.kind) for state in ended] == [
        ("returned", None),
        ("failed", "too-big"),
    ]
    assert ended[1].path.model.evaluate(X) == 3


def test_an_impossible_assumption_drops_the_path():
    (state,) = leaves(doing(lambda svm: (svm.assume(gt(X, Y)), svm.assume(gt(Y, X)))))
    assert state.outcome.ending == "dropped"


def test_an_undecided_side_is_a_leaf_that_a_retry_takes_up():
    solver = MuteSolver()
    traverser, state = start(doing(lambda svm: (count(svm), svm.decide(gt(X, 1)))), solver)
    _, undecided = traverser.traverse(state)
    assert undecided.outcome.is_cut("solver") and undecided.refused.term is gt(X, 1)
    assert not undecided.path.constraints()
    assert traverser.retry(undecided) is undecided
    solver.is_mute = False
    (end,) = explore(traverser, traverser.retry(undecided))
    assert (end.outcome.value, end.depth) == ((1, True), 1)
    assert end.path.model.evaluate(X) > 1


def test_a_retry_can_find_an_undecided_side_dead():
    solver = MuteSolver()
    traverser, state = start(doing(lambda svm: svm.decide(eq(mod(add(X, X), 4), 1))), solver)
    _, undecided = traverser.traverse(state)
    solver.is_mute = False
    assert traverser.retry(undecided).outcome.ending == "dead"


def test_a_solver_cut_rolls_back_so_that_a_retry_writes_once():
    solver = MuteSolver()
    traverser, state = start(doing(lambda svm: (count(svm), svm.assume(gt(X, 1)))), solver)
    (cut,) = traverser.traverse(state)
    assert cut.outcome.is_cut("solver") and cut.memory.get(COUNT) == 0
    solver.is_mute = False
    (end,) = explore(traverser, traverser.retry(cut))
    assert end.outcome.value == (1, None)


def nested_branches(builder):
    when(
        builder, gt(X, 1), lambda: when(builder, gt(X, 0), lambda: builder.return_(builder.constant("inner")))
    )
    return builder.constant("outer")


def test_a_dead_side_is_a_leaf_only_on_request():
    assert results(function(nested_branches)) == ["inner", "outer"]
    assert results(function(nested_branches, hidden=True), keep_dead=True) == ["inner", "outer"]
    outer, dead, inner = leaves(function(nested_branches), keep_dead=True)
    assert (outer.outcome.value, dead.outcome.ending, inner.outcome.value) == ("outer", "dead", "inner")
    assert dead.refused.term is not_(gt(X, 0))
    assert dead.trail is inner.trail and inner.depth == 1


def test_pins_try_every_value_once():
    assert results(doing(lambda svm: svm.pin(add(X, Y)))) == list(range(7))


def test_pin_first_repeats_an_earlier_runs_forks():
    traverser, first = start(doing(lambda svm: svm.pin(X)))
    deepest = max(explore(traverser, first), key=lambda state: state.depth)
    assert deepest.depth == 3
    state = first.went_on(first.path.with_model(deepest.path.model), None)
    assert list(follow(traverser, state))[-1].depth == 1
    for choice in deepest.trail.trail():
        state = traverser.traverse(state, pin_first=choice.pinned)[0]
        assert isinstance(state, SymbolicExecutionState)
        assert (state.trail.condition, state.trail.pinned) == (choice.condition, choice.pinned)
    assert traverser.traverse(state)[0].outcome.value == deepest.outcome.value


@pytest.mark.parametrize("value", [0.0, -0.0, math.nan, 1.5])
def test_a_pinned_float_is_told_from_its_look_alikes(value):
    unknown = symbol("f", FLOAT)()
    for other in (0.0, -0.0, math.nan, 1.5):
        model = Model().assign(("f",), other)
        assert model.evaluate(holds_value(unknown, value)) == (repr(other) == repr(value))


@pytest.mark.parametrize(("assumed", "marks"), [(gt(X, 1), ("gave up",)), (gt(X, 2), ())])
def test_settling_marks_the_path_only_if_it_gives_values_up(assumed, marks):
    (state,) = leaves(doing(lambda svm: (svm.assume(assumed), svm.settle(X, "gave up"))[1]))
    assert state.marks == marks
    assert [x for x in range(4) if holds(state, x)] == [state.outcome.value]
