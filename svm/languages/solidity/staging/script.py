"""What a real EVM must be given, and do, for a path to happen on it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from attrs import Factory, frozen

from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.starts.start import Start
from svm.languages.solidity.story import Exchange, Step
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.testing import Test


class CannotStage(Exception):
    """Its message says why the path cannot be repeated faithfully."""


class Staged(NamedTuple):
    """The parts of a program that staging needs."""

    code: Linker
    node: n.Function
    start: Start
    test: Test | None


@frozen
class Transaction:
    """A call from outside, with what is set just before it."""

    step: Step
    sender: int | None
    """`None` if the path does not depend on it."""
    value: int
    block: dict[str, int]
    """By their names in Solidity, the values of `block` and `tx` that it reads."""
    balances: dict[int, int]
    turns: dict[int, list[Exchange]]
    """By address, what a stand-in there answers, in order. One without turns only has to have code."""
    without_code: tuple[int, ...]
    vacated: tuple[int, ...]
    """Those of them that had a stand-in until now."""

    @property
    def deploys(self) -> bool:
        return self.step.function == "constructor"


class Ending(NamedTuple):
    """How the last transaction shows the failure."""

    how: Literal[
        "reverts",
        "reverts in a call-back",
        "breaks an assertion",
        "is marked as failed",
        "returns",
        "returns false",
    ]
    data: bytes | None = None
    """What it reverts with, if that is known."""


@frozen
class Script:
    subject: Staged
    address: int
    transactions: list[Transaction]
    ending: Ending
    is_wrapped: bool = False
    """Whether no message can call the target, so that a wrapper has to."""
    has_own_address: bool = True
    """False if the deployment may come from any address, and so land at any that does not change the path."""
    slots: dict[int, int] = Factory(dict)
    """The storage that a contract which is not deployed starts with."""
    storage_text: tuple[str, ...] = ()
    """What those slots mean."""
    immutables: dict[str, int] = Factory(dict)
    """By name, the words of such a contract's immutables, where they are not 0."""
    cheatcodes: frozenset[str] = frozenset()
    """Those that it uses, but for the ones that a stand-in answers."""
    uses_transient_storage: bool = False

    @property
    def is_deployed(self) -> bool:
        return self.transactions[0].deploys

    @property
    def has_stand_ins(self) -> bool:
        return any(each.turns for each in self.transactions)
