"""What code can see around it: the message, the block, balances and the code at an address."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import history, packets, storage
from svm.languages.solidity.runtime.accounts import DEPLOYED, TRANSIENT, Account, Code, Deployed, all_roots
from svm.languages.solidity.runtime.byte_strings import Joined, literal
from svm.languages.solidity.runtime.contents import Content, Input, Settle, Step, unknown, zero
from svm.languages.solidity.runtime.objects import in_memory, leading_bytes
from svm.languages.solidity.runtime.packets import Data
from svm.languages.solidity.runtime.reverts import revert_unless
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.machine.ideals import note_guess
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.machine.wishes import note_wish
from svm.terms import integers as z
from svm.terms.logic import and_, or_
from svm.terms.term import BOOL, INT, Term, Value, symbol

CallKind: TypeAlias = Literal["call", "static", "stipend", "delegate"]
_MOST_CODE = 2**16
LEAST_USUAL_ADDRESS = 0x10000
"""Chains keep the lowest addresses for their precompiled contracts."""


class Request(NamedTuple):
    """A call to an address."""

    address: Value
    data: Data
    name: str
    """What unknown answers are named after, such as `IERC20.balanceOf` or `call`."""
    kind: CallKind = "call"
    value: Value = 0
    returns: tuple[t.Type, ...] | None = None
    """What the caller expects. `None` for a low-level call."""
    is_caught: bool = False
    """Whether the caller goes on after a revert."""
    gas: Value = None
    """The limit, if the caller sets one."""


class Rules(NamedTuple):
    """How a program's world differs from another's."""

    elsewhere: Callable[[Request, SVM], Value]
    """Answers a call to an address that has none of our contracts. It gives `Data`, or an `Invoke` for it."""
    built_in: dict[int, Callable[[Request, SVM], Data]]
    """By address, what answers without a message, as cheatcodes do."""
    is_closed: bool = False
    """Whether only our contracts have code."""
    follows_calls: bool = True
    """False in the first edition, where only a call on `this` runs code, and no call moves ether."""
    is_forge: bool = False
    """Whether forge runs it. What its cheatcodes do may outlast a call, even one that reverts."""


class Message(NamedTuple):
    """The call that is running."""

    account: Account
    """Whose storage it uses."""
    owner: Account
    """Whose code it runs, and so whose immutables it has."""
    values: dict[str, Value]
    """`msg.sender`, `msg.value`, `address(this)` and perhaps `tx.origin`, each to be `resolved`."""
    data: Data | None = None
    """`None` if it is an input."""
    is_canonical: bool = True
    """Whether the data can only be as given. Anybody may add bytes to a call's."""


def _unset(request: Request, svm: SVM) -> Value:
    raise AssertionError("the harness sets the rules")


RULES: Slot[Rules] = slot("rules", Rules(_unset, {}))
_MESSAGE: Slot[Message | None] = slot("message", None)
RETURN_DATA: Slot[Data] = slot("return data", packets.NOTHING)
BLOCK: Slot[dict[str, Value]] = slot("block", {})
"""The values of `block.*` and `tx.*` that are no inputs of the target."""
OUTDATED: Slot[frozenset[str]] = slot("values of an earlier block", frozenset())
"""Those that get a new unknown when they are next read."""
TAMPERED: Slot[dict[str, Value]] = slot("values of the block that cheatcodes set", {})
"""Each is a pair of the old value and the new, since setting the same time again may turn it back."""
_EPOCH: Slot[str] = slot("changes to the outside", "")
IS_PAID: Slot[bool] = slot("the given balance includes msg.value", False)


def message(svm: SVM) -> Message:
    current = svm.get(_MESSAGE)
    assert current is not None
    return current


def set_message(svm: SVM, current: Message) -> None:
    svm.set(_MESSAGE, current)


def _bounded(name: str) -> Root:
    return Root(name, t.UINT, symbol(name, INT, 0, 2**64 - 1)())


