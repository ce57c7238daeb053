"""Whom an invariant test lets call what, as forge-std's `targetContract` and its kin have recorded it."""

from __future__ import annotations

from typing import NamedTuple

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import storage, transactions
from svm.languages.solidity.runtime.accounts import DEPLOYED, Account, Deployed
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.testing import is_for_a_tool
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import or_
from svm.terms.term import INT, Value, symbol

_BY_ARTIFACT = (
    "_targetedArtifacts",
    "_excludedArtifacts",
    "_targetedArtifactSelectors",
    "_targetedInterfaces",
)


class _Targets(NamedTuple):
    suite: Account
    includes_the_suite: bool
    contracts: list[Value]
    excluded_contracts: list[Value]
    selectors: dict[Value, set[int]]
    excluded_selectors: dict[Value, set[int]]
    senders: list[Value]
    excluded_senders: list[Value]

    def entries_of(self, callee: Deployed) -> list[Option]:
        if callee.address in self.selectors:
            entries = callee.account.code.entries
            return [
                Option(callee, entry)
                for number, entry in entries.items()
                if number in self.selectors[callee.address]
            ]
        is_suite = callee.account is self.suite
        is_targeted = (
            callee.address in self.contracts if self.contracts else self.includes_the_suite or not is_suite
        )
        if not is_targeted or callee.address in self.excluded_contracts:
            return []
        excluded = self.excluded_selectors.get(callee.address, set())
        return [
            option
            for option in transactions.writing_entries(callee)
            if option.entry.selector is not None and option.entry.selector not in excluded
            if not (is_suite and is_for_a_tool(option.entry.name))
        ]


_TARGETS: Slot[_Targets | None] = slot("targets of the invariant test", None)


def settle(svm: SVM, suite: Account, includes_the_suite: bool) -> None:
    """The tools ask once, after `setUp`."""

    def listed(name: str) -> list[Value]:
        variable = next((each for each in suite.code.variables if each.name == name), None)
        return [] if variable is None else _items(svm, storage.peek(svm.memory, Place(suite.root(variable))))

    def by_address(name: str) -> dict[Value, set[int]]:
        found: dict[Value, set[int]] = {}
        for each in listed(name):
            found.setdefault(svm.known(each.get("addr")), set()).update(
                map(svm.pin, _items(svm, each.get("selectors")))
            )
        return found

    for name in _BY_ARTIFACT:
        if listed(name):
            raise Unsupported(f"choosing targets through `{name.lstrip('_')}` is not modelled")
    excluded = listed("_excludedSenders")
    targets = _Targets(
        suite,
        includes_the_suite,
        listed("_targetedContracts"),
        listed("_excludedContracts"),
        by_address("_targetedSelectors"),
        by_address("_excludedSelectors"),
        [sender for sender in listed("_targetedSenders") if sender not in excluded],
        excluded,
    )
    svm.set(_TARGETS, targets)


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
    return sender
