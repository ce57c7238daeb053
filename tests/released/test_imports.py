"""Every import that the user pages of version 0.1.0 show or name, used as its page uses it."""

import importlib
import importlib.resources
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
RAISES = f"{DATA}/scalars/scalars.py::raises"
ALIASED = f"{DATA}/oox/heap.oox::Main.aliased"
ONLY_OWNER = f"{DATA}/solidity/vault.sol::Vault.onlyOwner"
SPEC = DATA / "spec" / "heap.spec.json"

EXPORTED = {
    "svm.api": """
        Budget CheckResult ConcreteExecutionState Engine ExecutionState InputError Options PathReport
        PathSelector PathsResult Program RangesResult Scenario SymbolicAnalyzer SymbolicExecutionState Target
        TerminalExecutionState check functions load make_selector paths ranges register_strategy report_path
    """,
    "svm.languages.spec": """
        BuildError DefectAnalyzer DetectedFailure FunctionBuilder GlobalContext ObjectState ProgramBuilder
        ProgramState SpecProgram Value VariableState array boolean char const distinct int8 int16 int32 int64
        integer map_of real ref reference set_of show_program string transform_of
    """,
    "serialization": """
        GlobalContext ProgramState load_context_from_file load_context_from_string load_state_from_file
        load_state_from_string save_context_to_file save_context_to_string save_state_to_file
        save_state_to_string
    """,
    "svm.languages.python": "functions load",
}
NAMED = {
    "serialization.state_file": "load load_program save",
    "svm.engine.construct": "Construction construct",
    "svm.engine.ranges": "cheap_range exact_range",
    "svm.engine.replay": "replay",
}
PATH_KEYS = """
    outcome kind message file line where inputs call setup result confirmed divergence marks state_file
"""


def assert_has_fields(result, names):
    """The fields of a result are both its attributes and the keys of its JSON."""
    assert [name for name in names.split() if not hasattr(result, name)] == []
    assert set(names.split()) <= set(result.to_json())


class Ends(list):
    def visit(self, state):
        from svm.api import TerminalExecutionState

        if isinstance(state, TerminalExecutionState) and state.outcome.ending != "dropped":
            self.append(state)


class Newest:
    def __init__(self):
        self.states = []

    def add(self, state):
        self.states.append(state)

    def poll(self):
        return self.states.pop() if self.states else None

    def remove(self, state):
        self.states.remove(state)


