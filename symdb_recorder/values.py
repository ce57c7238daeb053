"""Writes live values as the graph of a witness, without running any of their code or keeping them alive."""

from __future__ import annotations

import enum
import itertools
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from symdb_recorder.secrets import has_secret_name, masked, without_secrets

Node = dict[str, Any]

_MOST_FIELDS, _MOST_BITS = 80, 1_000
_IS_HEAP_TYPE, _IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8
_TIME = ("hour", "minute", "second", "microsecond", "tzinfo")
_FIELDS_OF_VALUES = {
    "datetime.date": ("year", "month", "day"),
    "datetime.time": _TIME,
    "datetime.datetime": ("year", "month", "day", *_TIME),
    "datetime.timedelta": ("days", "seconds", "microseconds"),
    "fractions.Fraction": ("numerator", "denominator"),
    "zoneinfo.ZoneInfo": ("key",),
    "builtins.complex": ("real", "imag"),
    "builtins.range": ("start", "stop", "step"),
}
_ARGUMENTS_OF_VALUES: dict[str, Callable[[Any], Sequence[Any]]] = {
    **dict.fromkeys(
        ("decimal.Decimal", "uuid.UUID", "pathlib.PosixPath", "pathlib.PurePosixPath"),
        lambda value: [str(value)],
    ),
    **dict.fromkeys(("collections.OrderedDict", "collections.Counter"), lambda value: [dict(value)]),
    "collections.defaultdict": lambda value: [None, dict(value)],
    "collections.deque": lambda value: [list(value)],
    "builtins.bytearray": lambda value: [bytes(value)],
    "datetime.timezone": lambda value: [value.utcoffset(None)],
}
_FROZEN_DATES = ("FakeDate", "FakeDatetime")


class Limits(NamedTuple):
    """How much one graph may hold."""

    depth: int = 6
    values: int = 400
    items: int = 40
    text: int = 1_000


SAMPLE_LIMITS = Limits()


def _of_class(cls: type, name: str) -> Any:
    """A metaclass's own hooks do not run."""
    return vars(type)[name].__get__(cls)


