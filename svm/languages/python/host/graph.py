"""Concrete values as a graph of tagged JSON, which keeps sharing and cycles.

A value is `{"_": tag, ...}`. Whatever has identity is `{"_": "ref", "id": id}` and lies in `objects`.
"""

from __future__ import annotations

import collections
import enum
import re
import sys
from collections.abc import Iterable, Sequence
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeAlias

from attrs import Factory, define

from svm.languages.python.values.instances import Instance

Node: TypeAlias = dict[str, Any]

_DECIMAL_BITS = 10_000  # Past CPython's limit on decimal digits, integers are written in hexadecimal.
_SMALL_NUMBER, _FEW_ITEMS = 100, 10


@define(eq=False)
class Items:
    """A dict (of pairs), set or frozenset whose keys need not be hashable as they are described."""

    cls: type
    items: list[Any] = Factory(list)


@define(eq=False)
class Stub:
    """A function that returns these values in turn, and then the last one again."""

    returns: list[Any] = Factory(list)


@define(frozen=True)
class Named:
    """What a dotted name in a module stands for, where the value does not know that name itself."""

    module: str
    name: str


MAKER_OF = "__symdb_adapter__"
"""A function that makes inputs has its adapter's name in this attribute."""


class GraphBuilder:
    """Encodes host values, `Instance`s and the descriptions above. Depth costs no recursion."""

    def __init__(self) -> None:
        self.objects: dict[str, Node] = {}
        self._ids: dict[int, tuple[str, Any]] = {}
        self._pending: list[tuple[str, Any]] = []

    def encode(self, value: Any) -> Node:
        node = self._value(value)
        while self._pending:
            key, held = self._pending.pop()
            self.objects[key] = self._object(held)
        return node

    def _all(self, values: Iterable[Any]) -> list[Node]:
        return [self._value(value) for value in values]

    def _value(self, value: Any) -> Node:
        kind = type(value)
        if value is None:
            return {"_": "none"}
        if kind is bool or kind is str:
            return {"_": kind.__name__, "value": value}
        if kind is int:
            return {"_": "int", "value": str(value) if value.bit_length() < _DECIMAL_BITS else hex(value)}
        if kind is float:
            return {"_": "float", "value": repr(value)}
        if kind is bytes:
            return {"_": "bytes", "value": value.hex()}
        if kind is tuple:
            return {"_": "tuple", "items": self._all(value)}
        if kind is FunctionType and hasattr(value, MAKER_OF):
            return {"_": "maker", "adapter": getattr(value, MAKER_OF), "name": value.__name__}
        if (name := global_name(value)) is not None:
            return {"_": "global", "module": name[0], "name": name[1]}
        if id(value) not in self._ids:
            key = str(len(self._ids) + 1)
            self._ids[id(value)] = key, value
            self._pending.append((key, value))
        return {"_": "ref", "id": self._ids[id(value)][0]}

    def _object(self, value: Any) -> Node:
        value = _described(value)
        if type(value) is list:
            return {"_": "list", "items": self._all(value)}
        if type(value) is Items:
            encode = self._all if value.cls is dict else self._value
            return {"_": value.cls.__name__, "items": [encode(item) for item in value.items]}
        if type(value) is Stub:
            return {"_": "function", "returns": self._all(value.returns)}
        if type(value) is Instance and value.fields is None:
            keywords = {name: self._value(item) for name, item in value.kwargs.items()}
            return {
                "_": "new",
                "class": self._value(value.cls),
                "args": self._all(value.args),
                "kwargs": keywords,
                **(
                    {"fields": {name: self._value(item) for name, item in value.later.items()}}
                    if value.later
                    else {}
                ),
            }
        if type(value) is Instance and value.fields is not None:
            fields = {name: self._value(item) for name, item in value.fields.items()}
            return {"_": "object", "class": self._value(value.cls), "fields": fields}
        return {"_": "opaque", "type": type(value).__qualname__}


def global_name(value: Any) -> tuple[str, str] | None:
    """The module and the dotted name in it of a class, function, module or enum member."""
    if type(value) is Named:
        return value.module, value.name
    if isinstance(value, enum.Enum):
        cls = type(value)
        named = value._name_ in cls.__members__ and value._name_.isidentifier()
        return (cls.__module__, f"{cls.__qualname__}.{value._name_}") if named else None
    if isinstance(value, ModuleType):
        return value.__name__, ""
    if value is Ellipsis or value is NotImplemented:
        return "builtins", repr(value)
    if isinstance(value, type | FunctionType | BuiltinFunctionType) and "<" not in value.__qualname__:
        owner = getattr(value, "__self__", None)
        module = value.__module__ or (owner.__module__ if isinstance(owner, type) else None)
        if module and value is not type(None):
            public = module.lstrip("_")
            is_exported = getattr(sys.modules.get(public), value.__qualname__, None) is value
            return public if is_exported else module, value.__qualname__
    return None


