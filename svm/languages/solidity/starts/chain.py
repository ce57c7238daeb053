"""A contract that is deployed on a chain, where anybody may call it and any other code may exist."""

from __future__ import annotations

from svm.languages.solidity.runtime import history, transactions, world
from svm.languages.solidity.runtime.accounts import Account, Code
from svm.languages.solidity.runtime.history import Call
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.runtime.world import Message, Rules
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.starts.start import Calls, Deployment, deploy, unless_it_reverts
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms.term import INT, symbol

ADDRESS = 0x5615DEB798BB3E4DFA0139DFA1B3D433CC23B72F
"""That of the first contract that a Foundry test makes, so that an exported test has the same addresses."""
_ECHIDNA_DEPLOYER = 0x30000


class Chain(Deployment):
    def __init__(self, code: Code, rules: Rules, is_for_echidna: bool, target_calls_back: bool) -> None:
        super().__init__(code, rules)
        self.calls = Calls(world.CHANGING, target_calls_back=target_calls_back)
        self._account, self._is_for_echidna = Account.of(code, ""), is_for_echidna

    def prepare(self, svm: SVM) -> Invoke:
        svm.set(world.RULES, self.rules)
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
        sender = transactions.any_sender(svm, "msg")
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
            "ether reaches these contracts only through their own functions, at most 2**128 wei at a time",
        ]
