"""Inline assembly. Every value is an unsigned word; Solidity's locals are converted at the border."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from svm.ir.function import Body, Function
from svm.ir.instructions import Label, Register
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering import statements
from svm.languages.solidity.lowering.casts import natural
from svm.languages.solidity.lowering.dirt import DIRTY
from svm.languages.solidity.lowering.emitter import Emitter, lowers
from svm.languages.solidity.lowering.meanings import Local, Operand
from svm.languages.solidity.runtime import abi, addressed, objects, scratch, sharing, slots, world, yul
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import ite
from svm.terms.term import INT, Value

if TYPE_CHECKING:
    from svm.languages.solidity.lowering.linker import Linker


@lowers(n.Assembly)
def _assembly(e: Emitter, node: n.Assembly) -> None:
    e.code.span = node.span
    e.run(scratch.start_block)()
    assembler = _Assembler(e, {})
    for name in dict.fromkeys(part.name for part in n.walk(node) if isinstance(part, n.Identifier)):
        local = e.local(name)
        if local and isinstance(t.plain(local.type), t.Word | t.Bool) and local.type != t.UINT:
            assembler.raw[local] = e.code.register()
            e.code.move(assembler.raw[local], e.pure(partial(abi.to_word, local.type), local.register))
    for target in (
        each for part in n.walk(node) if isinstance(part, n.YulAssignment) for each in part.targets
    ):
        if (local := e.local(target.name)) and _has_an_address(local.type) and local not in assembler.aimed:
            assembler.aimed[local] = e.code.register()
            e.code.move(assembler.aimed[local], e.code.constant(None))
    assembler.outermost = node.body.statements
    assembler.statement(node.body)
    for local, address in assembler.aimed.items():
        e.run(scratch.array_at, local.type)(address, local.register, into=local.register)
    e.run(scratch.end_block)()


class _Assembler:
    def __init__(self, e: Emitter, functions: dict[str, tuple[n.YulFunction, Function]]) -> None:
        self.e = e
        self.functions = functions
        self.raw: dict[Local, Register] = {}
        """All 256 bits of a narrower Solidity local: assembly sees the bits that its type ignores."""
        self.aimed: dict[Local, Register] = {}
        """The address that the block has given to an array in memory, or `None` while it has given none."""
        self.outermost: list[n.Node] = []
        """The statements that are sure to have run before those that follow them."""
        self.assigned: set[Local] = set()
        """The locals whose raw word is exact, because such a statement has set it."""
        self.exit: Label | None = None

    def statement(self, node: n.Node) -> None:
        if not isinstance(node, n.YulFunction):
            self.e.statement(node, self._statement)

    def _statement(self, node: n.Node) -> None:
        e = self.e
        match node:
            case n.Block(_, body):
                outer = self.functions
                with e.block():
                    self._sequence(body)
                self.functions = outer
            case n.ExpressionStatement(_, expression):
                self._values(expression)
            case n.YulAssignment():
                self._assignment(node)
            case n.If(_, condition, then):
                with e.when(self._test(condition), Label()):
                    self.statement(then)
            case n.YulSwitch():
                self._switch(node)
            case n.Loop(_, n.Block(_, start)):
                with e.block():
                    self._sequence(start)
                    statements.loop(e, node, self._test, self.statement)
            case n.Jump(_, "leave") if self.exit:
                e.code.jump(self.exit)
            case n.Jump():
                statements.jump(e, node)

    def _sequence(self, body: list[n.Node]) -> None:
        visible = self.functions = dict(self.functions)
        for node in body:
            if isinstance(node, n.YulFunction):
                visible[node.name] = node, self._function(node, visible)
        for node in body:
            self.statement(node)

    def _function(self, node: n.YulFunction, visible: dict[str, tuple[n.YulFunction, Function]]) -> Function:
        linker, scope = self.e.linker, self.e.context.scope

        def lower() -> Body:
            e = Emitter(linker, scope, len(node.parameters), node.span)
            lowered.meta, assembler = e.declared, _Assembler(e, visible)
            for register, parameter in enumerate(node.parameters):
                e.declare(parameter.name, t.UINT, register)
            results = [e.declare(result.name, t.UINT, e.code.register(0)).register for result in node.returns]
            assembler.exit = Label()
            assembler.statement(node.body)
            e.code.place(assembler.exit)
            e.code.return_(results[0] if len(results) == 1 else e.pure(lambda *values: values, *results))
            return e.code.finish()

        lowered: Function = Function(node.name, node.span, lower)
        return lowered

    def _switch(self, node: n.YulSwitch) -> None:
        e, subject, done = self.e, self._value(node.subject), Label()
        for case in node.cases:
            e.code.span = case.span
            matches = e.pure(z.eq, subject, self._value(case.value)) if case.value else e.code.constant(True)
            with e.when(matches, Label(), then_jump=done):
                self.statement(case.body)
        e.code.place(done)

    def _assignment(self, node: n.YulAssignment) -> None:
        e = self.e
        values = self._values(node.value) if node.value else [e.code.constant(0)] * len(node.targets)
        if len(values) != len(node.targets):
            raise Unsupported(f"cannot assign {len(values)} values to {len(node.targets)} variables")
        for target, value in zip(node.targets, values, strict=True):
            name, _, suffix = target.name.partition(".")
            local = e.declare(name, t.UINT) if node.declares else e.local(name)
            if local and suffix == "slot" and t.location_of(local.type) == t.STORAGE:
                e.run(sharing.doubt_if_pointed_at, local.type)()
                e.run(slots.pointer_to, local.type)(value, into=local.register)
            elif local in self.aimed and not suffix:
                e.code.move(self.aimed[local], value)
            elif local in self.raw and not suffix:
                local.origin.add(DIRTY)
                if node in self.outermost:
                    self.assigned.add(local)
                e.code.move(self.raw[local], value)
                e.run(_cleaned, local.type)(value, into=local.register)
            elif local and not suffix and (local.type == t.UINT or _is_internal_function(local.type)):
                e.code.move(local.register, value)
            else:
                raise Unsupported(f"assigning to `{target.name}` in assembly is not modelled")

    def _test(self, node: n.Node) -> Register:
        return self.e.pure(z.ne, self._operand("iszero", [node], 0), self.e.code.constant(0))

    def _value(self, node: n.Node) -> Register:
        values = self._values(node)
        if len(values) != 1:
            raise Unsupported("one value is needed here")
        return values[0]

    def _values(self, node: n.Node) -> list[Register]:
        code = self.e.code
        match node:
            case n.Call(span, n.Identifier(_, name), arguments):
                with code.at(span):
                    return self._call(name, arguments.values)
            case n.Identifier():
                return [self._variable(node)]
            case n.String(_, text) if len(text) <= 32:
                return [code.constant(int.from_bytes(text.ljust(32, b"\0")))]
            case n.Number(_, value) | n.Boolean(_, value) if value == int(value) <= t.UINT.high:
                return [code.constant(int(value))]
        raise Unsupported("a literal does not fit in a word")

    def _call(self, name: str, arguments: list[n.Node]) -> list[Register]:
        e, operation = self.e, yul.OPERATIONS.get((name, len(arguments)))
        declaration, function = self.functions.get(name, (None, None))
        if operation is None and (declaration is None or len(declaration.parameters) != len(arguments)):
            raise Unsupported(f"`{name}` in assembly is not modelled")
        registers = [self._operand(name, arguments, k) for k in reversed(range(len(arguments)))][::-1]
        if declaration and function:
            results = e.unpack((t.UINT,) * len(declaration.returns), e.code.call(function, *registers))
            return [
                item.register for item in (results.items if isinstance(results.type, t.Tuple) else [results])
            ]
        assert operation is not None
        return [e.run(operation, may_fail=name == "revert")(*registers)]

    def _operand(self, operation: str, arguments: list[n.Node], position: int) -> Register:
        node = arguments[position]
        local = self.e.local(node.name) if isinstance(node, n.Identifier) else None
        if local in self.raw and _ignores_dirt(operation, arguments, position, t.plain(local.type)):
            return self.raw[local]
        return self._value(node)

    def _variable(self, node: n.Identifier) -> Register:
        e = self.e
        name, _, suffix = node.name.partition(".")
        local = e.local(name)
        if local in self.raw and not suffix:
            is_whole = getattr(t.plain(local.type), "bits", 0) == 256
            if is_whole or local in self.assigned:
                return self.raw[local]
            return e.run(_as_left_by_solc, e.linker, name, local)(self.raw[local])
        if local and not suffix and _is_internal_function(local.type):
            return e.load(local).register
        if (
            suffix in ("slot", "offset")
            and (found := self._position(n.Identifier(node.span, name), suffix)) is not None
        ):
            return found
        if local and suffix == "length" and isinstance(local.type, t.Array):
            return e.run(objects.length, local.type)(local.register)
        if local and not suffix and _has_an_address(local.type):
            return e.run(_address_of)(local.register, self.aimed.get(local, e.code.constant(None)))
        meaning = None if suffix else e.meaning(node)
        if not isinstance(meaning, Local | Operand) or isinstance(meaning.type, t.Reference):
            raise Unsupported(f"the address `{node.name}` in assembly is not modelled")
        operand = natural(e, e.load(meaning))
        return (
            operand.register
            if operand.type == t.UINT
            else e.pure(partial(abi.to_word, operand.type), operand.register)
        )

    def _position(self, node: n.Identifier, suffix: str) -> Register | None:
        """`x.slot` or `x.offset`, of a state variable or a storage pointer."""
        e = self.e
        if local := e.local(node.name):
            if t.location_of(local.type) != t.STORAGE:
                return None
            return e.run(_slot_of)(local.register) if suffix == "slot" else e.code.constant(0)
        found = e.project.lookup(node.name, e.context.scope)
        if not found or not isinstance(found[0], n.Variable) or e.linker.is_constant(found[0]):
            return None
        return e.code.constant(getattr(e.linker.variable(found[0]).position, suffix))


def _slot_of(svm: SVM, place: Place) -> Value:
    return slots.slot_of(svm, world.message(svm).account, place)


def _has_an_address(type_: t.Type) -> bool:
    is_list = (
        isinstance(type_, t.Array) and type_.length is None and not isinstance(type_.element, t.Reference)
    )
    return is_list and t.location_of(type_) == t.MEMORY


def _address_of(svm: SVM, array: Value, given: Value) -> Value:
    return addressed.address_of(svm, array) if given is None else given


def _is_internal_function(type_: t.Type) -> bool:
    """Assembly copies such a value to change its mutability, as forge-std does to log."""
    return isinstance(type_, t.Function) and not type_.is_external


def _ignores_dirt(operation: str, arguments: list[n.Node], position: int, type_: t.Type) -> bool:
    """Whether the operation's result is the same whatever dirty bits that argument has."""
    if not isinstance(type_, t.Word):
        return operation == "iszero"
    if len(arguments) != 2:
        return False
    other = arguments[1 - position]
    if not isinstance(other, n.Number):
        return False
    number = int(other.value)
    match operation, position:
        case "and", _:
            seen = number
        case "shl", 1:
            seen = t.UINT.high >> min(number, 256)
        case "shr", 1:
            seen = t.UINT.high << min(number, 256)
        case "signextend", 1:
            seen = 256 ** min(number + 1, 32) - 1
        case "byte", 1 if number < 32:
            seen = 0xFF << 8 * (31 - number)
        case _:
            return False
    unused = t.UINT.high >> type_.bits if isinstance(type_, t.FixedBytes) else t.UINT.high << type_.bits
    return not seen & unused & t.UINT.high


def _as_left_by_solc(linker: Linker, name: str, local: Local, svm: SVM, raw: Value) -> Value:
    """A narrow local's word, with unknown bits where solc may not have cleaned it."""
    if not linker.may_be_dirty(local.origin):
        return raw
    svm.mark(f"assembly reads `{name}`, whose unused bits may be dirty")
    type_ = t.plain(local.type)
    if not isinstance(type_, t.Word):
        return ite(z.eq(raw, 0), 0, svm.fresh(f"{name}.word", INT, 1, t.UINT.high))
    dirt = svm.fresh(f"{name}.dirt", INT, 0, t.UINT.high >> type_.bits)
    if isinstance(type_, t.FixedBytes):
        return z.add(abi.to_word(type_, abi.from_word(type_, raw)), dirt)
    return bits.wrap(z.add(raw, z.mul(dirt, 1 << type_.bits)), 256, False)


def _cleaned(type_: t.Type, svm: SVM, raw: Value) -> Value:
    if isinstance(type_, t.Enum) and not svm.decide(z.le(raw, type_.high), "check"):
        raise Unsupported("assembly puts a value that is no member into an enum")
    return abi.from_word(type_, raw)
