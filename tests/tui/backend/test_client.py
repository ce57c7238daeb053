"""The client against a real engine process."""

import queue
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from svm.debugger import commands
from svm.debugger.command_types import Command
from svm.debugger.session import handlers
from svm.options import Options, Target
from tests.svm.debugger.user import SHOP
from tui.backend import preferences
from tui.backend.client import Client
from tui.backend.workspace import Workspace, own_handlers

TARGET = "program.py::total"
OTHERS = """
def endless(n: int) -> None:
    print("noise")
    while n > 0:
        n -= 1

def hard(x: int, y: int, z: int) -> int:
    if min(x, y, z) > 0 and x**3 + y**3 == z**3:
        return 1
    return 0

def untyped(a, b):
    return a + b
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("program.py").write_text(SHOP + OTHERS)


@pytest.fixture
def client():
    updates = queue.Queue()
    with Client(updates.put) as client:

        def until(wanted):
            while not wanted(update := updates.get(timeout=60)):
                pass
            return update

        client.until = until
        yield client


@pytest.fixture
def workspace():
    """The same commands without a process, where one adds nothing."""
    return Workspace(lambda: None)


def test_the_client_and_the_screen_do_not_load_the_engine():
    code = "import sys, tui.backend.client, tui.screen.app\n"
    code += "print([name for name in sys.modules if name.startswith(('svm.machine', 'z3'))])"
    root = Path(__file__).parents[3]
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=root).stdout
        == "[]\n"
    )


def test_every_command_has_exactly_one_handler():
    declared = [each for each in vars(commands).values() if isinstance(each, Command)]
    assert commands.move in declared
    assert [each for each in declared if (each in handlers) == (each in own_handlers)] == []


def test_a_run_answers_other_commands_and_pauses(client):
    client.call(commands.open("program.py::endless"))
    run = client.send(commands.run())
    client.until(lambda update: update.view and update.view.progress.nodes > 50)
    moved = client.call(commands.move(1))
    assert moved.activity.command is commands.run and moved.view.tree.selected == 1
    assert client.call(commands.evaluate("n > 5")).answer.title.startswith("n > 5: ")
    size = client.view.progress.nodes
    client.until(lambda update: update.view and update.view.progress.nodes > size)
    client.send(commands.pause())
    paused = client.until(lambda update: update.request == run)
    assert (paused.answer.title, paused.activity) == ("Paused", None)
    assert dict(paused.view.progress.counts)["open"] >= 1


def test_a_slow_query_shows_its_line_and_can_be_paused_or_skipped(client):
    client.call(commands.open("program.py::hard"))
    client.send(commands.run())
    slow = client.until(lambda update: update.activity and update.activity.query_seconds)
    assert slow.activity.line == 21
    assert "cut" not in dict(client.call(commands.pause()).view.progress.counts)
    run = client.send(commands.run())
    client.until(lambda update: update.activity and update.activity.query_seconds)
    client.send(commands.skip_query())
    view = client.until(lambda update: update.request == run).view
    assert any(row.status == "cut" and "skipped" in row.detail for row in view.tree.rows)


def test_reloading_says_whether_the_failure_is_gone_and_survives_a_bad_edit(client):
    client.call(commands.open(TARGET))
    client.call(commands.run_to_failure())
    client.until(lambda update: update.view and update.view.confirmed)
    client.call(commands.bookmark("the bug"))
    Path("program.py").write_text("def total(:\n")
    assert "program.py" in client.call(commands.reload()).problem.message
    assert client.call(commands.move(0)).view.status == "failed"
    Path("program.py").write_text(SHOP.replace("count < 0", "count < 4"))
    update = client.call(commands.reload())
    assert "the failure is gone" in update.answer.title and "at line 7" in update.answer.title
    assert (update.view.status, update.view.note, update.view.unsaved_bookmarks) == ("returned", "the bug", 1)
    assert "count < 4" in update.view.source.text


def test_an_import_that_hangs_or_kills_the_process_is_survived(client):
    Path("hangs.py").write_text("while True: pass\n")
    opening = client.send(commands.open("hangs.py::f"))
    client.send(commands.pause())
    assert "Stopped" in client.until(lambda update: update.request == opening).problem.message
    assert client.call(commands.open("program.py::untyped")).view.call == "untyped(0, 0)"
    typed = Options(types=(("a", "str"), ("b", "str")))
    assert client.call(commands.open("program.py::untyped", typed)).view.call == "untyped('', '')"
    client._child.process.kill()
    assert client.until(lambda update: update.problem and update.problem.fatal)
    assert client.call(commands.reload()).view.call == "untyped('', '')"


def test_saving_never_overwrites_unasked_and_a_bad_file_loses_nothing(client):
    client.call(commands.open(TARGET))
    client.call(commands.ask("assume price == 70"))
    client.call(commands.step_over())
    client.call(commands.pick_side(1))
    path = client.call(commands.suggest_path()).answer.text
    assert client.call(commands.save(path, "a note")).answer.title == f"Saved {path}"
    assert client.call(commands.save(path)).problem.exists
    assert "a note" in client.call(commands.preview(path)).answer.text
    assert client.call(commands.browse(".")).answer.items[0].value == path
    Path("bad.state.json").write_text("{")
    refused = client.call(commands.load(["bad.state.json"]))
    assert "bad.state.json" in refused.problem.message and refused.view.source.line == 9
    with Client() as other:
        view = other.call(commands.load([path])).view
    assert (view.source.line, [row.text for row in view.constraints]) == (9, ["price == 70", "count >= 0"])
    assert dict(view.progress.counts)["open"] == 3


def test_bookmarks_are_saved_together_and_open_into_one_tree(workspace):
    workspace.perform(commands.open(TARGET))
    for note in ("one", "two"):
        workspace.perform(commands.run_to_failure())
        workspace.perform(commands.bookmark(note))
    assert workspace.perform(commands.save_bookmarks("kept")).title == "Saved 2 bookmarks in kept"
    other = Workspace(lambda: None)
    other.perform(commands.load(sorted(map(str, Path("kept").iterdir()))))
    assert [item.text for item in other.perform(commands.bookmarks()).items] == ["one", "two"]
    assert other.session.tree.counts["failed"] == 2 and not other.session.tree.root.assumptions


def test_breakpoints_watches_and_theme_persist_for_their_target(workspace):
    workspace.perform(commands.open(TARGET))
    workspace.perform(commands.set_breakpoint(workspace.session.program.function.span.file, 9, "price > 3"))
    workspace.perform(commands.watch("count + 1"))
    workspace.perform(commands.set_theme("textual-light"))
    again, unrelated = Workspace(lambda: None), Workspace(lambda: None)
    again.perform(commands.open(str(Path(TARGET).absolute())))
    assert "can hold" in again.perform(commands.run()).title
    assert (again.session.watches, again.theme) == (["count + 1"], "textual-light")
    unrelated.perform(commands.open("program.py::fee"))
    assert not unrelated.session.breakpoints


def test_stored_preferences_stay_readable_and_damaged_ones_are_ignored():
    target = Target.parse(TARGET)
    preferences.write(target, preferences.Preferences())
    (stored,) = Path("state").rglob("*.json")
    shutil.copy(Path(__file__).parent / "data" / "preferences-1.json", stored)
    stop = preferences.Stop("program.py", 9, "price > 3")
    assert preferences.read(target) == preferences.Preferences((stop,), ("count + 1",), "textual-light")
    stored.write_text("[1]")
    assert preferences.read(target) == preferences.Preferences()


def test_a_folder_lists_its_functions_and_the_tree_is_exported(workspace):
    assert TARGET in [item.value for item in workspace.perform(commands.functions(".")).items]
    other = Workspace(lambda: None)
    other.perform(commands.open(TARGET))
    other.perform(commands.export("dot", "tree.dot"))
    assert Path("tree.dot").read_text().startswith("digraph")
