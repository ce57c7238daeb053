"""Each `bug_` function of the corpus fails for real, and each `safe_` one is verified."""

from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python.oracle import check, write

CORPUS = Path(__file__).parents[3] / "data" / "python"
TARGETS = [target for target in api.functions(str(CORPUS)) if target.function.startswith(("bug_", "safe_"))]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.function)
def test_the_corpus(target):
    result = api.check(api.load(target), api.Budget(timeout=120))
    assert result.verdict == ("failed" if target.function.startswith("bug_") else "verified"), result.reason
    assert all(failure.confirmed for failure in result.failures)


def test_the_standard_library():
    years = api.paths(api.load("calendar::isleap", types=(("year", "int"),)))
    assert years.complete and {path.result for path in years.paths} == {"True", "False"}
    types = (("heap", "list[int]"), ("startpos", "int"), ("pos", "int"))
    (failure,) = api.check(api.load("heapq::_siftdown", types=types)).failures
    assert (failure.kind, failure.confirmed) == ("IndexError", True)


ENDINGS = """
import enum
class Color(enum.Enum):
    RED = 1
def meant(n: int):
    if n: raise ValueError(n)
def raised_again(n: int):
    try: meant(n)
    except ValueError: raise
def from_a_library(n: int):
    return Color(n)
def failed_again(n: int):
    try: return 1 // n
    except ZeroDivisionError as error: raise error
def deep(n: int):
    return deep(n - 1) if 0 < n < 9 else 0
"""


@pytest.mark.parametrize(
    ("function", "options", "failure"),
    [
        ("meant", {}, None),
        ("raised_again", {}, None),
        ("meant", {"fail_on": ("Exception",)}, ("ValueError", 6)),
        ("from_a_library", {}, ("ValueError", 11)),
        ("from_a_library", {"allow": ("ValueError",)}, None),
        ("failed_again", {}, ("ZeroDivisionError", 13)),
        ("deep", {}, None),
        ("deep", {"max_call_depth": 5}, ("RecursionError", 16)),
    ],
)
def test_which_exceptions_are_failures(tmp_path, function, options, failure):
    result = check(tmp_path, ENDINGS, function, **options)
    assert result.verdict == ("failed" if failure else "verified")
    assert [(found.kind, found.line) for found in result.failures] == ([failure] if failure else [])


@pytest.mark.parametrize(
    ("expression", "verdict", "reason"),
    [
        ("10 ** 10 ** 10", "unknown", "an integer outgrew"),
        ("1 << 10 ** 12", "unknown", "an integer outgrew"),
        ("len([0] * 10 ** 12 + [1][n:])", "verified", "every path was explored"),
    ],
)
def test_enormous_values_are_no_failures(tmp_path, expression, verdict, reason):
    result = check(tmp_path, f"def f(n: int): return {expression}")
    assert result.verdict == verdict and reason in result.reason


REFLECTIVE = """
import asyncio, itertools
IDS = itertools.count(5, 2)
class Shell:
    def do_quit(self): return 1 // 0
class Square:
    def __init__(self, side: int): self.side = side
async def invert(n): return 1 // (n - 7)
def ids(): assert (next(IDS), next(IDS)) == (5, 7)
def by_name(word: str): return getattr(Shell(), "do_" + word, int)()
def by_class(cls: "type[Square]", n: int): return cls(n).side
def in_a_loop(n: int): return asyncio.run(invert(n))
def iterator_class(xs: list[int]): assert not isinstance(enumerate(xs), enumerate)
"""


@pytest.mark.parametrize(
    ("function", "calls"),
    [
        ("ids", []),
        ("by_class", []),
        ("by_name", ["by_name('quit')"]),
        ("in_a_loop", ["in_a_loop(7)"]),
        ("iterator_class", ["iterator_class([])"]),
    ],
)
def test_reflection_and_state_made_on_import(tmp_path, function, calls):
    result = check(tmp_path, REFLECTIVE, function)
    assert result.verdict == ("failed" if calls else "verified"), result.reason
    assert [failure.call for failure in result.failures] == calls


def test_an_edit_counts_only_once_the_target_is_loaded_again(tmp_path):
    file = Path(write(tmp_path, "def g(n): return 1 // n\ndef f(n: int): return g(n)\n"))
    program = api.load(f"{file}::f")
    file.write_text("def g(n): return 1\ndef f(n: int): return g(n)\n")
    assert api.check(program).verdict == "failed"
    assert api.check(api.load(f"{file}::f")).verdict == "verified"
