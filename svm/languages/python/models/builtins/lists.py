"""Making and changing lists. A list's heap content is a `Seq`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from svm.languages.python.models.builtins.operands import (
    leave_if_overridden,
    leave_unless_subclass,
    machine_int,
)
from svm.languages.python.models.builtins.sequences import (
    items_without_running,
    located,
    repeat_count,
    subscript,
)
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.iteration import start_walk
from svm.languages.python.runtime.length_hints import has_own_hint, listed, reserve_room
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    lazy_primitive,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences import slices
from svm.languages.python.sequences.segments import same
from svm.languages.python.sequences.seq import EMPTY, Seq, count_out
from svm.languages.python.values.base import adopts, force
from svm.languages.python.values.exceptions import throw
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.references import Ref
from svm.terms.term import Value

MUTABLE = (list, bytearray)
HAS_MEMORYVIEW: SlotFamily[int, bool] = SlotFamily("has a memoryview", False)
"""By the address of a bytearray."""


@adopts(*MUTABLE)
def _adopt(svm: SVM, host: Any) -> Seq:
    return Seq.of((list if isinstance(host, list) else bytearray).__iter__(host))


@model(list)
def _list(svm: SVM, iterable: Value = (), /) -> ValueOrCall:
    seq = items_without_running(svm, iterable)
    return (
        call(svm, _extended, (svm.allocate(list, EMPTY), iterable))
        if seq is None
        else svm.allocate(list, seq)
    )


@model(list.__new__, forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> Value:
    leave_unless_subclass(svm, cls, list)
    return svm.allocate(cls, EMPTY)


@model(methods(list, "__init__"))
def _initialize(svm: SVM, target: Ref, iterable: Value = (), /) -> ValueOrCall:
    svm.store(target, EMPTY)
    return _extend(svm, target, iterable)


@model(methods(list, "append"), forced=1)
def append(svm: SVM, target: Ref, item: Value, /) -> None:
    svm.store(target, svm.load(target).append(item))


_append = lazy_primitive(append)


@model(methods(list, "extend"))
def _extend(svm: SVM, target: Ref, iterable: Value, /) -> ValueOrCall:
    seq = items_without_running(svm, iterable)
    if seq is None:
        is_itself = type(iterable) is Ref and iterable == target
        if is_itself:
            leave_if_overridden(svm, target, list, "__iter__")
        is_hinted = has_own_hint(svm, iterable) and not is_itself
        return call(svm, _extend_hinted if is_hinted else _extend_by_running, (target, iterable))
    svm.store(target, svm.load(target).concat(seq))
    return None


@primitive
def _is_itself(svm: SVM, target: Ref, iterable: Value) -> bool:
    return type(iterable) is Ref and iterable == target


@interpreted
def _extend_by_running(target: Any, iterable: Any) -> None:
    for item in list.copy(target) if _is_itself(target, iterable) else iterable:
        _append(target, item)


@interpreted
def _extend_hinted(target: Any, iterable: Any) -> None:
    walk = start_walk(iterable)
    reserve_room(iterable)
    for item in walk:
        _append(target, item)


@interpreted_model(methods(list, "__iadd__"))
def _extended(target: Any, iterable: Any) -> Any:
    list.extend(target, iterable)
    return target


@model(methods(MUTABLE, "__imul__"))
def _repeat(svm: SVM, target: Ref, count: Value, /) -> Value:
    resize(svm, target, svm.load(target).repeated(svm, repeat_count(svm, count)))
    return target


def resize(svm: SVM, target: Ref, seq: Seq) -> None:
    """Store content of another length."""
    if target.type is not list and svm.get(HAS_MEMORYVIEW[target.address]):
        svm.hand_over("resizing a bytearray that a memoryview was made of is not modelled")
    svm.store(target, seq)


@model(methods(list, "insert"), forced=2)
def insert(svm: SVM, target: Ref, index: Value, item: Value, /) -> None:
    seq = svm.load(target)
    start = slices.clamped(svm, machine_int(svm, index), seq.length)
    resize(svm, target, slices.splice(svm, seq, start, 0, Seq.of((item,))))


def _without(svm: SVM, seq: Seq, index: Value) -> Seq:
    if same(integers.add(index, 1), seq.length):
        return seq.part(svm, 0, index)
    return slices.splice(svm, seq, index, 1, EMPTY)


@model(methods(MUTABLE, "pop"))
def _pop(svm: SVM, target: Ref, index: Value = -1, /) -> Value:
    seq = svm.load(target)
    if seq.run is not None and seq.length > 1 and same(index, -1):
        resize(svm, target, Seq((seq.run.part(0, seq.length - 1),), seq.length - 1))
        return seq.run.at(seq.length - 1)
    index = protocols.index(svm, index)
    if svm.decide(integers.eq(seq.length, 0), "check"):
        throw(svm, IndexError, f"pop from empty {_name(target)}")
    index = slices.position(svm, index, seq.length, "pop index out of range")
    item = seq.get(svm, index)
    resize(svm, target, _without(svm, seq, index))
    return item


def _name(target: Ref) -> str:
    return "list" if issubclass(target.type, list) else "bytearray"


@interpreted_model(methods(list, "remove"))
def _remove(target: Any, item: Any, /) -> None:
    index = located(target, item)
    if index is None:
        raise ValueError("list.remove(x): x not in list")
    if index < list.__len__(target):  # An item's `__eq__` may have shortened the list.
        list.__delitem__(target, index)


@model(methods(MUTABLE, "clear"))
def _clear(svm: SVM, target: Ref, /) -> None:
    resize(svm, target, EMPTY)


@model(methods(MUTABLE, "copy"))
def _copy(svm: SVM, target: Ref, /) -> Value:
    return svm.allocate(list if issubclass(target.type, list) else bytearray, svm.load(target))


@model(methods(MUTABLE, "reverse"))
def _reverse(svm: SVM, target: Ref, /) -> None:
    svm.store(target, svm.load(target).reversed())


@interpreted_model(methods(list, "__reversed__"))
def _reversed(target: Any, /) -> Any:
    return _backward(target, list.__len__(target) - 1)


@interpreted
def _backward(target: Any, index: int) -> Iterator[Any]:
    while 0 <= index < list.__len__(target):
        yield list.__getitem__(target, index)
        index -= 1


def assigned_position(svm: SVM, target: Ref, key: Value) -> Value:
    message = (
        "list assignment index out of range" if _name(target) == "list" else "bytearray index out of range"
    )
    return slices.position(svm, subscript(svm, _name(target), key), svm.load(target).length, message)


@model(methods(list, "__setitem__"), forced=2)
def _set_item(svm: SVM, target: Ref, key: Value, item: Value, /) -> ValueOrCall:
    if type(key) is not slice:
        svm.store(target, svm.load(target).set(svm, assigned_position(svm, target, key), item))
        return None
    added = items_without_running(svm, force(svm, item))
    if added is None:
        slices.ends(svm, key, svm.load(target).length)  # A bad slice fails before any item is taken.
        return call(svm, _set_gathered, (target, key, item))
    set_slice(svm, target, key, added)
    return None


@interpreted
def _set_gathered(target: Any, key: slice, iterable: Any) -> None:
    size = list.__len__(target)
    items = list.copy(target) if _is_itself(target, iterable) else listed(iterable)
    if list.__len__(target) != size:
        # Which of the two sizes the slice is fitted to depends on the version of Python.
        give_up("resizing a list while a slice of it is assigned")
    list.__setitem__(target, key, items)


def set_slice(svm: SVM, target: Ref, key: slice, added: Seq) -> None:
    seq = svm.load(target)
    start, length, step = slices.resolve(svm, key, seq.length)
    if step == 1:
        resize(svm, target, slices.splice(svm, seq, start, length, added))
        return
    if not svm.decide(integers.eq(length, added.length), "check"):
        sizes = count_out(svm, added.length), count_out(svm, length)
        what = "sequence" if _name(target) == "list" else "bytes"
        throw(
            svm,
            ValueError,
            f"attempt to assign {what} of size {sizes[0]} to extended slice of size {sizes[1]}",
        )
    for offset, item in enumerate(added.items(svm)):
        seq = seq.set(svm, integers.add(start, offset * step), item)
    svm.store(target, seq)


@model(methods(MUTABLE, "__delitem__"))
def delete_item(svm: SVM, target: Ref, key: Value, /) -> None:
    seq = svm.load(target)
    if type(key) is not slice:
        resize(svm, target, _without(svm, seq, assigned_position(svm, target, key)))
        return
    start, length, step = slices.resolve(svm, key, seq.length)
    if step == 1:
        resize(svm, target, slices.splice(svm, seq, start, length, EMPTY))
        return
    for offset in sorted((step * turn for turn in range(count_out(svm, length))), reverse=True):
        seq = _without(svm, seq, integers.add(start, offset))
    resize(svm, target, seq)
