"""A function that fails in CPython is not verified, unless a printed assumption excludes its call."""

import re
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

WRONG = Path(__file__).parents[4] / "data" / "faults" / "wrong_sharing.py"
ARGUMENTS = dict(re.findall(r"def (bug_\w+)\(.*#! (.*)", WRONG.read_text()))
EXCLUDED_BY = {
    "bug_implementer": "a Sized input is of one of these classes: Long",
    "bug_factory": "the default_factory of Stamped.at",
    "bug_one_nan": "two NaNs are never one object",
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_failing_call_is_found_or_doubted_or_excluded(name):
    namespace = {"__name__": __name__}
    exec(compile(WRONG.read_text(), WRONG, "exec"), namespace)
    with pytest.raises((ArithmeticError, AssertionError, AttributeError, KeyError, TypeError)):
        eval(name + ARGUMENTS[name], namespace)

    result = api.check(api.load(f"{WRONG}::{name}"), api.Budget(timeout=1, max_runs=0))
    if name in EXCLUDED_BY:
        assert EXCLUDED_BY[name] in " ".join(result.assumptions)
    else:
        assert result.verdict != "verified"


NODES = """
class Node:
    def __init__(self, v: int): self.v = v
class Pair:
    def __init__(self, nodes: tuple[Node, Node]): self.nodes = nodes
    def f(self, node: Node | None):
        if node in self.nodes:
            return 1 // node.v
    def g(self, node: Node): return node in self.nodes
"""


def test_a_line_that_only_shared_parts_reach_prevents_a_proof(tmp_path):
    result = oracle.check(tmp_path, NODES, "Pair.f")
    assert result.verdict == "unknown" and "node and self never share an object" in result.reason
    assert oracle.check(tmp_path, NODES, "Pair.f", alias="all").verdict == "failed"
    assert oracle.check(tmp_path, NODES, "Pair.f", alias="args").verdict == "verified"
    assert oracle.check(tmp_path, NODES, "Pair.g").verdict == "verified"
