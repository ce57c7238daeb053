"""Models fail closed: the VM, with no audit, agrees with CPython or says that it may not."""

import re
import sys
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

FILE = Path(__file__).parents[4] / "data" / "faults" / "wrong_models.py"
SOURCE = FILE.read_text(encoding="utf-8")
CASES = [
    *re.findall(r"def (bug_\w+).*# fails on \((.*)\)", SOURCE),
    *[(name, "0") for name in re.findall(r"def (same_\w+)", SOURCE)],
]


def is_exact(program, args):
    return oracle.predicted(program, args)[0] != "cut" and not oracle.follow(program, args).marks


@pytest.mark.parametrize(("name", "arguments"), CASES)
def test_an_exact_path_agrees_with_cpython(name, arguments):
    program = api.load(f"{FILE}::{name}")
    args = eval(f"[{arguments}]", vars(program.loaded.module))
    real = oracle.actual(program, args)
    assert real[0] == "raised" or name.startswith("same_") or sys.version_info >= (3, 12)
    assert not is_exact(program, args) or oracle.predicted(program, args) == real


@pytest.mark.parametrize("name", ["same_exit", "same_date_message", "same_captured", "bug_log_str_effect"])
def test_everyday_cases_are_mended_and_not_just_marked(name):
    program = api.load(f"{FILE}::{name}")
    assert is_exact(program, [0] * len(program.callee.inputs))


@pytest.mark.parametrize(
    ("name", "text"), [("bug_log_str_effect", "self.xs.sort()"), ("bug_exit_traceback", "self.rollbak()")]
)
def test_code_that_only_a_model_calls_is_reachable(name, text):
    line = next(number for number, source in enumerate(SOURCE.splitlines(), 1) if text in source)
    assert api.reach(api.load(f"{FILE}::{name}"), line, budget=api.Budget(timeout=10)).verdict == "reachable"


def test_a_warning_that_the_import_made_an_error_is_not_dropped():
    assert not is_exact(api.load(f"{FILE}::marked_fatal_on_import"), [0])


def test_unknown_text_is_printed_under_an_assumption():
    assert any("surrogate" in line for line in api.load(f"{FILE}::safe_printing").assumptions())


@pytest.mark.parametrize("name", re.findall(r"def (safe_\w+)", SOURCE))
def test_ordinary_code_stays_provable(name):
    result = api.check(api.load(f"{FILE}::{name}"), api.Budget(timeout=10))
    assert result.verdict == "verified", result.reason


LIBRARY = FILE.with_name("wrong_library.py")


@pytest.mark.parametrize("name", re.findall(r"def ((?:left|same)_\w+)", LIBRARY.read_text(encoding="utf-8")))
def test_the_library_is_followed_or_left(name):
    program = api.load(f"{LIBRARY}::{name}")
    if is_exact(program, [3]):
        assert oracle.predicted(program, [3]) == oracle.actual(program, [3])
    else:
        assert name.startswith("left_")
