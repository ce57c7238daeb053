"""The parts that all starts have."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from svm.languages.solidity.runtime import flow, history, messaging, transactions, world
from svm.languages.solidity.runtime.accounts import Account, Code, Deployed, Entry
from svm.languages.solidity.runtime.history import Call
from svm.languages.solidity.runtime.packets import Packet
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.runtime.world import Message, Rules
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms.term import Value


class Start(ABC):
    """It holds nothing of a path."""

    def __init__(self, code: Code, rules: Rules) -> None:
        self.code, self.rules = code, rules

    @abstractmethod
    def prepare(self, svm: SVM) -> Invoke | None:
        """Makes the contracts."""

    @abstractmethod
    def message(self, svm: SVM, takes_ether: bool) -> Message:
        """The message of the target, without its data."""

    @abstractmethod
    def assumptions(self) -> list[str]: ...


class Calls(NamedTuple):
    """How a sequence differs from another tool's."""

    changing: frozenset[str]
    """The values of `block` and `tx` that are new for each call."""
    fails_on_revert: bool = False
    target_calls_back: bool = False
    """Whether unknown code may call the target in the middle of a call."""


class Deployment(Start):
    """A start after which anybody may make calls."""

    calls: Calls

    @abstractmethod
    def options(self, svm: SVM) -> list[Option]:
        """What the next call may be."""

    @abstractmethod
    def transaction(self, svm: SVM, option: Option, name: str) -> Call:
        """`name` starts the names of its unknowns."""

    def message_of(self, call: Call) -> Message:
        return transactions.message_of(call)


def deploy(svm: SVM, account: Account, address: int, sender: Value, sends_ether: bool) -> Invoke:
    """Runs the account's constructor on unknown arguments."""
    constructor: Entry | None = account.code.special("constructor")
    assert constructor is not None
    option = Option(Deployed(account, address, has_code=False), constructor)
    value = transactions.any_value(constructor, "constructor") if sends_ether else 0
    call = transactions.unknown_call(svm, option, "constructor", sender, value)
    history.note(svm, history.Transaction(call))
    world.credit(svm, address, value)
    message = transactions.message_of(call)
    world.set_message(svm, message)
    return messaging.construct(
        svm, account, message.values, Packet(constructor.type.parameters, call.arguments)
    )


def unless_it_reverts(step: flow.Step, what: str) -> Invoke:
    """Runs a step, and drops the paths on which it reverts."""
    return flow.catching(Reverted, step, lambda svm, _: None, lambda svm, _: svm.drop(f"{what} reverts"))