_ROOTS = [
    Root.unknown("msg.sender", t.ADDRESS),
    Root.unknown("tx.origin", t.ADDRESS),
    Root.unknown("block.coinbase", t.ADDRESS),
    Root.unknown("msg.value", t.UINT),
    Root.unknown("tx.gasprice", t.UINT),
    Root.unknown("block.prevrandao", t.UINT),
    Root.unknown("block.basefee", t.UINT),
    Root.unknown("block.blobbasefee", t.UINT),
    _bounded("block.number"),
    _bounded("block.timestamp"),
    _bounded("block.chainid"),
    _bounded("block.gaslimit"),
    Root.unknown("msg.sig", t.BYTES4),
    Root.unknown("msg.data", t.located(t.BYTES, t.CALLDATA)),
    Root("address(this)", t.ADDRESS, symbol("address(this)", INT, 1, t.ADDRESS.high, default=0xC0FFEE)()),
]
ENVIRONMENT = {root.name: root for root in _ROOTS}
ENVIRONMENT["block.difficulty"] = ENVIRONMENT["block.prevrandao"]
SOME_SENDER = Root("msg.sender", t.ADDRESS, symbol("msg.sender", INT, 1, t.ADDRESS.high)())
"""Nobody has the key of address 0."""
CLOCKS = ("block.number", "block.timestamp")
"""These never go back."""
CHANGING = frozenset(root.name for root in _ROOTS if root.name.startswith(("block.", "tx."))) - {
    "block.chainid"
}


def environment(name: str, svm: SVM) -> Value:
    root, current = ENVIRONMENT[name], message(svm)
    if name == "msg.data":
        return in_memory(svm, calldata(svm))
    if name == "msg.sig" and current.data is not None:
        packet = packets.packet_in(current.data)
        if packet is not None and packet.selector is not None:
            return packet.selector
        return leading_bytes(t.BYTES4, svm, in_memory(svm, calldata(svm)))
    if root.name in current.values:
        return resolved(svm, current.values[root.name])
    if root.name in svm.get(OUTDATED):
        _renew(svm, root)
    block = svm.get(BLOCK)
    return block[root.name] if root.name in block else storage.read(svm, Place(root))


def resolved(svm: SVM, value: Value) -> Value:
    """An input of the message is passed on as its root, so that a witness lists it only if it is read."""
    return storage.read(svm, Place(value)) if type(value) is Root else value


def calldata(svm: SVM) -> Content:
    current = message(svm)
    if current.data is None:
        svm.mark("msg.data is unknown, and not tied to the arguments")
        content: Content = storage.read(svm, Place(ENVIRONMENT["msg.data"]))
        return content
    if not current.is_canonical:
        svm.mark("msg.data is taken to hold the arguments and nothing else")
    return packets.as_bytes(svm, current.data)


def _renew(svm: SVM, root: Root) -> None:
    least = 1 if root.name == "tx.origin" else 0
    value, block = svm.fresh(root.name, INT, least, root.initial.hi), svm.get(BLOCK)
    if root.name in CLOCKS and root.name in block:
        svm.assume(z.ge(value, block[root.name]), "input")
    if root.name == "tx.origin" and not svm.get(RULES).is_closed:  # Nobody has the key of a contract.
        svm.assume(and_(*(z.ne(value, each.address) for each in svm.get(DEPLOYED))), "input")
    set_block(svm, root.name, value)
    history.note(svm, history.Setting(root.name, root.type, value))


def set_block(svm: SVM, name: str, value: Value) -> None:
    svm.set(BLOCK, {**svm.get(BLOCK), name: value})
    svm.set(OUTDATED, svm.get(OUTDATED) - {name})


def tamper_with_block(svm: SVM, name: str, value: Value) -> None:
    svm.set(TAMPERED, {**svm.get(TAMPERED), name: (svm.get(BLOCK).get(name), value)})
    set_block(svm, name, value)


def transient_writes(memory: Memory) -> list[Root]:
    roots = (root for _, variable, root in all_roots(memory) if variable.space == TRANSIENT)
    return [root for root in roots if root in memory.get(storage.WRITES)]


def end_transaction(svm: SVM) -> None:
    for root in transient_writes(svm.memory):
        storage.put(svm, Place(root), zero(root.type))


def next_block(svm: SVM, names: frozenset[str]) -> None:
    svm.set(OUTDATED, svm.get(OUTDATED) | names)


# Balances


