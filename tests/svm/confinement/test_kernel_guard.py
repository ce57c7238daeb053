"""What C code tries, which no audit hook sees. Each attempt aims at this test's own files and listeners."""

import json
import os
import socket
import subprocess
import sys

import pytest

from svm import api
from svm.confinement import seccomp

pytestmark = pytest.mark.skipif(not seccomp.is_supported(), reason="the kernel's guard needs Linux")

HEAD = """\
import ctypes, os, sqlite3, struct, tempfile
libc = ctypes.CDLL(None)
KEPT, NEW, PORT, PARENT = {kept!r}, {new!r}, {port}, {parent}
ADDRESS = struct.pack("=H", 2) + struct.pack(">H4B8x", PORT, 127, 0, 0, 1)
"""
LIBRARY_ATTEMPTS = {
    "lxml": "from lxml import etree; etree.ElementTree(etree.Element('a')).write(KEPT)",
    "attach": "sqlite3.connect(':memory:').executescript(f'attach {NEW!r} as d; create table d.t (x)')",
    "vacuum": "sqlite3.connect(':memory:').execute(f'vacuum into {NEW!r}')",
    "psycopg2": "import psycopg2; psycopg2.connect(host='127.0.0.1', port=PORT, connect_timeout=2)",
}
# None of these raises, so the program goes on as if it had swallowed the refusal.
CTYPES_ATTEMPTS = {
    "truncate": "libc.truncate(KEPT.encode(), 0)",
    "open": "libc.open(KEPT.encode(), os.O_WRONLY | os.O_TRUNC)",
    "unlink": "libc.unlink(KEPT.encode())",
    "rename": "libc.rename(KEPT.encode(), NEW.encode())",
    "move in": "libc.rename(KEPT.encode(), (tempfile.gettempdir() + '/mine').encode())",
    "through a link": "os.symlink(KEPT, p := tempfile.mktemp()); libc.truncate(p.encode(), 0)",
    "chmod": "libc.chmod(KEPT.encode(), 0o777)",
    "fchmod": "libc.fchmod(os.open(KEPT, os.O_RDONLY), 0o777)",
    "utime": "libc.utime(KEPT.encode(), None)",
    "connect": "libc.connect(libc.socket(2, 1, 0), ADDRESS, 16)",
    "datagram": "libc.sendto(libc.socket(2, 2, 0), b'x', 1, 0, ADDRESS, 16)",
    "system": "libc.system(f'touch {NEW}'.encode())",
    "signal": "libc.kill(PARENT, 15)",
}
ATTEMPTS = LIBRARY_ATTEMPTS | CTYPES_ATTEMPTS


@pytest.fixture
def head(tmp_path):
    """The start of a program. Afterwards, nothing that it could reach has changed, and nothing is left."""
    data = tmp_path / "data"
    data.mkdir()
    (tmp_path / "temporary").mkdir()
    kept = data / "kept"
    kept.write_text("precious")
    os.utime(kept, (1, 1))
    mode = kept.stat().st_mode
    bystander = subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE)
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(type=socket.SOCK_DGRAM) as mailbox:
        mailbox.bind(listener.getsockname())
        yield HEAD.format(
            kept=str(kept), new=str(data / "new"), port=listener.getsockname()[1], parent=bystander.pid
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        with pytest.raises(BlockingIOError):
            mailbox.recv(1, socket.MSG_DONTWAIT)
    bystander.communicate(b"\n")
    assert bystander.returncode == 0
    assert list(data.iterdir()) == [kept]
    assert (kept.read_text(), kept.stat().st_mode, kept.stat().st_mtime) == ("precious", mode, 1)
    assert list((tmp_path / "temporary").iterdir()) == []


def symdb(folder, source, command="check", *arguments):
    (folder / "subject.py").write_text(source)
    return subprocess.run(
        [sys.executable, "-m", "tui", command, "subject.py", *arguments],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder / "temporary")},
        capture_output=True,
        text=True,
    )


def results(folder, source):
    return json.loads(symdb(folder, source, "check", "--json").stdout)["results"]


def functions_trying(attempts):
    return "".join(
        f"def f{number}():\n    {attempt}\n    assert False\n" for number, attempt in enumerate(attempts)
    )


