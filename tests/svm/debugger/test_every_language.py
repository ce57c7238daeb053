"""The same walks over a sample of each language."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from svm import api
from svm.debugger import saving
from svm.debugger.timeline import Point
from svm.engine.report import has_witness
from svm.errors import InputError
from tests.svm.debugger.user import User

SAMPLES = Path(__file__).parents[3] / "samples"
TARGETS = ["oox/bank.oox::Main.main", "oox/search.oox::Main.main"]
TARGETS += [
    "python/trees.py::remove_root",
    "python/search.py::closest",
    "solidity/Token.sol::Token.transferFrom",
]
TARGETS += ["spec/collections.spec.json::LinkedList.last"]


def explored(target):
    user = User(api.load(f"{SAMPLES}/{target}"))
    while user.session.explorer.has_next and len(user.session.tree.nodes) < 40:
        user.session.explorer.poll(())
    return user


def shown(user):
    view = user.view
    return view.source.line, user.constraints, [row[:3] for row in view.stack]


@pytest.mark.parametrize("target", TARGETS)
def test_saved_states_come_back_the_same_in_one_tree(target):
    user = explored(target)
    session, chance = user.session, random.Random(0)
    points = [Point.last(node) for node in session.tree.nodes]
    points += [Point(node, chance.randint(1, node.length)) for node in session.tree.nodes if node.length]
    other = User(session.program)
    for point in chance.sample(points, min(8, len(points))):
        session.go(point)
        if has_witness(session.state):
            saving.open_state(other.session, saving.saved_state(session, point))
            assert shown(other) == shown(user)
            assert other.view.call == user.view.call
    assert len(other.session.tree.nodes) <= len(session.tree.nodes) + 2


def random_command(user, chance):
    view = user.view
    name = chance.choice(view.names or ("nothing",))
    line = chance.choice(sorted(view.source.reached | view.source.unreached) or [1])
    plain = (
        "poll step_into step_into step_over step_back step_back rewind toggle_focus prune undo_prune retry"
    )
    plain += " select_parent select_child toggle_fold frame_up frame_down why failures mark compare bookmark"
    return chance.choice(
        [
            *((command,) for command in f"{plain} bookmarks ranges".split()),
            *(("move", rows) for rows in (-3, -1, 1, 1, 5)),
            ("pick_side", chance.randrange(2)),
            ("set_filter", chance.choice([(), (), ("failed",), ("open",)])),
            ("toggle_value", chance.choice([("variables", name), *(row.key for row in view.heap)])),
            ("ask", chance.choice([name, f"history {name}", f"assume {name} > 1", f"{name} == {name}"])),
            ("watch", name),
            ("unwatch",),
            ("set_breakpoint", view.source.file, line, chance.choice(["", f"{name} > 0"])),
            ("states_at", view.source.file, line),
            ("copy", chance.choice(["call", "constraints", "smtlib"])),
            ("export", "dot"),
        ]
    )


def check_random_commands(user, seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        command, *args = random_command(user, chance)
        with suppress(InputError):
            getattr(user, command)(*args)
        session = user.session
        wanted = {node.tip for node in session.tree.open.values() if session.explorer.in_scope(node)}
        assert set(session.explorer.analyzer.frontier) == wanted
        assert all(number > 0 for number in user.counts.values())
        assert not any("internal error" in row.detail for row in user.view.tree.rows)


@pytest.mark.parametrize("target", TARGETS)
def test_random_commands_keep_the_queue_and_the_tree_in_step(target):
    check_random_commands(User(api.load(f"{SAMPLES}/{target}")), 1, 80)
