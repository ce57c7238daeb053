import os
import shutil
from pathlib import Path

import pytest

from tests.tui.cli.running import SAMPLES, SYMDB, on_terminal, symdb, symdb_process, write
from tui.cli.commands import COMMANDS
from tui.cli.commands.debug import DEMO

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chek shop.py", "did you mean check?"),
        ("check shop.py::shrae", "did you mean share?"),
        ("check shpo.py", "did you mean shop.py?"),
        ("check shop.py:share", "did you mean shop.py::share?"),
        ("check shop.py --timeuot 1", "--timeout"),
        ("check shop.py --strategy dsf", "did you mean dfs?"),
        ("check shop.py --alias arg", "did you mean args?"),
        ("check shop.py --timeout nan", "seconds above 0"),
        ("check shop.py --timeout 0", "seconds above 0"),
        ("check shop.py --type x", "then ="),
        ("check shop.py --jobs 0", "--jobs"),
        ("check shop.py --save shop.py", "is a file"),
        ("check ::share", "names no file"),
        ("check no_such_module", "no_such_module"),
        ("check /dev/null", "not a regular file"),
        ("check", "TARGET"),
        (f"check {SAMPLES}/python/checkout.state.json", "use `symdb replay`"),
        ("paths shop.py", "name one function, as in shop.py::share"),
        ("show shop.py", "shop.py:1:1: not valid JSON"),
        ("show .", "is a folder"),
        ("replay gone.state.json", "gone.state.json: No such file"),
        ("replay .", "has no file that ends in .state.json"),
        ("shop.py::share", "use `symdb check shop.py::share`"),
        ("--demo", "needs a terminal"),
    ],
)
def test_bad_input_gets_a_message(arguments, message):
    ran = symdb(*arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    ran = symdb(name, "--help")
    assert ran.status == 0 and f"Usage: symdb {name}" in ran.out


def test_defaults_come_from_the_nearest_project_file(monkeypatch):
    write("pyproject.toml", "[tool.symdb]\nmax-paths = 1\njobs = 2\n[tool.symdb.check]\nstrict = true\n")
    os.mkdir("below")
    monkeypatch.chdir("below")
    assert symdb("check", "../shop.py::clamp").status == 3
    assert symdb("check", "../shop.py::clamp", "--max-paths", "9").status == 0
    assert len(symdb("paths", "../shop.py::clamp", "--json").json["paths"]) == 1


def test_repeatable_defaults():
    write("pyproject.toml", '[tool.symdb]\nallow = ["ZeroDivisionError"]\ntype = {total = "bool"}\n')
    assert symdb("check", "shop.py::share", "--json").verdicts == {"share": "verified"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("timeuot = 1", "tool.symdb.timeuot: no such option; did you mean timeout?"),
        ("timeout = 'soon'", "tool.symdb.timeout: expected a number"),
        ("strict = 1", "expected true or false"),
        ("timeout = [1]", "expected a string or a number"),
        ("force = true", "only be given on the command line"),
        ("check = 1", "must be a table"),
        ("timeout =", "not valid TOML"),
    ],
)
def test_a_bad_default_names_its_place(line, message):
    write("pyproject.toml", f"[tool.symdb]\n{line}\n")
    ran = symdb("check", "shop.py")
    assert ran.status == 2 and "pyproject.toml: " in ran.err and message in ran.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source", ["shop.py", SAMPLES / "oox/bank.oox"])
def test_files_as_people_save_them(source, encoding):
    copy = Path("my földer") / f"a b{Path(source).suffix.upper()}"
    copy.parent.mkdir()
    copy.write_text(Path(source).read_text(), encoding=encoding, newline="\r\n")
    assert (
        symdb("check", copy, "--json", "--save", "out").verdicts == symdb("check", source, "--json").verdicts
    )
    [state] = Path("out").iterdir()
    state.write_text(state.read_text(), encoding=encoding, newline="\r\n")
    shutil.move(state, "out/Mine.STATE.JSON")
    assert [each["status"] for each in symdb("replay", "out", "--json").json["results"]] == ["same"]


def test_completion():
    assert "_SYMDB_COMPLETE" in symdb("completion", "zsh").out
    words = {"_SYMDB_COMPLETE": "bash_complete", "COMP_WORDS": "symdb check --stra", "COMP_CWORD": "2"}
    assert symdb_process(env=os.environ | words).out == "plain,--strategy\n"


def test_the_demo_is_a_sample_and_opens():
    demo = Path(DEMO.location)
    assert demo.read_text() == (SAMPLES / "python" / demo.name).read_text()
    status, _ = on_terminal([*SYMDB, "--demo"], until="Constraints", then="q")
    assert status == 0
