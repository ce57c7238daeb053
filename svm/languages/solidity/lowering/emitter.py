"""The state of lowering one function, and the dispatch on kinds of node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

from attrs import Factory, define

from svm.ir.builder import Builder
from svm.ir.instructions import Intrinsic, Label, Register, Test
from svm.ir.source import Span
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.dirt import CLEAN, Origin
from svm.languages.solidity.lowering.meanings import (
    Callee,
    Local,
    Meaning,
    Operand,
    Part,
    StateVariable,
)
from svm.languages.solidity.runtime import objects, slots, storage
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.project import Scope
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.languages.solidity.lowering.linker import Linker

_Lowering = TypeVar("_Lowering", bound=Callable[..., Any])
_LOWERINGS: dict[type[n.Node], Callable[..., Any]] = {}


def lowers(kind: type[n.Node]) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        _LOWERINGS[kind] = lowering
        return lowering

    return register


class Code(Builder):
    @property
    def pc(self) -> int:
        return len(self._code)

    def rewind(self, pc: int) -> None:
        del self._code[pc:], self._spans[pc:], self._handlers[pc:]


class Reorder:
    """Two stretches of code whose order is known only once both have been lowered."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._jumps: list[Label] = []
        self._starts: list[int] = []
        self.split()

    def split(self) -> None:
        self._jumps.append(Label())
        self._code.jump(self._jumps[-1])
        self._starts.append(self._code.pc)

    def finish(self, swap: bool) -> None:
        self.split()
        first, second, after = self._starts
        for jump, pc in zip(self._jumps, (second, after, first) if swap else self._starts, strict=True):
            jump.pc = pc


@define
class Declared:
    """A local, and the instructions at which it is in scope."""

    name: str
    local: Local
    start: int
    end: float = float("inf")


class Guard(NamedTuple):
    """Where a `try` goes on if its call reverts, and the register for that revert."""

    label: Label
    reverted: Register


@define
class Context:
    """What differs between a function's body, each of its modifiers, and a constant's value."""

    scope: Scope
    checked: bool
    blocks: list[dict[str, Local]] = Factory(lambda: [{}])
    loops: list[tuple[Label, Label]] = Factory(list)
    """Where `continue` and `break` go."""
    results: list[Local] = Factory(list)
    leave: Callable[[], None] | None = None
    """Emits what `return` does."""
    placeholder: Callable[[n.Node], None] | None = None
    """Emits what `_` does."""


