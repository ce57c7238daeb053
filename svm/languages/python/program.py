"""A Python target as the engine sees it."""

from __future__ import annotations

import inspect
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import CellType
from typing import NamedTuple, NoReturn

from attrs import evolve

from svm.confinement import process
from svm.errors import InputError
from svm.ir.function import UNSET, Function
from svm.languages.python.adapters.asking import Asking
from svm.languages.python.contracts.project import Contracts, broken_condition
from svm.languages.python.display import PythonDisplay, view_of
from svm.languages.python.host import runner
from svm.languages.python.host.files import Home
from svm.languages.python.host.importer import load_module
from svm.languages.python.host.setups import Setup, base_of_setup
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.learning.knowledge import Knowledge, Learned, saved_knowledge
from svm.languages.python.lowering.statements import lower
from svm.languages.python.models import MODELS_BY_MODULE
from svm.languages.python.ranks.extremes import is_ordinary
from svm.languages.python.ranks.standing import standing_of
from svm.languages.python.real_runs import PythonRunner
from svm.languages.python.runtime.outside_reads import note_member
from svm.languages.python.runtime.registry import announce_models, load_models
from svm.languages.python.runtime.routines import Routine, Routines
from svm.languages.python.target import harness
from svm.languages.python.target.callee import Callee, Pinned
from svm.languages.python.target.suspicions import suspicion_of
from svm.languages.python.values.base import fields_of, host_cell_value
from svm.languages.python.values.draws import DRAWS
from svm.languages.python.values.exceptions import ORIGIN, throw
from svm.languages.python.values.host_attributes import HostClasses
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Lazy, Place
from svm.languages.python.values.views import View
from svm.machine.auditing import Auditor
from svm.machine.guiding import Mutator
from svm.machine.program import Caller, ConcreteRun, Program, Recipe, Standing, Suspicion, Witness
from svm.machine.state import ExecutionState, Frame, Outcome, TerminalExecutionState
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION, Options, Target
from svm.solver.chain import Solver
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import Term, TooLargeError, Value

_ALIASING = {
    "none": "no two inputs are the same object",
    "args": (
        "two arguments of one type may be the same object, but their parts are never shared, even within one"
    ),
    "all": "any two inputs of one type may be the same object",
}

announce_models(MODELS_BY_MODULE)
load_models("builtins")


class _LoopSummaries(NamedTuple):
    """Python's own prover. It imports its code on first use, since most runs never need it."""

    program: PythonProgram

    def prove(self, solver: Solver, deadline: float) -> bool:
        from svm.languages.python.summaries.loops import prove

        return prove(self.program, solver, deadline)


class _Clients(NamedTuple):
    """Makes the recipes of `construct`. It imports its code on first use, since most runs never need it."""

    program: PythonProgram

    def recipe(self, witness: Witness, calls: int) -> Recipe:
        from svm.languages.python.construct.client import Client

        return Client(self.program, self.program.types, witness).recipe(calls)


