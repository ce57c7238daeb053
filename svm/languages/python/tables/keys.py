"""When two keys are the same key."""

from __future__ import annotations

import dataclasses
import enum
import operator
from types import MappingProxyType
from typing import Any

from svm.languages.python.runtime import calls, protocols
from svm.languages.python.runtime.own_attributes import own_attribute
from svm.languages.python.runtime.registry import interpreted, lazy_primitive
from svm.languages.python.runtime.routines import Closure
from svm.languages.python.values import nans
from svm.languages.python.values.base import MISSING, force, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.summarising import rely_on_identity
from svm.machine.memory import Slot, SlotFamily
from svm.machine.signals import Detour
from svm.machine.svm import SVM
from svm.terms.logic import and_
from svm.terms.references import Ref
from svm.terms.term import Term, Value

SIMPLE_KEYS = frozenset({int, bool, str, bytes, type(None), range, complex, type})
_BY_VALUE = frozenset({"datetime", "decimal", "fractions", "pathlib", "uuid", "re", "types", "typing"})
"""Modules whose objects are immutable, so that the host may hash and compare them."""
_DIFFERENT = (), (None,)
_OWN_HASH = "a key's own __hash__ is taken to agree with its __eq__, and never to fail or change"
_SAME_KEY: SlotFamily[tuple[_Version, _Version], bool | None] = SlotFamily("same key", None)
"""What the program's own `__eq__` said of two keys."""


def is_indexable(key: Value) -> bool:
    """Whether the host's hash and equality of this value are the program's."""
    kind = type(key)
    if kind in SIMPLE_KEYS:
        return True
    if kind is float:
        return bool(key == key)
    if kind is Ref:
        return key.type.__eq__ is object.__eq__ and key.type.__hash__ is object.__hash__
    if issubclass(kind, tuple):
        return kind.__eq__ is tuple.__eq__ and all(map(is_indexable, tuple.__iter__(key)))
    if kind is Term or type_of(key) is not kind or kind.__hash__ is None or kind is frozenset:
        return False
    if (
        kind.__eq__ is object.__eq__
        or kind.__module__ in _BY_VALUE
        or kind.__name__ == "builtin_function_or_method"
    ):
        return True
    return isinstance(key, enum.Enum | int | str) and kind.__eq__ in (int.__eq__, str.__eq__)


def hashable(svm: SVM, key: Value) -> Value:
    """The key with all its parts forced; it throws if Python could not hash it."""
    if type(key) in SIMPLE_KEYS:
        return key
    key = force(svm, key)
    cls = type_of(key)
    if type(key) is Ref:
        rely_on_identity(svm)
    if cls.__hash__ is None:
        throw(svm, TypeError, f"unhashable type: '{type_name(key)}'")
    if cls in (memoryview, MappingProxyType, slice):  # Whether they have a hash depends on what they hold.
        svm.hand_over(f"a {cls.__name__} as a key is not modelled")
    if _has_own_hash(cls):
        svm.mark(_OWN_HASH)
    if issubclass(type(key), tuple):
        items = [hashable(svm, item) for item in tuple.__iter__(key)]
        return key if all(map(operator.is_, items, tuple.__iter__(key))) else tuple.__new__(cls, items)
    parts = _hashed_fields(svm, key)
    if parts is None and hasattr(cls, "__attrs_attrs__") and cls.__hash__ is not object.__hash__:
        parts = tuple(own_attribute(svm, key, one.name) for one in cls.__attrs_attrs__ if one.eq)
    for part in parts or ():
        hashable(svm, part)
    return key


def _hashed_fields(svm: SVM, key: Value) -> tuple[Value, ...] | None:
    """The fields that a dataclass's generated `__hash__` uses. It marks the path if `__eq__` ignores one."""
    cls = type_of(key)
    if not (hasattr(cls, "__dataclass_fields__") and _is_generated(cls.__hash__)):
        return None
    fields = _fields_behind(cls, "__hash__")
    names = [field.name for field in fields if (field.compare if field.hash is None else field.hash)]
    compared = [field.name for field in _fields_behind(cls, "__eq__") if field.compare]
    if cls.__eq__ is not object.__eq__ and not (_is_generated(cls.__eq__) and set(names) <= set(compared)):
        svm.mark(_OWN_HASH)
    return tuple(own_attribute(svm, key, name) for name in names)


def _fields_behind(cls: type, method: str) -> tuple[dataclasses.Field[Any], ...]:
    """The fields of the class that defines the method."""
    owner = next(base for base in cls.__mro__ if method in vars(base))
    return dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()


