"""Where solc puts each value in storage."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from svm.languages.solidity.semantics import types as t


class Position(NamedTuple):
    slot: int
    offset: int
    """In bytes, from the low end of the slot."""


def size_of(type_: t.Type) -> int:
    """How many bytes a value takes. Only value types share a slot with others."""
    match t.plain(type_):
        case t.Word(bits):
            return bits // 8
        case t.Bool():
            return 1
        case t.Function(is_external=is_external):
            return 24 if is_external else 8
        case t.Array(element, int() as length):
            return 32 * slots_of_items(element, length)
        case t.Struct() as struct:
            return 32 * _struct(struct)[1]
    return 32


def slots_of(type_: t.Type) -> int:
    return -(-size_of(type_) // 32)


def items_in_a_slot(element: t.Type) -> int:
    return max(32 // size_of(element), 1)


def slots_of_items(element: t.Type, count: int) -> int:
    return -(-count // items_in_a_slot(element)) * slots_of(element)


def pack(types: Iterable[t.Type], first_slot: int = 0) -> tuple[list[Position], int]:
    """The position of each of a row of variables, and the first slot after them."""
    positions, slot, offset = [], first_slot, 0
    for type_ in types:
        size = size_of(type_)
        if offset and offset + size > 32:
            slot, offset = slot + 1, 0
        positions.append(Position(slot, offset))
        slot, offset = slot + (offset + size) // 32, (offset + size) % 32
    return positions, slot + bool(offset)


def members_of(struct: t.Struct) -> dict[str, Position]:
    return _struct(struct)[0]


def _struct(struct: t.Struct) -> tuple[dict[str, Position], int]:
    positions, slots = pack(struct.members.values())
    return dict(zip(struct.members, positions, strict=True)), slots
