"""What the panes say of code with text, dates and objects, and the answers about a failure."""

import itertools
import re
from pathlib import Path

import pytest

from svm import api
from tests.svm.debugger.user import User, debug, texts

SAMPLES = Path(__file__).parents[3] / "samples"
INVOICE = "monthly_due(Invoice(Customer('Ada'), 120, date(2024, 3, 1)), date(2024, 4, 1), 'plan:0')"
BILL = """\
def split(people: int, total: int, tip: int):
    if total > 5000:
        people -= 1
    if tip < 0:
        tip = 0
    return (total + tip) // people
"""
ACCOUNTS = """\
import io, os
class Account:
    def __init__(self, balance: int):
        self.balance, self.backup = balance, None
def take(account, amount):
    account.balance -= amount
def move(src: Account, amount: int):
    spare, sizes = Account(0), [0, 0]
    src.backup = spare.backup = src
    take(src, amount)
    sizes[1] = amount
    rest, stream = iter(sizes), io.StringIO("ab")
    print("moved", amount)
    return os.environ.get("MODE") == "dry"
"""


@pytest.fixture
def invoice():
    user = User(api.load(f"{SAMPLES}/python/invoices.py::monthly_due"))
    user.ask(INVOICE)
    return user


def test_a_typed_call_is_one_row_and_its_constraints_are_the_source_s(invoice):
    assert invoice.rows == ["monthly_due: failed"]
    late, _, plan, *_, last = invoice.decisions
    assert late[:3] == (
        "paid - invoice.sent > timedelta(days=30)",
        "true",
        "paid - invoice.sent = datetime.timedelta(days=31)",
    )
    assert plan == ('kind == "plan"', "true", "kind = 'plan'", False)
    assert last[:3] == ("due // instalments(note)", "fails", "due = 620, instalments(note) = 0")


def test_no_default_view_has_the_vm_s_own_words(invoice):
    invoice.run_to_failure()
    invoice.ask(INVOICE)
    while invoice.step_back() is None:
        view = invoice.view
        shown = [view.headline, view.tree, view.decisions, view.variables, view.heap]
        assert not re.search(r"\w#\d|86400|0x[0-9a-f]{8}|__import__", repr(shown))


def test_a_loop_is_one_entry_and_an_implied_test_is_marked(tmp_path):
    source = "def f(n: int):\n i = 0\n while i < n: i += 1\n if n > -1: return 'é' + str(0 <= i < 9)"
    user = debug(tmp_path, source, "f")
    user.ask("f(3)")
    assert user.decisions == [
        ("i < n", "true 3 times, then false", "i = 3, n = 3", False),
        ("n > -1", "true", "n = 3", True),
        ("0 <= i", "true", "i = 3", True),
    ]


def test_a_library_s_forks_fold_under_the_line_that_called_it(tmp_path):
    user = debug(tmp_path, "import posixpath\ndef f(é: str):\n return 'é', posixpath.splitext(é)", "f")
    user.ask("f('a.b')")
    assert [(row[0], row[2]) for row in user.decisions] == [("posixpath.splitext(é)", "é = 'a.b'")]


def test_reports_and_state_files_have_the_same_words(tmp_path):
    (tmp_path / "bill.py").write_text(BILL)
    result = api.check(api.load(f"{tmp_path}/bill.py::split", assume=("total > 5000 + tip",)), save=True)
    told = result.failures[0].to_json()
    assert [each["text"] for each in told["decisions"]][:2] == ["total > 5000 + tip", "total > 5000"]
    assert told["decisions"][-1]["values"]["people"] == "0" and "people == " in told["where"][-1]
    assert result.saved[0].snapshot.decisions[-1][1].startswith("(total + tip) // people → ")


def test_the_environment_is_never_an_operand(tmp_path, monkeypatch):
    monkeypatch.setenv("HARMLESS", "kept private")
    user = debug(tmp_path, ACCOUNTS, "move")
    user.resume()
    assert "MODE" in repr(user.decisions) and "environ(" not in repr(user.decisions)


