"""What OOX programs mean. Each defect of Jip that docs/oox.md lists has a case here."""

import random
from pathlib import Path

import pytest

from svm.api import InputError, check, load, paths
from tests.svm.languages.oox.helpers import outcome, program_of

PAIR = "static int minus(int a, int b) { return a - b; }"
CASES = {
    "an assertion does not narrow its own input": ("int a", "assert a > 0;", "assert"),
    "a difference of bounded values can be 1": (
        "int a, int b",
        "assume a >= 0 && a <= 5 && b >= 0 && b <= 5; if (a - b == 1) assert false;;",
        "assert",
    ),
    "a negative index": ("int[] a, int i", "assume i < #a; int x := a[i];", "bounds"),
    "a negative size": ("int n", "int[] a := new int[n];", "bounds"),
    "a zero divisor": ("int n", "int q := 7 / n;", "division"),
    "a zero modulus": ("int n", "int q := 7 % n;", "division"),
    "a call on null": ("Node n", "int x := n.get();", "null"),
    "a write at a symbolic index is seen": (
        "int i",
        "assume i >= 0 && i < 2; int[] a := new int[2]; a[i] := 5; int x := a[0]; assert x == 0;",
        "assert",
    ),
    "a new array of objects holds nulls": (
        "",
        "Node[] a := new Node[2]; Node n := a[1]; assert n == null;",
        "verified",
    ),
    "inputs may alias": (
        "Node p, Node q",
        "assume p != null && q != null; p.value := 1; q.value := 2; int x := p.value; assert x == 1;",
        "assert",
    ),
    "an assumed forall speaks of the array as it was": (
        "int[] a",
        "assume #a > 0; assume forall a, i, v : v > 0; a[0] := 0; assert false;",
        "assert",
    ),
    "statements after a block run": ("", "{ int x := 1; } assert false;", "assert"),
    "a lazy reference may be null": ("Node n", "assert n != null;", "assert"),
    "a constructor's parameter may share the variable's name": (
        "",
        "Node x := new Node(3); int v := x.value; assert v == 3;",
        "verified",
    ),
    "a length is not negative": ("int[] a", "assert #a >= 0 && a != null;", "verified"),
    "a forall implies itself renamed": (
        "int[] a",
        "assume forall a, i, v : v > i; assert forall a, j, w : w > j;",
        "verified",
    ),
    "exists holds": ("int[] a", "assume #a > 2; a[2] := 9; assert exists a, i, v : v == 9;", "verified"),
    "exists fails": ("int[] a", "assume #a > 70; assert exists a, i, v : v == 9;", "assert"),
    "arrays of arrays": ("int[][] m", "assume #m > 0; int[] row := m[0]; int x := row[0];", "bounds"),
    "negative constants": (
        "int a",
        "assume a == -7; assert a / 2 == -3 && a % 2 == -1 && 7 % -2 == 1;",
        "verified",
    ),
    "integers do not wrap": ("", "assert 9223372036854775807 + 1 > 0;", "verified"),
    "operators group as in Java": (
        "",
        "assert 10 - 3 - 2 == 5 && 2 * 7 / 2 == 7 && (false && true || true);",
        "verified",
    ),
    "&& short-circuits": (
        "int n",
        "assert n == 0 || 6 / n <= 6; bool b := n != 0 && 1 % n == 0;",
        "verified",
    ),
    "==> short-circuits": ("Node n", "assert n != null ==> n.value == n.value;", "verified"),
    "a quantifier's body can divide by zero": ("int[] a", "assume forall a, i, v : 6 / v > 0;", "division"),
    "an unset value is no verdict": ("", "int x; assert x == 0;", "unknown"),
    "values of different types are unequal": ("Node n, int k", "assert n != k && true != 1;", "verified"),
    "a wrong type is no verdict": ("bool b", "assert b + 1 > 0;", "unknown"),
}


@pytest.mark.parametrize("name", CASES)
def test_meaning(tmp_path, name):
    parameters, body, expected = CASES[name]
    assert outcome(tmp_path, parameters, body) == expected


