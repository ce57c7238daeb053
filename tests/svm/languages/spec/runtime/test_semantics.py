import pytest

from svm import api
from svm.languages.spec import (
    ProgramBuilder,
    array,
    boolean,
    const,
    int8,
    integer,
    map_of,
    real,
    ref,
    reference,
    set_of,
    string,
    transform_of,
)
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes
from svm.languages.spec.model.context import Function, GlobalContext, Implementation
from tests.svm.languages.spec.running import endings, main, program_of


@pytest.fixture
def b():
    return ProgramBuilder()


def logged(b):
    log = b.global_variable("log", string)
    return log, lambda f, text: f.set(log, log + text)


def test_finally_runs_after_break_continue_and_return(b):
    log, write = logged(b)
    with b.function("work") as f:
        i = f.let(0)
        with f.while_(True):
            f.set(i, i + 1)
            with f.try_():
                with f.try_():
                    with f.if_(i == 1):
                        f.continue_()
                    f.break_()
                with f.finally_():
                    write(f, "i")
            with f.finally_():
                write(f, "o")
            write(f, "never")
        with f.try_():
            f.return_()
        with f.finally_():
            write(f, "r")
        write(f, "never")
    with main(b, string) as f:
        f.run("work")
        f.return_(log)
    assert endings(b) == ['"ioior"']


def test_a_throw_from_a_handler_runs_finally_and_skips_sibling_handlers(b):
    log, write = logged(b)
    b.structure("A")
    b.structure("B")
    with main(b, string) as f:
        with f.try_():
            with f.try_():
                f.throw(f.new("A"))
            with f.catch("A"):
                f.throw(f.new("B"))
            with f.catch("B"):
                write(f, "sibling")
            with f.finally_():
                write(f, "finally ")
        with f.catch("B"):
            write(f, "outer")
        f.return_(log)
    assert endings(b) == ['"finally outer"']


def test_an_input_exception_forks_by_type_and_null_vanishes(b):
    error = b.structure("Error")
    b.structure("Io", parents=["Error"])
    with main(b, e=error) as f:
        with f.try_():
            f.throw(f["e"])
        with f.catch("Io"):
            f.return_(1)
    assert endings(b) == ["#unhandled-exception", "1"]


def test_a_second_call_does_not_see_the_first_calls_locals(b):
    with b.function("keep", {"write": boolean}, integer) as f:
        kept = f.local(integer)
        with f.if_(f["write"]):
            f.set(kept, 5)
        f.check(kept == kept + 0, "unstable")
        f.return_(kept)
    with main(b) as f:
        f.run("keep", True)
        f.check(f.call("keep", False) == 5, "unknown")
        f.return_(0)
    assert endings(b) == ["0", "unknown"]


def test_two_parents_are_searched_in_order_and_share_a_diamonds_field(b):
    b.structure("Top", {"n": integer})
    for name, value in (("Left", 1), ("Right", 2)):
        b.structure(name, {"n": integer, "own": integer}, parents=["Top"])
        with b.method(name, "who", result=integer) as f:
            f.return_(value)
    b.structure("Both", parents=["Right", "Left"])
    with main(b) as f:
        both = f.new("Both")
        left, right = both.cast(ref("Left")), both.cast(ref("Right"))
        f.set_field(left, "n", 10)
        f.set_field(left, "own", 100)
        f.return_(f.call_method(left, "who") + f.field(right, "n") + f.field(both, "own"))
    assert endings(b) == ["12"]


def test_an_input_is_an_instance_of_two_structures_only_through_a_common_child(b):
    b.structure("A")
    b.structure("B")
    with main(b, p=ref("A")) as f:
        f.check(~f["p"].instance_of("B"), "both")
        f.return_(0)
    assert endings(b) == ["0"]
    b.structure("C", parents=["A", "B"])
    assert endings(b) == ["0", "both"]


@pytest.mark.parametrize(
    ("alias", "found"), [("all", ["0", "each", "global"]), ("args", ["0", "each"]), ("none", ["0"])]
)
@pytest.mark.parametrize("lazy", ["true-lazy", "fork"])
def test_inputs_alias_each_other_and_globals(b, alias, found, lazy):
    cell = b.structure("Cell", {"v": integer})
    shared = b.global_variable("shared", cell, {"v": 1})
    with main(b, p=cell, q=cell) as f:
        f.set_field(f["p"], "v", 2)
        f.check(f.field(shared, "v") == 1, "global")
        f.set_field(f["q"], "v", 3)
        f.check(f.field(f["p"], "v") == 2, "each")
        f.return_(0)
    assert sorted(set(endings(b, alias=alias, lazy=lazy))) == found


