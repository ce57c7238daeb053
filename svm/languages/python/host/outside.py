"""Finds the globals whose values came from outside as a module was imported, and so are no constants.

The import is watched for reads of the environment and for what the guard refuses. The module's text then
shows reads of the clock and the like, and how all these pass from one global to the next.
"""

from __future__ import annotations

import ast
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from types import FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from svm.languages.python.host.definitions import find_definition
from svm.languages.python.host.files import is_library
from svm.languages.python.host.guard import is_analysed

_SOURCES = (
    (time.time, "the clock"),
    (time.time_ns, "the clock"),
    (time.monotonic, "the clock"),
    (time.perf_counter, "the clock"),
    (time.localtime, "the clock"),
    (time.gmtime, "the clock"),
    (time.strftime, "the clock"),
    (os.getcwd, "the working folder"),
    (inspect.getattr_static(Path, "cwd").__func__, "the working folder"),
)
_CLOCK_METHODS = ("now", "utcnow", "today")
_MUTABLE = (dict, list, set, SimpleNamespace)
_CODE = (FunctionType, ModuleType, type)


class Source(NamedTuple):
    what: str
    """It completes "the value depends on ..."."""
    is_refusal: bool = False
    """Without symdb's guard the value would surely be another one."""


_ENVIRONMENT = Source("the environment")


def _refusal(attempt: str) -> Source:
    return Source(f"an attempt to {attempt}, which symdb refused", is_refusal=True)


class OutsideValues:
    """What one project's imports took from outside."""

    def __init__(self, text_of: Callable[[str], str], module: Callable[[str], ModuleType | None]) -> None:
        self._text_of, self._module = text_of, module
        self._at_lines: dict[str, dict[int, Source]] = {}
        self._unplaced: dict[str, Source] = {}
        self._by_file: dict[str, dict[str, Source]] = {}
        self._of_defaults: dict[FunctionType, Source | None] = {}

    def watch_environment(self, undo: ExitStack) -> None:
        cls: Any = type(os.environ)
        read = cls.__getitem__

        def noting(environment: Any, key: Any) -> Any:
            if not _is_own_setting(key, sys._getframe(1)):
                self._note(_ENVIRONMENT)
            return read(environment, key)

        undo.callback(setattr, cls, "__getitem__", read)
        cls.__getitem__ = noting

    def note_refusal(self, attempt: str) -> None:
        """Note what the audit hook is refusing just now."""
        self._note(_refusal(attempt))

    def note_kernel_refusal(self, attempt: str, files: list[str]) -> None:
        """Note what the kernel refused while these modules were imported. Where, it cannot say."""
        self._unplaced.update(dict.fromkeys(files, _refusal(attempt)))

    def _note(self, source: Source) -> None:
        """Blame the top-level line that is running, unless it only imports a library that does this."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if frame is not None and is_analysed(frame):
            lines = self._at_lines.setdefault(frame.f_code.co_filename, {})
            if source.is_refusal or frame.f_lineno not in lines:
                lines[frame.f_lineno] = source

    def source_of(self, scope: dict[str, Any], name: str) -> Source | None:
        """Where a global of the project's got its value from, if from outside."""
        file = scope.get("__file__")
        if type(file) is not str:
            return None
        if file not in self._by_file:
            self._by_file[file] = {}  # Modules may import each other, so it is filled in place.
            if file.endswith(".py") and not is_library(file):
                self._trace(file, scope)
        return self._by_file[file].get(name)

    def source_of_defaults(self, function: FunctionType) -> Source | None:
        if function not in self._of_defaults:
            nodes = self._nodes_of(function)
            at_once = list(_run_at_once(nodes[0])) if nodes else []
            self._of_defaults[function] = next(self._sources_read(at_once, function.__globals__, set()), None)
        return self._of_defaults[function]

    def _trace(self, file: str, scope: dict[str, Any]) -> None:
        try:
            statements = ast.parse(self._text_of(file)).body
        except (SyntaxError, ValueError, RecursionError):
            return
        found = self._by_file[file]
        for statement in statements:
            if isinstance(statement, ast.ImportFrom):
                found.update(self._imported(statement, scope))
            elif not _is_script_part(statement) and (source := self._source(statement, file, scope)):
                found.update(dict.fromkeys(self._changed_through(statement, scope), source))

    def _changed_through(self, statement: ast.stmt, scope: dict[str, Any]) -> Iterator[str]:
        """The globals that a statement changes, itself or in the module's functions that it calls."""
        nodes, seen = list(_run_at_once(statement)), set[object]()
        yield from _changed_by(nodes, scope)
        while nodes:
            call = nodes.pop()
            function = _resolved(call.func, scope) if isinstance(call, ast.Call) else None
            if type(function) is FunctionType and function.__globals__ is scope and function not in seen:
                seen.add(function)
                body = self._nodes_of(function)
                yield from set(_changed_by(body[1:], scope)) - set(function.__code__.co_varnames)
                nodes += body

    def _imported(self, statement: ast.ImportFrom, scope: dict[str, Any]) -> Iterator[tuple[str, Source]]:
        parts = str(scope.get("__package__") or "").split(".")
        package = parts[: len(parts) - statement.level + 1] if statement.level else []
        module = self._module(".".join(filter(None, [*package, statement.module])))
        theirs = getattr(module, "__dict__", {})
        for alias in statement.names:
            for name in list(theirs) if alias.name == "*" else [alias.name]:
                if source := self.source_of(theirs, name):
                    yield alias.asname or name, source

    def _source(self, statement: ast.stmt, file: str, scope: dict[str, Any]) -> Source | None:
        lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        sources = [source for line, source in self._at_lines.get(file, {}).items() if line in lines]
        nodes = list(_run_at_once(statement))
        may_swallow = isinstance(statement, ast.Try | ast.With) and any(type(n) is ast.Call for n in nodes)
        if may_swallow and file in self._unplaced:
            sources.append(self._unplaced[file])
        sources += self._sources_read(nodes, scope, set())
        return max(sources, key=lambda source: source.is_refusal, default=None)

    def _sources_read(
        self, nodes: list[ast.AST], scope: dict[str, Any], seen: set[object]
    ) -> Iterator[Source]:
        """What these nodes read from outside, themselves or in the project's functions that they call."""
        for node in nodes:
            source = None
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                source = self.source_of(scope, node.id) or _known_source(scope.get(node.id))
            elif isinstance(node, ast.Attribute):
                owner = _resolved(node.value, scope)
                if owner is sys and node.attr == "argv":
                    source = Source("the command line")
                elif isinstance(owner, ModuleType):
                    source = self.source_of(vars(owner), node.attr)
                source = source or _known_source(_resolved(node, scope))
            elif isinstance(node, ast.Call):
                called = _resolved(node.func, scope)
                function = vars(called).get("__init__") if isinstance(called, type) else called
                if type(function) is FunctionType and function not in seen:
                    seen.add(function)
                    yield from self._sources_read(self._nodes_of(function), function.__globals__, seen)
            if source is not None:
                yield source

    def _nodes_of(self, function: FunctionType) -> list[ast.AST]:
        is_ours = not is_library(function.__code__.co_filename) and "<" not in function.__code__.co_filename
        definition = find_definition(function, self._text_of) if is_ours else None
        return [] if definition is None else list(ast.walk(definition.node))


