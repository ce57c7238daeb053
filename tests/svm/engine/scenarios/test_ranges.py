from pathlib import Path

import pytest

from svm import api
from svm.engine.ranges import Range, cheap_range, exact_range, number_text, union
from svm.solver.chain import Solver

RANGES = Path(__file__).parents[4] / "samples" / "solidity" / "Ranges.sol"
PATIENT = api.Budget(timeout=120)


def texts(variables):
    return [variable.range.describe(variable.name) for variable in variables]


def ranges_of(folder, name, source, **settings):
    (folder / name).write_text(source)
    return api.ranges(api.load(f"{folder / name}::f"), PATIENT, **settings)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (2**256 - 1, "2**256 - 1"),
        (-(2**255) + 1, "-2**255 + 1"),
        (2**31, "2**31"),
        (65535, "65535"),
        (10**18, "10**18"),
        (-25 * 10**17, "-25 * 10**17"),
        (2**32 + 1000, "4294968296"),
    ],
)
def test_large_bounds_read_as_powers(number, text):
    assert number_text(number) == text


def test_a_union_keeps_what_every_path_excludes():
    whole = union([Range(0, 9, ((5, 5),), exact=True), Range(20, None)])
    assert (str(whole), whole.exact) == ("[0, ∞) ∉ {5, 10..19}", False)


def test_each_side_of_a_branch():
    result = api.ranges(api.load(f"{RANGES}::forks"), PATIENT)
    assert [(path.report.where, texts(path.final)) for path in result.paths] == [
        (("x < 10",), ["x ∈ [0, 9]", "result == 10"]),
        (("x >= 10",), ["x ∈ [10, 2**256 - 1]", "result ∈ [10, 2**256 - 1]"]),
    ]
    assert all(variable.range.exact for variable in result.union)


def test_narrowing_reaches_earlier_copies():
    (path,) = api.ranges(api.load(f"{RANGES}::copies"), PATIENT, outcomes=["returned"]).paths
    assert texts(path.versions) == ["x ∈ [0, 99] ∉ {5}", "before ∈ [0, 99] ∉ {5}", "x ∈ [20, 119] ∉ {25}"]
    assert [version.span.line for version in path.versions] == [15, 16, 18]


def test_the_true_maximum_comes_with_its_input():
    result = api.ranges(api.load(f"{RANGES}::ratio"), PATIENT, outcomes=["returned"]).union[-1]
    assert (result.range.hi, result.range.exact) == (970491147927, True)
    assert result.hi_inputs == {"x": "999999", "y": "101", "z": "101"}


def test_bounds_without_the_solver_hold_but_are_not_called_exact():
    states = api.SymbolicAnalyzer(api.load(f"{RANGES}::ratio"))
    end = next(state for state in states if getattr(state, "outcome", [None])[0] == "returned")
    stopped = Solver()
    stopped.interrupt()
    for found in (cheap_range(end, end.outcome.value), exact_range(stopped, end, end.outcome.value)):
        assert found.hi >= 970491147927 and not found.exact


def test_an_approximate_path_is_never_exact(tmp_path):
    result = ranges_of(tmp_path, "a.sol", "function f() returns (uint) { return gasleft() % 7; }")
    assert texts(result.union) == ["result ∈ [0, 6]"] and not result.paths[0].final[0].range.exact


def test_python_with_temporaries_and_unbounded_ends(tmp_path):
    source = "def f(n: int):\n  if n < 3:\n    raise ValueError\n  k = (n % 4) * 2\n  return n + k\n"
    (path,) = ranges_of(tmp_path, "a.py", source, outcomes=["returned"], temporaries=True).paths
    assert texts(path.final) == ["n ∈ [3, ∞)", "k ∈ [0, 6]", "result ∈ [4, ∞)"]
    assert "n % 4 ∈ [0, 3]" in texts(path.versions)


def test_a_loop_keeps_its_first_versions_and_its_last(tmp_path):
    result = ranges_of(tmp_path, "a.sol", "function f() { uint n;\nwhile (n < 50)\nn += 1;\n}")
    assert [version.range.lo for version in result.paths[0].versions] == [0, 1, 2, 3, 50]