def test_an_unknown_reference_may_be_an_earlier_object_but_not_a_later_one(b):
    box = b.structure("Box")
    with main(b) as f:
        earlier = f.new("Box")
        unknown = f.symbolic(box)
        f.check(unknown != f.new("Box"), "later")
        f.check(unknown != earlier, "earlier")
        f.return_(0)
    assert endings(b) == ["0", "earlier"]


def test_an_untyped_input_is_one_thing_of_any_kind(b):
    b.structure("Box")
    with main(b, p=reference) as f:
        p = f["p"]
        f.check(~(p.instance_of("Box") & p.is_container(set_of(int8))), "both")
        f.check(~(p.is_container(set_of(int8)) & (p.size() == 2)), "pair")
        f.return_(0)
    (failure,) = api.check(program_of(b), find_all=True).failures
    assert (failure.kind, failure.inputs) == ("pair", {"p": "#000 = set<int8> {0, 1}"})


def test_freeing_reaches_every_alias(b):
    box = b.structure("Box", {"v": integer})
    with main(b, p=box, q=box) as f:
        f.assume(f["q"] != const(None))
        f.free(f["p"])
        f.return_(f.field(f["q"], "v") * 0)
    assert endings(b, faults="report") == ["#freed-reference", "#null-reference", "0"]


def test_store_raises_the_flag_only_on_a_fault(b):
    box = b.structure("Box", {"v": integer})
    with main(b, p=box) as f:
        f.let(f.field(f["p"], "v"))
        f.check(f.fault == (f["p"] == const(None)), "inverted")
        f.clear_fault()
        f.return_(f.fault.diff())
    assert endings(b, faults="store") == ["1"]


def test_a_union_of_maps_keeps_both_values_until_the_key_is_set(b):
    kind = ref(map_of(integer, integer))
    first, second = b.global_variable("a", kind, {"1": 10}), b.global_variable("b", kind, [[1, 20], [2, 0]])
    with main(b) as f:
        f.union(first, second, first)
        f.check((first.size() == 3) & first.has_pair(1, 10) & first.has_pair(1, 20), "lost")
        got = f.let(first[1])
        f.set_item(first, 1, 30)
        f.check((first.size() == 2) & ~first.has_value(20), "kept")
        with f.if_(got == 10):
            f.return_(1)
        f.return_(got)
    assert endings(b) == ["1", "20"]


def test_initializers_that_upstream_misreads(b):
    flags = b.global_variable("flags", ref(map_of(boolean, integer)), {"false": 1, "true": 2})
    scale = b.global_variable("scale", ref(transform_of(string, real)), {"half": 0.5})
    node = b.structure("Node", {"next": ref("Node")})
    ring = b.global_variable("ring", node, {"next": "alias"})
    b.global_variable("alias", node, "ring")
    with main(b, real) as f:
        f.check(f.field(ring, "next") == ring, "open")
        f.return_(flags[False] + scale["half"])
    assert endings(b) == ["1.5"]


def test_a_set_of_booleans_has_two_items_at_most(b):
    with main(b, s=ref(set_of(boolean))) as f:
        s = f["s"]
        f.check((s.size() < 1) | s.contains(True) | s.contains(False), "third")
        f.return_(0)
    assert endings(b) == ["0"]


def test_any_item_of_references_is_a_member(b):
    box = b.structure("Box", {"v": integer})
    with main(b, s=ref(set_of(box))) as f:
        made = f.new("Box")
        f.add(f["s"], made)
        item = f.any_item(f["s"])
        with f.if_(item == made):
            f.return_(1)
        f.check(f["s"].size() >= 2, "phantom")
        f.check(f.field(item, "v") != 7, "seven")
        f.return_(0)
    assert endings(b) == ["0", "1", "seven"]