@pytest.mark.parametrize("module", [*EXPORTED, *NAMED])
def test_the_names_import_in_a_new_interpreter(module):
    """A cycle of imports can hide behind the modules that other tests have loaded."""
    names = ", ".join((EXPORTED | NAMED)[module].split())
    command = [sys.executable, "-c", f"from {module} import {names}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("module", EXPORTED)
def test_a_star_import_gives_the_names(module):
    assert set(EXPORTED[module].split()) <= set(importlib.import_module(module).__all__)


@pytest.mark.parametrize("name", ["symdb-state", "micro-svm-program", "micro-svm-state"])
def test_the_schemas_are_where_the_pages_say(name):
    file = importlib.resources.files("serialization") / "schemas" / f"{name}.schema.json"
    assert "$schema" in json.loads(file.read_text())


def test_targets():
    from svm.api import InputError, Options, Program, Target, functions, load

    target = Target.parse(RAISES)
    assert target == Target(location=f"{DATA}/scalars/scalars.py", function="raises")
    assert "raises" in [one.function for one in functions(target=target.location)]
    program = load(target=target, options=Options(lazy="fork"), alias="none")
    assert isinstance(program, Program)
    assert (program.target, program.options.lazy, program.options.alias) == (target, "fork", "none")
    program.close()
    assert issubclass(InputError, ValueError)
    with pytest.raises(InputError):
        load(f"{target.location}::absent")


def test_options_and_budgets_keep_their_fields():
    from svm.api import Budget, Options, check, load

    settings = {
        "assume": ("value != 0",),
        "types": (("value", "int"),),
        "args": (("parcel", "Parcel(1)"),),
        "like": "typed(1, Parcel(1))",
        "lazy": "fork",
        "alias": "none",
        "objects": "any",
        "max_call_depth": 5,
        "faults": "report",
        "fail_on": ("ValueError",),
        "allow": ("KeyError",),
    }
    limits = {
        "timeout": 30,
        "max_paths": 9,
        "max_steps": 999,
        "max_memory": 8192,
        "strategy": "dfs",
        "seed": 1,
    }
    program, budget = load(f"{DATA}/options/options.py::typed", Options(**settings)), Budget(**limits)
    assert {name: getattr(program.options, name) for name in settings} == settings
    assert {name: getattr(budget, name) for name in limits} == limits
    assert check(program, budget).verdict == "verified"
    program.close()


def test_check():
    from svm.api import Budget, CheckResult, PathReport, check, load

    result = check(program=load(ALIASED), budget=Budget(timeout=30), find_all=False)
    assert isinstance(result, CheckResult) and result.verdict == "failed"
    assert_has_fields(result, "target function verdict reason paths cpu_seconds proof assumptions")
    assert_has_fields(result, "failures possible_failures")
    (failure,) = result.failures
    assert isinstance(failure, PathReport) and failure.call.startswith("Main.aliased(")
    assert_has_fields(failure, PATH_KEYS)
    assert check(load(ALIASED, alias="none")).verdict == "verified"


def test_paths():
    from svm.api import Budget, PathsResult, load, paths

    result = paths(program=load(ONLY_OWNER), budget=Budget())
    assert isinstance(result, PathsResult) and result.complete
    assert_has_fields(result, "complete reason cpu_seconds paths")
    assert sorted(path.outcome for path in result.paths) == ["failed", "raised", "returned"]


def test_ranges():
    from svm import api

    program = api.load(ONLY_OWNER)
    result = api.ranges(program=program, budget=api.Budget(), outcomes=("returned",), temporaries=True)
    assert isinstance(result, api.RangesResult)
    assert_has_fields(result, "complete reason paths union")
    (path,) = result.paths
    assert path.report.where
    assert "result ∈ [0, 254]" in [one.range.describe(one.name) for one in path.final]


def test_the_range_of_one_value():
    from svm.api import Engine, load
    from svm.engine.ranges import cheap_range, exact_range

    program, ends = load(ONLY_OWNER), Ends()
    engine = Engine(program)
    engine.run(ends)
    (state,) = [one for one in ends if one.outcome.ending == "returned"]
    # No page says where a value or a solver comes from; a script could only have taken these.
    count = dict(program.variables(state, state.frame))["count"]
    assert cheap_range(state=state, value=count).describe("count").startswith("count ∈ [1, 255]")
    assert exact_range(solver=engine.solver, state=state, value=count).describe("count") == "count ∈ [1, 255]"


def test_iterating_an_analyzer():
    from svm.api import SymbolicAnalyzer, TerminalExecutionState, load, report_path

    program = load(RAISES)
    ends = {
        state.outcome.ending: state
        for state in SymbolicAnalyzer(program)
        if isinstance(state, TerminalExecutionState)
    }
    assert sorted(ends) == ["raised", "returned"]
    state = ends["raised"]
    assert (state.outcome.kind, state.outcome.message) == ("ValueError", "three")
    assert state.outcome.span.line == state.span.line
    witness = program.witness(state=state, model=state.path.model)
    assert (witness.call, witness.inputs) == ("raises(3)", {"count": "3"})
    report = report_path(program=program, state=state, model=state.path.model)
    assert (report.outcome, report.call, report.confirmed) == ("raised", "raises(3)", True)
    program.close()


def test_polling_an_analyzer_with_a_selector_of_ones_own():
    from svm.api import ExecutionState, SymbolicAnalyzer, SymbolicExecutionState, load

    analyzer = SymbolicAnalyzer(program=load(ONLY_OWNER), selector=Newest())
    states, widths = [], []
    while analyzer.has_next():
        states.append(analyzer.poll_state())
        widths.append(len(analyzer.successors))
    assert max(widths) == 2 and max(state.depth for state in states) == 2
    assert any(isinstance(state, SymbolicExecutionState) for state in states)
    assert all(isinstance(state, ExecutionState) and not state.marks for state in states)


def test_a_concrete_state_has_a_reason(tmp_path):
    from svm.api import ConcreteExecutionState, SymbolicAnalyzer, load

    (tmp_path / "evaluating.py").write_text("def run(count: int):\n    return eval('count')\n")
    program = load(f"{tmp_path}/evaluating.py::run")
    (state,) = [one for one in SymbolicAnalyzer(program) if isinstance(one, ConcreteExecutionState)]
    assert "eval" in state.reason and state.span.line == 2
    program.close()


@pytest.mark.parametrize(
    "strategy",
    [
        "fair",
        "dfs",
        "bfs",
        "random-path",
        "coverage",
        "nearest-exit",
        "nearest-failure",
        "directed:40",
        "dfs,bfs",
    ],
)
def test_a_scenario_under_each_strategy(strategy):
    from svm.api import Budget, Engine, SymbolicAnalyzer, TerminalExecutionState, load, make_selector

    engine, ends = Engine(program=load(ONLY_OWNER), budget=Budget(strategy=strategy)), Ends()
    engine.run(scenario=ends)
    assert (len(ends), engine.doubt()) == (3, None)
    analyzer = SymbolicAnalyzer(load(ONLY_OWNER), make_selector(strategy=strategy, seed=1))
    assert sum(isinstance(state, TerminalExecutionState) for state in analyzer) == 3


def test_registering_a_strategy():
    """It runs apart, since a strategy stays registered for the life of its process."""
    script = """
from svm.api import make_selector, register_strategy
selector = make_selector("dfs")
register_strategy(name="mine", factory=lambda seed: selector)
print(make_selector("mine", 0) is selector)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout == "True\n", done.stderr


def test_the_python_language():
    from svm.api import Options, Target, check
    from svm.languages.python import functions, load

    (target,) = functions(target=Target.parse(RAISES))
    program = load(target=target, options=Options())
    assert check(program).verdict == "verified"
    program.close()


def test_saving_loading_and_replaying_a_state(tmp_path):
    import serialization.state_file
    import svm.api
    import svm.engine.replay

    file = tmp_path / "aliased.state.json"
    (saved,) = svm.api.check(svm.api.load(ALIASED), save=True).saved
    serialization.state_file.save(path=file, saved=saved, overwrite=False)
    with pytest.raises(svm.api.InputError):
        serialization.state_file.save(file, saved)
    serialization.state_file.save(file, saved, overwrite=True)

    moved = shutil.copy(DATA / "oox" / "heap.oox", tmp_path / "moved.oox")
    loaded = serialization.state_file.load(path=file, program=str(moved))
    program = serialization.state_file.load_program(saved=loaded)
    assert Path(program.target.location).name == "moved.oox"
    result = svm.engine.replay.replay(program=program, saved=loaded)
    assert (result.status, result.outcome, result.path.kind) == ("same", "failed", "assert")
    assert_has_fields(result, "status outcome detail path")


def test_construct():
    from serialization.state_file import load, load_program
    from svm.api import Budget
    from svm.engine.construct import Construction, construct

    saved = load(DATA / "spec" / "heap.aliased.0-aliased.state.json")
    result = construct(load_program(saved), saved.witness, Budget(), max_calls=8)
    assert isinstance(result, Construction) and result.found
    assert "new Node" in result.statements[0]
    assert_has_fields(result, "found statements calls reason cpu_seconds")


def test_the_builder():
    from serialization import save_context_to_string
    from svm.api import Options, check
    from svm.languages.spec import (
        BuildError,
        FunctionBuilder,
        GlobalContext,
        ProgramBuilder,
        SpecProgram,
        Value,
        integer,
        show_program,
    )

    library = ProgramBuilder()
    library.structure("Counter", {"count": integer})
    with library.method("Counter", "add", {"n": integer}, integer) as f:
        count = f.field(f.this, "count")
        with f.if_(f["n"] < 0):
            f.fail("negative")
        with f.switch(f["n"]) as cases:
            with cases.case(constant=7):
                f.fail("seven")
            with cases.default():
                f.set_field(f.this, "count", count + f["n"])
        f.return_(count)
        assert isinstance(f, FunctionBuilder)
        assert all(isinstance(value, Value) for value in (count, f.result, f.fault))
    context = library.build()

    assert isinstance(context, GlobalContext)
    assert 'fail "negative"' in show_program(context)
    assert "Counter.add" in json.loads(save_context_to_string(context))["functions"]
    result = check(SpecProgram(context, "Counter.add", Options()), find_all=True)
    assert sorted(failure.kind for failure in result.failures) == ["negative", "seven"]
    with pytest.raises(BuildError):
        ProgramBuilder(context).structure("Counter")


def test_the_builders_types_and_operators():
    from svm.api import check
    from svm.languages import spec

    scalars = [spec.boolean, spec.int8, spec.int16, spec.int32, spec.int64, spec.integer, spec.real]
    scalars += [spec.char, spec.string, spec.reference]
    containers = [spec.array(item=spec.char), spec.set_of(item=spec.char)]
    containers += [make(key=spec.char, value=spec.real) for make in (spec.map_of, spec.transform_of)]
    types = [*scalars, *map(spec.ref, containers)]
    library = spec.ProgramBuilder()
    with library.function("run", {f"p{at}": type_ for at, type_ in enumerate(types)}) as f:
        six, true = spec.const(6, spec.int32), spec.const(True)
        f.check((six + 1 - 2) * 4 / 2 % 7 == 3, "arithmetic")
        f.check((six << 2 >> 1 == 12) & (abs(-six) == 6), "shifts")
        f.check((six < 7) & (six <= 6) & (six > 5) & (six >= 6) & (six != 5), "comparisons")
        f.check((true | ~true) & (true ^ ~true) & spec.distinct(six, six + 1), "logic")
    assert check(spec.SpecProgram(library.build(), "run")).verdict == "verified"


def test_program_files(tmp_path):
    import serialization

    context = serialization.load_context_from_file(file=SPEC)
    assert isinstance(context, serialization.GlobalContext)
    context.replace_legacy_ifs()
    text = serialization.save_context_to_string(ctx=context, compact=True)
    assert json.loads(text) == json.loads(SPEC.read_text())
    file = tmp_path / "copy.spec.json"
    serialization.save_context_to_file(ctx=serialization.load_context_from_string(raw_data=text), file=file)
    assert json.loads(file.read_text()) == json.loads(text)
    with pytest.raises(ValueError):
        serialization.load_context_from_string("[]")


def test_the_defect_analyzer_and_its_states(tmp_path):
    import serialization
    from svm.api import Budget, Options
    from svm.languages.spec import DefectAnalyzer, DetectedFailure, ObjectState, ProgramState, VariableState

    context, reported = serialization.load_context_from_file(str(SPEC)), []
    analyzer = DefectAnalyzer(context=context, options=Options(), budget=Budget())
    analyzer.on_defect = reported.append
    (failure,) = analyzer.analyze_function("aliased")
    assert (reported, analyzer.defects_found, analyzer.doubt) == ([failure], 1, None)
    assert isinstance(failure, DetectedFailure) and failure.line > 0
    assert (failure.function_name, failure.failure_id) == ("aliased", "aliased")
    assert (failure.call_args, failure.as_string(context)) == (["#000", "#000"], "aliased(#000, #000)")

    state = failure.program_state
    assert isinstance(state, ProgramState) and state.allow_object_reuse
    assert isinstance(state.objects["#000"], ObjectState) and set(state.expected_objects) == {"#000"}
    assert isinstance(state.global_variables["limit"], VariableState)
    text, file = serialization.save_state_to_string(state=state, compact=True), tmp_path / "heap.json"
    serialization.save_state_to_file(state=state, file=file, compact=False)
    assert serialization.load_state_from_string(ctx=context, raw_data=text, prune=True) == state
    assert serialization.load_state_from_file(ctx=context, f=file, prune=False) == state
