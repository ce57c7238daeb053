"""Writes Micro-SVM programs from Python. docs/micro-svm.md shows how."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from svm.errors import suggestion
from svm.languages.spec.builder.flow import FlowBuilder
from svm.languages.spec.builder.values import BuildError, Operand, Place, Value, operand, operation
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes
from svm.languages.spec.model.context import CONSTRUCTOR, Function, GlobalContext, Structure, Variable
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.initializers import initial_state
from svm.languages.spec.model.types import (
    Container,
    FieldSlot,
    Ref,
    Scalar,
    StructureType,
    Type,
    ValueType,
    boolean,
    ref,
    reference,
)
from svm.languages.spec.statements.structuring import structure_program

Parameters = Mapping[str, ValueType]


class ProgramBuilder:
    """Declares a program's structures, globals and functions. `build` checks and gives the program."""

    def __init__(self, context: GlobalContext | None = None) -> None:
        """Start a new program, or add to a loaded one."""
        self._context = context or GlobalContext()

    def structure(
        self,
        name: str,
        fields: Parameters | None = None,
        *,
        parents: Iterable[str] = (),
        tags: Mapping[str, Iterable[str]] | None = None,
    ) -> Ref:
        """Declare a structure after its parents; give the type of references to it. `tags` is by field."""
        structures = self._context.structures
        _fresh(name, structures, "structure")
        structure = Structure(name, [_known(parent, structures, "structure") for parent in parents])
        for field, type_ in (fields or {}).items():
            field_tags = frozenset((tags or {}).get(field, ()))
            structure.fields[field] = Variable(field, _value_type(type_), tags=field_tags)
        structures[name] = structure
        return ref(name)

    def global_variable(
        self, name: str, type_: ValueType, initializer: Any = None, *, tags: Iterable[str] = ()
    ) -> Place:
        variables = self._context.global_variables
        _fresh(name, variables, "global")
        variables[name] = Variable(name, _value_type(type_), initializer, frozenset(tags))
        return Place(name, type_, False)

    def variable(self, name: str) -> Place:
        """A global that is already declared."""
        variables = self._context.global_variables
        return Place(name, variables[_known(name, variables, "global")].type, False)

    def declare(
        self,
        name: str,
        parameters: Parameters | None = None,
        result: ValueType | None = None,
        *,
        structure: str | None = None,
        static: bool = False,
        tags: Iterable[str] = (),
    ) -> Function:
        """Declare a function without a body: an abstract method, or one that is called before it is defined.

        A method gets `this` as its first parameter.
        """
        is_static = static or structure is None
        receiver: dict[str, ValueType] = {}
        if structure is not None:
            _known(structure, self._context.structures, "structure")
            receiver = {} if is_static else {"this": ref(structure)}
        types = receiver | {key: _value_type(type_) for key, type_ in (parameters or {}).items()}
        function = Function(
            name, structure, types, result and _value_type(result), is_static, None, frozenset(tags)
        )
        known = self._context.functions.get(function.full_name)
        if known is not None and (
            known.implementation or (known.parameters, known.result_type) != (types, result)
        ):
            raise BuildError(f"the function {function.full_name!r} is already declared")
        self._context.functions[function.full_name] = function
        return function

    @contextmanager
    def function(
        self,
        name: str,
        parameters: Parameters | None = None,
        result: ValueType | None = None,
        *,
        structure: str | None = None,
        static: bool = False,
        tags: Iterable[str] = (),
    ) -> Iterator[FunctionBuilder]:
        function = self.declare(name, parameters, result, structure=structure, static=static, tags=tags)
        body = FunctionBuilder(self._context, function)
        yield body
        function.implementation = body.finish()

    def method(
        self,
        structure: str,
        name: str,
        parameters: Parameters | None = None,
        result: ValueType | None = None,
        *,
        tags: Iterable[str] = (),
    ) -> AbstractContextManager[FunctionBuilder]:
        return self.function(name, parameters, result, structure=structure, tags=tags)

    def constructor(
        self, structure: str, parameters: Parameters | None = None
    ) -> AbstractContextManager[FunctionBuilder]:
        return self.method(structure, CONSTRUCTOR, parameters)

    def build(self) -> GlobalContext:
        """The program, checked as a loaded file is."""
        context = self._context
        for type_ in _declared_types(context):
            _check_structures(type_, context)
        initial_state(context)
        structure_program(context)
        return context


