"""Calls, detours, handlers, line events and the limits on a path."""

import pytest

from svm.errors import InputError
from svm.ir.instructions import Intrinsic
from svm.machine import traverser as traversing
from svm.machine.memory import slot
from svm.machine.signals import Detour, Invoke, Throw
from svm.machine.state import ConcreteExecutionState, SymbolicExecutionState
from svm.machine.traverser import QUANTUM, Lines
from svm.machine.walks import follow
from svm.terms.integers import gt
from svm.terms.term import TooLargeError
from tests.svm.machine.toy import X, catching, counting_to, doing, function, leaves, line, op, results, start

LOG = slot("log", ())


def note(svm, word):
    svm.set(LOG, (*svm.get(LOG), word))
    return svm.get(LOG)


def raising(error):
    def run(svm):
        note(svm, "before")
        raise error

    return run


def names(state):
    return [frame.function.name for frame in state.frame.stack()]


def test_an_invoked_functions_result_is_the_instructions():
    second = function(lambda builder, a, b: b, "a", "b")
    assert results(doing(lambda svm: Invoke(second, (1, 2)))) == [2]


def needing(helper):
    """An instruction that takes a detour through the helper, until that has noted something."""

    def run(svm):
        is_ready = bool(svm.get(LOG))
        log = note(svm, "instruction")
        if not is_ready:
            raise Detour(helper, ())
        return log

    return run


def test_a_detour_undoes_the_instruction_keeps_the_callees_writes_and_runs_it_again():
    helper = doing(lambda svm: note(svm, svm.decide(gt(X, 1))))
    assert results(doing(needing(helper))) == [(False, "instruction"), (True, "instruction")]


def test_a_detours_result_goes_to_no_register():
    helper = doing(lambda svm: note(svm, "helper"))

    def write(builder):
        kept = builder.register("kept")
        run = needing(helper)
        return builder.apply(Intrinsic(lambda svm, value: (run(svm), value)[1]), kept, into=kept)

    assert results(function(write)) == ["kept"]


def test_a_throw_in_a_detour_reaches_the_instructions_handler():
    run = needing(doing(raising(Throw("thrown"))))
    assert results(function(lambda builder: catching(builder, lambda: op(builder, run)))) == ["thrown"]


def test_the_nearest_handler_catches_across_calls_and_the_writes_stay():
    thrower = doing(raising(Throw("first")))
    unguarded = function(lambda builder: builder.call(thrower))

    def rethrow(builder):
        caught = catching(builder, lambda: builder.call(unguarded))
        builder.raise_(op(builder, note, caught))

    (state,) = leaves(function(lambda builder: catching(builder, lambda: builder.call(function(rethrow)))))
    assert (state.outcome.ending, state.outcome.value) == ("returned", ("before", "first"))
    assert (state.frame.depth, state.frame.caller) == (1, None)


def test_an_uncaught_throw_leaves_the_frames_as_they_were():
    thrower = doing(raising(Throw("lost")), name="inner")
    (state,) = leaves(function(lambda builder: builder.call(thrower), name="outer"))
    assert (state.outcome.ending, state.outcome.value, names(state)) == ("raised", "lost", ["inner", "outer"])


def test_no_handler_sees_a_failure():
    (state,) = leaves(
        function(lambda builder: catching(builder, lambda: op(builder, lambda svm: svm.fail("bad"))))
    )
    assert (state.outcome.ending, state.outcome.kind) == ("failed", "bad")


def harness(target):
    def write(builder):
        builder.call(function(lambda builder: None, name="setup"))
        builder.return_from_harness(builder.call(target))

    return function(write, name="harness", hidden=True)


def test_a_path_ends_in_the_targets_frame():
    (state,) = leaves(harness(doing(lambda svm: 7, name="target")))
    assert (state.outcome.value, names(state)) == (7, ["target", "harness"])


