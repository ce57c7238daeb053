"""symdb beside a project: its environment, its names for modules, and its links."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from svm import environments
from svm.errors import InputError
from tests.tui.cli.running import ROOT, Ran, on_terminal, symdb, write

START = [sys.executable, "-P", str(ROOT / "symdb_start.py"), "tui"]
USES_LIBRARY = "import click\ndef f(n: int): return 1 // (n - click.LIMIT)\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


def environment(folder, limit):
    """A venv with another `click` than ours. Gives its site-packages."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": os.path.abspath(folder)}))
    write(site / "click/__init__.py", f"LIMIT = {limit}")
    return site


def calls(*arguments):
    ran = symdb("check", *arguments, "--json")
    assert ran.status == 1, ran
    return [failure["call"] for result in ran.json["results"] for failure in result["failures"]]


def test_which_environment_is_used(monkeypatch):
    for limit, folder in enumerate(("app/.venv", "active", "named")):
        environment(folder, limit)
    write("app/src/m.py", USES_LIBRARY)
    assert calls("app/src/m.py") == ["f(0)"]
    monkeypatch.setenv("VIRTUAL_ENV", os.path.abspath("active"))
    assert calls("app/src/m.py") == ["f(1)"]
    assert calls("app/src/m.py", "--python", "named/bin/python") == ["f(2)"]
    assert calls("app/src/m.py", "--python", "named") == ["f(2)"]
    assert environments.VARIABLE not in os.environ


def test_each_project_of_one_run_has_its_own_environment():
    for limit, folder in enumerate("ab"):
        environment(f"{folder}/.venv", limit)
        write(f"{folder}/m.py", USES_LIBRARY)
    assert calls(".", "--jobs", 1) == ["f(0)", "f(1)"]


def test_our_own_libraries_are_not_the_projects():
    environment(".venv", 0)
    write("m.py", "import attrs\ndef f(): pass")
    ran = symdb("check", "m.py")
    assert ran.status == 2 and "No module named 'attrs'" in ran.err and ".venv/bin/python" in ran.err


def test_a_library_that_imports_when_it_is_looked_at_and_stays_with_its_project():
    site = environment("a/.venv", 0)
    lazy = "def __getattr__(name):\n    import sleepy.late\n    return getattr(sleepy.late, name)"
    write(site / "sleepy/__init__.py", lazy)
    write(site / "sleepy/late.py", "LIMIT = 6")
    for folder in "ab":
        write(f"{folder}/m.py", "import sleepy\nL = sleepy\ndef f(n: int): return 1 // (n - L.LIMIT)")
    assert calls(".", "--jobs", 1) == ["f(6)"]


def test_editable_installs():
    site = environment(".venv", 0)
    write("by_path/svm/__init__.py", "A = 3")
    write("hooked/code.py", "B = 4")
    write(site / "a.pth", os.path.abspath("by_path"))
    write(site / "b.pth", "import finder")
    write(
        site / "finder.py",
        f"""
        import importlib.util, sys
        class Finder:
            def find_spec(name, path, target=None):
                if name == "rich":
                    return importlib.util.spec_from_file_location(name, {os.path.abspath("hooked/code.py")!r})
        sys.meta_path.append(Finder)
        """,
    )
    write("m.py", "import svm\ndef f(n: int):\n    from rich import B\n    return 1 // (n - svm.A - B)")
    assert calls("m.py") == ["f(7)"]


def test_replay_rehearsal_and_the_debugger_use_the_environment():
    environment("named", 41)
    write("m.py", USES_LIBRARY)
    assert symdb("check", "m.py", "--python", "named", "--save", "states").status == 1
    assert symdb("replay", "states", "--python", "named").status == 1
    assert "m.f(41)" in symdb("tests", "m.py", "--python", "named").out
    write("m.py", "def f(): return open('a').read()[0]")
    assert "IndexError" in symdb("tests", "m.py", "--python", "named", "--max-paths", 6).out
    write("m.py", "from click import LIMIT\ndef f(n: int): return n")
    write("lib/svm.py", "")
    settings = {"env": os.environ | {"PYTHONPATH": "lib"}}
    status, screen = on_terminal([*START, "m.py::f", "--python", "named"], "return", "q", **settings)
    assert status == 0, screen


@pytest.mark.parametrize(
    ("version", "marker", "advice"),
    [
        ("3.99", "pipx_metadata.json", "pipx reinstall symdb --python"),
        ("3.99", "uv-receipt.toml", "uv tool install --force --python"),
        ("3.99", "none", "-m pip --python"),
        ("3.9", "none", "-m venv"),
    ],
)
def test_another_version_of_python(version, marker, advice, monkeypatch):
    write(".venv/pyvenv.cfg", f"version_info = {version}.1\n")
    monkeypatch.setattr(sys, "prefix", str(write(f"tool/{marker}", "").parent))
    monkeypatch.setenv(environments.VARIABLE, environments.AUTOMATIC)
    with pytest.raises(InputError, match=f"is Python {version}, .*Run `.*{advice}"):
        environments.environment_for(Path.cwd())


def test_an_interpreter_outside_any_venv_and_what_is_none():
    write("m.py", "def f(n: int): return 1 // n")
    assert calls("m.py", "--python", os.path.realpath(sys.executable)) == ["f(0)"]
    assert "no such interpreter" in symdb("check", "m.py", "--python", "missing").err
    write("pyproject.toml", "[tool.symdb]\npython = 'm.py'")
    assert "only be given on the command line" in symdb("check", "m.py").err


def test_our_names_on_pythonpath_and_in_the_working_folder():
    write("lib/svm/kernel.py", "A = 1")
    write("lib/tui.py", "B = 2")
    write("lib/attrs.py", "C = 4")
    write("serialization/__init__.py", "D = 8")
    imports = "import svm.kernel, tui, attrs, serialization"
    write("m.py", f"{imports}\ndef f(n: int): 1 // (n - svm.kernel.A - tui.B - attrs.C - serialization.D)")
    done = subprocess.run(
        [*START, "tests", "m.py"], env=os.environ | {"PYTHONPATH": "lib:."}, capture_output=True, text=True
    )
    assert "m.f(15)" in done.stdout, Ran(done.returncode, done.stdout, done.stderr)


def test_namespace_packages_by_name():
    write("src/space/part/__init__.py", "def f(n: int): return 1 // n")
    write("src/space/loose/m.py", "def g(n: int): return 1 // (n - 1)")
    assert calls("space.part::f") == ["f(0)"]
    assert calls("space.loose") == ["g(1)"]
    assert calls("space") == ["g(1)", "f(0)"]


def test_two_namespace_packages_of_one_name():
    for limit, folder in enumerate("ab"):
        write(f"{folder}/space/limits.py", f"LIMIT = {limit}")
        write(f"{folder}/m.py", "from space import limits\ndef f(n: int): return 1 // (n - limits.LIMIT)")
    assert calls("a/m.py", "b/m.py", "--jobs", 1) == ["f(0)", "f(1)"]


def test_a_linked_script_imports_from_beside_its_target():
    write("tools/helper.py", "LIMIT = 5")
    write("tools/real.py", "import helper\ndef f(n: int): return 1 // (n - helper.LIMIT)")
    os.symlink("tools/real.py", "link.py")
    assert calls("link.py") == ["f(5)"]