def note_search_by_equality(svm: SVM, key: Value) -> None:
    """For a model that compares with `==` where CPython looks a key up: a hash might tell them apart."""
    key = force(svm, key)
    cls = type_of(key)
    if cls.__hash__ is None or cls.__module__ in _BY_VALUE:
        return
    is_written = type(cls.__eq__) is Closure or hasattr(cls.__eq__, "__code__")
    if (is_written and not _is_generated(cls.__eq__)) or _has_own_hash(cls):
        svm.mark(_OWN_HASH)
    for part in tuple.__iter__(key) if issubclass(type(key), tuple) else _hashed_fields(svm, key) or ():
        note_search_by_equality(svm, part)


def _compared_fields(svm: SVM, key: Value) -> tuple[Value, ...] | None:
    """The fields of a dataclass whose generated `__eq__` and `__hash__` use just those."""
    cls = type_of(key)
    if not (
        hasattr(cls, "__dataclass_fields__") and _is_generated(cls.__eq__) and _is_generated(cls.__hash__)
    ):
        return None
    names = [field.name for field in _fields_behind(cls, "__eq__") if field.compare]
    values = tuple(own_attribute(svm, key, name) for name in names)
    return None if any(value is MISSING for value in values) else values


def _is_generated(method: Any) -> bool:
    return bool(getattr(getattr(method, "__code__", None), "co_filename", "") == "<string>")


def same_key(svm: SVM, stored: Value, key: Value) -> Value:
    """The condition that two hashable keys are one. It may detour to run their `__eq__`."""
    if stored is key and not nans.may_be_float(key):
        return True
    if is_indexable(stored) and is_indexable(key):
        return bool(stored == key)
    stored, key = force(svm, stored), force(svm, key)
    parts = _comparable_parts(svm, stored, key)
    if parts is not None:
        return len(parts[0]) == len(parts[1]) and _all_same(svm, *parts)
    condition = protocols.same_item(svm, stored, key)
    if condition is not None:
        return condition
    question = _SAME_KEY[_Version(svm, stored), _Version(svm, key)]
    answer = svm.get(question)
    if answer is None:
        call = calls.call(svm, _compare, (stored, key, _Question(question)))
        # The keys may have been made just now, so the detour keeps them. No table has been written yet.
        svm.checkpoint = svm.memory
        raise Detour(call.function, call.args)
    return answer


def _has_own_hash(cls: Any) -> bool:
    """Whether the program wrote the hash, or it is of fields that can change while the key is in a table."""
    if type(cls.__hash__) is Closure:
        return True
    code = getattr(cls.__hash__, "__code__", None)
    if code is None or cls.__hash__ is enum.Enum.__hash__ or cls.__module__ in _BY_VALUE:
        return False
    return not code.co_filename.startswith("<") or cls.__setattr__ is object.__setattr__


def _comparable_parts(svm: SVM, left: Value, right: Value) -> tuple[Any, Any] | None:
    """The parts of two tuples or dataclasses, if comparing those in pairs compares the keys."""
    if all(issubclass(type(key), tuple) and type_of(key).__eq__ is tuple.__eq__ for key in (left, right)):
        return tuple(tuple.__iter__(left)), tuple(tuple.__iter__(right))
    ours = _compared_fields(svm, left)
    if ours is None:
        return None if _compared_fields(svm, right) is None else _comparable_parts(svm, right, left)
    if type_of(left) is type_of(right):
        theirs = _compared_fields(svm, right)
        return None if theirs is None else (ours, theirs)
    is_other_kind = type_of(right).__module__ == "builtins" or _compared_fields(svm, right) is not None
    return _DIFFERENT if is_other_kind or is_indexable(right) else None


def _all_same(svm: SVM, left: tuple[Value, ...], right: tuple[Value, ...]) -> Value:
    condition: Value = True
    for ours, theirs in zip(left, right, strict=True):
        condition = and_(condition, same_key(svm, ours, theirs))
        if condition is False:
            break
    return condition


class _Version:
    """A value as it is now, so that an answer about it is forgotten once it changes."""

    def __init__(self, svm: SVM, value: Value) -> None:
        self.held: list[Any] = []
        pending = [value]
        while pending:
            part = pending.pop()
            if issubclass(type(part), tuple):
                pending += tuple.__iter__(part)
            elif type(part) is Ref:
                self.held.append(svm.load(part))
            else:
                self.held.append(part)
        self.key = tuple(map(id, self.held))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Version) and self.key == other.key


class _Question:
    """Carries a slot through the VM, which would take a bare one for a tuple."""

    def __init__(self, slot: Slot[bool | None]) -> None:
        self.slot = slot


@lazy_primitive
def _answer(svm: SVM, question: _Question, answer: bool) -> None:
    svm.set(question.slot, answer)


@interpreted
def _compare(stored: Any, key: Any, question: _Question) -> None:
    if stored == key:
        _answer(question, True)
    else:
        _answer(question, False)
