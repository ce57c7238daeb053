import pytest

from svm.debugger import explorer, saving
from svm.debugger.pausing import Paused
from svm.errors import InputError
from tests.svm.debugger.user import debug

LOOP = """\
def count(n: int) -> int:
    i = 0
    while i < n:
        i += 1
    return i
"""
LONG = """\
def spin(x: int) -> int:
    i = 0
    while i < 700:
        i += 1
    return i + x
"""


@pytest.fixture
def user(tmp_path):
    return debug(tmp_path)


def past_first_fork(user):
    user.step_over()
    user.pick_side(1)


def test_a_step_stops_at_a_fork_and_shows_both_sides(user):
    assert user.line == 7
    user.step_into()
    assert user.view.headline == "fork at line 7"
    assert [side.text for side in user.view.sides] == ["count < 0", "not (count < 0)"]
    assert user.constraints == []
    user.pick_side(0)
    assert (user.line, user.constraints) == (8, ["count < 0"])
    user.step_into()
    assert user.view.headline == "returned at line 8: 0"
    assert "has ended" in user.step_into().title


def test_into_over_and_out(user):
    past_first_fork(user)
    assert user.lines_of("step_into", 2) == [10, 2]
    assert [(row.function, row.line) for row in user.view.stack] == [("fee", 2), ("total", 10)]
    user.frame_up()
    assert user.line == 10 and "price" in user.values
    assert "outermost" in user.frame_up().title
    user.frame_down()
    user.step_out()
    assert user.line == 11
    assert user.lines_of("step_back", 3) == [4, 2, 10]
    user.step_over()
    assert user.line == 11


def test_stepping_back_reaches_the_entry_and_forward_retraces_the_path(user):
    user.run_to_failure()
    end = user.view.position
    assert user.lines_of("step_back", 7) == [13, 11, 4, 2, 10, 9, 7]
    assert user.step_back().title == "This is the entry"
    while not user.step_into():
        pass
    assert user.view.position == end


def test_a_long_stretch_is_stepped_back_with_the_right_values(tmp_path):
    user = debug(tmp_path, LONG, "spin")
    user.run()
    user.move(0)
    user.step_back()
    for turn in range(699, 500, -1):
        user.step_back()
        user.step_back()
        assert (user.line, user.values["i"]) == (4, str(turn))


def test_rewind_and_play_follow_the_selected_path(user):
    user.run_to_failure()
    end, call = user.view.position, user.settled.call
    user.rewind()
    assert user.lines_of("step_into", 3) == [9, 10, 2]
    user.play(0)
    assert (user.view.position, user.settled.call) == (end, call)


def test_a_poll_advances_one_line(tmp_path):
    user = debug(tmp_path, LOOP, "count")
    user.poll()
    assert user.view.headline == "open at line 3"
    user.poll()
    assert user.rows == ["count: fork", "├─i < n: open", "└─not (i < n): open"]


def test_a_breakpoint_stops_a_run_and_also_code_that_has_run_before(user):
    user.toggle_breakpoint(user.file, 3)
    assert user.run().title == "Breakpoint at line 3"
    assert user.line == 3 and user.view.source.breakpoints[0].line == 3
    assert user.run().title == "Every path is explored: 5 paths, 2 failed"
    user.rewind()
    assert user.resume().title == "Breakpoint at line 3"
    user.toggle_breakpoint(user.file, 3)
    assert user.resume().title == "Explored from here: 2 paths, 1 failed"
    assert user.view.status == "failed"


def test_a_conditional_breakpoint_stops_where_it_can_hold(tmp_path):
    user = debug(tmp_path, LOOP, "count")
    user.set_breakpoint(user.file, 4, "i == 3 and n == 50")
    assert "can hold" in user.resume().title
    assert (user.line, user.values["i"], user.settled.call) == (4, "3", "count(50)")
    user.set_breakpoint(user.file, 4, "nonsense > 1")
    assert "nonsense" in user.run().title


def test_a_statement_over_several_lines_is_at_its_first(tmp_path):
    user = debug(tmp_path, "def f(x: int):\n    x += 1\n    y = (\n        x * 2\n    )\n    return y\n", "f")
    user.toggle_breakpoint(user.file, 3)
    assert user.run().title == "Breakpoint at line 3"
    assert (user.line, user.view.stack[0].line, user.view.source.reached) == (3, 3, {2, 3})
    assert user.reach(user.file, 3, "x == 5").title.endswith("f(4)")
    assert user.line == 3


def test_a_breakpoint_needs_a_statement(user):
    with pytest.raises(InputError, match="no statement starts on this line"):
        user.toggle_breakpoint(user.file, 5)


def test_run_to_line(user):
    user.run_to_line(user.file, 3)
    assert user.line == 3
    assert "no way from here" in user.run_to_line(user.file, 8).title
    assert user.line == 3


def test_focus_prune_and_undo(user):
    user.step_into()
    user.pick_side(0)
    user.toggle_focus()
    assert user.run().title == "Nothing is left to explore in this subtree"
    assert user.counts == {"open": 1, "returned": 1}
    user.toggle_focus()
    user.move(1)
    user.prune()
    assert "pruned" in user.run().title
    assert user.counts == {"returned": 1, "pruned": 1} and not user.view.progress.complete
    assert not user.view.source.unreachable
    user.undo_prune()
    user.set_strategy("dfs")
    user.run()
    assert user.view.progress.complete and user.view.progress.strategy == "dfs"
    with pytest.raises(InputError, match="unknown strategy"):
        user.set_strategy("sideways")
    assert user.view.progress.strategy == "dfs"


def test_a_path_cut_for_its_length_is_extended(tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MAX_STEPS", 1_000)
    user = debug(tmp_path, LONG, "spin")
    user.run()
    assert user.counts == {"cut": 1}
    assert user.retry().title.startswith("Cut again")
    while user.view.status == "cut":
        user.retry()
    assert user.view.headline == "returned at line 5: x + 700"
    user.step_back()
    assert user.values["i"] == "700"


def test_a_replay_that_no_longer_ends_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "MAX_STEPS", 1_000)
    user = debug(tmp_path, LONG, "spin")
    user.run()
    saved = saving.selected_path(user.session)
    (tmp_path / "edited").mkdir()
    edited = debug(tmp_path / "edited", LONG.replace("i += 1", "i -= 1"), "spin")
    assert saving.open_state(edited.session, saved).startswith("now cut")
    assert edited.rows == ["spin: cut"]
    edited.step_back()
    assert int(edited.values["i"]) < -100


def test_an_undecided_side_is_retried(tmp_path):
    source = "def f(x: int, y: int):\n    if x > y + 1:\n        if y > 2 * x > 0:\n            return 1\n"
    user = debug(tmp_path, source, "f")
    with user.session.solver.limited(deadline=0):
        user.run()
    user.search("could not decide")
    assert user.view.status == "cut" and user.view.call == ""
    while user.counts.get("cut"):
        user.search("could not decide")
        user.retry()
        user.run()
    assert user.view.progress.complete and user.view.source.unreachable == {4}


def test_pausing_anywhere_loses_no_state(tmp_path):
    turns = []

    def attend():
        if turns and turns.pop() == "pause":
            raise Paused

    user, pauses = debug(tmp_path, attend=attend), 0
    while not user.view.progress.complete:
        turns[:] = ["pause", *["go"] * (pauses % 5)]
        try:
            user.run()
        except Paused:
            pauses += 1
    assert pauses > 5
    assert user.counts == {"returned": 3, "failed": 2, "dead": 2}
