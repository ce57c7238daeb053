"""Whatever is cut, marked, undecided or unfinished must keep a verdict from being `verified`."""

from types import SimpleNamespace

import pytest

from svm.api import Budget, Engine, check, load, paths
from svm.engine.scenarios.check import Check
from svm.languages.oox.heap import Heap
from svm.machine.program import ConcreteRun
from svm.solver.answer import GAVE_UP
from svm.solver.smt.backend import Backend
from tests.svm.languages.oox.helpers import program_of

FORKS = "if (a > 0) ;; if (b > 0) ;;"


def test_a_spent_budget_is_named(tmp_path):
    program = program_of(tmp_path, "int a, int b", FORKS)
    assert check(program, Budget(max_paths=4)).verdict == "verified"
    for budget, word in (
        (Budget(max_paths=3), "3 paths"),
        (Budget(max_steps=3), "3 steps"),
        (Budget(timeout=0), "time"),
    ):
        result = check(program, budget)
        assert result.verdict == "unknown" and word in result.reason


def test_the_memory_budget_ends_a_run(tmp_path):
    program = program_of(tmp_path, "int a", "while (true) { Node n := new Node(a); }")
    assert "memory" in check(program, Budget(max_memory=1)).reason


def test_an_undecided_side_is_retried_and_never_taken_for_dead(tmp_path, monkeypatch):
    program = program_of(tmp_path, "int a, int b", "if (a * a < 0) assert false;;")
    efforts = []

    def give_up(self, path, claims, effort, milliseconds):
        efforts.append(effort)
        return GAVE_UP

    monkeypatch.setattr(Backend, "solve", give_up)
    result = check(program)
    assert result.verdict == "unknown" and "solver" in result.reason
    assert efforts == [1, 8, 64, 512]
    assert not paths(program).complete


def test_a_failure_on_a_marked_path_is_only_possible(tmp_path, monkeypatch):
    monkeypatch.setattr(Heap, "arrive", lambda self, svm, value: svm.mark("approximated") or value)
    result = check(program_of(tmp_path, "int a", "assert a != 1;"))
    assert (result.verdict, result.failures, len(result.possible_failures)) == ("unknown", (), 1)
    assert check(program_of(tmp_path, "int a", ";")).verdict == "unknown"


def test_a_failure_that_the_real_run_does_not_repeat_is_a_divergence(tmp_path):
    program = program_of(tmp_path, "int a", "assert a != 1;")
    program.runner = SimpleNamespace(run=lambda witness: ConcreteRun("returned"))
    result = check(program)
    assert result.verdict == "unknown" and "divergence" in result.reason


def test_an_internal_error_cuts_only_its_path(tmp_path, monkeypatch):
    monkeypatch.delenv("SYMDB_DEBUG", raising=False)
    monkeypatch.setattr(Heap, "new_object", lambda *_: 1 / 0)
    found = paths(program_of(tmp_path, "int a", "if (a > 0) { Node n := new Node(1); };")).paths
    assert sorted(path.outcome for path in found) == ["cut", "returned"]
    assert any("please report" in path.message for path in found)


@pytest.mark.parametrize("depth", [None, 50])
def test_deep_recursion_needs_no_host_stack(tmp_path, depth):
    down = "static void down(int n) { if (n > 0) Main.down(n - 1);; }"
    engine = Engine(program_of(tmp_path, "", "Main.down(5000);", down, max_call_depth=depth))
    assert Check(engine).run().verdict == ("failed" if depth else "verified")


def test_a_long_sort_of_floats_is_not_exact(tmp_path):
    path = tmp_path / "order.py"
    path.write_text("def f(x: float):\n    return sorted([x, *map(float, range(70))])")
    assert "64 or more keys" in check(load(f"{path}::f"), Budget(max_paths=1, timeout=60)).reason


def test_an_internal_error_in_a_witness_loses_no_other_path(tmp_path, monkeypatch):
    monkeypatch.delenv("SYMDB_DEBUG", raising=False)
    program = program_of(tmp_path, "int a", "assert a != 1;")
    program.witness = lambda state, model: 1 / 0
    assert len(paths(program).paths) == 2
    result = check(program)
    assert result.verdict == "unknown" and "please report" in result.reason


def test_a_union_within_a_union_has_its_own_tag(tmp_path):
    path = tmp_path / "pair.py"
    path.write_text("from typing import Any\nclass A: ...\ndef f(x: A | Any):\n    return isinstance(x, A)")
    found = paths(load(f"{path}::f"), confirm_all=True).paths
    assert {each.result for each in found} == {"True", "False"} and all(each.confirmed for each in found)
