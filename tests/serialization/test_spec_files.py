import copy
import io
import json
import random
from importlib.resources import files

import jsonschema
import pytest

from serialization import (
    instruction_codec,
    load_context_from_file,
    load_context_from_string,
    load_state_from_file,
    load_state_from_string,
    save_context_to_file,
    save_context_to_string,
    save_state_to_file,
    save_state_to_string,
)
from svm import api
from svm.errors import InputError
from svm.languages.spec import GlobalContext, SpecProgram, show_program
from svm.languages.spec.model import nodes
from svm.languages.spec.model.context import Function, Implementation
from svm.languages.spec.model.instructions import PushPrimitive
from svm.languages.spec.model.types import boolean
from tests.svm.languages.spec.files import PROGRAMS, STATES, program_json, program_path, state_json


def schema(name):
    return json.loads((files("serialization") / "schemas" / f"micro-svm-{name}.schema.json").read_text())


def load(data):
    return load_context_from_string(json.dumps(data))


def context_of(state):
    return load_context_from_file(program_path(state.split(".")[0]))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_saves_as_upstream_wrote_it(name):
    expected = program_json(name)
    for node in expected["cfg-nodes"].values():
        for instruction in node.get("instructions", ()):
            if "values" in instruction:
                instruction["item_types"] = instruction["values"]
    saved = save_context_to_string(load_context_from_file(program_path(name)), compact=True)
    assert saved == json.dumps(expected, separators=(",", ":"))
    assert save_context_to_string(load_context_from_string(saved), compact=True) == saved


@pytest.mark.parametrize("name", STATES)
def test_a_state_saves_as_upstream_wrote_it(name):
    state = load_state_from_string(context_of(name), json.dumps(state_json(name)), prune=False)
    assert json.loads(save_state_to_string(state)) == state_json(name)
    jsonschema.validate(state_json(name), schema("state"))


def test_the_program_schema_knows_every_instruction_and_rejects_a_wrong_one():
    validator = jsonschema.Draft202012Validator(schema("program"))
    known = validator.schema["$defs"]["instruction"]["properties"]["_"]["enum"]
    assert known == [kind.__name__ for kind in instruction_codec.LAYOUTS]
    for name in ("raw_nodes", "exceptions", "transforms", "legacy_if", "shapes", "loops"):
        validator.validate(json.loads(save_context_to_string(load(program_json(name)))))
    broken = program_json("legacy_if")
    del broken["cfg-nodes"]["#0000"]["instructions"][1]["destination-name"]
    assert not validator.is_valid(broken)


def test_files_may_be_paths_or_open_files(tmp_path):
    context = context_of("shapes")
    state = load_state_from_string(context, json.dumps(state_json("shapes.all-kinds")))
    save_context_to_file(context, tmp_path / "p.json")
    save_state_to_file(state, str(tmp_path / "s.json"))
    stream = io.StringIO()
    save_context_to_file(load_context_from_file(tmp_path / "p.json"), stream)
    assert stream.getvalue() == save_context_to_string(context)
    with open(tmp_path / "s.json") as file:
        assert load_state_from_file(context, file) == state


def test_pruning_follows_types_and_keeps_object_reuse():
    data = state_json("shapes.all-kinds")
    data["all-objects"]["dot"]["state"]["label"] = "orphan"
    data["all-objects"]["list"]["state"][1] = 0
    state = load_state_from_string(context_of("shapes"), json.dumps(data))
    assert set(data["all-objects"]) - set(state.objects) == {"orphan"}
    assert state.objects["list"].state == ["dot", None, "unit"]
    assert state.allow_object_reuse is False


def test_structures_come_in_any_order_and_parents_keep_theirs():
    data = program_json("exceptions")
    data["types"].reverse()
    data["types"][1]["parents"] = ["IoError", "Fatal"]
    assert json.loads(save_context_to_string(load(data)))["types"] == data["types"]


def test_legacy_ifs_can_become_switches():
    context = load(program_json("legacy_if"))
    before = show_program(context)
    context.replace_legacy_ifs()
    assert '"If"' not in save_context_to_string(context)
    assert show_program(context) == before


def test_a_real_keeps_every_digit():
    text = program_path("int_ops").read_text().replace('"value":0.1,', '"value":0.10000000000000000001,')
    saved = save_context_to_string(load_context_from_string(text))
    assert '"10000000000000000001/100000000000000000000"' in saved


def program_of(chain):
    return GlobalContext(functions={"f": Function("f", None, {}, None, True, Implementation(chain))})


def test_node_ids_go_on_past_four_digits():
    saved = save_context_to_string(program_of([nodes.EndOfProgram() for _ in range(65_540)]), compact=True)
    assert '"#ffff":{"_":"EndOfProgram","next":"#10000"}' in saved
    assert len(load_context_from_string(saved).functions["f"].implementation.body) == 65_540


def test_nothing_recurses_on_nesting():
    chain = [nodes.FailurePath("deep")]
    for _ in range(1500):
        chain = [nodes.If([nodes.BasicBlock([PushPrimitive(True, boolean)])], chain, None)]
    context = load_context_from_string(save_context_to_string(program_of(chain), compact=True))
    assert show_program(context).count("if true:") == 1500


