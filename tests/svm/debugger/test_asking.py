import pytest

from svm.errors import InputError
from tests.svm.debugger.user import debug, texts

ACCOUNT = """\
from dataclasses import dataclass

@dataclass
class Account:
    balance: int

def charge(account: Account, fee: int) -> None:
    account.balance -= fee

def month(account: Account, fee: int) -> int:
    account.balance += 10
    charge(account, fee)
    left = account.balance
    return left
"""


@pytest.fixture
def user(tmp_path):
    user = debug(tmp_path)
    user.run_to_line(user.file, 10)
    return user


def test_a_value_has_an_example_and_others(user):
    answer = user.ask("amount + 1")
    assert texts(answer)[:3] == ["2 * price + 1", "for example 1", "or 3"]
    assert answer.items[2].detail == "total(1, 0)"


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [("count >= 0", "always"), ("amount == 7", "never"), ("price > 9 and count == 2", "sometimes")],
)
def test_a_condition_holds_always_never_or_sometimes(user, condition, verdict):
    answer = user.ask(condition)
    assert answer.title == f"{condition}: {verdict}"
    for item in answer.items:
        price, count = eval(item.detail.removeprefix("total"))
        assert eval(condition, {"price": price, "count": count, "amount": 2 * price}) is (item.text == "true")


def test_a_condition_that_can_throw_is_not_always_true(user):
    answer = user.ask("10 // count >= 0")
    assert answer.title.endswith("true wherever it has a value")
    assert any("ZeroDivisionError" in text for text in texts(answer))


@pytest.mark.parametrize("line", ["", "1 +", "missing", "assume", "assume count < 0", "history missing"])
def test_a_bad_question_is_an_error_and_changes_nothing(user, line):
    before = user.view.position, user.rows
    with pytest.raises(InputError):
        user.ask(line)
    assert (user.view.position, user.rows) == before


def test_watches_follow_the_selection(user):
    user.ask("watch amount - price")
    user.ask("watch count > 0")
    assert [row.value for row in user.view.watches] == ["price", "sometimes"]
    user.step_over()
    assert (user.view.watches[0].value, user.view.watches[0].changed) == ("price + 5", True)
    user.rewind()
    assert user.view.watches[0].tags == ("error",)
    user.ask("unwatch count > 0")
    assert len(user.view.watches) == 1


def test_assume_makes_a_child_and_leaves_the_rest(user):
    user.ask("assume price > 60")
    assert user.constraints == ["count >= 0", "price > 60"]
    assert "assume price > 60: open" in user.rows[-1]
    assert user.lines_of("step_into", 2) == [2, 3]
    assert user.lines_of("step_back", 3) == [2, 10, 9]
    assert user.run().title == "Every path is explored: 5 paths, 2 failed"


def test_reach(user):
    assert user.ask("reach 3 if amount == 120").title == "Reached line 3 with amount == 120: total(60, 0)"
    assert (user.line, user.settled.call) == (3, "total(60, 0)")
    user.ask("reach result == 77")
    assert user.view.status == "returned" and user.settled.confirmed
    assert user.variable("result").example == "77"
    assert user.reach(user.file, 12).title.startswith("No input reaches line 12")
    assert user.view.source.unreachable == {12}


def test_why_a_side_is_dead(user):
    user.run()
    user.set_filter(("dead",))
    user.search("dead")
    rows = [(item.text, item.line) for item in user.ask("why").items]
    assert rows == [("count < 0 → false", 7), ("count < -5 (refused)", 11)]
    user.toggle_exact()
    assert user.ask("why").items[0][:2] == ("count >= 0", "if count < 0:")


def test_why_a_failure_happens_leaves_out_what_does_not_matter(user):
    user.run_to_failure()
    assert len(user.constraints) == 3
    assert texts(user.why()) == ["amount // (count - 3) → fails, as count == 3"]


def test_why_keeps_a_guard_that_shares_no_variable_with_the_failure(tmp_path):
    source = "def f(a: int, b: int, c: int):\n    if c > 0: c = 0\n    if a > 5:\n        return 1 // b\n"
    user = debug(tmp_path, source, "f")
    user.run_to_failure()
    assert texts(user.why()) == ["a > 5 → true", "1 // b → fails, as b == 0"]


def test_history_of_a_variable_leads_to_each_version(user):
    user.step_over()
    answer = user.ask("history amount")
    assert [(item.text, item.line) for item in answer.items] == [("2 * price", 9), ("2 * price + 5", 10)]
    assert "(-∞, 105]" in answer.items[1].detail
    user.select(answer.items[0].position)
    assert (user.line, user.values["amount"]) == (10, "2 * price")


def test_history_of_a_field_sees_writes_in_a_callee(tmp_path):
    user = debug(tmp_path, ACCOUNT, "month")
    user.run_to_line(user.file, 14)
    versions = [(item.text, item.line) for item in user.history("account.balance").items]
    assert versions[0][0] == "account.balance"
    assert versions[1:] == [("old(account.balance) + 10", 11), ("old(account.balance) + 10 - fee", 8)]
    row = next(row for row in user.view.heap if row.name == "balance")
    assert [(item.text, item.line) for item in user.history(row.key).items][-2:] == versions[1:]


def test_ranges_are_cheap_at_once_and_exact_when_idle(tmp_path):
    source = "def f(x: int, y: int):\n    if 0 <= x < y <= 9:\n        return x\n"
    user = debug(tmp_path, source, "f")
    user.run_to_line(user.file, 3)
    assert not user.variable("x").exact
    assert [(row.bounds, row.exact) for row in user.settled.variables] == [("[0, 8]", True), ("[1, 9]", True)]
    assert ("greatest", "f(8, 9)") in [item[:2] for item in user.ask("ranges").items]
