"""State files of format version 2, which hold concrete inputs. Nothing in `version_2` may be saved again."""

from pathlib import Path

import pytest

from serialization import state_file
from svm.engine.replay import replay

DATA = Path(__file__).parent / "version_2"


@pytest.mark.parametrize(
    ("name", "call", "kind"),
    [("whole", "whole(0)", "AssertionError"), ("endless", "endless(-1)", "RecursionError")],
)
def test_a_state_replays_as_it_did(name, call, kind):
    saved = state_file.load(DATA / f"concrete.{name}.0-{kind}.state.json")
    assert saved.options.concrete is not None
    result = replay(state_file.load_program(saved), saved)
    assert (result.status, result.path.call, result.path.kind) == ("same", call, kind)