def test_the_heap_has_arrows_old_values_streams_and_what_was_printed(tmp_path):
    user = debug(tmp_path, ACCOUNTS, "move")
    user.ask("move(Account(9), 2)")
    view = user.settled
    heads = [row for row in view.heap if not row.depth]
    assert {("src", "Account"), ("spare", "Account"), ("sizes", "list")} <= {
        (row.name, row.kind) for row in heads
    }
    assert [row.target for row in view.heap if row.name == "backup"] == [0, 0] and "cycle" in heads[0].tags
    assert next(row.value for row in view.heap if row.name == "balance") == "old(src.balance) - amount"
    assert user.values["rest"] == "<iterator over [0, amount]>"
    assert user.values["stream"] == "StringIO(value='ab', position=0)"
    assert view.printed == "moved 2\n"


def test_two_inputs_that_must_be_one_object_are_one_box():
    user = User(api.load(f"{SAMPLES}/oox/bank.oox"))
    user.run_to_failure()
    assert [row.name for row in user.settled.heap if not row.depth] == ["from, to"]
    assert texts(user.generalise())[0].startswith("fails whenever to == from")


def test_a_watchpoint_stops_at_the_write_in_both_directions(tmp_path):
    user = debug(tmp_path, ACCOUNTS, "move")
    user.ask("move(Account(9), 2)")
    user.ask("stop src.balance")
    user.ask("stop sizes[1]")
    assert (user.resume_backwards().title, user.line) == ("sizes[1]: 0 → 2, at line 11", 11)
    assert (user.resume_backwards().title, user.line) == ("src.balance: 9 → 7, at line 6", 6)
    assert user.resume().title.endswith("at line 6") and user.line == 11
    user.ask("stop sizes[1]")
    assert user.resume().title.startswith("Explored from here")


def test_the_nearest_passing_run_changes_one_input_by_the_least(tmp_path):
    user = debug(tmp_path, BILL, "split")
    user.ask("split(1, 6000, 5)")
    answer = user.nearest()
    assert user.view.status == "returned" and user.view.call in ("split(0, 6000, 5)", "split(2, 6000, 5)")
    assert [item.detail for item in answer.items[2:4]] == ["the same"] * 2
    assert "They part at line 6" in texts(answer)


def test_the_nearest_passing_text_differs_in_one_letter(invoice):
    invoice.nearest()
    call = invoice.view.call
    assert "cents=120, sent=date(2024, 3, 1)), date(2024, 4, 1)" in call
    assert re.search(r"'(plan:.|.lan:0|p.an:0|pl.n:0|pla.:0|plan.0|plan:)'\)$", call)


def test_a_generalised_failure_happens_for_every_such_input(tmp_path):
    user = debug(tmp_path, BILL, "split")
    user.ask("split(1, 6000, 5)")
    condition = texts(user.generalise())[0].removeprefix("fails whenever ")
    assert condition == "total > 5000 and people == 1"
    scope = {}
    exec(BILL, scope)
    for total, tip in itertools.product((5001, 10**9), (-4, 0, 4)):
        with pytest.raises(ZeroDivisionError):
            scope["split"](1, total, tip)


@pytest.mark.slow
def test_what_is_not_exact_is_not_said_to_fail_always(tmp_path):
    user = debug(
        tmp_path, "import zlib\ndef f(xs: list[int]):\n return 1 // (zlib.crc32(bytes(xs)) & 0)", "f"
    )
    user.run_to_failure()
    assert not user.generalise().title.startswith("Always")


def test_a_side_that_a_replay_postponed_is_decided_by_a_run(tmp_path, monkeypatch):
    monkeypatch.setattr("svm.debugger.saving._PATIENT_SECONDS", -1)
    monkeypatch.setattr("svm.debugger.saving._SECONDS_FOR_A_SIDE", -1)
    source = "def f(a: int, b: int):\n if 7 * a + 12 * b == 1001 and 5 * a + 3 * b == 4342: return 1 // 0"
    user = debug(tmp_path, source, "f")
    user.ask("f(143, 0)")
    assert user.counts["cut"]
    user.run()
    assert user.view.progress.complete and user.counts["failed"] == 1


def test_the_failing_operation_is_listed_though_it_had_no_fork(tmp_path):
    user = debug(tmp_path, "def f(n: int):\n rows, at = [n], 1\n return rows[at]", "f")
    user.run_to_failure()
    assert user.decisions == [("rows[at]", "fails", "rows = [0], at = 1", False)]
