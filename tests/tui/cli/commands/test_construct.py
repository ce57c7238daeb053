import json

import pytest

from tests.svm.languages.spec.files import SAMPLES
from tui.cli.main import run

LIBRARY = str(SAMPLES / "collections.spec.json")
ACCOUNT = """
class Account:
    balance: int
    frozen: bool

    def __init__(self):
        self.balance = 0
        self.frozen = False

    def deposit(self, amount):
        if not 0 < amount <= 100:
            raise ValueError(amount)
        self.balance += amount

    def freeze(self) -> None:
        self.frozen = True


def real(account: Account):
    assert not (account.frozen and account.balance == 150)


def impossible(account: Account):
    assert account.balance >= 0
"""


def saved(folder, target, *options):
    assert run(["check", target, "--save", str(folder / "states"), *options]) == 1
    (state,) = (folder / "states").iterdir()
    return str(state)


def construct(capsys, *arguments):
    capsys.readouterr()
    status = run(["construct", *arguments, "--json", "--timeout", "60"])
    return status, json.loads(capsys.readouterr().out)


def test_a_saved_micro_svm_state(tmp_path, capsys):
    status, result = construct(capsys, saved(tmp_path, f"{LIBRARY}::Stack.pop"))
    assert (status, result["statements"]) == (0, ["stack1 = new Stack(1)", "// #000 is stack1"])


def test_an_upstream_state_needs_its_program(capsys):
    state = str(SAMPLES / "missing-node.state.json")
    assert run(["construct", state]) == 2
    assert "--program" in capsys.readouterr().err
    status, result = construct(capsys, state, "--program", LIBRARY, "--max-calls", "3")
    assert (status, result["found"]) == (3, False)


@pytest.fixture
def module(tmp_path):
    (tmp_path / "account.py").write_text(ACCOUNT)
    return tmp_path / "account.py"


def test_python_calls_really_cause_the_failure(module, capsys):
    status, result = construct(capsys, saved(module.parent, f"{module}::real", "--objects", "any"))
    assert (status, result["calls"]) == (0, 4)
    with pytest.raises(AssertionError):
        exec("\n".join([ACCOUNT, *result["statements"], "real(account)"]), {})


def test_an_impossible_python_object(module, capsys):
    state = saved(module.parent, f"{module}::impossible", "--objects", "any")
    status, result = construct(capsys, state, "--max-calls", "3")
    assert (status, result["reason"]) == (3, "no sequence of up to 3 calls builds it")
