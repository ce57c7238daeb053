"""Inline assembly. Every value is an unsigned word; Solidity's locals are converted at the border."""

from __future__ import annotations

from functools import partial

from svm.ir.function import Body, Function
from svm.ir.instructions import Label, Register
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering import statements
from svm.languages.solidity.lowering.casts import natural
from svm.languages.solidity.lowering.emitter import Emitter, lowers
from svm.languages.solidity.lowering.meanings import Local, Operand
from svm.languages.solidity.runtime import abi, addressed, objects, storage, yul
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value


@lowers(n.Assembly)
def _assembly(e: Emitter, node: n.Assembly) -> None:
    e.code.span = node.span
    e.run(yul.start_block)()
    assembler = _Assembler(e, {})
    for name in dict.fromkeys(part.name for part in n.walk(node) if isinstance(part, n.Identifier)):
        local = e.local(name)
        if local and isinstance(t.plain(local.type), t.Word | t.Bool) and local.type != t.UINT:
            assembler.raw[local] = e.code.register()
            e.code.move(assembler.raw[local], e.pure(partial(abi.to_word, local.type), local.register))
    assembler.statement(node.body)


class _Assembler:
    def __init__(self, e: Emitter, functions: dict[str, tuple[n.YulFunction, Function]]) -> None:
        self.e = e
        self.functions = functions
        self.raw: dict[Local, Register] = {}
        """All 256 bits of a narrower Solidity local: assembly sees the bits that its type ignores."""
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
                e.run(storage.at_slot, local.type)(value, into=local.register)
            elif local in self.raw and not suffix:
                e.code.move(self.raw[local], value)
                e.run(_cleaned, local.type)(value, into=local.register)
            elif local and local.type == t.UINT and not suffix:
                e.code.move(local.register, value)
            else:
                raise Unsupported(f"assigning to `{target.name}` in assembly is not modelled")

    def _test(self, node: n.Node) -> Register:
        return self.e.pure(z.ne, self._value(node), self.e.code.constant(0))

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
        registers = [self._value(argument) for argument in reversed(arguments)][::-1]
        if declaration and function:
            results = e.unpack((t.UINT,) * len(declaration.returns), e.code.call(function, *registers))
            return [
                item.register for item in (results.items if isinstance(results.type, t.Tuple) else [results])
            ]
        assert operation is not None
        return [e.run(operation, may_fail=name == "revert")(*registers)]

    def _variable(self, node: n.Identifier) -> Register:
        e = self.e
        name, _, suffix = node.name.partition(".")
        local = e.local(name)
        if local in self.raw and not suffix:
            return self.raw[local]
        if local and suffix == "length" and isinstance(local.type, t.Array):
            return e.run(objects.length, local.type)(local.register)
        if local and not suffix and isinstance(local.type, t.Array) and local.type.length is None:
            is_flat = not isinstance(local.type.element, t.Reference)
            if is_flat and local.type.location == t.MEMORY:
                return e.run(addressed.address_of)(local.register)
        meaning = None if suffix else e.meaning(node)
        if not isinstance(meaning, Local | Operand) or isinstance(meaning.type, t.Reference):
            raise Unsupported(f"the address `{node.name}` in assembly is not modelled")
        operand = natural(e, e.load(meaning))
        return (
            operand.register
            if operand.type == t.UINT
            else e.pure(partial(abi.to_word, operand.type), operand.register)
        )


def _cleaned(type_: t.Type, svm: SVM, raw: Value) -> Value:
    if isinstance(type_, t.Enum) and not svm.decide(z.le(raw, type_.high), "check"):
        raise Unsupported("assembly puts a value that is no member into an enum")
    return abi.from_word(type_, raw)
