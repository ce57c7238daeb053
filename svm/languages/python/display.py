"""Python's values as the debugger and the reports show them."""

from __future__ import annotations

from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.base import ADOPTED, MISSING
from svm.languages.python.values.host_attributes import WRITTEN
from svm.languages.python.values.instances import host_text
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.views import View
from svm.machine.display import Display
from svm.machine.state import ExecutionState
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import TooLargeError, Value

_MAX_SHOWN = 400


class PythonDisplay(Display):
    lexer = "python"
    syntax = SYNTAX

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    def result(self, state: ExecutionState, value: Value, model: Model) -> str:
        return host_text(View(state.memory, model.evaluate).concrete(value))

    def source(self, file: str) -> str:
        return self._loaded.world.text_of(file)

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

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        return view_of(state).children(value)

    def identity(self, state: ExecutionState, value: Value) -> Value:
        value = view_of(state).resolve(value, under_model=False)
        return value if type(value) is Ref else None


def view_of(state: ExecutionState) -> View:
    return View(state.memory, state.path.model.evaluate, state.known)


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
