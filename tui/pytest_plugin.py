"""Collects `*.state.json` files as regression tests: one fails while its saved failure reproduces.

pytest loads this in every project where symdb is installed, so it imports nothing else of symdb's, and
each replay has its own process.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    """Free the name `tui`, which the project under test may have a use for."""
    if [name for name in sys.modules if name.startswith("tui.")] == [__name__]:
        sys.modules.pop("tui", None)
        del sys.modules[__name__]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith(".state.json"):
        return None
    is_ours = b'"symdb"' in file_path.read_bytes().replace(b"\0", b"")  # The file may be in UTF-16.
    return StateFile.from_parent(parent, path=file_path) if is_ours else None


class StateFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Replay.from_parent(self, name="replay")


class Replay(pytest.Item):
    def runtest(self) -> None:
        command = [sys.executable, "-P", "-m", "tui", "replay", "--json", str(self.path)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if done.returncode not in (0, 1) or not done.stdout:
            pytest.fail(done.stderr.strip() or "the replay was stopped", pytrace=False)
        result = json.loads(done.stdout)["results"][0]
        path = result["path"]
        if result["outcome"] == "failed":
            lines = [result["detail"], path["message"], *([path["call"]] if path["call"] else path["setup"])]
            lines.append(f"To step through it: symdb {self.path}")
            pytest.fail("\n".join(_printable(line) for line in lines if line), pytrace=False)
        if result["outcome"] == "cut" and result["status"] == "changed":
            pytest.skip(_printable(f"the replay did not end: {result['detail']}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"replay of {self.path.name}"


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
