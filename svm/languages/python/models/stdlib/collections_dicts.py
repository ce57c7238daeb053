"""`defaultdict`, `OrderedDict` and `Counter`."""

from __future__ import annotations

import collections
from collections import Counter, OrderedDict, defaultdict
from typing import Any

from svm.languages.python.inputs.basic import Scalar
from svm.languages.python.models.builtins import dicts
from svm.languages.python.models.builtins.dict_views import model_views
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model, primitive
from svm.languages.python.runtime.repr_guard import Printing
from svm.languages.python.tables.access import TableShape, table_of
from svm.languages.python.tables.keys import hashable
from svm.languages.python.values.base import MISSING, fields_of
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.set_order import note_effect
from svm.languages.python.values.shapes import Shape, shape_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import INT, Value

_FACTORIES = (int, float, str, list, set, dict, bool)


@shape_of(OrderedDict, defaultdict)
def _shape(cls: type, keys: Shape, values: Shape) -> Shape:
    made = values.classes[0] if values.classes and values.classes[0] in _FACTORIES else None
    return TableShape(cls, keys, values, made if cls is defaultdict else None)


@shape_of(Counter)
def _counter_shape(cls: type, keys: Shape) -> Shape:
    return TableShape(Counter, keys, Scalar(INT))


@interpreted_model(collections._count_elements)  # type: ignore[attr-defined]
def _count_elements(counts: Any, items: Any) -> None:
    cls = type(counts)
    # C reads a dict directly, and so overlooks a `get` among the instance's own attributes.
    is_direct = isinstance(counts, dict) and cls.get is dict.get and cls.__setitem__ is dict.__setitem__
    for item in items:
        counts[item] = (dict.get(counts, item, 0) if is_direct else counts.get(item, 0)) + 1


@primitive
def _set_factory(svm: SVM, self: Ref, factory: Value) -> None:
    table = table_of(svm, self).copy()
    table.factory = factory
    svm.store(self, table)


@model(methods(defaultdict, "default_factory"))
def _factory(svm: SVM, self: Ref) -> Value:
    return fields_of(svm.memory, self).get("default_factory", table_of(svm, self).factory)


@interpreted_model(methods(defaultdict, "__init__"))
def _initialize(self: Any, factory: Any = None, /, *args: Any, **kwargs: Any) -> None:
    if factory is not None and not callable(factory):
        raise TypeError("first argument must be callable or None")
    _set_factory(self, factory)
    dicts.update_with(self, args, kwargs)


_note_effect = primitive(note_effect)
_factory_of = primitive(_factory)


@interpreted_model(methods(defaultdict, "__missing__"))
def _missing(self: Any, key: Any) -> Any:
    factory = _factory_of(self)
    if factory is None:
        raise KeyError(key)
    _note_effect()
    value = self[key] = factory()
    return value


@interpreted
def _joined(result: Any, other: Any) -> Any:
    """Adds the entries as `|` and `|=` do, which is not through a subclass's `update`."""
    if isinstance(result, OrderedDict):
        _update(result, other)
    else:
        dict.update(result, other)
    return result


@interpreted
def _like(self: Any, items: Any) -> Any:
    return type(self)(_factory_of(self), items) if isinstance(self, defaultdict) else type(self)(items)


_BOTH = (defaultdict, OrderedDict)
interpreted_model(methods(defaultdict, "copy", "__copy__"))(lambda self: _like(self, self))


@interpreted_model(methods(OrderedDict, "copy"))
def _copy(self: Any) -> Any:
    copied = type(self)()
    for key in OrderedDict.__iter__(self):
        copied[key] = self[key]
    return copied


@interpreted_model(methods(_BOTH, "__or__"))
def _merged(self: Any, other: Any) -> Any:
    return _joined(_like(self, self), other) if isinstance(other, dict) else NotImplemented


@interpreted_model(methods(_BOTH, "__ror__"))
def _merged_into(self: Any, other: Any) -> Any:
    if isinstance(other, OrderedDict if isinstance(self, OrderedDict) else defaultdict):
        return _merged(other, self)
    return _joined(_like(self, other), self) if isinstance(other, dict) else NotImplemented


@interpreted_model(methods(defaultdict, "__repr__"))
def _default_repr(self: Any) -> str:
    return f"{type(self).__name__}({_factory_of(self)!r}, {dict.__repr__(self)})"


