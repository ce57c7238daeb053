"""Generated programs and the samples, compared with CPython path by path."""

import random
from pathlib import Path

import pytest

from svm import api
from svm.engine.report import outcome_of
from svm.languages.python.values.shapes import Place
from svm.languages.python.values.views import View
from tests.svm.languages.python import generating
from tests.svm.languages.python.oracle import assert_agrees, assert_paths_agree, load, model_of

SAMPLES = Path(__file__).parents[4] / "samples" / "python"
FAILING = {
    "batch_size",
    "port",
    "points_rate",
    "closest",
    "remove_root",
    "parse",
    "transfer",
    "same_day_next_year",
    "share",
    "port_of",
    "page_count",
    "monthly_due",
    "page_of",
    "page_of_rewritten",
}


def ended_states(program, most):
    states = []
    for state in api.SymbolicAnalyzer(program):
        if (outcome := outcome_of(state)) and outcome.ending not in ("dead", "dropped"):
            states.append(state)
            if len(states) == most:
                break
    return states


@pytest.mark.parametrize("seed", range(12))
def test_each_path_agrees_and_each_input_takes_exactly_one(tmp_path, seed):
    program, most = load(tmp_path, generating.program(seed)), 30
    states = ended_states(program, most)
    for state in states:
        view = View(state.memory, state.path.model.evaluate)
        assert_agrees(program, *[view.input(shape, Place(name)) for name, shape, _ in program.callee.inputs])
    generator = random.Random(seed)
    for _ in range(10):
        model = model_of(program, generating.arguments(generator))
        taken = [all(model.evaluate(one.term) for one in state.path.constraints()) for state in states]
        assert sum(taken) == 1 or (len(states) == most and not any(taken))


@pytest.mark.slow
@pytest.mark.parametrize("target", api.functions(str(SAMPLES)), ids=lambda target: target.function)
def test_the_samples_paths_end_as_predicted(target):
    reports = assert_paths_agree(api.load(target), max_paths=20 if target.function in FAILING else 3)
    assert any(report.outcome == "failed" for report in reports) == (target.function in FAILING)
