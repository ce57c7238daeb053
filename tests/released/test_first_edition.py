"""States whose inputs later editions make differently. Nothing in `version_1` may be saved again."""

from pathlib import Path

import pytest

from serialization import state_file
from svm.engine.replay import replay
from svm.options import FIRST_EDITION

STATES = sorted((Path(__file__).parent / "version_1").glob("*.state.json"))


@pytest.mark.parametrize("file", STATES, ids=lambda file: file.name)
def test_a_state_replays_as_it_did(file):
    saved = state_file.load(file)
    assert saved.options.edition == FIRST_EDITION
    result = replay(state_file.load_program(saved), saved)
    assert result.status == "same"
    assert file.name.endswith(f"-{result.path.kind}.state.json")
