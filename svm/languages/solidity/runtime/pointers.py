"""Reads and writes through storage pointers, which *dangle* once their array has become too short.

Storage past the end of an array is zero at entry, and solc zeroes what it removes. So `push()` writes
nothing, and the new item holds whatever a dangling pointer has put there. A content tree has no meaning past
the end of an array, so such an item is zeroed when it is first used, and is then remembered as a *stray*.
"""

from __future__ import annotations

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.contents import LENGTH, Content, Retyped, Step, Zero, part_type, zero
from svm.languages.solidity.runtime.storage import SHRUNK, STRAYS, Place
from svm.languages.solidity.semantics import types as t
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_
from svm.terms.references import equal
from svm.terms.term import Value


def read(svm: SVM, place: Place) -> Value:
    _adopt_strays(svm, place)
    return storage.read(svm, place)


def write(svm: SVM, place: Place, value: Value) -> None:
    _adopt_strays(svm, place)
    if isinstance(value, Content):
        _before_replacing(svm, place)
        _note_shrinking(svm, place)
    storage.write(svm, place, value)


def clear(svm: SVM, place: Place) -> None:
    """`delete`, which cannot reach into mappings."""
    write(svm, place, _cleared(svm, place))


def lengthen(svm: SVM, array: Place, is_overwritten: bool = False) -> Value:
    """Adds an item, and gives its index. One that is about to be overwritten need not be zeroed."""
    index = read(svm, array.then(LENGTH))
    storage.write(svm, array.then(LENGTH), z.add(index, 1))
    item = array.then(index)
    if stray := _stray_at(svm, item):
        svm.set(STRAYS, tuple(other for other in svm.get(STRAYS) if other is not stray))
    elif not is_overwritten:
        _zero(svm, item)
    return index


def shorten(svm: SVM, array: Place, size: Value) -> None:
    """Removes the item at `size`, which is the last."""
    clear(svm, array.then(size))
    _note_shrinking(svm, array)
    storage.write(svm, array.then(LENGTH), size)


def grow(svm: SVM, array: Place, size: Value) -> None:
    """Sets the length as assembly does, without a look at the items."""
    if not svm.decide(z.ge(size, read(svm, array.then(LENGTH))), "check"):
        raise Unsupported("shortening an array by writing to its slot is not modelled")
    type_, content = array.types()[-1], read(svm, array)
    assert isinstance(type_, t.Array)
    _before_replacing(svm, array)
    if not _holds_mapping(type_):
        content = Retyped(type_, content, lambda item: item)
    elif not isinstance(array.root.initial, Zero):
        raise Unsupported("lengthening an array of mappings by writing to its slot is not modelled")
    storage.write(svm, array, content.set(LENGTH, size))


def expect_strays(svm: SVM, place: Place) -> None:
    """The place came from a slot, so nothing has checked its indexes."""
    _note_shrinking(svm, place)


def _note_shrinking(svm: SVM, place: Place) -> None:
    if place.root not in svm.get(SHRUNK):
        svm.set(SHRUNK, svm.get(SHRUNK) | {place.root})


def _adopt_strays(svm: SVM, place: Place) -> None:
    """Makes a stray of each item on the way to the place that lies past the end of its array."""
    if place.root not in svm.get(SHRUNK):
        return
    for depth, (container, step) in enumerate(zip(place.types(), place.steps, strict=False)):
        if not isinstance(container, t.Array) or container.length is not None or type(step) is str:
            continue
        array = Place(place.root, place.steps[:depth])
        size = storage.peek(svm.memory, array.then(LENGTH), svm.known)
        if svm.decide(z.lt(step, size), "check"):
            continue
        if isinstance(container, t.Bytes):
            raise Unsupported("a byte past the end of `bytes` in storage is not modelled")
        if not _stray_at(svm, array.then(step)):
            _zero(svm, array.then(step))
            svm.set(STRAYS, (*svm.get(STRAYS), array.then(step)))


def _stray_at(svm: SVM, item: Place) -> Place | None:
    candidates = (stray for stray in svm.get(STRAYS) if len(stray.steps) == len(item.steps))
    return next((stray for stray in candidates if svm.decide(_is_within(stray, item), "check")), None)


def _is_within(inner: Place, outer: Place) -> Value:
    if inner.root is not outer.root:
        return False
    conditions = []
    for ours, theirs in zip(inner.steps, outer.steps, strict=False):
        if type(ours) is not str and type(theirs) is not str:
            conditions.append(equal(ours, theirs))
        elif type(ours) is not type(theirs) or ours != theirs:
            return False
    return and_(*conditions)


def _before_replacing(svm: SVM, place: Place) -> None:
    for stray in svm.get(STRAYS):
        if len(stray.steps) > len(place.steps) and svm.decide(_is_within(stray, place), "check"):
            raise Unsupported("replacing an array past whose end a dangling pointer was used is not modelled")


def _zero(svm: SVM, item: Place) -> None:
    _before_replacing(svm, item)
    storage.write(svm, item, _cleared(svm, item))


def _cleared(svm: SVM, place: Place) -> Value:
    type_ = place.types()[-1]
    return _Cleared(storage.peek(svm.memory, place, svm.known)) if _holds_mapping(type_) else zero(type_)


def _holds_mapping(type_: t.Type, within: tuple[t.Type, ...] = ()) -> bool:
    if isinstance(type_, t.Struct) and type_ not in within:
        return any(_holds_mapping(member, (*within, type_)) for member in type_.members.values())
    return isinstance(type_, t.Mapping) or (
        isinstance(type_, t.Array) and _holds_mapping(type_.element, within)
    )


class _Cleared(Content):
    """Zero everywhere, except that mappings keep their entries."""

    def __init__(self, before: Content) -> None:
        super().__init__(before.type)
        self._before = before

    def get(self, step: Step, settle: object = None) -> Value:
        if isinstance(self.type, t.Mapping):
            return self._before.get(step)
        part = part_type(self.type, step)
        return _Cleared(self._before.get(step)) if _holds_mapping(part) else zero(part)
