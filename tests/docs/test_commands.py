"""Runs every `symdb` command in the `sh` blocks of the README and the docs, in order, on a copy."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_run_as_written(page, tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    homes = {f"XDG_{kind}_HOME": str(tmp_path / ".home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"cwd": tmp_path, "env": os.environ | homes | {"PATH": path}}
    for command in commands_of(page):
        if opens_debugger(command):
            status, screen = on_terminal(["sh", "-c", command], until="Constraints", then="q", **settings)
            assert status == 0, f"{command}\n{screen[-500:]}"
        else:
            done = subprocess.run(command, shell=True, capture_output=True, timeout=PATIENCE, **settings)
            assert done.returncode in (0, 1, 3) and not done.stderr, f"{command}\n{done.stderr.decode()}"


def test_every_command_is_documented():
    text = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if f"symdb {name}" not in text] == []
