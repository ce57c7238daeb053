"""The pytest plugin under its first name, for projects that name it. The plugin itself is `symdb_pytest`."""

from __future__ import annotations

import sys
from pathlib import Path

import pytest

import symdb_pytest
from symdb_pytest import Replay, StateFile

__all__ = ["Replay", "StateFile", "pytest_collect_file", "pytest_load_initial_conftests"]


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    """Free the name `tui`, which the project under test may have a use for."""
    if [name for name in sys.modules if name.startswith("tui.")] == [__name__]:
        sys.modules.pop("tui", None)
        del sys.modules[__name__]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if parent.config.pluginmanager.is_registered(symdb_pytest):
        return None  # The file would be collected twice.
    return symdb_pytest.pytest_collect_file(file_path, parent)
