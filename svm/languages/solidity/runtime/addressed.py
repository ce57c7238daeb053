"""Memory arrays that assembly reaches by address: a length word, then bytes or one word an item."""

from __future__ import annotations

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import abi
from svm.languages.solidity.runtime.arithmetic import byte_of
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, part_of, word
from svm.languages.solidity.runtime.contents import LENGTH, MAX_LENGTH, Content
from svm.languages.solidity.semantics import types as t
from svm.machine.ideals import note_guess
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_
from svm.terms.references import Ref
from svm.terms.term import INT, Term, Value, atoms_of

_ADDRESSES: Slot[dict[Ref, Term]] = slot("addresses of arrays", {})
_OUTSIDE = "assembly reaches outside an array in memory"


def address_of(svm: SVM, reference: Ref) -> Value:
    addresses = svm.get(_ADDRESSES)
    if reference not in addresses:
        note_guess(svm, "memory address#", "an array's address in memory is unknown")
        addresses = {**addresses, reference: svm.fresh("memory address", INT, 0x80, MAX_LENGTH)}
        svm.set(_ADDRESSES, addresses)
    return addresses[reference]


def locate(svm: SVM, address: Value) -> tuple[Ref, Value] | None:
    """The array that an address was computed from, and the offset from its first item."""
    atoms = atoms_of(address) if type(address) is Term else ()
    found = [
        (array, z.sub(address, z.add(base, 32)))
        for array, base in svm.get(_ADDRESSES).items()
        if base in atoms
    ]
    return found[0] if len(found) == 1 else None


def _require_inside(svm: SVM, content: Content, start: Value, size: int) -> None:
    scale = 1 if isinstance(content.type, t.Bytes) else 32
    inside = and_(z.ge(start, 0), z.le(z.add(start, size), z.mul(content.length(), scale)))
    if (
        not svm.decide(inside, "check")
        or not svm.decide(z.eq(z.mod(start, scale), 0), "check")
        or size < scale
    ):
        raise Unsupported(_OUTSIDE)


def load(svm: SVM, array: Ref, offset: Value) -> Value:
    content = svm.load(array)
    if offset == -32:
        return content.length()
    if isinstance(content.type, t.Bytes):
        # A word may run past the end. Those bytes are no part of the content, so they are unknown.
        _require_inside(svm, content, offset, 1)
        if svm.decide(z.le(z.add(offset, 32), content.length()), "check"):
            return word(content, offset, 32, svm.known)
        size = svm.pin(z.sub(content.length(), offset))
        rest = 256 ** (32 - size)
        note_guess(svm, "padding#", "the bytes after an array in memory are unknown")
        return z.add(
            z.mul(word(content, offset, size, svm.known), rest), svm.fresh("padding", INT, 0, rest - 1)
        )
    _require_inside(svm, content, offset, 32)
    return abi.to_word(content.type.element, content.get(z.floordiv(offset, 32), svm.known))


def read(svm: SVM, array: Ref, offset: Value, size: Value) -> Content:
    content = svm.load(array)
    data = content if isinstance(content.type, t.Bytes) else abi.Words(content, content.type.element)
    if not svm.decide(and_(z.ge(offset, 0), z.le(z.add(offset, size), data.length())), "check"):
        raise Unsupported(_OUTSIDE)
    return part_of(data, offset, size)


def write(svm: SVM, array: Ref, offset: Value, data: Content) -> None:
    content, stop = svm.load(array), z.add(offset, data.length())
    if not isinstance(content.type, t.Bytes):
        raise Unsupported("copying bytes into an array of words is not modelled")
    parts = read(svm, array, 0, offset), data, read(svm, array, stop, z.sub(content.length(), stop))
    if not svm.decide(z.le(stop, content.length()), "check"):
        raise Unsupported(_OUTSIDE)
    svm.store(array, Joined(Piece(part.length(), part) for part in parts))


def store(svm: SVM, array: Ref, offset: Value, size: int, value: Value) -> None:
    content = svm.load(array)
    if offset == -32 and size == 32:
        if not svm.decide(z.le(value, content.length()), "check"):
            raise Unsupported(_OUTSIDE)
        content = content.set(LENGTH, value)
    elif isinstance(content.type, t.Bytes):
        _require_inside(svm, content, offset, size)
        for position in range(size):
            content = content.set(z.add(offset, position), byte_of(value, 32, 32 - size + position))
    else:
        _require_inside(svm, content, offset, size)
        content = content.set(z.floordiv(offset, 32), abi.from_word(content.type.element, value))
    svm.store(array, content)
