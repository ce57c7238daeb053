"""Calls to code that we do not have. It gives any answer, and may first call back.

Explicit call-backs give witnesses, but only the first that changes something is followed. Whatever could come
after it is covered by one more branch, in which all that a call can change is a guess.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import accounts, flow, history, precompiles, storage, transactions, world
from svm.languages.solidity.runtime.byte_strings import Piece
from svm.languages.solidity.runtime.contents import Content, unknown
from svm.languages.solidity.runtime.fingerprints import fingerprint
from svm.languages.solidity.runtime.messaging import NO_CODE, Surroundings
from svm.languages.solidity.runtime.packets import Data, Foreign
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.world import RULES, Request
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke, Throw
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import not_
from svm.terms.term import BOOL, Value


class Reentry(NamedTuple):
    """How call-backs are explored."""

    instead: Callable[[SVM], None] | None = None
    """A proof's own way to cover them all."""
    target: Callable[[SVM], Invoke] | None = None
    """Makes the target a call-back. It is set while the calls before the target run."""
    is_under_way: bool = False


REENTRY: Slot[Reentry] = slot("call-backs", Reentry())
_AMPLE_GAS = 100_000
BORROWED: Slot[tuple[storage.Root, ...]] = slot("storage of an unknown contract", ())
"""The storage arguments of a library's or a free function. Their contract may have any other functions."""


def answer(request: Request, svm: SVM) -> Data | Invoke:
    if (known := precompiles.answer(request, svm)) is not None:
        return known
    if svm.get(RULES).follows_calls:
        has_code = z.gt(world.foreign_code(svm, request.address).length(), 0)
        # A call by name reverts without code, which is also one of the answers.
        is_by_name = request.returns is not None and request.kind != "stipend"
        if has_code is False or (not is_by_name and not svm.decide(has_code)):
            return NO_CODE
        if request.is_caught and not svm.decide(has_code):
            return NO_CODE
        svm.assume(has_code, "input")
    if request.kind == "delegate":
        raise Unsupported("a delegate call to unknown code may do anything")
    has_a_stipend = request.kind == "stipend"
    history.note(svm, history.Asked(request.name, request.address, svm.span, request.data, has_a_stipend))
    _revert_or_not(svm, request)
    return flow.then(partial(_call_back, request), partial(_give, request))


def _revert_or_not(svm: SVM, request: Request) -> None:
    """A revert undoes any call-back, so it is settled first."""
    name = request.name
    if request.returns is None:
        reverts = not_(svm.fresh(f"{name}()" if name == "send" else f"{name}().0", BOOL))
    else:
        reverts = svm.fresh(f"{name}().reverts" if request.is_caught else f"{name}.reverts", BOOL)
    if svm.decide(reverts):
        data = _any_bytes(svm, f"{name}().1" if request.returns is None else "revertData")
        history.note(svm, history.Answered(False, data))
        raise Throw(Reverted.foreign(Foreign([Piece(data.length(), data)])))


def _any_bytes(svm: SVM, name: str) -> Content:
    data: Content = unknown(t.BYTES, world.numbered(svm, name))
    return data


def _give(request: Request, svm: SVM, _: Value) -> Data:
    data: Data
    if request.returns is None:
        data = _any_bytes(svm, f"{request.name}().1")
    else:
        data = world.unknown_results(svm, request.name, request.returns)
    history.note(svm, history.Answered(True, data))
    return data


def _call_back(request: Request, svm: SVM) -> Invoke | None:
    reentry, access = svm.get(REENTRY), svm.get(storage.ACCESS)
    if access == "any":
        world.forget_the_outside(svm)
    if access == "stipend":
        return None
    if reentry.instead is not None:
        reentry.instead(svm)
        return None
    number = svm.next_number("unknown call")
    if access == "any" and svm.get(BORROWED):
        _change_what_is_borrowed(svm, number)
    if reentry.target and transactions.is_chosen(
        svm, f"call-back {number} is the target", "the target comes later"
    ):
        _doubt_the_gas(svm, request)
        svm.set(REENTRY, reentry._replace(target=None))
        return reentry.target(svm)
    options = transactions.everything(svm) if access == "any" else []
    if not options or not transactions.is_chosen(
        svm, f"{request.name}#{number} calls back", f"{request.name}#{number} does not call back"
    ):
        return None
    _doubt_the_gas(svm, request)
    if reentry.is_under_way:
        return _anything_more(svm)
    option = transactions.choose(svm, f"call-back {number}", transactions.named(options))
    name = f"{option.entry.name}#back{number}"
    sender, value = transactions.any_sender(svm, name), transactions.any_value(option.entry, name)
    call = transactions.unknown_call(svm, option, name, sender, value)
    history.note(svm, history.CallBack(call))
    surroundings, before = Surroundings.of(svm), fingerprint(svm)
    origin = {key: value for key, value in surroundings.message.values.items() if key == "tx.origin"}
    svm.set(REENTRY, reentry._replace(is_under_way=True))

    def returned(svm: SVM, _: Data) -> Invoke | None:
        surroundings.restore(svm)
        svm.set(REENTRY, reentry)
        if fingerprint(svm) == before:
            svm.drop("the call-back changes nothing")
        has_more = transactions.is_chosen(
            svm, f"more follow call-back {number}", f"call-back {number} is the last"
        )
        return _anything_more(svm) if has_more else None

    step = partial(transactions.perform, call, message=transactions.message_of(call, origin))
    return flow.catching(Reverted, step, returned, lambda svm, _: svm.drop("the call-back reverts"))


def _doubt_the_gas(svm: SVM, request: Request) -> None:
    """Gas is not counted, so a call-back under a low limit may be one that cannot be paid for."""
    gas = svm.known(request.gas)
    if type(gas) is int and gas < _AMPLE_GAS:
        reason = f"{gas} gas may be too little to call back"
        svm.assume(world.guessed_truth(svm, "the gas suffices", reason), "input")


def _change_what_is_borrowed(svm: SVM, number: int) -> None:
    if transactions.is_chosen(svm, f"call {number} changes the storage", f"call {number} leaves the storage"):
        reason = "the contract that owns the storage may be called back, and is not known"
        suffix = world.guessed_name(svm, "@call-backs", reason)
        for root in svm.get(BORROWED):
            accounts.forget(svm, root, suffix)


def _anything_more(svm: SVM) -> Invoke | None:
    cover_call_backs(svm)
    reentry = svm.get(REENTRY)
    if reentry.target and transactions.is_chosen(
        svm, f"{world.numbered(svm, 'the target')} follows", "the target comes later"
    ):
        svm.set(REENTRY, reentry._replace(target=None))
        return reentry.target(svm)
    return None


def cover_call_backs(svm: SVM) -> None:
    """Stands for any number of call-backs."""
    options = transactions.everything(svm)
    if not options or svm.get(storage.ACCESS) != "any":
        return
    reason = "several call-backs may leave any storage, and no such calls were found"
    suffix = world.guessed_name(svm, "@call-backs", reason)
    accounts.forget_what_calls_can_change(svm, suffix)
    world.forget_our_balances(svm, suffix)
