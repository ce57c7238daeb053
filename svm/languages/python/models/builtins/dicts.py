"""`dict`."""

from __future__ import annotations

import collections.abc
from typing import Any

from svm.languages.python.models.builtins.operands import leave_unless_subclass
from svm.languages.python.runtime.calls import call, call_method
from svm.languages.python.runtime.length_hints import listed
from svm.languages.python.runtime.protocols import is_same_item
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.runtime.repr_guard import Printing
from svm.languages.python.tables.access import TableShape, table_of
from svm.languages.python.tables.keys import hashable
from svm.languages.python.tables.table import Table
from svm.languages.python.values.base import MISSING, force, is_a, type_of
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.shapes import Shape, shape_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value


@shape_of(dict, collections.abc.Mapping, collections.abc.MutableMapping)
def _shape(cls: type, keys: Shape, values: Shape) -> Shape:
    return TableShape(dict, keys, values)


@model(methods(dict, "__new__"), forced=1)
def new(svm: SVM, cls: type, /, *args: Value, **kwargs: Value) -> Value:
    leave_unless_subclass(svm, cls, dict)
    return svm.allocate(cls, Table())


@model(dict, forced=0)
def _construct(svm: SVM, /, *args: Value, **kwargs: Value) -> ValueOrCall:
    empty = svm.allocate(dict, Table())
    return call(svm, _filled, (empty, args, kwargs)) if args or kwargs else empty


@interpreted
def _filled(self: Any, args: Any, kwargs: Any) -> Any:
    update_with(self, args, kwargs)
    return self


@interpreted_model(methods(dict, "__init__", "update"))
def _update(self: Any, /, *args: Any, **kwargs: Any) -> None:
    update_with(self, args, kwargs)


@interpreted
def update_with(self: Any, args: Any, kwargs: Any) -> None:
    if len(args) > 1:
        raise TypeError(f"dict expected at most 1 argument, got {len(args)}")
    for source in args:
        if isinstance(source, dict) and type(source).__iter__ is dict.__iter__:
            if not _shares(self, source):
                for key, value in dict.items(source):
                    dict.__setitem__(self, key, value)
        elif hasattr(source, "keys"):
            for key in listed(source.keys()):
                dict.__setitem__(self, key, source[key])
        else:
            for position, element in enumerate(source):
                pair = element if type(element) is tuple else listed(element)
                if len(pair) != 2:
                    size = f"has length {len(pair)}; 2 is required"
                    raise ValueError(f"dictionary update sequence element #{position} {size}")
                dict.__setitem__(self, pair[0], pair[1])
    for key, value in kwargs.items():
        dict.__setitem__(self, key, value)


@primitive
def _shares(svm: SVM, self: Ref, source: Ref) -> bool:
    """Update in one step where that keeps an input's entries unmade."""
    table, given = table_of(svm, self), table_of(svm, source)
    if type(table.count) is not int or table.count:
        is_input_alone = table.input is None and given.input is not None and not given.entries.length
        if is_input_alone:
            svm.store(self, table.updated_by_input(svm, given))
        return is_input_alone
    shared = given.copy()
    shared.version, shared.factory = table.version + 1, table.factory
    svm.store(self, shared)
    return True


@interpreted_model(methods(dict, "fromkeys"))
def from_keys(cls: Any, keys: Any, value: Any = None, /) -> Any:
    result = cls()
    for key in keys:
        result[key] = value
    return result


@model(methods(dict, "__len__"))
def _length(svm: SVM, self: Ref) -> Value:
    return svm.known(table_of(svm, self).count)


@model(methods(dict, "__contains__"))
def _contains(svm: SVM, self: Ref, key: Value, /) -> Value:
    return table_of(svm, self).holds(svm, hashable(svm, key))


@model(methods(dict, "__getitem__"))
def _get_item(svm: SVM, self: Ref, key: Value, /) -> ValueOrCall:
    value = table_of(svm, self).get(svm, hashable(svm, key))
    if value is not MISSING:
        return value
    fallback = lookup(svm, self.type, "__missing__")
    if fallback is MISSING:
        throw(svm, KeyError, key)
    return call_method(svm, fallback, self, (key,))


@model(methods(dict, "get"), forced=2)
def _get(svm: SVM, self: Ref, key: Value, default: Value = None, /) -> Value:
    value = table_of(svm, self).get(svm, hashable(svm, key))
    return default if value is MISSING else value