class _Balances(Content):
    def __init__(self, name: str, most: int) -> None:
        super().__init__(t.Mapping(t.ADDRESS, t.UINT))
        self._unknown = symbol("{0}." + name, INT, 0, most)

    def get(self, step: Step, settle: Settle = None) -> Value:
        return self._unknown(step)


BALANCES = Root("balance", t.Mapping(t.ADDRESS, t.UINT), _Balances("balance", t.UINT.high))
MOST_ETHER = 2**128
"""More than there is, and little enough that sums of it do not overflow."""


def balance(svm: SVM, address: Value) -> Value:
    if svm.get(IS_PAID):
        own = storage.peek(None, Place(BALANCES, (_given("address(this)", svm),)))
        svm.assume(z.ge(own, _given("msg.value", svm)), "input")
    return storage.read(svm, Place(BALANCES, (address,)))


def _given(name: str, svm: SVM) -> Value:
    return storage.read(svm, Place(ENVIRONMENT[name]))


def can_pay(svm: SVM, sender: Value, amount: Value) -> Value:
    return svm.known(amount) == 0 or z.ge(balance(svm, sender), amount)


def assume_unfunded(svm: SVM, address: Value) -> None:
    """Nobody else has sent ether to the address at which a contract is made."""
    if not (svm.get(RULES).is_closed or has_a_given_account(svm)):
        svm.assume(z.eq(_Balances(f"balance{svm.get(_EPOCH)}", MOST_ETHER).get(address), 0), "input")


def has_a_given_account(svm: SVM) -> bool:
    """Such a contract, at an unknown address, may hold any balance."""
    return any(each.address is ENVIRONMENT["address(this)"].initial for each in svm.get(DEPLOYED))


def pay(svm: SVM, sender: Value, receiver: Value, amount: Value) -> None:
    """Reverts if the sender has too little."""
    if svm.known(amount) == 0:
        return
    if svm.get(storage.ACCESS) != "any":
        revert_unless(svm, z.eq(amount, 0))
        return
    held = balance(svm, sender)
    revert_unless(svm, z.ge(held, amount))
    storage.put(svm, Place(BALANCES, (sender,)), z.sub(held, amount))
    credit(svm, receiver, amount)


def credit(svm: SVM, receiver: Value, amount: Value) -> None:
    if svm.known(amount) != 0:
        total = z.add(balance(svm, receiver), amount)
        if svm.get(RULES).is_forge:  # `deal` can make more ether than fits.
            revert_unless(svm, z.le(total, t.UINT.high))
        svm.assume(z.le(total, t.UINT.high), "input")
        storage.put(svm, Place(BALANCES, (receiver,)), total)


def forget_our_balances(svm: SVM, suffix: str) -> None:
    for account, address, _ in svm.get(DEPLOYED):
        held = symbol(f"{account.title}.balance{suffix}", INT, 0, t.UINT.high)()
        storage.put(svm, Place(BALANCES, (address,)), held)


def forget_the_outside(svm: SVM) -> None:
    """Other code has run, so the balances and the code of other addresses may be new."""
    if svm.get(RULES).is_closed:
        return
    ours = [deployed.address for deployed in svm.get(DEPLOYED)] if svm.get(RULES).follows_calls else []
    name = numbered(svm, "balance")
    balances: Content = _Balances(name, t.UINT.high if has_a_given_account(svm) else MOST_ETHER)
    for address in ours:
        balances = balances.set(address, storage.peek(svm.memory, Place(BALANCES, (address,)), svm.known))
    storage.put(svm, Place(BALANCES), balances)
    if svm.get(RULES).follows_calls:
        svm.set(_EPOCH, name.removeprefix("balance"))
        history.note(svm, history.Outside(svm.get(_EPOCH)))


# Code


class Bytecode(Input):
    """What solc makes of a contract. Its bytes are not known, but it has some."""

    def __init__(self, code: Code, kind: str) -> None:
        super().__init__(t.BYTES, f"type({code.name}).{kind}", ())
        self.code, self.kind = code, kind

    def get(self, step: Step, settle: Settle = None) -> Value:
        if type(step) is str:
            return symbol(f"{self.pattern}.length", INT, 1, _MOST_CODE)()
        return super().get(step, settle)


