"""With a model made wrong on purpose, or an input that no shape covers, CPython has the last word."""

import importlib
import math

import pytest

from svm import api
from svm.languages.python.runtime import registry
from svm.terms import integers
from tests.svm.languages.python import oracle


@pytest.fixture
def wrong_isqrt(monkeypatch):
    """`math.isqrt` is modelled as giving 1 for any number."""
    registry.load_models("math")
    monkeypatch.setitem(registry.MODELS, id(math.isqrt), registry.Primitive(lambda svm, number: 1))


@pytest.fixture
def rarely_wrong_abs(monkeypatch):
    """`abs` is modelled as changing nothing, which is right for the witness, 0."""
    importlib.import_module("svm.languages.python.program")  # It would put the right model back.
    monkeypatch.setitem(registry.MODELS, id(abs), registry.Primitive(lambda svm, n: integers.add(n, 0)))


def test_a_witness_that_really_fails_is_a_failure(tmp_path, wrong_isqrt):
    result = oracle.check(tmp_path, "import math\ndef f(n: int):\n if n == 0: return 1 // math.isqrt(n)")
    (failure,) = result.failures
    assert (failure.call, failure.kind, failure.confirmed) == ("f(0)", "ZeroDivisionError", True)


def test_another_result_is_unknown_and_names_the_model(tmp_path, wrong_isqrt):
    result = oracle.check(tmp_path, "import math\ndef f(n: int): return math.isqrt(n * n) + 1")
    assert result.verdict == "unknown"
    assert "predicted 2, but the real run returned 1" in result.reason and "math.isqrt" in result.reason


def test_made_up_inputs_find_what_no_witness_shows(tmp_path, rarely_wrong_abs):
    (failure,) = oracle.check(tmp_path, "def f(n: int): assert abs(n) == n").failures
    assert int(failure.inputs["n"]) < 0


def test_after_induction_a_branch_whose_path_never_ended_is_run_too(tmp_path, rarely_wrong_abs):
    source = """
    def f(k: int):
        if k * 7 + 3 == -864197520:
            for _ in range(60_000): pass
            assert abs(k) == k
    """
    (failure,) = oracle.check(tmp_path, source, timeout=3).failures
    assert failure.call == "f(-123456789)"


def test_made_up_inputs_keep_to_assume_arg_and_alias(tmp_path, rarely_wrong_abs):
    source = "def f(n: int): assert abs(n) == n\ndef g(a: list[int], b: list[int]): assert a is not b"
    assert oracle.check(tmp_path, source, assume=("n >= 0",)).verdict == "verified"
    assert oracle.check(tmp_path, source, args=(("n", "3"),)).verdict == "verified"
    assert oracle.check(tmp_path, source, "g", alias="none").verdict == "verified"


def test_the_other_claims_are_audited_too(tmp_path, rarely_wrong_abs):
    source = "def f(n: int):\n if abs(n) != n:\n  raise ValueError\ndef g(n: int): return abs(n) - n"
    program = oracle.load(tmp_path, source)
    assert "raises ValueError, which no path does" in api.paths(program).reason
    assert "gets to line 3" in api.reach(program, 3).reason
    other = oracle.load(tmp_path, source, "g")
    assert api.reach(other, where="result > 0").verdict == "unknown"
    found = api.ranges(other)
    assert "outside [0, 0]" in found.reason and not any(each.range.exact for each in found.union)


@pytest.mark.parametrize(
    "source",
    [
        "seen = []\ndef f(n: int):\n seen.append(n)\n assert len(seen) == 1\n return n > 0 and len(seen)",
        "def f(n: int): return len([0] * n)",
        "def f(n: int):\n while n > 0: n -= 1",
        "import time\ndef f(n: int):\n if 0 < n < 99: time.sleep(n)",
        "import random\ndef f(): return random.random()",
        "def f(n: int): return 0 if n <= 0 else f(n - 1)",
    ],
    ids=["state", "memory", "long loop", "sleep", "random", "deep recursion"],
)
def test_earlier_runs_and_ignored_limits_refute_nothing(tmp_path, source):
    assert oracle.check(tmp_path, source, timeout=5).verdict == "verified"


def test_endless_recursion_is_found_where_only_the_solver_finds_the_input(tmp_path):
    source = "def f(a: int, b: int): return f(a, b) if a + b == 77 and a - b == 13 else 0"
    assert [failure.call for failure in oracle.check(tmp_path, source, timeout=3).failures] == ["f(45, 32)"]