class Emitter:
    """Holds the code, the locals and the context of the one function that is being lowered.

    The lowering of each kind of node is registered with `lowers`, and gets the emitter as `e`. It raises
    `Unsupported` for what it cannot lower; the enclosing statement is then taken back, and cuts the path.
    """

    def __init__(self, linker: Linker, scope: Scope, parameters: int, span: Span) -> None:
        self.linker = linker
        self.project = linker.project
        self.code = Code([f"#{position}" for position in range(parameters)], span)
        self.context = self.context_of(scope)
        self.declared: list[Declared] = []
        self.guards: dict[n.Node, Guard] = {}
        self.constants: list[n.Variable] = []
        """The constants being inlined. Their code is placed where they are used."""
        self.is_placeless = False
        """Whether the code comes from no file that a reader would want to step through."""

    def context_of(self, scope: Scope) -> Context:
        return Context(scope, self.project.compiler.checks_arithmetic)

    def mark(self, reason: str) -> None:
        """Emits an instruction that makes the path approximate."""
        self.run(SVM.mark)(self.code.constant(reason))

    def at(self, node: n.Node) -> AbstractContextManager[None]:
        return self.code.at(self.code.span if self.constants or self.is_placeless else node.span)

    def written(self, condition: n.Node) -> Test | None:
        return None if self.constants or self.is_placeless else Test(condition.span)

    # Nodes

    def meaning(self, node: n.Node) -> Meaning:
        lowering = _LOWERINGS.get(type(node))
        if lowering is None:
            raise Unsupported("this is not an expression")
        with self.at(node):
            meaning: Meaning = lowering(self, node)
        return meaning

    def value(self, node: n.Node) -> Operand:
        meaning = self.meaning(node)
        with self.at(node):
            return self.load(meaning)

    def statement(self, node: n.Node, lowering: Callable[[Any], None] | None = None) -> None:
        """Lowers a statement. One that cannot be lowered becomes an instruction that cuts the path."""
        code, context = self.code, self.context
        start, handler = code.pc, code.handler
        blocks, loops = len(context.blocks), len(context.loops)
        checked, declared = context.checked, len(self.declared)
        try:
            with code.scope():
                if not (isinstance(node, n.Block | n.Assembly) or self.is_placeless):
                    code.line(node.span)
                if lowering:
                    lowering(node)
                else:
                    _LOWERINGS[type(node)](self, node)
        except (Unsupported, RecursionError) as error:
            code.rewind(start)
            code.handler, self.context, context.checked = handler, context, checked
            del context.blocks[blocks:], context.loops[loops:], self.declared[declared:]
            self.constants.clear()
            code.line(node.span)
            reason = str(error) if isinstance(error, Unsupported) else "the statement is nested too deeply"
            self.run(_cut, reason)()

    # Instructions

    def run(
        self, function: Callable[..., Any], *fixed: Any, may_fail: bool = False
    ) -> Callable[..., Register]:
        """An emitter of `function(*fixed, svm, *registers)`."""
        return partial(
            self.code.apply, Intrinsic(partial(function, *fixed) if fixed else function, may_fail=may_fail)
        )

    def pure(self, function: Callable[..., Any], *registers: Register) -> Register:
        return self.code.apply(Intrinsic(function, pure=True), *registers)

    def constant(self, type_: t.Type, value: Any) -> Operand:
        return Operand(type_, self.code.constant(value), origin=CLEAN)

    def unpack(
        self, types: tuple[t.Type, ...], register: Register, origins: Sequence[Origin] | None = None
    ) -> Operand:
        """A call's results: nothing, one value, or a Python tuple of them. A message gives clean ones."""
        origins = origins or [CLEAN] * len(types)
        if len(types) == 1:
            return Operand(types[0], register, origin=origins[0])
        items = [self.pure(_item, register, self.code.constant(position)) for position in range(len(types))]
        parts = zip(types, items, origins, strict=True)
        return Operand.of([Operand(type_, item, origin=origin) for type_, item, origin in parts])

    def call(self, function: n.Function, operands: list[Operand]) -> Operand:
        """An internal call, which passes words as they are."""
        origins = self.linker.origins
        for parameter, operand in zip(function.parameters, operands, strict=True):
            origins[parameter].add(operand.origin)
        result = self.code.call(self.linker.function(function), *(operand.register for operand in operands))
        types = self.project.function_type(function).returns
        return self.unpack(types, result, [origins[variable] for variable in function.returns])

    def store(self, local: Local, operand: Operand) -> None:
        local.origin.add(operand.origin)
        self.code.move(local.register, operand.register)

    def load(self, meaning: Meaning) -> Operand:
        match meaning:
            case Operand():
                return meaning
            case Local(type_, register, origin):
                # A copy, because the rest of the expression may assign to the variable.
                self.code.move(copy := self.code.temporary(), register)
                return Operand(type_, copy, origin=origin)
            case Part(type_, handle, step):
                return Operand(type_, self.run(objects.load, type_)(handle, step), origin=CLEAN)
            case StateVariable(type_, place):
                register = place if isinstance(type_, t.Reference) else self.run(storage.read)(place)
                return Operand(type_, register, origin=CLEAN)
            case Callee(_, dispatch, receiver):
                type_, number = self.linker.function_value(meaning, self.context.scope)
                if dispatch != "external" or receiver is None:
                    return self.constant(type_, number)
                return Operand(
                    type_, self.pure(_external_function, receiver.register, self.code.constant(number))
                )
        raise Unsupported("a value is needed here")

    # Names

    def state_variable(self, node: n.Variable) -> StateVariable:
        variable = self.linker.variable(node)
        return StateVariable(variable.type, self.run(slots.place_of, variable)())

    def type_of(self, variable: n.Variable) -> t.Type:
        return self.project.variable_type(variable, self.context.scope)

    def declare(
        self, name: str, type_: t.Type, register: Register | None = None, origin: Origin | None = None
    ) -> Local:
        local = Local(type_, self.code.register() if register is None else register, origin or Origin())
        self.code.variables[f"{name}#{local.register}"] = local.register
        if name:
            self.context.blocks[-1][name] = local
            self.declared.append(Declared(name, local, self.code.pc))
        return local

    def local(self, name: str) -> Local | None:
        return next((block[name] for block in reversed(self.context.blocks) if name in block), None)

    @contextmanager
    def block(self) -> Iterator[None]:
        first = len(self.declared)
        self.context.blocks.append({})
        yield
        self.context.blocks.pop()
        for declared in self.declared[first:]:
            declared.end = min(declared.end, self.code.pc)

    @contextmanager
    def inside(self, context: Context) -> Iterator[None]:
        outer, self.context = self.context, context
        yield
        self.context = outer

    @contextmanager
    def when(
        self, condition: Register, otherwise: Label, then_jump: Label | None = None, test: Test | None = None
    ) -> Iterator[None]:
        """The enclosed code runs if the condition holds; `otherwise` is placed after it."""
        self.code.branch(condition, then := Label(), otherwise, test)
        self.code.place(then)
        yield
        if then_jump is not None:
            self.code.jump(then_jump)
        self.code.place(otherwise)


def _cut(reason: str, svm: SVM) -> NoReturn:
    svm.cut(reason)


def _external_function(address: Value, selector: int) -> Value:
    return z.add(z.mul(address, 2**32), selector)


def _item(items: tuple[Any, ...], position: int) -> Any:
    return items[position]
