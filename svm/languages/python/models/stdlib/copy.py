"""`copy`: objects that `__reduce_ex__` would take apart are copied here directly."""

from __future__ import annotations

import collections
import copy
import copyreg
import datetime
import enum
from types import BuiltinFunctionType, FunctionType
from typing import Any

from svm.languages.python.host.graph import is_native
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.own_attributes import Attributes, own_names
from svm.languages.python.runtime.protocols import has_special
from svm.languages.python.runtime.registry import interpreted, interpreted_model, primitive
from svm.languages.python.values.base import MISSING, SCALARS, fields_of, set_field, type_of
from svm.languages.python.values.host_attributes import host_dict, writes_to
from svm.languages.python.values.summarising import rely_on_identity
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_PICKLING = (
    "__reduce__",
    "__reduce_ex__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
    "__getnewargs_ex__",
    "__new__",
    "__getattribute__",
    "__getattr__",
)
"""What the real copy may run. It looks its hooks up on the instance, and on the copy while that is empty."""
_MAPPINGS = (dict, collections.OrderedDict, collections.defaultdict, collections.Counter)
_COPIES: SlotFamily[tuple[Ref, Ref | int], tuple[Value, Value]] = SlotFamily("copies", (MISSING, None))
"""By a memo and an object or its id: the copy, and the object, which keeps that id its own."""


_WITH_ZONES = (datetime.datetime, datetime.time)


@primitive
def _is_atomic(svm: SVM, value: Value) -> bool:
    cls = type_of(value)
    if issubclass(cls, enum.Enum):
        own_bases = [base for base in cls.__mro__ if base.__module__ != "enum"]
        return all(vars(base).keys().isdisjoint(("__copy__", "__deepcopy__")) for base in own_bases)
    is_named = issubclass(cls, type | FunctionType | BuiltinFunctionType)
    is_value = cls.__module__ in ("datetime", "time") or cls.__name__ in ("Decimal", "Pattern", "Match")
    return cls in SCALARS or is_named or (is_native(cls) and is_value)


@primitive
def _state(svm: SVM, value: Value) -> Value:
    """An ordinary instance's attributes, as pairs."""
    bases = type_of(value).__mro__[:-1]
    if type_of(value) in copyreg.dispatch_table:
        svm.hand_over(f"copying a {type_of(value).__name__} through copyreg is not modelled")
    has_slots = any(vars(base).get("__slots__") for base in bases)
    # Slots are filled through `setattr`, and those of a host object are not among its fields.
    is_set_plainly = type(value) is Ref and not any("__setattr__" in vars(base) for base in bases)
    if (has_slots and not is_set_plainly) or any(
        is_native(base) or not vars(base).keys().isdisjoint(_PICKLING) for base in bases
    ):
        svm.hand_over(f"copying a {type_of(value).__name__} is not modelled")
    fields = (
        fields_of(svm.memory, value) if type(value) is Ref else {**host_dict(value), **writes_to(svm, value)}
    )
    if not fields.keys().isdisjoint((*_PICKLING, "__deepcopy__")):
        svm.hand_over("copying an object that holds a hook among its own attributes is not modelled")
    return tuple((name, field) for name, field in fields.items() if field is not MISSING)


@primitive
def _with_no_attributes(svm: SVM, container: Ref) -> Ref:
    """The container, whose `copy` method would leave out any attributes that it has been given."""
    if any(name[0] != "<" for name in fields_of(svm.memory, container)):
        svm.hand_over(f"copying a {container.type.__name__} that has attributes is not modelled")
    return container


@primitive
def _is_rebuilt_as_it_is(svm: SVM, items: Value) -> bool:
    """Whether copying an instance of a subclass of tuple runs none of the program's code."""
    for base in type_of(items).__mro__:
        hooks = vars(base).keys() & {*_PICKLING, "__iter__"}
        if "_fields" in vars(base):
            hooks -= {"__new__", "__getnewargs__"}  # `namedtuple` wrote these two.
        if hooks and not is_native(base):
            return False
    has_attributes = any(name[0] != "<" for name in own_names(svm, items))
    return not has_attributes and type_of(items) not in copyreg.dispatch_table


_put = primitive(set_field)


@primitive
def _recall(svm: SVM, memo: Ref, value: Value, copied: Value = MISSING) -> Value:
    """The copy made of an object under this memo; given a copy, it is remembered."""
    rely_on_identity(svm)
    known = _COPIES[memo, value if type(value) is Ref else id(value)]
    if copied is not MISSING:
        svm.set(known, (copied, value))
    return svm.get(known)[0]


@interpreted_model(copy.copy)
def _copy(x: Any) -> Any:
    if _is_atomic(x) or type(x) in (frozenset, tuple):
        return x
    if type(x) is Attributes:
        return x.copy()
    if type(x) in (list, set, bytearray, *_MAPPINGS):
        return _with_no_attributes(x).copy()
    if getattr(type(x), "__copy__", None) is not None:
        return type(x).__copy__(x)
    if isinstance(x, tuple) and not hasattr(x, "__dict__") and _is_rebuilt_as_it_is(x):
        return tuple.__new__(type(x), list(x))
    state, result = _state(x), object.__new__(type(x))
    for name, field in state:
        _put(result, name, field)
    return result


@interpreted
class _Memo(dict[int, Any]):
    """The memo of a deep copy. The real one is filled by id, so the program may only pass this one on."""

    def _used(self, *args: Any) -> Any:
        give_up("using the memo of a deep copy")

    __getattribute__ = __getitem__ = __setitem__ = __delitem__ = __contains__ = _used
    __len__ = __iter__ = __reversed__ = __eq__ = __ne__ = __or__ = __ror__ = __ior__ = __repr__ = _used


@interpreted_model(copy.deepcopy)
def _deep_copy(x: Any, memo: Any = None) -> Any:
    if _is_atomic(x):
        if type(x) in _WITH_ZONES and type(x.tzinfo).__module__ not in ("builtins", "datetime", "zoneinfo"):
            give_up("a deep copy of a time with a zone from outside the standard library")
        return x
    if type(x) is Attributes:
        if memo is not None:
            give_up("a deep copy of something that holds a __dict__")
        x = x.copy()
    if type(memo) is not _Memo:
        if memo is not None:
            give_up("a deep copy with a memo of the program's own")
        memo = _Memo()
    cls = type(x)
    result = _recall(memo, x)
    if result is not MISSING:
        return result
    if has_special(x, "__deepcopy__"):
        result = x.__deepcopy__(memo)
        return x if result is x else _recall(memo, x, result)
    if cls in (tuple, set, frozenset, bytearray):
        return _recall(memo, x, cls(_deep_copy(item, memo) for item in x))
    if isinstance(x, tuple) and hasattr(cls, "_make") and _is_rebuilt_as_it_is(x):
        return tuple.__new__(cls, [_deep_copy(item, memo) for item in x])
    if cls in (list, collections.deque, *_MAPPINGS):
        if cls is collections.defaultdict and not _is_atomic(x.default_factory):
            give_up("a deep copy of a defaultdict whose factory has state")
        result = _recall(memo, x, _with_no_attributes(x).copy())
        result.clear()
        for item in x:
            if isinstance(x, dict):
                result[_deep_copy(item, memo)] = _deep_copy(x[item], memo)
            else:
                result.append(_deep_copy(item, memo))
        return result
    state, result = _state(x), _recall(memo, x, object.__new__(cls))
    for name, field in state:
        _put(result, name, _deep_copy(field, memo))
    return result
