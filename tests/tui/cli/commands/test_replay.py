import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from tests.tui.cli.running import SAMPLES, symdb, write


@pytest.fixture
def state(project):
    symdb("check", "shop.py::share", "--save", "states")
    return next(Path("states").iterdir())


def edit(file, change):
    data = json.loads(file.read_text())
    change(data["symdb"])
    file.write_text(json.dumps(data))


def replayed(*arguments):
    ran = symdb("replay", *arguments, "--json")
    [result] = ran.json["results"]
    return ran.status, result["status"], result["outcome"]


def test_a_failure_is_replayed_until_it_is_mended(state):
    assert replayed(state) == (1, "same", "failed")
    source = Path("shop.py")
    source.write_text("# moved down\n" + source.read_text())
    assert replayed(state) == (1, "same", "failed")
    source.write_text(source.read_text().replace("// people", "// people if people else 0"))
    assert replayed(state) == (0, "changed", "returned")
    assert "the failure is gone" in symdb("replay", state).out


def test_a_parameter_whose_type_has_changed(state):
    write("shop.py", "def share(total: float, people: bool):\n    return total if people else -total\n")
    assert replayed(state) == (3, "changed", "returned")


def test_a_state_moves_with_its_program(state, monkeypatch):
    os.makedirs("far/away")
    shutil.move("states", "far")
    shutil.move("shop.py", "far")
    monkeypatch.chdir("far/away")
    assert replayed(".." / state) == (1, "same", "failed")


def test_program_points_elsewhere(state):
    os.rename("shop.py", "store.py")
    ran = symdb("replay", state)
    assert ran.status == 2 and "shop.py is missing" in ran.err and "--program" in ran.err
    assert replayed(state, "--program", "store.py") == (1, "same", "failed")
    assert (
        "saved from a python program"
        in symdb("replay", state, "--program", f"{SAMPLES}/oox/bank.oox::Main.main").err
    )


def test_a_module_is_saved_by_name(project):
    symdb("paths", "calendar::isleap", "--type", "year=int", "--max-paths", "1", "--save", "out")
    [file] = Path("out").iterdir()
    assert json.loads(file.read_text())["symdb"]["program"]["module"] == "calendar"
    assert replayed(file) == (0, "same", "returned")


def test_one_bad_state_does_not_hide_the_others(state):
    write("states/a.state.json", "{")
    ran = symdb("replay", "states", "--json")
    assert (ran.status, len(ran.json["results"]), len(ran.json["errors"])) == (2, 1, 1)


def test_show_needs_no_program(state):
    os.remove("shop.py")
    shown = symdb("show", state).out
    assert "share(0, 0)" in shown and "return total // people" in shown and "ZeroDivisionError" in shown
    assert symdb("show", state, "--json").json == json.loads(state.read_text())


def test_a_state_that_micro_svm_saved():
    file = SAMPLES / "spec" / "pop-from-empty.state.json"
    assert "#001: array<integer> = [0]" in symdb("show", file).out
    assert "no path to replay" in symdb("replay", file).err


@pytest.mark.parametrize("option", ["assume", "type", "arg", "like", "fail-on", "allow", "trail", "witness"])
def test_text_in_a_state_is_not_run_as_host_code(state, option):
    code = "open('made', 'w').close() or __import__('os').mkdir('made')"

    def plant(data):
        if option == "trail":
            data["trail"][0] |= {"assumption": code, "events": 0}
        elif option == "witness":
            data["witness"] |= {"call": code, "setup": [code], "inputs": {"total": code}}
        else:
            values = {"type": [["total", code]], "arg": [["total", code]], "like": f"share({code}, 1)"}
            data["options"][option] = values.get(option, [code])

    edit(state, plant)
    assert "internal error" not in symdb("replay", state).err
    assert not os.path.exists("made")


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ({"module": "os", "entry": "remove"}, {"path": "'precious'"}),
        ({"module": "os", "entry": "makedirs"}, {"name": "'made'"}),
        ({"module": "shutil", "entry": "copyfile"}, {"src": "'shop.py'", "dst": "'precious'"}),
        ({"module": "subprocess", "entry": "getoutput"}, {"cmd": "'touch made'"}),
        ({"path": "../script.py", "entry": "f"}, {}),
        ({"module": "socket", "entry": "create_connection"}, {"address": "('127.0.0.1', PORT)"}),
    ],
)
def test_a_state_that_names_another_function_has_no_effect(state, program, arguments):
    write("precious", "kept")
    write("script.py", "import os\nos.remove('precious')\ndef f(): pass\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        pinned = [[name, text.replace("PORT", port)] for name, text in arguments.items()]
        program = {"language": "python", "hash": "", **program}
        edit(state, lambda data: data.update(program=program, options={"arg": pinned}, trail=[]))
        ran = symdb("replay", state, "--timeout", "3")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert ran.status in (0, 2, 3), ran.out
    assert Path("precious").read_text() == "kept" and not os.path.exists("made")


def test_a_program_that_is_not_a_regular_file_is_refused(state):
    os.remove("shop.py")
    os.mkfifo("shop.py")
    assert "is not a regular file" in symdb("replay", state).err
