"""Takes a described input apart by its shape, and puts it together again."""

from __future__ import annotations

import collections
import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from svm.languages.python.host.graph import Items, Stub
from svm.languages.python.inputs.basic import FixedTuple, OneOf, Scalar, Union
from svm.languages.python.inputs.defaults import declared_shape
from svm.languages.python.inputs.objects import Answering, Composite, Constructed, OneShot
from svm.languages.python.inputs.sequences import SequenceShape, TextShape
from svm.languages.python.tables.access import TableShape
from svm.languages.python.tables.table import host_table
from svm.languages.python.values.base import MISSING, SCALARS
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Shape

_TABLES = (dict, set, frozenset, collections.defaultdict, collections.OrderedDict, collections.Counter)


class Parts(NamedTuple):
    values: list[Any]
    shapes: Sequence[Shape]
    rebuilt: Callable[[list[Any]], Any]
    item: Shape | None = None
    """Where there may be any number of parts: the shape of each."""


def is_of(shape: Shape, value: Any) -> bool:
    """Whether a value, which may be an `Instance`, is of the type."""
    return value.cls in shape.classes if isinstance(value, Instance | Items) else shape.admits(value)


def surely_fits(shape: Shape, value: Any) -> bool:
    """Like `is_of` for a literal, but it looks at every part, and trusts no shape that admits anything."""
    exact = exact_shape(shape, value)
    if exact is None or type(value) not in exact.classes or not exact.admits(value):
        return False
    if isinstance(exact, TextShape | Scalar):
        return True
    parts = parts_of(exact, value) if isinstance(exact, SequenceShape | TableShape | FixedTuple) else None
    return (value is None) if parts is None else all(map(surely_fits, parts.shapes, parts.values))


def exact_shape(shape: Shape, value: Any) -> Shape | None:
    """The shape without aliases, defaults and unions, if the value is of one of its options."""
    shape = declared_shape(shape).resolved()
    if not isinstance(shape, Union):
        return shape
    options = (option for option in shape.given if is_of(option, value))
    return next((exact_shape(option, value) for option in options), None)


@cache
def _pair_shape(table: TableShape) -> Shape:
    return FixedTuple(tuple, "entry", table.parts)


def _any_number(values: list[Any], item: Shape, rebuilt: Callable[[list[Any]], Any]) -> Parts:
    return Parts(values, [item] * len(values), rebuilt, item)


def parts_of(shape: Shape, value: Any) -> Parts | None:
    """`None` for a value that has no parts, or whose shape only the VM can take apart."""
    kind = type(value)
    if isinstance(shape, OneOf):
        return None
    if isinstance(shape, SequenceShape) and kind in (list, tuple):
        return _any_number(list(value), shape.item, kind)
    if isinstance(shape, FixedTuple) and isinstance(value, tuple) and len(value) == len(shape.items):
        return Parts(list(value), shape.items, lambda values: tuple.__new__(kind, values))
    if isinstance(shape, TableShape) and kind in _TABLES:
        return _table_parts(shape, value)
    if isinstance(shape, OneShot) and kind is Instance:
        return Parts([value.args[0]], [shape.items], lambda values: Instance(iter, tuple(values)))
    if isinstance(shape, Answering) and kind is Stub:
        return Parts(value.returns[:1], [shape.result], Stub)
    return _member_parts(shape, value) if isinstance(shape, Composite) and kind in (Instance, dict) else None


def _table_parts(shape: TableShape, table: Any) -> Parts:
    if shape.values is None:
        return _any_number(sorted(table, key=repr), shape.keys, type(table))
    factory = getattr(table, "default_factory", None)
    return _any_number(
        list(table.items()), _pair_shape(shape), lambda pairs: host_table(type(table), pairs, factory)
    )


def _member_parts(shape: Composite, value: Any) -> Parts | None:
    shapes = {member.name: member.shape for member in shape.members}
    args, named = ((), value) if type(value) is dict else (value.args, value.fields or value.kwargs)
    if len(args) > len(shapes) or not named.keys() <= shapes.keys():
        return None

    def rebuilt(values: list[Any]) -> Any:
        given = dict(zip(named, values[len(args) :], strict=True))
        if type(value) is dict:
            return given
        if value.fields is not None:
            return Instance(value.cls, fields=given)
        return Instance(value.cls, tuple(values[: len(args)]), given)

    names = [*list(shapes)[: len(args)], *named]
    return Parts([*args, *named.values()], [shapes[name] for name in names], rebuilt)


def without_options(shape: Shape, value: Any) -> Any:
    """The value, but an object is made from only the arguments that its constructor must have."""
    exact = exact_shape(shape, value)
    if not (isinstance(exact, Constructed) and isinstance(value, Instance)):
        return value
    needed = {member.name for member in exact.members if member.default is MISSING}
    return Instance(
        value.cls, value.args, {name: part for name, part in value.kwargs.items() if name in needed}
    )


def made(value: Any) -> Any:
    """The real value that a description stands for. It runs constructors, and shares nothing mutable."""
    return value if type(value) in SCALARS else _copied(value, _real_object)


def unshared(value: Any) -> Any:
    """A description in which no two parts are one object, as in what `made` gives."""
    return _copied(value, lambda description: description)


def _real_object(description: Instance | Items | Stub) -> Any:
    if isinstance(description, Items):
        return description.cls(description.items)
    if isinstance(description, Stub):
        return lambda *args, **kwargs: description.returns[0]
    if description.fields is None:
        return description.cls(*description.args, **description.kwargs)
    bare = object.__new__(description.cls)
    for name, field in description.fields.items():
        object.__setattr__(bare, name, field)
    return bare


def _copied(value: Any, finish: Callable[[Instance | Items | Stub], Any]) -> Any:
    kind = type(value)
    if kind in SCALARS:
        return value

    def each(items: Any) -> list[Any]:
        return [item if type(item) in SCALARS else _copied(item, finish) for item in items]

    def by_name(named: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(named, each(named.values()), strict=True))

    if kind is list:
        return each(value)
    if kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return tuple.__new__(kind, each(value))
    if kind is set or kind is frozenset:
        return kind(each(sorted(value, key=repr)))
    if kind in _TABLES:
        return host_table(kind, each(value.items()), getattr(value, "default_factory", None))
    if kind is Instance:
        fields = None if value.fields is None else by_name(value.fields)
        return finish(Instance(value.cls, tuple(each(value.args)), by_name(value.kwargs), fields))
    if kind is Items:
        return finish(Items(value.cls, each(value.items)))
    if kind is Stub:
        return finish(Stub(each(value.returns[:1])))  # Answers in turn were pure only for one path's calls.
    if kind is collections.deque:
        return collections.deque(each(value), value.maxlen)
    return copy.copy(value) if kind is bytearray else value
