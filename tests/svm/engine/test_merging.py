"""Merged runs against unmerged ones, and against CPython."""

import itertools
import random
from functools import partial

import pytest

from svm import api
from svm.machine.merging import Merger, MergingSVM
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from tests.svm.languages.python import oracle

HELPERS = """
def clamp(value, low, high):
    if value < low:
        return low
    return high if value > high else value
"""
START = "def f(a: int, b: int):\n t, u, log = 0, 1, []\n for _ in 'xy':\n"
COUNT = """
def f(xs: list[int]):
    if len(xs) != 24:
        return 0
    above = below = 0
    for x in xs:
        if x > 1000 * len(xs):
            above += 1
        elif x < -7:
            below += 1
    if above == 13 and below == {below}:
        assert False
    return above
"""
BUDGET = api.Budget(timeout=60, max_paths=10**5, max_runs=0)


def expression(rng):
    one, other = rng.choice("abtu"), rng.choice(["a", "b", "t", "u", "1", "2"])
    forms = [
        "{0} + {1}",
        "{0} - {1}",
        "{0} ^ {1}",
        "{0} // {1}",
        "clamp({0}, -1, {1})",
        "abs({0})",
        "{0} > {1}",
    ]
    return rng.choice([*forms, "{0} if {0} < {1} else {1}", "{0} and {1}", "{1}"]).format(one, other)


def block(rng, depth, indent):
    lines = []
    for _ in range(rng.randint(1, 2)):
        draw = rng.random()
        if depth and draw < 0.6:
            test = rng.choice(("{} > 0", "{} % 2", "not {} or b < a")).format(f"({expression(rng)})")
            lines += [f"{indent}if {test}:", *block(rng, depth - 1, indent + " ")]
            if rng.random() < 0.5:
                lines += [f"{indent}else:", *block(rng, depth - 1, indent + " ")]
        elif draw < 0.9:
            lines.append(f"{indent}{rng.choice('tu')} = {expression(rng)}")
        else:
            lines.append(
                indent + rng.choice(("continue", "break", "return t", "log.append(u)", "v = t", "u = v"))
            )
    return lines


def ending(program, ends, args):
    """How the one path that holds these values ends."""
    model = oracle.model_of(program, args)
    (end,) = [end for end in ends if all(model.evaluate(each.term) for each in end.path.constraints())]
    if end.outcome.ending == "returned":
        return "returned", str(program.display.result(end, end.outcome.value, model))
    return "raised", end.outcome.kind


def test_generated_programs_end_alike_on_every_input(tmp_path):
    merges = 0
    for seed in range(25):
        body = "\n".join(block(random.Random(seed), 2, "  "))
        source = f"{HELPERS}{START}{body}\n return t, u, log"
        program, solver = (
            oracle.load(tmp_path, source, assume=("-2 <= a <= 2 and -2 <= b <= 2",)),
            api.Solver(),
        )
        merger = Merger(must_see=lambda span: False)
        trees = [
            [end for end in explore(traverser, initial_state(program)) if end.outcome.ending != "dropped"]
            for traverser in (
                Traverser(program, solver),
                Traverser(program, solver, machine=partial(MergingSVM, merger)),
            )
        ]
        solver.close()
        merges += merger.merges
        for args in itertools.product(range(-2, 3), repeat=2):
            real = oracle.actual(program, args)
            assert [ending(program, ends, args) for ends in trees] == [real, real], (source, args)
    assert merges > 50


def test_a_merged_failure_is_shown_and_saved_as_an_ordinary_path(tmp_path):
    result = api.check(oracle.load(tmp_path, COUNT.format(below=11)), BUDGET, save=True)
    (failure,) = result.failures
    assert failure.confirmed and len(failure.where) > 24 and not any(" if " in text for text in failure.where)
    saved = result.saved[0]
    assert api.replay(api.load(saved.target, saved.options), saved).status == "same"


def test_a_merged_proof_knows_which_lines_no_input_reaches(tmp_path):
    source = COUNT.format(below=12).replace(
        "above += 1", "above += 1\n            if x < 0:\n                above = 0"
    )
    result = api.check(oracle.load(tmp_path, source), BUDGET)
    assert (result.verdict, result.proof, result.coverage.unreached) == ("verified", "exhaustion", [10, 14])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "where", "verdict"),
    [
        (12, None, "reachable"),
        (None, "result == 23 and below == 1", "reachable"),
        (13, "above + below > 24", "unreachable"),
    ],
)
def test_reach_merges_too(tmp_path, line, where, verdict):
    result = api.reach(oracle.load(tmp_path, COUNT.format(below=11)), line, where, BUDGET)
    assert result.verdict == verdict
    assert result.path is None or not any(" if " in text for text in result.path.where)


def test_other_languages_merge(tmp_path):
    steps = "".join(f"if (a{i} > 0) {{ s := s + 1; }};\n" for i in range(40))
    parameters = ", ".join(f"int a{i}" for i in range(40))
    file = tmp_path / "count.oox"
    file.write_text(
        f"class Main {{ static void main({parameters}) {{ int s := 0;\n{steps} assert s <= 40; }} }}"
    )
    assert api.check(api.load(str(file)), BUDGET).verdict == "verified"