def test_input_containers_hold_only_their_declared_types(b):
    b.structure("Shape")
    rect, dot = b.structure("Rect", parents=["Shape"]), b.structure("Dot", parents=["Shape"])
    with main(b, s=ref(set_of(rect)), m=ref(map_of(boolean, rect)), d=dot) as f:
        f.assume(f["d"] != const(None))
        f.check(~f["s"].contains(f["d"]) & ~f["m"].has_value(f["d"]), "dot")
        f.return_(0)
    assert endings(b) == ["0"]


def test_reading_an_item_as_a_child_type_assumes_nothing(b):
    shape = b.structure("Shape")
    rect = b.structure("Rect", parents=["Shape"])
    with main(b, a=ref(array(shape))) as f:
        item = f["a"].cast(ref(array(rect)))[0]
        f.check((item == const(None)) | item.instance_of("Rect"), "shape")
        f.return_(0)
    assert endings(b) == ["0", "shape"]


def test_copies_and_comparisons_of_unknown_length(b):
    items = ref(array(integer))
    with main(b, a=items, n=integer, i=integer) as f:
        a, n, i = f["a"], f["n"], f["i"]
        copy = f.new_container(array(integer), n)
        f.copy(a, 1, copy, 0, n)
        f.check((i < 0) | (i >= n) | (copy[i] == a[i + 1]), "differs")
        f.check(copy.equals_range(0, a, 1, n), "unequal")
        f.check(copy[n] == a[n + 1], "past")
        f.return_(0)
    assert endings(b) == ["0", "past"]


def test_bounds_hide_no_failure(b):
    with main(b, a=ref(array(int8))) as f:
        i = f.let(0)
        with f.while_(i < 60):
            f.set(i, i + 1)
        f.check(f["a"].size() != i, "sixty")
        f.return_(0)
    assert endings(b) == ["0", "sixty"]


def test_a_real_fits_an_integer_only_when_whole(b):
    with main(b, x=integer) as f:
        half = f.let(f["x"] / 2.0, integer)
        f.check(half * 2 == f["x"], "odd")
        f.return_(0)
    assert endings(b) == ["0"]


def raw(*chain):
    function = Function("main", None, {"x": integer}, integer, True, Implementation(list(chain)))
    return ProgramBuilder(GlobalContext(functions={"main": function}))


def block(*instructions):
    return nodes.BasicBlock([ins.PushPrimitive(i, integer) if type(i) is int else i for i in instructions])


@pytest.mark.parametrize(("cumulative", "found"), [(True, ["1", "2"]), (False, ["1", "2", "2"])])
def test_a_cumulative_switch_takes_the_first_case_that_holds(cumulative, found):
    above = ins.PrimitiveOp("GREATER")
    cases = [([block(5, above)], [block(1)]), ([block(0, above)], [block(2)])]
    builder = raw(nodes.Switch(None, cases, cumulative))
    assert sorted(set(endings(builder))) == ["1", "2"]
    assert len(endings(builder, assume=("x == 9",))) == len(found) - 1


def test_a_loop_may_carry_values_on_the_stack():
    # The stack holds a total and a counter, and each turn adds the counter and lowers it.
    test = block(ins.Copy(), 0, ins.PrimitiveOp("GREATER"))
    local = ins.VariableRead("main#x", True)
    body = block(
        ins.VariableWrite("main#x", True), local, ins.PrimitiveOp("ADD"), local, 1, ins.PrimitiveOp("SUB")
    )
    assert endings(raw(block(ins.Pop(), 0, 4), nodes.While(1, [test], [body]), block(ins.Pop()))) == ["10"]


def test_a_type_error_cuts_only_the_path_that_meets_it():
    bad = block(ins.PushPrimitive(1, int8), 1, ins.PrimitiveOp("ADD"), ins.Pop(), 0)
    builder = raw(nodes.If([block(0, ins.PrimitiveOp("LESS"))], [bad], [block(0)]))
    result = api.check(program_of(builder))
    assert (result.verdict, result.paths) == ("unknown", 2)
    assert "type error: expected int8, found integer" in result.reason


def test_long_and_deep_code_runs():
    chain = [block(ins.Pop(), 0, *[1, ins.PrimitiveOp("ADD")] * 3000)]
    for _ in range(1200):
        chain = [nodes.If([block(ins.PushPrimitive(True, boolean))], chain, [nodes.FailurePath("no")])]
    assert endings(raw(*chain)) == ["3000"]
