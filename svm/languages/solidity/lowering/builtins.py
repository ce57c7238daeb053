"""Solidity's own functions. Each takes the emitter, its receiver if it has one, and its arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from svm.ir.instructions import Label, Register
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.casts import convert, for_storage, natural, value_as
from svm.languages.solidity.lowering.emitter import Emitter
from svm.languages.solidity.lowering.meanings import NOTHING, Callee, Meaning, Operand, Part, TypeInfo
from svm.languages.solidity.runtime import (
    abi,
    arithmetic,
    hashing,
    intentions,
    messaging,
    objects,
    packets,
    pointers,
    reverts,
    signatures,
    world,
    yul,
)
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.world import Request
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.term import Value

NAMESPACES = frozenset({"msg", "block", "tx", "abi", "super"})


class Site(NamedTuple):
    e: Emitter
    name: str
    receiver: Operand
    value: Register | None = None
    """The ether that a low-level call sends."""
    gas: Register | None = None


_Lowering: TypeAlias = Callable[..., Meaning]
BUILTINS: dict[str, tuple[_Lowering, range]] = {}
"""The lowering of each built-in function, with the numbers of arguments that it takes."""
_MANY = 1000


def _builtin(names: str, least: int, most: int | None = None) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        BUILTINS.update(dict.fromkeys(names.split(), (lowering, range(least, (most or least) + 1))))
        return lowering

    return register


def make_error(
    e: Emitter, name: str, operands: list[Operand], keyword: str = "revert", selector: int | None = None
) -> Operand:
    types = tuple(t.located(operand.type, t.MEMORY) for operand in operands)

    def build(svm: SVM, *values: Value) -> Reverted:
        return Reverted(
            name, types, tuple(objects.detached(svm, value) for value in values), keyword, selector
        )

    return Operand(t.ERROR, e.run(build)(*(operand.register for operand in operands)))


def _reason(e: Emitter, keyword: str, node: n.Node | None) -> Register:
    if node is None:
        return e.code.constant(Reverted(keyword=keyword))
    operand = natural(e, e.value(node))
    return (operand if operand.type == t.ERROR else make_error(e, "Error", [operand], keyword)).register


@_builtin("require assert", 1, 2)
def _require(site: Site, condition: n.Node, message: n.Node | None = None) -> Operand:
    e, holds, fails = site.e, Label(), Label()
    tested, reason = value_as(e, condition, t.BOOL), _reason(e, "require", message)
    e.code.branch(tested, holds, fails, e.written(condition))
    e.code.place(fails)
    if site.name == "assert":
        e.run(reverts.panic, may_fail=True)(e.code.constant(reverts.ASSERTION))
    else:
        e.code.raise_(reason)
    e.code.place(holds)
    return NOTHING


@_builtin("revert", 0, 1)
def _revert(site: Site, message: n.Node | None = None) -> Operand:
    site.e.code.raise_(_reason(site.e, "revert", message))
    return NOTHING


@_builtin("type", 1)
def _type(site: Site, name: n.Node) -> TypeInfo:
    return TypeInfo(site.e.project.type_named(name, site.e.context.scope))


@_builtin("wrap unwrap", 1)
def _rewrap(site: Site, argument: n.Node) -> Operand:
    wrapped, plain = site.receiver.type, t.plain(site.receiver.type)
    source, target = (plain, wrapped) if site.name == "wrap" else (wrapped, plain)
    return convert(site.e, site.e.value(argument), source)._replace(type=target)


@_builtin("addmod mulmod", 3)
def _modular(site: Site, *arguments: n.Node) -> Operand:
    e = site.e
    refuse_zero = e.run(arithmetic.remainder, t.UINT, True, may_fail=True)
    if e.project.compiler.via_ir:
        left, right, modulus = (value_as(e, argument, t.UINT) for argument in arguments)
        refuse_zero(modulus, modulus)
    else:
        modulus = value_as(e, arguments[2], t.UINT)
        refuse_zero(modulus, modulus)
        right, left = (value_as(e, argument, t.UINT) for argument in arguments[1::-1])
    return Operand(
        t.UINT, e.pure(z.mod, e.pure(z.add if site.name == "addmod" else z.mul, left, right), modulus)
    )


@_builtin("keccak256 sha256 ripemd160", 1)
def _hash(site: Site, data: n.Node) -> Operand:
    operand = for_storage(site.e, site.e.value(data), t.BYTES)
    type_ = t.FixedBytes(hashing.DIGEST_BITS[site.name])
    if site.name != "keccak256":
        site.e.run(intentions.call_a_precompile)()
    return Operand(type_, site.e.run(hashing.digest, site.name)(operand.register))


@_builtin("erc7201", 1)
def _namespace_slot(site: Site, name: n.Node) -> Operand:
    e = site.e
    inner = e.run(hashing.digest, "keccak256")(for_storage(e, e.value(name), t.STRING).register)
    before = e.run(arithmetic.subtract, t.UINT, False)(inner, e.code.constant(1))
    outer = e.run(hashing.keccak_of_words)(before)
    return Operand(t.UINT, e.pure(bits.band, outer, e.code.constant(t.UINT.high - 0xFF)))


@_builtin("ecrecover", 4)
def _recover(site: Site, *arguments: n.Node) -> Operand:
    types = (t.BYTES32, t.Integer(8), t.BYTES32, t.BYTES32)
    registers = [value_as(site.e, *pair) for pair in zip(arguments, types, strict=True)]
    site.e.run(intentions.call_a_precompile)()
    return Operand(t.ADDRESS, site.e.run(signatures.recover)(*registers))


@_builtin("blockhash blobhash", 1)
def _lookup_hash(site: Site, number: n.Node) -> Operand:
    emit = site.e.run(world.guess_function, site.name, t.BYTES32)
    return Operand(t.BYTES32, emit(value_as(site.e, number, t.UINT)))


@_builtin("gasleft", 0)
def _gas(site: Site) -> Operand:
    return Operand(t.UINT, site.e.run(world.guess, "gasleft()", t.Integer(64))())


@_builtin("selfdestruct", 1)
def _destroy(site: Site, heir: n.Node) -> Operand:
    site.e.run(messaging.self_destruct)(value_as(site.e, heir, t.ADDRESS))
    return NOTHING


@_builtin("push", 0, 1)
def _push(site: Site, item: n.Node | None = None) -> Meaning:
    e, array = site.e, site.receiver
    assert isinstance(array.type, t.Array)
    element = t.located(array.type.element, t.STORAGE)
    if item is None:
        return Part(element, array.register, e.run(pointers.lengthen)(array.register))
    e.run(objects.push)(array.register, for_storage(e, e.value(item), element).register)
    return NOTHING


@_builtin("pop", 0)
def _pop(site: Site) -> Operand:
    site.e.run(objects.pop, may_fail=True)(site.receiver.register)
    return NOTHING


@_builtin("transfer send", 1)
def _pay(site: Site, amount: n.Node) -> Operand:
    e, name = site.e, site.name
    returns = () if name == "transfer" else None
    request = Request(0, packets.NOTHING, name, "stipend", returns=returns, is_caught=name == "send")
    reply = send(
        e, request, site.receiver.register, e.code.constant(packets.NOTHING), value_as(e, amount, t.UINT)
    )
    return (
        NOTHING
        if name == "transfer"
        else Operand(t.BOOL, e.pure(lambda reply: reply.reverted is None, reply))
    )


@_builtin("call staticcall delegatecall", 1)
def _low_level_call(site: Site, argument: n.Node) -> Operand:
    e = site.e
    data = e.run(objects.detached)(for_storage(e, e.value(argument), t.BYTES).register)
    request = Request(0, packets.NOTHING, site.name, yul.CALL_KINDS[site.name], is_caught=True)
    reply = send(e, request, site.receiver.register, data, site.value, site.gas)
    return e.unpack((t.BOOL, t.BYTES), e.run(messaging.low_level_results)(reply))


def send(
    e: Emitter,
    request: Request,
    address: Register,
    data: Register,
    value: Register | None,
    gas: Register | None = None,
) -> Register:
    """The reply to a request, of which these parts are known only as it runs."""

    def run(svm: SVM, address: Value, data: packets.Data, value: Value, gas: Value) -> Value:
        return messaging.send(svm, request._replace(address=address, data=data, value=value, gas=gas))

    value = e.code.constant(0) if value is None else value
    return e.run(run, may_fail=True)(address, data, value, e.code.constant(None) if gas is None else gas)


@_builtin("abi.encodePacked bytes.concat string.concat", 0, _MANY)
def _concatenate(site: Site, *arguments: n.Node) -> Operand:
    e = site.e
    operands = [natural(e, operand) for operand in [e.value(argument) for argument in arguments]]
    emit = e.run(abi.encode_packed, [operand.type for operand in operands])
    result = t.STRING if site.name == "string.concat" else t.BYTES
    return Operand(result, emit(*(operand.register for operand in operands)))


@_builtin("abi.encode", 0, _MANY)
def _encode(site: Site, *arguments: n.Node) -> Operand:
    return _encoded(site.e, site.e.code.constant(None), [site.e.value(argument) for argument in arguments])


def _encoded(e: Emitter, selector: Register, operands: list[Operand]) -> Operand:
    operands = [natural(e, operand) for operand in operands]
    emit = e.run(packets.encode, [t.located(operand.type, t.MEMORY) for operand in operands])
    return Operand(t.BYTES, emit(selector, *(operand.register for operand in operands)))


@_builtin("abi.encodeWithSelector abi.encodeWithSignature", 1, _MANY)
def _encode_with(site: Site, first: n.Node, *arguments: n.Node) -> Operand:
    e = site.e
    if site.name.endswith("Selector"):
        selector = value_as(e, first, t.BYTES4)
    else:
        digest = e.run(hashing.digest, "keccak256")(natural(e, e.value(first)).register)
        selector = e.pure(partial(bits.shr, count=224), digest)
    return _encoded(e, selector, [e.value(argument) for argument in arguments])


@_builtin("abi.encodeCall", 2)
def _encode_call(site: Site, function: n.Node, arguments: n.Node) -> Operand:
    e = site.e
    callee = e.meaning(function)
    if not isinstance(callee, Callee):
        raise Unsupported("`abi.encodeCall` needs a function by name")
    given, types = e.value(arguments), e.project.function_type(callee.candidates[0]).parameters
    items = given.items if isinstance(given.type, t.Tuple) else (given,)
    operands = [
        convert(e, item, t.located(type_, t.MEMORY)) for item, type_ in zip(items, types, strict=False)
    ]
    return _encoded(e, e.code.constant(e.linker.selector(callee.candidates[0])[1]), operands)


@_builtin("abi.decode", 2)
def _decode(site: Site, data: n.Node, names: n.Node) -> Operand:
    e = site.e
    listed = names.items if isinstance(names, n.Tuple) else [names]
    types = tuple(e.project.type_named(name, e.context.scope) for name in listed if name)
    encoded = for_storage(e, e.value(data), t.BYTES).register
    is_whole_words = all(isinstance(type_, t.Word) and type_.bits == 256 for type_ in types)
    if not is_whole_words and not e.project.compiler.validates_decoding(e.context.scope.unit.source):
        e.mark("ABI coder v1 accepts data that symdb's `abi.decode` refuses")
    return e.unpack(types, e.run(packets.decode, types, may_fail=True)(encoded))
