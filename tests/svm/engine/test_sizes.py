"""The search by size, and what `checked_up_to` claims."""

import itertools

import pytest

from svm import api
from svm.machine.sizing import SizingSVM
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from svm.search.selectors import SmallestFirst
from tests.svm.languages.python import oracle

TEXT_EXPRESSIONS = [
    "s.split(',')",
    "s.strip().rpartition(',')",
    "s.replace('a,', '').upper().count('A')",
    "int(s) + s.find('1')",
    "re.fullmatch(r'a*1?', s) and re.sub('a', ', ', s).split()",
    "sorted(s) == list(s[::-1]) or s < 'a1'",
]
SHUT = "def shut(f): return functools.wraps(f)(lambda xs: len(xs) > 3 and hash(object()))\n"
NODE = "from dataclasses import dataclass\n@dataclass\nclass Node:\n next: 'Node | None'\n"
# Nothing proves a loop that sorts what it has seen.
WALK = (
    "def f(node: Node | None):\n seen = []\n while node:\n  node = node.next\n  seen = sorted([*seen, 1])\n"
)


def check(tmp_path, source, paths=150):
    return api.check(oracle.load(tmp_path, source), api.Budget(timeout=60, max_paths=paths, max_runs=0))


def by_size(program, paths):
    """The largest size that the search by size has covered after so many paths."""

    class Everything:
        def visit(self, state):
            return False

    engine = api.Engine(program, api.Budget(timeout=60, max_paths=paths)).variant(SizingSVM, SmallestFirst())
    engine.run(Everything())
    engine.solver.close()
    return engine.size_covered()


@pytest.mark.parametrize("expression", TEXT_EXPRESSIONS)
def test_each_short_text_is_on_one_path_that_ends_as_cpython_does(tmp_path, expression):
    program, solver = oracle.load(tmp_path, f"import re\ndef f(s: str): return {expression}"), api.Solver()
    traverser = Traverser(program, solver, machine=SizingSVM)
    states = explore(traverser, initial_state(program), stops=lambda state: state.path.least_size > 2)
    ends = [state for state in states if state.path.least_size <= 2]
    solver.close()
    for length in range(3):
        for text in map("".join, itertools.product("a1, ", repeat=length)):
            model = oracle.model_of(program, [text])
            (end,) = [
                end for end in ends if all(model.evaluate(each.term) for each in end.path.constraints())
            ]
            ours = "raised", end.outcome.kind
            if end.outcome.ending == "returned":
                ours = "returned", str(program.display.result(end, end.outcome.value, model))
            assert ours == oracle.actual(program, [text]), text


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("def f(xs: list[int]):\n if len(xs) > 4: return hash(object())", 4),
        ("def f(a: str, b: str):\n if len(a) + len(b) > 6: return hash(object())", 3),
        ("def f(rows: list[str]):\n if rows and len(rows[0]) == 5: return hash(object())", 4),
        ("def f(table: dict[str, int]):\n if len(table) == 2: return hash(object())", 1),
        ("def f(xs: list[int]):\n if not xs: return hash(object())", None),
        ("def f(xs: list[int], n: int):\n if n == 10**9: return hash(object())", None),
    ],
)
def test_the_bound_stops_short_of_any_path_that_is_not_exact(tmp_path, source, size):
    assert by_size(oracle.load(tmp_path, source), 300) == size


def test_a_chain_of_objects_has_a_size(tmp_path):
    source = f"{NODE}{WALK} if len(seen) == 6: return hash(object())"
    assert 3 <= by_size(oracle.load(tmp_path, source), 20) < 6


def test_an_unknown_says_what_was_ruled_out(tmp_path):
    result = check(tmp_path, "def f(s: str):\n if len(s.strip()) > 3: return hash(object())", paths=500)
    assert (result.verdict, result.to_json()["checked_up_to"]) == ("unknown", 3)
    assert result.reason.endswith("; no failure for any input up to size 3")


@pytest.mark.parametrize(
    "source",
    [
        "def f(xs: list[int]): return len(xs)",
        "def f(xs: list[int]): return xs[0]",
        "def f(n: int): return hash(object())",
        f"import functools\n{SHUT}@shut\ndef f(xs: list[int]): return 1",
    ],
)
def test_other_results_have_no_bound(tmp_path, source):
    assert check(tmp_path, source).checked_up_to is None
