import shlex
from pathlib import Path

import pytest
import yaml

from svm.batch.python_text import PythonText
from svm.options import Target
from tests.svm.batch.repositories import commit, git
from tests.tui.cli.running import ROOT, symdb, write
from tui.cli import verdicts
from tui.cli.per_path import Glob

pytestmark = pytest.mark.usefixtures("project")
RANKED = """
    def huge(x: int):
        assert x != 2**70
    def part(a: int, b: int):
        return a // b
    def far_from_part(a: int):
        return part(a, a - 12345)
    """


@pytest.mark.parametrize(
    ("text", "is_ignored"),
    [
        ("def f():\n  FAIL  # symdb: ignore", True),
        ("def f():\n  FAIL  # noqa # symdb:ignore [OSError, KeyError] it cannot happen", True),
        ("def f():\n  FAIL  # symdb: ignore[LookupError]", True),
        ("def f():\n  g(  # symdb: ignore[KeyError]\n    FAIL)", True),
        ("def f(\n):  # symdb: ignore\n  def g():\n    FAIL", True),
        ("def f():\n  FAIL  # symdb: ignore[IndexError]", False),
        ("def f():\n  FAIL  # symdb: ignore[KeyError", False),
        ("def f():\n  FAIL  # symdb: ignored", False),
        ("def f():\n  FAIL, '# symdb: ignore'", False),
        ("def f():\n  # symdb: ignore\n  FAIL", False),
        ("def f():\n  if x:  # symdb: ignore\n    FAIL", False),
        ("def f():\n  if FAIL:\n    x  # symdb: ignore", False),
        ("def g(): pass  # symdb: ignore\ndef f(): FAIL", False),
    ],
)
def test_what_a_comment_covers(text, is_ignored):
    line = text.partition("FAIL")[0].count("\n") + 1
    assert PythonText(str(write("m.py", text))).ignores_at(line, "KeyError") == is_ignored


def test_an_ignored_failure_keeps_its_verdict_and_hides_no_other():
    write(
        "m.py",
        """
        def helper(a: int):
            assert a != 0  # symdb: ignore[AssertionError]
        def caller(a: int):
            helper(a)
            return 1 // (a - 5)
        def excused(a: int):  # symdb: ignore
            return caller(a)
        """,
    )
    ran = symdb("check", "m.py", "--json")
    found = [{each["line"]: each["suppressed"] for each in one["failures"]} for one in ran.json["results"]]
    assert found == [{2: "comment"}, {2: "comment", 5: None}, {2: "comment", 5: "comment"}]
    assert (ran.status, set(ran.verdicts.values())) == (1, {"failed"})
    ran = symdb("check", "m.py::helper", "--format", "sarif", "--strict")
    assert (ran.status, ran.json["runs"][0]["results"][0]["suppressions"][0]["kind"]) == (0, "inSource")


@pytest.mark.parametrize(("rank", "status", "level"), [("extreme", 1, "error"), ("ordinary", 0, "warning")])
def test_the_lowest_rank_that_fails(rank, status, level):
    ran = symdb("check", f"{write('m.py', RANKED)}::huge", "--fail-rank", rank, "--format", "sarif")
    [finding] = ran.json["runs"][0]["results"]
    assert (ran.status, finding["level"], finding["properties"]["rank"]) == (status, level, "extreme")


def test_one_cause_is_one_report_and_the_lower_ranks_fold(monkeypatch):
    write("m.py", RANKED)
    out = symdb("check", "m.py").out
    assert out.count("source ") == 1 and "source   return a // b\n          call     part(0, 0)" in out
    assert "also in  far_from_part" in out and "Folded: 1 failure (1 extreme)." in out
    monkeypatch.setattr(verdicts, "_MOST_LISTED", 2)
    out = symdb("check", "m.py", "--unfold").out
    assert out.startswith("failed    m.py::part  ZeroDivisionError  at m.py:4\nchecked   m.py  (3 failed;")
    assert out.index("part(0, 0)") < out.index(f"huge({2**70})")
    assert f"huge({2**70})" in symdb("check", "m.py::huge").out


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *[(each, True) for each in ("old", "*.py", "src/old/", "./src/*.py", "src/**/old/*", "m.py::A.*")],
        *[(each, False) for each in ("ol", "old/m.py", "/old", "src/new", "m.py::f")],
    ],
)
def test_globs(pattern, matches):
    assert Glob(pattern, ".").matches(Target(str(write("src/old/m.py", "")), "A.f")) == matches


def test_settings_by_path(monkeypatch):
    write(
        "pyproject.toml",
        """
        [tool.symdb]
        exclude = ["lib/made_*", "shop.py"]
        [tool.symdb.per-path."lib/*"]
        allow = ["ZeroDivisionError"]
        fail-rank = "ordinary"
        [tool.symdb.per-path."lib/m.py::part"]
        allow = []
        assume = ["b > 0"]
        """,
    )
    write("lib/m.py", RANKED)
    write("lib/made_up.py", "def made(): 1 / 0")
    monkeypatch.chdir("lib")
    ran = symdb("check", "..", "--json")
    assert ran.status == 0
    assert ran.verdicts == {"huge": "failed", "part": "verified", "far_from_part": "verified"}
    assert symdb("check", "m.py::part", "--assume", "b >= 0").status == 1
    assert symdb("check", "made_up.py", "--json").verdicts.keys() == {"made"}
    assert symdb("check", "made_up.py", "--force-exclude").status == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tool.symdb.per-path."a/*"]\ntimeuot = 1', "did you mean timeout?"),
        ('[tool.symdb.per-path."a/*"]\njobs = 2', "not an option that a path can have"),
        ('[tool.symdb.per-path."a/*"]\nfail-rank = "any"', "is not one of"),
        ("[tool.symdb.per-path.a.py]\ntimeout = 1", "put the glob in quotes"),
        ("[tool.symdb]\nper-path = 1", "expected a table"),
        ("[tool.symdb]\nwrite-baseline = 'shop.py'", "only be given on the command line"),
    ],
)
def test_bad_settings(text, message):
    write("pyproject.toml", text)
    ran = symdb("check", "shop.py")
    assert ran.status == 2 and message in ran.err


def test_since_checks_what_the_branch_changed_and_its_callers():
    commit({"user.py": "from shop import clamp\ndef top(x: int): return clamp(x)\ndef apart(): 1 / 0\n"})
    git("switch", "--quiet", "--create", "work")
    assert symdb("check", ".", "--since", "main") == (0, "No function to check has changed since main.\n", "")
    assert symdb("check", ".", "--since", "main", "--json").json["results"] == []
    commit({"shop.py": Path("shop.py").read_text().replace("9", "8")})
    assert symdb("check", ".", "--since", "main", "--json").verdicts == {
        "clamp": "verified",
        "top": "verified",
    }
    write("shop.py", "def (")
    assert symdb("check", ".", "--since", "main").status == 3


def test_the_hook_passes_files_without_functions():
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    arguments = shlex.split(hook["entry"].partition("symdb ")[2])
    files = [write("conf.py", "import absent\n"), write("setup.py", "def f(): 1 / 0\n")]
    assert symdb(*arguments, *files) == (0, "No function to check.\n", "")
    assert symdb(*arguments, *files, write("odd.py", "import absent\ndef f(): pass\n"), "shop.py").status == 1
