import re
import runpy

import pytest

from serialization import load_context_from_file, load_state_from_file, save_context_to_string
from svm.api import Options
from svm.languages.spec import (
    BuildError,
    DefectAnalyzer,
    ProgramBuilder,
    array,
    boolean,
    char,
    const,
    distinct,
    int8,
    integer,
    map_of,
    ref,
    set_of,
    show_program,
    string,
)
from tests.svm.languages.spec.files import SAMPLES, program_path
from tests.svm.languages.spec.running import endings, main

LISTING = """\
function even(n: integer) -> boolean:
    result = n % 2 == 0
    return result

function main(x: int8, c: char) -> integer:
    var local0: integer
    var local1: boolean
    local0 = 0
    before each test:
        local1 = even(local0)
    while local1:
        local0 = local0 + 1
    if (x + 1) * 2 < -(x >> 1):
        fail "low"
    elif not (c == 'a' or distinct(x, 1, 2)):
        result = 1
    else:
        switch c:
            case 'b':
                halt
            default:
                result = local0
    return result
"""


def test_the_listing_is_structured_and_infix():
    builder = ProgramBuilder()
    with builder.function("even", {"n": integer}, boolean) as f:
        f.return_(f["n"] % 2 == 0)
    with main(builder, x=int8, c=char) as f:
        x, i = f["x"], f.let(0)
        with f.while_(lambda: f.call("even", i)):
            f.set(i, i + 1)
        with f.if_((x + 1) * 2 < -(x >> 1)):
            f.fail("low")
        with f.elif_(~((f["c"] == "a") | distinct(x, 1, 2))):
            f.set(f.result, 1)
        with f.else_(), f.switch(f["c"]) as cases:
            with cases.case("b"):
                f.halt()
            with cases.default():
                f.set(f.result, i)
    assert show_program(builder.build()) == LISTING
    assert endings(builder) == ["1", "1", "None", "low"]


def test_strings_keep_what_looks_like_an_escape():
    builder = ProgramBuilder()
    with main(builder, s=string) as f:
        f.check(~(f["s"].starts_with("a") & (f["s"].substring(1, 5).to_integer() == 42)), "a42")
        f.return_(const("\\u{41}").size())
    assert endings(builder) == ["6", "a42"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda f: f["x"] + f["small"], "expected int8, found integer"),
        (lambda f: f["x"] & 1, "AND does not apply to integer"),
        (lambda f: f["y"], "no parameter 'y'"),
        (lambda f: f["x"] > 0 and f["x"] < 5, "no truth while building"),
        (lambda f: f.field(f["box"], "valu"), "did you mean value?"),
        (lambda f: f.add(f.new_container(array(integer)), 1), "array<integer> has no operation ADD"),
        (lambda f: f.set(f["x"], "text"), "expected integer, found string"),
        (lambda f: f.call("main"), "takes 3 arguments, not 0"),
        (lambda f: f.break_(), "outside a loop"),
        (lambda f: f.else_(), "must directly follow"),
    ],
)
def test_mistakes_are_reported_where_they_are_made(mistake, message):
    builder = ProgramBuilder()
    box = builder.structure("Box", {"value": integer})
    with (
        pytest.raises(BuildError, match=re.escape(message)),
        main(builder, x=integer, small=int8, box=box) as f,
    ):
        mistake(f)


def test_the_sample_files_are_what_the_sample_builds():
    context = runpy.run_path(str(SAMPLES / "collections_library.py"))["build"]()
    assert save_context_to_string(context) == (SAMPLES / "collections.spec.json").read_text()
    (failure,) = DefectAnalyzer(context).analyze_function("Stack.pop")
    assert failure.program_state == load_state_from_file(context, SAMPLES / "pop-from-empty.state.json")
    assert failure.as_string(context) == "#000.pop()"


def test_the_analyzer_gives_the_fewest_objects_over_all_paths():
    builder = ProgramBuilder()
    node = builder.structure("Node", {"next": ref("Node"), "value": integer})
    with main(builder, a=node, b=node, unused=node, far=boolean) as f:
        last = f.let(f["a"])
        with f.if_(~f["far"]):
            f.assume(distinct(f["a"], f["b"], f.field(f["a"], "next"), None))
        f.set(last, f.field(f.field(f.field(last, "next"), "next"), "next"))
        f.check(f.field(last, "value") == f.field(f["b"], "value"), "differ")
    seen = []
    analyzer = DefectAnalyzer(builder.build())
    analyzer.on_defect = seen.append
    (failure,) = analyzer.analyze_function("main")
    assert (seen, analyzer.defects_found, analyzer.doubt) == ([failure], 1, None)
    assert len(failure.program_state.objects) == 2
    assert failure.call_args[2:] == [None, True]


def test_the_analyzer_prefers_fewer_objects_to_smaller_containers():
    builder = ProgramBuilder()
    numbers = ref(set_of(integer))
    with main(builder, a=numbers, b=numbers, m=ref(map_of(char, int8))) as f:
        a, b = f["a"], f["b"]
        f.assume(a.contains(7) & (b.size() >= 0) & ((a != b) | (a.size() > 2)))
        f.check(f["m"]["é"] != -1, "found")
    (failure,) = DefectAnalyzer(builder.build()).analyze_function("main")
    assert [item.state for item in failure.program_state.objects.values()] == [[7, 0, 1], [["é", -1]]]


def test_the_analyzer_closes_a_cycle_to_save_objects():

    analyzer = DefectAnalyzer(load_context_from_file(program_path("linked_nodes")), Options(max_call_depth=5))
    sizes = {
        each.failure_id: len(each.program_state.objects) for each in analyzer.analyze_function("Node.walk")
    }
    assert sizes == {"aliased": 1, "#stack-overflow": 2}