class Encoder:
    """One graph. Whatever is too deep, too large or not plain data is `opaque`."""

    def __init__(
        self, hidden: Sequence[str], is_nameable: Callable[[str], bool], limits: Limits = SAMPLE_LIMITS
    ) -> None:
        """`hidden` are secrets. `is_nameable` says whether a record may refer to a module."""
        self.objects: dict[str, Node] = {}
        self.is_altered = False
        """Whether a value was cut short or masked."""
        self._hidden, self._is_nameable, self._limits = hidden, is_nameable, limits
        self._seen: dict[int, tuple[str, object]] = {}
        self._room = limits.values

    def text(self, text: str, name: str = "") -> str:
        kept = text
        for secret in self._hidden:
            kept = kept.replace(secret, masked(secret))
        kept = self._without_named_secrets(kept[: self._limits.text], name)
        self.is_altered |= kept != text
        return kept

    def _without_named_secrets(self, text: str, name: str) -> str:
        is_secret = has_secret_name(name) and not name.lower().endswith(("key", "keys", "tokens", "env"))
        return (masked if is_secret else without_secrets)(text)

    def encode(self, value: Any, name: str = "", depth: int = 0) -> Node:
        kind = type(value)
        self._room -= 1
        if value is None:
            return {"_": "none"}
        if kind is bool:
            return {"_": "bool", "value": value}
        if kind is str:
            return {"_": "str", "value": self.text(value, name)}
        if kind is bytes:
            return {"_": "bytes", "value": self.text(value.decode("latin-1"), name).encode("latin-1").hex()}
        if kind is float or (kind is int and value.bit_length() < _MOST_BITS):
            return {"_": kind.__name__, "value": self.text(repr(value))}
        if (named := self._global(value)) is not None:
            return named
        if kind is tuple and depth < self._limits.depth:
            return {"_": "tuple", "items": self._all(value, depth)}
        return self._reference(value, depth)

    def _reference(self, value: Any, depth: int) -> Node:
        if id(value) not in self._seen:
            key = str(len(self.objects) + 1)
            self._seen[id(value)] = key, value
            self.objects[key] = {}  # The key is taken while the object's parts get theirs.
            self.objects[key] = self._object(value, depth)
        return {"_": "ref", "id": self._seen[id(value)][0]}

    def _first(self, values: Iterable[Any], count: int) -> list[Any]:
        taken = list(itertools.islice(values, count + 1))
        self.is_altered |= len(taken) > count
        return taken[:count]

    def _all(self, values: Iterable[Any], depth: int) -> list[Node]:
        count = max(min(self._limits.items, self._room // 4), 2)
        return [self.encode(value, "", depth + 1) for value in self._first(values, count)]

    def _global(self, value: Any) -> Node | None:
        kind = type(value)
        if issubclass(kind, enum.Enum) and str(vars(value).get("_name_")).isidentifier():
            named = self._global(kind)
            return named and {**named, "name": f"{named['name']}.{vars(value)['_name_']}"}
        if issubclass(kind, type):
            module, name = _of_class(value, "__module__"), _of_class(value, "__qualname__")
        elif kind is types.FunctionType:
            module, name = value.__module__, value.__qualname__
        else:
            return None
        if type(module) is not str or "<" in name or not self._is_nameable(module):
            return None
        if module.startswith("pathlib"):
            module, name = "pathlib", name.replace("Posix", "")
        return {"_": "global", "module": module, "name": name}

    def _object(self, value: Any, depth: int) -> Node:
        kind = type(value)
        if _of_class(kind, "__module__") == "freezegun.api" and _of_class(kind, "__name__") in _FROZEN_DATES:
            kind = _of_class(kind, "__base__")  # Outside its tests, the program has the real class.
        cls = self._global(kind)
        opaque: Node = {"_": "opaque", "type": _of_class(kind, "__qualname__")}
        if cls is None or issubclass(kind, (types.FunctionType, types.MethodType, type)):
            return opaque
        title = f"{_of_class(kind, '__module__').partition('.')[0]}.{opaque['type']}"
        if title in _FIELDS_OF_VALUES:
            return self._new(cls, [getattr(value, name) for name in _FIELDS_OF_VALUES[title]], 0)
        if depth >= self._limits.depth or (self._room < 0 and depth):
            return opaque
        if title in _ARGUMENTS_OF_VALUES:
            return self._new(cls, _ARGUMENTS_OF_VALUES[title](value), depth)
        if kind is dict:
            pairs = self._first(value.items(), self._limits.items)
            named = [(key, key if type(key) is str else "", item) for key, item in pairs]
            return {
                "_": "dict",
                "items": [
                    [self.encode(key, "", depth + 1), self.encode(item, name, depth + 1)]
                    for key, name, item in named
                ],
            }
        if kind in (list, set, frozenset):
            return {"_": kind.__name__, "items": self._all(value, depth)}
        if issubclass(kind, tuple) and "_fields" in _of_class(kind, "__dict__"):
            return self._new(cls, list(tuple.__iter__(value)), depth)
        fields = _fields_of(value)
        if fields is None:
            return {**opaque, "class": cls}
        # Plain fields are encoded first, since the others may use up the room.
        ordered = sorted(fields.items(), key=lambda field: type(field[1]) not in (str, int, bool, float))
        encoded = {name: self.encode(item, name, depth + 1) for name, item in ordered}
        return {"_": "object", "class": cls, "fields": {name: encoded[name] for name in fields}}

    def _new(self, cls: Node, args: Sequence[Any], depth: int) -> Node:
        return {
            "_": "new",
            "class": cls,
            "args": [self.encode(each, "", depth + 1) for each in args],
            "kwargs": {},
        }


def _fields_of(value: object) -> dict[str, Any] | None:
    """The attributes of an object whose whole state they are."""
    fields = {}
    for cls in _of_class(type(value), "__mro__")[:-1]:
        flags, members = _of_class(cls, "__flags__"), _of_class(cls, "__dict__")
        if (flags & _IS_IMMUTABLE_TYPE or not flags & _IS_HEAP_TYPE) and _of_class(
            cls, "__module__"
        ) != "typing":
            return None
        for name, member in members.items():
            if type(member) is types.GetSetDescriptorType and name == "__dict__":
                fields.update(member.__get__(value))
            elif type(member) is types.MemberDescriptorType:
                try:
                    fields[name] = member.__get__(value)
                except AttributeError:
                    continue
    return fields if len(fields) <= _MOST_FIELDS and all(type(name) is str for name in fields) else None
