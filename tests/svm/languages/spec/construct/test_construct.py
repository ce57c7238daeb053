import runpy

import pytest

from svm import api
from svm.api import Witness, construct
from svm.languages.spec import ProgramBuilder, SpecProgram, array, integer, ref, set_of
from svm.machine.program import HEAP_KEY
from tests.svm.languages.spec.files import SAMPLES

LIBRARY = runpy.run_path(str(SAMPLES / "collections_library.py"))["build"]()


def instance(name, **fields):
    return {"type": {"_": "structure", "name": name}, "state": fields}


def build(context, objects, expected, max_calls=4, reuse=True):
    data = {
        "global-variables": {},
        "all-objects": objects,
        "expected-objects": expected,
        "allow-object-reuse": reuse,
    }
    program = SpecProgram(context, next(iter(context.functions)))
    return construct(
        program, Witness({}, graph={HEAP_KEY: data}), api.Budget(timeout=60), max_calls=max_calls
    )


def test_the_shortest_sequence_comes_first():
    objects = {
        "list": instance("LinkedList", count=2, head="a"),
        "a": instance("Node", value=5, next="b"),
        "b": instance("Node", value=-9, next=None),
    }
    assert build(LIBRARY, objects, ["list"]).statements == (
        "linkedlist1 = new LinkedList()",
        "linkedlist1.prepend(-9)",
        "linkedlist1.prepend(5)",
        "// list is linkedlist1",
    )


def test_an_impossible_heap_has_none():
    result = build(LIBRARY, {"list": instance("LinkedList", count=1, head=None)}, ["list"], max_calls=3)
    assert (result.found, result.reason) == (False, "no sequence of up to 3 calls builds it")


@pytest.fixture
def pairs():
    builder = ProgramBuilder()
    item = builder.structure("Item", {"v": integer})
    builder.structure("Pair", {"left": item, "right": item})
    builder.structure("Bag", {"items": ref(set_of(item)), "sizes": ref(array(integer))})
    with builder.constructor("Item", {"v": integer}) as f:
        f.set_field(f.this, "v", f["v"] * 2)
    with builder.constructor("Pair", {"left": item, "right": item}) as f:
        for name in ("left", "right"):
            f.set_field(f.this, name, f[name])
    with builder.constructor("Bag", {"sizes": ref(array(integer)), "first": item}) as f:
        f.set_field(f.this, "sizes", f["sizes"])
        f.set_field(f.this, "items", f.new_container(set_of(item)))
        f.add(f.field(f.this, "items"), f["first"])
    return builder.build()


@pytest.mark.parametrize(("reuse", "calls"), [(True, 2), (False, 3)])
def test_one_instance_serves_twice_only_if_the_state_allows(pairs, reuse, calls):
    objects = {
        "p": instance("Pair", left="a", right="b"),
        "a": instance("Item", v=4),
        "b": instance("Item", v=4),
    }
    result = build(pairs, objects, ["p"], reuse=reuse)
    assert (result.calls, result.statements[0]) == (calls, "item1 = new Item(2)")


def test_a_client_makes_the_containers_that_it_passes(pairs):
    item = {"_": "ref", "item": {"_": "structure", "name": "Item"}}
    objects = {
        "bag": instance("Bag", items="s", sizes="n"),
        "s": {"type": {"_": "set", "item": item}, "state": ["i"]},
        "n": {"type": {"_": "array", "item": {"_": "integer"}}, "state": [3, 1, 4]},
        "i": instance("Item", v=6),
    }
    statements = build(pairs, objects, ["bag"]).statements
    assert sorted(statements[:3]) == [
        "array1 = new array<integer> {3, 1, 4}",
        "bag1 = new Bag(array1, item1)",
        "item1 = new Item(3)",
    ]
