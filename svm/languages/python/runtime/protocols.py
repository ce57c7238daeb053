"""Operators and special methods, dispatched as CPython does."""

from __future__ import annotations

import re
import sys
from collections import deque
from datetime import date, datetime, timedelta
from enum import Enum
from types import FunctionType, MethodType, WrapperDescriptorType
from typing import Any

from svm.languages.python.runtime.calls import UNBOUND, call, call_method, give_up
from svm.languages.python.runtime.dict_likes import DictLike
from svm.languages.python.runtime.registry import (
    INTERPRETED,
    Primitive,
    ValueOrCall,
    find_model,
    interpreted,
    lazy_primitive,
    primitive,
)
from svm.languages.python.runtime.routines import Bound, Closure
from svm.languages.python.strings.text import Text
from svm.languages.python.values import ints, nans
from svm.languages.python.values.base import MISSING, SCALARS, as_int, fields_of, force, is_a, type_of
from svm.languages.python.values.exceptions import TRACEBACK, host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup, members_of
from svm.languages.python.values.shapes import Lazy
from svm.languages.python.values.summarising import IDENTITIES_LOST, rely_on_identity
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms import floats, integers
from svm.terms.logic import iff, not_
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Term, Value

SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "** or pow()",
    "lshift": "<<",
    "rshift": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
    "divmod": "divmod()",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_NO_OPINION = {vars(object)[f"__{name}__"] for name in ("eq", "lt", "le", "gt", "ge")}
# From Python 3.12 on, None has comparisons of its own, which also go by identity alone.
_NO_OPINION |= {getattr(type(None), f"__{name}__") for name in _MIRRORED}
_SEQUENCES = (str, bytes, list, tuple, bytearray, deque)
_WITHOUT_IDENTITY = (int, float, complex, str, bytes, tuple, frozenset, range, date, datetime, timedelta)


def call_special(svm: SVM, value: Value, name: str, *args: Value, lacking: str = "") -> ValueOrCall:
    """Call a special method. `lacking` is the `TypeError`'s message, with `{}` for the class."""
    if type(value) is Ref:
        method = members_of(svm, value.type)[name]
    else:
        value = force(svm, value)
        method = lookup(svm, type_of(value), name)
    if type(method) in UNBOUND:
        return call(svm, method, (value, *args))
    if method is MISSING or method is None:
        throw(svm, TypeError, (lacking or f"'{{}}' object does not support {name}").format(type_name(value)))
    return call_method(svm, method, value, args)


def convert(svm: SVM, value: Value, name: str, cls: type) -> ValueOrCall:
    """Calls a special method such as `__int__`, and checks the class of what the program's own gives."""
    if _runs_at_once(lookup(svm, type_of(value), name)):
        return call_special(svm, value, name)
    return call(svm, converted, (value, name, cls))


def _runs_at_once(method: Any) -> bool:
    """Whether the method is the host's or a primitive, so that its result needs no checking afterwards."""
    implementation = find_model(method)
    return type(implementation) is Primitive or (implementation is None and hasattr(method, "__objclass__"))


def truth(svm: SVM, value: Value) -> ValueOrCall:
    """The truth of a value, as a bool or a boolean term."""
    kind = type(value)
    if kind is bool:
        return value
    if kind is Term:
        if value.sort is BOOL:
            return value
        return integers.ne(value, 0) if value.sort is INT else not_(floats.eq(value, 0.0))
    if kind in SCALARS or kind is tuple:
        return bool(value)
    forced = force(svm, value)
    if forced is not value:
        return truth(svm, forced)
    if isinstance(value, Text):
        return value.truth(svm)
    cls = type_of(value)
    if (method := lookup(svm, cls, "__bool__")) is not MISSING:
        return call(svm, method, (value,)) if _runs_at_once(method) else call(svm, _own_truth, (value,))
    if lookup(svm, cls, "__len__") is MISSING:
        return True
    size = length(svm, value)
    return call(svm, _has_items, (value,)) if type(size) is Invoke else integers.gt(size, 0)


