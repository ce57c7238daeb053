"""Installs symdb with the oldest release of each dependency, and uses it, also under pytest 6."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.install.check_install import copy_sources, run, use
from tests.tui.cli.running import ROOT, write

UV = [sys.executable, "-m", "uv", "--quiet"]
# These lean hardest on z3 and on click.
TESTS = (
    "tests/svm/solver/test_chain.py",
    "tests/svm/solver/smt",
    "tests/tui/cli/test_usage.py::test_bad_input_gets_a_message",
)
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def use_in_pytest_6(home, install):
    """The plugin loads unasked, in a project that has modules of our names."""
    run(*install, "pytest==6.2.5")
    project, programs = home / "project", home / "venv" / "bin"
    write(project / "tui.py", "def share(n: int): return 12 // n")
    write(project / "svm.py", "")
    write(project / "test_own.py", "import tui\ndef test_own(): assert tui.share(4) == 3")
    settings = {"cwd": project, "env": CLEAN | {"PYTHONPATH": "."}, "status": 1}
    run(programs / "symdb", "check", "tui.py", "--save", "states", **settings)
    output = run(programs / "python", "-m", "pytest", "-q", **settings)
    assert "1 failed, 1 passed" in output and "share(0)" in output, output
    print("pytest 6 works")


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        home = Path(folder, "lowest")
        source, python = copy_sources(home / "source"), home / "venv" / "bin" / "python"
        install = [*UV, "pip", "install", "--python", python]
        run(*UV, "venv", "--python", sys.executable, home / "venv")
        run(*install, "--resolution", "lowest-direct", "-r", source / "pyproject.toml")
        run(*install, source, "pytest")
        using = threads.submit(use, home)
        print(run(python, "-m", "pytest", "-q", *TESTS, cwd=ROOT, env=CLEAN).splitlines()[-1])
        using.result()
        use_in_pytest_6(home, install)


if __name__ == "__main__":
    main()
