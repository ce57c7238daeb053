"""Installs a wheel and a git URL, each in a new venv outside the checkout, and uses them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.tui.cli.running import ROOT, on_terminal

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
SHIPPED = (
    "svm",
    "serialization",
    "tui",
    "symdb_recorder",
    "symdb_pytest.py",
    "symdb_start.py",
    "pyproject.toml",
    "README.md",
    "LICENSE",
)
STATES = ROOT / "tests" / "serialization" / "data" / "states-v1"


def run(*command, status=0, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **settings)
    if done.returncode != status:
        sys.exit(f"{' '.join(done.args)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def copy_sources(folder):
    """A build leaves files behind, and a later one would pack the stale ones."""
    folder.mkdir(parents=True)
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def as_wheel(home):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", home, copy_sources(home / "source"))
    return next(home.glob("*.whl"))


def as_git_url(home):
    git = ["git", "-C", copy_sources(home / "source"), "-c", "user.name=symdb", "-c", "user.email="]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Sources")
    return f"git+{(home / 'source').as_uri()}"


def use(home, languages="*"):
    symdb, work = home / "venv" / "bin" / "symdb", shutil.copytree(STATES, home / "work")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG_"))
    }
    settings = {"cwd": work, "env": environment | {"HOME": str(home)}}
    for file in sorted(work.glob(f"{languages}.state.json")):
        saved = json.loads(file.read_text())["symdb"]
        if saved["outcome"]["outcome"] != "failed":
            continue
        target = f"{saved['program']['path']}::{saved['program']['entry']}"
        run(symdb, "check", target, "--save", file.stem, "--timeout", "60", status=1, **settings)
        replayed = json.loads(run(symdb, "replay", file.stem, "--json", status=1, **settings))
        assert replayed["results"][0]["status"] == "same", replayed
        status, screen = on_terminal([symdb, file], saved["program"]["entry"], "q", **settings)
        assert status == 0, screen
        print(f"{home.name}: {saved['program']['language']} works")
    status, screen = on_terminal([symdb, "--demo"], "Constraints", "q", **settings)
    assert status == 0, screen
    for package in SHIPPED[:3]:
        assert list(home.glob(f"venv/lib/*/site-packages/{package}/py.typed")), package


def install_and_use(home, package):
    requirement = package(home)
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    run(*PIP, "--python", home / "venv" / "bin" / "python", "install", "--no-compile", requirement)
    shutil.rmtree(home / "source")
    # Both ways build the same wheel, so one of them need not try every language.
    use(home, "python" if package is as_git_url else "*")


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        homes = (Path(folder, "wheel"), Path(folder, "git"))
        list(threads.map(install_and_use, homes, (as_wheel, as_git_url)))


if __name__ == "__main__":
    main()
