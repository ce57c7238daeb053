"""A failure's witness has as few objects as upstream's, and as enumeration finds."""

import itertools
import random

import pytest

from svm import api
from svm.engine.replay import replay
from svm.languages.spec import ProgramBuilder, array, integer, ref
from tests.svm.languages.spec.files import EXPECTED, STATES, program_path, state_json
from tests.svm.languages.spec.running import main, program_of


def heaps(program, kind=None):
    """The objects of each saved failure, once it has been seen to replay."""
    saved = [each for each in api.check(program, find_all=True, save=True).saved if kind in (None, each.kind)]
    assert [replay(program, each).status for each in saved] == ["same"] * len(saved)
    return [each.witness.graph["objects"] for each in saved]


@pytest.mark.parametrize("state", [name for name in STATES if "all-kinds" not in name])
def test_no_larger_than_upstream(state):
    name, label = state.split(".")
    program = api.load(f"{program_path(name)}::{EXPECTED[name]['entry']}", max_call_depth=5)
    kind = label.partition("-")[2].replace("stack-overflow", "#stack-overflow")
    assert max(map(len, heaps(program, kind))) <= len(state_json(state)["all-objects"])


@pytest.mark.parametrize(("alias", "objects"), [("all", 2), ("none", 38)])
def test_a_deep_recursion_needs_only_a_cycle(alias, objects):
    program = api.load(f"{program_path('linked_nodes')}::Node.walk", max_call_depth=37, alias=alias)
    assert [len(heap) for heap in heaps(program, "#stack-overflow")] == [objects]


@pytest.mark.parametrize("seed", range(8))
def test_arrays_that_must_differ_take_as_many_objects_as_a_colouring_has_colours(seed):
    chance, count = random.Random(seed), 5
    apart = [pair for pair in itertools.combinations(range(count), 2) if chance.random() < 0.5]
    needs = [chance.randrange(3) for _ in range(count)]
    builder = ProgramBuilder()
    with main(builder, **{f"a{at}": ref(array(integer)) for at in range(count)}) as f:
        arrays = [f[f"a{at}"] for at in range(count)]
        for each, least in zip(arrays, needs, strict=True):
            f.assume(each.size() >= least)
        for one, other in apart:
            f.assume(arrays[one] != arrays[other])
        f.fail("reached")
    smallest = min(
        (
            len(set(colours)),
            sum(max(n for n, c in zip(needs, colours, strict=True) if c == k) for k in set(colours)),
        )
        for colours in itertools.product(range(count), repeat=count)
        if all(colours[one] != colours[other] for one, other in apart)
    )
    (heap,) = heaps(program_of(builder))
    assert (len(heap), sum(len(each["state"]) for each in heap.values())) == smallest
