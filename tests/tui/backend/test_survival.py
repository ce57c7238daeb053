"""The engine's process is confined and capped, its death loses nothing, and it outlives nobody."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from svm.debugger import commands
from tests.svm.debugger.user import SHOP
from tests.tui.cli.running import ROOT, SYMDB, wait_until, write
from tui.backend.client import Client

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these rest on Linux's guard and /proc")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr("tempfile.tempdir", None)
    Path("program.py").write_text(SHOP)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_an_import_cannot_write_through_c_but_the_user_can_save():
    Path("precious").write_text("kept")
    source = """
        import ctypes, tempfile
        tempfile.mkstemp()
        ctypes.CDLL(None).truncate(b"precious", 0)
        def f(n: int): return n
    """
    write("harm.py", source)
    with Client() as client:
        assert client.call(commands.open("harm.py::f")).problem is None
        assert list(Path("temporary").iterdir())
        client.call(commands.watch("n + 1"))
        client.call(commands.save("f.state.json"))
        client.call(commands.export("dot", "tree.dot"))
    assert Path("precious").read_text() == "kept"
    assert Path("f.state.json").exists() and Path("tree.dot").exists() and list(Path("state").rglob("*.json"))
    assert not list(Path("temporary").iterdir())


def test_the_path_and_bookmarks_survive_the_engine_even_past_a_bad_edit():
    with Client() as client:
        client.call(commands.open("program.py::total"))
        client.call(commands.run_to_failure())
        client.call(commands.bookmark("the bug"))
        Path("program.py").write_text("def total(:\n")
        first = client.process_id
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: client.process_id != first)
        assert "program.py" in client.call(commands.move(0)).problem.message
        Path("program.py").write_text(SHOP)
        view = client.call(commands.bookmarks()).view
    assert (view.status, view.note, view.unsaved_bookmarks) == ("failed", "the bug", 1)


def test_a_run_stops_at_the_memory_cap():
    write("endless.py", "def f(n: int):\n    while n != 0:\n        n -= 1\n")
    with Client(max_memory=10) as client:
        client.call(commands.open("endless.py::f"))
        assert "memory cap of 10 MiB" in client.call(commands.run()).problem.message
        assert client.call(commands.save("f.state.json")).problem is None


def test_an_engine_that_is_stuck_in_c_dies_with_its_parent():
    write("stuck.py", "import tempfile\ntempfile.mkstemp()\nsum(range(10**14))\n")
    script = """if True:
        from svm.debugger import commands
        from tui.backend.client import Client
        client = Client()
        print(client.process_id, flush=True)
        client.call(commands.open("stuck.py::f"))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        engine = int(parent.stdout.readline())
        wait_until(lambda: list(Path("temporary").glob("*/*")))
        parent.kill()
    wait_until(lambda: has_ended(engine) and not list(Path("temporary").iterdir()))


@pytest.mark.parametrize("ending", [signal.SIGTERM, "the terminal closes"])
def test_the_screen_leaves_in_good_order(ending):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    before, shown = termios.tcgetattr(theirs), bytearray()

    def read():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 1 << 16))
        return shown

    # The terminal is not its controlling one, so closing it sends no SIGHUP, as under make.
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen = subprocess.Popen([*SYMDB, "program.py::total"], start_new_session=True, **streams)
    try:
        wait_until(lambda: b"price" in read())
        if ending == signal.SIGTERM:
            screen.terminate()
            wait_until(lambda: read() and screen.poll() is not None)
            assert termios.tcgetattr(theirs) == before and b"\x1b[?1049l" in read()
            assert screen.returncode == 143
        os.close(ours)
        assert screen.wait(30) != 0
    finally:
        screen.kill()
        screen.wait()
        os.close(theirs)
