"""The union of `ranges`, and `reach` by induction, claim nothing about inputs that they did not cover."""

import pytest

from svm import api
from tests.svm.languages.python import oracle

ACCOUNT = "from dataclasses import dataclass\n@dataclass\nclass Acct:\n bal: int\n"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def f(v: int | None, keep: bool): return v if keep else 0", "result"),
        (
            "from typing import Literal\ndef f(v: Literal[7, 8], keep: bool): return v if keep else 0",
            "result",
        ),
        ("def f(keep: bool):\n x = 0.5 if keep else 1\n return 0", "x"),
        (
            f"{ACCOUNT}def f(a: Acct, skip: bool):\n if not skip and not 0 <= a.bal <= 5: raise KeyError",
            "a.bal",
        ),
        (f"{ACCOUNT}def f(a: Acct, b: Acct):\n if a is b: a.bal = 100\n else: a.bal = b.bal = 1", "b.bal"),
        ("TOTAL = 100\ndef f(reset: bool):\n global TOTAL\n if reset: TOTAL = 0", "TOTAL"),
    ],
)
def test_a_union_is_unbounded_if_a_path_holds_the_name_as_something_else(tmp_path, source, name):
    (found,) = [each for each in api.ranges(oracle.load(tmp_path, source)).union if each.name == name]
    assert (found.range.lo, found.range.hi, found.range.exact) == (None, None, False)


def test_a_variable_that_a_path_never_binds_leaves_the_union_exact(tmp_path):
    program = oracle.load(tmp_path, "def f(keep: bool):\n if keep:\n  x = 3")
    (found,) = [each for each in api.ranges(program).union if each.name == "x"]
    assert (found.range.lo, found.range.hi, found.range.exact) == (3, 3, True)


def test_induction_does_not_forget_a_parameter_that_was_left_out(tmp_path):
    source = "def f(n: int, **extra):\n i = 0\n while i < n: i += 1\n if extra:\n  return -1"
    result = api.reach(oracle.load(tmp_path, source), 5, budget=api.Budget(timeout=2))
    assert result.verdict == "unknown" and "extra was tried only" in result.reason
