"""The debugger on a real call: a failing test's, a crashed script's or a recorded one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tui.cli.running import PATIENCE, ROOT, Terminal, symdb, write

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "symdb_pytest", "-p", "no:cacheprovider", "--symdb"]
STORE = """
import json, os
from datetime import date

RATE = 2

class Cart:
    def __init__(self, owner: str):
        self.owner, self.items = owner, {}

    def average(self, prices):
        total = 0
        while self.items:
            name, count = self.items.popitem()
            total += prices[name] * count
        return total // len(self.items)

def weeks_left(path, item, since):
    with open(path) as file:
        stock = json.load(file)
    return stock[item] // int(os.environ["PER_WEEK"]) if since < date.today() else None

def share(total, people):
    if total > 100:
        return RATE
    return total // people

def share_each(pick, totals):
    return [share(total, pick(total)) for total in totals]
"""


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The working folder, with a copy of the plugin that finds symdb by its variable."""
    folder = write(tmp_path / "project/store.py", STORE).parent
    shutil.copy(ROOT / "symdb_pytest.py", folder)
    write(folder / "conftest.py", "import store")
    monkeypatch.chdir(folder)
    monkeypatch.setenv(
        "SYMDB_COMMAND", shlex.join([sys.executable, "-P", str(ROOT / "symdb_start.py"), "tui"])
    )
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return folder


def states_in(output):
    files = re.findall(r"^  symdb (\S+)", output, re.MULTILINE)
    return [json.loads(Path(file).read_text())["symdb"] for file in files]


def test_from_a_failing_test_to_its_nearest_passing_run_and_on_to_the_next_test(store):
    write("test_store.py", "import store\ndef test_a(): store.share(12, 0)\ndef test_b(): pass")
    with Terminal(PYTEST) as terminal:
        terminal.wait_for("ZeroDivisionError", "» share(12, 0)", "test_store.py::test_a", "1 failed")
        terminal.press("\x0e")
        terminal.wait_for("The nearest passing run", "people = 0", "a real run confirms it")
        terminal.press("\x1b[27u")  # A bare escape would join the next key, if that came quickly.
        terminal.wait_for("Constraints")
        terminal.press("\x13")
        terminal.wait_for(".state.json")
        terminal.press("passing\r")
        terminal.wait_for("Saved passing.state.json")
        terminal.press("q")
        terminal.wait_for("1 failed, 1 passed")
        assert terminal.status() == 1
    (replayed,) = symdb("replay", "passing.state.json", "--json").json["results"]
    assert (replayed["status"], replayed["outcome"]) == ("same", "returned")
    assert replayed["path"]["call"] in ("share(12, 1)", "share(12, -1)")


def test_each_failing_call_is_saved_as_it_began(store):
    write(
        "test_store.py",
        """
        import datetime, store

        def test_changes_its_receiver():
            cart = store.Cart("ann")
            cart.items.update(tea=2, jam=1)
            cart.average({"tea": 3, "jam": 4})

        def test_asserts(tmp_path, monkeypatch):
            monkeypatch.setenv("PER_WEEK", "4")
            (tmp_path / "stock").write_text('{"tea": 20}')
            weeks = store.weeks_left(str(tmp_path / "stock"), "tea", datetime.date(2024, 2, 29))
            (tmp_path / "stock").unlink()
            assert weeks == store.Cart("ann")

        def test_patches(monkeypatch):
            monkeypatch.setattr(store, "RATE", 5)
            assert store.share(101, 1) == 2

        def test_calls_nothing():
            assert False
        """,
    )
    before = set(os.listdir())
    done = subprocess.run(PYTEST, capture_output=True, text=True, timeout=PATIENCE)
    assert "4 failed" in done.stdout and "nothing to debug" in done.stderr, done.stdout + done.stderr
    assert set(os.listdir()) - before <= {"__pycache__"}
    changed, asserted, patched = states_in(done.stderr)
    assert changed["outcome"]["kind"] == "ZeroDivisionError" and "concrete" not in changed["options"]
    assert "{'tea': 2, 'jam': 1}" in changed["witness"]["inputs"]["self"]
    assert (asserted["outcome"]["result"], asserted["witness"]["inputs"]["since"]) == (
        "5",
        "date(2024, 2, 29)",
    )
    assert asserted["note"] == "the last call of test_store.py::test_asserts"
    assert "ended otherwise: it returned 5" in patched["note"]


def test_xdist_is_refused(store):
    done = subprocess.run(
        [*PYTEST, "-p", "xdist", "-n", "2"], capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and "add -n 0" in done.stderr


def test_a_crash_opens_the_outermost_call_that_can_be_loaded(store):
    write("run.py", "import store\ndef main(): store.share_each(lambda n: n - 7, [8, 7])\nmain()")
    ran = symdb("record", "--debug", "--", sys.executable, "run.py")
    assert ran.status == 1 and not os.path.exists(".symdb")
    assert "passed over main: importing run.py would run it" in ran.err and "<lambda>" in ran.err
    assert [state["witness"]["call"] for state in states_in(ran.err)] == ["share(7, 0)"]


def test_a_scripts_own_class_is_an_argument(store):
    write(
        "run.py",
        """
        import sys
        class Job: pass
        def main(job): return job.size // int(sys.argv[1])
        if __name__ == "__main__":
            job = Job()
            job.size = 3
            main(job)
        """,
    )
    (state,) = states_in(symdb("record", "--debug", "--", sys.executable, "-m", "run", "0").err)
    assert (state["note"], state["outcome"]["kind"]) == ("the crash", "ZeroDivisionError")
    assert "'size', 3" in state["witness"]["inputs"]["job"]


def test_a_recorded_call(store):
    write("pyproject.toml", "[tool.symdb.debug]\nseed = 1")
    assert "no call of it is recorded" in symdb("store.py::share", "--recorded").err
    symdb("record", "--", sys.executable, "-c", "import store; store.share(9, 3); store.share(5, 0)")
    (state,) = states_in(symdb("store.py::share", "--recorded", 2).err)
    assert (state["witness"]["call"], state["outcome"]["outcome"]) == ("share(5, 0)", "failed")
    ran = symdb("store.py::share", "--recorded", 3)
    assert ran.status == 2 and "only 2 calls" in ran.err