class PythonProgram(Program):
    """One function of an imported module, with the shapes of its inputs and the harness that calls it.

    The module is imported for real, once. The VM never changes a host object: each path keeps its own copies
    and writes, so all paths can share this program.
    """

    language = "python"
    may_only_raise = True
    can_spell_out = True
    proof_ignores = (
        *Program.proof_ignores,
        "the proof does not consider Python's recursion limit",
    )

    old: PythonProgram | None = None
    """The version that this one is compared with."""

    def __init__(
        self,
        target: Target,
        options: Options,
        guesses: Mapping[str, Learned] = {},
        *,
        home: Home | None = None,
        chooses_inputs: bool = True,
    ) -> None:
        """`guesses` replace the first guesses at the types of some parameters."""
        self.target, self.options = target, options
        saved = saved_knowledge(options.learned)
        self.loaded = load_module(target.location, home, saved_setup=saved and saved.get("setup"))
        self.classes = HostClasses(self.loaded.world.origins.of_class, note_member)
        self._own_files: dict[str, bool] = {}
        self.routines = Routines(lower, self.classes, self.loaded.world.text_of)
        if target.function is None:
            raise InputError(f"{target.location}: name a function, as in {target.location}::NAME")
        self.contracts = Contracts(self.loaded, options)
        self.types = Types(
            self.loaded, options, harness.Specimens(self), Knowledge(self.loaded, saved, guesses)
        )
        self.types.has_contract = lambda function: self.contracts.of(function) is not None
        self.outside = Asking(self.types, lambda: self.callee.function)
        self.outside.define()
        self.callee = Callee(self.types, target.function, chooses_inputs)
        self.outside.is_on = not self.callee.has_fixed_world
        self.function = self._function()
        if options.edition != FIRST_EDITION:  # The trails of the first have the lines of our own files.
            self.span_of_own_code = self.function.span
        self.contracts.take_target(self.callee)
        self.function.meta.keeps_last_frame = bool(self.contracts.given) and not self.function.meta.makes
        self.entry = harness.build_entry(self.callee, self.function.meta)
        self.display = PythonDisplay(self.loaded)
        self.runner = PythonRunner(self.loaded, options)
        # A summary forgets how deep the calls are.
        self.prover = _LoopSummaries(self) if options.max_call_depth is None else None
        self.constructor = _Clients(self)

    def auditor(self) -> Auditor:
        from svm.languages.python.audit.auditor import PythonAuditor
        from svm.languages.python.audit.footprints import NotingCopies

        copies = NotingCopies(self.loaded, self.routines.found())
        return PythonAuditor(self, self.callee, self.outside, copies, self._with_options)

    def _with_options(self, options: Options) -> Program:
        """Concrete inputs have no shapes, so what ranks their failures is carried over from these."""
        other = PythonProgram(self.target, options)
        other.types.stored_classes |= self.types.stored_classes
        other.types.blank_classes |= self.types.blank_classes
        return other

    def mutator(self, seed: int) -> Mutator | None:
        from svm.languages.python.guides.mutator import PythonMutator

        is_drawn = any(one.shape.is_drawn for one in self.callee.inputs)
        return None if is_drawn else PythonMutator(self, self.callee, seed)

    def suspicion(self) -> Suspicion | None:
        return suspicion_of(self.callee, self.function.meta.definition.node, self.outside.has_stood_in)

    def sharing_matters(self) -> bool:
        """Whether a contract says how containers change, and two of their items could be one container."""
        shapes = [one.shape for one in self.callee.inputs] if self.contracts.speaks_of_changes else []
        parts = [part for shape in shapes for part in shape.parts()]
        return any(part.mutable and part.classes[0].__module__ == "builtins" for part in parts)

    def asks_outside(self) -> bool:
        return self.outside.has_stood_in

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

    def uncaught(self, svm: SVM, value: Value) -> Outcome:
        fields = fields_of(svm.memory, value)
        span, meant = fields[ORIGIN]
        meant |= issubclass(value.type, SystemExit) and self.outside.has_answered(svm.memory)
        view = View(svm.memory, svm.path.model.evaluate)
        args = fields.get("args", ())
        args = view.concrete(args) if type(args) is Lazy else args
        parts = [part if type(part) is str else view.describe(part) for part in args]
        ending = runner.classify(self.loaded, value.type, meant, self.options)
        return Outcome(ending, value.type.__name__, ", ".join(parts), span, value)

    def call_too_deep(self, svm: SVM) -> NoReturn:
        throw(svm, RecursionError, "maximum recursion depth exceeded")

    def is_own(self, file: str) -> bool:
        if file not in self._own_files:
            modules = list(self.loaded.world.modules.values())
            in_project = any(getattr(module, "__dict__", {}).get("__file__") == file for module in modules)
            is_old = self.old is not None and self.old.is_own(file)
            self._own_files[file] = self.loaded.owns(file) or in_project or is_old
        return self._own_files[file]

    def first_model(self) -> Model:
        known = [] if self.callee.example else self.known_inputs()
        return known[0] if known else self.callee.model_of(self.callee.example)

    def model_of_call(self, text: str) -> Model | None:
        values = self.callee.arguments_in(text)
        return None if values is None else self.callee.model_of(self.callee.defaults() | values)

    def known_inputs(self) -> list[Model]:
        return self._recorded_models

    @cached_property
    def _recorded_models(self) -> list[Model]:
        models = []
        for arguments, call in zip(
            self.callee.recorded, self.types.learning.knowledge.calls(self.callee.function), strict=False
        ):
            model, answers = self.callee.model_of(arguments), self.outside.recorded_entries(call.answers)
            models.append(model.assign_all((model.key(atom), value) for atom, value in answers))
        return models

    def usual_values(self) -> list[Model]:
        callee = self.callee
        usual = list(callee.defaults().items())
        # A template is most like a real object with as many of the recorded fields as its path allows.
        for name, value in callee.recorded[0].items() if callee.recorded else ():
            if isinstance(value, Instance) and not self.types.can_build(value.cls):
                usual += [
                    (name, Instance(value.cls, fields={key: part}))
                    for key, part in (value.fields or {}).items()
                ]
        return [callee.model_of({name: value}) for name, value in usual]

    def options_to_save(self) -> Options:
        learned = self.types.learning.knowledge.to_json()
        if (setup := self.loaded.world.setup) != Setup():
            learned["setup"] = setup.to_json(base_of_setup(self.loaded.world.roots))
        return evolve(self.options, learned=json.dumps(learned))

    def guessed_types(self) -> dict[str, str]:
        return dict(self.types.learning.guesses)

    def notes(self) -> list[str]:
        return [*self.loaded.notes, *self.types.learning.knowledge.skipped, *self.contracts.notes]

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        routine = frame.function.meta
        if isinstance(routine, Routine) and not frame.function.hidden:
            return harness.compile_expression(
                text, names, routine.globals, condition, routine.definition.class_name
            )
        return harness.compile_expression(text, names, vars(self.loaded.module), condition)

    def view_of_inputs(self, state: ExecutionState, model: Model) -> View:
        return View(state.memory, model.evaluate)

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        view, inputs = self.view_of_inputs(state, model), self.callee.inputs
        try:
            values = {name: view.input(shape, Place(name)) for name, shape, _ in inputs}
        except RecursionError:
            raise TooLargeError("they are nested too deeply, or their constructors need each other") from None
        draws = [(source, view.concrete(value)) for source, value in view.memory.get(DRAWS)]
        witness = harness.witness_of(self.callee, values, draws, self.outside.answers(view))
        if view.lossy and not (isinstance(state, TerminalExecutionState) and state.outcome.ending != "cut"):
            witness.graph["placeholders"] = True
        return witness

    def standing(self, state: ExecutionState, witness: Witness, failure: ConcreteRun) -> Standing:
        return standing_of(self.callee, state, witness, failure)

    def is_ordinary(self, unknown: Term) -> Value:
        return is_ordinary(unknown)

    def callers(self, kind: str) -> list[Caller]:
        from svm.languages.python.learning.usage import callers_of

        node = self.function.meta.definition.node
        return callers_of(self.loaded, self.callee.qualname, self.callee.owner, node, kind)

    def broken_condition(self, state: TerminalExecutionState) -> str | None:
        return broken_condition(state.memory, state.outcome)

    def left_out(self) -> str | None:
        routine = self.function.meta
        if routine.makes and not self.callee.drive and not routine.was_resumed:
            return "its decorator does not run the generator; check a function that uses it"
        return (
            next(iter(self.types.left_out), None) or self.loaded.world.disturbance or self._varying_target()
        )

    def _varying_target(self) -> str | None:
        """The harness holds the target itself, so no path reads the name that a decorator may have set."""
        origins, owner, qualname = self.loaded.world.origins, self.callee.owner, self.callee.qualname
        name = qualname.rpartition(".")[2]
        if owner is None:
            found = [origins.of_global(vars(self.loaded.module), name)]
        else:
            found = [origins.of_member(base, name) for base in owner.__mro__]
        if source := origins.of_defaults(self.callee.function):
            return source.doubt(f"a default of {qualname}")  # It need not be of its parameter's type.
        return next((source.doubt(qualname) for source in found if source), None)

    def unchecked_model(self) -> str | None:
        if self.outside.has_stood_for_a_database:
            return "the database was only a stand-in, which nothing checks against a real one"
        return None

    def why_no_input_fits(self) -> str | None:
        if self.options.assume or not (self.contracts.given or self.callee.has_fixed_world):
            return None
        has_objects = self.options.objects == "constructed" and self.callee.how in ("method", "get")
        hint = "; objects are as their constructors make them, so try --objects any" if has_objects else ""
        return f"no input meets its preconditions{hint}"

    def guard(self) -> str:
        return process.description()

    def assumptions(self) -> list[str]:
        typed = ", ".join(
            f"{name}{' =' if isinstance(shape, Pinned) else ':'} {shape.name}"
            for name, shape, _ in self.callee.inputs
        )
        typing_notes = [f"the inputs have their types ({typed})"] if typed else []
        objects = (
            "as their constructors make them: by a call of the class with only its named parameters,"
            " each of its type, and with no change since"
            if self.options.objects == "constructed"
            else "with any field values"
        )
        return [
            *typing_notes,
            _ALIASING[self.options.alias or "args"],
            f"objects are of imported classes, {objects}",
            *self.types.assumptions(),
            *self.callee.assumptions(),
            *self.contracts.assumptions(),
            *self.options.assume,
            *self.loaded.world.origins.assumptions(),
            "standard output can encode any text, even a lone surrogate, and no standard stream fails",
            "this is the first call after the import: globals are as it left them, and caches are empty",
            "no input, nor any part of one, is an object that a global, a class or a closure holds",
            "no thread, task, signal, consumer of a generator or view of an input interferes",
            "no exception is being handled at the call, and an event loop runs only under a coroutine",
            "the same modules and package data are installed in the same folders,"
            " on this platform and version of Python",
            "what a library worked out before the call, such as its start time or the user's folders,"
            " is as it is here",
            "Python and its libraries are started and set up as here,"
            " such as in encodings, the time zone and log levels",
            "an import gets the same order from a set, and the same answers from a library's C code, as here",
            "Python's recursion and digit limits and memory are ignored;"
            " sizes and indices fit in a machine word",
        ]

    def variables(self, state: ExecutionState, frame: Frame) -> list[tuple[str, Value]]:
        view, found = view_of(state), []
        for name, value in super().variables(state, frame):
            cell = view.resolve(value, under_model=False)
            if type(cell) is CellType:
                value = host_cell_value(None, cell)
            elif type(cell) is Ref and cell.type is CellType:
                value = state.memory.load(cell)
            if value is not UNSET and name.isidentifier() and name != "__class__":
                found.append((name, value))
        return found
