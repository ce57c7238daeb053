import pytest

from tests.svm.languages.python import oracle


@pytest.mark.parametrize(
    ("source", "rank"),
    [
        ("def f(n: int): return 1 // (n - 7)", "ordinary"),
        ("def f(n: int): assert n < 2**64", "extreme"),
        ("def f(x: float): return int(x)", "extreme"),
        ("def f(s: str): return s.encode()", "extreme"),
        ("from datetime import date, timedelta\ndef f(d: date): return d + timedelta(1)", "extreme"),
        ("from typing import Any\ndef f(d: dict[str, Any]): return d.get('a', 1) + 1", "speculative"),
    ],
)
def test_a_failure_is_ranked_by_what_it_needs(tmp_path, source, rank):
    result = oracle.check(tmp_path, source)
    assert (result.verdict, result.failures[0].to_json()["rank"]) == ("failed", rank)
    assert bool(result.failures[0].rank_reason) == (rank != "ordinary")


def test_an_extreme_failure_does_not_hide_an_ordinary_one(tmp_path):
    result = oracle.check(tmp_path, "def f(n: int):\n assert n < 2**64\n return 1 // (n - 7)")
    assert (result.failures[0].kind, result.failures[0].rank) == ("ZeroDivisionError", "ordinary")