def _is_own_setting(variable: object, reader: FrameType) -> bool:
    """Whether a library reads a variable that bears its name, as pydantic does for each model's class."""
    while reader.f_back is not None and reader.f_globals.get("__name__") in (
        "os",
        "_collections_abc",
        "collections.abc",
    ):
        reader = reader.f_back
    library = str(reader.f_globals.get("__name__")).partition(".")[0]
    return not is_analysed(reader) and str(variable).lower().startswith(f"{library}_")


def _known_source(value: object) -> Source | None:
    if type(value) is ModuleType:  # Asking a module for an attribute may run its `__getattr__`.
        return None
    owner = getattr(value, "__self__", None) if type(value).__module__ == "builtins" else None
    if isinstance(owner, type) and owner.__module__ == "datetime":
        return Source("the clock") if getattr(value, "__name__", "") in _CLOCK_METHODS else None
    function = getattr(value, "__func__", value) if owner is not None else value
    return next((Source(what) for known, what in _SOURCES if function is known), None)


def _resolved(node: ast.expr, scope: dict[str, Any]) -> Any:
    """What a dotted name stands for, found without running the program's code, or `None`."""
    if isinstance(node, ast.Name):
        return scope.get(node.id)
    if not isinstance(node, ast.Attribute):
        return None
    owner = _resolved(node.value, scope)
    if isinstance(owner, ModuleType):
        return vars(owner).get(node.attr)
    is_library_class = type(owner) is type and owner.__module__.partition(".")[0] in ("datetime", "pathlib")
    return getattr(owner, node.attr, None) if is_library_class else None


def _is_script_part(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a statement, without the bodies of the functions that it only defines.

    A method's defaults are left out too, since they bear only on the calls that use them.
    """
    yield node
    children: Any = ast.iter_child_nodes(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        children = [node.args]
    elif isinstance(node, ast.ClassDef):
        children = [each for each in children if not isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)]
    for child in children:
        yield from _run_at_once(child)


def _changed_by(nodes: list[ast.AST], scope: dict[str, Any]) -> Iterator[str]:
    """The names that these nodes bind, and all the names of the global objects that they may fill."""
    for node in nodes:
        filled: list[ast.expr] = []
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Subscript(whole, ctx=ast.Store()) | ast.Attribute(whole, ctx=ast.Store()):
                filled = [whole]
            case ast.Expr(ast.Call(function, arguments, keywords)):  # It is called for what it changes.
                receivers = [function.value] if isinstance(function, ast.Attribute) else []
                filled = [*receivers, *arguments, *(each.value for each in keywords)]
        for first in map(_first_name, filled):
            if first == "globals":
                yield from (each for each, value in scope.items() if not isinstance(value, _CODE))
            elif first is not None and first in scope and _can_be_filled(scope[first]):
                yield from (each for each, value in scope.items() if value is scope[first])


def _first_name(node: ast.expr) -> str | None:
    """Such as `a` for `a.b[0]`, and `globals` for a call of that."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Call) and ast.unparse(node) == "globals()":
        return "globals"
    return node.id if isinstance(node, ast.Name) else None


def _can_be_filled(value: object) -> bool:
    """A library's own objects are left out. Many, such as loggers, hold settings that seldom matter."""
    cls = value if isinstance(value, type) else type(value)
    if isinstance(value, _MUTABLE) or cls.__module__ not in sys.modules:  # The project's may be put away.
        return True
    file = vars(sys.modules[cls.__module__]).get("__file__")
    return type(file) is str and not is_library(file)
