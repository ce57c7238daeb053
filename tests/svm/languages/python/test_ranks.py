import pytest

from svm import api
from tests.svm.languages.python import oracle


@pytest.mark.parametrize(
    ("source", "rank"),
    [
        ("def f(n: int): return 1 // (n - 7)", "ordinary"),
        ("def f(n: int): assert n < 2**64", "extreme"),
        ("def f(x: float): return int(x)", "extreme"),
        ("def f(s: str): return s.encode()", "extreme"),
        ("from datetime import date, timedelta\ndef f(d: date): return d + timedelta(1)", "extreme"),
        ("import os\ndef f(n: int): assert os.curdir == 'x'", "speculative"),
        ("def f(words: list): return ' '.join(words)", "speculative"),
        ("from argparse import Namespace\ndef f(args: Namespace): return 1 // args.size", "ordinary"),
        ("def g(a, b): pass\ndef f(*args: int): g(*args[:1])", "speculative"),
        ("from typing import Any\ndef f(d: dict[str, Any]): return d.get('a', 1) + 1", "speculative"),
    ],
)
def test_a_failure_is_ranked_by_what_it_needs(tmp_path, source, rank):
    result = api.check(oracle.load(tmp_path, source), api.Budget(max_paths=40, max_runs=0))
    assert (result.verdict, result.failures[0].to_json()["rank"]) == ("failed", rank)
    assert bool(result.failures[0].rank_reason) == (rank != "ordinary")


def test_an_extreme_failure_does_not_hide_an_ordinary_one(tmp_path):
    result = oracle.check(tmp_path, "def f(n: int):\n assert n < 2**64\n return 1 // (n - 7)")
    assert (result.failures[0].kind, result.failures[0].rank) == ("ZeroDivisionError", "ordinary")


def test_an_ordinary_witness_is_sought_on_the_same_path(tmp_path):
    result = oracle.check(tmp_path, "def f(a: int, b: int): assert a + b != 2**63 + 100")
    assert result.failures[0].rank == "ordinary"


@pytest.mark.parametrize(
    ("docstring", "rank"),
    [
        ("Raises KeyError if it is missing.", "speculative"),
        (":raises `KeyError`: if it is missing", "speculative"),
        ("Never raises KeyError.", "ordinary"),
        ("Raises MyKeyError.", "ordinary"),
    ],
)
def test_an_exception_that_the_docstring_names_is_ranked_down(tmp_path, docstring, rank):
    result = oracle.check(tmp_path, f'def f(d: dict[str, int]):\n "{docstring}"\n return d["a"]')
    assert (result.verdict, result.failures[0].rank) == ("failed", rank)
