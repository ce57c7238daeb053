"""Runs every `symdb` command in the `sh` blocks of the README and the docs, in order, on a copy."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.expected import EXPECTED
from tests.tui.cli.running import PATIENCE, ROOT, on_terminal
from tui.cli.commands import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands_of(page):
    blocks = re.findall(r"^ *```sh\n(.*?)^ *```", page.read_text(), re.S | re.M)
    lines = (
        line.strip().removeprefix("$ ") for block in blocks for line in block.replace("\\\n", "").split("\n")
    )
    return [line for line in (line.removeprefix(".venv/bin/") for line in lines) if line.startswith("symdb ")]


def opens_debugger(command):
    first = shlex.split(command)[1]
    return first == "debug" or first not in (*COMMANDS, "--help", "--version")


def expected_of(command):
    arguments = command.removeprefix("symdb ").partition(" #")[0].strip()
    if arguments not in EXPECTED:
        pytest.fail(
            f"Add {arguments!r} to tests/docs/expected.py, with its exit status and some of its output."
        )
    return EXPECTED[arguments]


def run(command, settings):
    """The exit status, and what the command printed or sent to a file with `>`."""
    done = subprocess.run(
        command, shell=True, capture_output=True, encoding="utf-8", timeout=PATIENCE, **settings
    )
    assert not done.stderr, f"{command}\n{done.stderr}"
    redirection = re.search(r" > (\S+\.\w+)", command)
    return done.returncode, (settings["cwd"] / redirection[1]).read_text() if redirection else done.stdout


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_run_as_written(page, tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    homes = {f"XDG_{kind}_HOME": str(tmp_path / ".home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"cwd": tmp_path, "env": os.environ | homes | {"PATH": path}}
    for command in commands_of(page):
        expected_status, text = expected_of(command)
        if opens_debugger(command):
            # The debugger is told to quit once it has shown the text.
            status, output = on_terminal(["sh", "-c", command], until=re.escape(text), then="q", **settings)
            assert "Constraints" in output, f"{command}\n{output[-500:]}"
        else:
            status, output = run(command, settings)
        assert status == expected_status and text in output, f"{command}\n{output[-2000:]}"
        # A worker's internal error reaches the output as the reason for an `unknown`.
        assert "Traceback (most recent call last)" not in output, f"{command}\n{output}"


def test_every_command_is_documented():
    text = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if f"symdb {name}" not in text] == []
