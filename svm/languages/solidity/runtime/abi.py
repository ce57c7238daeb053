"""The ABI's encodings of values as bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import allocation
from svm.languages.solidity.runtime.arithmetic import between, resize_bytes
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, Wordwise, part_of, word
from svm.languages.solidity.runtime.contents import LENGTH, Content, Settle, Step, Zero
from svm.languages.solidity.runtime.objects import detached, in_memory
from svm.languages.solidity.runtime.reverts import Reverted, revert_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.term import Term, Value

_MOST_ITEMS = 4096


class Knowledge(Protocol):
    """What an encoding needs to know of lengths. An `SVM` has it."""

    def known(self, value: Value) -> Value: ...

    def pin(self, value: Value) -> Value: ...


def to_word(type_: t.Type, value: Value) -> Value:
    """A value as the 256 bits that the EVM holds."""
    match t.plain(type_):
        case t.Bool():
            return z.from_bool(value)
        case t.FixedBytes(width):
            return resize_bytes(value, width, 256)
        case t.Word(signed=signed):
            return bits.wrap(value, 256, False) if signed else value
        case t.Function(is_external=True):
            return bits.shl(value, 64)
    raise Unsupported(f"the raw form of a `{type_}` is not modelled")


def from_word(type_: t.Type, raw: Value) -> Value:
    """The value in 256 bits, of which those that the type does not use are ignored."""
    match t.plain(type_):
        case t.Bool():
            return z.ne(raw, 0)
        case t.FixedBytes(width):
            return resize_bytes(raw, 256, width)
        case t.Word(width, signed=signed):
            return bits.wrap(raw, width, signed)
        case t.Function(is_external=True):
            return bits.shr(raw, 64)
    raise Unsupported(f"the raw form of a `{type_}` is not modelled")


class Words(Wordwise):
    """The encoded items of an array whose length is unknown."""

    def __init__(self, array: Content, element: t.Type) -> None:
        super().__init__(t.BYTES)
        self.array, self.element = array, element

    def size(self) -> Value:
        return z.mul(self.array.length(), 32)

    def word(self, index: Value, settle: Settle) -> Value:
        return to_word(self.element, self.array.get(index, settle))


def is_dynamic(type_: t.Type) -> bool:
    if isinstance(type_, t.Array):
        return type_.length is None or is_dynamic(type_.element)
    return isinstance(type_, t.Struct) and any(map(is_dynamic, type_.members.values()))


def _size(pieces: list[Piece]) -> Value:
    return z.weighted_sum((1, piece.size) for piece in pieces)


def encode_all(svm: Knowledge, types: Sequence[t.Type], values: Sequence[Value]) -> list[Piece]:
    parts = [
        (is_dynamic(type_), _encode(svm, type_, value)) for type_, value in zip(types, values, strict=True)
    ]
    offset = sum(32 if is_tail else _size(pieces) for is_tail, pieces in parts)
    head: list[Piece] = []
    tail: list[Piece] = []
    for is_tail, pieces in parts:
        if is_tail:
            head.append(Piece(32, z.add(offset, _size(tail))))
            tail += pieces
        else:
            head += pieces
    return head + tail


def _encode(svm: Knowledge, type_: t.Type, value: Value) -> list[Piece]:
    if isinstance(type_, t.Struct):
        return encode_all(svm, list(type_.members.values()), [value.get(name) for name in type_.members])
    if not isinstance(type_, t.Array):
        return [Piece(32, to_word(type_, value))]
    size = svm.known(value.length())
    if isinstance(type_, t.Bytes):
        return [Piece(32, size), Piece(size, value), Piece(z.mod(z.neg(size), 32), 0)]
    return ([Piece(32, size)] if type_.length is None else []) + _encode_items(svm, type_.element, value)


def _encode_items(svm: Knowledge, element: t.Type, array: Content) -> list[Piece]:
    size = svm.known(array.length())
    if type(size) is Term and not isinstance(element, t.Reference):
        return [Piece(z.mul(size, 32), Words(array, element))]
    size = svm.pin(size)
    if size > _MOST_ITEMS:
        raise Unsupported(f"encoding an array of more than {_MOST_ITEMS} items is not modelled")
    return encode_all(svm, [element] * size, [array.get(index) for index in range(size)])


def encode_packed(types: Sequence[t.Type], svm: SVM, *values: Value) -> Value:
    pieces = []
    for type_, handle in zip(map(t.plain, types), values, strict=True):
        value = detached(svm, handle)
        if isinstance(type_, t.Bytes):
            pieces.append(Piece(svm.known(value.length()), value))
        elif isinstance(type_, t.Array):
            pieces += _encode_items(svm, type_.element, value)
        elif isinstance(type_, t.Word):
            pieces.append(
                Piece(type_.bits // 8, bits.wrap(value, type_.bits, False) if type_.signed else value)
            )
        else:
            pieces.append(Piece(1, to_word(type_, value)))
    return in_memory(svm, Joined(pieces))


def decode(svm: SVM, types: Sequence[t.Type], data: Content, base: Value = 0) -> list[Value]:
    """The values of a tuple that starts at `base`, from which the offsets in it count."""
    revert_unless(svm, z.ge(data.length(), z.add(base, sum(map(_head_size, types)))))
    values, start = [], base
    for type_ in types:
        if is_dynamic(type_):
            values.append(_decode(svm, type_, data, _tail(svm, data, base, start)))
        else:
            values.append(_decode(svm, type_, data, start))
        start = z.add(start, _head_size(type_))
    return values


def _tail(svm: SVM, data: Content, base: Value, head: Value) -> Value:
    """Where a dynamic value starts. Each has a word at least."""
    start = z.add(base, word(data, head, 32, svm.known))
    revert_unless(svm, z.le(z.add(start, 32), data.length()))
    return svm.known(start)


def _head_size(type_: t.Type) -> int:
    if is_dynamic(type_) or not isinstance(type_, t.Reference):
        return 32
    return sum(map(_head_size, _parts(type_).values()))


def _parts(type_: t.Type) -> dict[Step, t.Type]:
    if isinstance(type_, t.Struct):
        return dict(type_.members)
    assert isinstance(type_, t.Array) and type_.length is not None
    return dict.fromkeys(range(type_.length), type_.element)


def _decode(svm: SVM, type_: t.Type, data: Content, start: Value) -> Value:
    if isinstance(type_, t.Bytes):
        return part_of(data, z.add(start, 32), _decode_length(svm, t.BYTES, data, start, 1))
    if isinstance(type_, t.Array) and type_.length is None:
        count = svm.pin(_decode_length(svm, type_, data, start, _head_size(type_.element)))
        if count > _MOST_ITEMS:
            raise Unsupported(f"decoding an array of more than {_MOST_ITEMS} items is not modelled")
        items = dict.fromkeys(range(count), type_.element)
        return _filled(svm, Zero(type_).set(LENGTH, count), items, data, z.add(start, 32))
    if isinstance(type_, t.Reference):
        return _filled(svm, Zero(type_), _parts(type_), data, start)
    raw, plain = word(data, start, 32, svm.known), t.plain(type_)
    if isinstance(plain, t.Word) and not isinstance(plain, t.FixedBytes):
        value = bits.wrap(raw, 256, True) if plain.signed else raw
        revert_unless(svm, between(value, plain.low, plain.high))
        return value
    value = from_word(type_, raw)
    revert_unless(svm, z.eq(to_word(type_, value), raw))
    return value


def _filled(svm: SVM, content: Content, parts: dict[Step, t.Type], data: Content, start: Value) -> Content:
    for step, value in zip(parts, decode(svm, list(parts.values()), data, start), strict=True):
        content = content.set(step, value)
    return content


def _decode_length(svm: SVM, type_: t.Array, data: Content, offset: Value, stride: int) -> Value:
    """The length at `offset`. solc allocates the array before it checks that the data holds its items."""
    start = z.add(offset, 32)
    size = word(data, offset, 32, svm.known)
    allocation.panic_if_too_long(type_, svm, size)
    if not svm.decide(z.le(z.add(start, z.mul(size, stride)), data.length()), "check"):
        allocation.doubt_if_nearly_too_long(type_, svm, size)
        raise Throw(Reverted())
    return size
