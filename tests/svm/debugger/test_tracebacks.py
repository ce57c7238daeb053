"""At a failure the stack is CPython's traceback, with each frame's locals at the raise."""

import runpy
import sys
from pathlib import Path

import pytest

from svm import api
from tests.svm.debugger.user import User

HELPER = "def rate(n):\n    left = n - 3\n    return 100 // left\n"
SOURCE = """
import contextlib, statistics
from helper_of_app import rate

def ratio(hits, total):
    misses = total - hits
    return hits / misses

def other_file(n: int):
    return rate(n)

def past_a_handler(n: int):
    try:
        return ratio(3, n)
    except KeyError:
        return 0.0

def past_finally(n: int):
    seen = [n]
    try:
        return ratio(3, n)
    finally:
        n = 0
        seen.clear()

def past_with(n: int):
    with contextlib.suppress(KeyError):
        return ratio(3, n)

@contextlib.contextmanager
def tidy():
    try:
        yield
    finally:
        next(iter(()), None)

def past_a_generator(n: int):
    with tidy():
        return rate(n)

def raised_again(n: int):
    try:
        return rate(n)
    except ZeroDivisionError:
        n = 7
        raise

def raised_anew(n: int):
    try:
        return rate(n)
    except ZeroDivisionError:
        return [][n]

def rates(n):
    yield rate(n)

def in_a_generator(n: int):
    return sum(rates(n))

def in_a_library(n: int):
    return statistics.median_low([] if n == 3 else [n])
"""


def real_stack(function):
    """Each frame of the escaping exception's traceback, with its numbers and lists as it was first raised."""
    at_raise = {}

    def trace(frame, event, argument):
        if event == "exception":
            frames = []
            while frame.f_code is not real_stack.__code__:
                plain = {
                    name: repr(value) for name, value in frame.f_locals.items() if type(value) in (int, list)
                }
                frames.append((Path(frame.f_code.co_filename).name, frame.f_lineno, plain))
                frame = frame.f_back
            at_raise.setdefault(argument[1], frames)
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        function(3)
    except Exception as error:
        escaped = error
    finally:
        sys.settrace(earlier)
    lines, entry = [], escaped.__traceback__.tb_next
    while entry is not None:
        lines, entry = [entry.tb_lineno, *lines], entry.tb_next
    assert lines == [line for _, line, _ in at_raise[escaped]]
    return at_raise[escaped]


@pytest.mark.parametrize(
    "name", [line[4:].partition("(")[0] for line in SOURCE.split("\n") if "n: int" in line]
)
def test_the_stack_at_a_failure_is_the_traceback(tmp_path, monkeypatch, name):
    (tmp_path / "helper_of_app.py").write_text(HELPER)
    (tmp_path / "app.py").write_text(SOURCE)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        expected = real_stack(runpy.run_path(str(tmp_path / "app.py"))[name])
        del sys.modules["helper_of_app"]
    user = User(api.load(f"{tmp_path}/app.py::{name}"))
    user.run_to_failure()
    view = user.settled
    assert [(Path(row.file).name, row.line) for row in view.stack] == [frame[:2] for frame in expected]
    assert Path(view.source.file).parent == tmp_path
    for level, (_, _, plain) in enumerate(expected):
        user.select_frame(level)
        assert plain.items() <= {row.name: row.example or row.value for row in user.view.variables}.items()
