import os
from pathlib import Path

import pytest

from svm.batch.changes import Touched, extract, merge_base, repository_of, touched
from svm.errors import InputError
from svm.options import Target
from tests.svm.batch.repositories import commit, git
from tests.tui.cli.running import write

RATES = "def rate(x):\n    return x\ndef other():\n    return 0\ndef more():\n    return 1\n"
FEES = "from lib.rates import rate\ndef fee(x): return rate(x)\ndef flat(): return 1\n"
OOX = "class A { static void f() { int x := 1; } }"


@pytest.fixture
def first(tmp_path, monkeypatch):
    (tmp_path / "repository").mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    return commit({"lib/rates.py": RATES, "app/fees.py": FEES, "app/a.oox": OOX, ".gitignore": "made.py\n"})


def test_staged_unstaged_and_untracked_changes_count_with_their_callers(first):
    assert touched("HEAD", ["."]) == []
    write("app/staged.py", "def staged(): pass\n")
    git("add", "app")
    write("lib/rates.py", RATES.replace("return x", "return -x"))
    write("app/untracked.py", "def untracked(): pass\n")
    write("app/made.py", "def ignored(): pass\n")
    assert touched("HEAD", ["app"]) == [
        Touched(Target("app/fees.py", "fee"), is_new=False, is_edited=False, old_path="app/fees.py"),
        Touched(Target("app/staged.py", "staged"), is_new=True, is_edited=True, old_path=None),
        Touched(Target("app/untracked.py", "untracked"), is_new=True, is_edited=True, old_path=None),
    ]


def test_a_rename_is_followed_and_line_ends_are_no_change(first, monkeypatch):
    os.remove("lib/rates.py")
    write("lib/prices.py", RATES.replace("return 0", "return 2"))
    Path("app/a.oox").write_text(OOX + "\r\n")
    monkeypatch.chdir("app")
    assert touched(first, [".", "../lib"]) == [
        Touched(Target("fees.py", "fee"), False, False, "app/fees.py"),
        Touched(Target("../lib/prices.py", "other"), False, True, "lib/rates.py"),
    ]


def test_another_language_and_a_broken_file(first):
    write("app/a.oox", OOX[:-1] + "static void g() { int y := 2; } }")
    write("app/fees.py", "def (")
    found = [(each.target.function, each.is_new) for each in touched("HEAD", ["app"])]
    assert found == [("A.f", False), ("A.g", True), (None, False)]


def test_the_merge_base_leaves_out_what_the_other_branch_did(first):
    git("switch", "--quiet", "--create", "other")
    commit({"lib/rates.py": RATES.replace("return 0", "return 2")})
    git("switch", "--quiet", "main")
    assert merge_base("other", ".") == first
    assert len(touched("other", ["."])) == 1 and touched("other", ["."], from_merge_base=True) == []


def test_extract_gives_every_file_and_no_link_that_leads_out(first, tmp_path):
    os.symlink("lib/rates.py", "inner.py")
    os.symlink(tmp_path, "outer")
    os.symlink("..", "lib/up")
    os.symlink("lib/up/..", "by_way_of")
    second = commit({".gitattributes": "lib/* export-ignore\n"})
    write("lib/rates.py", "")
    assert extract("HEAD", "app/fees.py", str(tmp_path / "old")) == second
    assert sorted(os.listdir(tmp_path / "old")) == [".gitattributes", ".gitignore", "app", "inner.py", "lib"]
    assert (tmp_path / "old/inner.py").read_text() == RATES
    (tmp_path / "taken").mkdir()
    os.symlink(tmp_path / "repository/lib", tmp_path / "taken/app")
    with pytest.raises(InputError, match="safely"):
        extract("HEAD", ".", str(tmp_path / "taken"))


def test_the_repository_stays_as_it_was_and_none_of_its_programs_runs(first, tmp_path):
    def snapshot():
        return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}

    program = write(tmp_path / "program", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for key in ("core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.external"):
        git("config", key, str(program))
    write(".gitattributes", "* filter=f\n")
    write("lib/rates.py", RATES + "def added(): pass\n")
    os.utime("app/fees.py", (1, 1))
    before = snapshot()
    assert len(touched("HEAD", ["."], from_merge_base=True)) == 1
    extract("HEAD", ".", str(tmp_path / "old"))
    assert snapshot() == before and not (tmp_path / "ran").exists()


def test_clear_errors(first, tmp_path, monkeypatch):
    for revision in ("absent", "--output=made", "", "HEAD:lib", "a\0"):
        with pytest.raises(InputError, match="has no revision"):
            touched(revision, ["."])
    with pytest.raises(InputError, match="not in a git repository"):
        repository_of(str(tmp_path))
    commit({"more.py": ""})
    git("clone", "--quiet", "--depth=1", Path.cwd().as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(InputError, match="clone is shallow"):
        touched("HEAD~1", [str(tmp_path / "shallow")])
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs git"):
        touched("HEAD", ["."])
