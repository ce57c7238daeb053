import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from svm.batch import interrupt
from tests.tui.cli.running import symdb, write

pytestmark = pytest.mark.usefixtures("project")
PARTS = "def part(a: int, b: int):\n    return a // b\n"


def check(*arguments):
    return symdb("check", *arguments, "--baseline", "known.json")


def accept(*arguments):
    assert symdb("check", *arguments, "--write-baseline", "known.json").status == 0
    return [(each["file"], each["kind"]) for each in json.loads(Path("known.json").read_text())["failures"]]


def suppressions(ran):
    return [(each["line"], each["suppressed"]) for one in ran.json["results"] for each in one["failures"]]


def test_a_known_cause_survives_layout_another_witness_caller_and_folder(monkeypatch):
    write("lib/parts.py", PARTS)
    accept("lib")
    moved = "def part(a: int, b: int):\n    if a < 9: return 0\n    return (  # note\n        a//b\n    )\n"
    write("lib/parts.py", f"def half(a: int): return part(a, 0)\n{moved}")
    monkeypatch.chdir("lib")
    ran = symdb("check", "parts", "--baseline", "../known.json", "--json")
    assert (ran.status, ran.verdicts) == (0, {"half": "failed", "part": "failed"})
    assert suppressions(ran) == [(5, "baseline")] * 2
    assert ran.json["baseline"] == {"file": "../known.json", "known": 1, "gone": [], "unconfirmed": []}


def test_a_new_failure_shows_behind_a_known_one_even_with_the_same_code():
    write("m.py", "def f(a: int):\n    assert a\n")
    accept("m.py")
    write("m.py", "def f(a: int):\n    assert a\n    a -= 1\n    assert a\n")
    ran = check("m.py")
    assert ran.status == 1 and "1 new failure to mend; 1 known from the baseline." in ran.out
    [run] = check("m.py", "--format", "sarif").json["runs"]
    states = {each["baselineState"]: [one["kind"] for one in each["suppressions"]] for each in run["results"]}
    assert states == {"unchanged": ["external"], "new": []}
    assert len(accept("m.py")) == 1 and check("m.py").status == 0


def test_junit_neither_fails_nor_passes_a_known_failure():
    accept("shop.py::share")
    suite = ElementTree.fromstring(check("shop.py::share", "--format", "junit").out)[0]
    assert (suite.get("failures"), suite.get("skipped")) == ("0", "1")


def test_writing_a_part_keeps_the_rest_and_drops_what_is_mended():
    write("parts.py", PARTS)
    accept("shop.py::share")
    assert accept("parts.py") == [("parts.py", "ZeroDivisionError"), ("shop.py", "ZeroDivisionError")]
    write("parts.py", PARTS.replace("    return", "    if b == 0: return 0\n    return"))
    ran = check("parts.py")
    assert "no longer found" in ran.out and "parts.py::part  return a // b" in ran.out
    assert "shop.py" not in ran.out and "verified" in ran.out
    assert accept("parts.py") == [("shop.py", "ZeroDivisionError")]
    os.remove("shop.py")
    assert accept("parts.py") == []


def test_a_search_that_is_cut_short_drops_nothing():
    write("m.py", "def f(a: int):\n    if a: return 1\n    return 1 // a\n")
    accept("m.py")
    write("m.py", "def f(a: int):\n    if a: return 1\n    a = 1\n    return 1 // a\n")
    assert len(check("m.py", "--max-paths", "1", "--json").json["baseline"]["unconfirmed"]) == 1
    assert len(accept("m.py", "--max-paths", "1")) == 1


def test_an_interrupted_run_writes_nothing(monkeypatch):
    monkeypatch.setattr(interrupt.pressed, "is_set", lambda: True)
    ran = symdb("check", "shop.py", "--write-baseline", "known.json")
    assert "was not written" in ran.err and not os.path.exists("known.json")


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--baseline", None, "make it with --write-baseline"),
        ("--baseline", '{"format": "symdb-baseline", "version": 2}', "needs a newer symdb"),
        ("--baseline", '{"format": "symdb-baseline", "version": 1, "failures": [{}]}', "$.failures[0]"),
        ("--write-baseline", '{"name": "mine"}', "is not a symdb baseline; it was not replaced"),
    ],
)
def test_a_bad_baseline_is_refused_and_kept(flag, text, message):
    if text:
        write("known.json", text)
    ran = symdb("check", "shop.py", flag, "known.json")
    assert (ran.status, ran.out) == (2, "") and message in ran.err
    assert not text or Path("known.json").read_text() == text
