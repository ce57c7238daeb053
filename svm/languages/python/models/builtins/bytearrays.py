"""Making and changing bytearrays, and flat memoryviews of bytes."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from svm.languages.python.models.builtins import lists
from svm.languages.python.models.builtins.lists import HAS_MEMORYVIEW
from svm.languages.python.models.builtins.operands import leave_unless_subclass
from svm.languages.python.models.builtins.sequences import subscript
from svm.languages.python.models.builtins.strings import check_byte, make_bytes
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.iteration import with_size_asked
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences import slices
from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, Symbolic, as_int, force, is_a
from svm.languages.python.values.exceptions import throw, type_name
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import not_
from svm.terms.references import Ref
from svm.terms.term import Value

_HEX_TAKES_BYTES = sys.version_info >= (3, 14)
_bytes_for = primitive(make_bytes)


@model(bytearray.__new__, forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> Value:
    leave_unless_subclass(svm, cls, bytearray)
    return svm.allocate(cls, EMPTY)


@interpreted_model(methods(bytearray, "__init__"))
def _initialize(target: Any, /, source: Any = b"", encoding: Any = MISSING, errors: Any = MISSING) -> None:
    if bytearray.__len__(target):
        give_up("initializing a bytearray that is not empty")
    bytearray.__setitem__(target, slice(None), _bytes_for(bytearray, source, encoding, errors))


@model(methods(bytearray, "append"))
def _append(svm: SVM, target: Ref, item: Value, /) -> None:
    lists.resize(svm, target, svm.load(target).append(check_byte(svm, item)))


@model(methods(bytearray, "insert"))
def _insert(svm: SVM, target: Ref, index: Value, item: Value, /) -> None:
    lists.insert(svm, target, protocols.index(svm, index), check_byte(svm, item))


@model(methods(bytearray, "__iadd__"))
def _add(svm: SVM, target: Ref, other: Value, /) -> Value:
    if text.kind_of(other) is not bytes:
        throw(svm, TypeError, f"can't concat {type_name(other)} to {type_name(target)}")
    is_itself = type(other) is Ref and other.address == target.address
    if is_itself and svm.decide(integers.gt(svm.load(target).length, 0)):
        throw(svm, BufferError, "Existing exports of data: object cannot be re-sized")
    lists.resize(svm, target, svm.load(target).concat(text.codes(svm, other)))
    return target


@interpreted_model(methods(bytearray, "extend"))
def _extend(target: Any, items: Any, /) -> None:
    if not hasattr(type(items), "__iter__") and not hasattr(type(items), "__getitem__"):
        raise TypeError(f"can't extend bytearray with {type(items).__name__}")
    if not isinstance(items, (str, int, bytes, bytearray)):
        items = with_size_asked(items)
    # The constructor would take these for text to encode, or for a size.
    is_walked = isinstance(items, (str, int))
    bytearray.__iadd__(target, _bytes_for(bytearray, list(items) if is_walked else items, MISSING, MISSING))


@interpreted_model(methods(bytearray, "remove"))
def _remove(target: Any, item: Any, /) -> None:
    index = bytearray.find(target, _bytes_for(bytearray, [item], MISSING, MISSING))
    if index < 0:
        raise ValueError("value not found in bytearray")
    bytearray.__delitem__(target, index)


@model(methods(bytearray, "__setitem__"))
def _set_item(svm: SVM, target: Ref, key: Value, item: Value, /) -> ValueOrCall:
    if type(key) is not slice:
        key, byte = subscript(svm, "bytearray", key), check_byte(svm, item)
        svm.store(target, svm.load(target).set(svm, lists.assigned_position(svm, target, key), byte))
    elif text.kind_of(item) is bytes:
        added = text.codes(svm, item)
        if key.step is not None and svm.decide(integers.eq(added.length, 0)):
            lists.delete_item(svm, target, key)
        else:
            lists.set_slice(svm, target, key, added)
    elif is_a(item, (int, float, str)):
        throw(svm, TypeError, "can assign only bytes, buffers, or iterables of ints in range(0, 256)")
    else:
        slices.ends(svm, key, svm.load(target).length)  # A bad slice fails before any item is taken.
        return call(svm, _set_gathered, (target, key, item))
    return None


@interpreted
def _set_gathered(target: Any, key: slice, items: Any) -> None:
    bytearray.__setitem__(target, key, bytearray(items))


@model(methods(bytearray, "__repr__", "__str__"))
def _repr(svm: SVM, target: Ref) -> Value:
    held = text.settle(svm, target, "the text of a bytearray is approximated")
    return type_name(target) + repr(bytearray(held)).removeprefix("bytearray")


@interpreted_model(methods((bytes, bytearray), "fromhex"))
def _from_hex(cls: Any, string: Any, /) -> Any:
    if _HEX_TAKES_BYTES and isinstance(string, (bytes, bytearray, memoryview)):
        give_up("fromhex of bytes")
    if not isinstance(string, str):
        raise TypeError(f"fromhex() argument must be str, not {type(string).__name__}")
    string, items, position = str.__str__(string), [], 0
    while position < len(string):
        if string[position] in " \t\n\r\v\f":
            position += 1
            continue
        for at in (position, position + 1):
            if at == len(string) or string[at] not in "0123456789abcdefABCDEF":
                raise ValueError(f"non-hexadecimal number found in fromhex() arg at position {at}")
        items.append(int(string[position : position + 2], 16))
        position += 2
    return cls(bytes(items))


class Window(Symbolic):
    """A memoryview: `length` bytes from `start` on, of bytes or of a bytearray."""

    type = memoryview

    def __init__(self, owner: Value, start: Value, length: Value) -> None:
        self.owner, self.start, self.length = owner, start, length

    def contents(self, svm: SVM) -> Value:
        return text.text_of(bytes, text.codes(svm, self.owner).part(svm, self.start, self.length))

    def concrete(self, view: Any, cls: Any) -> Any:
        start = view.evaluate(self.start)
        return memoryview(view.concrete(self.owner))[start : start + view.evaluate(self.length)]

    def describe(self, view: Any, cls: Any) -> str:
        ends = (view.describe(end) for end in (self.start, integers.add(self.start, self.length)))
        return f"memoryview({view.describe(self.owner)})[{':'.join(ends)}]"


@model(memoryview)
def _view(svm: SVM, object: Value) -> Value:
    if type(object) is Window:
        return Window(object.owner, object.start, object.length)
    if not is_a(object, (bytes, bytearray)):
        svm.hand_over(f"a memoryview of a {type_name(object)} is not modelled")
    if is_a(object, bytearray):
        svm.set(HAS_MEMORYVIEW[object.address], True)
    return Window(object, 0, text.length(svm, object))


def _window(svm: SVM, value: Value) -> Window:
    if not isinstance(value, Window):
        svm.hand_over("a memoryview made while importing is not modelled")
    return value


@model(methods(memoryview, "__len__", "nbytes"))
def _length(svm: SVM, value: Value) -> Value:
    return _window(svm, value).length


def _within(svm: SVM, window: Window, key: Value) -> tuple[Value, Value]:
    """Where an index or a slice starts in the owner, and the slice's length."""
    if as_int(key) is not None:
        index = slices.position(svm, as_int(key), window.length, "index out of bounds on dimension 1")
        return integers.add(window.start, index), None
    if type(key) is not slice or force(svm, key.step) is not None:
        svm.hand_over("this index of a memoryview is not modelled")
    start, length, _ = slices.resolve(svm, key, window.length)
    return integers.add(window.start, start), length