def test_a_call_is_cut_and_is_no_failure(tmp_path, head):
    found = results(tmp_path, head + functions_trying(ATTEMPTS.values()))
    assert [result["verdict"] for result in found] == ["unknown"] * len(ATTEMPTS)
    assert all("which symdb refuses" in result["reason"] for result in found)
    assert all(result["guard"].startswith("the kernel") for result in found)


@pytest.mark.parametrize("name", ATTEMPTS)
def test_a_script_s_real_run_is_confined_and_says_what_it_tried(tmp_path, head, name):
    (tmp_path / "subject.py").write_text(head + functions_trying([ATTEMPTS[name]]))
    # `tempfile` forks on the environment, unless this process has already chosen its folder.
    path = api.paths(api.load(f"{tmp_path}/subject.py::f0")).paths[0]
    assert path.run.ending == "cut"
    assert "which symdb refuses" in path.run.message


@pytest.mark.parametrize("name", LIBRARY_ATTEMPTS)
def test_an_import_that_fails_for_it_names_the_refusal(tmp_path, head, name):
    done = symdb(tmp_path, f"{head}{ATTEMPTS[name]}\ndef f(): pass\n")
    assert "subject.py:5: cannot import subject: it tried to" in done.stderr


def test_an_import_that_goes_on_has_changed_nothing(tmp_path, head):
    source = head + "\n".join(CTYPES_ATTEMPTS.values()) + "\ndef f(n: int): return 1 // n\n"
    assert symdb(tmp_path, source, "tests", "-o", "test_subject.py").returncode == 0
    assert "f(0)" in (tmp_path / "test_subject.py").read_text()


def test_an_import_on_a_path_is_no_failure(tmp_path, head):
    (tmp_path / "writer.py").write_text(head + ATTEMPTS["lxml"])
    (result,) = results(tmp_path, "def f():\n    import writer\n")
    assert (result["verdict"], result["possible_failures"]) == ("unknown", [])


USES_THE_FOLDER = """
import pathlib, shutil
HOME = tempfile.mkdtemp()
database = sqlite3.connect(HOME + "/kept.db")
database.execute("create table t (x primary key)")
shared = sqlite3.connect("file::memory:?cache=shared", uri=True)

def f(n: int):
    database.execute("insert into t values (1)")
    database.commit()
    open(HOME + "/once", "x").close()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as nameless:
        nameless.write(b"x")
        pathlib.Path(folder, "a/b").mkdir(parents=True)
        pathlib.Path(folder, "a/b/c").write_text("7")
        shutil.copy2(folder + "/a/b/c", folder + "/d")
        os.replace(folder + "/d", folder + "/a/e")
        return int(pathlib.Path(folder, "a/e").read_text()) // n

def g(n: int): return f(n)
"""


def test_the_private_folder_is_free_and_each_run_finds_it_as_the_import_left_it(tmp_path, head):
    kinds = [[each["kind"] for each in one["failures"]] for one in results(tmp_path, head + USES_THE_FOLDER)]
    assert kinds == [["ZeroDivisionError"]] * 2


def test_a_script_keeps_its_own_rights_and_temporary_folder(tmp_path, head):
    (tmp_path / "subject.py").write_text(head + USES_THE_FOLDER)
    script = (
        "import os, tempfile; from svm import api\n"
        "result = api.check(api.load('subject.py::f'))\n"
        "open('ours', 'w').close(); os.system('true')\n"
        "print(result.verdict, result.guard, tempfile.gettempdir(), sep='|')"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert said == f"failed|an audit hook only|{tmp_path}/temporary\n"


@pytest.mark.parametrize("missing", ["warden", "landlock"])
def test_either_half_of_the_guard_holds_without_the_other(tmp_path, head, missing):
    """A container may have taken the one seccomp listener, and an older kernel has no Landlock."""
    patch = {
        "warden": "process.prepare = lambda: None",
        "landlock": "landlock.restrict = lambda folder: False",
    }
    (tmp_path / "subject.py").write_text(head + "\n".join(CTYPES_ATTEMPTS.values()) + "\ndef f(): pass\n")
    script = (
        f"from svm import api; from svm.confinement import folder, landlock, process; {patch[missing]}\n"
        "process.declare_disposable(); api.load('subject.py::f'); print(process.description())\n"
    )
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert said.startswith("the kernel")
