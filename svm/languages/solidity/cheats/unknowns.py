"""Cheatcodes that give unknown values: halmos's `svm.create...`, and forge's `vm.random...`."""

from __future__ import annotations

import re

from svm.languages.solidity.cheats.environment import contract_at
from svm.languages.solidity.cheats.table import Use, cheat, code_named, known_text, refuse
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import accounts, history, packets, transactions, world
from svm.languages.solidity.runtime.accounts import Code
from svm.languages.solidity.runtime.byte_strings import Joined, Piece
from svm.languages.solidity.runtime.contents import Content, unknown
from svm.languages.solidity.semantics import types as t
from svm.terms import integers as z
from svm.terms.logic import and_
from svm.terms.term import INT, Value, symbol

_MOST_BYTES = 2**16


def _name(use: Use, label: Content | None) -> str:
    """The `#` of its number keeps it apart from the target's parameters."""
    text = use.name if label is None else re.sub(r"[^\w.]+", "_", known_text(use, label), flags=re.ASCII)
    return world.numbered(use.svm, f"svm.{text}" if label else f"vm.{text}")


def _drawn(use: Use, name: str, value: Value) -> Value:
    history.note(use.svm, history.Drawn(name, use.returns[0], value, use.name))
    return value


@cheat(
    *(
        f"create{name.title()}(string) {name}"
        for name in ("uint256", "int256", "bytes32", "bytes4", "address", "bool")
    ),
    *(f"random{name.title()}() {name}" for name in ("bytes4", "bytes8", "address", "bool")),
    "randomUint() uint256",
    "randomInt() int256",
)
def _word(use: Use, label: Content | None = None) -> Value:
    name = _name(use, label)
    return _drawn(use, name, unknown(use.returns[0], name))


@cheat(
    "createUint(uint256,string) uint256",
    "createInt(uint256,string) int256",
    "randomUint(uint256) uint256",
    "randomInt(uint256) int256",
)
def _number(use: Use, width: Value, label: Content | None = None) -> Value:
    width, name = use.svm.pin(width), _name(use, label)
    if width > 256:
        refuse(use, "a number has at most 256 bits")
    return _drawn(use, name, unknown(t.Integer(width, signed=use.returns[0] == t.INT), name) if width else 0)


@cheat("randomUint(uint256,uint256) uint256")
def _number_between(use: Use, least: Value, most: Value) -> Value:
    if not use.svm.decide(z.le(least, most), "check"):
        refuse(use, "the least value is above the greatest")
    value = _word(use)
    use.svm.assume(and_(z.ge(value, least), z.le(value, most)), "input")
    return value


@cheat(
    "createBytes(uint256,string) bytes", "createString(uint256,string) string", "randomBytes(uint256) bytes"
)
def _bytes(use: Use, size: Value, label: Content | None = None) -> Value:
    """They are made of words, since code mostly decodes them."""
    size, name = use.svm.pin(size), _name(use, label)
    if size > _MOST_BYTES:
        raise Unsupported(f"`{use.name}` of more than {_MOST_BYTES} bytes is not modelled")
    spans = [(start, min(32, size - start)) for start in range(0, size, 32)]
    pieces = (
        Piece(count, symbol(f"{name}[{at}:{at + count}]", INT, 0, 256**count - 1)()) for at, count in spans
    )
    return _drawn(use, name, Joined(pieces))


@cheat("createCalldata(address) bytes", "createCalldata(address,bool) bytes")
def _calldata_for_address(use: Use, address: Value, includes_views: Value = False) -> Value:
    return _calldata(use, contract_at(use, address).code, includes_views)


@cheat(
    *(
        f"createCalldata({names}{flag}) bytes"
        for names in ("string", "string,string")
        for flag in ("", ",bool")
    )
)
def _calldata_for_name(use: Use, *arguments: Value) -> Value:
    has_flag = use.types[-1] == t.BOOL
    code = code_named(use, known_text(use, arguments[-2 if has_flag else -1]))
    return _calldata(use, code, has_flag and arguments[-1])


def _calldata(use: Use, code: Code, includes_views: Value) -> Value:
    """A call of any function, no data at all, or data that names no function."""
    svm, name = use.svm, _name(use, None).replace("vm.createCalldata", "calldata")
    includes_views = svm.decide(includes_views)
    entries = {
        entry.signature: entry for entry in code.declared.values() if entry.type.writes or includes_views
    }
    choices = {signature: signature for signature in (*entries, "empty", "unmatched")}
    choice = transactions.choose(svm, name, choices)
    data: packets.Data = Joined([])
    if choice == "unmatched":
        data = unmatched = unknown(t.BYTES, f"{name}.data")
        svm.assume(transactions.gets_to_the_fallback(code, unmatched), "input")
    elif choice != "empty":
        data = transactions.unknown_packet(entries[choice], name)
    return _drawn(use, name, packets.as_bytes(svm, data))


@cheat("enableSymbolicStorage(address)", "setArbitraryStorage(address)")
def _open_storage(use: Use, address: Value) -> None:
    accounts.forget_unwritten(
        use.svm, contract_at(use, address), world.numbered(use.svm, history.ANY_STORAGE)
    )
