import collections
import datetime
import decimal
import random

import pytest

from svm.languages.python.host import runner
from svm.languages.python.host.graph import Stub
from svm.languages.python.host.witness import make_witness, source_text
from svm.languages.python.values.instances import Instance
from svm.options import Options
from tests.svm.languages.python.host.projects import module_of, real_run

PROGRAM = """
import enum, os, sys, time
from random import randint, random
class Color(enum.Enum):
    RED = 1
class Node:
    def __init__(self, next=None): self.next = next
    def last(self): return self.next is None
class Leaf(Node):
    def last(self): return "overridden"
calls = []
def meant(): raise KeyError("no")
def asserted(): assert False
def indexed(): return [][0]
def library(): return Color(5)
def again():
    try: [][0]
    except IndexError as error: raise error
def exits(): sys.exit(2)
def dies(): os._exit(0)
def spins():
    while True: pass
def hoards(): return [0] * 10**12
def recurses(n): return n and recurses(n - 1)
def counts():
    calls.append(1)
    return len(calls)
def same(a, b): return a is b
def length(node): return 0 if node is None else 1 + length(node.next)
def twice(f): return f(), f(1), f()
def items(): yield 1
async def waits(): return 2
async def streams(): yield 3
def draws(): return randint(1, 6), random(), time.time()
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return module_of(tmp_path_factory.mktemp("runner"), PROGRAM)


@pytest.mark.parametrize(
    ("function", "ending", "kind", "line"),
    [
        ("meant", "raised", "KeyError", 11),
        ("asserted", "failed", "AssertionError", 12),
        ("indexed", "failed", "IndexError", 13),
        ("library", "failed", "ValueError", 14),
        ("again", "failed", "IndexError", 16),
        ("exits", "failed", "SystemExit", 18),
        ("dies", "cut", "limit", 0),
        ("spins", "cut", "limit", 0),
        ("hoards", "cut", "limit", 0),
    ],
)
def test_endings(loaded, monkeypatch, function, ending, kind, line):
    monkeypatch.setattr(runner, "RUN_SECONDS", 0.2 if function == "spins" else 5)
    outcome = real_run(loaded, function)
    assert (outcome.ending, outcome.kind, outcome.line) == (ending, kind, line)


def test_options_move_exceptions(loaded):
    assert real_run(loaded, "meant", options=Options(fail_on=("LookupError",))).ending == "failed"
    assert real_run(loaded, "indexed", options=Options(allow=("IndexError",))).ending == "raised"


def test_deep_recursion_fails_only_under_a_stated_depth(loaded):
    assert real_run(loaded, "recurses", 10**5).ending == "cut"
    assert real_run(loaded, "recurses", 4, options=Options(max_call_depth=5)).ending == "returned"
    assert real_run(loaded, "recurses", 5, options=Options(max_call_depth=5)).kind == "RecursionError"


def test_each_run_starts_fresh(loaded):
    assert [real_run(loaded, "counts").result for _ in range(2)] == ["1", "1"]


@pytest.mark.parametrize(
    ("function", "drive", "result"),
    [("items", "list", "[1]"), ("waits", "await", "2"), ("streams", "async list", "[3]")],
)
def test_generators_and_coroutines_are_driven(loaded, function, drive, result):
    assert real_run(loaded, function, drive=drive).result == result


def test_draws_are_replayed(loaded):
    draws = [("random._randbelow", 3), ("random.random", 0.25), ("time.time", 9.0)]
    assert real_run(loaded, "draws", draws=draws).result == "(4, 0.25, 9.0)"


def test_shared_deep_and_cyclic_inputs(loaded):
    node = loaded.module.Node
    shared = [0]
    witness = make_witness(loaded, "same", {"a": shared, "b": shared}, positional=["a", "b"])
    assert (witness.call, witness.inputs) == ("same((a := [0]), a)", {"a": "[0]", "b": "a"})
    ring = Instance(node, fields={})
    ring.fields["next"] = ring
    assert make_witness(loaded, "length", {"node": ring}, positional=["node"]).call is None
    assert real_run(loaded, "same", ring, ring).result == "True"
    chain = None
    for _ in range(150):
        chain = Instance(node, [chain])
    assert real_run(loaded, "length", chain).result == "150"
    assert real_run(loaded, "twice", Stub([1, 2])).result == "(1, 2, 2)"


def test_an_override_does_not_take_a_method_call(loaded):
    assert real_run(loaded, "Node.last", Instance(loaded.module.Leaf), how="method").result == "True"


def random_value(rng, depth):
    leaves = [None, True, -(2**70), -0.0, float("inf"), "'\"\n\ud800", b"\xff", range(1, 9, 2), 1j, int]
    leaves += [decimal.Decimal("1.50"), datetime.date(2024, 2, 29), datetime.timedelta(-1, 5), frozenset()]
    if depth == 0:
        return rng.choice(leaves)
    items = [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return rng.choice([list, tuple, collections.deque, lambda items: dict(enumerate(items))])(items)


def test_source_text_rebuilds_the_value(loaded):
    rng = random.Random(1)
    for _ in range(200):
        value = random_value(rng, rng.randrange(4))
        assert repr(eval(source_text(loaded, value), dict(vars(loaded.module)))) == repr(value)