def note_second_test(svm: SVM, value: Value) -> None:
    """In `(a and b) or c`, CPython tests `a` once or twice, by its version, which `a` could tell."""
    cls = type_of(force(svm, value))
    for name in ("__bool__", "__len__"):
        method = lookup(svm, cls, name)
        if type(method) is Closure or (type(method) is FunctionType and method not in INTERPRETED):
            svm.mark(f"how often a nested `and` or `or` calls {cls.__name__}.{name} is not modelled")


def length(svm: SVM, value: Value) -> ValueOrCall:
    if type(value) in (tuple, str):
        return len(value)
    if type(value) is Ref and value.type is list:
        return svm.load(value).length
    value = force(svm, value)
    method = lookup(svm, type_of(value), "__len__")
    if method is MISSING:
        throw(svm, TypeError, f"object of type {type_name(value)!r} has no len()")
    return call(svm, method, (value,)) if _runs_at_once(method) else call(svm, _own_length, (value,))


def index(svm: SVM, value: Value) -> Value:
    """What `operator.index` gives: an int or an INT term."""
    value = force(svm, value)
    number = as_int(value)
    if number is not None:
        return number
    if lookup(svm, type_of(value), "__index__") is not MISSING:
        svm.hand_over(f"{type_name(value)}.__index__ is not modelled")
    throw(svm, TypeError, f"{type_name(value)!r} object cannot be interpreted as an integer")


def binary(svm: SVM, name: str, left: Value, right: Value, in_place: bool = False) -> ValueOrCall:
    """Applies a binary operator. `name` is its method without underscores, such as `add`."""
    left, right = force(svm, left), force(svm, right)
    ours, theirs = type_of(left), type_of(right)
    if ours is int and theirs is int and name in ints.OPERATORS:
        return ints.OPERATORS[name](svm, left, right)
    attempts = [(lookup(svm, ours, f"__{name}__"), left, right)]
    if theirs is not ours:
        reflected = lookup(svm, theirs, f"__r{name}__")
        # A built-in sequence's + and * are tried only after the other operand's number methods.
        repeats = (
            name in ("add", "mul") and _is_sequence_slot(attempts[0][0]) and not _is_sequence_slot(reflected)
        )
        overrides = ours in theirs.__mro__ and reflected is not lookup(svm, ours, f"__r{name}__")
        attempts.insert(0 if repeats or overrides else 1, (reflected, right, left))
    if in_place:
        method = lookup(svm, ours, f"__i{name}__")
        # So are its += and *=, but CPython gives a subclass the inherited += as a number method.
        waits = _is_sequence_slot(method) and (name == "mul" or ours in _SEQUENCES)
        is_reflected_first = attempts[0][1] is right and not _is_sequence_slot(attempts[0][0])
        position = 1 if waits and theirs is not ours and is_reflected_first else 0
        attempts.insert(position, (method, left, right))
    return _attempt(svm, attempts, name, left, right)


def _is_sequence_slot(method: Any) -> bool:
    return type(method) is WrapperDescriptorType and method.__objclass__ in _SEQUENCES


def compare(svm: SVM, name: str, left: Value, right: Value) -> ValueOrCall:
    """Applies a comparison. `name` is one of lt, le, gt, ge, eq and ne."""
    if name in ("eq", "ne") and (type(left) is Lazy or type(right) is Lazy):
        one, other = (left, right) if type(left) is Lazy else (right, left)
        if (same := one.shape.equal(one.place, other)) is not None:
            return same if name == "eq" else not_(same)
    left, right = force(svm, left), force(svm, right)
    ours, theirs = type_of(left), type_of(right)
    if ours is int and theirs is int:
        return ints.COMPARISONS[name](left, right)
    if type(left) in SCALARS and type(right) in SCALARS:
        return host_call(svm, ints.HOST[name], left, right)
    attempts = [
        (_comparer(svm, ours, name), left, right),
        (_comparer(svm, theirs, _MIRRORED[name]), right, left),
    ]
    if theirs is not ours and ours in theirs.__mro__:
        attempts.reverse()
    return _attempt(svm, attempts, name, left, right)


def _comparer(svm: SVM, cls: type, name: str) -> Any:
    method = lookup(svm, cls, f"__{name}__")
    if method is object.__ne__:
        return MISSING if _comparer(svm, cls, "eq") is MISSING else method
    return MISSING if type(method) is WrapperDescriptorType and method in _NO_OPINION else method