@model(methods(dict, "__setitem__"), forced=2)
def set_item(svm: SVM, self: Ref, key: Value, value: Value, /) -> None:
    svm.store(self, table_of(svm, self).put(svm, hashable(svm, key), value))


@model(methods(dict, "setdefault"), forced=2)
def _set_default(svm: SVM, self: Ref, key: Value, default: Value = None, /) -> Value:
    value = _get(svm, self, key, MISSING)
    if value is MISSING:
        set_item(svm, self, key, default)
    return default if value is MISSING else value


def _is_unhashable(svm: SVM, key: Value) -> bool:
    if type(key) is tuple:
        return any(_is_unhashable(svm, force(svm, item)) for item in key)
    return type_of(key).__hash__ is None


@model(methods(dict, "pop"), forced=2)
def pop(svm: SVM, self: Ref, key: Value, default: Value = MISSING, /) -> Value:
    table = table_of(svm, self)
    # An empty dict answers before it hashes the key.
    is_empty = _is_unhashable(svm, key) and not svm.decide(table.is_filled())
    slot = None if is_empty else table.find(svm, hashable(svm, key))
    if slot is not None:
        svm.store(self, table.without(svm, slot))
        return table.entry(svm, slot).value
    if default is MISSING:
        throw(svm, KeyError, key)
    return default


@model(methods(dict, "__delitem__"))
def delete_item(svm: SVM, self: Ref, key: Value, /) -> None:
    pop(svm, self, hashable(svm, key))


@model(methods(dict, "popitem"))
def _pop_item(svm: SVM, self: Ref) -> Value:
    table = table_of(svm, self)
    slot = table.last(svm)
    if slot is None:
        throw(svm, KeyError, "popitem(): dictionary is empty")
    svm.store(self, table.without(svm, slot))
    return tuple(table.entry(svm, slot)[:2])


@model(methods(dict, "clear"))
def clear(svm: SVM, self: Ref) -> None:
    svm.store(self, table_of(svm, self).refilled(()))


@interpreted_model(methods(dict, "copy"))
def _copy(self: Any) -> Any:
    # An empty dict is not asked for its keys, whatever its class says.
    return dict(self) if type(self) is dict or dict.__len__(self) else {}


@interpreted_model(methods(dict, "__or__"))
def _merged(self: Any, other: Any) -> Any:
    return _filled(_copy(self), (other,), {}) if isinstance(other, dict) else NotImplemented


@interpreted_model(methods(dict, "__ror__"))
def _merged_into(self: Any, other: Any) -> Any:
    return _merged(other, self) if isinstance(other, dict) else NotImplemented


@interpreted_model(methods(dict, "__ior__"))
def _merge(self: Any, other: Any) -> Any:
    return _filled(self, (other,), {})


@model(methods(dict, "__eq__"))
def _equal(svm: SVM, self: Ref, other: Value, /) -> ValueOrCall:
    if not is_a(other, dict):
        return NotImplemented
    return table_of(svm, self).is_copy_of(table_of(svm, other)) or call(svm, _same_entries, (self, other))


@interpreted
def _same_entries(self: Any, other: Any) -> bool:
    if dict.__len__(self) != dict.__len__(other):
        return False
    for key, value in dict.items(self):
        theirs = dict.get(other, key, MISSING)
        if theirs is MISSING or not is_same(value, theirs):
            return False
    return True


@interpreted
def is_same(left: Any, right: Any) -> Any:
    """How containers compare their items."""
    same = is_same_item(left, right)
    return left == right if same is None else same


@interpreted_model(methods(dict, "__ne__"))
def _unequal(self: Any, other: Any) -> Any:
    return not dict.__eq__(self, other) if isinstance(other, dict) else NotImplemented


@model(methods((dict, type({}.values())), "__lt__", "__le__", "__gt__", "__ge__"))
def _unordered(svm: SVM, self: Ref, other: Value, /) -> Value:
    return NotImplemented


@interpreted_model(methods(dict, "__repr__"))
def _repr(self: Any) -> str:
    with Printing(self) as is_nested:
        if is_nested:
            return "{...}"
        return "{" + ", ".join([f"{key!r}: {value!r}" for key, value in dict.items(self)]) + "}"
