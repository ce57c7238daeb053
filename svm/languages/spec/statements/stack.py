"""Runs instructions over a stack of expressions, which turns stack code into statements."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import Factory, define

from svm.errors import InputError, suggestion
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model.context import RESULT, Function, GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import value_of
from svm.languages.spec.model.nodes import Node
from svm.languages.spec.model.types import (
    Container,
    FieldSlot,
    Ref,
    ValueType,
    boolean,
    integer,
    ref,
    reference,
)
from svm.languages.spec.statements import operations, tree
from svm.languages.spec.statements.operations import convert
from svm.languages.spec.statements.tree import Expr

# Deeper expressions go into temporaries, so that code which walks one may recurse.
MAX_EXPRESSION_DEPTH = 40
MAX_STACK_HEIGHT = 2**18

# Evaluating one of these has no effect and gives the same value at any time.
_STABLE = frozenset({"const", "temp", "boundary"})


class MalformedCode(InputError):
    """Code that cannot run. It knows its node and instruction, so that a loader can name the JSON path."""

    def __init__(self, function: str, node: Node | None, index: int | None, cause: str) -> None:
        super().__init__(f"{function}: {cause}")
        self.function, self.node, self.index, self.cause = function, node, index, cause


class Symbols:
    """What the instructions of any function may name."""

    def __init__(self, context: GlobalContext) -> None:
        self.context = context
        self.hierarchy = Hierarchy(context)
        self.locals: dict[str, ValueType] = {}
        for function in context.functions.values():
            self.locals.update({function.local_name(n): t for n, t in function.parameters.items()})
            if function.result_type is not None:
                self.locals[function.local_name(RESULT)] = function.result_type
            if function.implementation is not None:
                self.locals.update({v.name: v.type for v in function.implementation.local_variables})


@define(eq=False)
class Flow:
    """One way through the code: the block it writes to, and its stack, which is stable below `settled`."""

    block: tree.Block
    stack: list[Expr] = Factory(list)
    settled: int = 0
    frame: int = 0


class StackReader:
    """Reads one function's instructions, with expressions on the stack in place of values.

    An expression waits on the stack until it is used. Before any statement is written, all that waits is
    moved into temporaries, so effects keep their order. `node` and `index` say where it is, for errors.
    """

    def __init__(self, symbols: Symbols, function: Function) -> None:
        self.symbols = symbols
        self.function = function
        self.variables: dict[str, ValueType] = dict(function.parameters)
        self.node: Node | None = None
        self.index: int | None = None
        self._names = {(function.local_name(name), 1): name for name in function.parameters}
        self._temporaries = 0

    def error(self, cause: str) -> MalformedCode:
        return MalformedCode(self.function.full_name, self.node, self.index, cause)

    def unknown(self, what: str, name: str, known: Iterable[str]) -> MalformedCode:
        return self.error(f"unknown {what} {name!r}{suggestion(name, known)}")

    def temporary(self, type_: ValueType | None) -> Expr:
        self._temporaries += 1
        return Expr("temp", (), type_, f"${self._temporaries}")

    def settle(self, flow: Flow) -> None:
        """Evaluate what waits on the stack, before anything that could change it."""
        for position in range(flow.settled, len(flow.stack)):
            if (value := flow.stack[position]).op not in _STABLE:
                flow.stack[position] = self.temporary(value.type)
                flow.block.append(tree.Assign(flow.stack[position], value))
        flow.settled = len(flow.stack)

    def emit(self, flow: Flow, statement: tree.Statement) -> None:
        self.settle(flow)
        flow.block.append(statement)

    def push(self, flow: Flow, value: Expr) -> None:
        if value.type is None:
            self.emit(flow, tree.Do(value))
            return
        flow.stack.append(value)
        if value.depth > MAX_EXPRESSION_DEPTH:
            self.settle(flow)

    def take(self, flow: Flow, count: int, taker: str) -> list[Expr]:
        if count > len(flow.stack):
            raise self.error(f"unbalanced stack: {taker} needs {count} and the stack holds {len(flow.stack)}")
        height = len(flow.stack) - count
        values = flow.stack[height:]
        if any(value.op == "boundary" for value in values):
            raise self.error(f"unbalanced stack: {taker} would take a stack boundary as a value")
        del flow.stack[height:]
        flow.settled = min(flow.settled, height)
        return values

    def _cut(self, flow: Flow, height: int) -> None:
        self.settle(flow)
        del flow.stack[height:]
        flow.settled = height

    def _variable(self, flow: Flow, name: str, is_local: bool) -> Expr:
        if not is_local:
            variables = self.symbols.context.global_variables
            if name not in variables:
                raise self.unknown("global variable", name, variables)
            return Expr("global", (), variables[name].type, name)
        if name not in self.symbols.locals:
            raise self.unknown("local variable", name, self.symbols.locals)
        key = (name, max(flow.frame, 1))
        if key not in self._names:
            short = name.removeprefix(self.function.local_name("")).removeprefix("~")
            while short in self.variables:
                short += "_"
            self._names[key] = short
            self.variables[short] = self.symbols.locals[name]
        return Expr("local", (), self.variables[self._names[key]], self._names[key])

    def structure(self, name: str) -> str:
        if name not in self.symbols.context.structures:
            raise self.unknown("structure", name, self.symbols.context.structures)
        return name

    def _slot(self, structure: str, field: str) -> FieldSlot:
        slots = self.symbols.hierarchy.slots(self.structure(structure))
        if field not in slots:
            raise self.unknown(f"field of {structure}", field, slots)
        return slots[field]

    def step(self, flow: Flow, instruction: ins.Instruction) -> None:
        match instruction:
            case ins.VariableWrite(name, is_local):
                target = self._variable(flow, name, is_local)
                (value,) = self.take(flow, 1, "VariableWrite")
                if (value.op, value.detail) != (target.op, target.detail):
                    self.emit(flow, tree.Assign(target, convert(value, target.type or reference)))
            case ins.Noop(comment):
                if comment is not None:
                    self.emit(flow, tree.Note(comment))
            case ins.Assume():
                self.emit(flow, tree.Assume(convert(self.take(flow, 1, "Assume")[0], boolean)))
            case ins.SubroutineEnter():
                flow.frame += 1
            case ins.SubroutineExit():
                flow.frame -= 1
            case ins.ControlPoint():
                pass
            case ins.Pop() | ins.Copy() | ins.PushStackBoundary() | ins.ClearStackToBoundary():
                self._rearrange(flow, instruction)
            case _:
                self.push(flow, self._expression(flow, instruction))

    def _rearrange(self, flow: Flow, instruction: ins.Instruction) -> None:
        stack = flow.stack
        match instruction:
            case ins.Pop() if stack and stack[-1].op == "boundary":
                self._cut(flow, len(stack) - 1)
            case ins.Pop():
                if (value := self.take(flow, 1, "Pop")[0]).op not in _STABLE:
                    self.emit(flow, tree.Do(value))
            case ins.Copy(copies, position):
                if not 0 <= position < len(stack):
                    raise self.error(f"unbalanced stack: Copy reads item {position} of {len(stack)}")
                if len(stack) + copies > MAX_STACK_HEIGHT:
                    raise self.error(f"the stack would hold more than {MAX_STACK_HEIGHT} values")
                self.settle(flow)
                stack.extend([stack[-1 - position]] * copies)
            case ins.PushStackBoundary(boundary):
                stack.append(Expr("boundary", (), None, boundary))
            case ins.ClearStackToBoundary(boundary):
                marked = (i for i, v in enumerate(stack, 1) if (v.op, v.detail) == ("boundary", boundary))
                self._cut(flow, 0 if boundary is None else max(marked, default=0))

    def _expression(self, flow: Flow, instruction: ins.Instruction) -> Expr:
        """The expression of an instruction. This is a flat table, which splitting would only obscure."""

        def take(count: int) -> list[Expr]:
            return self.take(flow, count, type(instruction).__name__)

        def typed(*types: ValueType) -> tuple[Expr, ...]:
            return tuple(map(convert, take(len(types)), types))

        def operation(family: str, name: str, *items: ValueType) -> Expr:
            container = Container(family, items) if items else None
            count = operations.SIGNATURES[family][name].index(">")
            return operations.operation(family, name, container, take(count))

        match instruction:
            case ins.VariableRead(name, is_local):
                return self._variable(flow, name, is_local)
            case ins.PushPrimitive(literal, type_):
                if isinstance(type_, Ref) and literal not in (None, 0):
                    return Expr("const", (), type_, problem=f"the reference {literal!r} is given by number")
                return tree.constant(value_of(literal, type_), type_)
            case ins.PrimitiveOp(name):
                return operations.primitive(name, take(operations.PRIMITIVES[name][0]))
            case ins.PushSymbolic(type_):
                return Expr("symbolic", (), type_)
            case ins.FieldRead(structure, field):
                slot = self._slot(structure, field)
                return Expr("field", typed(reference), slot.type, slot)
            case ins.FieldWrite(structure, field):
                slot = self._slot(structure, field)
                return Expr("set_field", typed(reference, slot.type), None, slot)
            case ins.StringOperation(name):
                return operation("string", name)
            case ins.ArrayOperation(name, item):
                return operation("array", name) if item is None else operation("array", name, item)
            case ins.SetOperation(name, item):
                return operation("set", name, item)
            case ins.MapOperation(name, key, value):
                return operation("map", name, key, value)
            case ins.TransformOperation(name, key, value):
                return operation("transform", name, key, value)
            case ins.ContainerGetSize():
                return Expr("size", typed(reference), integer)
            case ins.ContainerTypeCheck(kind, items):
                return Expr("is_container", typed(reference), boolean, Container(kind.lower(), items))
            case ins.NewInstance(structure):
                return Expr("new", (), ref(self.structure(structure)), structure)
            case ins.FreeInstance():
                return Expr("free", typed(reference), None)
            case ins.InstanceOf(structure, exact):
                return Expr("instance_of", typed(reference), boolean, (self.structure(structure), exact))
            case ins.SimpleDiff(type_):
                return operations.simple_diff(take(1)[0], type_)
            case ins.DistinctValues(count):
                return operations.distinct(take(count))
            case ins.FaultStatusRead():
                return Expr("fault", (), boolean)
            case ins.FaultStatusClear():
                return Expr("clear_fault", (), None)
            case ins.ExceptionRead():
                return Expr("exception", (), reference)
            case ins.ExceptionWrite():
                return Expr("set_exception", typed(reference), None)
        raise self.error(f"unknown instruction {instruction!r}")
