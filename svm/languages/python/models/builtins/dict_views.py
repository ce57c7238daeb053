"""Iterators and views of a dict, and the read-only proxy."""

from __future__ import annotations

import gc
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from svm.languages.python.models.builtins.dicts import is_same
from svm.languages.python.models.builtins.operands import check_inherits, takes_keys
from svm.languages.python.models.builtins.sets import note_common_members
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.tables.access import iterate, iterators, table_of
from svm.languages.python.tables.table import Entry
from svm.languages.python.values.base import MISSING, Symbolic, force, is_a, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import note_viewed
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

KEYS: Any = type({}.keys())
VALUES: Any = type({}.values())
ITEMS: Any = type({}.items())
_PICKS: dict[str, Callable[[SVM, Entry], Value]] = {
    "keys": lambda svm, entry: entry.key,
    "values": lambda svm, entry: entry.value,
    "items": lambda svm, entry: (entry.key, entry.value),
}
_ITERATORS = {part: type(iter(getattr({}, part)())) for part in _PICKS}
iterators(*_ITERATORS.values())


class _Window(Symbolic):
    """A view or a proxy of a mapping."""

    def __init__(self, cls: Any, mapping: Value) -> None:
        self.type = cls
        self.mapping = mapping

    def concrete(self, view: View, cls: type) -> Any:
        mapping = view.concrete(self.mapping)
        if not isinstance(mapping, dict):
            raise NotImplementedError
        return MappingProxyType(mapping) if cls is MappingProxyType else getattr(mapping, _part(cls))()

    def describe(self, view: View, cls: type) -> str:
        mapping = view.describe(self.mapping)
        return f"mappingproxy({mapping})" if cls is MappingProxyType else f"{mapping}.{_part(cls)}()"

    def children(self, view: View) -> list[tuple[str, Value]]:
        return view.children(self.mapping)


def _part(cls: type) -> str:
    return "keys" if issubclass(cls, dict) else cls.__name__.rpartition("_")[2]


def _mapping_of(svm: SVM, window: Value) -> Value:
    if isinstance(window, _Window):
        return window.mapping
    if type(window) is Ref:
        return window
    # A host view or proxy offers no other way to the mapping behind it.
    mapping = gc.get_referents(window)[0]
    note_viewed(svm, mapping)
    return force(svm, mapping)


_mapping = primitive(_mapping_of)


def model_views(owner: type) -> None:
    """Models `keys`, `values`, `items` and iteration for `dict` or a built-in subclass."""
    views = [type(getattr(owner(), part)()) for part in _PICKS]
    for part, cls in zip(_PICKS, views, strict=True):
        model(methods(owner, part))(_opener(cls))
    model(methods((owner, *views), "__iter__"))(_iterate)
    model(methods((owner, *views), "__reversed__"))(_reverse)


def _opener(cls: type) -> Callable[[SVM, Value], Value]:
    return lambda svm, self: _Window(cls, self)


def _iterate(svm: SVM, self: Value) -> Value:
    part = _part(type_of(self))
    return iterate(svm, _ITERATORS[part], _mapping_of(svm, self), _PICKS[part])


def _reverse(svm: SVM, self: Value) -> Value:
    part, mapping = _part(type_of(self)), _mapping_of(svm, self)
    return iterate(svm, _ITERATORS[part], mapping, _PICKS[part], table_of(svm, mapping).slots(svm)[::-1])


model_views(dict)


@model(methods((KEYS, VALUES, ITEMS), "__len__"))
def _length(svm: SVM, self: Value) -> Value:
    return table_of(svm, _mapping_of(svm, self)).count


@model(methods(KEYS, "__contains__"))
def _has_key(svm: SVM, self: Value, key: Value, /) -> ValueOrCall:
    return call(svm, dict.__contains__, (_mapping_of(svm, self), key))


@interpreted_model(methods(ITEMS, "__contains__"))
def _has_item(self: Any, item: Any) -> bool:
    if not isinstance(item, tuple) or tuple.__len__(item) != 2:
        return False
    value = dict.get(_mapping(self), tuple.__getitem__(item, 0), MISSING)
    return value is not MISSING and bool(is_same(value, tuple.__getitem__(item, 1)))


@interpreted_model(methods((KEYS, VALUES, ITEMS), "__repr__"))
def _repr(self: Any) -> str:
    return f"{type(self).__name__}({list(self)!r})"


@interpreted
def _has_items(self: Any, other: Any) -> bool:
    """Whether it shows which side CPython walks and which it asks, since an item may not be hashable."""
    return isinstance(self, ITEMS) or isinstance(other, ITEMS)


