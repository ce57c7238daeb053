"""Puts the recorder into a Python process as it starts."""

from __future__ import annotations

import builtins
import functools
import importlib
import os
import re
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from symdb_recorder import marking
from symdb_recorder.answers import WATCHED, Answers
from symdb_recorder.calls import Calls
from symdb_recorder.secrets import harmless

ROOT_VARIABLE, LOGS_VARIABLE = "SYMDB_RECORD_ROOT", "SYMDB_RECORD_LOGS"
_OUTSIDE = "<outside>"
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$")
_NOT_THE_PROJECTS = re.compile(r"(^|/)(site-packages|dist-packages|node_modules|\.[^/]+)/")
_OF_TEST_RUNNERS = ("PYTEST_", "COV", "SYMDB_", "PYTHON", "PY_")


def _is_nameable(module: str) -> bool:
    """A mock or a test's own class says nothing of what callers give."""
    last = module.rpartition(".")[2]
    return last not in ("mock", "__main__") and not _TEST_FILE.search(f"{last}.py")


class Recorder:
    def __init__(self, root: str, calls: Calls) -> None:
        self._root = os.path.join(root, "")
        self._calls = calls
        self._answers = Answers(self._calls, lambda file: self._label(file) is not None)
        self._variables = dict(os.environ)
        self._label = functools.lru_cache(maxsize=None)(self._find_label)

    def _find_label(self, file: str) -> str | None:
        """The path from the root, if the file holds the project's own code."""
        path = os.path.realpath(file)
        label = path[len(self._root) :]
        is_own = (
            path.startswith(self._root)
            and path.endswith(".py")
            and not path.startswith(os.path.dirname(os.__file__))
        )
        return (
            label if is_own and not _NOT_THE_PROJECTS.search(label) and not _TEST_FILE.search(label) else None
        )

    def install(self) -> None:
        vars(builtins).update(
            {
                marking.SEEN_ENOUGH: self._calls.seen_enough,
                marking.ON_CALL: self._on_call,
                marking.ON_RETURN: self._on_return,
            }
        )
        loader: Any = SourceFileLoader
        environ: Any = type(os.environ)
        get_code, read = loader.get_code, environ.__getitem__

        def read_variable(mapping: Any, name: Any) -> Any:
            value = read(mapping, name)
            if type(value) is str:
                self._answers.on_variable(name, value)
            return value

        # A module whose marked code cannot be made gets its own, and so any error is Python's own too.
        loader.get_code = lambda loader, name: self._code_for(loader, name) or get_code(loader, name)
        environ.__getitem__ = read_variable
        sys.addaudithook(self._on_event)

    def _code_for(self, loader: SourceFileLoader, module: str) -> CodeType | None:
        return self._code(module, loader.path)

    def _code(self, module: str, file: str) -> CodeType | None:
        label = _OUTSIDE + module if module in WATCHED else self._label(file)
        if label is None or self._calls.is_busy:
            return None
        with self._calls.working():
            if module not in WATCHED:
                self._note_setup(module, file)
            with open(file, "rb") as source:
                return marking.marked_code(source.read(), file, label, WATCHED.get(module))
        return None

    def _note_setup(self, module: str, file: str) -> None:
        """Where the module was found, and the variables that were set for its import."""
        folder = os.path.realpath(file)
        for _ in range(module.count(".") + 1 + file.endswith("__init__.py")):
            folder = os.path.dirname(folder)
        variables = {} if "PYTEST_CURRENT_TEST" in os.environ else dict(os.environ)
        changed = {
            name: harmless(name, value)
            for name, value in variables.items()
            if (value != self._variables.get(name) or name.endswith("SETTINGS_MODULE"))
            and not name.startswith(_OF_TEST_RUNNERS)
        }
        self._calls.log({"path": folder, "environment": changed})

    def _on_call(self, key: str, names: str, *values: Any) -> None:
        if not key.startswith(_OUTSIDE):
            self._calls.on_call(key, sys._getframe(1), names, values)

    def _on_return(self, key: str, result: Any = None) -> Any:
        if key.startswith(_OUTSIDE):
            self._answers.on_result(key[len(_OUTSIDE) :], result)
        else:
            self._calls.on_return(sys._getframe(1), result)
        return result

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            self._answers.on_open(args[0], args[1])
        elif event == "cpython.run_file" and not sys.flags.inspect:
            self._run_script(args[0])

    def _run_script(self, file: str) -> None:
        """A script has no loader, so its marked code is run from here, in the interpreter's stead."""
        code = self._code("__main__", file)
        if code is None:
            return
        scope = vars(sys.modules["__main__"])
        scope.update(__file__=file, __cached__=None, __loader__=SourceFileLoader("__main__", file))
        try:
            exec(code, scope)
        except Exception as error:
            # The interpreter would show this frame too, at the head of the traceback.
            traceback = error.__traceback__ and error.__traceback__.tb_next
            sys.audit("sys.excepthook", sys.excepthook, type(error), error, traceback)
            sys.excepthook(type(error), error.with_traceback(traceback), traceback)
            sys.exit(1)
        sys.exit()


def sampling(root: str, logs: str) -> Recorder:
    return Recorder(root, Calls(logs, _is_nameable))


def start(make: Callable[[str, str], Recorder] = sampling) -> None:
    """Called as `sitecustomize`, and then runs the one that it hides."""
    home = os.path.dirname(os.path.dirname(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != home]
    if ROOT_VARIABLE in os.environ and LOGS_VARIABLE in os.environ:
        make(os.environ[ROOT_VARIABLE], os.environ[LOGS_VARIABLE]).install()
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if error.name != "sitecustomize":
            raise
