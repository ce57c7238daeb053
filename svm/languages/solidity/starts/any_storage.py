"""One call of a contract whose storage is unknown, or of its constructor."""

from __future__ import annotations

from svm.languages.solidity.runtime import storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, Account, Code, Deployed
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.runtime.world import ENVIRONMENT, Message, Rules
from svm.languages.solidity.starts.start import Start
from svm.machine.svm import SVM


class AnyStorage(Start):
    def __init__(self, code: Code, rules: Rules, is_new: bool, sender: Root) -> None:
        super().__init__(code, rules)
        self._is_new, self._sender = is_new, sender
        self._account = Account.of(code, "", is_given=not is_new)

    def prepare(self, svm: SVM) -> None:
        svm.set(world.RULES, self.rules)
        address = storage.peek(None, Place(ENVIRONMENT["address(this)"]))
        svm.set(DEPLOYED, (Deployed(self._account, address, has_code=not self._is_new),))

    def message(self, svm: SVM, takes_ether: bool) -> Message:
        svm.set(world.IS_PAID, takes_ether and self.rules.follows_calls)
        values = {
            "msg.sender": self._sender,
            "msg.value": ENVIRONMENT["msg.value"] if takes_ether else 0,
            "address(this)": ENVIRONMENT["address(this)"],
        }
        return Message(self._account, self._account, values, is_canonical=False)

    def assumptions(self) -> list[str]:
        start = "empty storage, and any" if self._is_new else "any storage, immutables,"
        return [f"the call starts from {start} sender and block"]
