import json
import time

import pytest

from svm import api
from svm.engine.scenarios.reach import Reach, reach
from svm.errors import InputError
from tui.cli.main import run

SOURCE = """\
def helper(x: int) -> int:
    if x == 12345:
        return 1
    return 0

def unused() -> int:
    return 2

def f(x: int, y: int) -> int:
    if x > 10:
        if x < 5:
            return -1
        else:
            extra = helper(x + y)
            return max(extra,
                       y)
    return 0

def loop(n: int) -> int:
    i = 0
    while i < n:
        i += 1
    if i == 40:
        return -1
    return i

def addressed(x: int) -> int:
    if id(x) == 5:
        return 1
    return 0

def last(xs: list[int]) -> int:
    return xs[-1]

def even(n: int) -> int:
    i = 0
    while i < n:
        i += 2
    if i < 0:
        return -1
    if i == 2_000_000:
        return -2
    return 1 // i
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "program.py"
    path.write_text(SOURCE)
    return path


def search(file, function, line=None, where=None, **budget):
    return reach(api.load(f"{file}::{function}"), line, where, api.Budget(**budget))


def really(call):
    namespace = {}
    exec(SOURCE, namespace)
    return eval(call, namespace)


def test_a_line_in_a_callee(file):
    result = search(file, "f", 3)
    assert result.verdict == "reachable" and result.path.line == 3
    assert sum(map(int, result.path.inputs.values())) == 12345


def test_a_line_behind_a_long_loop(file):
    assert search(file, "loop", 24).path.call == "loop(40)"


def test_a_condition_at_a_line(file):
    assert search(file, "loop", 22, "i == 7 and n > 99").path.call == "loop(100)"


def test_a_postcondition_gives_inputs_and_a_heap(file):
    path = search(file, "last", where="len(xs) == 3 and result == xs[0] + 9").path
    assert path.confirmed and really(path.call) == really(path.inputs["xs"])[0] + 9


def test_a_name_that_only_some_paths_bind(file):
    assert search(file, "f", where="extra == 1").verdict == "reachable"


@pytest.mark.parametrize(("line", "where"), [(12, None), (7, None), (None, "result < 0"), (14, "x == 10")])
def test_unreachable_is_proved(file, line, where):
    result = search(file, "f", line, where)
    assert (result.verdict, result.path) == ("unreachable", None)


def test_induction_proves_a_line_behind_an_endless_loop_unreachable(file):
    def verdict(line):
        # The short budget only starts the proof early.
        search = Reach(api.load(f"{file}::even"), line, budget=api.Budget(timeout=0.1, max_paths=2_000))
        search.engine.deadline = search.engine.analyzer.traverser.deadline = time.monotonic() + 60
        return search.run(proof_seconds=30)

    assert verdict(40).reason == "proved by induction: no path gets to line 40"
    assert verdict(42).verdict == "unknown"


def test_an_unfinished_search_is_unknown(file):
    result = search(file, "loop", where="result == -2", max_paths=20)
    assert result.verdict == "unknown" and "20 paths" in result.reason


def test_an_approximate_path_proves_nothing(file):
    assert search(file, "addressed", where="result == 2").verdict == "unknown"


@pytest.mark.parametrize(
    ("line", "where", "message"),
    [
        (5, None, "no statement starts"),
        (13, None, "nearest is line 14"),
        (16, None, "no statement starts"),
        (99, None, "has no line 99"),
        (None, "typo > 0", "typo"),
        (17, "x >", "x >"),
    ],
)
def test_a_goal_that_makes_no_sense_is_an_error_and_not_unreachable(file, line, where, message):
    with pytest.raises(InputError, match=message):
        search(file, "f", line, where)


def test_the_command(file, tmp_path, capsys):
    assert run(["reach", f"{file}::loop", "--line", "24", "--json", "--save", str(tmp_path)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["verdict"], found["path"]["call"]) == ("reachable", "loop(40)")
    assert run(["replay", found["path"]["state_file"]]) == 0
    assert run(["reach", f"{file}::f", "--line", "12"]) == 1
    assert "none gets to line 12" in capsys.readouterr().out
    assert run(["reach", f"{file}::loop", "--where", "result == -2", "--max-paths", "5"]) == 3
    assert run(["reach", f"{file}::f", "--line", "5"]) == 2