model_views(OrderedDict)
model(methods(OrderedDict, "__new__"), forced=1)(dicts.new)
model(methods(OrderedDict, "__setitem__"), forced=2)(dicts.set_item)
model(methods(OrderedDict, "__delitem__"))(dicts.delete_item)
model(methods(OrderedDict, "clear"))(dicts.clear)
model(methods(OrderedDict, "pop"), forced=2)(
    lambda svm, self, key, default=MISSING: dicts.pop(svm, self, hashable(svm, key), default)
)
interpreted_model(methods(OrderedDict, "fromkeys"))(
    lambda cls, iterable, value=None: dicts.from_keys(cls, iterable, value)
)
interpreted_model(methods(OrderedDict, "__ior__"))(_joined)


@interpreted_model(methods(OrderedDict, "__init__", "update"))
def _update(self: Any, /, *args: Any, **kwargs: Any) -> None:
    """Unlike a dict's, it goes through the methods of both sides, and takes each key as it comes."""
    if len(args) > 1:
        raise TypeError(f"expected at most 1 argument, got {len(args)}")
    for source in (*args, kwargs) if kwargs else args:
        if type(source) is dict and type(self) is OrderedDict:
            dict.update(self, source)
        elif type(source) is dict:
            _add_pairs(self, list(source.items()))
        elif (keys := getattr(source, "keys", MISSING)) is not MISSING:
            for key in keys():
                self[key] = source[key]
        else:
            _add_pairs(self, source.items() if hasattr(source, "items") else source)


@interpreted
def _add_pairs(self: Any, pairs: Any) -> None:
    for key, value in pairs:
        self[key] = value


@interpreted_model(methods(OrderedDict, "setdefault"))
def _set_default(self: Any, key: Any, default: Any = None) -> Any:
    if key in self:
        return self[key]
    self[key] = default
    return default


@interpreted_model(methods(OrderedDict, "popitem"))
def _pop_item(self: Any, last: Any = True) -> Any:
    last = bool(last)
    if not dict.__len__(self):
        raise KeyError("dictionary is empty")
    return dict.popitem(self) if last else _pop_first(self)


@primitive
def _pop_first(svm: SVM, self: Ref) -> Value:
    table = table_of(svm, self)
    first = table.following(svm)
    assert first is not None
    svm.store(self, table.without(svm, first[0]))
    return tuple(table.entry(svm, first[0])[:2])


@interpreted_model(methods(OrderedDict, "move_to_end"))
def _move_to_end(self: Any, key: Any, last: Any = True) -> None:
    last = bool(last)
    if not isinstance(key, (int, str)) and not dict.__len__(self):
        raise KeyError(key)  # C does not hash the key before it has looked at the size.
    _move(self, key, last)


@primitive
def _move(svm: SVM, self: Ref, key: Value, last: Value) -> None:
    table = table_of(svm, self)
    slot = table.find(svm, hashable(svm, key))
    if slot is None:
        throw(svm, KeyError, key)
    entry, rest = table.entry(svm, slot), table.without(svm, slot)
    svm.store(self, rest.appended(entry) if svm.decide(last) else rest.refilled([entry, *rest.items(svm)]))


@interpreted_model(methods(OrderedDict, "__eq__"))
def _equal(self: Any, other: Any) -> Any:
    if not isinstance(other, dict):
        return NotImplemented
    if not isinstance(other, OrderedDict):
        return dict.__eq__(self, other)
    # The order is the stored one, whatever a subclass's `__iter__` gives.
    return dict.__eq__(self, other) and list(OrderedDict.__iter__(self)) == list(OrderedDict.__iter__(other))


interpreted_model(methods(OrderedDict, "__ne__"))(
    lambda self, other: not _equal(self, other) if isinstance(other, dict) else NotImplemented
)
_PRINTS_PAIRS = "[" in repr(OrderedDict(a=1))


@interpreted_model(methods(OrderedDict, "__repr__"))
def _ordered_repr(self: Any) -> str:
    if len(self) == 0:
        return f"{type(self).__name__}()"
    with Printing(self) as is_nested:
        if is_nested:
            return "..."
        return f"{type(self).__name__}({list(self.items()) if _PRINTS_PAIRS else dict.copy(self)!r})"
