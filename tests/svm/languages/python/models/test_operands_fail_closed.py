"""With no audit, the models agree with CPython on unusual operands and states, or say that they may not."""

import re
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

FOLDER = Path(__file__).parents[4] / "data" / "faults"
KINDS = ("builtins", "callbacks", "operands", "orders", "states", "steps", "validation")
FILES = [f"wrong_{name}.py" for name in KINDS]
CASES = [
    f"{file}::{name}"
    for file in FILES
    for name in re.findall(r"def ((?:left|same)_\w+)", (FOLDER / file).read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("case", CASES)
def test_an_exact_path_agrees_with_cpython(case):
    program, args = api.load(str(FOLDER / case)), [3]
    predicted = oracle.predicted(program, args)
    if predicted[0] == "cut" or oracle.follow(program, args).marks:
        assert "::left_" in case, predicted
    else:
        assert predicted == oracle.actual(program, args)


def test_a_union_with_an_input_does_not_choose_between_equal_members(tmp_path):
    program = oracle.load(tmp_path, "def f(s: set[int]): return repr(min({0.0} | s))")
    assert oracle.follow(program, [{0}]).marks


def test_members_that_change_an_input_tell_their_order(tmp_path):
    source = """
        def f(n: int, stacks: list[list[int]]):
            return sum(i * max([0], key=stacks[0].append) + i * len(stacks[0]) for i in {n, n + 1})
    """
    assert oracle.follow(oracle.load(tmp_path, source), [7, [[]]]).marks
