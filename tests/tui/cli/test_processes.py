"""What only a real process shows: streams, signals and imports."""

import os
import subprocess
import sys

import pytest

from tests.tui.cli.running import PATIENCE, SYMDB, branches, on_terminal, symdb, symdb_process, write

pytestmark = pytest.mark.usefixtures("project")


def imported_by(*arguments):
    """The modules that a command and its workers import."""
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "SYMDB_DEBUG": "1"}
    ran = symdb_process(*arguments, env=environment)
    assert ran.status == 0
    return {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}


def test_a_small_check_imports_neither_textual_nor_z3():
    modules = imported_by("check", "shop.py::clamp")
    assert "svm.languages.python.host.importer" in modules
    assert not {name.partition(".")[0] for name in modules} & {"textual", "rich", "z3", "lark", "distributed"}


def test_show_imports_no_language():
    symdb("check", "shop.py::share", "--save", "out")
    modules = imported_by("show", f"out/{os.listdir('out')[0]}")
    assert "serialization.state_codec" in modules
    assert not [name for name in modules if name.startswith("svm.languages")]


def test_what_the_program_prints_goes_nowhere():
    write(
        "loud.py",
        """
        import atexit, sys
        print("at import")
        atexit.register(print, "at exit")
        def f(x: int):
            print("in the call")
            print("on stderr", file=sys.stderr)
            assert x
        """,
    )
    ran = symdb_process("check", "loud.py", "--json")
    assert (ran.verdicts, ran.err) == ({"f": "failed"}, "")


def test_modules_in_the_working_folder_do_not_hide_ours():
    for name in ("svm", "serialization", "click"):
        write(f"{name}.py", "def f(x: int):\n    assert x\n")
    assert symdb_process("check", "svm.py", "--json", "--save", "out").verdicts == {"f": "failed"}


def test_ctrl_c_prints_what_was_found():
    write("long.oox", branches(40).replace("int s := 0;", "int s := 0; assert a0 != 5;"))
    command = [*SYMDB, "check", "long.oox", "shop.py", "--all", "--timeout", "500"]
    status, screen = on_terminal(command, until=r": \d\d+ paths", then="\x03")
    assert status == 130
    assert "the assertion does not hold" in screen and "3 functions not started" in screen
    assert "Traceback" not in screen


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*SYMDB, "check", "shop.py"], stdout=writer, stderr=subprocess.PIPE, timeout=PATIENCE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_stdout_is_reported():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*SYMDB, "--help"], stdout=full, stderr=subprocess.PIPE, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (2, b"symdb: No space left on device\n")


def test_a_terminal_that_lacks_a_character():
    write("accent.py", "def é(x: int):\n    assert x\n")
    ran = symdb_process(
        "check", "accent.py", env=os.environ | {"PYTHONIOENCODING": "cp437"}, errors="replace"
    )
    assert (ran.status, ran.err) == (1, "")
