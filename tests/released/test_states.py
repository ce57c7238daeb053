"""State files that version 0.1.0 saved must replay as they did then.

A state keeps each choice of a type, a member or a subclass as an index, so adding or reordering the options
of an input changes what it means. `data/replays.json` has what that version's `symdb replay --json` printed.
Nothing in `data` may be edited or saved again: each state holds the hash of its program's text.
"""

import json
import runpy
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from serialization import state_file
from svm.engine.replay import replay

DATA = Path(__file__).parent / "data"
RELEASED = json.loads((DATA / "replays.json").read_text())

# The built-in subclasses of `Exception` differ between versions of Python, and so do their indices.
ONLY_ON_PYTHON_3_11 = "classes/classes.any_exception.0-AssertionError.state.json"

# A bare call is not given the saved draws, and has no limit on its depth.
NEED_MORE_THAN_A_CALL = ("draws/", "options/options.deep.")
PLAIN_CALLS = [
    name
    for name in RELEASED
    if any((DATA / name).parent.glob("*.py")) and not name.startswith(NEED_MORE_THAN_A_CALL)
]


def released_keys(path, name):
    return {key: path[key] for key in RELEASED[name]}


def test_every_state_has_its_released_replay():
    names = [file.relative_to(DATA).as_posix() for file in DATA.rglob("*.state.json")]
    assert sorted(names) == sorted(RELEASED)


@pytest.mark.parametrize("name", RELEASED)
def test_a_state_replays_as_it_did(name):
    if name == ONLY_ON_PYTHON_3_11 and sys.version_info[:2] != (3, 11):
        pytest.skip("it was saved under Python 3.11")
    saved = state_file.load(DATA / name)
    program = state_file.load_program(saved)
    try:
        result = replay(program, saved).to_json()
    finally:
        program.close()
    assert released_keys(result["path"], name) == RELEASED[name]
    assert (result["status"], result["outcome"]) == ("same", RELEASED[name]["outcome"])


@pytest.mark.parametrize("name", PLAIN_CALLS)
def test_cpython_agrees_with_the_released_call(name):
    released = RELEASED[name]
    (source,) = (DATA / name).parent.glob("*.py")
    namespace = runpy.run_path(str(source))
    *statements, call = released["setup"] or [released["call"]]
    exec("\n".join(statements), namespace)
    if released["outcome"] == "returned":
        assert repr(eval(call, namespace)) == released["result"]
    else:
        with pytest.raises(Exception) as raised:
            eval(call, namespace)
        assert raised.type.__name__ == released["kind"]


def test_the_command_replays_a_state_of_each_language():
    names = [
        "anything/anything.every_type.0-AssertionError.state.json",
        "oox/fork/heap.Main.aliased.0-assert.state.json",
        "solidity/vault.Vault.anySender.0-0x11.state.json",
        "spec/heap.maps.0-maps.state.json",
    ]
    command = [Path(sys.executable).with_name("symdb"), "replay", "--json", *names]
    done = subprocess.run(command, cwd=DATA, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1, done.stderr
    printed = json.loads(done.stdout)
    assert printed["errors"] == []
    assert [(one["state"], one["status"]) for one in printed["results"]] == [(name, "same") for name in names]
    for one in printed["results"]:
        assert released_keys(one["path"], one["state"]) == RELEASED[one["state"]]


@pytest.mark.parametrize("folder", sorted({name.partition("/")[0] for name in RELEASED} - {"spec"}))
def test_a_comment_in_the_program_changes_no_replay(tmp_path, folder):
    """Only the conditions of an edited program are compared with the saved ones."""
    copy = shutil.copytree(DATA / folder, tmp_path / folder)
    for file in copy.iterdir():
        if sign := {".py": "#", ".oox": "//", ".sol": "//"}.get(file.suffix):
            file.write_text(f"{sign} A new comment.\n{file.read_text()}")
    changed = {}
    for file in sorted(copy.glob("*.state.json")):
        if f"{folder}/{file.name}" != ONLY_ON_PYTHON_3_11 or sys.version_info[:2] == (3, 11):
            saved = state_file.load(file)
            with closing(state_file.load_program(saved)) as program:
                result = replay(program, saved)
            changed |= {file.name: result.detail} if result.status != "same" else {}
    assert changed == {}
