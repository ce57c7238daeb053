"""A failure is gone only if the saved inputs were all used, and now end well."""

import json

import pytest
from attrs import evolve

from serialization import state_file
from svm.options import Options
from tests.tui.cli.running import symdb

DIVIDES = "def f(n: int): return 100 // (n - 7)"
POINT = "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\ndef f(p: P): return 1 // (p.x - 7)"
TABLE = "def f(d: dict[str, int], n: int):\n    if n == 3: return 1 // (d.get('n', 0) - 7)"
OOX = """class Node { - int v; Node() { ; } }
class M { static void f(Node n) { if (n != null) { int v := n.v; assert v != 7; }; } }"""
SOLIDITY = "contract C { uint total; function f(uint n) public view { if (total == 5) { assert(n != 7); } } }"
STILL, GONE, UNMATCHED = 1, 0, 3

CASES = {
    "renamed": ("p.py::f", DIVIDES, {"(n": "(m"}, STILL),
    "renamed and mended": ("p.py::f", DIVIDES, {"(n": "(m", "//": "*"}, GONE),
    "a parameter added": ("p.py::f", DIVIDES, {"(n:": "(k: str, n:"}, STILL),
    "a parameter removed": ("p.py::f", DIVIDES, {"n: int": "", "(n": "(1"}, UNMATCHED),
    "another type": ("p.py::f", DIVIDES, {"int": "bool"}, UNMATCHED),
    "a wider union": ("p.py::f", DIVIDES, {"int": "str | int", "100": "n and 100"}, UNMATCHED),
    "mended past a model": ("p.py::f", DIVIDES, {"100 // (n - 7)": "__import__('os').getppid()"}, GONE),
    "now cut": ("p.py::f", DIVIDES, {"100 // (n - 7)": "breakpoint()"}, UNMATCHED),
    "renamed object": ("p.py::f", POINT, {"(p": "(q"}, STILL),
    "renamed field": ("p.py::f", POINT, {"x:": "y:", ".x": ".y"}, UNMATCHED),
    "mended object": ("p.py::f", POINT, {"//": "*", "x: int": "x: int\n    y: int = 0"}, GONE),
    "renamed beside a key": ("p.py::f", TABLE, {"n: int": "m: int", "n ==": "m =="}, STILL),
    "a table that is not read": ("p.py::f", TABLE, {"== 3": "== 4"}, GONE),
    "renamed in OOX": ("p.oox::M.f", OOX, {"Node n": "Node m", "(n ": "(m ", "n.v": "m.v"}, STILL),
    "renamed field in OOX": ("p.oox::M.f", OOX, {"int v;": "int w;", "n.v": "n.w"}, UNMATCHED),
    "renamed in Solidity": ("p.sol::C.f", SOLIDITY, {"uint n": "uint m", "(n ": "(m "}, STILL),
    "renamed storage": ("p.sol::C.f", SOLIDITY, {"total": "sum"}, UNMATCHED),
    "mended in Solidity": ("p.sol::C.f", SOLIDITY, {"{ if": "{ require(n != 7); if"}, GONE),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_and_edit(tmp_path, target, source, edits, *options):
    file = tmp_path / target.partition("::")[0]
    file.write_text(source)
    assert symdb("check", target, "--save", "states", *options).status == 1
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    file.write_text(source)


def assert_replays(status):
    ran = symdb("replay", "states", "--json")
    assert ran.status == status, ran
    (result,) = ran.json["results"]
    assert ("gone" in result["detail"]) == (status == GONE)
    assert result["inconclusive"] == (status == UNMATCHED)
    assert status == STILL or result["status"] == "changed"


@pytest.mark.parametrize("name", CASES)
def test_a_replay_after_an_edit(tmp_path, name):
    target, source, edits, status = CASES[name]
    save_and_edit(tmp_path, target, source, edits)
    assert_replays(status)


@pytest.mark.parametrize("option", [("--arg", "n=7"), ("--type", "n=int"), ("--assume", "n > 2")])
def test_options_follow_a_renamed_parameter(tmp_path, option):
    source = DIVIDES if option[0] == "--assume" else DIVIDES.replace(": int", "")
    save_and_edit(tmp_path, "p.py::f", source, {"(n": "(m"}, *option)
    assert_replays(STILL)
    (tmp_path / "p.py").write_text("def f(): return 1")
    assert_replays(UNMATCHED)


def test_concrete_inputs_follow_a_renamed_parameter(tmp_path):
    save_and_edit(tmp_path, "p.py::f", DIVIDES, {"(n": "(m"})
    (file,) = (tmp_path / "states").iterdir()
    saved = state_file.load(file)
    concrete = json.dumps({key: saved.witness.graph[key] for key in ("inputs", "objects")})
    state_file.save(file, evolve(saved, options=Options(concrete=concrete), values=()), overwrite=True)
    assert_replays(STILL)


def test_a_failure_that_depends_on_chance_is_not_gone(tmp_path):
    (tmp_path / "p.py").write_text("import uuid\ndef f(): assert uuid.uuid4().int % 2")
    assert any(symdb("check", "p.py::f", "--save", "states").status == 1 for _ in range(40))
    for _ in range(3):
        assert symdb("replay", "states").status in (STILL, UNMATCHED)