def _attempt(svm: SVM, attempts: Any, name: str, left: Value, right: Value) -> ValueOrCall:
    """Tries each `(method, receiver, other)` in turn, until one gives more than `NotImplemented`."""
    for position, (method, receiver, other) in enumerate(attempts):
        if method is MISSING:
            continue
        if not _runs_at_once(method):
            return call(
                svm, _attempt_own, (method, receiver, other, attempts[position + 1 :], name, left, right)
            )
        result = call(svm, method, (receiver, other))
        if result is not NotImplemented:
            return result
    if name in ("eq", "ne"):
        same = type_of(left) is type_of(right) and identical(svm, left, right)
        return same if name == "eq" else not_(same)
    ours, theirs = type_name(left), type_name(right)
    if name in _MIRRORED:
        throw(svm, TypeError, f"{SIGNS[name]!r} not supported between instances of {ours!r} and {theirs!r}")
    throw(svm, TypeError, f"unsupported operand type(s) for {SIGNS[name]}: {ours!r} and {theirs!r}")


def identical(svm: SVM, left: Value, right: Value) -> Value:
    """`is`, as a bool or a boolean term."""
    if left is right and type(left) is not Term:
        if left is TRACEBACK:
            svm.mark("whether two tracebacks are the same is not modelled")
        return True
    for one, other in ((left, right), (right, left)):
        if type(one) is Lazy and (same := one.shape.identical(one.place, other)) is not None:
            return same
    if (left is None or right is None) and Lazy not in (type(left), type(right)):
        return False
    left, right = force(svm, left), force(svm, right)
    cls = type_of(left)
    if cls is not type_of(right):
        return False
    if cls is bool:
        return iff(left, right)
    if type(left) is Ref and issubclass(cls, DictLike):
        # Each read of `__dict__` makes a new view, and all views of one object stand for one dict.
        return identical(svm, *(fields_of(svm.memory, view)["_viewed"] for view in (left, right)))
    if type(left) is Ref and cls is not frozenset:
        rely_on_identity(svm)
        return left == right
    if type(left) is Closure and left is not right:
        rely_on_identity(svm)
    is_value = (
        cls in _WITHOUT_IDENTITY
        or (issubclass(cls, tuple) and not isinstance(left, Enum))
        or cls.__name__ in ("Decimal", "Fraction", "timezone")
    )
    if not is_value or (left is right and type(left) is not Term):
        return left is right
    same = equal(svm, left, right)
    if same is not False:
        svm.mark(f"`is` between two {cls.__name__} values depends on the interpreter")
    return False if same is None else same


def equal(svm: SVM, left: Value, right: Value) -> Value:
    """`==` as a bool or a boolean term, or `None` if the VM must run code to tell."""
    if type(left) is Bound and type(right) is Bound:
        return left.function is right.function and identical(svm, left.receiver, right.receiver)
    result = compare(svm, "eq", left, right)
    return result if type(result) is bool or (type(result) is Term and result.sort is BOOL) else None


def same_item(svm: SVM, left: Value, right: Value) -> Value:
    """`is` or `==`, as containers compare their items; `None` as for `equal`."""
    if type(left) is Lazy and type(right) is Lazy and left.shape is right.shape and left.place == right.place:
        return True
    if nans.may_be_float(left) and nans.may_be_float(right):
        left, right = force(svm, left), force(svm, right)
        if type_of(left) is type_of(right) is float:
            return nans.same_float(svm, left, right)
    if left is right or (type(left) is Ref and left == right):
        return True
    if svm.get(IDENTITIES_LOST) and type(force(svm, left)) is Ref:
        rely_on_identity(svm)
    result = equal(svm, left, right)
    if result is True or (result is not None and type(result) is Term):
        return result
    left, right = force(svm, left), force(svm, right)
    return True if left is right or (type(left) is Ref and left == right) else result


def is_iterable(svm: SVM, cls: type) -> bool:
    """With no `__iter__`, CPython tries indices. The `__getitem__` of a match is only that of a mapping."""
    takes_indices = lookup(svm, cls, "__getitem__") is not MISSING and cls is not re.Match
    return takes_indices or lookup(svm, cls, "__iter__") is not MISSING


