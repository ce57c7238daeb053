"""Every attempt here is aimed at this test's own temporary folder or loopback listener."""

import atexit
import gc
import json
import shutil
import socket
import subprocess
import sys

import pytest

from svm.errors import InputError
from svm.languages.python.host import importer
from tests.svm.languages.python.host.projects import module_of, real_run, write

HEAD = "import atexit, multiprocessing, os, pathlib, shutil, socket, sqlite3, subprocess, threading\n"
ATTEMPTS = [
    "open(KEPT, 'w')",
    "open(NEW, 'x')",
    "os.open(KEPT, os.O_RDWR | os.O_TRUNC)",
    "pathlib.Path(KEPT).unlink()",
    "os.rename(KEPT, NEW)",
    "os.truncate(KEPT, 0)",
    "os.mkfifo(NEW)",
    "os.makedirs(NEW)",
    "shutil.copy(KEPT, NEW)",
    "shutil.rmtree(os.path.dirname(KEPT))",
    "sqlite3.connect(NEW).execute('create table t (x)')",
    "os.system('touch ' + NEW)",
    "subprocess.run(['touch', NEW])",
    "multiprocessing.get_context('fork').Process(target=os.mkdir, args=[NEW]).start()",
    "socket.create_connection(('127.0.0.1', PORT), 1)",
    "(t := threading.Thread(target=os.remove, args=[KEPT])).start(); t.join()",
]


@pytest.fixture
def head(tmp_path):
    """The start of a program; afterwards, nothing that it could reach has changed."""
    data = tmp_path / "data"
    data.mkdir()
    kept = data / "kept"
    kept.write_text("precious")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"{HEAD}KEPT, NEW, PORT = {str(kept)!r}, {str(data / 'new')!r}, {listener.getsockname()[1]}\n"
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert list(data.iterdir()) == [kept]
    assert kept.read_text() == "precious"


@pytest.mark.parametrize(
    "attempt", [each for each in ATTEMPTS if not each.startswith(("os.makedirs", "sqlite3"))]
)
def test_refused_at_import(tmp_path, head, attempt):
    with pytest.raises(InputError, match="which symdb refuses"):
        module_of(tmp_path, head + attempt)


def test_an_import_gets_a_database_in_memory_that_no_call_may_use(tmp_path, head):
    text = "import sqlite3\nDB = sqlite3.connect(NEW)\nDB.execute('create table t (a)')\n"
    loaded = module_of(tmp_path, f"{head}{text}def f(): return DB.execute('select b from t')")
    assert real_run(loaded, "f").ending == "cut" and not loaded.module.os.path.exists(loaded.module.NEW)


def test_an_import_goes_on_without_the_folder_that_it_makes(tmp_path, head):
    module = module_of(tmp_path, head + "os.makedirs(NEW)").module
    assert not module.os.path.exists(module.NEW)


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_real_run_is_cut_even_if_it_catches_the_refusal(tmp_path, head, attempt):
    loaded = module_of(tmp_path, f"{head}def f():\n    try: {attempt}\n    except OSError: pass")
    outcome = real_run(loaded, "f")
    assert outcome.ending == "cut"
    assert "which symdb refuses" in outcome.message


def test_code_that_runs_after_the_import_is_still_guarded(tmp_path, head):
    text = "class Tidy:\n    def __del__(self):\n        try: os.remove(KEPT)\n"
    text += "        except OSError: SEEN.append(1)"
    module = module_of(tmp_path, f"{head}SEEN = []\n{text}\nheld = [Tidy()]").module
    module.held.clear()
    gc.collect()
    assert module.SEEN == [1]


def test_exit_handlers_are_not_registered(tmp_path, head):
    before = atexit._ncallbacks()
    module_of(tmp_path, "import atexit\natexit.register(print, 'bye')")
    assert atexit._ncallbacks() == before


def test_reading_is_allowed_and_our_own_writes_go_on(tmp_path, head):
    loaded = module_of(tmp_path, f"{head}def f(): return open(KEPT).read()")
    assert real_run(loaded, "f").result == "'precious'"
    (tmp_path / "ours").write_text("x")
    assert importer.load_module(loaded.file).module is loaded.module


def test_a_log_file_is_discarded_and_stops_nothing(tmp_path, head):
    text = "import logging\nlog = logging.Logger('shop')\nlog.addHandler(logging.FileHandler(NEW))\n"
    loaded = module_of(tmp_path, f"{head}{text}def f(): return log.error('lost')")
    assert real_run(loaded, "f").ending == "returned"


def test_a_state_file_that_names_another_function_does_no_harm(tmp_path, head):
    folder = str(tmp_path / "data")
    write(tmp_path, {"saved.py": f"def f(path: str):\n    assert path != {folder!r}"})

    def symdb(*arguments):
        command = [sys.executable, "-m", "tui", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert symdb("check", "saved.py", "--save", "states").returncode == 1
    (state,) = (tmp_path / "states").iterdir()
    document = json.loads(state.read_text())
    document["symdb"]["program"] |= {"path": shutil.__file__, "entry": "rmtree"}
    document["symdb"]["options"]["type"] = [["path", "str"]]
    state.write_text(json.dumps(document))
    (result,) = json.loads(symdb("replay", "--json", str(state)).stdout)["results"]
    assert result["outcome"] == "cut"
    assert result["path"]["call"].startswith(f"rmtree({folder!r}")
