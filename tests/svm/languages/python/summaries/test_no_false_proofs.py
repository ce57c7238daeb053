"""Functions that fail in CPython on a known input, in ways that a proof or a model could overlook."""

import contextlib
import math
import runpy
from time import monotonic

import pytest

from svm import api
from svm.engine.induction import clauses
from svm.solver.chain import Solver
from svm.solver.invariants import strengthened
from svm.terms.model import Model
from tests.svm.languages.python.oracle import check, write

HEADER = """
import copy, logging, math, warnings
from dataclasses import dataclass
from math import nan
@dataclass
class Item:
    size: float
class Node:
    def __init__(self, size: int): self.size = size
MANY = range(60)
"""
# Each case is its parameters, its body, and the arguments that make it fail.
LATE = {
    "dict with objects for keys": (
        "d: dict[Node, int]",
        "first = True\nfor v in d.values():\n  if first and not v: return\n  first = False\n  1 // v",
        "{Node(i): int(i < 55) for i in MANY}",
    ),
    "nan key": (
        "d: dict[float, int]",
        "for i, key in enumerate(d):\n  if key != key:\n    assert i < 50\n    return",
        "dict.fromkeys([*map(float, MANY), nan], 0)",
    ),
    "copied alias": (
        "items: list[Item]",
        "last = None\nfor item in items: last = item\nif len(items) < 50: return\n"
        "pair = copy.deepcopy([last, items[-1]])\npair[1].size = 1\npair[0].size = 0\nassert pair[1].size",
        "[Item(1.0) for _ in MANY]",
    ),
    "same nan": (
        "x: float, n: int",
        "y = 0.0\nfor i in range(n): y = x if i == 59 else y + 1\nassert x == x or y not in [x]",
        "nan, 60",
    ),
    "same nan in a field": (
        "items: list[Item]",
        "last = None\nfor item in items: last = item\n"
        "assert len(items) < 50 or last.size == last.size or last != items[-1]",
        "[Item(nan) for _ in MANY]",
    ),
    "order of fields": (
        "n: int",
        "node = Node(1)\nnode.mark = 2\nfor i in range(n):\n  if i == 50:\n    del node.size\n"
        "    node.size = 1\nassert next(iter(vars(node))) == 'size'",
        "60",
    ),
    "read after a yield": (
        "n: int",
        "def flags():\n  bad = False\n  for i in range(n):\n    if i == 50: bad = True\n"
        "  yield False\n  yield bad\nassert not any(flags())",
        "60",
    ),
    "list inside a list": (
        "n: int",
        "inner, outer = [], []\nfor i in range(n):\n  outer.append(inner)\n"
        "  if i == 50: outer[-1].append(1)\nassert not inner",
        "60",
    ),
    "mutable default": (
        "n: int",
        "def grow(seen=[]):\n  seen.append(1)\n  return len(seen)\nfor i in range(n): assert grow() < 50",
        "60",
    ),
    "finally": (
        "n: int",
        "k = 0\ntry:\n  for i in range(n):\n    k = i\n    if i == 50: return\nfinally: assert k != 50",
        "60",
    ),
    "aliased arguments": (
        "xs: list[int], ys: list[int]",
        "for i in range(len(ys)):\n  if i == 50: xs.clear()\n  ys[i]",
        "*[list(MANY)] * 2",
    ),
}
WITH_CLAUSES = ("mutable default", "finally")
AT_ONCE = {
    "computed nan key": ("x: float", "d = {abs(x): 1}\nreturn d[abs(x)]", "nan"),
    "computed nan item": ("x: float", "assert [x + 1] == [x + 1]", "nan"),
    "chosen nan": ("x: float, y: float", "assert x == x or max(x, y) not in [x]", "nan, 1.0"),
    "short circuit over a set": ("a: int", "return a > 0 and all(10 // v > 100 for v in {a, 0})", "1"),
    "effects in a set comprehension": (
        "a: int",
        "out = []\n{out.append(v) for v in {a, 0}}\nassert out[0] == a",
        "5",
    ),
    "effects in a sum over a set": (
        "a: int",
        "out = []\nsum(out.append(v) or 0 for v in {a, 0})\nassert out[0] == a",
        "5",
    ),
    "quotient that vanishes": (
        "a: int, b: int",
        "assert not (0 < a < 100 and b > 0) or math.ceil(a / b) >= 1",
        "1, 10**400",
    ),
    "compared quotient that vanishes": (
        "a: int, b: int, c: int",
        "assert not (0 < a < 100 and b > 0 and c <= 0) or a / b > c",
        "1, 10**400, 0",
    ),
    "separator": ("a: int", "print(a, sep=a)", "1"),
    "warning category": ("a: int", "warnings.warn('old', a)", "1"),
    "log level": ("a: int", "logging.getLogger('shop').log('info', a)", "0"),
    "log keyword": ("a: int", "logging.getLogger('shop').error('sold', count=a)", "0"),
    "log extra": ("a: int", "logging.getLogger('shop').error('sold', extra={'name': a})", "0"),
}
SAFE = {
    "input nan": ("x: float", "assert x in [x] and {x: 1}[x]"),
    "short circuit over a set": ("a: int, b: int", "return any(v % 2 == 0 for v in {a, b})"),
    "sum over a set": ("a: int, b: int", "return sum(abs(v) for v in {a, b}), {v + 1 for v in {a, b}}"),
    "pages": ("a: int, xs: list[int]", "assert not (0 < a < 100 and xs) or math.ceil(a / len(xs)) >= 1"),
    "log": ("a: int", "logging.getLogger('shop').log(40, 'sold %d', a, extra={'count': a})"),
}


