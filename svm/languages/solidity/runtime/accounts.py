"""The contracts that exist on a path: their code, their addresses and their storage."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from svm.ir.function import Function
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.contents import Conditional, Updated, Zero, unknown, zero
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.layout import Position
from svm.languages.solidity.syntax import nodes as n
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

STORAGE, TRANSIENT, IMMUTABLE = "storage", "transient", "immutable"


class Variable(NamedTuple):
    """A state variable, or what assembly has put at a slot of its own choice."""

    name: str
    type: t.Type
    space: str
    position: Position
    """It means nothing for an immutable."""
    is_plumbing: bool = False
    """Whether a test's library has declared it."""


class Entry(NamedTuple):
    """A function or a getter that a message can call."""

    name: str
    signature: str
    """As the ABI writes it. For `constructor`, `fallback` and `receive`, just that word."""
    selector: int | None
    parameter_names: tuple[str, ...]
    type: t.Function
    is_payable: bool
    function: Function
    node: n.Function | n.Variable


class Code(Protocol):
    """A contract, linked."""

    contract: n.Contract | None
    accounts: dict[tuple[str, bool], Account]
    """Its accounts on all paths, so that paths name the same storage by the same objects."""

    @property
    def name(self) -> str: ...

    @property
    def variables(self) -> tuple[Variable, ...]: ...

    @property
    def changeable(self) -> frozenset[Variable]:
        """The variables that a call may write to after the constructor."""

    @property
    def entries(self) -> dict[int, Entry]:
        """By selector."""

    @property
    def declared(self) -> dict[int, Entry]:
        """Its entries, with those that it leaves to its heirs."""

    def special(self, kind: str) -> Entry | None:
        """Its `fallback` or `receive`, or its `constructor`, which it always has."""


class Account:
    """One contract's storage. It holds nothing of a path."""

    def __init__(self, name: str, code: Code, is_given: bool) -> None:
        self.name, self.code, self.is_given = name, code, is_given
        """A given account is there from the start, and holds anything. Any other starts from zeros."""
        self._roots: dict[Variable, Root] = {}

    @staticmethod
    def of(code: Code, name: str, is_given: bool = False) -> Account:
        if (name, is_given) not in code.accounts:
            code.accounts[name, is_given] = Account(name, code, is_given)
        return code.accounts[name, is_given]

    def root(self, variable: Variable) -> Root:
        if variable not in self._roots:
            name = f"{self.name}.{variable.name}" if self.name and not self.is_given else variable.name
            initial = unknown(variable.type, name) if self.is_given else zero(variable.type)
            self._roots[variable] = Root(name, variable.type, initial, variable.space == TRANSIENT)
        return self._roots[variable]

    @property
    def title(self) -> str:
        return self.name or self.code.name


class Deployed(NamedTuple):
    account: Account
    address: Value
    has_code: bool
    """False while its constructor runs, and after one that returns no code."""


DEPLOYED: Slot[tuple[Deployed, ...]] = slot("contracts", ())
NONCES: Slot[dict[int, int]] = slot("nonces", {})
"""By address. One that is missing is 0."""
GUESTS: Slot[dict[Account, tuple[Variable, ...]]] = slot("variables of other code", {})
"""What an account's storage holds beyond the variables of its own code."""
_FORGOTTEN: Slot[dict[Account, str]] = slot("storage that may have changed", {})
"""The ending of the names of its new unknowns."""


def variables_of(memory: Memory, account: Account) -> tuple[Variable, ...]:
    return (*account.code.variables, *memory.get(GUESTS).get(account, ()))


def welcome(svm: SVM, account: Account, variable: Variable) -> None:
    """Makes the variable one of the account's, if it is not yet."""
    guests = svm.get(GUESTS)
    if variable not in variables_of(svm.memory, account):
        svm.set(GUESTS, {**guests, account: (*guests.get(account, ()), variable)})
        if account in svm.get(_FORGOTTEN):
            forget(svm, account.root(variable), svm.get(_FORGOTTEN)[account])


def forget(svm: SVM, root: Root, suffix: str) -> None:
    storage.put(svm, Place(root), unknown(root.type, root.name + suffix))


def forget_guests(svm: SVM, account: Account, suffix: str) -> None:
    """Gives any value to the storage that is no variable of the account's code, now or when it is met."""
    svm.set(_FORGOTTEN, {**svm.get(_FORGOTTEN), account: suffix})
    for variable in svm.get(GUESTS).get(account, ()):
        forget(svm, account.root(variable), suffix)


def forget_unwritten(svm: SVM, account: Account, suffix: str) -> None:
    """Gives any value to the storage that nothing has written to."""
    svm.set(_FORGOTTEN, {**svm.get(_FORGOTTEN), account: suffix})
    for variable in variables_of(svm.memory, account):
        if variable.space == STORAGE and not variable.is_plumbing:
            root = account.root(variable)
            anything = unknown(root.type, root.name + suffix)
            is_written = root in svm.get(storage.WRITES)
            storage.put(
                svm,
                Place(root),
                _over(storage.peek(svm.memory, Place(root)), anything) if is_written else anything,
            )


def _over(written: Value, anything: Value) -> Value:
    """The same writes, over other contents than zeros."""
    if isinstance(written, Conditional) or isinstance(getattr(written, "base", None), Conditional):
        raise Unsupported("opening storage that was written through keys that may be equal is not modelled")
    if not (isinstance(written, Updated) and isinstance(written.base, Zero)):
        return written
    items = [(keys[0], part) for keys, part, _ in written.items.writes()] if written.items else []
    for step, part in (*written.members.items(), *reversed(items)):
        anything = anything.set(step, _over(part, anything.get(step)))
    return anything


def forget_what_calls_can_change(svm: SVM, suffix: str) -> None:
    for account, _, has_code in svm.get(DEPLOYED):
        if has_code:
            for variable in account.code.variables:
                if variable in account.code.changeable:
                    forget(svm, account.root(variable), suffix)
            forget_guests(svm, account, suffix)


def all_roots(memory: Memory) -> Iterator[tuple[Account, Variable, Root]]:
    for account, _, _ in memory.get(DEPLOYED):
        for variable in variables_of(memory, account):
            yield account, variable, account.root(variable)


def free_name(memory: Memory, code: Code) -> str:
    """The name of a contract's next account: `Token`, then `Token#2`."""
    taken = {deployed.account.title for deployed in memory.get(DEPLOYED)}
    names = (code.name if count == 1 else f"{code.name}#{count}" for count in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


class Checkpoint(NamedTuple):
    """What a revert puts back."""

    writes: storage.Writes
    strays: tuple[Place, ...]
    deployed: tuple[Deployed, ...]
    nonces: dict[int, int]
    guests: dict[Account, tuple[Variable, ...]]
    forgotten: dict[Account, str]

    @staticmethod
    def of(svm: SVM) -> Checkpoint:
        return Checkpoint(
            svm.get(storage.WRITES),
            svm.get(storage.STRAYS),
            svm.get(DEPLOYED),
            svm.get(NONCES),
            svm.get(GUESTS),
            svm.get(_FORGOTTEN),
        )

    def restore(self, svm: SVM) -> None:
        storage.restore(svm, self.writes)
        svm.set(storage.STRAYS, self.strays)
        svm.set(DEPLOYED, self.deployed)
        svm.set(NONCES, self.nonces)
        svm.set(GUESTS, self.guests)
        svm.set(_FORGOTTEN, self.forgotten)
