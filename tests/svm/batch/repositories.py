"""Scratch git repositories."""

import os
import subprocess

from tests.tui.cli.running import write

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def git(*arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(command, check=True, capture_output=True, text=True, env=variables | _ALONE).stdout


def commit(files=None):
    """Commit the working folder, with these files, and give the commit's id."""
    for name, text in (files or {}).items():
        write(name, text)
    if not os.path.exists(".git"):
        git("init", "--quiet", "--template=", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--quiet", "--message=Change")
    return git("rev-parse", "HEAD").strip()
