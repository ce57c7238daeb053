"""A helper's failure is ranked by what the project's own callers can make it do."""

import pytest

from tests.tui.cli.running import symdb, write

HELPER = "def ratio(a: int, b: int, xs: list[int]):\n    return a // b\n"
GUARDS = "def report(a: int, b: int):\n    return ratio(a, b, []) if b else 0\n"
CATCHES = "def safe(b: int):\n    try:\n        ratio(1, b, [])\n    except ArithmeticError:\n        pass\n"


def failure_of_helper(helper, callers):
    write("app/__init__.py", "")
    write("app/numbers.py", helper)
    write("app/views.py", f"from app.numbers import ratio\n{callers}")
    write("app/test_numbers.py", "from app.numbers import ratio\ndef test_it(b: int): ratio(1, b, [])\n")
    ran = symdb("check", "app/numbers.py::ratio", "--json", "--timeout", "60")
    assert ran.status == 1
    return ran.json["results"][0]["failures"][0]


def test_callers_that_guard_or_catch_rank_it_down(project):
    failure = failure_of_helper(HELPER, GUARDS + CATCHES)
    assert failure["rank"] == "speculative"
    assert failure["rank_reason"].endswith("report guards against it, safe catches it")


def test_the_call_from_an_entry_point_is_shown(project):
    chain = "def _step(n: int): return ratio(1, n - 7, [])\ndef entry(n: int): return _step(n * 7)\n"
    failure = failure_of_helper(HELPER, GUARDS + chain)
    assert (failure["rank"], failure["reached_from"]) == ("ordinary", "entry(1)")


@pytest.mark.parametrize("use", ["", GUARDS + "HANDLERS = [ratio]\n", GUARDS + "__all__ = ['ratio']\n"])
def test_a_function_that_others_may_call_keeps_its_rank(project, use):
    assert failure_of_helper(HELPER, use)["rank"] == "ordinary"


def test_a_name_that_is_too_common_to_look_for_keeps_its_rank(project):
    write("app/table.py", "# ratio\n" + "#" * 4_000_000)
    assert failure_of_helper(HELPER, GUARDS)["rank"] == "ordinary"


@pytest.mark.parametrize(("body", "rank"), [("assert b", "speculative"), ("return a // b", "ordinary")])
def test_an_assertion_on_the_inputs_needs_a_caller_that_is_seen_to_break_it(project, body, rank):
    assert failure_of_helper(HELPER.replace("return a // b", body), "ratio(1, 1, [])\n")["rank"] == rank


def test_a_key_that_callers_are_to_give_needs_one_that_is_seen_to_leave_it_out(project):
    helper = "def ratio(a: dict, b: int, xs: list):\n    return a['size']\n"
    assert failure_of_helper(helper, "ratio({'size': 1}, 1, [])\n")["rank"] == "speculative"


def test_a_guarded_failure_hides_no_other(project):
    failure = failure_of_helper(HELPER.replace("a // b", "a // b + xs[0]"), GUARDS)
    assert (failure["kind"], failure["rank"]) == ("IndexError", "ordinary")
