"""The words that solc's code finds in storage where a path has read given values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from svm.languages.solidity.runtime import abi
from svm.languages.solidity.runtime.contents import LENGTH, Step, part_type
from svm.languages.solidity.runtime.hashing import digest_of
from svm.languages.solidity.semantics import layout
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.layout import Position
from svm.languages.solidity.staging.script import CannotStage

_SLOTS = 2**256


class Cell(NamedTuple):
    """A part of storage."""

    type: t.Type
    position: Position

    def then(self, step: Step) -> Cell:
        container, slot, part = self.type, self.position.slot, part_type(self.type, step)
        if isinstance(container, t.Struct):
            member = layout.members_of(container)[step]
            return Cell(part, Position(slot + member.slot, member.offset))
        if isinstance(container, t.Mapping):
            return Cell(part, Position(_hash(_key_bytes(container.key, step) + _word(slot)), 0))
        assert isinstance(container, t.Array)
        if step == LENGTH:
            return Cell(part, self.position)
        first = _hash(_word(slot)) if container.length is None else slot
        row, column = divmod(step, layout.items_in_a_slot(part))
        return Cell(part, Position(first + row * layout.slots_of(part), column * layout.size_of(part)))

    def words(self, tagged: dict[str, Any]) -> Iterator[tuple[int, int]]:
        """Each slot that a witness's value has a share in, with the bits that it sets there."""
        type_, (slot, offset) = t.plain(self.type), self.position
        if isinstance(type_, t.Function):
            raise CannotStage("it reads a function from storage")
        if isinstance(type_, t.Bytes):
            yield from _text_words(slot, bytes.fromhex(tagged["hex"]))
        elif isinstance(type_, t.Struct):
            for name, member in tagged["members"].items():
                yield from self.then(name).words(member)
        elif isinstance(type_, t.Array):
            if type_.length is None:
                yield slot % _SLOTS, int(tagged["length"])
            for index, item in enumerate(tagged["items"]):
                yield from self.then(index).words(item)
        elif not isinstance(type_, t.Mapping):
            yield slot % _SLOTS, int(tagged["value"]) % 256 ** layout.size_of(type_) << 8 * offset


def _word(number: int) -> bytes:
    return (number % _SLOTS).to_bytes(32)


def _hash(data: bytes) -> int:
    return digest_of("keccak256", data)


def _key_bytes(type_: t.Type, key: int) -> bytes:
    """A `string` or `bytes` key is held as a 1 and then its bytes."""
    if isinstance(type_, t.Bytes):
        return key.to_bytes(-(-key.bit_length() // 8))[1:]
    return _word(abi.to_word(type_, key))


def _text_words(slot: int, data: bytes) -> Iterator[tuple[int, int]]:
    if len(data) < 32:
        yield slot % _SLOTS, int.from_bytes(data.ljust(32, b"\0")) + 2 * len(data)
        return
    yield slot % _SLOTS, 2 * len(data) + 1
    first = _hash(_word(slot))
    for start in range(0, len(data), 32):
        yield (first + start // 32) % _SLOTS, int.from_bytes(data[start : start + 32].ljust(32, b"\0"))
