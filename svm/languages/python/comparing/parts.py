"""Takes a value apart for comparing. The VM interprets this code, and real runs execute it.

The two versions may have classes of their own, so a class counts by its name and an object by its fields.
"""

from __future__ import annotations

import collections
import datetime
import decimal
import enum
import io
from collections.abc import Callable
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any, Literal

from svm.languages.python.runtime.registry import interpreted

Form = Literal["atom", "row", "table", "set", "fields", "opaque"]
ITEMS = "an iterator"
MOST_ITEMS = 1000
_ATOMS = (type(None), bool, int, float, complex, str, bytes, bytearray)


_EXTENSIBLE = (*_ATOMS, list, tuple, dict, set, frozenset, collections.deque, datetime.date, BaseException)
_TAKEN_APART = frozenset(
    {*_ATOMS, object, type, range, list, tuple, dict, set, frozenset, SimpleNamespace, FunctionType}
    | {collections.deque, collections.OrderedDict, collections.defaultdict, io.StringIO, io.BytesIO}
    | {type({}.keys()), type({}.items())}
    | {
        decimal.Decimal,
        datetime.date,
        datetime.time,
        datetime.datetime,
        datetime.timedelta,
        datetime.timezone,
    }
)
"""The classes written in C of which `parts_of` gives all that an instance holds."""
_SAID_BY_EQUALITY = ("fractions", "ipaddress", "pathlib", "re", "uuid", "zoneinfo")
"""The modules of the other classes whose equal instances cannot be told apart."""
_IMMUTABLE_TYPE = 1 << 8


def may_hide_state(cls: type, form: Form) -> bool:
    """Whether two instances with this form and equal parts may still differ. Only the host runs this."""
    if form == "fields" or issubclass(cls, enum.Enum | type):
        return False
    if cls in _TAKEN_APART or cls.__module__.partition(".")[0] in _SAID_BY_EQUALITY:
        return False
    if form == "atom" and not issubclass(cls, _ATOMS):
        return True
    for base in cls.__mro__:
        is_plain_error = issubclass(base, BaseException) and base.__basicsize__ == BaseException.__basicsize__
        is_known = base in _TAKEN_APART or is_plain_error or base.__module__ == "typing"
        if vars(base).get("__slots__") or (base.__flags__ & _IMMUTABLE_TYPE and not is_known):
            return True
    return False


@interpreted
def parts_of(value: Any, is_own: bool) -> tuple[Form, Any]:
    """`is_own` says that the value's class is the project's, so that its `__eq__` may have changed too."""
    if isinstance(value, enum.Enum):
        return "row", (None if isinstance(value, enum.Flag) else value._name_, value._value_)
    if isinstance(value, type):
        return "atom", value.__name__
    form, parts = _content_of(value, is_own)
    is_subclass = is_own or isinstance(value, _EXTENSIBLE)
    if is_subclass and form not in ("fields", "opaque") and getattr(value, "__dict__", None):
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
    if isinstance(value, (list, tuple)):
        return "row", value if cls is tuple else tuple(value)
    if cls is range:
        return "row", (value.start, value.stop, value.step)
    if isinstance(value, collections.deque):
        return "row", (tuple(value), value.maxlen)
    if isinstance(value, collections.defaultdict):
        return "row", (dict(value), value.default_factory)
    if isinstance(value, collections.OrderedDict):
        return "row", tuple(value.items())
    if isinstance(value, dict):
        return "table", tuple(value.items())
    if isinstance(value, (set, frozenset)):
        return "set", tuple(value)
    if cls is io.StringIO or cls is io.BytesIO:
        return "row", (value.getvalue(), value.tell())
    if isinstance(value, BaseException):
        return "row", value.args
    if cls is decimal.Decimal:
        return "atom", str(value)
    if isinstance(value, datetime.datetime):
        return "row", (value.date(), value.time(), value.utcoffset(), value.tzinfo)
    if isinstance(value, datetime.time):
        return "row", (value.hour, value.minute, value.second, value.microsecond, value.fold, value.tzinfo)
    if cls is datetime.timezone:
        return "row", (value.utcoffset(None), value.tzname(None))
    if cls.__module__ == "zoneinfo":
        return "atom", str(value)
    if cls is SimpleNamespace:
        return "row", (dict(vars(value)),)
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
        # It is written in C, and hides its state.
        if base.__flags__ & _IMMUTABLE_TYPE and base.__module__ != "typing":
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
def kind_of(error: BaseException) -> tuple[Any, ...]:
    """What handlers can tell of an exception: the names of its class and bases, and any exit status."""
    cls = type(error)
    names = tuple([(base.__name__, base.__module__ == "builtins") for base in cls.__mro__])
    code = error.code if isinstance(error, SystemExit) else None
    return cls.__name__, names, 0 if code is None else int(code) if isinstance(code, int) else 1


@interpreted
def drained(iterator: Any, keep: Callable[[Any], Any]) -> tuple[tuple[Any, ...], Any]:
    """What `keep` makes of its first items, and what came after them: an exception's kind, `...` or nothing.

    `keep` sees each item before the iterator goes on, which may change it.
    """
    items: list[Any] = []
    try:
        for item in iterator:
            if len(items) == MOST_ITEMS:
                return tuple(items), "..."
            items.append(keep(item))
    except Exception as error:
        return tuple(items), kind_of(error)
    return tuple(items), None
