"""The results that micro-svm 1.0.8 gives, path by path."""

import json
from collections import Counter

import pytest

from serialization import load_state_from_string, save_state_to_string
from serialization.spec_state import starting_options
from svm import api
from svm.engine.replay import replay
from svm.ir.function import UNSET
from svm.languages.spec.model.literals import value_of
from svm.machine.traverser import Lines, Traverser
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.terms.logic import not_
from svm.terms.references import equal
from tests.svm.languages.spec.files import DATA, EXPECTED, program_path

WITH_PATHS = [name for name, program in EXPECTED.items() if "paths" in program and name != "upstream_quirks"]


def load(name, **options):
    return api.load(f"{program_path(name)}::{EXPECTED[name]['entry']}", max_call_depth=5, **options)


def ended(program, solver):
    analyzer = api.SymbolicAnalyzer(program, traverser=Traverser(program, solver, lines=Lines.RECORD))
    states = [state for state in analyzer if isinstance(state, api.TerminalExecutionState)]
    return [state for state in states if state.outcome.ending != "dropped"]


def summary(program, state):
    lines = program.display.source("").split("\n")
    passed = [lines[span.line - 1].strip() for span in reversed(list(state.visits))]
    notes = tuple(json.loads(line[5:]) for line in passed if line.startswith("note "))
    return state.outcome.ending, state.outcome.kind, notes


def failure_ids(program):
    result = api.paths(program)
    assert result.complete, result.reason
    return sorted({path.kind for path in result.paths if path.outcome == "failed"})


@pytest.mark.parametrize("name", WITH_PATHS)
def test_paths_and_fixed_values(name):
    program, solver = load(name), Solver()
    states = ended(program, solver)
    expected = [
        (({"end": "returned", "failure": "failed"}[p["outcome"]], p.get("id"), tuple(p["notes"])), p)
        for p in EXPECTED[name]["paths"]
    ]
    assert Counter(summary(program, state) for state in states) == Counter(key for key, _ in expected)
    types = {**program.global_types, "~result": program.declaration.result_type}
    for state in states:
        path = next(path for key, path in expected if key == summary(program, state))
        values = {**dict(program.display.globals(state)), "~result": state.outcome.value}
        for variable, literal in path["values"].items():
            assert values[variable] is not UNSET
            differs = not_(equal(values[variable], value_of(literal, types[variable])))
            is_fixed = solver.solve(state.path, differs) is UNSAT
            assert is_fixed == (variable not in path.get("not_fixed", ())), (variable, values[variable])


def test_upstream_defects_are_not_copied():
    program = load("upstream_quirks")
    cases = [("case-1",), ("case-2",), ("case-3",), ("case-4",), ("case-5", "finally"), ()]
    found = [summary(program, state) for state in ended(program, Solver())]
    assert Counter(found) == Counter(("returned", None, notes) for notes in cases)


@pytest.mark.parametrize("size", ["04", "06"])
def test_independent_branches_give_every_result(size):
    results = [int(path.result) for path in api.paths(load(f"branches_{size}")).paths]
    assert sorted(results) == list(range(2 ** int(size)))


@pytest.mark.parametrize("size", ["04", "08", "16"])
def test_aliased_writes(size):
    result = api.paths(load(f"heap_writes_{size}"), api.Budget(timeout=60))
    assert result.complete
    assert Counter(path.kind for path in result.paths) == {None: 1, "one-alias": 1}


def test_fault_modes():
    assert failure_ids(load("free_faults")) == []
    unguarded = EXPECTED["free_faults"]["failure_ids_when_faults_ignored"]
    assert failure_ids(load("free_faults", faults="ignore")) == unguarded
    assert failure_ids(load("free_faults", faults="store")) == unguarded
    guards = ["#freed-reference", "#negative-size", "#null-reference", "#wrong-container"]
    assert failure_ids(load("free_faults", faults="report")) == guards


@pytest.mark.parametrize("name", ["shapes", "linked_nodes", "maps", "strings", "exceptions", "raw_nodes"])
def test_saved_failures_replay_and_their_heaps_fail_again(name):
    program = load(name)
    for saved in api.check(program, find_all=True, save=True).saved:
        assert replay(program, saved).status == "same"
        state = load_state_from_string(program.context, json.dumps(saved.witness.graph["micro-svm"]))
        assert saved.kind in failure_ids(load(name, heap=save_state_to_string(state)))


@pytest.mark.parametrize(
    ("state", "failure"),
    [
        ("linked_nodes.0-stack-overflow", "#stack-overflow"),
        ("shapes.0-negative-area", "negative-area"),
        ("arrays.0-found-30", "found-30"),
        ("transforms.0-marked-12", "marked-12"),
    ],
)
def test_an_upstream_state_is_a_starting_heap(state, failure):
    name = state.split(".")[0]
    target = api.Target(str(program_path(name)), EXPECTED[name]["entry"])
    options = starting_options(DATA / f"{state}.state.json", target, api.Options(max_call_depth=5))
    assert failure_ids(api.load(target, options)) == [failure]