def test_a_hidden_target_returns_to_its_harness():
    (state,) = leaves(harness(doing(lambda svm: 7, hidden=True)))
    assert (state.outcome.value, names(state)) == (7, ["harness"])


def test_a_detour_from_the_final_call_does_not_end_the_path():
    run = needing(doing(lambda svm: note(svm, "helper")))
    entry = function(lambda builder: builder.return_from_harness(op(builder, run)), hidden=True)
    assert results(entry) == [("helper", "instruction")]


def recursing():
    again = function(lambda builder: builder.call(outer), hidden=True)
    outer = function(lambda builder: builder.call(again))
    return outer


def test_only_visible_calls_count_towards_the_users_depth_limit():
    (state,) = leaves(recursing(), options={"max_call_depth": 3})
    assert (state.outcome.kind, state.frame.depth, len(names(state))) == ("stack-overflow", 3, 6)


def test_endless_recursion_is_cut(monkeypatch):
    monkeypatch.setattr(traversing, "MAX_CALL_DEPTH", 50)
    (state,) = leaves(recursing())
    assert state.outcome.is_cut("depth") and state.frame.depth == 50


def test_a_long_loop_pauses_after_each_quantum_and_loses_nothing():
    *paused, end = follow(*start(counting_to(QUANTUM)))
    assert [state.steps for state in paused] == [QUANTUM, 2 * QUANTUM, 3 * QUANTUM]
    assert end.outcome.value == QUANTUM


def test_past_the_deadline_a_state_comes_back_early_but_has_moved():
    traverser, state = start(counting_to(QUANTUM), deadline=0)
    (paused,) = traverser.traverse(state)
    assert isinstance(paused, SymbolicExecutionState) and 0 < paused.steps < QUANTUM


def test_the_step_limit_cuts_a_path_and_a_retry_renews_it():
    traverser, state = start(counting_to(50), max_steps=100)
    *_, cut = follow(traverser, state)
    assert cut.outcome.is_cut("steps") and cut.steps == 100
    *_, end = follow(traverser, traverser.retry(cut))
    assert end.outcome.value == 50


@pytest.mark.parametrize(
    ("lines", "stops", "visited"),
    [
        (Lines.IGNORE, [], []),
        (Lines.RECORD, [], [4, 3, 2]),
        (Lines.STOP, [(2, 1), (3, 2), (4, 1)], [4, 3, 2]),
    ],
)
def test_line_events_skip_hidden_code_and_count_from_the_last_fork(lines, stops, visited):
    hidden = function(lambda builder: builder.line(line(99)), hidden=True)

    def write(builder):
        builder.line(line(2))
        builder.call(hidden)
        builder.line(line(3))
        op(builder, lambda svm: svm.decide(gt(X, 1)))
        builder.line(line(4))

    *states, end = follow(*start(function(write), lines=lines))
    assert [(state.span.line, state.events) for state in states if state.events] == stops
    assert [span.line for span in end.visits or ()] == visited


def test_an_ending_in_hidden_code_is_placed_at_the_visible_caller():
    def write(builder):
        builder.line(line(5))
        builder.call(doing(lambda svm: svm.fail("bad"), hidden=True))

    assert leaves(function(write))[0].outcome.span == line(5)


def test_a_hand_over_gives_a_concrete_state():
    (state,) = leaves(doing(lambda svm: svm.hand_over("no model")))
    assert isinstance(state, ConcreteExecutionState) and state.reason == "no model"


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (TooLargeError("big"), "limit"),
        (MemoryError(), "limit"),
        (InputError("odd"), "unsupported"),
        (KeyError(), "internal"),
    ],
)
def test_a_host_error_cuts_the_path_with_its_cause(monkeypatch, error, cause):
    monkeypatch.delenv("SYMDB_DEBUG")
    assert leaves(doing(raising(error)))[0].outcome.is_cut(cause)


def test_bad_input_that_the_harness_meets_is_the_users_error():
    with pytest.raises(InputError, match="odd"):
        leaves(doing(raising(InputError("odd")), hidden=True))
