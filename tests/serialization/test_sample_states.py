"""For the paths of every sample, in every language, saving then loading gives the same state."""

import os
from pathlib import Path

import pytest

from serialization import state_file
from svm import api
from svm.batch.targets import PROGRAM_SUFFIXES, files_under
from svm.engine.capture import capture, snapshot
from svm.engine.replay import replay, restore
from svm.engine.report import has_witness, outcome_of, report_path, small_model

SAMPLES = Path(__file__).parents[2] / "samples"
PROGRAMS = [os.path.relpath(file, SAMPLES) for file in files_under(str(SAMPLES), PROGRAM_SUFFIXES)]
# A Python file among the Micro-SVM samples is the script that builds them.
PROGRAMS = [name for name in PROGRAMS if not (name.startswith("spec") and name.endswith(".py"))]
MOST_PATHS = 10  # of each function, since some have no end of them


class Ended:
    def __init__(self):
        self.states = []

    def visit(self, state):
        if outcome_of(state) is not None and has_witness(state):
            self.states.append(state)
        return False


def position(state):
    outcome = outcome_of(state)
    choices = [(each.span[1:], each.side) for each in state.trail.trail()] if state.trail else []
    return choices, outcome.ending, outcome.kind, outcome.span[1:]


@pytest.mark.slow
@pytest.mark.parametrize("name", PROGRAMS)
def test_save_then_load_gives_the_same_state(name, tmp_path):
    file, compared = tmp_path / "a.state.json", 0
    targets = api.functions(str(SAMPLES / name))
    for target in targets:
        program, ended, reloaded = api.load(target), Ended(), None
        engine = api.Engine(program, api.Budget(timeout=60, max_paths=MOST_PATHS, max_steps=200_000))
        engine.run(ended)
        solver = engine.solver
        for state in ended.states:
            if outcome_of(state).kind in ("steps", "solver"):
                continue  # where a budget ran out is not a property of the program
            model = small_model(solver, state)
            report = report_path(program, state, model, confirm=False)
            saved = capture(program, solver, state, model=model, report=report)
            state_file.save(file, saved, overwrite=True)
            loaded = state_file.load(file)
            reloaded = reloaded or state_file.load_program(loaded)
            restored = restore(reloaded, solver, loaded)
            assert position(restored) == position(state), target
            assert snapshot(reloaded, restored, loaded.model()) == saved.snapshot, target
            compared += 1
    assert compared or not targets


def test_the_saved_samples_replay():
    files = [file for file in SAMPLES.rglob("*.state.json") if '"symdb"' in file.read_text()]
    assert files
    for file in files:
        saved = state_file.load(file)
        assert replay(state_file.load_program(saved), saved).status == "same", file