def bytecode(code: Code, kind: str, svm: SVM) -> Content:
    content = Bytecode(code, kind)
    note_guess(svm, content.pattern, f"the bytecode of {code.name} is unknown")
    return content


def find(svm: SVM, address: Value) -> Deployed | None:
    """The contract at an address. It forks on which that is."""
    everyone = svm.get(DEPLOYED)
    address = svm.known(address)
    for deployed in everyone:
        if z.eq(address, deployed.address) is True:
            return deployed
    if svm.get(RULES).follows_calls:
        for deployed in everyone:
            if svm.decide(z.eq(address, deployed.address)):
                if deployed.address is ENVIRONMENT["address(this)"].initial:
                    _given("address(this)", svm)
                return deployed
    return None


def foreign_code(svm: SVM, address: Value) -> Content:
    """The code at an address that has none of our contracts."""
    if svm.get(RULES).is_closed or address == 0:
        return Joined([])
    if svm.get(RULES).follows_calls and type(address) is Term and not svm.decide(z.ne(address, 0), "check"):
        return Joined([])
    code = Input(t.BYTES, "{0}.code" + svm.get(_EPOCH), (address,))
    if svm.get(RULES).follows_calls:
        note_wish(svm, z.ge(address, LEAST_USUAL_ADDRESS))
        if running := history.unanswered(svm.memory):  # Code cannot vanish while it waits for its call-back.
            svm.assume(or_(z.ne(address, running.address), z.gt(code.length(), 0)), "input")
    return code


def code_at(svm: SVM, address: Value) -> Content:
    if svm.known(address) in svm.get(RULES).built_in and svm.get(RULES).is_closed:
        return literal(b"\0" if svm.known(address) >> 128 else b"")  # Only the console's address is small.
    found = find(svm, address) if svm.get(RULES).follows_calls else None
    if found is None:
        return foreign_code(svm, address)
    return bytecode(found.account.code, "runtimeCode", svm) if found.has_code else Joined([])


# Unknowns


def numbered(svm: SVM, name: str) -> str:
    return str(svm.fresh(name, BOOL).op.name)


def guessed_name(svm: SVM, name: str, reason: str) -> str:
    """A new name. A failure that depends on an unknown whose name holds it is only a possible one."""
    pattern = numbered(svm, name)
    note_guess(svm, pattern, reason)
    return pattern


def guessed_truth(svm: SVM, name: str, reason: str) -> Value:
    return unknown(t.BOOL, guessed_name(svm, name, reason))


def guess(name: str, type_: t.Type, svm: SVM) -> Value:
    """A new value of which we know nothing, such as the gas that is left."""
    return in_memory(svm, unknown(type_, guessed_name(svm, name, f"{name} is unknown")))


def guess_function(name: str, type_: t.Type, svm: SVM, *arguments: Value) -> Value:
    """A built-in such as `blockhash`, of which we know only that equal arguments give equal results."""
    pattern = f"{name}{svm.get(_EPOCH)}({{0}})"
    note_guess(svm, pattern, f"{name} is an unknown function")
    return unknown(type_, pattern, arguments)


def unknown_value(name: str, type_: t.Type, svm: SVM) -> Value:
    svm.mark(f"{name} is unknown")
    return in_memory(svm, unknown(type_, numbered(svm, name)))


def call_without_body(name: str, callee: t.Function, svm: SVM) -> Value:
    """An abstract contract's call of what it leaves to its heirs."""
    if any(t.location_of(result) == t.STORAGE for result in callee.returns):
        raise Unsupported(f"`{name}` has no body, and returns a storage pointer")
    svm.mark(f"the results of {name}() are unknown")
    return packets.results(callee.returns, svm, unknown_results(svm, name, callee.returns))


def unknown_results(svm: SVM, name: str, types: tuple[t.Type, ...]) -> packets.Packet:
    names = [f"{name}()"] if len(types) == 1 else [f"{name}().{position}" for position in range(len(types))]
    values = (unknown(type_, numbered(svm, each)) for type_, each in zip(types, names, strict=True))
    return packets.Packet(types, tuple(values))
