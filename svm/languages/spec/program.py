"""One function of a Micro-SVM program, ready to run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, NoReturn

from attrs import evolve

from svm.errors import InputError, suggestion
from svm.ir.builder import Builder
from svm.ir.function import Body, Function
from svm.ir.instructions import Intrinsic
from svm.ir.source import NOWHERE, Span
from svm.jsonio import Json
from svm.languages.spec.display import SpecDisplay
from svm.languages.spec.lowering import lower
from svm.languages.spec.model import context as model
from svm.languages.spec.model import types
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.initializers import initial_state
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.state_codec import decode_state
from svm.languages.spec.model.types import ValueType
from svm.languages.spec.runtime.heap import Heap
from svm.languages.spec.runtime.intrinsics import EXCEPTION, Runtime
from svm.languages.spec.runtime.unknowns import Unknowns, one_of
from svm.languages.spec.statements import tree
from svm.languages.spec.statements.listing import Listing
from svm.languages.spec.statements.parser import parse_expression, split_call
from svm.languages.spec.witness import Call, EntryReader, witness_of
from svm.machine.program import HEAP_KEY, Program, Recipe, Witness
from svm.machine.state import ExecutionState, Frame, Outcome
from svm.machine.svm import SVM
from svm.options import Options, Target
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.references import Ref, is_null
from svm.terms.term import REF, Term, Value, sort_of

_FAULTS = {
    "avoid": "paths that break a guard (null, freed, wrong container, negative size) are dropped",
    "store": "a broken guard only raises the fault flag",
    "ignore": "guards are not checked",
}
_ALIASES = {
    "all": "input references may be the same object, or a global's object",
    "args": "only the arguments themselves may be the same object",
    "none": "no two input references are the same object",
}


def function_named(context: GlobalContext, target: Target) -> model.Function:
    """The target's function, by its full name, or by a method's own name if no other function has it."""
    functions, name = context.functions, target.function
    runnable = [key for key, function in functions.items() if function.implementation is not None]
    if name is None:
        raise InputError(f"{target}: name a function, as in {target}::{next(iter(runnable), 'main')}")
    found = [name] if name in functions else [key for key in runnable if functions[key].original_name == name]
    if len(found) != 1:
        hint = f"; it may be {' or '.join(found)}" if found else suggestion(name, runnable)
        raise InputError(f"{target.location}: no function {name!r}{hint}")
    if functions[found[0]].implementation is None:
        raise InputError(f"{target.location}: {name} is abstract, so it has no code to run")
    return functions[found[0]]


class _Clients(NamedTuple):
    program: SpecProgram

    def recipe(self, witness: Witness, calls: int) -> Recipe:
        # Most runs construct nothing, and need not import this.
        from svm.languages.spec.construct.client import Client

        program = self.program
        # A witness may come from a file, so its heap is checked as a file's would be.
        heap = witness.graph.get(HEAP_KEY) or ProgramState().to_json()
        wanted = decode_state(program.context, Json(heap, "the state"))
        client = Client(program.context, program.runtime, program.start, wanted, program.function.span)
        return client.recipe(calls)


class SpecProgram(Program):
    """One function of a Micro-SVM program, with its arguments and the heap that it starts from.

    That heap holds the globals' initial objects. With a `heap`, the run starts from that state instead, and
    its expected objects are the reference arguments. The starting objects are allocated first and in order,
    so their addresses are the same on every path.
    """

    language = "spec"

    def __init__(
        self,
        context: GlobalContext,
        target: Target | str,
        options: Options | None = None,
        heap: ProgramState | None = None,
    ) -> None:
        target = Target("<program>", target) if isinstance(target, str) else target
        self.context = context
        self.options = options = options or Options()
        self.declaration = function_named(context, target)
        self.target = evolve(target, function=self.declaration.full_name)
        self.global_types = {name: variable.type for name, variable in context.global_variables.items()}
        self.start = _merged(initial_state(context), heap, context)
        self._has_heap = heap is not None
        objects = [Ref(address, item.type) for address, item in enumerate(self.start.objects.values(), 1)]
        held = {
            v.state: name
            for name, v in self.start.global_variables.items()
            if isinstance(self.global_types[name], types.Ref)
        }
        names = {
            each: held.get(key, repr(each)) for key, each in zip(self.start.objects, objects, strict=True)
        }
        unknowns = Unknowns(context, names, options.alias or "all")
        self._listing = Listing(context)
        self.functions: dict[str, Function] = {}
        self.runtime = Runtime(Heap(unknowns, options.faults), self.functions)
        # An expression that breaks a guard has no value there, whatever the program's own code would do.
        self._watching = Runtime(Heap(unknowns, "avoid"), self.functions)
        for name, body in self._listing.bodies.items():
            span = Span(target.location, body.line)
            self.functions[name] = Function(
                name, span, partial(lower, body, self.runtime, span.file), meta=body
            )
        self.function = self.functions[self.declaration.full_name]
        self.arguments = self._arguments(dict(zip(self.start.objects, objects, strict=True)))
        scope = self.declaration.parameters
        self._assumed = [self._compile(text, scope, types.boolean) for text in options.assume]
        self._first_model = self._model_like(options.like)
        self.entry = Function("<entry>", self.function.span, self._harness, hidden=True)
        self.display = SpecDisplay(
            self.runtime, self._listing.text, list(self.global_types), self.declaration.result_type
        )
        self.constructor = _Clients(self)

    def _arguments(self, objects: dict[str, Ref]) -> list[Value]:
        parameters, unknowns = self.declaration.parameters, self.runtime.heap.unknowns
        pinned = dict(self.options.args)
        if self.options.types:
            raise InputError(f"{self.target}: --type does not apply, since every parameter declares its type")
        for name in pinned.keys() - parameters.keys():
            raise InputError(f"{self.target}: no parameter {name!r}{suggestion(name, parameters)}")
        expected = [objects[name] for name in self.start.expected_objects]
        values = []
        for name, type_ in parameters.items():
            if name in pinned:
                values.append(self._constant(pinned[name], type_, objects))
            elif self._has_heap and isinstance(type_, types.Ref):
                fitting = [each for each in objects.values() if unknowns.hierarchy.fits(each.type, type_)]
                mine = next((each for each in expected if each in fitting), None)
                expected = [each for each in expected if each is not mine]
                # The file lists an object once, however many arguments it was, and leaves null out.
                options = {f"{name} == {each or 'null'}": each for each in (None, *fitting)}
                values.append(mine or one_of(f"which({name})", options))
            else:
                values.append(unknowns.make(name, [type_], is_argument=True))
        return values

    def _constant(self, text: str, type_: ValueType, objects: dict[str, Ref]) -> Value:
        expr = parse_expression(text, self.context, {}, type_)
        if expr.op == "global" and isinstance(type_, types.Ref):
            return objects.get(str(self.start.global_variables[expr.detail].state))
        if expr.op == "DIV" and all(arg.op == "const" for arg in expr.args) and expr.args[1].detail:
            return self.runtime.intrinsic(expr).run(*(arg.detail for arg in expr.args))
        if expr.op != "const":
            raise InputError(f"{text}: expected a literal of type {type_}; use --assume for a condition")
        return expr.detail

    def _model_like(self, call: str | None) -> Model:
        if call is None:
            return Model()
        texts, parameters = split_call(call), self.declaration.parameters
        if len(texts) != len(parameters):
            raise InputError(f"{call}: {self.function.name} takes {len(parameters)} arguments")
        first = Model()
        for text, type_, value in zip(texts, parameters.values(), self.arguments, strict=True):
            if type(value) is Term and not isinstance(type_, types.Ref):
                first = first.assign(first.key(value), self._constant(text, type_, {}))
        return first

    def first_model(self) -> Model:
        return self._first_model

    def _harness(self) -> Body:
        out, heap = Builder(span=self.function.span), self.runtime.heap
        out.apply(Intrinsic(lambda svm: self.runtime.install(svm, self.start, self.global_types)))
        owner = None if self.declaration.is_static else self.declaration.structure
        has_receiver = owner is not None and self.arguments and sort_of(self.arguments[0]) is REF
        if has_receiver:
            out.apply(Intrinsic(lambda svm: svm.assume(not_(is_null(self.arguments[0])), "input")))
        registers = [
            out.apply(Intrinsic(partial(heap.admit, type_=type_)), out.constant(value))
            for value, type_ in zip(self.arguments, self.declaration.parameters.values(), strict=True)
        ]
        if owner is not None and has_receiver:
            test = self.runtime.instance_test(owner, False)
            out.apply(Intrinsic(lambda svm, this: svm.assume(test(svm, this), "input")), registers[0])
        for condition in self._assumed:
            out.apply(
                Intrinsic(lambda svm, holds: svm.assume(holds, "user")), out.call(condition, *registers)
            )
        out.return_from_harness(out.call(self.function, *registers))
        return out.finish()

    def uncaught(self, svm: SVM, value: Value) -> Outcome:
        exception = svm.get(EXCEPTION)
        message = f"{exception.type} was thrown and not caught" if type(exception) is Ref else ""
        return Outcome("failed", "#unhandled-exception", message, value, exception)

    def call_too_deep(self, svm: SVM) -> NoReturn:
        svm.fail("#stack-overflow", f"a call was made with {self.options.max_call_depth} calls active")

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        body = frame.function.meta or self.function.meta
        declared = {"result": body.function.result_type, **body.variables}
        if not frame.function.hidden:
            for name, value in self._locals(frame):
                if declared[name] == types.reference and type(value) is Ref:
                    declared[name] = types.Ref(value.type)
        scope = {name: declared.get(name) or types.reference for name in names}
        return self._compile(text, scope, types.boolean if condition else None)

    @staticmethod
    def _locals(frame: Frame) -> list[tuple[str, Value]]:
        return [(name, frame.registers[register]) for name, register in frame.function.body.variables.items()]

    def _compile(self, text: str, scope: dict[str, ValueType], wanted: ValueType | None) -> Function:
        expr = parse_expression(text, self.context, scope, wanted)
        body = tree.Body(model.Function(text, None, scope, expr.type, True), [tree.Return(expr)], scope)
        return Function(text, NOWHERE, partial(lower, body, self._watching, ""), hidden=True)

    def call_under(self, state: ExecutionState, model: Model) -> Call:
        return EntryReader(self.runtime, self.start, state, model).read(
            self.declaration, self.arguments, self.global_types
        )

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        hierarchy = self.runtime.heap.hierarchy
        return witness_of(self.declaration, self.call_under(state, model), hierarchy)

    def assumptions(self) -> list[str]:
        notes = [f"--assume {text}" for text in self.options.assume]
        notes += [f"{name} is {text}" for name, text in self.options.args]
        if self._has_heap:
            notes.append("the heap and the reference arguments start as in the given state")
        elif self.global_types:
            notes.append("globals start at their initializers")
        if not self._has_heap and any(isinstance(t, types.Ref) for t in self.declaration.parameters.values()):
            notes += ["inputs have their declared types", _ALIASES[self.options.alias or "all"]]
        if self.options.faults in _FAULTS:
            notes.append(f"{_FAULTS[self.options.faults]} (--faults {self.options.faults})")
        return notes


def _merged(initial: ProgramState, heap: ProgramState | None, context: GlobalContext) -> ProgramState:
    """The given heap, with the initial values of the globals that it leaves out."""
    if heap is None:
        return initial
    types_ = {name: variable.type for name, variable in context.global_variables.items()}
    prefix = "#" * (1 + max(map(len, heap.objects), default=0))
    initial = initial.renamed(types_, Hierarchy(context), lambda name: prefix + name)
    variables = initial.global_variables | heap.global_variables
    merged = ProgramState(
        variables, initial.objects | heap.objects, heap.expected_objects, heap.allow_object_reuse
    )
    merged.prune(context)
    return merged
