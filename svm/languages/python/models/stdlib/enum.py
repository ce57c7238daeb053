"""Enum classes. Members are host objects; only what would change a class, or be slow, is modelled."""

from __future__ import annotations

import enum
import functools
import math
import operator
from typing import Any

from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences.lists import fixed_items
from svm.languages.python.tables.keys import note_search_by_equality
from svm.languages.python.values.base import ADOPTED, as_int
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.host_attributes import writes_to
from svm.machine.svm import SVM
from svm.terms.term import Term, Value


def _leave_if_changed(svm: SVM, cls: Any) -> None:
    """The models read the real class's tables, where a path's changes do not show."""
    for name in ("_value2member_map_", "_member_map_", "_member_names_"):
        if name in writes_to(svm, cls) or _is_changed(svm, getattr(cls, name)):
            svm.hand_over(f"an enum whose {name} has been changed is not modelled")


def _is_changed(svm: SVM, host: Any) -> bool:
    adopted = svm.get(ADOPTED[id(host)])
    if adopted is None:
        return False
    if isinstance(host, dict):
        entries = svm.load(adopted[0]).entries.at_hand() or ()
        ours = [part for entry in entries if entry is not None for part in (entry.key, entry.value)]
        real = [part for pair in host.items() for part in pair]
    else:
        ours, real = list(fixed_items(svm, adopted[0]) or ()), host
    return len(ours) != len(real) or not all(map(operator.is_, ours, real))


@primitive
def _members(svm: SVM, cls: Any) -> tuple[Any, ...]:
    _leave_if_changed(svm, cls)
    return tuple(cls._member_map_[name] for name in cls._member_names_)


@interpreted_model(enum.EnumType.__iter__)
def _iterate(cls: Any) -> Any:
    return iter(_members(cls))


@interpreted_model(enum.EnumType.__len__)
def _count(cls: Any) -> int:
    return len(_members(cls))


def _entries(cls: Any) -> tuple[tuple[Any, Any], ...]:
    """Each value that finds a member. The class's table may hold aliases, and lacks what has no hash."""
    table = cls._value2member_map_
    listed = set(map(id, table.values()))
    others = [(member._value_, member) for member in cls._member_map_.values() if id(member) not in listed]
    return (*table.items(), *others)


@model(enum.EnumType.__call__)
def _call(svm: SVM, cls: Any, value: Value, /) -> ValueOrCall:
    _leave_if_changed(svm, cls)
    if issubclass(cls, enum.Flag) and cls._missing_.__module__ != "enum":
        svm.hand_over("a Flag with a `_missing_` of its own is not modelled")
    if issubclass(cls, enum.Flag) and as_int(value) is not None and not isinstance(value, cls):
        return host_call(svm, cls, svm.pin(as_int(value)))
    if issubclass(cls, enum.Flag) and not isinstance(value, cls):
        svm.mark("a value that is no int finds only the combinations that a Flag remembers")
    entries = _entries(cls)
    if not entries or any(type(key) is float and math.isnan(key) for key, _ in entries):
        svm.hand_over("calling an enum that has no members, or a NaN among its values, is not modelled")
    for key in (value, *(key for key, _ in entries)):
        note_search_by_equality(svm, key)
    return call(svm, _by_value, (cls, value, entries))


@interpreted
def _by_value(cls: Any, value: Any, entries: Any) -> Any:
    if type(value) is cls:
        return value
    for key, member in entries:
        if key == value:
            return member
    try:
        found = cls._missing_(value)
    except Exception as error:
        if not isinstance(error, ValueError):
            error.__context__ = ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        raise
    if found is None:
        raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
    if not isinstance(found, cls):
        raise TypeError(f"{cls.__name__}._missing_ returned {found!r} instead of None or a member")
    return found


def _on_host(method: Any, svm: SVM, member: Any, *others: Value) -> ValueOrCall:
    """Runs a method of `Flag` for real. It may add members to the class, but nobody can tell that."""
    _leave_if_changed(svm, type(member))
    if any(isinstance(one, enum.Flag) and "_value_" in writes_to(svm, one) for one in (member, *others)):
        svm.hand_over("a flag whose value has been changed is not modelled")
    if not all(type(other) is Term or isinstance(other, int | enum.Flag) for other in others):
        return (
            NotImplemented if method is not enum.Flag.__contains__ else host_call(svm, method, member, None)
        )
    result = host_call(svm, method, member, *map(svm.pin, others))
    return call(svm, iter, (tuple(result),)) if method is enum.Flag.__iter__ else result


_OPERATIONS = ("or", "and", "xor", "ror", "rand", "rxor", "invert", "contains", "bool", "len", "iter")
for _method in methods(enum.Flag, *[f"__{name}__" for name in _OPERATIONS]):
    model(_method)(functools.partial(_on_host, _method))