def _call(callee: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None) -> Instance:
    return Instance(callee, tuple(args), kwargs)


def _described(value: Any) -> Any:
    """A host object as one of the descriptions, or itself if none fits."""
    kind = type(value)
    if kind in (list, Instance, Items, Stub):
        return value
    if kind is dict:
        return Items(dict, list(value.items()))
    if kind is set or kind is frozenset:
        return Items(kind, sorted(value, key=repr))
    if kind is object:
        return _call(object)
    if value is type(None):
        return _call(type, [None])
    if kind is bytearray or kind is memoryview:
        return _call(kind, [bytes(value)])
    if kind is complex:
        return _call(complex, [value.real, value.imag])
    if kind is range or kind is slice:
        ends = [value.start, value.stop]
        return _call(kind, ends if value.step in (1, None) else [*ends, value.step])
    if isinstance(value, enum.Enum):
        return _call(kind, [value._value_])
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return _call(kind, (), dict(zip(kind._fields, value, strict=True)))
    fields = plain_fields(value)
    return _library_object(value) or (value if fields is None else Instance(kind, fields=fields))


def _library_object(value: Any) -> Instance | None:
    kind = type(value)
    if kind is collections.deque:
        return _call(kind, [list(value)], {} if value.maxlen is None else {"maxlen": value.maxlen})
    if kind is collections.defaultdict:
        return _call(kind, [value.default_factory, dict(value)])
    if kind is collections.OrderedDict or kind is collections.Counter:
        return _call(kind, [dict(value)])
    match kind.__module__.lstrip("_").partition(".")[0], kind.__name__:
        case "decimal", "Decimal" if re.fullmatch(r"0|-?[1-9]\d{0,99}", str(value)):
            return _call(kind, [int(value)])
        case ("decimal", "Decimal") | ("pathlib", _) | ("uuid", "UUID"):
            return _call(kind, [str(value)])
        case "array", "array":
            return _call(kind, [value.typecode, value.tolist()])
        case "fractions", "Fraction":
            return _call(kind, [value.numerator, value.denominator])
        case "datetime", "timedelta":
            parts = {name: getattr(value, name) for name in ("days", "seconds", "microseconds")}
            return _call(kind, (), {name: part for name, part in parts.items() if part})
        case "datetime", "timezone":
            return _call(kind, value.__getinitargs__())
        case "datetime", "date" | "time" | "datetime":
            names = ("year", "month", "day", "hour", "minute", "second", "microsecond")
            extras = {name: getattr(value, name) for name in ("tzinfo", "fold") if getattr(value, name, None)}
            return _call(kind, [getattr(value, name) for name in names if hasattr(value, name)], extras)
    return None


def plain_fields(value: Any) -> dict[str, Any] | None:
    """The attributes of an instance whose whole state they are."""
    if any(map(is_native, type(value).__mro__[:-1])) or isinstance(value, type):
        return None
    state: Any = object.__getstate__(value)
    parts = state if type(state) is tuple else (state,)
    return {name: item for part in parts if part for name, item in part.items()}


def is_native(cls: type) -> bool:
    immutable_type = 1 << 8
    return bool(cls.__flags__ & immutable_type) and cls.__module__ not in ("typing", "_typing")


def children(node: Node) -> list[Node]:
    """The values directly inside a value or an object."""
    match node["_"]:
        case "dict":
            return [part for pair in node["items"] for part in pair]
        case "new":
            return [node["class"], *node["args"], *node["kwargs"].values(), *node.get("fields", {}).values()]
        case "object":
            return [node["class"], *node["fields"].values()]
    return list(node.get("items") or node.get("returns") or ())


def is_small(graph: Node, largest: int = _SMALL_NUMBER, most: int = _FEW_ITEMS) -> bool:
    """Whether a call's numbers are all near zero, and its inputs have only a few items and objects."""
    pending = [*graph["inputs"].values(), *graph["objects"].values()]
    while pending:
        node = pending.pop()
        if not _is_small_itself(node, largest, most):
            return False
        pending += children(node)
    return len(graph["objects"]) <= most * most


def _is_small_itself(node: Node, largest: int, most: int) -> bool:
    match node["_"]:
        case "int":
            return abs(int(node["value"], 0)) <= largest
        case "float":
            return abs(float(node["value"])) <= largest
        case "str":
            return len(node["value"]) <= most
        case "bytes":
            return len(bytes.fromhex(node["value"])) <= most
    return len(node.get("items", ())) <= most
