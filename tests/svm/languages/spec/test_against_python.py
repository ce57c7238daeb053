"""Random programs over input containers and fixed widths, with Python's own as the oracle."""

import itertools
import operator
import random

import pytest

from svm import api
from svm.languages.spec import ProgramBuilder, array, int8, integer, map_of, ref, set_of
from svm.languages.spec.builder.values import primitive
from tests.svm.languages.spec.running import main, program_of

KINDS = {"set": set_of(integer), "map": map_of(integer, integer), "array": array(integer)}


def pairs_at(pairs, key):
    return {pair for pair in pairs if pair[0] == key}


def replace(target, items):
    items = set(items)
    target.clear()
    target.update(items)


# Name: (what the builder writes, what Python does). A map is a set of pairs. A query gives a condition.
SHARED = {
    "union": (lambda f, a, b, x, y: f.union(a, b, a), lambda a, b, x, y: replace(a, a | b)),
    "meet": (lambda f, a, b, x, y: f.intersection(a, b, b), lambda a, b, x, y: replace(b, a & b)),
    "equals": (lambda f, a, b, x, y: a.equals(b), lambda a, b, x, y: a == b),
    "size": (lambda f, a, b, x, y: a.size() == 2, lambda a, b, x, y: len(a) == 2),
    "larger": (lambda f, a, b, x, y: a.size() > b.size(), lambda a, b, x, y: len(a) > len(b)),
}
STEPS = {
    "set": SHARED
    | {
        "add": (lambda f, a, b, x, y: f.add(a, x), lambda a, b, x, y: a.add(x)),
        "remove": (lambda f, a, b, x, y: f.remove(a, x), lambda a, b, x, y: a.discard(x)),
        "has": (lambda f, a, b, x, y: a.contains(x), lambda a, b, x, y: x in a),
    },
    "map": SHARED
    | {
        "set": (
            lambda f, a, b, x, y: f.set_item(a, x, y),
            lambda a, b, x, y: replace(a, a - pairs_at(a, x) | {(x, y)}),
        ),
        "remove": (lambda f, a, b, x, y: f.remove(a, x), lambda a, b, x, y: replace(a, a - pairs_at(a, x))),
        "key": (lambda f, a, b, x, y: a.contains(x), lambda a, b, x, y: bool(pairs_at(a, x))),
        "value": (lambda f, a, b, x, y: a.has_value(x), lambda a, b, x, y: any(v == x for _, v in a)),
        "pair": (lambda f, a, b, x, y: a.has_pair(x, y), lambda a, b, x, y: (x, y) in a),
    },
    "array": {
        "set": (lambda f, a, b, x, y: f.set_item(a, x, y), lambda a, b, x, y: a.__setitem__(x, y)),
        "get": (lambda f, a, b, x, y: a[x] == y, lambda a, b, x, y: a[x] == y),
        "copy": (
            lambda f, a, b, x, y: f.copy(a, 0, b, y, x),
            lambda a, b, x, y: b.__setitem__(slice(y, y + x), a[:x]),
        ),
        "same": (lambda f, a, b, x, y: a.equals_range(0, b, y, x), lambda a, b, x, y: a[:x] == b[y : y + x]),
    },
}
CONTENTS = {
    "set": [[], [0], [1], [0, 1], [0, 5]],
    "map": [[], [[0, 0]], [[0, 1]], [[1, 0]], [[0, 1], [1, 1]]],
    "array": [[0, 0], [0, 1], [1, 0], [1, 1]],
}


def simulate(kind, steps, a, b, x, y):
    """`b` is None where both arguments are one object."""
    make = list if kind == "array" else lambda items: {tuple(i) if kind == "map" else i for i in items}
    values = {"a": make(a), "x": x, "y": y, "1": 1}
    values["b"] = values["a"] if b is None else make(b)
    bits = 0
    for name, operands in steps:
        answer = STEPS[kind][name][1](*(values[each] for each in operands))
        bits = bits if answer is None else 2 * bits + answer
    return bits


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_containers(kind, seed):
    chance = random.Random(seed)
    steps = [
        (chance.choice(list(STEPS[kind])), [*chance.sample("ab", 2), *chance.sample("xy1", 2)])
        for _ in range(5)
    ]
    builder = ProgramBuilder()
    with main(builder, a=ref(KINDS[kind]), b=ref(KINDS[kind]), x=integer, y=integer) as f:
        for name in "ab":
            size = f[name].size()
            f.assume((size == 2) if kind == "array" else (size >= 0) & (size <= 2))
        for name in "xy":
            f.assume((f[name] >= 0) & (f[name] <= 1))
        bits = f.let(0)
        for name, operands in steps:
            answer = STEPS[kind][name][0](f, *(1 if each == "1" else f[each] for each in operands))
            if answer is not None:
                f.set(bits, bits * 2)
                with f.if_(answer):
                    f.set(bits, bits + 1)
        f.return_(bits)
    program, predicted = program_of(builder), set()
    for state in api.SymbolicAnalyzer(program):
        if isinstance(state, api.TerminalExecutionState) and state.outcome.ending != "dropped":
            assert state.outcome.ending == "returned", state.outcome
            arguments, heap = program.call_under(state, state.path.model)
            a, b = (heap.objects[arguments[name]].state for name in "ab")
            b = None if arguments["a"] == arguments["b"] else b
            assert simulate(kind, steps, a, b, arguments["x"], arguments["y"]) == state.outcome.value
            predicted.add(state.outcome.value)
    inputs = itertools.product(CONTENTS[kind], [None, *CONTENTS[kind]], (0, 1), (0, 1))
    assert {simulate(kind, steps, *each) for each in inputs} <= predicted


def signed(value):
    return (value + 128) % 256 - 128


INT8 = {
    "ADD": operator.add,
    "MUL": operator.mul,
    "DIV": lambda a, b: int(a / b) if b else -1 if a >= 0 else 1,
    "MOD": lambda a, b: a % b if b else a,
    "XOR": operator.xor,
    "SHL": lambda a, b: a << b % 256,
    "SHR": lambda a, b: a >> b % 256,
    "MIN": min,
}
INTEGER = {"DIV": lambda a, b: (a - a % abs(b)) // b, "MOD": lambda a, b: a % abs(b)}


@pytest.mark.parametrize(
    ("type_", "name"), [*((int8, name) for name in INT8), *((integer, name) for name in INTEGER)]
)
def test_symbolic_arithmetic(type_, name):
    builder = ProgramBuilder()
    with main(builder, type_, a=type_, b=type_) as f:
        f.return_(primitive(name, f["a"], f["b"]))
    *_, state = api.SymbolicAnalyzer(program_of(builder))
    for a, b in itertools.product((-128, -7, -1, 0, 1, 2, 7, 8, 127), repeat=2):
        if type_ == int8 or b:
            model = state.path.model.assign(("a",), a).assign(("b",), b)
            expected = signed(INT8[name](a, b)) if type_ == int8 else INTEGER[name](a, b)
            assert model.evaluate(state.outcome.value) == expected, (a, b)
