"""Floats to text and back, against CPython, on the plain machine and on the one that goes by size."""

import math
import os
import random

import pytest
from attrs import evolve

from svm import api
from svm.engine.capture import capture
from svm.engine.replay import restore
from svm.machine.sizing import SizingSVM
from svm.machine.svm import SVM
from svm.machine.traverser import Lines, Traverser
from svm.solver.chain import Solver
from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

on_both_machines = pytest.mark.parametrize("machine", [SVM, SizingSVM])
ROUNDS = 2 * int(os.environ.get("SYMDB_TEST_SEEDS", "6"))
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan, 5e-324, -0.04, 0.125, 2.5, 2.675, 999.95, 0.0005]
PRINTED = """
f"{x:.1f}|{x:.2f}"
f"{x:.0f}|{x:#.0F}|{x:z.1f}"
f"{x:+012,.2f}|{x:*^9.1%}"
"%.2f|%-7.3f|%06.1f" % (x, x, x)
f"{n / 1000:.1f}|{n / 1000:.2f}|{n / 1024 / 1024:.3f}|{n:_.1f}"
f"{n * 0.05:.1f}|{n / 200:.0%}|{n / 8:.2f}|{n / (n % 7 + 1):.1f}"
str(round(x, 2))
str(round(n / 1000, 1)) + repr(n / 40) + str(float(n))
str(-(n / 8)) + f"{float(f'{n / 1000:.2f}'):.1f}" + str(int(f"{n:,}".replace(",", "")))
"""


def near_a_tie(rng):
    tie = (rng.randrange(-3000, 3000) + 0.5) / 10 ** rng.randrange(4)
    return rng.choice([tie, tie, math.nextafter(tie, 0), math.nextafter(tie, math.inf), rng.uniform(-9, 9)])


@pytest.mark.slow
@on_both_machines
@pytest.mark.parametrize("expression", bodies.split(PRINTED))
def test_printed_floats_are_exact(tmp_path, expression, machine):
    # A slice is made from the terms, whereas text that was put off is shown by the host.
    program = bodies.program_of(tmp_path, "", "x: float, n: int", f"({expression})[::-1]")
    rng = random.Random(f"{expression}{machine.__name__}")
    for x in [*SPECIAL, *(near_a_tie(rng) for _ in range(ROUNDS))]:
        oracle.assert_exact(program, machine, x, rng.randrange(-4000, 4000) * rng.choice([1, 5, 50]))


@pytest.mark.parametrize(
    ("expression", "x"),
    [
        ("f'{x:.1f}'", 1e15),
        ("f'{x:.17f}'", 0.1),
        ("f'{x:e}'", 1.5),
        ("str(x)", 0.3),
        ("str(round(x, 6))", 1e-5),
    ],
)
def test_other_text_marks_the_path(tmp_path, expression, x):
    program = bodies.program_of(tmp_path, "", "x: float", f"{expression}[::-1]")
    oracle.assert_agrees(program, x)
    assert oracle.follow(program, [x]).marks


@on_both_machines
def test_parsed_floats_are_exact(tmp_path, machine):
    program, rng = bodies.program_of(tmp_path, "", "s: str", "float(s)"), random.Random(machine.__name__)
    texts = ["-0", "-.0", "-iNf", "+nan", " 1_0.5\n", "٣.𝟗", "7e-23", "3E+22", "1e400", "0." + "3" * 17]
    for _ in range(ROUNDS):
        whole, fraction = (str(rng.randrange(10 ** rng.randrange(1, 4))) for _ in range(2))
        texts.append(rng.choice(["", "-"]) + whole + rng.choice(["", ".", f".{fraction}", "e-7", "e2"]))
    for text in texts:
        oracle.assert_exact(program, machine, text)


@pytest.mark.parametrize(
    ("parameters", "claim", "verdict"),
    [
        ("n: int", "assert not 0 <= n < 10**6 or f'{n / 1000:.1f}' != '1000.0'", "failed"),
        ("n: int", "assert not 0 <= n < 999_950 or f'{n / 1000:.1f}' != '1000.0'", "verified"),
        ("n: int", "assert not 0 <= n < 10**6 or str(round(n / 1000, 1)) != '1000.0'", "failed"),
        ("x: float", "assert not 0 <= x < 100 or len('%.2f' % x) <= 5", "failed"),
        ("x: float", "assert not 0 < x < 99 or len(f'{x:.2f}'.split('.')[0]) <= 2", "verified"),
        ("n: int", "assert abs(n) > 10**7 or int(f'{n:,}'.replace(',', '')) == n", "verified"),
        (
            "s: str",
            "assert not (len(s) == 3 and s.isascii() and s.isdigit() and 0.37 < float('.' + s) < 0.372)",
            "failed",
        ),
    ],
)
def test_verdicts(tmp_path, parameters, claim, verdict):
    result = oracle.check(tmp_path, f"def f({parameters}):\n    {claim}\n", timeout=20)
    assert result.verdict == verdict, result.reason
    assert all(failure.confirmed for failure in result.failures)


def test_a_state_saved_when_a_format_did_not_fork_opens_at_its_line(tmp_path):
    source = "def f(x: float, k: int):\n    t = f'{x:.1f}'[::-1]\n    if k > 3:\n        k = 0\n"
    program, solver = oracle.load(tmp_path, source), Solver()
    states = api.SymbolicAnalyzer(program, traverser=Traverser(program, solver, lines=Lines.STOP))
    saved = capture(program, solver, next(state for state in states if state.span.line == 4))
    older = evolve(saved, trail=tuple(choice for choice in saved.trail if choice.line != 2))
    assert len(older.trail) < len(saved.trail)
    assert restore(program, solver, older).span.line == 4