def changed(data, path, value):
    data = copy.deepcopy(data)
    place = data
    for key in path[:-1]:
        place = place[key]
    if value is ...:
        del place[path[-1]]
    else:
        place[path[-1]] = value
    return data


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("cfg-nodes", "#0001", "next"), "#0fff", '$.cfg-nodes["#0001"].next: dangling node id'),
        (("cfg-nodes", "#0001", "next"), "#0000", '$.cfg-nodes["#0001"].next: cyclic node id'),
        (("cfg-nodes", "#0016", "next"), "#000a", "cyclic node id"),
        (("cfg-nodes", "stray"), {"_": "Throw", "next": "stray"}, "$.cfg-nodes.stray.next: cyclic"),
        (("cfg-nodes", "#0001", "_"), "BasicBlok", 'unknown node "BasicBlok"; did you mean BasicBlock?'),
        (
            ("cfg-nodes", "#0001", "instructions", 0, "_"),
            "Jump",
            'instructions[0]._: unknown instruction "Jump"',
        ),
        (("cfg-nodes", "#0001", "instructions", 0), ..., '["#0001"].instructions[1]: unbalanced stack'),
        (("cfg-nodes", "#0005", "instructions", 2), ..., "must leave 1 and leaves 2"),
        (("cfg-nodes", "#0018", "instructions"), [{"_": "ExceptionRead"}], "must leave 1 and leaves 2"),
        (
            ("cfg-nodes", "#0005", "instructions", 1, "value"),
            "x",
            'expected a literal of type integer, found "x"',
        ),
        (("cfg-nodes", "#000c", "function-name"), "Rect.mak", "did you mean Rect.make?"),
        (("types", 0, "parents"), ["Square"], "inherits from itself"),
        (("types", 0, "fields", "id", "type", "_"), "int7", 'unknown type "int7"'),
        (("global-variables", "unit", "initializer", "z"), 1, "unit.initializer: Square has no field 'z'"),
    ],
)
def test_a_bad_program_names_the_place_and_the_cause(path, value, message):
    with pytest.raises(ValueError) as error:
        load(changed(program_json("shapes"), path, value))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("global-variables", "r_area"), "12", '$.global-variables.r_area: expected integer, found "12"'),
        (("global-variables", "r_area"), True, "expected integer, found true"),
        (("global-variables", "r_area"), 1.5, "expected integer, found 1.5"),
        (("global-variables", "unit"), 3, "expected ref<Square> (null, 0 or an object id), found 3"),
        (("global-variables", "unit"), "dot", 'expected ref<Square>, found "dot" of type Dot'),
        (("global-variables", "unit"), "gone", "not an id in all-objects"),
        (("all-objects", "codes", "state", 1), 256, "$.all-objects.codes.state[1]: expected int8, found 256"),
        (("all-objects", "dot", "state", "label"), None, "dot.state.label: expected string, found null"),
        (("all-objects", "scale", "state", 0), [1], "expected a [key, value] pair"),
        (("all-objects", "list", "state"), {}, "expected array<ref<Shape>> as a list, found an object"),
        (("expected-objects", 0), "gone", '$.expected-objects[0]: unknown object id "gone"'),
    ],
)
def test_a_bad_state_names_the_path_the_type_and_the_value(path, value, message):
    data = changed(state_json("shapes.all-kinds"), path, value)
    with pytest.raises(ValueError) as error:
        load_state_from_string(context_of("shapes"), json.dumps(data))
    assert message in str(error.value)


def places(data, path=()):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield (*path, key), data[key]
        yield from places(data[key], (*path, key))


def mutants(data, count, seed):
    chance = random.Random(seed)
    everything = list(places(data))
    for _ in range(count):
        path, _ = chance.choice(everything)
        related = [value for other, value in everything if other[-1] == path[-1]]
        odd = [..., None, True, -1, 10**30, 0.5, "", "#0000", [], {}, chance.choice(everything)[1]]
        yield changed(data, path, chance.choice(related if chance.random() < 0.6 else odd))


@pytest.mark.parametrize("name", ["shapes", "exceptions", "raw_nodes", "loops", "transforms"])
def test_a_damaged_program_loads_or_gives_an_input_error(name):
    rejected = 0
    for data in mutants(program_json(name), 60, name):
        try:
            context = load(data)
        except InputError:
            rejected += 1
        else:
            assert show_program(load_context_from_string(save_context_to_string(context))) == show_program(
                context
            )
    assert 0 < rejected < 60


@pytest.mark.parametrize("name", ["shapes", "exceptions", "free_faults", "maps", "arrays", "transforms"])
def test_a_damaged_program_that_loads_also_runs(name):
    ran = 0
    for seed, data in enumerate(mutants(program_json(name), 40, name)):
        options = api.Options(faults=("avoid", "report", "store", "ignore")[seed % 4], max_call_depth=5)
        try:
            result = api.paths(SpecProgram(load(data), "main", options), api.Budget(max_paths=20))
        except InputError:
            continue
        assert not [path.message for path in result.paths if path.kind == "internal"]
        ran += 1
    assert ran


def test_a_damaged_state_loads_or_gives_an_input_error():
    context = context_of("shapes")
    rejected = 0
    for data in mutants(state_json("shapes.all-kinds"), 300, 1):
        try:
            state = load_state_from_string(context, json.dumps(data))
        except InputError:
            rejected += 1
        else:
            assert load_state_from_string(context, save_state_to_string(state)) == state
    assert 0 < rejected < 300
