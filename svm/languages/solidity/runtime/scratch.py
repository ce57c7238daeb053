"""Memory as one assembly block sees it: what the block writes itself, and arrays whose address it has."""

from __future__ import annotations

from typing import NamedTuple

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import abi, addressed, world
from svm.languages.solidity.runtime.allocation import MOST_IN_USE
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, part_of, word
from svm.languages.solidity.runtime.contents import (
    LENGTH,
    Content,
    Input,
    Settle,
    Step,
    Window,
    Zero,
    part_type,
)
from svm.languages.solidity.semantics import types as t
from svm.machine.ideals import note_guess
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, or_
from svm.terms.term import INT, Term, Value

_FREE_POINTER, _ZERO_WORD, _HEAP = 0x40, 0x60, 0x80
_FREE = 2**80
"""Where our positions for the memory past the free pointer start. No real address is so high."""
_LONGEST = 4096


class _Write(NamedTuple):
    start: int
    data: Content


class _Block(NamedTuple):
    pointer: Value = None
    """The free pointer at the block's start, once it matters."""
    writes: tuple[_Write, ...] = ()
    """Newest first."""
    has_spoilt_the_heap: bool = False
    arrays: tuple[tuple[Value, Value], ...] = ()
    """Where each array starts and stops that the block has built for Solidity."""


class _OfTwoTypes(Content):
    """An array that two variables see with different types. A new item might not fit both."""

    def __init__(self, items: Content) -> None:
        super().__init__(items.type)
        self._items = items

    def get(self, step: Step, settle: Settle = None) -> Value:
        return self._items.get(step, settle)

    def set(self, step: Step, value: Value) -> Content:
        raise Unsupported("writing to an array that assembly has given another type is not modelled")


_BLOCK: Slot[_Block] = slot("assembly memory", _Block())


def start_block(svm: SVM) -> None:
    """Forgets assembly's memory, since Solidity's own code uses the same memory between blocks."""
    if svm.get(_BLOCK) != _Block():
        svm.set(_BLOCK, _Block())


def save(svm: SVM) -> _Block:
    """A callee has a memory of its own."""
    return svm.get(_BLOCK)


def restore(svm: SVM, block: _Block) -> None:
    svm.set(_BLOCK, block)


def end_block(svm: SVM) -> None:
    """Solidity goes on, so its own memory must be in order."""
    block = svm.get(_BLOCK)
    if block.has_spoilt_the_heap:
        raise Unsupported("assembly writes over Solidity's own memory, and then goes on")
    if any(write.start < _HEAP and _may_pass(svm, write, _FREE_POINTER) for write in block.writes):
        moved = z.sub(load(svm, _FREE_POINTER), _pointer(svm))
        if not svm.decide(z.ge(moved, 0), "check") or svm.known(load(svm, _ZERO_WORD)) != 0:
            raise Unsupported("assembly leaves the free memory pointer or the zero word out of order")


def array_at(type_: t.Array, svm: SVM, address: Value, unchanged: Value) -> Value:
    """The array at the address that the block has put into a variable, if it has."""
    if address is None:
        return unchanged
    if found := addressed.locate(svm, address):
        if found[1] != -32 or not _reads_alike(svm, svm.load(found[0]), type_.element):
            raise Unsupported("assembly gives an array a part of another, or another type")
        if part_type(svm.load(found[0]).type, 0) != type_.element:
            svm.store(found[0], _OfTwoTypes(svm.load(found[0])))
        return found[0]
    length = load(svm, address)
    size = length if isinstance(type_, t.Bytes) else z.mul(length, 32)
    start, stop, block = address, z.add(z.add(address, 32), size), svm.get(_BLOCK)
    is_apart = and_(*(or_(z.le(stop, first), z.le(last, start)) for first, last in block.arrays))
    is_own = _position(svm, address) >= _FREE and and_(is_apart, z.le(stop, load(svm, _FREE_POINTER)))
    if svm.known(address) != _ZERO_WORD and not svm.decide(is_own, "check"):
        raise Unsupported("assembly builds an array in memory that it has not set aside for it alone")
    svm.set(_BLOCK, svm.get(_BLOCK)._replace(arrays=(*block.arrays, (start, stop))))
    data = read(svm, z.add(address, 32), size)
    if isinstance(type_, t.Bytes):
        return svm.allocate(type_, data)
    array = Zero(type_).set(LENGTH, svm.pin(length))
    for index in range(svm.pin(length)):
        array = array.set(index, abi.from_word(type_.element, word(data, 32 * index, 32, svm.known)))
    return svm.allocate(type_, array)


def _reads_alike(svm: SVM, array: Content, element: t.Type) -> bool:
    """Whether the items are the same numbers in the other type, as those of a set of addresses are."""
    own = part_type(array.type, 0)
    if own == element:
        return True
    if own not in (t.BYTES32, t.UINT) or element not in (t.BYTES32, t.UINT, t.ADDRESS):
        return False
    if element != t.ADDRESS:
        return True
    size = svm.known(array.length())
    items = (array.get(index, svm.known) for index in range(size)) if type(size) is int else None
    return items is not None and svm.decide(and_(*(z.le(item, t.ADDRESS.high) for item in items)), "check")


