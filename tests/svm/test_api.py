"""What a script does through `svm.api` alone, with CPython as the oracle."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from svm import api
from svm.languages.spec import ProgramBuilder, SpecProgram, integer

SAMPLES = Path(__file__).parents[2] / "samples"
SHOP = """\
def share(total: int, people: int) -> int:
    if total < 0:
        return 0
    if total < -5:
        return -1
    return total // people


def untyped(thing):
    return thing


class Till:
    def __init__(self) -> None:
        self.cash: int = 0

    def take(self, amount: int) -> None:
        self.cash += amount

    def audit(self) -> None:
        assert self.cash != 7
"""


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "api_shop.py"
    path.write_text(SHOP)
    return path


@pytest.fixture
def share(shop):
    return api.load(f"{shop}::share")


def test_reach_finds_a_call_or_shows_that_there_is_none(shop, share):
    found = api.reach(share, where="result == 12")
    assert found.verdict == "reachable" and eval(found.path.call, runpy.run_path(shop)) == 12
    assert api.reach(share, 3).path.inputs["total"].startswith("-")
    assert api.reach(share, 5).verdict == "unreachable"


def test_a_saved_failure_replays_until_it_is_mended(shop, share, tmp_path):
    file = tmp_path / "share.state.json"
    api.save_state(file, api.check(share, save=True).saved[0])
    saved = api.load_state(file)
    with pytest.raises(ZeroDivisionError):
        eval(saved.witness.call, runpy.run_path(shop))
    assert api.replay(api.load_program(saved), saved).detail == "still failed ZeroDivisionError at line 6"
    mended = tmp_path / "api_mended.py"
    mended.write_text(SHOP.replace("// people", "// (people or 1)"))
    saved = api.load_state(file, program=str(mended))
    result = api.replay(api.load_program(saved), saved)
    assert (result.status, result.outcome) == ("changed", "returned")


def test_every_live_or_ended_state_can_be_captured_and_replayed(share, tmp_path):
    outcomes = set()
    for number, state in enumerate(api.SymbolicAnalyzer(share)):
        saved = api.capture(share, state, note=f"state {number}")
        api.save_state(tmp_path / "a.state.json", saved, overwrite=True)
        loaded = api.load_state(tmp_path / "a.state.json")
        assert (loaded.note, loaded.witness, loaded.outcome) == (
            f"state {number}",
            saved.witness,
            saved.outcome,
        )
        assert len(loaded.trail) == state.depth
        assert api.replay(share, loaded).status == "same"
        outcomes.add(saved.outcome)
    assert outcomes == {"open", "returned", "failed"}


def test_saving_keeps_a_file_that_is_there(share, tmp_path):
    file = tmp_path / "a.state.json"
    file.write_text("precious")
    with pytest.raises(api.InputError, match=r"a\.state\.json"):
        api.save_state(file, api.check(share, save=True).saved[0])
    assert file.read_text() == "precious"
    with pytest.raises(api.InputError, match=r"a\.state\.json"):
        api.load_state(file)


def test_a_state_is_shown_without_its_program(shop, share, tmp_path):
    api.save_state(tmp_path / "a.state.json", api.check(share, save=True).saved[0])
    shop.unlink()
    text = api.show_state(api.load_state(tmp_path / "a.state.json"))
    assert "failed ZeroDivisionError at line 6" in text and "return total // people" in text


def test_construct_builds_a_saved_python_object(shop, tmp_path):
    saved = api.check(api.load(f"{shop}::Till.audit", objects="any"), save=True).saved[0]
    api.save_state(tmp_path / "a.state.json", saved)
    built = api.construct(*api.load_goal(tmp_path / "a.state.json"))
    names = runpy.run_path(shop)
    exec("\n".join(built.statements), names)
    assert built.calls == 2
    assert [value.cash for value in names.values() if isinstance(value, names["Till"])] == [7]


def test_construct_takes_a_program_that_was_built_in_memory():
    builder = ProgramBuilder()
    builder.structure("Item", {"v": integer})
    with builder.constructor("Item", {"v": integer}) as f:
        f.set_field(f.this, "v", f["v"] * 2)
    with builder.method("Item", "audit") as f:
        f.check(f.field(f.this, "v") != 14, "fourteen")
    program = SpecProgram(builder.build(), "Item.audit")
    saved = api.check(program, save=True).saved[0]
    assert api.construct(program, saved.witness).statements[0] == "item1 = new Item(7)"


def test_a_micro_svm_state_is_a_goal_only_with_its_program():
    state = SAMPLES / "spec" / "pop-from-empty.state.json"
    with pytest.raises(api.InputError, match="names no program"):
        api.load_goal(state)
    goal = api.load_goal(state, str(SAMPLES / "spec" / "collections.spec.json"))
    assert api.construct(*goal).statements[0] == "stack1 = new Stack(1)"
    assert not api.construct(*goal, max_calls=0).found


def test_a_language_without_the_part_is_refused():
    bank = str(SAMPLES / "oox" / "bank.oox")
    with pytest.raises(api.InputError, match="construct does not support oox"):
        api.construct(api.load(bank), api.Witness({}))
    with pytest.raises(api.InputError, match="for Python only"):
        api.write_tests(bank)


def test_written_tests_pass_from_their_folder(shop, tmp_path, monkeypatch):
    shop.write_text(SHOP.partition("class")[0])
    folder = tmp_path / "checks"
    folder.mkdir()
    exported = api.write_tests(str(shop), folder=folder)
    assert (exported.tests, exported.xfails, list(exported.notes)) == (4, 1, [])
    (folder / "test_shop.py").write_text(exported.text)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert "3 passed, 1 xfailed" in done.stdout
