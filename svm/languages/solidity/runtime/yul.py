"""Inline assembly's operations on 256-bit words, and the memory that it may use as scratch space."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import addressed, arithmetic, hashing, world
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, word
from svm.languages.solidity.runtime.contents import Content, Window
from svm.languages.solidity.runtime.reverts import Reverted, panic
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import ite
from svm.terms.term import INT, Term, Value

_PANIC_SELECTOR = 0x4E487B71
_FREE_POINTER = 0x40
_MEMORY: Slot[tuple[Value, tuple[tuple[int, int, Value], ...]]] = slot("assembly memory", (None, ()))
"""The free pointer, once it is read, and each write's position, size and data, newest first."""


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


def start_block(svm: SVM) -> None:
    """Forgets assembly's memory, since Solidity's own code uses the same memory between blocks."""
    svm.set(_MEMORY, (None, ()))


def _position(svm: SVM, address: Value, size: int) -> int:
    """Where an address lies in our model: scratch space first, then what lies past the free pointer."""
    pointer = svm.get(_MEMORY)[0]
    if type(address) is int and address + size <= _FREE_POINTER:
        return address
    if pointer is not None and type(offset := z.sub(address, pointer)) is int and offset >= 0:
        return 2 * _FREE_POINTER + offset
    raise Unsupported("assembly may use only scratch space, and fixed offsets from the free memory pointer")


def _store(size: int, svm: SVM, address: Value, value: Value) -> None:
    if found := addressed.locate(svm, address):
        addressed.store(svm, *found, size, value)
        return
    pointer, writes = svm.get(_MEMORY)
    data = Joined([Piece(size, value if size == 32 else z.mod(value, 256))])
    svm.set(_MEMORY, (pointer, ((_position(svm, address, size), size, data), *writes)))


def _read(svm: SVM, address: Value, size: Value) -> Content:
    size = svm.known(size)
    if type(size) is Term or size > 4096:
        raise Unsupported("assembly reads a stretch of memory whose size is unknown or too large")
    start = _position(svm, address, size) if size else 0
    writes = svm.get(_MEMORY)[1]
    runs: list[list[Value]] = []  # Each holds its data, its first byte and a count.
    for position in range(start, start + size):
        found = next(
            ((data, position - at) for at, count, data in writes if at <= position < at + count), None
        )
        if found is None:
            raise Unsupported("assembly reads memory that the same block did not write")
        if runs and runs[-1][0] is found[0]:
            runs[-1][2] += 1
        else:
            runs.append([*found, 1])
    return Joined(Piece(count, word(Window(data, first, count), 0, count)) for data, first, count in runs)


def _load(svm: SVM, address: Value) -> Value:
    if found := addressed.locate(svm, address):
        return addressed.load(svm, *found)
    if address != _FREE_POINTER:
        return word(_read(svm, address, 32), 0, 32)
    pointer, writes = svm.get(_MEMORY)
    if pointer is None:
        svm.mark("the free memory pointer is unknown")
        pointer = svm.fresh("mload(0x40)", INT, 0x80, 2**32)
        svm.set(_MEMORY, (pointer, writes))
    return pointer


def _revert(svm: SVM, address: Value, size: Value) -> NoReturn:
    if addressed.locate(svm, address) or (type(size) is Term and svm.marks):
        raise Throw(Reverted(world.UNKNOWN_ERROR))  # This passes on what another contract reverted with.
    data = _read(svm, address, size)
    if data.length() < 4:
        raise Throw(Reverted())
    selector = svm.pin(word(data, 0, 4))
    if selector == _PANIC_SELECTOR and data.length() >= 36:
        panic(svm, svm.pin(word(data, 4, 32)))
    raise Throw(Reverted(f"{selector:#010x}"))


def _invalid(svm: SVM) -> NoReturn:
    raise Throw(Reverted(keyword="invalid"))


def _overwrite(svm: SVM, address: Value, *_: Value) -> None:
    """Forgets what the block wrote, since unknown data is copied to the address."""
    _position(svm, address, 0)
    svm.set(_MEMORY, (svm.get(_MEMORY)[0], ()))


def _call(name: str, svm: SVM, *arguments: Value) -> Value:
    if arguments[-1] != 0:  # The callee's output overwrites memory.
        _overwrite(svm, arguments[-2])
    return z.from_bool(world.call_unknown(name, t.Function((), (t.BOOL,), writes=name != "staticcall"), svm))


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
    ("mload", 1): _load,
    ("mstore", 2): partial(_store, 32),
    ("mstore8", 2): partial(_store, 1),
    ("keccak256", 2): lambda svm, at, size: hashing.digest("keccak256", svm, _read(svm, at, size)),
    ("returndatacopy", 3): _overwrite,
    ("revert", 2): _revert,
    ("invalid", 0): _invalid,
    ("gas", 0): partial(world.unknown_value, "gasleft()", t.Integer(64)),
    ("returndatasize", 0): partial(world.unknown_value, "returndatasize()", t.Integer(64)),
    ("balance", 1): lambda svm, a: world.balance(svm, _account(a)),
    ("selfbalance", 0): lambda svm: world.balance(svm, world.environment("address(this)", svm)),
    ("extcodehash", 1): lambda svm, a: world.unknown_function("{0}.codehash", t.BYTES32, svm, _account(a)),
    ("extcodesize", 1): lambda svm, a: svm.load(
        world.unknown_function("{0}.code", t.BYTES, svm, _account(a))
    ).length(),
    ("blockhash", 1): partial(world.unknown_function, "blockhash({0})", t.BYTES32),
    ("call", 7): partial(_call, "call"),
    ("staticcall", 6): partial(_call, "staticcall"),
    ("delegatecall", 6): partial(_call, "delegatecall"),
    **{(f"log{topics}", topics + 2): lambda svm, *_: None for topics in range(5)},
    **{(name, 0): partial(world.environment, root) for name, root in _ENVIRONMENT.items()},
}
"""The operations by name and number of arguments. Each takes the SVM and words, and may give a word."""
