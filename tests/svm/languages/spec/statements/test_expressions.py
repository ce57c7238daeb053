import random
import re

import pytest

from svm import api
from svm.engine.expressions import evaluate
from svm.solver.chain import Solver
from tests.svm.languages.spec.files import SAMPLES, program_path


def load(name, entry="main", **options):
    return api.load(f"{program_path(name)}::{entry}", **options)


def watch(program, text):
    ended = (s for s in api.SymbolicAnalyzer(program) if isinstance(s, api.TerminalExecutionState))
    state = next(s for s in ended if s.outcome.ending == "returned")
    (case,) = evaluate(program, Solver(), state, text).cases
    return program.display.describe(case.state, case.outcome.value)


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("arrays", "table[1] + size(table) * 2", "28"),
        ("arrays", "local0[7]", "99"),
        ("arrays", "table", "array<integer> #1"),
        ("arrays", "-7 / 2 == -4 and not false", "true"),
        ("arrays", "1.0 / 3", "1.0/3"),
        ("bitvec_ops", "r_add_wrap - 1", "127"),
        ("strings", 'index_of(r_concat + "\\u{41}", "A", 0)', "4"),
        ("strings", "r_char == 'z'", "true"),
        ("shapes", "unit is Rect and unit is not exactly Rect && unit.w == 1", "true"),
        ("maps", "prices.has_key(2) || prices[1] == 100", "true"),
    ],
)
def test_watches(name, text, shown):
    assert watch(load(name), text) == shown


def test_or_does_not_read_through_null():
    paths = api.paths(load("heap_writes_04", assume=("p0 == p1 or p0.v > 0",))).paths
    assert {path.kind for path in paths} == {None, "one-alias"}
    program = api.load(
        f"{SAMPLES}/collections.spec.json::last", assume=("this.head == null or this.head.value > 0",)
    )
    assert api.check(program).failures[0].kind == "missing-node"


def test_pinned_and_example_arguments():
    assert [path.result for path in api.paths(load("loops", args=(("n", "2"),))).paths] == ["1"]
    program = load("loops", like="main(3)")
    assert program.first_model().evaluate(program.arguments[0]) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s.widht > 0", "Shape has no field 'widht'"),
        ("unti == s", "unknown name 'unti'; did you mean unit?"),
        ("r_area", "expected a condition, found integer"),
        ("0 < r_area < 5", "do not chain"),
        ("(r_area > 1", "expected ')' at the end"),
        ("s > unit", "GREATER does not apply"),
        ("(" * 500, "nested more than"),
    ],
    ids=range(7),
)
def test_bad_expressions(text, message):
    with pytest.raises(api.InputError, match=re.escape(message)):
        load("shapes", assume=(text,))


def test_any_text_is_an_expression_or_an_input_error():
    program, chance = load("shapes"), random.Random(0)
    frame = next(iter(api.SymbolicAnalyzer(program))).frame
    words = "s unit . w label ( ) [ ] , 1 0.5 'a' \"b\" ' - + / == < and not is Rect null"
    words += " size min ord distinct \\ ²"
    accepted = 0
    for _ in range(3000):
        text = " ".join(chance.choices(words.split(), k=chance.randint(0, 5)))
        try:
            accepted += bool(program.compile_expression(text, frame, ["s"], False).body.code)
        except api.InputError:
            continue
    assert accepted > 50
