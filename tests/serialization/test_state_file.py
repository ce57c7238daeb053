import copy
import json
import math
import os
import random
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
from attrs import asdict, evolve

import serialization
from serialization import state_file
from serialization.state_text import describe
from svm.engine.replay import replay
from svm.engine.saved import SavedChoice
from svm.errors import InputError
from svm.files import AlreadyExists
from svm.options import Options
from svm.terms.references import InputObject

FROZEN = Path(__file__).parent / "data" / "states-v1"
STATES = sorted(FROZEN.glob("*.state.json"))
SCHEMA = json.loads((Path(serialization.__file__).parent / "schemas/symdb-state.schema.json").read_text())


@pytest.fixture
def saved():
    return state_file.load(FROZEN / "oox.state.json")


def test_there_is_a_frozen_file_for_each_language():
    assert len({state_file.load(file).language for file in STATES}) == 4


@pytest.mark.parametrize("file", STATES, ids=lambda file: file.name)
def test_frozen_files_still_replay(file):
    jsonschema.validate(json.loads(file.read_text()), SCHEMA)
    saved = state_file.load(file)
    result = replay(state_file.load_program(saved), saved)
    assert (result.status, result.outcome, result.path.line) == ("same", saved.outcome, saved.line)
    assert result.path.inputs == saved.witness.inputs


def test_every_field_and_scalar_survives(saved, tmp_path):
    scalars = [None, True, -5, 2**53, -(7**20_000), -0.0, math.inf, 1e-320, "\ud800\0é", Fraction(-1, 3)]
    scalars += [InputObject("head.next"), math.nan]
    options = Options(
        assume=("x > 0",),
        types=(("x", "int"),),
        args=(("y", "1"),),
        like="f(1)",
        lazy="fork",
        alias="none",
        objects="any",
        max_call_depth=5,
        faults="report",
        fail_on=("A",),
        allow=("B",),
        check_returns=True,
        deployed=True,
        against="old.py::f",
        heap="{}",
        concrete="{}",
        learned="{}",
        edition=1,
    )
    assert not asdict(options, recurse=False).items() & asdict(Options(), recurse=False).items(), (
        "set every option here"
    )
    trail = (SavedChoice(1, 2, True, "x == 0", 0), SavedChoice(3, 4, True, "y", None, "y", 2))
    saved = evolve(saved, note="a\nb", options=options, trail=trail, events=3)
    file = tmp_path / "a.state.json"
    state_file.save(file, evolve(saved, values=tuple((("f", value), value) for value in scalars)))
    jsonschema.validate(json.loads(file.read_text()), SCHEMA)
    loaded = state_file.load(file)
    assert evolve(loaded, values=saved.values) == saved
    for ((_, argument), value), original in zip(loaded.values, scalars, strict=True):
        assert type(argument) is type(value) is type(original)
        assert repr(value) == repr(original) if type(value) is float else argument == value == original


def test_a_file_is_replaced_only_on_request_and_only_whole(saved, tmp_path, monkeypatch):
    file = tmp_path / "a.state.json"
    state_file.save(file, saved)
    with pytest.raises(AlreadyExists):
        state_file.save(file, evolve(saved, note="second"))
    state_file.save(file, evolve(saved, note="third"), overwrite=True)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        state_file.save(file, evolve(saved, note="fourth"), overwrite=True)
    assert state_file.load(file).note == "third" and os.listdir(tmp_path) == [file.name]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["symdb"].update(version=5), "newer symdb, in format version 5"),
        (lambda data: data.pop("symdb"), "Micro-SVM state that symdb did not save"),
        (lambda data: data.clear(), "not a state file"),
        (lambda data: data["symdb"].pop("trail"), 'the key "trail" is missing'),
        (lambda data: data["symdb"]["trail"][0].update(side=1), r"symdb.trail\[0\].side: expected true or"),
        (lambda data: data["symdb"]["trail"].pop(0), r"trail\[0\].ordinal: expected 1"),
        (lambda data: data["symdb"]["program"].update(path="notes.txt"), "a file name that ends in"),
        (lambda data: data["symdb"]["program"].update(module="../a"), "dotted name"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(tmp_path, change, message):
    data = json.loads((FROZEN / "oox.state.json").read_text())
    change(data)
    (tmp_path / "a.state.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=f"a.state.json: .*{message}"):
        state_file.load(tmp_path / "a.state.json")


def places(value):
    for key in list(value.keys() if isinstance(value, dict) else range(len(value))):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


JUNK = [None, True, -1, 10**30, 1.5, "", "\0", "../..", [], [[]], {}, {"_": "int", "value": "1e9"}]
JUNK += [{"_": "float", "value": "nan"}, {"_": "object", "name": "x"}, {"_": "later"}]


@pytest.mark.parametrize("file", STATES, ids=lambda file: file.name)
def test_fuzzed_files_load_or_are_refused(file, tmp_path):
    chance, text, refused = random.Random(file.name), file.read_text(), 0
    for _ in range(150):
        data = json.loads(text)
        parent, key = chance.choice(list(places(data)))
        if chance.random() < 0.2:
            del parent[key]
        else:
            parent[key] = copy.deepcopy(chance.choice(JUNK))
        damaged = json.dumps(data)
        if chance.random() < 0.1:
            damaged = damaged[: chance.randrange(len(damaged))]
        (tmp_path / "a.state.json").write_text(damaged)
        try:
            assert describe(state_file.load(tmp_path / "a.state.json"))
        except InputError:
            refused += 1
    assert 30 < refused < 150


@pytest.mark.parametrize("file", STATES, ids=lambda file: file.name)
def test_a_value_that_does_not_fit_its_unknown_counts_as_missing(file):
    chance, saved = random.Random(file.name), state_file.load(file)
    program = state_file.load_program(saved)

    def replayed(values):
        return replay(program, evolve(saved, values=tuple(values), source_hash="")).to_json()

    def fits(junk, value):
        if value is None or type(value) is InputObject:
            return junk is None or type(junk) is InputObject
        return type(junk) is type(value) or (type(junk) is int and type(value) in (float, Fraction))

    for junk in (None, True, -1, "x", 1.5, InputObject("x"), Fraction(1, 3)):
        spoilt = {key for key, value in saved.values if not fits(junk, value) and chance.random() < 0.7}
        with_junk = replayed((key, junk if key in spoilt else value) for key, value in saved.values)
        assert with_junk == replayed((key, value) for key, value in saved.values if key not in spoilt), junk
