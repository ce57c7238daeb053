"""The world outside the contract: the message, the block, balances and other contracts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.contents import Content, Settle, Step, unknown
from svm.languages.solidity.runtime.objects import in_memory
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import BOOL, INT, Value, symbol

UNKNOWN_ERROR = "external revert"
MESSAGE: Slot[dict[str, Value]] = slot("message", {})
"""The path's values for `msg.*` where they are not unknown. A callable gives one on demand."""


def _bounded(name: str) -> Root:
    return Root(name, t.UINT, symbol(name, INT, 0, 2**64 - 1)())


_ROOTS = [
    Root.unknown("msg.sender", t.ADDRESS),
    Root.unknown("tx.origin", t.ADDRESS),
    Root.unknown("block.coinbase", t.ADDRESS),
    Root.unknown("msg.value", t.UINT),
    Root.unknown("tx.gasprice", t.UINT),
    Root.unknown("block.prevrandao", t.UINT),
    Root.unknown("block.basefee", t.UINT),
    Root.unknown("block.blobbasefee", t.UINT),
    _bounded("block.number"),
    _bounded("block.timestamp"),
    _bounded("block.chainid"),
    _bounded("block.gaslimit"),
    Root.unknown("msg.sig", t.BYTES4),
    Root.unknown("msg.data", t.located(t.BYTES, t.CALLDATA)),
    Root("address(this)", t.ADDRESS, symbol("address(this)", INT, 1, t.ADDRESS.high, default=0xC0FFEE)()),
]
ENVIRONMENT = {root.name: root for root in _ROOTS}
ENVIRONMENT["block.difficulty"] = ENVIRONMENT["block.prevrandao"]


class _Balances(Content):
    def __init__(self, name: str) -> None:
        super().__init__(t.Mapping(t.ADDRESS, t.UINT))
        self._name = name

    def get(self, step: Step, settle: Settle = None) -> Value:
        return unknown(t.UINT, "{0}." + self._name, (step,))


BALANCES = Root("balance", t.Mapping(t.ADDRESS, t.UINT), _Balances("balance"))


def environment(name: str, svm: SVM) -> Value:
    message = svm.get(MESSAGE)
    if name in message:
        return message[name]() if callable(message[name]) else message[name]
    if name == "msg.data":
        svm.mark("msg.data is unknown, and not tied to the arguments")
    return in_memory(svm, storage.read(svm, Place(ENVIRONMENT[name])))


def balance(svm: SVM, account: Value) -> Value:
    if svm.get(MESSAGE).get("msg.value") != 0:
        own = storage.peek(None, Place(BALANCES, (environment("address(this)", svm),)))
        svm.assume(z.ge(own, environment("msg.value", svm)), "input")
    return storage.read(svm, Place(BALANCES, (account,)))


def unknown_function(name: str, type_: t.Type, svm: SVM, *arguments: Value) -> Value:
    """A built-in such as `ecrecover`, of which we know only that equal arguments give equal results."""
    svm.mark(f"{name.format(*['_'] * len(arguments)).partition('(')[0].lstrip('_.')} is an unknown function")
    return in_memory(svm, unknown(type_, name, arguments))


def fresh(svm: SVM, name: str, type_: t.Type) -> Value:
    return in_memory(svm, unknown(type_, _numbered(svm, name)))


def _numbered(svm: SVM, name: str) -> str:
    return str(svm.fresh(name, BOOL).op.name)


def unknown_value(name: str, type_: t.Type, svm: SVM) -> Value:
    svm.mark(f"{name} is unknown")
    return fresh(svm, name, type_)


def call_unknown(name: str, callee: t.Function, svm: SVM) -> Value:
    """A call into code that we do not have."""
    svm.mark(f"the results of {name}() are unknown")
    if callee.writes:
        storage.write(svm, Place(BALANCES), _Balances(_numbered(svm, "balance")))
    return _results(svm, name, callee.returns)


def _results(svm: SVM, name: str, types: Sequence[t.Type]) -> Value:
    if len(types) == 1:
        return fresh(svm, f"{name}()", types[0])
    return tuple(fresh(svm, f"{name}().{position}", type_) for position, type_ in enumerate(types))


def maybe_revert(name: str, svm: SVM) -> None:
    """Forks on whether an unknown callee reverts, since inside `try` it may end in any way."""
    svm.mark(f"the results of {name}() are unknown")
    if svm.decide(svm.fresh(f"{name}().reverts", BOOL)):
        raise Throw(Reverted(UNKNOWN_ERROR))


class Caller(NamedTuple):
    """What a call to `this` puts back when it ends."""

    message: dict[str, Value]
    writes: storage.Writes
    strays: tuple[Place, ...]


def save_caller(svm: SVM) -> Caller:
    return Caller(svm.get(MESSAGE), svm.get(storage.WRITES), svm.get(storage.STRAYS))


def enter_self(selector: int, svm: SVM) -> None:
    sender = environment("address(this)", svm)
    svm.set(MESSAGE, {"msg.sender": sender, "msg.value": 0, "msg.sig": selector})


def leave_self(svm: SVM, caller: Caller) -> None:
    svm.set(MESSAGE, caller.message)


def roll_back(svm: SVM, caller: Caller) -> None:
    leave_self(svm, caller)
    storage.restore(svm, caller.writes)
    svm.set(storage.STRAYS, caller.strays)
