"""Remembers how the running calls began, so that the debugger can start on one once something has failed.

A traceback has only the variables as they were at the end. docs/starting.md says which call is chosen.
"""

from __future__ import annotations

import gc
import json
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from time import perf_counter, time
from traceback import walk_tb
from types import CodeType, FrameType, FunctionType
from typing import Any

from symdb_recorder.arguments import ROOMY_LIMITS, Arguments
from symdb_recorder.calls import Calls, Open
from symdb_recorder.hooks import Recorder
from symdb_recorder.values import SAMPLE_LIMITS

_DEEPEST_KEPT, _MOST_LOOKS = 4, 50
_SHARE_OF_TIME = 0.1
_TEST_FOLDER = re.compile(r"(^|/)tests?/")
_EXPLAINING_A_FAILURE = ("_pytest.assertion", "_pytest._io", "_pytest._code", "unittest.util")
_INCIDENTAL = re.compile(
    r"__(new|init|post_init|eq|ne|hash|repr|len|bool|iter|next|exit|getattr|getattribute|setattr)__"
)
"""Methods that a test calls on the way to checking the result of another call."""


class Begun(Open):
    def __init__(self, key: str, frame: FrameType, caller: Begun | None) -> None:
        self.key, self.code = key, frame.f_code
        self.is_in_script = frame.f_globals.get("__name__") == "__main__"
        self.depth: int = 0 if caller is None else caller.depth + 1
        # A script may not be importable, so the first call that leaves it is needed as much as its own.
        self.is_outermost = caller is None or (caller.is_in_script and not self.is_in_script)
        self.data: dict[str, Any] | None = None
        """The call as a record has it, if it was kept."""


