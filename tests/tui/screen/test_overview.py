"""The list of a project's functions, and the check behind it."""

import json
import os
import subprocess

from svm.starting import module_command
from tests.tui.cli.running import PATIENCE, symdb, write
from tests.tui.screen.driver import debugging, scenario

RATES = """
def double(n: int) -> int:
    return 2 * n

def whole(x: float) -> int:
    return int(x)

def rate(total: int, count: int) -> int:
    return total // count
"""
SPIN = "def spin() -> None:\n    while True:\n        pass\n"


def rows(user):
    return [line.strip("│ ") for line in user.dialog.splitlines() if ".py " in line and "─" not in line]


@scenario
async def test_verdicts_come_in_open_and_follow_edits(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    program = write("app/rates.py", RATES)
    write("app/foreign.state.json", "{}")
    assert symdb("check", "app/rates.py::rate", "--save", "kept").status == 1
    async with debugging("app", size=(80, 24)) as user:
        assert "waiting rate" in user.dialog
        await user.sees("3 of 3 checked")
        assert [row.replace("app/", "") for row in rows(user)] == [
            "✗ failed rate rates.py ZeroDivision ordinary 1/1",
            "✗ failed whole rates.py ValueError extreme 1/1",
            "★ saved rates.rate.0…ionError rates.py ZeroDivisionError",
            "▌✓ verified double rates.py 1/1",
        ]
        await user.press("home")
        assert "ZeroDivisionError at rates.py:8" in user.dialog
        await user.enter("")
        assert "failed at line 8" in user.state and "Opened the failure of rate" in user.message

        await user.press("*", "enter", "ctrl+f")
        assert "▌✗ failed rate" in user.dialog and "3 of 3 checked" in user.dialog
        await user.enter("extreme")
        await user.press("down", "enter")  # This gives up the bookmark.
        assert "ValueError" in user.state

        program.write_text(
            program.read_text().replace("// count", "+ count").replace("double", "twice") + SPIN
        )
        await user.press("ctrl+f", "ctrl+u")
        await user.sees("~ stale")
        assert "✓ verified" not in user.dialog
        await user.sees("✓ verified  rate")
        assert "double" not in user.dialog and "checking spin" in user.dialog

        user.ui.link.survey.run.process.kill()
        await user.sees("The check stopped: its process died")
        assert "unchecked spin" in user.dialog
        await user.press("ctrl+r")
        assert "unchecked" not in user.dialog and "stopped" not in user.dialog
        process = user.ui.link.survey.run.process
    assert process.returncode is not None and not os.path.exists(process.args[4])
    assert sorted(os.listdir("app")) == ["foreign.state.json", "rates.py"]


def test_json_lines_have_what_json_has(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.oox", "class Main { static void main(int n) { assert n != 3; } }")
    write("b.oox", "class {")
    whole, ran = symdb("check", ".", "--json").json, symdb("check", ".", "--format", "jsonl")
    plan, skipped, result, end = map(json.loads, ran.out.splitlines())
    assert ran.status == 1 and plan == {"event": "plan", "targets": ["a.oox::Main.main"]}
    assert skipped == {"event": "skipped", **whole["skipped"][0]}
    assert result == {"event": "result", **whole["results"][0], "cpu_seconds": result["cpu_seconds"]}
    assert end == {"event": "end", "interrupted": False, "baseline": None}


def test_the_check_leaves_when_the_debugger_is_killed(tmp_path):
    folder, program = tmp_path / "states", write(tmp_path / "spin.py", SPIN)
    check = ["check", program, "--format=jsonl", "--timeout=80", f"--save={folder}"]
    command = [*module_command("tui.cli.background"), folder, *check]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as process:
        assert json.loads(process.stdout.readline())["event"] == "plan"
        assert os.getpriority(os.PRIO_PROCESS, process.pid) == 19 and folder.exists()
        process.stdin.close()
        process.wait(PATIENCE)
        assert not process.stdout.read() and not folder.exists()


def test_the_check_gets_the_options_that_were_typed_and_no_others():
    from tui.cli.commands.debug import command
    from tui.screen.launch import _typed_flags

    typed = ["--type=n=list[int]", "--allow=KeyError", "--allow=OSError", "--check-returns", "--seed=1"]
    with command.make_context("debug", [".", "--program=x.py", *typed], default_map={"lazy": "fork"}):
        assert sorted(_typed_flags()) == sorted(typed)
