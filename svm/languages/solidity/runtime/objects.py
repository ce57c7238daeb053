"""Structs, arrays and mappings. A *handle* is a `Ref` into memory or calldata, or a storage `Place`."""

from __future__ import annotations

from typing import TypeAlias

from svm.languages.solidity.runtime import pointers
from svm.languages.solidity.runtime.arithmetic import resize_bytes
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, part_of, word
from svm.languages.solidity.runtime.contents import (
    LENGTH,
    MAX_LENGTH,
    Content,
    Retyped,
    Step,
    Zero,
    snapshot,
    zero,
)
from svm.languages.solidity.runtime.reverts import (
    BAD_INDEX,
    EMPTY_POP,
    TOO_MUCH_MEMORY,
    panic_unless,
    revert_unless,
)
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, ite
from svm.terms.references import Ref
from svm.terms.term import Value

Handle: TypeAlias = Ref | Place


def in_memory(svm: SVM, value: Value) -> Value:
    """A content as a new memory object; any other value as it is."""
    return svm.allocate(value.type, value) if isinstance(value, Content) else value


def detached(svm: SVM, value: Value) -> Value:
    """The content behind a handle; any other value as it is."""
    return pointers.read(svm, value) if type(value) is Place else snapshot(svm.memory, value)


def copy(svm: SVM, value: Value) -> Value:
    return in_memory(svm, detached(svm, value))


def default(type_: t.Type, svm: SVM) -> Value:
    return in_memory(svm, zero(type_))


def build(type_: t.Type, svm: SVM, *parts: Value) -> Value:
    """A struct from its members, or an array from its items."""
    content: Content = Zero(type_)
    steps = type_.members if isinstance(type_, t.Struct) else range(len(parts))
    for step, part in zip(steps, parts, strict=True):
        content = content.set(step, part)
    return in_memory(svm, content)


def allocate_array(type_: t.Array, svm: SVM, size: Value) -> Value:
    panic_unless(svm, z.le(size, MAX_LENGTH), TOO_MUCH_MEMORY)
    return in_memory(svm, Zero(type_).set(LENGTH, size))


def load(type_: t.Type, svm: SVM, handle: Handle, step: Step) -> Value:
    """A part of type `type_`."""
    is_reference = isinstance(type_, t.Reference)
    if isinstance(handle, Place):
        return handle.then(step) if is_reference else pointers.read(svm, handle.then(step))
    content = svm.load(handle)
    if not is_reference:
        return content.get(step, svm.known)
    # Objects have identity, so the path must settle which one an index means.
    part = next(part for guard, part in content.cases(step, svm.known) if svm.decide(guard))
    if isinstance(part, Content):
        part = in_memory(svm, part)
        svm.store(handle, content.set(step, part))
    return part


def store(svm: SVM, handle: Handle, step: Step, value: Value) -> None:
    if isinstance(handle, Place):
        assign(svm, handle.then(step), value)
    else:
        svm.store(handle, svm.load(handle).set(step, value))


def assign(svm: SVM, place: Place, value: Value) -> None:
    """Writes to storage, which always copies."""
    value = detached(svm, value)
    pointers.write(svm, place, _converted(value, place.types()[-1]) if isinstance(value, Content) else value)


def _converted(content: Content, target: t.Type) -> Content:
    source = content.type
    if isinstance(target, t.Bytes) or not (isinstance(source, t.Array) and isinstance(target, t.Array)):
        return content
    if (source.element, source.length) == (target.element, target.length):
        return content
    given, wanted = source.element, target.element

    def convert(item: Value) -> Value:
        if isinstance(given, t.FixedBytes) and isinstance(wanted, t.FixedBytes):
            return resize_bytes(item, given.bits, wanted.bits)
        return _converted(item, wanted) if isinstance(item, Content) else item

    return Retyped(target, content, convert)


def length(type_: t.Array, svm: SVM, handle: Handle) -> Value:
    return load(t.UINT, svm, handle, LENGTH) if type_.length is None else type_.length


def checked_index(type_: t.Array, svm: SVM, handle: Handle, index: Value) -> Value:
    panic_unless(svm, z.lt(index, length(type_, svm, handle)), BAD_INDEX)
    return svm.known(index)


def push(svm: SVM, array: Place, value: Value) -> None:
    value = detached(svm, value)
    assign(svm, array.then(pointers.lengthen(svm, array, is_overwritten=True)), value)


def pop(svm: SVM, array: Place) -> None:
    size = pointers.read(svm, array.then(LENGTH))
    panic_unless(svm, z.gt(size, 0), EMPTY_POP)
    pointers.shorten(svm, array, z.sub(size, 1))


def slice_of(svm: SVM, handle: Handle, start: Value, stop: Value) -> Value:
    whole = detached(svm, handle)
    revert_unless(svm, and_(z.le(start, stop), z.le(stop, whole.length())))
    return in_memory(svm, part_of(whole, start, z.sub(stop, start)))


def leading_bytes(type_: t.FixedBytes, svm: SVM, handle: Handle) -> Value:
    """`bytesN(data)`: the first bytes, padded with zeros."""
    content, size = detached(svm, handle), type_.bits // 8
    have = content.length()
    if svm.known(z.ge(have, size)) is True:
        return word(content, 0, size, svm.known)
    pieces = (Piece(1, ite(svm.known(z.lt(k, have)), content.get(k, svm.known), 0)) for k in range(size))
    return word(Joined(pieces), 0, size)
