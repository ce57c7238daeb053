"""What has happened on a path beyond the target's arguments, for its witness. No revert undoes it."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from svm.ir.source import Span
from svm.languages.solidity.runtime.accounts import Deployed, Entry
from svm.languages.solidity.runtime.packets import Data
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value


class Call(NamedTuple):
    """A call that the world makes, with unknown arguments: a transaction, or a call-back."""

    callee: Deployed
    entry: Entry
    arguments: tuple[Value, ...]
    data: Data
    sender: Value
    value: Value


class Transaction(NamedTuple):
    call: Call


class CallBack(NamedTuple):
    """The unknown code of the latest `Asked` that has no `Answered` yet makes this call."""

    call: Call


class Asked(NamedTuple):
    """A call has gone to unknown code."""

    name: str
    address: Value
    span: Span
    data: Data
    has_a_stipend: bool
    """Whether it has only the gas of `transfer` or `send`."""


class Answered(NamedTuple):
    succeeds: Value
    data: Data


class Setting(NamedTuple):
    """The latest transaction, or what follows the last, has read this of its block, such as its time."""

    name: str
    type: t.Type
    value: Value


class Outside(NamedTuple):
    """From here on, others' balances and code are unknowns whose names have this ending."""

    epoch: str


class Drawn(NamedTuple):
    """A cheatcode has given an unknown value."""

    name: str
    type: t.Type
    value: Value
    cheatcode: str


class Target(NamedTuple):
    """The target is called. The settings that follow are its own."""

    sender: Value
    value: Value


ANY_STORAGE = "@any"
"""It is in the name of each unknown that a cheatcode has put into storage."""

Event: TypeAlias = Transaction | CallBack | Asked | Answered | Setting | Outside | Drawn | Target
_EVENTS: Slot[tuple[Event, ...]] = slot("history", ())


def note(svm: SVM, event: Event) -> None:
    svm.set(_EVENTS, (*svm.get(_EVENTS), event))


def events(memory: Memory) -> tuple[Event, ...]:
    return memory.get(_EVENTS)


def unanswered(memory: Memory) -> Asked | None:
    """The call of the unknown code that is running, if any is."""
    calls: list[Asked] = []
    for event in events(memory):
        if isinstance(event, Asked):
            calls.append(event)
        elif isinstance(event, Answered):
            calls.pop()
    return calls[-1] if calls else None


def has_reached_the_target(memory: Memory) -> bool:
    return any(isinstance(event, Target) for event in events(memory))
