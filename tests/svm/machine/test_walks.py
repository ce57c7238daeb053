import pytest

from svm.machine.state import SymbolicExecutionState
from svm.machine.walks import explore, follow
from svm.terms.integers import gt
from svm.terms.model import Model
from tests.svm.machine.toy import X, Y, doing, start

FOUR_PATHS = doing(lambda svm: (svm.decide(gt(X, 1)), svm.decide(gt(Y, 1))))


def is_open(state):
    return isinstance(state, SymbolicExecutionState)


def test_follow_takes_the_path_of_the_states_model():
    traverser, state = start(FOUR_PATHS)
    state = state.went_on(state.path.with_model(Model().assign(("y",), 3)), None)
    states = list(follow(traverser, state))
    assert [(state.depth, is_open(state)) for state in states] == [(1, True), (2, True), (2, False)]
    assert states[-1].outcome.value == (False, True)
    assert list(follow(traverser, states[-1])) == []


def test_breadth_first_starts_with_the_models_path_and_depth_first_ends_with_it():
    in_order = [(False, False), (False, True), (True, False), (True, True)]
    assert [state.outcome.value for state in explore(*start(FOUR_PATHS))] == in_order
    assert [state.outcome.value for state in explore(*start(FOUR_PATHS), depth_first=True)] == in_order[::-1]


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize("max_polls", range(8))
def test_open_states_come_last_and_the_results_cover_every_run(max_polls, depth_first):
    traverser, first = start(FOUR_PATHS)
    states = list(explore(traverser, first, max_polls=max_polls, depth_first=depth_first))
    assert states == sorted(states, key=is_open)
    assert is_open(states[-1]) == (max_polls < 7)
    ended = [end for state in states for end in (explore(traverser, state) if is_open(state) else [state])]
    assert len({state.outcome.value for state in ended}) == len(ended) == 4


def test_past_the_deadline_the_start_comes_back():
    traverser, first = start(FOUR_PATHS)
    assert list(explore(traverser, first, deadline=0)) == [first]


def test_a_state_that_stops_picks_out_is_not_run():
    states = list(explore(*start(FOUR_PATHS), stops=lambda state: state.trail.side))
    assert [(state.depth, is_open(state)) for state in states] == [(1, True), (2, True), (2, False)]