def _may_pass(svm: SVM, write: _Write, edge: int) -> bool:
    return svm.known(z.le(z.add(write.start, write.data.length()), edge)) is not True


def _pointer(svm: SVM) -> Value:
    block = svm.get(_BLOCK)
    if block.pointer is not None:
        return block.pointer
    pointer = svm.fresh("mload(0x40)", INT, _HEAP, MOST_IN_USE)
    note_guess(svm, pointer.op.name, "the free memory pointer is unknown")
    svm.set(_BLOCK, block._replace(pointer=pointer))
    return pointer


def _position(svm: SVM, address: Value) -> int:
    block, address = svm.get(_BLOCK), svm.known(address)
    if type(address) is int and address < _FREE:
        return address
    if block.pointer is not None and type(offset := z.sub(address, block.pointer)) is int and offset >= 0:
        _require_heap(svm)
        return _FREE + offset
    raise Unsupported("assembly may use only fixed addresses, and fixed offsets from the free memory pointer")


def _require_heap(svm: SVM) -> None:
    if svm.get(_BLOCK).has_spoilt_the_heap:
        raise Unsupported("assembly uses Solidity's own memory after it has written over it")


def require_affordable(svm: SVM, address: Value, size: Value) -> None:
    """Gas is not counted, but a fixed stretch so far out is sure to use it up."""
    numbers = [each for each in map(svm.known, (address, size)) if type(each) is int]
    if svm.known(size) != 0 and sum(numbers) > MOST_IN_USE:
        raise Unsupported("assembly uses more memory than any block has the gas for")


def write(svm: SVM, address: Value, data: Content) -> None:
    if svm.known(data.length()) == 0:
        return
    if found := addressed.locate(svm, address):
        _require_heap(svm)
        addressed.write(svm, *found, data)
        return
    require_affordable(svm, address, data.length())
    new = _Write(_position(svm, address), data)
    block = svm.get(_BLOCK)
    spoils = block.has_spoilt_the_heap or (new.start < _FREE and _may_pass(svm, new, _HEAP))
    svm.set(_BLOCK, block._replace(writes=(new, *block.writes), has_spoilt_the_heap=spoils))


def store(size: int, svm: SVM, address: Value, value: Value) -> None:
    if found := addressed.locate(svm, address):
        _require_heap(svm)
        addressed.store(svm, *found, size, value)
    else:
        write(svm, address, Joined([Piece(size, value if size == 32 else z.mod(value, 256))]))


def load(svm: SVM, address: Value) -> Value:
    if found := addressed.locate(svm, address):
        _require_heap(svm)
        return addressed.load(svm, *found)
    return word(read(svm, address, 32), 0, 32, svm.known)


def read(svm: SVM, address: Value, size: Value) -> Content:
    if svm.known(size) == 0:
        return Joined([])
    require_affordable(svm, address, size)
    if found := addressed.locate(svm, address):
        _require_heap(svm)
        return addressed.read(svm, *found, size)
    pieces = _pieces(svm, _position(svm, address), size, svm.get(_BLOCK).writes)
    # Bytes that were only copied keep what is known of their meaning.
    is_whole = len(pieces) == 1 and isinstance(pieces[0].source, Content)
    return pieces[0].source if is_whole else Joined(pieces)


def _pieces(svm: SVM, start: int, size: Value, writes: tuple[_Write, ...]) -> list[Piece]:
    """A stretch of memory after these writes. Each covers a part of it, and older ones show at its sides."""
    if svm.known(size) == 0:
        return []
    if not writes:
        return [_untouched(svm, start, size)]
    (first, data), older = writes[0], writes[1:]
    stop, last = z.add(start, size), z.add(first, data.length())
    is_apart = (first < _FREE) != (start < _FREE)
    if is_apart or svm.decide(z.le(stop, first), "check") or svm.decide(z.le(last, start), "check"):
        return _pieces(svm, start, size, older)
    begin = max(start, first)
    is_covered = svm.decide(z.le(stop, last), "check")
    end = stop if is_covered else svm.known(last)
    if type(end) is Term and not is_covered:
        raise Unsupported("assembly reads past a stretch of memory whose size is unknown")
    count = z.sub(end, begin)
    after = [] if is_covered else _pieces(svm, end, z.sub(stop, end), older)
    return [*_pieces(svm, start, begin - start, older), _piece(svm, data, begin - first, count), *after]


def _piece(svm: SVM, data: Content, start: int, size: Value) -> Piece:
    part = part_of(data, start, size)
    if isinstance(part, Window) and type(size) is int and size <= _LONGEST:
        return Piece(size, word(data, start, size, svm.known))
    return Piece(size, part)


def _untouched(svm: SVM, start: int, size: Value) -> Piece:
    size = svm.known(size)
    if type(size) is Term or start < _FREE_POINTER or start + size > _HEAP:
        reason = "assembly reads memory that the same block did not write"
        name = world.guessed_name(svm, "memory", reason)
        return Piece(size, Window(Input(t.BYTES, name, ()), 0, size))
    reserved = Joined([Piece(32, _pointer(svm) if start < _ZERO_WORD else 0), Piece(32, 0)])
    return Piece(size, word(reserved, start - _FREE_POINTER, size))
