"""Unpacking into several targets. Its loops are short, so a proof unrolls them and never widens them."""

from __future__ import annotations

from typing import Any

from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.iteration import appended, note_restart
from svm.languages.python.runtime.length_hints import listed
from svm.languages.python.runtime.protocols import is_iterable
from svm.languages.python.runtime.registry import ValueOrCall, interpreted
from svm.languages.python.values.base import force, type_of
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms.term import Value


def unpack(svm: SVM, iterable: Value, before: int, after: int | None) -> ValueOrCall:
    """A host tuple for `before` targets, or with `after` for those, a starred one and `after` more."""
    if type(iterable) is tuple and after is None and len(iterable) == before:
        return iterable
    iterable = force(svm, iterable)
    cls = type_of(iterable)
    if not is_iterable(svm, cls):
        throw(svm, TypeError, f"cannot unpack non-iterable {cls.__name__} object")
    if after is None:
        return call(svm, _unpack_exactly, (iterable, before))
    note_restart(svm, cls)
    return call(svm, _unpack_starred, (iterable, before, after))


@interpreted
def _unpack_exactly(iterable: Any, count: int) -> Any:
    items: Any = ()
    found = 0
    for item in iterable:
        if found == count:
            raise ValueError(f"too many values to unpack (expected {count})")
        items = appended(items, item)
        found += 1
    if found < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {found})")
    return items


@interpreted
def _unpack_starred(iterable: Any, before: int, after: int) -> Any:
    found = listed(iterable)
    size = len(found)
    if size < before + after:
        raise ValueError(f"not enough values to unpack (expected at least {before + after}, got {size})")
    items: Any = ()
    for position in range(before):
        items = appended(items, found[position])
    items = appended(items, found[before : size - after])
    for position in range(after):
        items = appended(items, found[size - after + position])
    return items