def contains(svm: SVM, container: Value, item: Value) -> ValueOrCall:
    container = force(svm, container)
    cls = type_of(container)
    method = lookup(svm, cls, "__contains__")
    if method is MISSING:
        if not is_iterable(svm, cls):
            throw(svm, TypeError, f"argument of type {cls.__name__!r} is not iterable")
        return call(svm, _search, (container, item))
    if _runs_at_once(method) or find_model(method) is not None:
        return call(svm, method, (container, item))
    return call(svm, _own_contains, (container, item))


def get_item(svm: SVM, container: Value, key: Value) -> ValueOrCall:
    if type(container) is tuple and type(key) is int and -len(container) <= key < len(container):
        return container[key]
    if type(container) is Ref and container.type is list and type(key) is int:
        run = svm.load(container).run
        if run is not None and 0 <= key < run.length:
            return run.at(key)
    if type(container) is Ref and container.type is dict and type(key) in (int, str):
        value = svm.load(container).get(svm, key)
        return throw(svm, KeyError, key) if value is MISSING else value
    container = force(svm, container)
    if (
        type(container) is not Ref
        and is_a(container, type)
        and lookup(svm, type(container), "__getitem__") is MISSING
    ):
        hook = getattr(container, "__class_getitem__", None)
        if type(hook) in (FunctionType, MethodType) and hook.__module__ != "typing":
            return call(svm, hook, (key,))
        return host_call(svm, lambda: container[key])
    return call_special(svm, container, "__getitem__", key, lacking="'{}' object is not subscriptable")


# Primitives


@lazy_primitive
def special(svm: SVM, value: Value, name: str, *args: Value) -> ValueOrCall:
    return call_special(svm, value, name, *args)


@primitive
def has_special(svm: SVM, value: Value, name: str) -> bool:
    method = lookup(svm, type_of(value), name)
    return method is not MISSING and method is not None


to_index = primitive(index)


is_same_item = lazy_primitive(same_item)


@primitive
def _is_too_long(svm: SVM, size: Value) -> bool:
    """Only a known size is judged, since the report assumes that sizes fit in a machine word."""
    return type(size) is int and size > sys.maxsize


_attempt_rest = lazy_primitive(_attempt)


@lazy_primitive
def _apply(svm: SVM, method: Any, receiver: Value, other: Value) -> ValueOrCall:
    return call_method(svm, method, receiver, (other,))


# Interpreted code, for when the method is the program's own


@interpreted
def _own_truth(value: Any) -> Any:
    result = special(value, "__bool__")
    if type(result) is not bool:
        raise TypeError(f"__bool__ should return bool, returned {type(result).__name__}")
    return result


@interpreted
def converted(value: Any, method: str, cls: type) -> Any:
    """The result of a special method that must return exactly a `cls`."""
    result = special(value, method)
    if type(result) is not cls:
        if isinstance(result, cls):
            give_up(f"a subclass of {cls.__name__} as the result of {method}")
        raise TypeError(f"{method} returned non-{cls.__name__} (type {type(result).__name__})")
    return result


@interpreted
def _has_items(value: Any) -> bool:
    return len(value) > 0


@interpreted
def _own_length(value: Any) -> Any:
    size = to_index(special(value, "__len__"))
    if size < 0:
        raise ValueError("__len__() should return >= 0")
    if _is_too_long(size):
        raise OverflowError("cannot fit 'int' into an index-sized integer")
    return size


@interpreted
def _attempt_own(method: Any, receiver: Any, other: Any, rest: Any, name: str, left: Any, right: Any) -> Any:
    result = _apply(method, receiver, other)
    return _attempt_rest(rest, name, left, right) if result is NotImplemented else result


@interpreted
def _own_contains(container: Any, item: Any) -> bool:
    return bool(special(container, "__contains__", item))


@interpreted
def _search(container: Any, item: Any) -> bool:
    for candidate in container:
        same = is_same_item(candidate, item)
        if candidate == item if same is None else same:
            return True
    return False