def test_arguments_are_evaluated_in_the_caller(tmp_path):
    assert (
        outcome(tmp_path, "int a, int b", "int d := Main.minus(b, a); assert d == b - a;", PAIR) == "verified"
    )


def test_a_callee_does_not_see_its_callers_locals(tmp_path):
    peek = "static void peek() { assert secret == 1; }"
    assert outcome(tmp_path, "", "int secret := 1; Main.peek();", peek) == "unknown"


def test_contracts(tmp_path):
    half = "static int half(int n) requires(n >= 0) ensures(retval < n) { return n / 2; }"
    assert outcome(tmp_path, "int n", "Main.half(n);", half, "requires(n > 0)") == "verified"
    for precondition, message in (("n >= 0", "ensures"), ("n != 0", "requires")):
        result = check(program_of(tmp_path, "int n", "Main.half(n);", half, f"requires({precondition})"))
        assert (result.failures[0].kind, result.failures[0].message.split()[0]) == ("contract", message)


def test_a_lazy_object_may_have_an_array_field(tmp_path):
    path = tmp_path / "stack.oox"
    path.write_text(
        "class S { - int[] cells; int top() { int[] c := this.cells; int x := c[#c - 1]; return x; } }"
    )
    failure = check(load(f"{path}::S.top")).failures[0]
    assert (failure.kind, failure.call) == ("bounds", "S{cells: []}.top()")


def test_conditions_print_in_oox(tmp_path):
    body = "assume forall a, i, v : v > 0; if (#a > 1 && n != null) { int x := n.value; assert x != 4; };"
    failure = check(program_of(tmp_path, "int[] a, Node n", body)).failures[0]
    assert failure.where == ("a != null", "forall a, i, _ : a[i] > 0", "#a > 1 && n != null", "n.value == 4")
    assert failure.inputs == {"a": "[1, 1]", "n": "Node{value: 4, next: null}"}


def test_options_constrain_the_inputs(tmp_path):
    program = program_of(tmp_path, "int a, int b", "assert a < b;", args=(("a", "3"),), assume=("b > a",))
    assert check(program).verdict == "verified"
    with pytest.raises(InputError, match="no variable c"):
        program_of(tmp_path, "int a", ";", assume=("c > 0",))
    with pytest.raises(InputError, match="no path at all"):
        paths(program_of(tmp_path, "int a", ";", assume=("a > 0 && a < 1",)))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("int x := ;", r"program.oox:2:10: expected an expression.*found ';'"),
        ("if (true) { ; } int y;", r":2:17: expected ';' or 'else', found 'int' \(an `if`"),
        ("int x := 1 @ 2;", r":2:12: expected an operator or ';', found '@'"),
        ("int x := " + "!" * 5000 + "true;", "nested more than"),
    ],
    ids=["missing operand", "missing semicolon", "stray character", "deep nesting"],
)
def test_a_syntax_error_says_where_and_what(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        program_of(tmp_path, "", body)


def test_damaged_programs_get_an_error_or_a_verdict(tmp_path):
    from svm.api import Budget

    rng, verdicts = random.Random(1), set()
    folder = Path(__file__).parents[4] / "samples" / "oox"
    samples = [(folder / name).read_text().split() for name in ("bank.oox", "search.oox")]
    samples = [" ".join(words).partition("class")[1:] for words in samples]
    for _ in range(150):
        words = "".join(rng.choice(samples)).split()
        words[rng.randrange(len(words))] = rng.choice([*words, "", "null", "#", "\0"])
        (tmp_path / "damaged.oox").write_text(" ".join(words))
        try:
            verdicts.add(check(load(str(tmp_path / "damaged.oox")), Budget(timeout=0.1)).verdict)
        except InputError:
            verdicts.add("error")
    assert {"error", "failed"} <= verdicts


@pytest.mark.parametrize(
    ("name", "alias", "verdict"),
    [
        ("bank", "all", "failed"),
        ("bank", "none", "verified"),
        ("search", None, "failed"),
        ("recursion", None, "verified"),
    ],
)
def test_samples(name, alias, verdict):
    assert check(load(f"samples/oox/{name}.oox", alias=alias)).verdict == verdict