class FunctionBuilder(FlowBuilder):
    """Writes one function's body.

    Calls, allocations and unknowns happen where they are written; each gives a local with its result.
    """

    def __init__(self, context: GlobalContext, function: Function) -> None:
        super().__init__(function)
        self._context = context

    @property
    def this(self) -> Place:
        return self["this"]

    @property
    def fault(self) -> Value:
        """Whether a guard was broken, under `--faults store`."""
        return Value((ins.FaultStatusRead(),), boolean)

    def clear_fault(self) -> None:
        self._emit(ins.FaultStatusClear())

    def symbolic(self, type_: ValueType) -> Place:
        return self.let(Value((ins.PushSymbolic(_value_type(type_)),), type_))

    def call(self, function: str, *arguments: Operand) -> Value:
        """Call a function by its full name, without dispatch, and keep its result."""
        return self._keep(self._static(function, arguments))

    def run(self, function: str, *arguments: Operand) -> None:
        """Call a function that has no result, or discard its result."""
        self._discard(self._static(function, arguments))

    def call_method(self, receiver: Value, method: str, *arguments: Operand) -> Value:
        return self._keep(self._virtual(receiver, method, arguments))

    def run_method(self, receiver: Value, method: str, *arguments: Operand) -> None:
        self._discard(self._virtual(receiver, method, arguments))

    def new(self, structure: str, *arguments: Operand, constructor: str | None = CONSTRUCTOR) -> Place:
        """A new instance. Its constructor runs if the structure has one, unless `constructor` is None."""
        _known(structure, self._context.structures, "structure")
        instance = self.let(Value((ins.NewInstance(structure),), ref(structure)))
        name = f"{structure}.{constructor}"
        if arguments or constructor not in (None, CONSTRUCTOR) or name in self._context.functions:
            self.run(name, instance, *arguments)
        return instance

    def free(self, value: Value, destructor: str | None = None) -> None:
        """Free an object or container, after calling the method `destructor` on it."""
        if destructor is not None:
            value = self.let(value)
            self.run_method(value, destructor)
        self._emit(*operand(value, reference).code, ins.FreeInstance())

    def field(self, instance: Value, name: str) -> Value:
        slot = self._slot(instance, name)
        return Value((*instance.code, ins.FieldRead(slot.structure, name)), slot.type)

    def set_field(self, instance: Value, name: str, value: Operand) -> None:
        slot = self._slot(instance, name)
        self._emit(*instance.code, *operand(value, slot.type).code, ins.FieldWrite(slot.structure, name))

    def new_container(self, container: Container, size: Operand = 0) -> Place:
        """An empty set or map, a transform, or an array of `size` unknown items."""
        code, _ = operation(container.kind, "NEW", container, (size,) if container.kind == "array" else ())
        return self.let(Value(code, ref(container)))

    def set_item(self, container: Value, key: Operand, value: Operand) -> None:
        self._change("SET", container, key, value)

    def resize(self, array: Value, size: Operand) -> None:
        self._change("SET_SIZE", array, size)

    def copy(
        self, source: Value, start: Operand, target: Value, target_start: Operand, count: Operand
    ) -> None:
        """Copy array items. Between untyped references it copies items of any type."""
        container = None if source.type == reference else source.container()
        operands = (source, start, target, target_start, count)
        self._emit(*operation(container.kind if container else "array", "COPY", container, operands)[0])

    def add(self, items: Value, item: Operand) -> None:
        self._change("ADD", items, item)

    def remove(self, container: Value, key: Operand) -> None:
        self._change("REMOVE", container, key)

    def union(self, first: Value, second: Value, out: Value) -> None:
        self._change("UNION", first, second, out)

    def intersection(self, first: Value, second: Value, out: Value) -> None:
        self._change("INTERSECTION", first, second, out)

    def any_item(self, container: Value) -> Place:
        """Some item of a set, or some key of a map."""
        return self._any("ANY_KEY" if container.container().kind == "map" else "ANY_ITEM", container)

    def any_value(self, container: Value) -> Place:
        return self._any("ANY_VALUE", container)

    def _any(self, name: str, value: Value) -> Place:
        container = value.container()
        code, type_ = operation(container.kind, name, container, (value,))
        return self.let(Value(code, type_ or reference))

    def _change(self, name: str, value: Value, *operands: Operand) -> None:
        container = value.container()
        self._emit(*operation(container.kind, name, container, (value, *operands))[0])

    def _structure_of(self, value: Value) -> str:
        if not isinstance(value.type, Ref) or not isinstance(value.type.target, StructureType):
            raise BuildError(f"expected a reference to a structure, found {value.type}; use .cast(ref(...))")
        return _known(value.type.target.name, self._context.structures, "structure")

    def _slot(self, instance: Value, name: str) -> FieldSlot:
        structure = self._structure_of(instance)
        slots = Hierarchy(self._context).slots(structure)
        return slots[_known(name, slots, f"field of {structure}")]

    def _static(self, name: str, arguments: tuple[Operand, ...]) -> Function:
        callee = self._context.functions[_known(name, self._context.functions, "function")]
        return self._invoke(nodes.CallStatic(name, len(arguments)), callee, arguments)

    def _virtual(self, receiver: Value, method: str, arguments: tuple[Operand, ...]) -> Function:
        structure = self._structure_of(receiver)
        callee = Hierarchy(self._context).declaration_of(structure, method)
        if callee is None:
            raise BuildError(f"{structure} has no method {method!r}; declare it before it is called")
        node = nodes.CallVirtual(structure, method, len(arguments) + 1)
        return self._invoke(node, callee, (receiver, *arguments))

    def _invoke(self, node: nodes.Node, callee: Function, arguments: tuple[Operand, ...]) -> Function:
        if len(arguments) != len(callee.parameters):
            raise BuildError(
                f"{callee.full_name} takes {len(callee.parameters)} arguments, not {len(arguments)}"
            )
        for argument, type_ in zip(arguments, callee.parameters.values(), strict=True):
            self._emit(*operand(argument, type_).code)
        self._add(node)
        return callee

    def _keep(self, callee: Function) -> Value:
        if callee.result_type is None:
            raise BuildError(f"{callee.full_name} has no result; call it with run or run_method")
        return self.let(Value((), callee.result_type))

    def _discard(self, callee: Function) -> None:
        if callee.result_type is not None:
            self._emit(ins.Pop())


def _known(name: str, known: Iterable[str], what: str) -> str:
    if name not in known:
        raise BuildError(f"unknown {what} {name!r}{suggestion(name, known)}")
    return name


def _fresh(name: str, known: Iterable[str], what: str) -> None:
    if name in known:
        raise BuildError(f"the {what} {name!r} is already declared")


def _value_type(type_: ValueType) -> ValueType:
    if not isinstance(type_, Scalar | Ref):
        raise BuildError(f"a variable holds a scalar or a reference, not {type_}; write ref(...)")
    return type_


def _declared_types(context: GlobalContext) -> Iterator[Type]:
    yield from (variable.type for variable in context.global_variables.values())
    for structure in context.structures.values():
        yield from (field.type for field in structure.fields.values())
    for function in context.functions.values():
        yield from function.parameters.values()
        yield function.result_type or reference
        if function.implementation is not None:
            yield from (variable.type for variable in function.implementation.local_variables)


def _check_structures(type_: Type | None, context: GlobalContext) -> None:
    match type_:
        case Ref(target):
            _check_structures(target, context)
        case Container(_, items):
            for item in items:
                _check_structures(item, context)
        case StructureType(name):
            _known(name, context.structures, "structure")
