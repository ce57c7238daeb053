"""`abi.encode`, `abi.encodePacked` and `abi.decode`."""

from __future__ import annotations

from collections.abc import Sequence

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import allocation
from svm.languages.solidity.runtime.arithmetic import between, byte_of, resize_bytes
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, word
from svm.languages.solidity.runtime.contents import LENGTH, Content, Settle, Step, Window, Zero
from svm.languages.solidity.runtime.objects import detached, in_memory
from svm.languages.solidity.runtime.reverts import Reverted, revert_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.term import Term, Value

_MOST_ITEMS = 4096


def to_word(type_: t.Type, value: Value) -> Value:
    """A value as the 256 bits that the EVM holds."""
    match t.plain(type_):
        case t.Bool():
            return z.from_bool(value)
        case t.FixedBytes(width):
            return resize_bytes(value, width, 256)
        case t.Word(signed=signed):
            return bits.wrap(value, 256, False) if signed else value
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
    raise Unsupported(f"the raw form of a `{type_}` is not modelled")


class _Words(Content):
    """The encoded items of an array whose length is unknown."""

    def __init__(self, array: Content, element: t.Type) -> None:
        super().__init__(t.BYTES)
        self._array, self._element = array, element

    def get(self, step: Step, settle: Settle = None) -> Value:
        if type(step) is str:
            return z.mul(self._array.length(), 32)
        item = self._array.get(z.floordiv(step, 32), settle)
        return byte_of(to_word(self._element, item), 32, z.mod(step, 32))


def _is_dynamic(type_: t.Type) -> bool:
    if isinstance(type_, t.Array):
        return type_.length is None or _is_dynamic(type_.element)
    return isinstance(type_, t.Struct) and any(map(_is_dynamic, type_.members.values()))


def _size(pieces: list[Piece]) -> Value:
    return z.weighted_sum((1, piece.size) for piece in pieces)


def _encode_all(svm: SVM, types: Sequence[t.Type], values: Sequence[Value]) -> list[Piece]:
    parts = [
        (_is_dynamic(type_), _encode(svm, type_, value)) for type_, value in zip(types, values, strict=True)
    ]
    offset = sum(32 if is_dynamic else _size(pieces) for is_dynamic, pieces in parts)
    head: list[Piece] = []
    tail: list[Piece] = []
    for is_dynamic, pieces in parts:
        if is_dynamic:
            head.append(Piece(32, z.add(offset, _size(tail))))
            tail += pieces
        else:
            head += pieces
    return head + tail


def _encode(svm: SVM, type_: t.Type, value: Value) -> list[Piece]:
    if isinstance(type_, t.Struct):
        return _encode_all(svm, list(type_.members.values()), [value.get(name) for name in type_.members])
    if not isinstance(type_, t.Array):
        return [Piece(32, to_word(type_, value))]
    size = svm.known(value.length())
    if isinstance(type_, t.Bytes):
        return [Piece(32, size), Piece(size, value), Piece(z.mod(z.neg(size), 32), 0)]
    return ([Piece(32, size)] if type_.length is None else []) + _encode_items(svm, type_.element, value)


def _encode_items(svm: SVM, element: t.Type, array: Content) -> list[Piece]:
    size = svm.known(array.length())
    if type(size) is Term and not isinstance(element, t.Reference):
        return [Piece(z.mul(size, 32), _Words(array, element))]
    size = svm.pin(size)
    if size > _MOST_ITEMS:
        raise Unsupported(f"encoding an array of more than {_MOST_ITEMS} items is not modelled")
    return _encode_all(svm, [element] * size, [array.get(index) for index in range(size)])


def encode(types: Sequence[t.Type], svm: SVM, *values: Value) -> Value:
    return in_memory(svm, Joined(_encode_all(svm, types, [detached(svm, value) for value in values])))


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


def decode(types: Sequence[t.Type], svm: SVM, handle: Value) -> Value:
    data = detached(svm, handle)
    revert_unless(svm, z.ge(data.length(), sum(map(_head_size, types))))
    values = [in_memory(svm, value) for value in _decode_all(svm, types, data, 0)]
    return values[0] if len(values) == 1 else tuple(values)


def _head_size(type_: t.Type) -> int:
    if _is_dynamic(type_) or not isinstance(type_, t.Reference):
        return 32
    return sum(map(_head_size, _parts(type_).values()))


def _parts(type_: t.Type) -> dict[Step, t.Type]:
    if isinstance(type_, t.Struct):
        return dict(type_.members)
    assert isinstance(type_, t.Array) and type_.length is not None
    return dict.fromkeys(range(type_.length), type_.element)


def _decode_all(svm: SVM, types: Sequence[t.Type], data: Content, start: Value) -> list[Value]:
    values = []
    for type_ in types:
        values.append(_decode(svm, type_, data, start))
        start = z.add(start, _head_size(type_))
    return values


def _decode(svm: SVM, type_: t.Type, data: Content, start: Value) -> Value:
    if isinstance(type_, t.Bytes):
        return _decode_bytes(svm, data, word(data, start, 32, svm.known))
    if isinstance(type_, t.Array) and type_.length is None and not _is_dynamic(type_.element):
        return _decode_items(svm, type_, data, word(data, start, 32, svm.known))
    if _is_dynamic(type_):
        raise Unsupported(f"decoding a `{type_}` is not modelled")
    if isinstance(type_, t.Reference):
        content: Content = Zero(type_)
        parts = _parts(type_)
        for step, value in zip(parts, _decode_all(svm, list(parts.values()), data, start), strict=True):
            content = content.set(step, value)
        return content
    raw, plain = word(data, start, 32, svm.known), t.plain(type_)
    if isinstance(plain, t.Word) and not isinstance(plain, t.FixedBytes):
        value = bits.wrap(raw, 256, True) if plain.signed else raw
        revert_unless(svm, between(value, plain.low, plain.high))
        return value
    value = from_word(type_, raw)
    revert_unless(svm, z.eq(to_word(type_, value), raw))
    return value


def _decode_items(svm: SVM, type_: t.Array, data: Content, offset: Value) -> Content:
    start, stride = z.add(offset, 32), _head_size(type_.element)
    count = svm.pin(_decode_length(svm, type_, data, offset, stride))
    if count > _MOST_ITEMS:
        raise Unsupported(f"decoding an array of more than {_MOST_ITEMS} items is not modelled")
    content = Zero(type_).set(LENGTH, count)
    for index in range(count):
        content = content.set(index, _decode(svm, type_.element, data, z.add(start, index * stride)))
    return content


def _decode_bytes(svm: SVM, data: Content, offset: Value) -> Content:
    return Window(data, z.add(offset, 32), _decode_length(svm, t.BYTES, data, offset, 1))


def _decode_length(svm: SVM, type_: t.Array, data: Content, offset: Value, stride: int) -> Value:
    """The length at `offset`. solc allocates the array before it checks that the data holds its items."""
    start = z.add(offset, 32)
    revert_unless(svm, z.le(start, data.length()))
    size = word(data, offset, 32, svm.known)
    allocation.panic_if_too_long(type_, svm, size)
    if not svm.decide(z.le(z.add(start, z.mul(size, stride)), data.length()), "check"):
        allocation.doubt_if_nearly_too_long(type_, svm, size)
        raise Throw(Reverted())
    return size