class _Allowance:
    """Time for copying arguments: some seconds, and a share of those that pass."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._since, self.spent = seconds, perf_counter(), 0.0

    def is_left(self) -> bool:
        return self.spent < self._seconds + _SHARE_OF_TIME * (perf_counter() - self._since)


class RunningCalls(Calls):
    """Keeps every outermost call in memory, and the calls just below them while that costs little."""

    limits = ROOMY_LIMITS

    def __init__(self, folder: str) -> None:
        super().__init__(folder, lambda module: module.rpartition(".")[2] != "mock")
        self.environment: dict[str, str] = {}
        self._for_inner = _Allowance(0.5)
        self.forget()

    def forget(self) -> None:
        self._look_again()
        self._begun: dict[int, Begun] = {}
        self._outermost_keys: set[str] = set()
        self._last: dict[bool, Begun] = {}
        """The last outermost call that is incidental, and the last that is not."""
        self._for_outermost = _Allowance(0.05)

    def _look_again(self) -> None:
        self.seen_enough.clear()
        self._looks.clear()

    def _count(self, call: Begun) -> None:
        """A function that is called often from within stops reporting, until the next outermost call."""
        if call.is_outermost:
            self._look_again()
            self._outermost_keys.add(call.key)
            return
        self._looks[call.key] += 1
        if self._looks[call.key] > _MOST_LOOKS and call.key not in self._outermost_keys:
            self.seen_enough.add(call.key)
            # A later call may get the frame of an earlier one, and must not be taken for it.
            self._begun = {at: each for at, each in list(self._begun.items()) if each.key != call.key}

    def log(self, entry: dict[str, Any]) -> None:
        self.environment = {**entry.get("environment", {}), **self.environment}

    def write(self, entry: dict[str, Any]) -> None:
        super().log(entry)

    def note(self, call: Any, answers: dict[str, Any]) -> None:
        for question, answer in answers.items():
            known = call.data["answers"].setdefault(question, answer)
            if isinstance(known, dict):
                call.data["answers"][question] = {**answer, **known}

    def name_of_file(self, call: Open, name: str) -> str:
        return repr(name)

    def _call_in(self, frame: FrameType) -> Begun | None:
        call = self._begun.get(id(frame))
        return call if call is not None and call.code is frame.f_code else None

    def open_calls(self) -> list[Open]:
        calls = map(self._call_in, _outwards(sys._getframe()))
        return [call for call in calls if call is not None and call.data is not None]

    def on_call(self, key: str, frame: FrameType, names: str, values: tuple[Any, ...]) -> None:
        caller, above = None, frame.f_back
        while above is not None and (caller := self._call_in(above)) is None:
            above = above.f_back
        call = self._begun[id(frame)] = Begun(key, frame, caller)
        self._count(call)
        if self.is_busy or not (call.is_outermost or call.depth < _DEEPEST_KEPT):
            return
        allowance = self._for_outermost if call.is_outermost else self._for_inner
        has_time, start = allowance.is_left(), perf_counter()
        if not (has_time or call.is_outermost) or (caller is None and _is_explaining(frame)):
            return
        with self.working():
            limits = ROOMY_LIMITS if has_time else SAMPLE_LIMITS
            encoder = Arguments(self._secrets(), self._is_nameable, limits, frame.f_globals)
            call.data = {
                "file": frame.f_code.co_filename,
                "function": key.rpartition("::")[2],
                "inputs": {name: encoder.encode(values[at]) for at, name in enumerate(names.split())},
                "objects": encoder.objects,
                "is_altered": encoder.is_altered,
                "answers": {},
                "time": time(),
            }
            if caller is None:
                self._last[_INCIDENTAL.fullmatch(frame.f_code.co_name) is not None] = call
        allowance.spent += perf_counter() - start

    def on_return(self, frame: FrameType, result: Any) -> None:
        call = self._call_in(frame)  # It stays, since a `finally` may yet raise.
        if call is not None and call.is_outermost:
            self._look_again()
        if call is not None and call.data is not None and call.depth == 0 and not self.is_busy:
            with self.working():
                encoder = Arguments(self._secrets(), self._is_nameable, SAMPLE_LIMITS, {})
                value = {"value": encoder.encode(result), "objects": encoder.objects}
                call.data["result"] = {**value, "is_altered": encoder.is_altered}

    def behind(self, error: BaseException, or_last_call: bool) -> list[dict[str, Any]]:
        """The kept calls that the error escaped from, outermost first, or else the last call."""
        passed = list(walk_tb(error.__traceback__))
        raised = {
            "kind": type(error).__name__,
            "lines": list({(frame.f_code.co_filename, line): None for frame, line in passed}),
        }
        calls = (self._call_in(frame) for frame, _ in passed)
        escaped = [{**call.data, "raised": raised} for call in calls if call and call.data]
        last = self._last.get(False) or self._last.get(True)
        return escaped or ([last.data] if or_last_call and last and last.data else [])


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_explaining(frame: FrameType) -> bool:
    """Whether the test runner made the call, as it words a failure."""
    for above in _outwards(frame):
        module = str(above.f_globals.get("__name__"))
        if above.f_code.co_name == "<module>":
            break  # The code that explains also imports the tests.
        if module.startswith(("_pytest.", "unittest.")):
            return module.startswith(_EXPLAINING_A_FAILURE)
    return False


class Watcher(Recorder):
    def __init__(self, root: str, logs: str = "") -> None:
        self._running = RunningCalls(logs)
        super().__init__(root, self._running)
        self.forget = self._running.forget

    def _find_label(self, file: str) -> str | None:
        label = super()._find_label(file)
        return None if label is None or _TEST_FOLDER.search(label) else label

    def _code_for(self, loader: SourceFileLoader, module: str) -> CodeType | None:
        """Another loader may rewrite the code, as a type checker's does, and a test may depend on that."""
        return super()._code_for(loader, module) if type(loader) is SourceFileLoader else None

    def mark_what_is_imported(self) -> None:
        marked: dict[tuple[str, str, int], CodeType] = {}
        for name, module in list(sys.modules.items()):
            # Reading an attribute in the usual way would load a lazy module.
            loader = (
                object.__getattribute__(module, "__dict__").get("__loader__") if _is_module(module) else None
            )
            pending = [self._code_for(loader, name)] if type(loader) is SourceFileLoader else []
            for code in pending:
                if type(code) is CodeType:
                    marked[_place_of(code)] = code
                    pending += code.co_consts
        for function in gc.get_objects():
            if type(function) is FunctionType and function.__name__ != "<lambda>":
                code = marked.get(_place_of(function.__code__))
                if code is not None and code.co_freevars == function.__code__.co_freevars:
                    function.__code__ = code

    def report(self, title: str, error: BaseException, or_last_call: bool) -> str:
        """What `svm/languages/python/starting/calls.py` reads, as JSON."""
        report: dict[str, Any] = {"title": title, "root": self._root, "calls": []}
        with self._running.working():  # A test may have patched anything.
            report = self._report(title, error, or_last_call)
        return _dumps(report)

    def _report(self, title: str, error: BaseException, or_last_call: bool) -> dict[str, Any]:
        folders = dict.fromkeys(map(os.path.realpath, sys.path))
        script = getattr(sys.modules.get("__main__"), "__file__", None)
        return {
            "title": title,
            "root": self._root,
            "calls": self._running.behind(error, or_last_call),
            "time": time(),
            "python": sys.executable,
            "folder": os.getcwd(),
            "arguments": [self._running.encoder().text(word) for word in sys.argv[1:]],
            "script": script and os.path.abspath(script),
            "setup": {
                "paths": [each for each in folders if Recorder._find_label(self, f"{each}/module.py")],
                "environment": self._running.environment,
            },
        }


class _CrashWatcher(Watcher):
    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        # The interpreter announces this even if the program has a hook of its own.
        if event == "sys.excepthook" and isinstance(args[2], Exception):
            with self._running.working():
                error = args[2].with_traceback(args[3])
                self._running.write(self._report("the crash", error, or_last_call=False))
        super()._on_event(event, args)


_dumps = json.JSONEncoder().encode


def _is_module(value: object) -> bool:
    return issubclass(type(value), type(sys))


def _place_of(code: CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_name, code.co_firstlineno


def watching_for_a_crash(root: str, logs: str) -> Recorder:
    return _CrashWatcher(root, logs)


def watch_from_now(root: str) -> Watcher:
    """For the pytest plugin, which starts when `conftest.py` has already imported some of the project."""
    watcher = Watcher(root)
    watcher.install()
    watcher.mark_what_is_imported()
    return watcher
