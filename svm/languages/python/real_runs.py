"""Runs witnesses on CPython, and compares what it returns with what the VM predicted."""

from __future__ import annotations

import dataclasses
import enum
from typing import Any

from svm.languages.python.host import runner
from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.base import SCALARS
from svm.languages.python.values.instances import Instance, host_text
from svm.languages.python.values.item_text import without_addresses
from svm.languages.python.values.views import View
from svm.machine.program import ConcreteRun, Witness
from svm.machine.state import TerminalExecutionState
from svm.options import Options
from svm.terms.model import Model
from svm.terms.references import Ref


class PythonRunner:
    """Runs a witness on CPython, in a guarded child process."""

    def __init__(self, loaded: Loaded, options: Options) -> None:
        self._loaded, self._options = loaded, options

    def run(self, witness: Witness) -> ConcreteRun:
        if witness.graph.get("placeholders"):  # Running on could fail for the placeholder's sake alone.
            return ConcreteRun("cut", "input", "an input's type is not modelled")
        return runner.run(self._loaded, witness, self._options)

    def returned_the_same(self, run: ConcreteRun, state: TerminalExecutionState, model: Model) -> bool:
        view, real = View(state.memory, model.evaluate), run.result or ""
        predicted = view.concrete(state.outcome.value)
        # A view shows an instance of a subclass of list, say, as a plain list.
        result = view.resolve(state.outcome.value)
        is_of_a_subclass = type(result) is Ref and type(predicted) not in (result.type, Instance)
        if view.lossy or is_of_a_subclass or not _prints_exactly(predicted) or real.endswith("…"):
            return True
        return without_addresses(host_text(predicted)) == without_addresses(real)


def _prints_exactly(host: Any) -> bool:
    """Whether this stand-in's `repr` is surely that of the real value."""
    pending, seen = [host], set()
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind in SCALARS or isinstance(value, enum.Enum):
            if kind is int and value.bit_length() > 10_000:
                return False
        elif id(value) in seen:
            return False
        elif kind in (list, tuple, dict) or (issubclass(kind, tuple) and "_fields" in vars(kind)):
            pending += [*value, *value.values()] if kind is dict else value
        elif kind is Instance and value.fields is not None and _has_generated_repr(value.cls):
            seen.add(id(value))
            pending += value.fields.values()
        else:
            return False
    return True


def _has_generated_repr(cls: Any) -> bool:
    made = getattr(vars(cls).get("__repr__"), "__wrapped__", None)
    return dataclasses.is_dataclass(cls) and made is not None and made.__code__.co_filename == "<string>"
