import os
import subprocess
import sys
from pathlib import Path

import pytest

from serialization import state_file
from svm.debugger import saving
from svm.debugger.session import Session
from tests.tui.cli.running import symdb, write

PRICES = """
    from shop.rates import rate

    class Cart:
        def __init__(self, cents: int):
            self.cents = cents

        def total(self):
            cents = self.cents
            tax = cents * rate(cents) // 100
            return cents + tax

    def label(n: int):
        return "free" if n == 0 else "paid"
    """
RATES = "def rate(cents: int):\n    limit = 4242\n    if cents {} limit:\n        return 20\n    return 10\n"


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def change(tmp_path, monkeypatch):
    """A repository whose working tree has changed a helper in one file, which a method in another calls."""
    (tmp_path / "repository").mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    write(".gitignore", "_version.py\n")
    write("shop/__init__.py", "from shop._version import VERSION\n")
    write("shop/_version.py", "VERSION = 1\n")
    write("shop/prices.py", PRICES)
    write("shop/rates.py", RATES.format(">"))
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "First")
    write("shop/rates.py", RATES.format(">=") + "def added(n: int): return n\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_what_a_change_touches_is_compared_and_nothing_is_altered(change):
    before = contents()
    ran = symdb("diff", "--base", "HEAD", "--json")
    assert (ran.status, ran.verdicts) == (1, {"Cart.total": "different", "rate": "different"})
    assert ran.json["added"] == ["shop/rates.py::added"]
    (difference,) = ran.json["results"][1]["differences"]
    assert [difference[key] for key in ("call", "setup", "old", "new")] == ["rate(4242)", [], "10", "20"]
    assert contents() == before


def test_a_file_or_a_function_is_compared_even_if_untouched(change):
    ran = symdb("diff", "shop/prices.py::label", "--base", "HEAD")
    assert ran.status == 0 and ran.out.startswith("same")
    assert len(symdb("diff", "shop/prices.py", "--base", "HEAD", "--json").verdicts) == 3


def test_no_change_passes(change):
    git("commit", "-qam", "Second")
    ran = symdb("diff", "--base", "HEAD")
    assert (ran.status, ran.out.strip()) == (0, "No function was changed.")


def test_a_difference_replays_opens_where_the_runs_part_and_exports_as_a_test(change):
    target = "shop/prices.py::Cart.total"
    ran = symdb("diff", target, "--base", "HEAD", "--save", "../states", "-o", "test_same.py", "--json")
    file = ran.json["results"][0]["differences"][0]["state_file"]
    assert symdb("replay", file).status == 1

    saved = state_file.load(file)
    session = Session(state_file.load_program(saved))
    notice = saving.open_state(session, saved)
    assert "the old one runs `if cents > limit:`" in notice and len(session.bookmarks) == 2
    assert (session.state.span.file, session.state.span.line) == (os.path.abspath("shop/rates.py"), 3)
    session.close()

    def exported_test_passes():
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_same.py"]
        plain = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, env=plain, capture_output=True).returncode == 0

    assert not exported_test_passes()
    git("checkout", "shop/rates.py")
    assert exported_test_passes()
    assert symdb("replay", file).status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["shop/rates.py"], "give the old and the new version"),
        (["--base", "no-such"], "no-such"),
        (["shop/rates.py::added", "--base", "HEAD"], "HEAD has no such function"),
        (["shop", "shop/rates.py"], "only one is a folder"),
        (["shop/prices.py::rates", "shop/rates.py::rate"], "the old version"),
    ],
)
def test_bad_input_names_its_cause(change, arguments, message):
    ran = symdb("diff", *arguments)
    assert ran.status == 2 and message in ran.err
