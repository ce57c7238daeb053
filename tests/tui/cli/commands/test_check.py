import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from svm.batch import limits
from tests.tui.cli.running import SAMPLES, branches, symdb, symdb_process, write
from tui.cli import ci_formats

pytestmark = pytest.mark.usefixtures("project")
VAGUE = "def vague(thing: object): return thing == 3\n"


def test_json_has_the_promised_keys():
    ran = symdb("check", "shop.py::share", "--json")
    [result] = ran.json["results"]
    [failure] = result["failures"]
    assert ran.status == 1
    assert result.keys() >= {"target", "function", "verdict", "reason", "paths", "cpu_seconds"}
    assert failure.keys() >= {"outcome", "message", "file", "where", "result", "state_file"}
    assert (failure["kind"], failure["line"], failure["confirmed"]) == ("ZeroDivisionError", 4, True)
    assert (failure["inputs"], failure["call"]) == ({"total": "0", "people": "0"}, "share(0, 0)")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["shop.py::clamp"], 0),
        (["shop.py::clamp", "--strict"], 0),
        (["shop.py::clamp", "--max-paths", "1"], 0),
        (["shop.py::clamp", "--max-paths", "1", "--strict"], 3),
        (["shop.py", "--strict"], 1),
        (["shop.py::share", "--assume", "people > 0"], 0),
        (["shop.py::share", "--arg", "people=2", "--fail-on", "ValueError"], 1),
        (["shop.py::share", "--allow", "ZeroDivisionError"], 0),
        (["shop.py::untyped", "--type", "thing=int", "--strict"], 0),
        (["shop.py::untyped"], 0),
        (["shop.py::clamp", "--assume", "x < x"], 2),
        (["shop.py", "--assume", "x >"], 2),
    ],
)
def test_exit_status(arguments, status):
    assert symdb("check", *arguments).status == status


def test_one_function_that_cannot_be_loaded_does_not_stop_its_file():
    write("m.py", "def fine(): pass\ndef gone(): pass\ngone = len\n")
    assert symdb("check", "m.py", "--json").verdicts == {"fine": "verified", "gone": "unknown"}


def test_a_folder_of_several_languages_with_broken_files():
    write("bank/pkg/__init__.py", "")
    write("bank/pkg/rates.py", "RATE = 3\n")
    write("bank/pkg/fees.py", "from .rates import RATE\ndef fee(x: int):\n    assert x != RATE\n")
    write("bank/pkg/broken.py", "import no_such_module\ndef f(): pass\n")
    write("bank/loose.py", "def loose(x: object): return x == 3\n")
    write("bank/two.OOX", branches(1))
    write("bank/bad.oox", "class {")
    write("bank/package.json", "{}")
    write("bank/.venv/x.py", "def hidden(): 1 / 0\n")
    ran = symdb("check", "bank", "--json")
    assert ran.verdicts == {"loose": "unknown", "Main.main": "verified", "fee": "failed"}
    assert [each["file"] for each in ran.json["skipped"]] == ["bank/bad.oox", "bank/pkg/broken.py"]
    text = symdb("check", "bank").out
    assert "no_such_module" in text and "Commonest reasons for unknown" in text
    assert "3 functions: 1 failed, 1 verified, 1 unknown; 2 files skipped." in text


def test_a_module_that_hangs_on_import_is_skipped(monkeypatch):
    monkeypatch.setattr(limits, "_LEAST_LOAD_SECONDS", 3.0)
    write("lib/a.py", "import time\ntime.sleep(1000)\ndef f(): pass\n")
    write("lib/b.oox", branches(1))
    ran = symdb("check", "lib", "--json", "--timeout", "3")
    assert ran.verdicts == {"Main.main": "verified"}
    assert "more than 3 s" in ran.json["skipped"][0]["reason"]


def test_modules_named_like_ours():
    for name in ("svm", "tui", "serialization"):
        write(f"own/{name}.py", f"K = 5\ndef in_{name}(x: int):\n    assert x != K\n")
    assert list(symdb("check", "own", "--json").verdicts.values()) == ["failed"] * 3


def test_all_goes_on_after_a_failure():
    write("two.py", "def f(x: int):\n    assert x != 1\n    assert x != 2\n")
    assert len(symdb("check", "two.py", "--json").json["results"][0]["failures"]) == 1
    assert len(symdb("check", "two.py", "--json", "--all").json["results"][0]["failures"]) == 2


