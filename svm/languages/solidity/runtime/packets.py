"""What a message or its answer carries. Typed values stay as they are, until some code looks at the bytes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import abi
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, part_of, word
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.objects import detached, in_memory
from svm.languages.solidity.runtime.reverts import ERROR_SELECTOR, PANIC_SELECTOR, Reverted
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value


class Packet(NamedTuple):
    types: tuple[t.Type, ...] = ()
    values: tuple[Value, ...] = ()
    """Terms and contents. Only a library's are storage pointers."""
    selector: Value = None
    name: str = ""
    """The name of the function that the sender means, if it says."""
    reverted: Reverted | None = None
    """The revert whose data this is."""


Data: TypeAlias = Packet | Content
NOTHING = Packet()


class Encoded(Joined):
    """A packet's bytes."""

    def __init__(self, pieces: Iterable[Piece], packet: Packet) -> None:
        super().__init__(pieces)
        self.packet = packet


class Foreign(Joined):
    """What unknown code has reverted with. Even if it is a Panic, it is none of ours."""


def pack(types: Sequence[t.Type], svm: SVM, *values: Value, selector: Value = None, name: str = "") -> Packet:
    kept = (
        value if t.location_of(type_) == t.STORAGE else detached(svm, value)
        for type_, value in zip(types, values, strict=True)
    )
    return Packet(tuple(types), tuple(kept), selector, name)


def as_bytes(svm: abi.Knowledge, data: Data) -> Content:
    if isinstance(data, Content):
        return data
    head = [] if data.selector is None else [Piece(4, data.selector)]
    return Encoded([*head, *abi.encode_all(svm, data.types, data.values)], data)


def encode(types: Sequence[t.Type], svm: SVM, selector: Value, *values: Value) -> Value:
    """`abi.encode`, after a selector unless that is `None`."""
    packet = Packet(tuple(types), tuple(detached(svm, value) for value in values), selector)
    return in_memory(svm, as_bytes(svm, packet))


def packet_in(data: Data) -> Packet | None:
    return data if isinstance(data, Packet) else data.packet if isinstance(data, Encoded) else None


def selector_of(svm: SVM, data: Data) -> Value:
    """`None` if there are fewer than four bytes."""
    packet = packet_in(data)
    if packet is not None and packet.selector is not None:
        return packet.selector
    content = as_bytes(svm, data)
    return word(content, 0, 4, svm.known) if svm.decide(z.ge(content.length(), 4), "check") else None


def is_empty(svm: SVM, data: Data) -> bool:
    if isinstance(data, Packet):
        return data.selector is None and not data.types
    return svm.decide(z.eq(data.length(), 0), "check")


def unpack(svm: SVM, data: Data, types: Sequence[t.Type], after_selector: bool = False) -> list[Value]:
    """The values, as terms and contents. Data that does not hold them reverts."""
    packet = packet_in(data)
    if not types:
        return []
    if packet is not None and (packet.selector is not None) == after_selector:
        given = packet.types[: len(types)]
        if len(given) == len(types) and all(map(_holds_alike, given, types)):
            return list(packet.values[: len(types)])
    if any(t.location_of(type_) == t.STORAGE for type_ in types):
        raise Unsupported("a storage pointer in a message's bytes is not modelled")
    content = as_bytes(svm, data)
    if after_selector:
        content = part_of(content, 4, z.sub(content.length(), 4))
    return abi.decode(svm, types, content)


def _holds_alike(given: t.Type, wanted: t.Type) -> bool:
    if isinstance(given, t.Array) and isinstance(wanted, t.Array):
        is_like = type(given) is type(wanted) and given.length == wanted.length
        return is_like and _holds_alike(given.element, wanted.element)
    if isinstance(given, t.Address) and isinstance(wanted, t.Address):
        return True
    return t.plain(t.located(given, t.MEMORY)) == t.plain(t.located(wanted, t.MEMORY))


def results(types: Sequence[t.Type], svm: SVM, data: Data) -> Value:
    """The values as a call gives them: one, or a tuple."""
    values = [in_memory(svm, value) for value in unpack(svm, data, types)]
    return values[0] if len(values) == 1 else tuple(values)


def decode(types: Sequence[t.Type], svm: SVM, handle: Value) -> Value:
    return results(types, svm, detached(svm, handle))


def data_of(reverted: Reverted) -> Data:
    if reverted.data is not None:
        return reverted.data
    selector = {"Panic": PANIC_SELECTOR, "Error": ERROR_SELECTOR}.get(reverted.error, reverted.selector)
    return Packet(reverted.types, reverted.arguments, selector, reverted=reverted)


def reverted_with(svm: SVM, data: Content) -> Reverted:
    """The revert that these bytes mean."""
    packet = packet_in(data)
    if packet is not None and packet.reverted is not None:
        return packet.reverted
    if isinstance(data, Foreign):
        return Reverted.foreign(data)
    selector = selector_of(svm, data)
    if selector is None:
        return Reverted(data=data)
    for name, known, type_ in (("Panic", PANIC_SELECTOR, t.UINT), ("Error", ERROR_SELECTOR, t.STRING)):
        if svm.decide(z.eq(selector, known), "check"):
            try:
                arguments = unpack(svm, data, [type_], after_selector=True)
            except Throw:
                break
            return Reverted(name, (type_,), tuple(arguments), data=data)
    selector = svm.known(selector)
    return Reverted(f"{selector:#010x}" if type(selector) is int else "", data=data)
