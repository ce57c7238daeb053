"""The round trip: real values become a state, which is saved, loaded and replayed on those same values."""

import json
from contextlib import closing

import pytest

from serialization import state_file
from svm import api
from svm.engine.capture import capture
from svm.engine.placing import place
from svm.engine.replay import replay
from svm.errors import InputError
from svm.languages.python.audit.inputs import MadeUpCalls
from svm.languages.python.host.witness import make_witness
from svm.machine.program import Witness
from svm.machine.traverser import initial_state
from svm.solver.chain import Solver
from tests.svm.languages.python import oracle

HEAD = """
import enum
from collections import deque
from dataclasses import dataclass
from datetime import date, timedelta
from typing import *
Color = enum.Enum("Color", "RED BLUE")
class Pair(NamedTuple):
    a: int
    b: str
@dataclass
class Node:
    value: float
    next: "Node | None"
class Box:
    def __init__(self, size: int): self.size = size + 1
    def __repr__(self): return f"Box({self.size})"
"""
HINTS = [
    "int | None",
    "tuple[str, bytes, bool]",
    "list[list[float]]",
    "dict[str, int]",
    "set[int]",
    "deque[Color]",
    "Sequence[Pair]",
    "Node",
    "Box",
    "tuple[date, timedelta]",
]


def round_trip(folder, program, witness):
    """The state's file, after checking that its replay makes the witness's call."""
    real = program.runner.run(witness)
    with closing(Solver()) as solver:
        placed, state = place(program, program.auditor(), solver, witness)
        state_file.save(folder / "s.state.json", capture(placed, solver, state, model=state.path.model), True)
    saved = state_file.load(folder / "s.state.json")
    result = replay(state_file.load_program(saved), saved)
    assert (result.status, result.path.confirmed, result.path.result) == ("same", True, real.result)
    return json.loads((folder / "s.state.json").read_text())["symdb"]


@pytest.mark.parametrize("hint", HINTS)
def test_made_up_values_come_back_whole(tmp_path, hint):
    program = oracle.load(tmp_path, f"{HEAD}def f(x: {hint}, y: {hint}): return x, y")
    start = initial_state(program)
    calls = MadeUpCalls(program.callee, [program.witness(start, start.path.model).graph], seed=1)
    with program.loaded.world.active():
        graphs = [calls.graph(number) for number in range(22, 25)]
    assert len({str(graph) for graph in graphs}) > 1
    for graph in graphs:
        assert round_trip(tmp_path, program, Witness({}, graph=graph))["witness"]["graph"] == graph


def witness_of(program, **values):
    return make_witness(program.loaded, "f", values, positional=list(values))


def test_values_that_unknowns_express_stay_unknown(tmp_path):
    program = oracle.load(tmp_path, "def f(n: int, xs: list[str]):\n if n > 4: return xs[1]")
    saved = round_trip(tmp_path, program, witness_of(program, n=7, xs=["a", "bc"]))
    assert (saved["version"], saved["trail"][0]["condition"]) == (1, "n > 4")


def test_a_value_that_no_shape_covers_is_kept_with_its_sharing_and_cycles(tmp_path):
    program = oracle.load(tmp_path, f"{HEAD}def f(a: int, b: int): return a[0] is a, b.size is a, a[1]")
    cycle, box = [], program.loaded.module.Box(1)
    cycle += [cycle, 2.5]
    box.size = cycle
    saved = round_trip(tmp_path, program, witness_of(program, a=cycle, b=box))
    assert (saved["version"], saved["outcome"]["result"]) == (2, "(True, True, 2.5)")


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ({"_": "new", "class": {"_": "global", "module": "os", "name": "remove"}}, "not a class"),
        ({"_": "new", "class": {"_": "global", "module": "nowhere", "name": "A"}}, "needs nowhere.A"),
        ({"_": "list"}, "damaged"),
    ],
)
def test_saved_inputs_are_data(tmp_path, node, message):
    graph = {"inputs": {"a": {"_": "ref", "id": "1"}}, "objects": {"1": node}}
    with pytest.raises(InputError, match=message):
        api.load(oracle.write(tmp_path, "def f(a: int): pass") + "::f", concrete=json.dumps(graph))
