"""Takes a value apart for comparing. The VM interprets this code, and real runs execute it.

The two versions may have classes of their own, so a class counts by its name and an object by its fields.
"""

from __future__ import annotations

import collections
import datetime
import decimal
import enum
import io
from types import FunctionType, MethodType
from typing import Any, Literal

from svm.languages.python.runtime.registry import interpreted

Form = Literal["atom", "row", "table", "set", "fields", "opaque"]
ITEMS = "an iterator"
MOST_ITEMS = 1000
_ATOMS = (type(None), bool, int, float, complex, str, bytes, bytearray, range)


@interpreted
def parts_of(value: Any, is_own: bool) -> tuple[Form, Any]:
    """`is_own` says that the value's class is the project's, so that its `__eq__` may have changed too."""
    if isinstance(value, enum.Enum):
        return "atom", value._value_ if isinstance(value, enum.Flag) else value._name_
    if isinstance(value, type):
        return "atom", value.__name__
    form, parts = _content_of(value, is_own)
    if is_own and form not in ("fields", "opaque") and getattr(value, "__dict__", None):
        return "row", (_built_in(form, parts), dict(vars(value)))
    return form, parts


@interpreted
def _built_in(form: Form, parts: Any) -> Any:
    """What an instance of a subclass of a built-in holds, apart from its fields."""
    return dict(parts) if form == "table" else set(parts) if form == "set" else parts


@interpreted
def _content_of(value: Any, is_own: bool) -> tuple[Form, Any]:
    cls: Any = type(value)
    if isinstance(value, _ATOMS):
        return "atom", bytes(value) if isinstance(value, bytearray) else value
    if isinstance(value, (list, tuple, collections.deque)):
        return "row", value if cls is tuple else tuple(value)
    if isinstance(value, collections.OrderedDict):
        return "row", tuple(value.items())
    if isinstance(value, dict):
        return "table", tuple(value.items())
    if isinstance(value, (set, frozenset)):
        return "set", tuple(value)
    if cls is io.StringIO or cls is io.BytesIO:
        return "atom", value.getvalue()
    if isinstance(value, BaseException):
        return "row", value.args
    if cls is decimal.Decimal:
        return "atom", str(value)
    if isinstance(value, datetime.datetime):
        return "row", (value.date(), value.time(), value.utcoffset())
    if cls is FunctionType and "<" not in value.__qualname__:
        return "atom", value.__qualname__
    if cls is FunctionType or cls is MethodType:
        return "opaque", None
    if not is_own and cls.__eq__ is not object.__eq__:
        return "atom", value
    return _fields_of(value)


@interpreted
def _fields_of(value: Any) -> tuple[Form, Any]:
    fields = list(vars(value).items()) if hasattr(value, "__dict__") else []
    for base in type(value).__mro__[:-1]:
        if (
            base.__flags__ & 1 << 8 and base.__module__ != "typing"
        ):  # It is written in C, and hides its state.
            return "opaque", None
        slots = vars(base).get("__slots__", ())
        for name in (slots,) if isinstance(slots, str) else slots:
            name = f"_{base.__name__.lstrip('_')}{name}" if name[:2] == "__" != name[-2:] else name
            if name not in ("__dict__", "__weakref__") and hasattr(value, name):
                fields.append((name, getattr(value, name)))
    return "fields", tuple(fields)


@interpreted
def is_iterator(value: Any) -> bool:
    """Whether a result is there to be stepped through. A file is more than its lines."""
    return hasattr(type(value), "__next__") and not hasattr(value, "read")


@interpreted
def drained(iterator: Any) -> tuple[tuple[Any, ...], str | None]:
    """Its first items, and what came after them: the name of an exception, `...` or nothing."""
    items: list[Any] = []
    try:
        for item in iterator:
            if len(items) == MOST_ITEMS:
                return tuple(items), "..."
            items.append(item)
    except Exception as error:
        return tuple(items), type(error).__name__
    return tuple(items), None
