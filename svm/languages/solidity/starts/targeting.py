"""Whom an invariant test lets call what, as its `targetContracts()` and their kin say."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from svm.languages.solidity.runtime import flow, messaging, packets, transactions, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, Account, Deployed, Entry
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.testing import Tool, is_for_the_tool
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.machine.wishes import note_wish
from svm.terms import integers as z
from svm.terms.logic import or_
from svm.terms.term import INT, Value, symbol

_NOT_MODELLED = ("targetArtifacts", "excludeArtifacts", "targetArtifactSelectors", "targetInterfaces")
_QUESTIONS = (
    *(f"{verb}{what}" for verb in ("target", "exclude") for what in ("Contracts", "Selectors", "Senders")),
    *_NOT_MODELLED,
)
_ANSWERS: Slot[dict[str, list[Value]]] = slot("answers about targets", {})


class _Targets(NamedTuple):
    suite: Account
    tool: Tool
    contracts: list[Value]
    excluded_contracts: list[Value]
    selectors: dict[Value, set[int]]
    excluded_selectors: dict[Value, set[int]]
    senders: list[Value]
    excluded_senders: list[Value]

    def entries_of(self, callee: Deployed) -> list[Option]:
        if self.selectors.get(callee.address):
            entries = callee.account.code.entries
            return [
                Option(callee, entry)
                for number, entry in entries.items()
                if number in self.selectors[callee.address]
            ]
        is_suite = callee.account is self.suite
        is_targeted = callee.address in self.selectors or (
            callee.address in self.contracts if self.contracts else self.tool == "Echidna" or not is_suite
        )
        if not is_targeted or callee.address in self.excluded_contracts:
            return []
        excluded = self.excluded_selectors.get(callee.address, set())
        return [
            option
            for option in transactions.writing_entries(callee)
            if option.entry.selector is not None and option.entry.selector not in excluded
            if not (is_suite and is_for_the_tool(option.entry.name, self.tool))
        ]


_TARGETS: Slot[_Targets | None] = slot("targets of the invariant test", None)


def settle(suite: Account, tool: Tool, svm: SVM) -> Invoke:
    """The tools ask once, after `setUp`, through those of the functions that the suite has."""
    entries = (
        each for each in suite.code.entries.values() if each.name in _QUESTIONS and not each.type.parameters
    )
    asks = [partial(_ask, entry) for entry in entries if len(entry.type.returns) == 1]
    return flow.in_turn(*asks, partial(_note_targets, suite, tool))


def _ask(entry: Entry, svm: SVM) -> Invoke:
    def note(svm: SVM, data: Data) -> None:
        (answer,) = packets.unpack(svm, data, entry.type.returns)
        svm.set(_ANSWERS, {**svm.get(_ANSWERS), entry.name: _items(svm, answer)})

    message = world.message(svm)._replace(data=Packet(selector=entry.selector))
    return flow.then(flow.giving(messaging.run(svm, message, entry, ())), note)


def _note_targets(suite: Account, tool: Tool, svm: SVM) -> None:
    answers = defaultdict(list, svm.get(_ANSWERS))
    for name in _NOT_MODELLED:
        if answers[name]:
            svm.cut(f"choosing targets through `{name}` is not modelled")
    targets = _Targets(
        suite,
        tool,
        answers["targetContracts"],
        answers["excludeContracts"],
        _by_address(svm, answers["targetSelectors"]),
        _by_address(svm, answers["excludeSelectors"]),
        [sender for sender in answers["targetSenders"] if sender not in answers["excludeSenders"]],
        answers["excludeSenders"],
    )
    for account, address, _ in svm.get(DEPLOYED) if tool == "forge" else ():
        if not targets.selectors.get(address, set()) <= account.code.entries.keys():
            svm.cut(f"`{account.title}` lacks a targeted selector, which forge refuses")
    svm.set(_TARGETS, targets)


def _by_address(svm: SVM, structs: list[Content]) -> dict[Value, set[int]]:
    found: dict[Value, set[int]] = {}
    for each in structs:
        assert isinstance(each.type, t.Struct)
        address, selectors = (each.get(member, svm.known) for member in each.type.members)
        found.setdefault(svm.known(address), set()).update(map(svm.pin, _items(svm, selectors)))
    return found


def _items(svm: SVM, array: Value) -> list[Value]:
    return [svm.known(array.get(index, svm.known)) for index in range(svm.pin(array.length()))]


def options(svm: SVM) -> list[Option]:
    targets = svm.get(_TARGETS)
    assert targets is not None
    return [option for callee in svm.get(DEPLOYED) for option in targets.entries_of(callee)]


def any_sender(svm: SVM, name: str) -> Value:
    """The tools also pick the addresses of contracts."""
    targets = svm.get(_TARGETS)
    assert targets is not None
    if len(targets.senders) == 1:
        return targets.senders[0]
    sender = symbol(f"{name}.sender", INT, 1, t.ADDRESS.high)()
    is_targeted = or_(*(z.eq(sender, each) for each in targets.senders))
    svm.assume(
        is_targeted if targets.senders else transactions.is_apart(sender, targets.excluded_senders), "input"
    )
    note_wish(svm, z.ge(sender, world.LEAST_USUAL_ADDRESS))
    note_wish(svm, transactions.is_apart(sender, [each.address for each in svm.get(DEPLOYED)]))
    return sender
