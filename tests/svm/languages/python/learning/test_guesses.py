"""Types for parameters that have no annotation."""

import pytest

from svm import api
from tests.svm.languages.python import oracle


@pytest.mark.parametrize(
    ("source", "guess", "origin"),
    [
        ("def f(x): return x.split()", "str", "its use"),
        ("def f(x): return x[0][1] + 1", "list[list[int]]", "its use"),
        ("def f(x): return [a.strip() for a in x]", "list[str]", "its use"),
        ("def f(x): return x * 0.5", "float", "its use"),
        ("def f(x): return x\ndef g(): return f(b'a')", "bytes", "its callers"),
        ('def f(x):\n """:type x: list[float]"""', "list[float]", "the docstring"),
        ('def f(x):\n """Args:\n\n     x (bool): Whether.\n """', "bool", "the docstring"),
        ('def f(x):\n """Parameters\n ----------\n x : str\n """\ndef g(): f(1)', "str", "the docstring"),
    ],
)
def test_a_guess_is_among_the_assumptions(tmp_path, source, guess, origin):
    assert f"x is guessed to be {guess}, going by {origin}" in oracle.load(tmp_path, source).assumptions()


def test_a_stub_file_comes_before_any_guess(tmp_path):
    oracle.write(tmp_path, "def f(x): return x + x")
    (source,) = tmp_path.glob("*.py")
    source.with_suffix(".pyi").write_text("def f(x: bytes) -> bytes: ...\n")
    program = api.load(f"{source}::f")
    assert "x is bytes, going by its stub file" in program.assumptions()


@pytest.mark.parametrize(
    "source",
    [
        "def f(order): return order.total // (order.customer.visits - 7)",
        "def f(*args): return 1 // (args[1] - 7) if len(args) > 1 else 0",
        "def f(**options): return 1 // (options.get('size', 1) - 7)",
    ],
)
def test_ducks_and_collected_arguments_are_inputs(tmp_path, source):
    (failure,) = oracle.check(tmp_path, source).failures
    assert (failure.kind, failure.confirmed) == ("ZeroDivisionError", True)


def test_a_guess_that_does_not_fit_is_replaced(tmp_path):
    result = oracle.check(tmp_path, "PREFIX = 'a'\ndef g(x): return PREFIX + x\ndef f(x): return g(x)[1]")
    assert [(failure.kind, failure.call) for failure in result.failures] == [("IndexError", "f('')")]


def test_an_error_about_types_under_a_guess_is_only_possible(tmp_path):
    result = oracle.check(tmp_path, "def f(x): return x + 1 if x > 0 else len(x)")
    assert result.verdict == "unknown" and "guess" in result.reason
