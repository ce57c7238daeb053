"""Every prediction, run on an EVM. `make test-evm` runs this file; `SEED` picks other generated functions."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from svm import api
from svm.engine.ranges import exact_range, numbers_in, numeric_variables
from svm.engine.report import has_witness, outcome_of, small_model
from svm.languages.solidity.display import content_of
from svm.languages.solidity.examples import example
from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.typed import Typed
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.parser import parse_source
from svm.languages.solidity.witness import ARGUMENTS
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import follow
from svm.solver.chain import Solver
from svm.terms.model import Model
from svm.terms.term import Term
from tests.svm.languages.solidity.evm import generated, oracle

HERE = Path(__file__).parent
WRITTEN = sorted(
    [*(HERE.parent / "programs").glob("*.sol"), *(HERE.parents[4] / "samples/solidity").glob("*.sol")]
)
GENERATED = 60
SEED = int(os.environ.get("SEED", "1"))
RANDOM_INPUTS = 12
_BUILT_IN_ERRORS = [
    {"name": "Panic", "inputs": [{"type": "uint256"}]},
    {"name": "Error", "inputs": [{"type": "string"}]},
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("solidity") / "Generated.sol"
    path.write_text(generated.contract(GENERATED, SEED))
    return {path.name: path for path in (*WRITTEN, path)}


@pytest.fixture(scope="module")
def compiled(files):
    return oracle.compile_all(files.values())


class Ends(list):
    def visit(self, state):
        outcome = outcome_of(state)
        if outcome and outcome.ending != "dropped" and has_witness(state):
            self.append(state)


class Subject:
    """One public function, in the VM and on the EVM."""

    def __init__(self, path, contract_name, contract, entry):
        self.program = api.load(f"{path}::{contract_name}.{entry['name']}")
        self.contract, self.entry = contract, entry
        self.runs = 0

    def compare(self, state, model):
        """The EVM ends as `state` does under `model`: with the same bytes, and the same storage."""
        witness, outcome = self.program.witness(state, model), state.outcome
        assert outcome.ending != "cut", (self.program.target, outcome.message)
        if state.marks or any("…" in text for text in witness.inputs.values()):
            return  # no one input decides the path, or it would not fit in a block
        deployed = oracle.Deployment(self.contract, witness.graph["state"])
        arguments = oracle.encode(self.entry["inputs"], witness.graph["inputs"].values())
        context = self.program.target.function, witness.inputs, outcome.ending, outcome.kind
        assert deployed.call(oracle.selector(self.entry) + arguments) == self._predicted(state, model), (
            context
        )
        for place in storage.touched(state.memory, reads_only=outcome.ending != "returned"):
            if place.root.name in deployed.layout.variables:
                value = example(place.types()[-1], storage.peek(state.memory, place), model).json
                steps = [s if type(s) is str else example(t.UINT, s, model).json for s in place.steps]
                assert deployed.holds(place.root.name, steps, value), (*context, place.root.name)
        self.runs += 1

    def _predicted(self, state, model):
        value = state.outcome.value
        if state.outcome.ending == "returned":
            type_, value = value if type(value) is Typed else (t.UINT, value)
            tagged = [] if value is None else [example(type_, content_of(state.memory, value), model).json]
            return True, oracle.encode(
                self.entry["outputs"], tagged[0]["items"] if isinstance(type_, t.Tuple) else tagged
            )
        if not value.error:
            return False, b""
        error = next(
            one for one in (*_BUILT_IN_ERRORS, *self.contract["abi"]) if one.get("name") == value.error
        )
        tagged = [example(*pair, model).json for pair in zip(value.types, value.arguments, strict=True)]
        return False, oracle.selector(error) + oracle.encode(error["inputs"], tagged)

    def check(self, seconds):
        engine, ends = api.Engine(self.program, api.Budget(timeout=seconds)), Ends()
        engine.run(ends)
        bounds = {state: self._check_path(state, engine.solver, seconds) for state in ends}
        engine.solver.close()
        self._check_random_inputs(bounds, is_complete=engine.doubt() is None)
        assert self.runs or all(state.marks for state in ends)

    def _check_path(self, state, solver, seconds):
        """The witness, and each end of each final range."""
        self.compare(state, small_model(solver, state))
        numbers = numeric_variables(self.program, state)
        if state.outcome.ending == "returned":
            numbers |= numbers_in(self.program, state, [("result", state.outcome.value)])
        with solver.limited(deadline=time.monotonic() + seconds / 4):
            bounds = {
                value: exact_range(solver, state, value) for value in numbers.values() if type(value) is Term
            }
        for value, found in bounds.items():
            for end, model in ((found.lo, found.lo_model), (found.hi, found.hi_model)):
                if model is not None:
                    assert model.evaluate(value) == end
                    self.compare(state, model)
        return bounds

    def _check_random_inputs(self, bounds, is_complete):
        """Each input takes exactly one of the paths, and stays within its ranges."""
        chance, solver = random.Random(SEED), Solver()
        arguments = next(iter(bounds)).memory.get(ARGUMENTS)
        integers = [name for name, type_, _ in arguments if isinstance(type_, t.Integer)]
        numbers = [atom for _, _, atom in arguments if type(atom) is Term and atom.lo is not None]
        for _ in range(RANDOM_INPUTS):
            model = Model().assign_all(
                ((a.op.name,), generated.telling_value(chance, a.lo, a.hi)) for a in numbers
            )
            taken = [end for end in bounds if all(model.evaluate(c.term) for c in end.path.constraints())]
            assert len(taken) == 1 or (not taken and not is_complete)
            for state in taken:
                self.compare(state, model)
                assert all(model.evaluate(value) in found.members() for value, found in bounds[state].items())
            self.compare(self._run_pinned(model, integers, solver), model)

    def _run_pinned(self, model, names, solver):
        """With constant arguments the VM folds instead of building terms, which is other code."""
        program = api.load(
            self.program.target, args=tuple((name, str(model.entries[name,])) for name in names)
        )
        with solver.limited(deadline=0):
            *_, state = follow(Traverser(program, solver), initial_state(program, model))
        return state


def subjects(path, compiled):
    for name, contract in compiled["contracts"][path.name].items():
        entries = contract["abi"] if contract["evm"]["deployedBytecode"]["object"] else ()
        getters = {variable["label"] for variable in contract["storageLayout"]["storage"]} | {"CAP"}
        for entry in entries:
            if entry["type"] == "function" and entry["name"] not in getters:
                yield Subject(path, name, contract, entry)


@pytest.mark.parametrize("name", [path.name for path in WRITTEN if path.name != "Owned.sol"])
def test_written_contracts(name, files, compiled):
    found = list(subjects(files[name], compiled))
    assert found
    for subject in found:
        subject.check(seconds=2)


@pytest.mark.parametrize("name", ["Order.sol", "Scopes.sol", "Words.sol"])
def test_written_contracts_via_ir(name, files, tmp_path):
    (tmp_path / "foundry.toml").write_text("[profile.default]\nvia_ir = true")
    path = Path(shutil.copy(files[name], tmp_path))
    found = list(subjects(path, oracle.compile_all([path], via_ir=True)))
    assert found
    for subject in found:
        subject.check(seconds=2)


@pytest.mark.parametrize("number", range(GENERATED))
def test_generated_arithmetic(number, files, compiled):
    contract = compiled["contracts"]["Generated.sol"]["Generated"]
    (entry,) = (entry for entry in contract["abi"] if entry["name"] == f"f{number}")
    Subject(files["Generated.sol"], "Generated", contract, entry).check(seconds=0.3)


def _solc_extents(tree):
    kinds = {
        "BinaryOperation",
        "UnaryOperation",
        "Conditional",
        "Assignment",
        "IndexAccess",
        "MemberAccess",
        "FunctionCall",
    }
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict) and node.get("nodeType") in kinds:
            start, size, _ = map(int, node["src"].split(":"))
            yield start, start + size
        pending += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()


def test_expressions_have_the_extents_that_solc_gives_them(files, compiled):
    for name, path in files.items():
        text = path.read_text()
        starts = [0, 0, *(position + 1 for position, character in enumerate(text) if character == "\n")]
        spans = (node.span for node in n.walk(parse_source(text, name)))
        ours = {(starts[span.line] + span.column, starts[span.end_line] + span.end_column) for span in spans}
        theirs = set(_solc_extents(compiled["sources"][name]["ast"]))
        assert theirs and not [text[start:end] for start, end in theirs - ours]
