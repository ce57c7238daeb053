"""A Python target as the engine sees it."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import re
from collections.abc import Sequence
from types import CellType
from typing import Any, NoReturn

from svm.errors import InputError
from svm.ir.function import UNSET, Function
from svm.languages.python.host import runner
from svm.languages.python.host.importer import load_module
from svm.languages.python.host.witness import make_witness
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.lowering.statements import lower
from svm.languages.python.models import MODELS_BY_MODULE
from svm.languages.python.runtime.registry import announce_models, load_models
from svm.languages.python.runtime.routines import Routine, Routines
from svm.languages.python.target import harness
from svm.languages.python.target.callee import Callee, Pinned
from svm.languages.python.values.base import MISSING, SCALARS, fields_of, host_cell_value
from svm.languages.python.values.exceptions import ORIGIN, throw
from svm.languages.python.values.host_attributes import WRITTEN, HostClasses
from svm.languages.python.values.instances import Instance, host_text
from svm.languages.python.values.shapes import Place
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.views import View
from svm.machine.program import ConcreteRun, Program, Recipe, Witness
from svm.machine.state import ExecutionState, Frame, Outcome, TerminalExecutionState
from svm.machine.svm import SVM
from svm.options import Options, Target
from svm.solver.chain import Solver
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import TooLargeError, Value

_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-fA-F]+(?=>)")
_MAX_SHOWN = 400
_ALIASING = {
    "none": "no two inputs are the same object",
    "args": "two arguments of one type may be the same object, but their parts are never shared",
    "all": "any two inputs of one type may be the same object",
}

announce_models(MODELS_BY_MODULE)
load_models("builtins")


class _Likeness(str):
    """A result's text that `repr` need not give exactly."""