@model(methods(memoryview, "__getitem__"))
def _get_item(svm: SVM, value: Value, key: Value) -> Value:
    start, length = _within(svm, _window(svm, value), key)
    return (
        text.codes(svm, value.owner).get(svm, start) if length is None else Window(value.owner, start, length)
    )


@model(methods(memoryview, "__setitem__"))
def _write(svm: SVM, value: Value, key: Value, item: Value) -> None:
    owner = _window(svm, value).owner
    if not is_a(owner, bytearray):
        throw(svm, TypeError, "cannot modify read-only memory")
    start, length = _within(svm, value, key)
    if (as_int(item) is None) if length is None else text.kind_of(item) is not bytes:
        svm.hand_over(f"writing a {type_name(item)} to a memoryview is not modelled")
    if length is None:
        added = Seq.of([check_byte(svm, item, "memoryview: invalid value for format 'B'")])
    elif not svm.decide(integers.eq((added := text.codes(svm, item)).length, length), "check"):
        throw(svm, ValueError, "memoryview assignment: lvalue and rvalue have different structures")
    svm.store(owner, slices.splice(svm, svm.load(owner), start, added.length, added))


@model(methods(memoryview, "tobytes"))
def _to_bytes(svm: SVM, value: Value) -> Value:
    return _window(svm, value).contents(svm)


@interpreted_model(methods(memoryview, "tolist"))
def _to_list(value: memoryview) -> list[int]:
    return list(value.tobytes())


@interpreted_model(methods(memoryview, "__iter__"))
def _iterate(value: memoryview) -> Any:
    return (value[index] for index in range(len(value)))


@interpreted_model(methods(memoryview, "hex"))
def _hex(value: memoryview, /, *args: Any) -> str:
    return value.tobytes().hex(*args)


def _compare(wanted: bool, svm: SVM, value: Value, other: Value) -> Value:
    if text.kind_of(other) is not bytes:
        return NotImplemented
    same = text.equal(svm, _window(svm, value), other)
    return same if wanted else not_(same)


model(methods(memoryview, "__eq__"))(partial(_compare, True))
model(methods(memoryview, "__ne__"))(partial(_compare, False))
