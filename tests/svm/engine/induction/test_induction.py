import time

import pytest

from svm.api import Budget, check
from svm.engine.induction.clauses import prove
from svm.solver.answer import UNSAT, Unknown
from svm.solver.chain import Solver
from tests.svm.languages.oox.helpers import program_of

DOUBLE = "static int twice(int n) { if (n <= 0) return 0;; int r := Main.twice(n - 1); return r + 2; }"
NO_CLAUSES = Unknown("the program has no Horn clauses")
COUNT = "int i := 0; int s := 0; while (i < n) { i := i + 1; s := s + 3; }"


def attempt(program):
    return prove(program, Solver(), time.monotonic() + 20)


@pytest.mark.parametrize(
    "body",
    [
        "int r := Main.twice(n); assert n < 0 || r == 2 * n;",
        COUNT + "assert s == 3 * i;",
        "int i := 1; int p := 1; while (i < n) { p := p * i; i := i + 1; } assert p > 0;",
        "int i := 0; while (i < n) { int r := Main.twice(i); assert r >= i; i := i + 1; }",
    ],
)
def test_safe_programs_are_proved(tmp_path, body):
    assert attempt(program_of(tmp_path, "int n", body, DOUBLE)) is UNSAT


@pytest.mark.parametrize(
    ("body", "culprit"), [("int r := Main.twice(n); assert r != 24;", 12), (COUNT + "assert s != 27;", 9)]
)
def test_a_counterexample_names_the_input(tmp_path, body, culprit):
    assert dict(attempt(program_of(tmp_path, "int n", body, DOUBLE)).entries) == {("n",): culprit}


def test_a_loop_that_changes_the_heap_is_not_proved(tmp_path):
    body = (
        "Node c := new Node(0); while (n > 0) { c.value := c.value + 1; n := n - 1; } assert c.value < 500;"
    )
    assert attempt(program_of(tmp_path, "int n", body)) == NO_CLAUSES


def test_a_callee_that_changes_the_heap_is_not_proved(tmp_path):
    bump = "static void bump(Node c, int n) { if (n > 0) { Main.bump(c, n - 1); c.value := c.value + 1; }; }"
    body = "Node c := new Node(0); Main.bump(c, n); assert c.value < 500;"
    assert attempt(program_of(tmp_path, "int n", body, bump)) == NO_CLAUSES


def test_the_report_says_how_it_was_proved(tmp_path):
    result = check(program_of(tmp_path, "int n", COUNT + "assert s >= i;"), Budget(timeout=5))
    assert (result.verdict, result.proof, result.reason) == ("verified", "induction", "proved by induction")


@pytest.mark.parametrize(("bound", "safe"), [("i < #a", True), ("i < #a || i == 3", False)])
def test_a_loop_over_an_input_of_any_length(tmp_path, bound, safe):
    body = f"int i := 0; while ({bound}) {{ int x := a[i]; i := i + 1; }}"
    assert (attempt(program_of(tmp_path, "int[] a", body)) is UNSAT) == safe
