"""Python's values as the debugger and the reports show them."""

from __future__ import annotations

import re
from enum import Enum
from itertools import islice
from types import BuiltinFunctionType, CellType, FunctionType, MethodDescriptorType, MethodType, ModuleType

from svm.ir.function import UNSET
from svm.languages.python.host.importer import Loaded
from svm.languages.python.runtime.generators import is_stand_in
from svm.languages.python.values.base import ADOPTED, MISSING, Symbolic, fields_of, type_of
from svm.languages.python.values.effects import shown_texts
from svm.languages.python.values.host_attributes import WRITTEN
from svm.languages.python.values.instances import host_text, is_stand_in_class
from svm.languages.python.values.shapes import Lazy
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.views import View
from svm.machine.display import Display
from svm.machine.state import ExecutionState, Outcome
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import Term, TooLargeError, Value

_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}(?=[>;,])")
_PLUMBING = re.compile(
    r"__import__\('importlib'\)\.import_module\('([\w.]+)'\)|__import__\('(\w+)'\)|\bstand_ins\."
)
_MAX_SHOWN = 400
_MOST_PIECES, _MOST_PRINTED = 200, 2_000
_MODULES_OF_VALUES = ("builtins", "datetime", "decimal", "fractions")
_CODE = (type, ModuleType, FunctionType, MethodType, BuiltinFunctionType, MethodDescriptorType, CellType)


class PythonDisplay(Display):
    lexer = "python"
    syntax = SYNTAX

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    def result(self, state: ExecutionState, value: Value, model: Model) -> str:
        return host_text(View(state.memory, model.evaluate).concrete(value))

    def source(self, file: str) -> str:
        return self._loaded.world.text_of(file)

    def columns(self, line: str, start: int, end: int | None) -> str:
        """Python counts columns in bytes."""
        return line.encode("utf-8", "replace")[start:end].decode("utf-8", "replace")

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        """The module's globals that this path has written or used as containers."""
        scope = vars(self._loaded.module)
        used = {name: value for name, value in scope.items() if state.memory.get(ADOPTED[id(value)])}
        writes = state.memory.get(WRITTEN).get(id(scope))
        written = {} if writes is None else writes.values
        return [(name, value) for name, value in {**used, **written}.items() if value is not MISSING]

    def describe(self, state: ExecutionState, value: Value) -> str:
        return _shortened(view_of(state).describe(value))

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        try:
            return _shortened(host_text(View(state.memory, model.evaluate).concrete(value)))
        except (TooLargeError, RecursionError):
            return "<too large to show>"

    def readable(self, code: str) -> str:
        return _PLUMBING.sub(lambda found: found[1] or found[2] or "", code)

    def message(self, state: ExecutionState, outcome: Outcome, model: Model) -> str:
        if type(outcome.value) is not Ref or outcome.kind != outcome.value.type.__name__:
            return outcome.message
        try:
            args = View(state.memory, model.evaluate).concrete(
                fields_of(state.memory, outcome.value).get("args", ())
            )
        except (TooLargeError, RecursionError):
            return outcome.message
        is_text = len(args) == 1 and type(args[0]) is str and not issubclass(outcome.value.type, KeyError)
        return _shortened(args[0] if is_text else ", ".join(map(host_text, args)))

    def is_data(self, state: ExecutionState, value: Value) -> bool:
        if value is UNSET or type(value) is Lazy:
            return value is not UNSET
        cls = type_of(value)
        # Other host objects are the same on every path, and some, such as os.environ, must not be printed.
        is_the_paths = isinstance(value, Term | Ref | Symbolic)
        is_value = cls.__module__ in _MODULES_OF_VALUES or issubclass(cls, Enum)
        return (is_the_paths or is_value) and not issubclass(cls, _CODE) and not is_stand_in_class(cls)

    def kind(self, state: ExecutionState, value: Value, model: Model) -> str:
        reference = view_of(state).resolve(value, under_model=False)
        return "iterator" if is_stand_in(state, reference) else str(reference.type.__name__)

    def printed(self, state: ExecutionState, model: Model) -> str:
        view, pieces = View(state.memory, model.evaluate), []
        try:
            pieces += [view.concrete(each) for each in islice(shown_texts(state.memory), _MOST_PIECES)]
        except TooLargeError:
            pieces.append("…")
        return "".join(each if type(each) is str else host_text(each) for each in reversed(pieces))[
            -_MOST_PRINTED:
        ]

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        return view_of(state).children(value)

    def identity(self, state: ExecutionState, value: Value) -> Value:
        value = view_of(state).resolve(value, under_model=False)
        return value if type(value) is Ref else None


def view_of(state: ExecutionState) -> View:
    return View(state.memory, state.path.model.evaluate, state.known)


def _shortened(text: str) -> str:
    text = _ADDRESS.sub("", text)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}… ({len(text):,} characters)"