@interpreted_model(methods((KEYS, ITEMS), "isdisjoint"))
def _is_disjoint(self: Any, other: Any) -> bool:
    check_inherits(other, set, "__contains__", "__iter__", "__len__")
    check_inherits(other, frozenset, "__contains__", "__iter__", "__len__")
    is_set = isinstance(other, (set, frozenset, KEYS, ITEMS))
    if is_set and _has_items(self, other) and len(other) > len(self):
        self, other = other, self
    return not any(item in self for item in other)


@interpreted
def _is_within(small: Any, large: Any) -> bool:
    return all(item in large for item in small)


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    @interpreted
    def compare(self: Any, other: Any) -> Any:
        return holds(self, other) if isinstance(other, (set, frozenset, KEYS, ITEMS)) else NotImplemented

    return compare


for _name, _holds in {
    "eq": lambda ours, theirs: len(ours) == len(theirs) and _is_within(ours, theirs),
    "ne": lambda ours, theirs: len(ours) != len(theirs) or not _is_within(ours, theirs),
    "le": lambda ours, theirs: len(ours) <= len(theirs) and _is_within(ours, theirs),
    "lt": lambda ours, theirs: len(ours) < len(theirs) and _is_within(ours, theirs),
    "ge": lambda ours, theirs: len(ours) >= len(theirs) and _is_within(theirs, ours),
    "gt": lambda ours, theirs: len(ours) > len(theirs) and _is_within(theirs, ours),
}.items():
    interpreted_model(methods((KEYS, ITEMS), f"__{_name}__"))(_comparison(interpreted(_holds)))


@primitive
def _common(svm: SVM, view: Value, members: Ref) -> Ref:
    if type(view) is _Window:
        note_common_members(svm, table_of(svm, view.mapping), table_of(svm, members))
    return members


@interpreted_model(methods((KEYS, ITEMS), "__and__", "__rand__"))
def _intersection(self: Any, other: Any) -> Any:
    if _has_items(self, other):
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, (KEYS, ITEMS)) and len(other) > len(self):
            self, other = other, self
    return _common(self, {item for item in other if item in self})


@interpreted
def _in_only_one(left: Any, right: Any) -> Any:
    if isinstance(left, ITEMS) and isinstance(right, ITEMS):
        # The items that both have are never hashed.
        return {item for item in right if item not in left} | {item for item in left if item not in right}
    return set(left).symmetric_difference(right)


for _name, _operation in {
    "or": lambda self, other: set(self).union(other),
    "ror": lambda self, other: set(other).union(self),
    "sub": lambda self, other: set(self).difference(other),
    "rsub": lambda self, other: set(other).difference(self),
    "xor": _in_only_one,
    "rxor": lambda self, other: _in_only_one(other, self),
}.items():
    interpreted_model(methods((KEYS, ITEMS), f"__{_name}__"))(_operation)


@model(MappingProxyType)
def _proxy(svm: SVM, mapping: Value) -> Value:
    if is_a(mapping, (list, tuple)) or not takes_keys(svm, mapping):
        throw(svm, TypeError, f"mappingproxy() argument must be a mapping, not {type_name(mapping)}")
    return _Window(MappingProxyType, mapping)


def _forwarded(name: str) -> Callable[..., Any]:
    @interpreted
    def forward(self: Any, *args: Any) -> Any:
        return getattr(_mapping(self), name)(*args)

    return forward


for _name in ("get", "keys", "values", "items", "copy"):
    interpreted_model(methods(MappingProxyType, _name))(_forwarded(_name))
interpreted_model(methods(MappingProxyType, "__reversed__"))(_forwarded("__reversed__"))
# These apply the operator, which has fallbacks that the mapping's method alone lacks.
_APPLIED: dict[str, Callable[..., Any]] = {
    "getitem": lambda self, key: _mapping(self)[key],
    "contains": lambda self, key: key in _mapping(self),
    "len": lambda self: len(_mapping(self)),
    "iter": lambda self: iter(_mapping(self)),
    "str": lambda self: str(_mapping(self)),
    "eq": lambda self, other: _mapping(self) == other,
    "ne": lambda self, other: _mapping(self) != other,
    "or": lambda self, other: _mapping(self) | other,
    "ror": lambda self, other: other | _mapping(self),
}
for _name, _applied in _APPLIED.items():
    interpreted_model(methods(MappingProxyType, f"__{_name}__"))(_applied)
