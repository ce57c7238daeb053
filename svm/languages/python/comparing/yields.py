"""The VM compares an iterator's items after its end, so it has to know which objects changed on the way."""

from __future__ import annotations

from collections import deque

from svm.languages.python.comparing.sides import change_sides
from svm.languages.python.values.base import EXTRA_FIELDS, is_a
from svm.languages.python.values.host_attributes import writes_to
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_AT_LAST_ITEM: Slot[Memory | None] = slot("the memory as the last item was given", None)
_CHANGED: Slot[frozenset[int] | None] = slot("addresses that changed after some item was given", None)


def note_item(svm: SVM, item: Value) -> Value:
    note_end(svm)
    svm.set(_AT_LAST_ITEM, svm.memory)
    return item


def note_end(svm: SVM) -> None:
    if (earlier := svm.get(_AT_LAST_ITEM)) is not None:
        changed = svm.get(_CHANGED) or frozenset()
        svm.set(_CHANGED, changed.union(svm.memory.changed_since(earlier)))
        svm.set(_AT_LAST_ITEM, None)


def check_is_as_given(svm: SVM, value: Value) -> None:
    """Marks the path if this part of an item may have changed since the item was given."""
    if (changed := svm.get(_CHANGED)) is None:
        return
    if type(value) is Ref:
        # A deque's items and the fields of a built-in's subclass do not lie at the object's address.
        may_differ = value.address in changed or is_a(value, deque) or svm.get(EXTRA_FIELDS[value.address])
    else:
        may_differ = writes_to(svm, value)
    if may_differ:
        svm.mark("an iterator may change an item after it has given it")


def forget_items(svm: SVM) -> None:
    """Call this once the items of both runs are compared."""
    for _ in range(2):
        svm.set(_CHANGED, None)
        change_sides(svm)
