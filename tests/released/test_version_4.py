"""State files of format version 4. Nothing in `version_4` may be saved again."""

from pathlib import Path

import pytest

from svm import api

STATES = sorted((Path(__file__).parent / "version_4").glob("*.state.json"))


def test_each_start_has_a_state():
    assert len(STATES) == 5


@pytest.mark.parametrize("file", STATES, ids=lambda file: file.name)
def test_a_state_in_a_world_of_contracts_replays_as_it_did(file):
    saved = api.load_state(file)
    result = api.replay(api.load_program(saved), saved)
    assert (result.status, result.path.kind, result.path.marks) == ("same", saved.kind, ())
    assert (result.path.setup, result.path.outside) == (saved.witness.setup, saved.witness.outside)
