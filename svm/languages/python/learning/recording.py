"""Runs a command with the recorder in each of its Python processes, and files what they logged."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import symdb_recorder
from svm.errors import InputError
from svm.files import write_text
from svm.languages.python.host.files import project_root
from svm.languages.python.host.setups import (
    FOLDER,
    FORMAT_VERSION,
    SETUP_FILE,
    Setup,
    calls_file,
    read_record,
    records_above,
)
from symdb_recorder.hooks import LOGS_VARIABLE, ROOT_VARIABLE

MOST_CALLS = 5
_LARGEST_FUNCTION, _LARGEST_FILE, _LARGEST_FOLDER = 2**16, 2**21, 2**25
_START = """import sys
if sys.version_info >= (3, 9):
    from symdb_recorder.hooks import start
    from symdb_recorder.{module} import {maker}
    start({maker})
"""


class Recording(NamedTuple):
    status: int
    """The command's exit status, as a shell gives it."""
    folder: Path
    functions: int
    calls: int


def root_to_record() -> Path:
    """The folder whose code is the project's."""
    here = Path.cwd().resolve()
    root = project_root(here) or here
    if (earlier := records_above(here)) is not None and Path(earlier).is_relative_to(root):
        return Path(earlier).parent
    return root


def record(command: Sequence[str]) -> Recording:
    root = root_to_record()
    logs = _Logs(root)
    with _ran(command, root, _START.format(module="hooks", maker="sampling")) as (status, entries):
        for entry in entries:
            logs.take(entry)
    return Recording(status, root / FOLDER, *logs.save())


def run_to_crash(command: Sequence[str]) -> tuple[int, list[dict[str, Any]]]:
    """The command's exit status, and a report from each of its processes that crashed. Nothing is kept."""
    start = _START.format(module="watching", maker="watching_for_a_crash")
    with _ran(command, root_to_record(), start) as (status, entries):
        return status, list(entries)


@contextmanager
def _ran(command: Sequence[str], root: Path, start: str) -> Iterator[tuple[int, Iterator[dict[str, Any]]]]:
    """Gives the exit status, and what the processes logged."""
    with tempfile.TemporaryDirectory(prefix="symdb-record-") as scratch:
        shutil.copytree(Path(symdb_recorder.__file__).parent, Path(scratch, "symdb_recorder"))
        Path(scratch, "sitecustomize.py").write_text(start)
        variables = {name: value for name, value in os.environ.items() if name != "SYMDB_ENVIRONMENT"}
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, (scratch, os.environ.get("PYTHONPATH"))))
        status = _run(command, variables | {ROOT_VARIABLE: str(root), LOGS_VARIABLE: scratch})
        yield status, _entries(Path(scratch))


def _run(command: Sequence[str], variables: dict[str, str]) -> int:
    try:
        process = subprocess.Popen(command, env=variables)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    # The terminal sends Ctrl-C to the command too. What was recorded until then is kept.
    earlier = {signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    for number in (signal.SIGTERM, signal.SIGHUP):
        earlier[number] = signal.signal(number, lambda number, _: process.send_signal(number))
    try:
        status = process.wait()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def _entries(folder: Path) -> Iterator[dict[str, Any]]:
    for file in sorted(folder.glob("*.jsonl")):
        with file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # A process that was killed leaves half a line.
                    yield json.loads(line)


class _Logs:
    """What all the processes of one run logged."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._calls: dict[str, dict[str, Any]] = {}
        self._paths: dict[str, None] = {}
        self._environment: dict[str, str] = {}

    def take(self, entry: dict[str, Any]) -> None:
        if "path" in entry and Path(entry["path"]).is_relative_to(self._root):
            self._paths[entry["path"]] = None
        self._environment = entry.get("environment", {}) | self._environment
        if "function" in entry:
            self._calls[entry.pop("call")] = entry
        elif (call := self._calls.get(entry.pop("call", ""))) is not None:
            for question, answer in entry.pop("answers", {}).items():
                known = call.setdefault("answers", {}).setdefault(question, answer)
                if isinstance(known, dict):
                    known.update(answer)
            call.update(entry)

    def save(self) -> tuple[int, int]:
        """Gives the numbers of functions and of calls. A function that did not run keeps its old record."""
        if not self._calls:
            return 0, 0
        by_file: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
        for call in self._calls.values():
            file, _, function = call.pop("function").rpartition("::")
            by_file[file][function].append(call)
        folder = self._root / FOLDER
        _write(folder / ".gitignore", "*\n")
        setup = Setup(tuple(self._paths), tuple(self._environment.items()))
        _write(
            folder / SETUP_FILE,
            json.dumps({"version": FORMAT_VERSION} | setup.to_json(str(self._root)), indent=2),
        )
        share = min(_LARGEST_FOLDER // sum(map(len, by_file.values())), _LARGEST_FUNCTION)
        counts = []
        for file, functions in by_file.items():
            records = {
                name: _record_of(calls, min(share, _LARGEST_FILE // len(functions)))
                for name, calls in functions.items()
            }
            counts += [len(record["calls"]) for record in records.values() if record["calls"]]
            place = calls_file(str(folder), str(self._root / file))
            with suppress(InputError):
                records = read_record(place)["functions"].mapping() | records
            _write(Path(place), json.dumps({"version": FORMAT_VERSION, "functions": records}))
        return len(counts), sum(counts)


def _record_of(calls: list[dict[str, Any]], room: int) -> dict[str, Any]:
    """The most varied calls that fit. Those that returned, or asked the outside world, come first."""
    by_form: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: ("result" not in call, "answers" not in call)):
        alike = by_form[repr([node["_"] for node in call["inputs"].values()]) + str("result" in call)]
        if all(other["inputs"] != call["inputs"] or other["objects"] != call["objects"] for other in alike):
            alike.append(call)
    turns = sorted(
        ((turn, call) for alike in by_form.values() for turn, call in enumerate(alike)),
        key=lambda pair: pair[0],
    )
    kept: list[dict[str, Any]] = []
    for _, call in turns:
        size = len(json.dumps(call))
        if size <= room and len(kept) < MOST_CALLS:
            kept.append(call)
            room -= size
    return {"parameters": list(calls[0]["inputs"]), "calls": kept}


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{file.parent}: cannot be made: {error.strerror}") from None
    write_text(file, text, overwrite=True)