def test_saving_never_overwrites():
    files = [
        symdb("check", "shop.py::share", "--json", "--save", "out").json["results"][0]["failures"][0]
        for _ in range(2)
    ]
    assert sorted(map(str, Path("out").iterdir())) == [each["state_file"] for each in files]


def test_the_memory_budget_gives_unknown():
    write("big.oox", branches(30))
    # A worker forked from pytest would be charged for all that earlier tests have left in memory.
    [result] = symdb_process("check", "big.oox", "--json", "--max-memory", "1").json["results"]
    assert (result["verdict"], result["reason"]) == ("unknown", "the memory budget of 1 MiB ran out")


def test_endless_and_enormous_work_ends_within_the_budget():
    write(
        "wild.py",
        """
        import sys
        def power(): return 10 ** 10 ** 10
        def total(): return sum(range(10**13))
        def leave(): sys.exit(0)
        """,
    )
    ran = symdb("check", "wild.py", "--json", "--timeout", "1", "--max-memory", "1000")
    assert ran.verdicts == {"power": "unknown", "total": "unknown", "leave": "failed"}


def test_stats():
    assert "Questions answered by" in symdb("check", "shop.py::clamp", "--stats").out
    assert "z3_seconds" in symdb("check", "shop.py::clamp", "--stats", "--json").json["results"][0]["stats"]


def test_sarif():
    ran = symdb("check", "shop.py", write("vague.py", VAGUE), "--format", "sarif")
    [run] = ran.json["runs"]
    [finding] = run["results"]
    assert (ran.status, finding["ruleId"], finding["level"]) == (1, "ZeroDivisionError", "error")
    assert finding["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "shop.py"},
        "region": {"startLine": 4},
    }
    assert "vague" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_as_github_takes_it(project, monkeypatch):
    def report():
        [run] = symdb("check", "../lib/m.py", "--format", "sarif").json["runs"]
        return run["tool"]["driver"]["rules"][0], run["results"][0]

    source = "def f():\n    assert False, '{0}'\n"
    write("lib/m.py", source)
    write(".git/HEAD", "")
    monkeypatch.chdir(write("docs/index", "").parent)
    rule, finding = report()
    assert rule["fullDescription"]["text"] and rule["help"]["text"] and "{{0}}" in finding["message"]["text"]
    assert finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "lib/m.py"
    write("../lib/m.py", f"import os\n{source}")
    assert report()[1]["partialFingerprints"] == finding["partialFingerprints"]


def test_junit_of_an_interrupted_run_is_not_clean(monkeypatch):
    monkeypatch.setattr(ci_formats.interrupt.pressed, "is_set", lambda: True)
    suite = ElementTree.fromstring(ci_formats.junit([], [], strict=False))[0]
    assert (suite.get("tests"), suite.get("errors")) == ("1", "1")


def test_junit_is_well_formed_whatever_the_message():
    write("odd.py", f"def odd():\n    assert False, '<a> \\x1b \\0 \\uffff \\udc80 é'\n{VAGUE}")
    suite = ElementTree.fromstring(symdb("check", "shop.py", "odd.py", "--format", "junit").out)[0]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert {name for case in suite for name in case.attrib} == {"classname", "name", "time"}
    assert r"<a> \x1b \x00 \uffff" in suite.findall("testcase/failure")[1].get("message")


def test_control_characters_are_shown_as_escapes():
    write("e\x1b[2J.py", "def f():\n    assert False, '\\x1b[31m\\u202e\\nverified  g'\n")
    ran = symdb("check", "e\x1b[2J.py", "--save", "out")
    shown = ran.out + symdb("show", *Path("out").iterdir()).out + symdb("replay", "out").out
    assert r"\x1b[31m\u202e" in ran.out
    assert "\x1b" not in shown and "\u202e" not in shown and "\nverified" not in shown


def test_paths():
    ran = symdb("paths", "shop.py::share", "--json", "--save", "out")
    assert (ran.status, ran.json["complete"]) == (0, True)
    assert sorted(path["outcome"] for path in ran.json["paths"]) == ["failed", "raised", "returned"]
    for path in ran.json["paths"]:
        saved = json.loads(Path(path["state_file"]).read_text())
        assert saved["symdb"]["outcome"]["outcome"] == path["outcome"]
    assert "There may be others" in symdb("paths", "shop.py::share", "--max-paths", "1").out
    assert "These are all the paths" in symdb("paths", SAMPLES / "oox/bank.oox").out
