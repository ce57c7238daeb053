"""A test contract in the world that forge and halmos give it, where only its own contracts have code."""

from __future__ import annotations

from functools import partial

from svm.languages.solidity.runtime import flow, history, storage, transactions, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, Account, Code, Entry
from svm.languages.solidity.runtime.contents import zero
from svm.languages.solidity.runtime.history import Call
from svm.languages.solidity.runtime.intentions import INTENTIONS, Intentions
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.runtime.world import BALANCES, Message, Rules
from svm.languages.solidity.semantics.foundry import CHAIN_ID, FUNDS, SENDER
from svm.languages.solidity.starts import targeting
from svm.languages.solidity.starts.start import Calls, Deployment, deploy, unless_it_reverts
from svm.languages.solidity.testing import Test
from svm.machine.signals import Invoke
from svm.machine.svm import SVM

ADDRESS = 0x7FA9385BE102AC3EAC297483DD6233D62B3E1496
_BLOCK = {
    "tx.origin": SENDER,
    "tx.gasprice": 0,
    "block.coinbase": 0,
    "block.prevrandao": 0,
    "block.basefee": 0,
    "block.blobbasefee": 1,
    "block.number": 1,
    "block.timestamp": 1,
    "block.chainid": CHAIN_ID,
}
_FORGE_GAS_LIMIT, _HALMOS_GAS_LIMIT = 2**30, 2**63 - 1
_CHANGING = {"forge": (), "halmos": ("block.timestamp", "tx.origin"), "Echidna": world.CLOCKS}
"""By tool, what is new for each call of a sequence."""


class Suite(Deployment):
    def __init__(self, code: Code, rules: Rules, test: Test) -> None:
        super().__init__(code, rules._replace(is_closed=True, is_forge=test.tool == "forge"))
        self._account, self._test = Account.of(code, ""), test
        self.calls = Calls(frozenset(_CHANGING[test.tool]), test.fails_on_revert)

    def prepare(self, svm: SVM) -> Invoke:
        svm.set(world.RULES, self.rules)
        for name in self._test.not_modelled:
            svm.mark(f"`{name}` is not modelled")
        gas_limit = _HALMOS_GAS_LIMIT if self._test.tool == "halmos" else _FORGE_GAS_LIMIT
        svm.set(world.BLOCK, _BLOCK | {"block.gaslimit": gas_limit} | dict(self._test.block))
        balances = zero(BALANCES.type).set(ADDRESS, FUNDS)
        storage.put(
            svm,
            Place(BALANCES),
            balances if self._test.tool == "halmos" else balances.set(SENDER, 2**256 - 1),
        )
        construct = partial(deploy, account=self._account, address=ADDRESS, sender=SENDER, sends_ether=False)
        steps = flow.in_turn(construct, self._set_up, self._after_set_up)
        return unless_it_reverts(flow.giving(steps), "the set-up") if self._test.tool == "halmos" else steps

    def _set_up_entry(self) -> Entry | None:
        """Of several `setUpSymbolic`, halmos takes the last by signature."""
        entries = sorted(self.code.entries.values(), key=lambda entry: entry.signature)
        symbolic = [
            entry for entry in entries if entry.name == "setUpSymbolic" and self._test.tool == "halmos"
        ]
        return (
            symbolic[-1]
            if symbolic
            else next((each for each in entries if each.signature == "setUp()"), None)
        )

    def _set_up(self, svm: SVM) -> Invoke | None:
        world.end_transaction(svm)
        if self._test.tool != "halmos":  # The sender is as rich as can be only in the constructor.
            storage.put(svm, Place(BALANCES, (SENDER,)), FUNDS)
        entry = self._set_up_entry()
        if entry is None:
            return None
        call = transactions.unknown_call(svm, Option(svm.get(DEPLOYED)[0], entry), entry.name, SENDER, 0)
        history.note(svm, history.Transaction(call))
        return transactions.perform(call, svm)

    def _after_set_up(self, svm: SVM) -> Invoke | None:
        world.end_transaction(svm)
        if self._test.tool == "halmos":
            svm.set(INTENTIONS, Intentions())
        if not self._test.is_property:
            return None
        return targeting.settle(self._account, self._test.tool, svm)

    def options(self, svm: SVM) -> list[Option]:
        return targeting.options(svm)

    def transaction(self, svm: SVM, option: Option, name: str) -> Call:
        value = 0 if self._test.tool == "forge" else transactions.any_value(option.entry, name)
        return transactions.unknown_call(svm, option, name, targeting.any_sender(svm, name), value)

    def message_of(self, call: Call) -> Message:
        return transactions.message_of(
            call, None if self._test.tool == "halmos" else {"tx.origin": call.sender}
        )

    def message(self, svm: SVM, takes_ether: bool) -> Message:
        history.note(svm, history.Target(SENDER, 0))
        values = {"msg.sender": SENDER, "msg.value": 0, "address(this)": ADDRESS, "tx.origin": SENDER}
        return Message(self._account, self._account, values, is_canonical=True)

    def assumptions(self) -> list[str]:
        notes = [
            "the test runs after its constructor and `setUp`, with Foundry's addresses and block",
            "only the contracts that it makes have code",
        ]
        if self.rules.is_forge:
            notes.append("a prank or an expectation ends when the call that started it reverts")
        if self._test.is_property:
            between = (
                "send no ether and let no time pass"
                if self._test.tool == "forge"
                else "may send ether and let time pass"
            )
            notes.append(
                f"then the targeted senders make any calls of the targeted contracts, which {between}"
            )
        return notes
