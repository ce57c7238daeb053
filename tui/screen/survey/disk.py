"""Looks at the project's files. A large project makes that slow, so it happens on a thread."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Generic, TypeAlias, TypeVar

from serialization.state_summary import StateSummary, summarise
from svm.batch.targets import PROGRAM_SUFFIXES, file_of, files_under
from svm.errors import InputError
from svm.files import STATE_SUFFIX

Found = TypeVar("Found")
Stamps: TypeAlias = dict[str, tuple[int, int]]
"""The time of each file's last change, and its size."""


class Errand(Generic[Found]):
    """Work that runs on a thread when it is asked for, unless it is still running."""

    def __init__(self, work: Callable[[], Found]) -> None:
        self._work = work
        self._thread: threading.Thread | None = None
        self._found: list[Found] = []

    def start(self) -> None:
        if self._thread is None or not self._thread.is_alive():
            self._thread = threading.Thread(target=lambda: self._found.append(self._work()), daemon=True)
            self._thread.start()

    def take(self) -> Found | None:
        return self._found.pop(0) if self._found else None


def real_file(location: str) -> str:
    return os.path.realpath(file_of(location))


def stamps(folders: Sequence[str], locations: Iterable[str]) -> Stamps:
    """Stamp the program files in the folders, and those of the other locations."""
    files = {file for folder in folders for file in files_under(folder, PROGRAM_SUFFIXES)}
    found = {}
    for file in files.union(map(file_of, locations)):
        with suppress(OSError):
            status = os.stat(file)
            found[file] = status.st_mtime_ns, status.st_size
    return found


def saved_states(folders: Sequence[str], locations: Iterable[str]) -> list[StateSummary]:
    """The states in the folders, and those of the locations' programs that are under the working folder."""
    programs = {real_file(location) for location in locations}
    found: dict[str, StateSummary] = {}
    for folder in dict.fromkeys([*folders, os.curdir]):
        for file in files_under(folder, (STATE_SUFFIX,)):
            with suppress(InputError):
                state = summarise(file)
                if folder in folders or real_file(state.target.location) in programs:
                    found.setdefault(os.path.realpath(file), state)
    return list(found.values())
