"""The size that CPython asks of an iterable before it copies the items, which may run the program's code."""

from __future__ import annotations

import sys
from typing import Any

from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.protocols import has_special, special
from svm.languages.python.runtime.registry import interpreted, primitive
from svm.languages.python.values.base import MISSING, type_of
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.term import Value

_MAX_RESERVED = 2**28
TUPLE_ASKS_SIZE = sys.version_info < (3, 14)


def has_own_hint(svm: SVM, iterable: Value) -> bool:
    """Whether asking this forced value for its size runs anything but a built-in method."""
    for name in ("__len__", "__length_hint__"):
        method = lookup(svm, type_of(iterable), name)
        if method is not MISSING:
            return not hasattr(method, "__objclass__")
    return False


@interpreted
def _hint(iterable: Any) -> Any:
    """A TypeError from either method only says that it has no answer."""
    if has_special(iterable, "__len__"):
        try:
            return len(iterable)
        except TypeError:
            pass
    try:
        size = special(iterable, "__length_hint__") if has_special(iterable, "__length_hint__") else 0
    except TypeError:
        return 0
    if size is NotImplemented:
        return 0
    if not isinstance(size, int):
        raise TypeError(f"__length_hint__ must be an integer, not {type(size).__name__}")
    if size < 0:
        raise ValueError("__length_hint__() should return >= 0")
    return size


@primitive
def _may_not_fit(svm: SVM, size: Value) -> bool:
    """Only a known size is judged, as for `len`."""
    return type(size) is int and size > _MAX_RESERVED


@interpreted
def reserve_room(iterable: Any) -> None:
    """Asks for the size, for the sake of what that changes or raises."""
    if _may_not_fit(_hint(iterable)):
        give_up("reserving room for so many items")


gives_own_hint = primitive(has_own_hint)


@interpreted
def listed(iterable: Any) -> list[Any]:
    """The items, for C code that asks only the iterator for its size, where `list` asks the iterable."""
    return list(iter(iterable) if gives_own_hint(iterable) else iterable)