def test_endless_recursion_on_a_small_input_is_a_failure_that_replays(tmp_path):
    program = oracle.load(tmp_path, "def f(n: int): return 1 if n == 0 else f(n - 1)")
    result = api.check(program, api.Budget(timeout=5), save=True)
    (failure,) = result.failures
    assert (failure.kind, int(failure.inputs["n"]) < 0) == ("RecursionError", True)
    api.save_state(tmp_path / "deep.state.json", result.saved[0])
    saved = api.load_state(tmp_path / "deep.state.json")
    assert api.replay(api.load(saved.target, saved.options), saved).outcome == "failed"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "assert (n * 7 != 86415) | (math.isqrt(0) == 1)",
            "`math.isqrt(0)` is 0 in the real run, but 1 in the VM",
        ),
        (
            "assert [n * 7] != list(map(math.isqrt, [0])) * 0 + [-1]",
            "is [0] in the real run, but [1] in the VM",
        ),
        (
            "return [g(n) for _ in 'a']\ndef g(n):\n assert math.isqrt(0) or n * 7 != 86415",
            "`math.isqrt(0)` is 0",
        ),
        (
            "for _ in range(2000): pass\n assert n * 7 != 86415 * (1 - math.isqrt(0)) + 1",
            "`math.isqrt(0)` is 0",
        ),
        (
            "A().m()\nclass A:\n def __m(self): return (lambda: math.isqrt(0))()\n m = __m",
            "`math.isqrt(0)` is 0",
        ),
        ("str(A())\nclass A:\n def __str__(self): return 'a' * math.isqrt(0)", "`math.isqrt(0)` is 0"),
        ("A() in [1]\nclass A:\n def __eq__(self, other): return math.isqrt(0) > 5", "`math.isqrt(0)` is 0"),
        ("for root in map(math.isqrt, [0]):\n  if not root:\n   assert n * 7 != 86415", "works out line 5"),
    ],
)
def test_a_real_run_that_ends_alike_by_other_values_or_another_way_is_a_divergence(
    tmp_path, wrong_isqrt, body, words
):
    result = oracle.check(tmp_path, f"import math\ndef f(n: int):\n {body}")
    assert result.verdict == "unknown" and words in result.reason and "math.isqrt" in result.reason


@pytest.mark.parametrize(
    "use", ["len({a, b, c})", "sorted([a, b, c])", "{a: 1, b: 2}.get(c)", "max(a, b, c)"]
)
@pytest.mark.parametrize("key", ["{}.n", "{}.key()", "min({}.n, 9)"])
def test_how_containers_call_comparisons_is_no_divergence(tmp_path, use, key):
    ours, theirs = key.format("self"), key.format("other")
    source = f"""
    class A:
        def __init__(self, n): self.n = n
        def key(self): return self.n, "a"
        def __eq__(self, other): return isinstance(other, A) and {ours} == {theirs}
        def __lt__(self, other): return {ours} < {theirs}
        def __hash__(self): return hash({ours})
    def f(k: bool):
        a, b, c = A(3), A(1), A(2 if k else 1)
        {use}
    """
    result = oracle.check(tmp_path, source)
    assert "divergence" not in (result.reason or "")


def test_a_branch_that_one_path_in_hundreds_takes_is_audited(tmp_path, wrong_isqrt):
    branches = "".join(f" if b{at}: count += [{at}]\n" for at in range(8))
    flags = ", ".join(f"b{at}: bool" for at in range(8))
    rare = " if count == [1, 4, 6] and n * 7 == 86415: math.isqrt(0) + n\n"
    result = oracle.check(tmp_path, f"import math\ndef f(n: int, {flags}):\n count = []\n{branches}{rare}")
    assert result.verdict == "unknown" and "math.isqrt" in result.reason


def test_after_induction_no_input_that_an_assumption_rules_out_is_run(tmp_path):
    source = "def f(n: int, m: int):\n i = 0\n while i < n: i += 1\n assert m > 0 and n > -5"
    assert oracle.check(tmp_path, source, assume=["n > 0 and m > 0"]).verdict == "verified"


@pytest.mark.parametrize("made", ["Own([k])", "collections.OrderedDict(a=k)", "Text('a')", "{k, 1}"])
def test_a_container_of_another_class_or_order_is_no_divergence(tmp_path, made):
    source = (
        "import collections\nclass Text(str): pass\nclass Own(list):\n def __repr__(self): return 'own'\n"
    )
    result = oracle.check(tmp_path, f"{source}def f(k: int):\n made = {made}\n len([made])\n return made")
    assert result.verdict == "verified", result.reason
