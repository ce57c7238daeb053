"""State files of format version 3, and records of version 1. Nothing in `version_3` may be saved again."""

import shutil
from pathlib import Path

import pytest

from svm import api

DATA = Path(__file__).parent / "version_3"


@pytest.mark.parametrize("name", ["Shelf.share", "workers", "weeks", "status"])
def test_a_state_with_answers_or_learned_types_replays_as_it_did(name):
    saved = api.load_state(DATA / f"stock.{name}.0-ZeroDivisionError.state.json")
    result = api.replay(api.load_program(saved), saved)
    assert (result.status, result.path.kind, result.path.confirmed) == ("same", "ZeroDivisionError", True)
    assert (result.path.inputs, result.path.outside) == (saved.witness.inputs, saved.witness.outside)


def test_records_still_give_types_and_answers(tmp_path):
    shutil.copy(DATA / "stock.py", tmp_path)
    shutil.copytree(DATA / "records", tmp_path / ".symdb")
    result = api.check(api.load(f"{tmp_path}/stock.py::weeks"), api.Budget(timeout=60))
    assert "path is str, going by recorded calls" in result.assumptions and not result.notes
    assert any("has the types that were recorded" in text for text in result.assumptions)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("fee.0-Difference", "fee(4299)"),
        ("halved.0-PostconditionViolationError", "halved(1)"),
        ("label.0-PostconditionViolationError", "label(7)"),
    ],
)
def test_a_difference_or_a_broken_contract_replays_as_it_did(name, call):
    saved = api.load_state(DATA / "changes" / f"new.{name}.state.json")
    result = api.replay(api.load_program(saved), saved)
    assert (result.status, result.path.call, result.path.confirmed) == ("same", call, True)
