"""Calls that the world makes: to any entry, with unknown arguments, from any sender."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from svm.languages.solidity.runtime import history, messaging, packets, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, Code, Deployed, Entry
from svm.languages.solidity.runtime.byte_strings import word
from svm.languages.solidity.runtime.contents import Content, unknown
from svm.languages.solidity.runtime.history import Call
from svm.languages.solidity.runtime.packets import Packet
from svm.languages.solidity.runtime.world import Message
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.machine.wishes import note_wish
from svm.terms import integers as z
from svm.terms.logic import and_, or_
from svm.terms.term import INT, Role, Value, symbol

T = TypeVar("T")


class Option(NamedTuple):
    callee: Deployed
    entry: Entry

    @property
    def name(self) -> str:
        owner = self.callee.account.name
        return f"{owner}.{self.entry.signature}" if owner else self.entry.signature


def writing_entries(callee: Deployed) -> list[Option]:
    """The entries that may change something."""
    code = callee.account.code
    entries = [*code.entries.values(), code.special("receive"), code.special("fallback")]
    return [Option(callee, entry) for entry in entries if entry and entry.type.writes and callee.has_code]


def everything(svm: SVM) -> list[Option]:
    return [option for callee in svm.get(DEPLOYED) for option in writing_entries(callee)]


def is_chosen(svm: SVM, statement: str, otherwise: str) -> bool:
    """Forks on a statement. It is the unknown's name, so a saved choice outlives an edit of the others."""
    choice = symbol(statement, INT, 0, 1, role=Role.SHAPE, labels=(otherwise, statement))()
    return svm.decide(z.eq(choice, 1), "choice")


def choose(svm: SVM, subject: str, options: dict[str, T]) -> T:
    *others, last = options
    for name in others:
        rest = last if name == others[-1] else "another"
        if is_chosen(svm, f"{subject} is {name}", f"{subject} is {rest}"):
            return options[name]
    return options[last]


def any_sender(svm: SVM, name: str) -> Value:
    """Nobody has the key of address 0, and our contracts make only the calls that their code says."""
    sender = symbol(f"{name}.sender", INT, 1, t.ADDRESS.high)()
    svm.assume(is_apart(sender, [other.address for other in svm.get(DEPLOYED)]), "input")
    if asked := history.unanswered(svm.memory):  # A call-back needs code at its sender's address.
        note_wish(svm, z.eq(sender, asked.address))
        note_wish(svm, z.ge(sender, world.LEAST_USUAL_ADDRESS))
    return sender


def is_apart(address: Value, others: Sequence[Value]) -> Value:
    return and_(*(z.ne(address, other) for other in others))


def any_value(entry: Entry, name: str) -> Value:
    return symbol(f"{name}.value", INT, 0, world.MOST_ETHER)() if entry.is_payable else 0


def unknown_call(svm: SVM, option: Option, name: str, sender: Value, value: Value) -> Call:
    """`name` starts the names of its unknowns."""
    entry, code = option.entry, option.callee.account.code
    if entry.signature != "fallback":
        packet = unknown_packet(entry, name)
        return Call(option.callee, entry, packet.values, packet, sender, value)
    data = unknown(t.BYTES, f"{name}.data")
    svm.assume(gets_to_the_fallback(code, data), "input")
    return Call(option.callee, entry, (data,) * len(entry.type.parameters), data, sender, value)


def unknown_packet(entry: Entry, name: str) -> Packet:
    pairs = zip(entry.type.parameters, _apart(entry.parameter_names), strict=True)
    arguments = tuple(unknown(type_, f"{name}.{parameter}") for type_, parameter in pairs)
    return Packet(entry.type.parameters, arguments, entry.selector, entry.name)


def _apart(parameters: Sequence[str]) -> list[str]:
    """Unknowns go by their names, so these must differ from each other and from the call's own."""
    names = ["sender", "value"]
    for name in parameters:
        while name in names:
            name += "_"
        names.append(name)
    return names[2:]


def gets_to_the_fallback(code: Code, data: Content) -> Value:
    names_no_function = or_(z.lt(data.length(), 4), is_apart(word(data, 0, 4), list(code.declared)))
    return and_(names_no_function, code.special("receive") is None or z.gt(data.length(), 0))


def message_of(call: Call, inherited: dict[str, Value] | None = None) -> Message:
    values = {"msg.sender": call.sender, "msg.value": call.value, "address(this)": call.callee.address}
    account, is_constructor = call.callee.account, call.entry.signature == "constructor"
    data = packets.NOTHING if is_constructor else call.data
    return Message(
        account, account, (inherited or {}) | values, data, is_canonical=call.entry.selector is None
    )


def perform(call: Call, svm: SVM, message: Message | None = None) -> Invoke:
    """Where there is an outside, the sender is taken to have the ether that it sends."""
    message = message or message_of(call)
    if svm.get(world.RULES).is_closed:
        world.pay(svm, call.sender, call.callee.address, call.value)
        message = message._replace(is_canonical=True)  # A test's tool adds no bytes to a call.
    else:
        world.credit(svm, call.callee.address, call.value)
    return messaging.run(svm, message, call.entry, call.arguments)


def named(options: Sequence[Option]) -> dict[str, Option]:
    return {option.name: option for option in options}