class PythonProgram(Program):
    language = "python"
    lexer = "python"
    syntax = SYNTAX
    proof_ignores = (
        *Program.proof_ignores,
        "the proof does not consider Python's recursion limit",
    )

    def __init__(self, target: Target, options: Options) -> None:
        self.target, self.options = target, options
        self.loaded = load_module(target.location)
        self.classes = HostClasses()
        self.routines = Routines(lower, self.classes, self.loaded.world.text_of)
        if target.function is None:
            raise InputError(f"{target.location}: name a function, as in {target.location}::NAME")
        self.types = Types(self.loaded, options, harness.Specimens(self))
        self.callee = Callee(self.types, target.function)
        self.function = self._function()
        self.entry = harness.build_entry(self.callee, self.function.span)

    def _function(self) -> Function:
        owner, name = self.callee.owner, self.callee.qualname.rpartition(".")[2]
        written = (
            inspect.getattr_static(owner, name, None) if name == "__post_init__" else self.callee.function
        )
        if isinstance(self.callee.callable, type) and inspect.isfunction(written):
            self.classes.method_owners.setdefault(written, self.callee.callable)
        routine = self.routines.of(written) if inspect.isfunction(written) else None
        if routine is None:
            raise InputError(f"{self.target}: its source cannot be found")
        return routine.function

    # Running

    def uncaught(self, svm: SVM, value: Any) -> Outcome:
        fields = fields_of(svm.memory, value)
        span, meant = fields[ORIGIN]
        view = View(svm.memory, svm.path.model.evaluate)
        parts = [part if type(part) is str else view.describe(part) for part in fields.get("args", ())]
        ending = runner.classify(value.type, meant, self.options)
        return Outcome(ending, value.type.__name__, ", ".join(parts), span, value)

    def call_too_deep(self, svm: SVM) -> NoReturn:
        throw(svm, RecursionError, "maximum recursion depth exceeded")

    def first_model(self) -> Model:
        model = Model()
        for name, shape, _ in self.callee.inputs:
            if name in self.callee.example:
                entries = shape.entries(Place(name), self.callee.example[name])
                for atom, value in entries:
                    model = model.assign(model.key(atom), value)
        return model

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        routine = frame.function.meta
        if isinstance(routine, Routine) and not frame.function.hidden:
            return harness.compile_expression(
                text, names, routine.globals, condition, routine.definition.class_name
            )
        return harness.compile_expression(text, names, vars(self.loaded.module), condition)

    def prove(self, solver: Solver, deadline: float) -> bool:
        from svm.languages.python.summaries.loops import prove

        return self.options.max_call_depth is None and prove(self, solver, deadline)

    # Reporting

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        view, inputs = View(state.memory, model.evaluate), self.callee.inputs
        try:
            values = {name: view.input(shape, Place(name)) for name, shape, _ in inputs}
        except RecursionError:
            raise TooLargeError("they are nested too deeply, or their constructors need each other") from None
        kinds = inspect.Parameter
        witness = make_witness(
            self.loaded,
            self.callee.qualname,
            values,
            positional=[name for name, _, kind in inputs if kind < kinds.VAR_POSITIONAL],
            keywords=[name for name, _, kind in inputs if kind is kinds.KEYWORD_ONLY],
            star=next((name for name, _, kind in inputs if kind is kinds.VAR_POSITIONAL), None),
            how=self.callee.how,
            drive=self.callee.drive,
            draws=[(source, view.concrete(value)) for source, value in state.memory.get("draws", ())],
        )
        if view.lossy and not (isinstance(state, TerminalExecutionState) and state.outcome.ending != "cut"):
            witness.graph["placeholders"] = True
        return witness

    def run_concretely(self, witness: Witness) -> ConcreteRun:
        if witness.graph.get("placeholders"):  # running on could fail for the placeholder's sake alone
            return ConcreteRun("cut", "input", "an input's type is not modelled")
        return runner.run(self.loaded, witness, self.options)

    def result(self, state: ExecutionState, value: Value, model: Model) -> str:
        view = View(state.memory, model.evaluate)
        host = view.concrete(value)
        text = host_text(host)
        return text if not view.lossy and _prints_exactly(host) else _Likeness(text)

    def same_result(self, predicted: str | None, run: ConcreteRun) -> bool:
        real = run.result or ""
        if type(predicted) is not str or real.endswith("…"):
            return True
        return _ADDRESS.sub("", predicted) == _ADDRESS.sub("", real)

    def recipe(self, witness: Witness, calls: int) -> Recipe:
        from svm.languages.python.construct.client import Client

        return Client(self, self.types, witness).recipe(calls)

    def left_out(self) -> str | None:
        routine = self.function.meta
        if routine.makes and not self.callee.drive and not routine.was_resumed:
            return "its decorator does not run the generator; check a function that uses it"
        return next(iter(self.types.left_out), None)

    def assumptions(self) -> list[str]:
        typed = ", ".join(
            f"{name}{' =' if isinstance(shape, Pinned) else ':'} {shape.name}"
            for name, shape, _ in self.callee.inputs
        )
        objects = (
            "as their constructors make them"
            if self.options.objects == "constructed"
            else "with any field values"
        )
        return [
            *([f"the inputs have their types ({typed})"] if typed else []),
            _ALIASING[self.options.alias or "args"],
            f"objects are of imported classes, {objects}",
            *self.types.notes,
            *self.options.assume,
            "globals are as the import left them and are no input, and caches start empty",
            "Python's recursion and digit limits and memory are ignored; sizes fit in a machine word",
        ]

    # Showing

    def source(self, file: str) -> str:
        return self.loaded.world.text_of(file)

    def variables(self, state: ExecutionState, frame: Frame) -> list[tuple[str, Value]]:
        view, found = self._view(state), []
        for name, value in super().variables(state, frame):
            cell = view.resolve(value, under_model=False)
            if type(cell) is CellType:
                value = host_cell_value(None, cell)
            elif type(cell) is Ref and cell.type is CellType:
                value = state.memory[cell.address]
            if value is not UNSET and name.isidentifier() and name != "__class__":
                found.append((name, value))
        return found

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        """Those that this path has written or used as containers."""
        scope = vars(self.loaded.module)
        used = {name: value for name, value in scope.items() if ("host", id(value)) in state.memory}
        written = state.memory.get(WRITTEN, {}).get(id(scope), (scope, {}))[1]
        return [(name, value) for name, value in {**used, **written}.items() if value is not MISSING]

    def _view(self, state: ExecutionState) -> View:
        def known(value: Value) -> Value:
            lowest, highest = state.path.bounds(value)
            return lowest if lowest is not None and lowest == highest else value

        return View(state.memory, state.path.model.evaluate, known)

    def describe(self, state: ExecutionState, value: Value) -> str:
        return _shortened(self._view(state).describe(value))

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        try:
            return _shortened(host_text(View(state.memory, model.evaluate).concrete(value)))
        except (TooLargeError, RecursionError):
            return "<too large to show>"

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        return self._view(state).children(value)

    def identity(self, state: ExecutionState, value: Value) -> Value:
        value = self._view(state).resolve(value, under_model=False)
        return value if type(value) is Ref else None


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"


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