def source(parameters, body):
    return f"{HEADER}def f({parameters}):\n" + "".join(f"    {line}\n" for line in body.splitlines())


def failing_program(folder, parameters, body, arguments):
    """Loads the function, once CPython has shown that it fails on the arguments."""
    path = write(folder, source(parameters, body))
    with pytest.raises((AssertionError, ArithmeticError, LookupError, TypeError)):
        eval(f"f({arguments})", runpy.run_path(path))
    return api.load(f"{path}::f")


@pytest.fixture
def solver():
    with contextlib.closing(Solver()) as solver:
        yield solver


@pytest.mark.parametrize("name", LATE)
def test_loop_summaries_do_not_overlook_a_late_failure(tmp_path, solver, name):
    assert failing_program(tmp_path, *LATE[name]).prover.prove(solver, math.inf) is False


@pytest.mark.parametrize("name", [name for name in LATE if name not in WITH_CLAUSES])
def test_induction_refuses_a_loop_that_its_clauses_cannot_describe(tmp_path, monkeypatch, solver, name):
    # No turn of these loops meets an earlier cut, so only the limit on cuts ends the translation. One that
    # wrongly took two turns for the same would finish well within this lower limit.
    monkeypatch.setattr(clauses, "_MAX_CUTS", 12)
    with pytest.raises(clauses.NotEncodableError):
        clauses.clauses_of(failing_program(tmp_path, *LATE[name]), solver, math.inf)


@pytest.mark.parametrize("name", WITH_CLAUSES)
def test_induction_derives_the_failure_where_it_has_clauses(tmp_path, solver, name):
    parameters, body, arguments = LATE[name]
    late = clauses.clauses_of(failing_program(tmp_path, parameters, body, arguments), solver, math.inf)
    assert "goal" in [clause.head.predicate for clause in strengthened(solver, late)]
    # Spacer has only a clock, so it gets the same failure on an early turn, which it finds at once.
    early = body.replace("50", "3")
    answer = clauses.prove(failing_program(tmp_path, parameters, early, arguments), solver, monotonic() + 600)
    assert isinstance(answer, Model)
    failing_program(tmp_path, parameters, early, answer.entries[("n",)])


@pytest.mark.parametrize("name", AT_ONCE)
def test_no_model_hides_a_failure(tmp_path, name):
    result = api.check(failing_program(tmp_path, *AT_ONCE[name]), api.Budget(timeout=60))
    assert result.verdict == "failed", result.reason
    assert all(failure.confirmed for failure in result.failures)


@pytest.mark.parametrize("name", SAFE)
def test_their_safe_neighbours_are_verified(tmp_path, name):
    assert check(tmp_path, source(*SAFE[name]), timeout=60).verdict == "verified"
