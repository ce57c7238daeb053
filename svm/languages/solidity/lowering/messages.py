"""Calls that leave the running message: to an address, to a library's public function, `new`, and events."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from svm.ir.instructions import Label, Register
from svm.languages.solidity.lowering.builtins import send
from svm.languages.solidity.lowering.casts import for_storage
from svm.languages.solidity.lowering.emitter import Emitter, Guard
from svm.languages.solidity.lowering.meanings import Operand
from svm.languages.solidity.runtime import events, messaging, packets, world
from svm.languages.solidity.runtime.messaging import Creation, Reply
from svm.languages.solidity.runtime.world import RULES, Request
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value


class Extras(NamedTuple):
    """A call's options, and the `try` around it."""

    value: Register | None
    gas: Register | None
    salt: Register | None
    guard: Guard | None


def received(type_: t.Function) -> tuple[t.Type, ...]:
    return tuple(map(carried, type_.returns))


def carried(type_: t.Type) -> t.Type:
    return type_ if t.location_of(type_) == t.STORAGE else t.located(type_, t.MEMORY)


def _packet(
    e: Emitter, type_: t.Function, operands: list[Operand], selector: Register, name: str
) -> Register:
    types = tuple(map(carried, type_.parameters))

    def pack(svm: SVM, selector: Value, *values: Value) -> packets.Packet:
        return packets.pack(types, svm, *values, selector=selector, name=name)

    pairs = zip(operands, types, strict=True)
    return e.run(pack)(selector, *(for_storage(e, *pair).register for pair in pairs))


def emit_event(e: Emitter, node: n.Function, operands: list[Operand]) -> None:
    types = tuple(map(carried, e.project.function_type(node).parameters))
    are_indexed = tuple(parameter.location == "indexed" for parameter in node.parameters)
    topic = None if "anonymous" in node.attributes else e.linker.selector(node)[1]
    registers = [for_storage(e, *pair).register for pair in zip(operands, types, strict=True)]
    e.run(events.emit, events.Declaration(types, are_indexed, topic))(*registers)


def call_by_name(
    e: Emitter,
    receiver: Operand,
    declaration: n.Function | n.Variable,
    operands: list[Operand],
    extras: Extras,
) -> Operand:
    type_, selector = e.project.function_type(declaration), e.code.constant(e.linker.selector(declaration)[1])
    packet = _packet(e, type_, operands, selector, declaration.name)
    return _call(e, f"{receiver.type}.{declaration.name}", type_, receiver.register, packet, extras)


def call_value(
    e: Emitter, function: Register, type_: t.Function, operands: list[Operand], extras: Extras
) -> Operand:
    address, selector = (e.pure(part, function, e.code.constant(2**32)) for part in (z.floordiv, z.mod))
    return _call(e, "external function", type_, address, _packet(e, type_, operands, selector, ""), extras)


def _call(
    e: Emitter, name: str, type_: t.Function, address: Register, packet: Register, extras: Extras
) -> Operand:
    kind: world.CallKind = "call" if type_.writes else "static"
    request = Request(0, packets.NOTHING, name, kind, returns=received(type_), is_caught=bool(extras.guard))
    return _results(
        e, received(type_), send(e, request, address, packet, extras.value, extras.gas), extras.guard
    )


def call_library(e: Emitter, function: n.Function, operands: list[Operand], extras: Extras) -> Operand:
    type_ = e.project.function_type(function)
    packet = _packet(e, type_, operands, e.code.constant(None), function.name)
    emit = e.run(messaging.call_library, e.linker.function(function), received(type_), bool(extras.guard))
    return _results(e, received(type_), emit(packet), extras.guard)


def create(
    e: Emitter, type_: t.Address, constructor: n.Function, operands: list[Operand], extras: Extras
) -> Operand:
    packet = _packet(e, e.project.function_type(constructor), operands, e.code.constant(None), "constructor")
    creation = Creation(e.linker.build.code_of(type_.contract), packets.NOTHING, is_caught=bool(extras.guard))
    value = e.code.constant(0) if extras.value is None else extras.value
    salt = e.code.constant(None) if extras.salt is None else extras.salt
    reply = e.run(partial(_create, creation), may_fail=True)(packet, value, salt)
    return _results(e, (type_,), reply, extras.guard)


def _create(creation: Creation, svm: SVM, arguments: packets.Packet, value: Value, salt: Value) -> Value:
    if svm.get(RULES).follows_calls:
        return messaging.create(svm, creation._replace(arguments=arguments, value=value, salt=salt))
    name = f"new {creation.code.name}"
    svm.mark(f"the results of {name}() are unknown")
    return Reply(world.unknown_results(svm, name, (t.ADDRESS,)))


def _results(e: Emitter, types: tuple[t.Type, ...], reply: Register, guard: Guard | None) -> Operand:
    if guard is not None:
        e.code.move(guard.reverted, e.pure(lambda reply: reply.reverted, reply))
        e.code.branch(
            e.pure(lambda reverted: reverted is None, guard.reverted), succeeded := Label(), guard.label
        )
        e.code.place(succeeded)
    return e.unpack(types, e.run(messaging.results, types)(reply))
