"""Collects `*.state.json` files as regression tests: one passes only if `symdb replay` exits with 0.

With `--symdb`, it also opens the debugger on the call behind each failing test.

This runs inside other projects' pytest, from version 6 and Python 3.7 on, and a copy of it works where symdb
is not installed. So it imports only pytest and the standard library, and each replay has its own process.
Only `--symdb` loads symdb's recorder, from where the `symdb` command says it is.
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

_OUR_SECTION = re.compile(rb'"symdb"\s*:\s*\{\s*"version"\s*:\s*\d')
_OUR_KEYS = {"version", "program", "trail", "witness"}


class EntryPoint:
    """What an installed symdb gives pytest, which refuses a module that is also named by `-p`."""

    @staticmethod
    def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
        if not pluginmanager.is_registered(sys.modules[__name__]):
            pluginmanager.register(sys.modules[__name__], __name__)

    @staticmethod
    def pytest_configure(config: pytest.Config) -> None:
        EntryPoint.pytest_addoption(config.pluginmanager)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("general").addoption(
        "--symdb", action="store_true", help="Open symdb's debugger on the call behind each failing test"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("symdb", False):
        if config.getoption("dist", "no") != "no" and config.getoption("tx", None):
            raise pytest.UsageError("--symdb cannot open a debugger from xdist's workers; add -n 0")
        config.pluginmanager.register(Debugging(config), "symdb-debugging")


if hasattr(pytest, "version_tuple"):  # This came with pytest 7, as did `pathlib` paths.

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return StateFile.from_parent(parent, path=file_path) if _is_our_state(file_path) else None

else:

    def pytest_collect_file(path: Any, parent: pytest.Collector) -> pytest.Collector | None:  # type: ignore[misc]
        return StateFile.from_parent(parent, fspath=path) if _is_our_state(Path(path)) else None


def _is_our_state(file: Path) -> bool:
    if not file.name.lower().endswith(".state.json"):
        return False
    try:
        data = file.read_bytes()
    except OSError:
        return False
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        # A damaged state of ours must fail, and not vanish from the run. It may be in UTF-16.
        return _OUR_SECTION.search(data.replace(b"\0", b"")) is not None
    section = document.get("symdb") if isinstance(document, dict) else None
    if not isinstance(section, dict):
        return False
    # A later format may have other keys, but it has a version, and Micro-SVM's heap beside it.
    return len(section.keys() & _OUR_KEYS) > 1 or ("version" in section and "all-objects" in document)


def _symdb_command() -> list[str]:
    """The symdb that SYMDB_COMMAND names, else the one installed with this file, else the one on PATH."""
    if os.environ.get("SYMDB_COMMAND"):
        return shlex.split(os.environ["SYMDB_COMMAND"])
    starter = Path(__file__).with_name("symdb_start.py")
    return [sys.executable, "-P", str(starter), "tui"] if starter.is_file() else ["symdb"]


class StateFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Replay.from_parent(self, name="replay")


class Replay(pytest.Item):
    @property
    def _file(self) -> Path:
        return Path(getattr(self, "path", None) or self.fspath)

    def runtest(self) -> None:
        command = [*_symdb_command(), "replay", "--json", "--python", sys.executable, str(self._file)]
        try:
            done = subprocess.run(
                command, capture_output=True, encoding="utf-8", errors="replace", check=False
            )
        except OSError as error:
            lines = [f"cannot run {command[0]}: {error.strerror}; put it on PATH, or set SYMDB_COMMAND"]
        else:
            if done.returncode == 0:
                _skip_if_unfinished(json.loads(done.stdout)["results"][0])
                return
            lines = self._account(done)
        pytest.fail("\n".join(_printable(line) for line in lines if line), pytrace=False)

    def _account(self, done: subprocess.CompletedProcess[str]) -> list[str]:
        """Why the replay did not pass."""
        try:
            result = json.loads(done.stdout)["results"][0]
        except (ValueError, LookupError):
            return done.stderr.splitlines() or [f"the replay was stopped, with status {done.returncode}"]
        lines = [result["detail"]]
        if result["outcome"] == "failed":
            path = result["path"]
            lines += [path["message"], *([path["call"]] if path["call"] else path["setup"])]
        return [*lines, f"To step through it: symdb {self._file}"]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self._file, 0, f"replay of {self._file.name}"


def _skip_if_unfinished(result: dict[str, Any]) -> None:
    if result["outcome"] == "cut" and result["status"] == "changed":
        pytest.skip(_printable(f"the replay did not end: {result['detail']}"))


class Debugging:
    """`--symdb`. The debugger opens once a test's fixtures are gone, since they may patch anything."""

    def __init__(self, config: pytest.Config) -> None:
        if sys.version_info < (3, 9):  # noqa: UP036 (this file runs on older Pythons than symdb does)
            raise pytest.UsageError("--symdb needs Python 3.9 or later")
        self._plugins = config.pluginmanager
        self._command = [*_symdb_command(), "for_pytest"]
        self._folder, self._variables = os.getcwd(), dict(os.environ)
        self._failures: list[tuple[Any, str]] = []
        self._watcher = self._start_watching()

    def _start_watching(self) -> Any:
        try:
            places = json.loads(subprocess.check_output(self._command, stdin=subprocess.DEVNULL))
        except (OSError, subprocess.CalledProcessError, ValueError) as error:
            raise pytest.UsageError(
                f"--symdb cannot run {self._command[0]}: {error}; put symdb on PATH, or set SYMDB_COMMAND"
            ) from None
        spec: Any = importlib.util.spec_from_file_location("symdb_recorder", places["recorder"])
        if spec.name not in sys.modules:
            sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[spec.name])
        return importlib.import_module("symdb_recorder.watching").watch_from_now(places["root"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        self._watcher.forget()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_collectstart = pytest_runtest_call

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: pytest.TestReport) -> None:
        if call.excinfo is not None and report.failed:
            error = call.excinfo.value
            calls = self._watcher.report(report.nodeid, error, or_last_call=call.when == "call")
            self._failures.append((report, calls))

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logfinish(self) -> None:
        capture: Any = self._plugins.get_plugin("capturemanager")
        while self._failures:
            if capture is not None:
                capture.suspend_global_capture(in_=True)
            try:
                self._debug(*self._failures.pop(0))
            finally:
                if capture is not None:  # Between tests, pytest holds back only the standard input.
                    capture.resume_global_capture()
                    capture.suspend_global_capture()

    pytest_collection_finish = pytest_runtest_logfinish

    def _debug(self, report: pytest.TestReport, calls: str) -> None:
        reporter: Any = self._plugins.get_plugin("terminalreporter")
        if reporter is not None:
            reporter.write_line("")
            reporter.write_sep(">", f"symdb: {_printable(report.nodeid)}")
            for line in report.longreprtext.splitlines():
                if line.startswith("E "):
                    reporter.write_line(_printable(line), red=True)
        sys.stdout.flush()
        with tempfile.TemporaryDirectory(prefix="symdb-") as folder:
            file = Path(folder, "calls.json")
            file.write_text(calls, encoding="utf-8")
            subprocess.run([*self._command, str(file)], cwd=self._folder, env=self._variables, check=False)


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
