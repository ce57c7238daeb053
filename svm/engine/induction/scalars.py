"""Splits values into the integers and booleans that a proof ranges over, and the rest, which stays fixed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.terms.term import BOOL, INT, Sort, Term, Value

_MAX_DEPTH = 4
_MAX_ITEMS = 8


def _parts(value: Value) -> list[Value] | None:
    """The items of a short tuple or named tuple. Another subclass may hold more than its items."""
    is_record = type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_fields"))
    return list(value) if is_record and len(value) <= _MAX_ITEMS else None


def _scalar_sort(value: Value) -> Sort | None:
    sort = value.sort if type(value) is Term else {int: INT, bool: BOOL}.get(type(value))
    return sort if sort in (INT, BOOL) else None


class Fixed:
    """A value that counts by identity, and is kept alive so that its identity stays its own."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


def split(value: Value, scalars: list[Value], fixed: list[Value], depth: int = 0) -> Any:
    """A hashable shape, which is equal for values that differ only in what goes to `scalars`."""
    if sort := _scalar_sort(value):
        scalars.append(value)
        return sort
    parts = _parts(value) if depth < _MAX_DEPTH else None
    if parts is not None:
        return type(value), *[split(part, scalars, fixed, depth + 1) for part in parts]
    fixed.append(value)
    return value if type(value) is str else Fixed(value)


def fill(shape: Any, scalar: Callable[[Sort], Term]) -> Value:
    """A value of this shape, with new scalars in the order that `split` lists them."""
    if isinstance(shape, Sort):
        return scalar(shape)
    if not isinstance(shape, tuple):
        return shape.value if isinstance(shape, Fixed) else shape
    kind, *parts = shape
    values = [fill(part, scalar) for part in parts]
    return tuple.__new__(kind, values)
