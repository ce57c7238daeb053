"""Inline assembly's operations, on 256-bit words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import (
    arithmetic,
    events,
    flow,
    hashing,
    messaging,
    packets,
    scratch,
    slots,
    world,
)
from svm.languages.solidity.runtime.accounts import DEPLOYED, STORAGE, TRANSIENT
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, part_of, word
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.messaging import Reply
from svm.languages.solidity.runtime.reverts import Reverted, revert_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Invoke, Throw
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import ite, or_
from svm.terms.term import BOOL, Value

CALL_KINDS: dict[str, world.CallKind] = {
    "call": "call",
    "staticcall": "static",
    "delegatecall": "delegate",
    "send": "stipend",
    "transfer": "stipend",
}
_STIPEND = 2300


def _signed(value: Value) -> Value:
    return bits.wrap(value, 256, True)


def _unsigned(value: Value) -> Value:
    return bits.wrap(value, 256, False)


def _unless_zero(svm: SVM, divisor: Value, result: Value) -> Value:
    return ite(svm.known(z.eq(divisor, 0)), 0, result)


def _extend_sign(svm: SVM, byte: Value, value: Value) -> Value:
    return value if svm.decide(z.ge(byte, 31)) else _unsigned(bits.wrap(value, 8 * svm.pin(byte) + 8, True))


def _leading_zeros(svm: SVM, value: Value) -> Value:
    result: Value = 0
    for length in reversed(range(256)):
        result = ite(z.lt(value, 1 << length), 256 - length, result)
    return result


def _revert(svm: SVM, address: Value, size: Value) -> NoReturn:
    raise Throw(packets.reverted_with(svm, scratch.read(svm, address, size)))


def _invalid(svm: SVM) -> NoReturn:
    raise Throw(Reverted(keyword="invalid"))


def _return(svm: SVM, address: Value, size: Value) -> NoReturn:
    messaging.halt(scratch.read(svm, address, size))


def _padded(svm: SVM, data: Content, start: Value, size: Value) -> Content:
    """A stretch of calldata, which goes on with zeros."""
    if svm.decide(z.le(z.add(start, size), data.length()), "check"):
        return part_of(data, start, size)
    left = z.sub(data.length(), start) if svm.decide(z.lt(start, data.length()), "check") else 0
    size, left = svm.pin(size), svm.pin(left)
    return Joined([Piece(left, part_of(data, start, left)), Piece(size - left, 0)])


def _return_data(svm: SVM) -> Content:
    return packets.as_bytes(svm, svm.get(world.RETURN_DATA))


def _copy_return_data(svm: SVM, address: Value, start: Value, size: Value) -> None:
    data = _return_data(svm)
    revert_unless(svm, z.le(z.add(start, size), data.length()))
    scratch.write(svm, address, part_of(data, start, size))


def _call(name: str, svm: SVM, gas: Value, address: Value, *rest: Value) -> Invoke:
    *value, start, size, output, room = rest
    data = scratch.read(svm, start, size)
    request = world.Request(
        _account(address), data, name, CALL_KINDS[name], value[0] if value else 0, is_caught=True
    )
    if type(gas) is int and gas <= _STIPEND and name == "call":
        request = request._replace(kind="stipend")
    request = request._replace(gas=gas)
    memory = scratch.save(svm)

    def finish(svm: SVM, reply: Reply) -> int:
        scratch.restore(svm, memory)
        if svm.known(room) != 0:
            given = _return_data(svm)
            fits = svm.decide(z.le(room, given.length()), "check")
            scratch.write(svm, output, part_of(given, 0, room if fits else svm.pin(given.length())))
        return int(reply.reverted is None)

    return flow.then(lambda svm: messaging.send(svm, request), finish)


def _create(svm: SVM, value: Value, start: Value, size: Value, salt: Value = None) -> Invoke:
    code, *arguments = Joined([Piece(size, scratch.read(svm, start, size))]).pieces or [Piece(0, 0)]
    if not isinstance(code.source, world.Bytecode) or code.source.kind != "creationCode":
        raise Unsupported("making a contract from raw bytecode is not modelled")
    creation = messaging.Creation(code.source.code, Joined(arguments), value, salt, is_caught=True)
    memory = scratch.save(svm)

    def finish(svm: SVM, reply: Reply) -> Value:
        scratch.restore(svm, memory)
        return 0 if reply.reverted else packets.results([t.ADDRESS], svm, reply.data)

    return flow.then(lambda svm: messaging.create(svm, creation), finish)


def _own_code_size(svm: SVM) -> Value:
    owner = world.message(svm).owner
    is_made = any(each.account is owner and each.has_code for each in svm.get(DEPLOYED))
    return world.bytecode(owner.code, "runtimeCode" if is_made else "creationCode", svm).length()


def code_hash(svm: SVM, address: Value) -> Value:
    if svm.known(address) in svm.get(world.RULES).built_in:  # Each tool has its own idea of these.
        return world.guess_function("codehash", t.BYTES32, svm, address)
    code = world.code_at(svm, address)
    if not svm.decide(z.eq(code.length(), 0), "check"):
        return hashing.digest("keccak256", svm, code)
    is_used = z.gt(world.balance(svm, address), 0) if world.find(svm, address) is None else True
    if not svm.get(world.RULES).is_closed:
        is_used = or_(is_used, svm.fresh("has a nonce", BOOL))
    return ite(is_used, hashing.digest_of("keccak256", b""), 0)


def _log(svm: SVM, address: Value, size: Value, *topics: Value) -> None:
    scratch.require_affordable(svm, address, size)
    if events.is_heard(svm):
        events.hear(svm, topics, scratch.read(svm, address, size))


def _on_storage(operation: Callable[..., Value], space: str, svm: SVM, *words: Value) -> Value:
    return operation(space, svm, world.message(svm).account, *words)


def _account(value: Value) -> Value:
    return bits.wrap(value, 160, False)


_ENVIRONMENT = {
    "caller": "msg.sender",
    "callvalue": "msg.value",
    "address": "address(this)",
    "origin": "tx.origin",
    "gasprice": "tx.gasprice",
    **{name.removeprefix("block."): name for name in world.ENVIRONMENT if name.startswith("block.")},
}

OPERATIONS: dict[tuple[str, int], Callable[..., Value]] = {
    ("add", 2): partial(arithmetic.add, t.UINT, False),
    ("sub", 2): partial(arithmetic.subtract, t.UINT, False),
    ("mul", 2): partial(arithmetic.multiply, t.UINT, False),
    ("exp", 2): partial(arithmetic.power, t.UINT, False),
    ("div", 2): lambda svm, a, b: z.floordiv(a, b),
    ("sdiv", 2): lambda svm, a, b: _unsigned(z.quot(_signed(a), _signed(b))),
    ("mod", 2): lambda svm, a, b: _unless_zero(svm, b, z.mod(a, b)),
    ("smod", 2): lambda svm, a, b: _unless_zero(svm, b, _unsigned(z.rem(_signed(a), _signed(b)))),
    ("addmod", 3): lambda svm, a, b, m: _unless_zero(svm, m, z.mod(z.add(a, b), m)),
    ("mulmod", 3): lambda svm, a, b, m: _unless_zero(svm, m, z.mod(z.mul(a, b), m)),
    ("signextend", 2): _extend_sign,
    ("lt", 2): lambda svm, a, b: z.from_bool(z.lt(a, b)),
    ("gt", 2): lambda svm, a, b: z.from_bool(z.gt(a, b)),
    ("eq", 2): lambda svm, a, b: z.from_bool(z.eq(a, b)),
    ("slt", 2): lambda svm, a, b: z.from_bool(z.lt(_signed(a), _signed(b))),
    ("sgt", 2): lambda svm, a, b: z.from_bool(z.gt(_signed(a), _signed(b))),
    ("iszero", 1): lambda svm, a: z.from_bool(z.eq(a, 0)),
    ("and", 2): lambda svm, a, b: bits.band(a, b),
    ("or", 2): lambda svm, a, b: bits.bor(a, b),
    ("xor", 2): lambda svm, a, b: bits.bxor(a, b),
    ("not", 1): lambda svm, a: arithmetic.invert(t.UINT, a),
    ("byte", 2): lambda svm, index, a: arithmetic.byte_of(a, 32, svm.known(index)),
    ("shl", 2): lambda svm, count, a: arithmetic.shift_left(t.UINT, False, svm, a, count),
    ("shr", 2): lambda svm, count, a: arithmetic.shift_right(t.UINT, False, svm, a, count),
    ("sar", 2): lambda svm, count, a: _unsigned(arithmetic.shift_right(t.INT, False, svm, _signed(a), count)),
    ("clz", 1): _leading_zeros,
    ("pop", 1): lambda svm, a: None,
    ("mload", 1): scratch.load,
    ("mstore", 2): partial(scratch.store, 32),
    ("mstore8", 2): partial(scratch.store, 1),
    ("mcopy", 3): lambda svm, to, at, size: scratch.write(svm, to, scratch.read(svm, at, size)),
    ("keccak256", 2): lambda svm, at, size: hashing.digest("keccak256", svm, scratch.read(svm, at, size)),
    ("sload", 1): partial(_on_storage, slots.load, STORAGE),
    ("sstore", 2): partial(_on_storage, slots.store, STORAGE),
    ("tload", 1): partial(_on_storage, slots.load, TRANSIENT),
    ("tstore", 2): partial(_on_storage, slots.store, TRANSIENT),
    ("calldatasize", 0): lambda svm: world.calldata(svm).length(),
    ("calldataload", 1): lambda svm, at: word(_padded(svm, world.calldata(svm), at, 32), 0, 32, svm.known),
    ("calldatacopy", 3): lambda svm, to, *part: scratch.write(
        svm, to, _padded(svm, world.calldata(svm), *part)
    ),
    ("returndatasize", 0): lambda svm: _return_data(svm).length(),
    ("returndatacopy", 3): _copy_return_data,
    ("return", 2): _return,
    ("stop", 0): lambda svm: messaging.halt(Joined([])),
    ("revert", 2): _revert,
    ("invalid", 0): _invalid,
    ("selfdestruct", 1): lambda svm, a: messaging.self_destruct(svm, _account(a)),
    ("gas", 0): partial(world.guess, "gasleft()", t.Integer(64)),
    ("balance", 1): lambda svm, a: world.balance(svm, _account(a)),
    ("selfbalance", 0): lambda svm: world.balance(svm, world.environment("address(this)", svm)),
    ("codesize", 0): _own_code_size,
    ("extcodehash", 1): lambda svm, a: code_hash(svm, _account(a)),
    ("extcodesize", 1): lambda svm, a: world.code_at(svm, _account(a)).length(),
    ("blockhash", 1): partial(world.guess_function, "blockhash", t.BYTES32),
    ("call", 7): partial(_call, "call"),
    ("staticcall", 6): partial(_call, "staticcall"),
    ("delegatecall", 6): partial(_call, "delegatecall"),
    ("create", 3): _create,
    ("create2", 4): _create,
    **{(f"log{topics}", topics + 2): _log for topics in range(5)},
    **{(name, 0): partial(world.environment, root) for name, root in _ENVIRONMENT.items()},
}
"""The operations by name and number of arguments. Each takes the SVM and words, and may give a word."""
