"""A contract that is deployed on a chain, where anybody may call it and any other code may exist."""

from __future__ import annotations

import functools

from svm.languages.solidity.runtime import flow, history, transactions, world
from svm.languages.solidity.runtime.accounts import Account, Code
from svm.languages.solidity.runtime.history import Call
from svm.languages.solidity.runtime.messaging import WATCH, Watch
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.runtime.world import Message, Rules
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.starts.start import Calls, Deployment, deploy, unless_it_reverts
from svm.languages.solidity.syntax import nodes as n
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms.term import INT, Value, symbol

ADDRESS = 0x5615DEB798BB3E4DFA0139DFA1B3D433CC23B72F
"""That of the first contract that a Foundry test makes, so that an exported test has the same addresses."""
_ECHIDNA_DEPLOYER = 0x30000
SENDER_MAY_BE_OURS: Slot[bool] = slot("the target's sender may be one of our contracts", False)
"""A proof sets it if it does not follow the calls in which they would send the message."""


@functools.cache
def _harmless(fail_on: tuple[str, ...], allow: tuple[str, ...]) -> type:
    def is_harmless(thrown: Value) -> bool:
        if not isinstance(thrown, Reverted):
            return True
        return thrown.kind in allow or not (thrown.is_panic or thrown.kind in fail_on)

    return flow.those(is_harmless)


class Chain(Deployment):
    def __init__(self, code: Code, rules: Rules, is_for_echidna: bool, target: n.Function | None) -> None:
        """`target` is `None` for a property, which counts only between transactions."""
        super().__init__(code, rules)
        self.calls = Calls(world.CHANGING, target_calls_back=target is not None)
        self._account, self._is_for_echidna = Account.of(code, ""), is_for_echidna
        self._target = target

    def prepare(self, svm: SVM) -> Invoke:
        svm.set(world.RULES, self.rules)
        if self._target is not None:
            options = svm.program.options
            harmless = _harmless(tuple(options.fail_on), tuple(options.allow))
            svm.set(WATCH, Watch(self._account, self._target, harmless))
        world.next_block(svm, world.CHANGING)
        world.forget_the_outside(svm)
        world.assume_unfunded(svm, ADDRESS)
        # The deployer's own range keeps it apart from the contract, as `any_sender` does for later calls.
        deployer = (
            _ECHIDNA_DEPLOYER
            if self._is_for_echidna
            else symbol("constructor.sender", INT, 1, t.ADDRESS.high)()
        )
        svm.assume(transactions.is_apart(deployer, [ADDRESS]), "input")
        return unless_it_reverts(
            lambda svm: deploy(svm, self._account, ADDRESS, deployer, sends_ether=True), "the constructor"
        )

    def options(self, svm: SVM) -> list[Option]:
        return transactions.everything(svm)

    def transaction(self, svm: SVM, option: Option, name: str) -> Call:
        sender, value = transactions.any_sender(svm, name), transactions.any_value(option.entry, name)
        return transactions.unknown_call(svm, option, name, sender, value)

    def message(self, svm: SVM, takes_ether: bool) -> Message:
        sender = (
            world.SOME_SENDER.initial if svm.get(SENDER_MAY_BE_OURS) else transactions.any_sender(svm, "msg")
        )
        value = symbol("msg.value", INT, 0, world.MOST_ETHER)() if takes_ether else 0
        history.note(svm, history.Target(sender, value))
        world.credit(svm, ADDRESS, value)
        values = {"msg.sender": sender, "msg.value": value, "address(this)": ADDRESS}
        return Message(self._account, self._account, values, is_canonical=False)

    def assumptions(self) -> list[str]:
        deployer = f"{_ECHIDNA_DEPLOYER:#x}, as in Echidna," if self._is_for_echidna else "anybody,"
        return [
            f"the contract is deployed by {deployer} with any arguments, at {ADDRESS:#x}",
            "then anybody calls it and the contracts that it makes, in blocks that never go back",
            "each call before the target goes to a function that can write, in a transaction of its own",
            "ether reaches these contracts only through their own functions, at most 2**128 wei at a time",
        ]
