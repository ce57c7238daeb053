"""The attributes that an object holds itself, whatever its class says, and the `__dict__` that shows them."""

from __future__ import annotations

import weakref
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from svm.languages.python.runtime.dict_likes import DictLike
from svm.languages.python.runtime.outside_reads import note_attribute
from svm.languages.python.runtime.registry import interpreted, lazy_primitive, primitive
from svm.languages.python.runtime.submodules import note_submodule
from svm.languages.python.values.base import (
    ADOPTED,
    MISSING,
    SHARED_DICT,
    Symbolic,
    fields_of,
    force,
    set_fields,
    type_of,
)
from svm.languages.python.values.host_attributes import host_dict, lookup, write, writes_to
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

STORED = (MemberDescriptorType, GetSetDescriptorType)


def own_attribute(svm: SVM, value: Value, name: str) -> Value:
    """An attribute that the object itself holds, else `MISSING`."""
    if type(value) is Ref:
        return fields_of(svm.memory, value).get(name, MISSING)
    writes = writes_to(svm, value)
    if name in writes:
        return writes[name]
    if issubclass(type(value), Symbolic):
        return MISSING
    note_attribute(svm, value, name)
    if type(value) is ModuleType:
        note_submodule(svm, value, name)
    if type(value) in weakref.ProxyTypes:
        svm.hand_over("a weak proxy is not modelled")
    held = host_dict(value)
    if svm.get(ADOPTED[id(held)]) is not None:
        svm.mark(SHARED_DICT)
    return held.get(name, MISSING)


def store(svm: SVM, target: Value, name: str, value: Value) -> None:
    """Write an object's own attribute, whatever its class says; `MISSING` removes it."""
    if type(target) is not Ref:
        write(svm, target, name, value)
        return
    fields = {**fields_of(svm.memory, target), name: value}
    if value is MISSING:
        del fields[name]
    set_fields(svm, target, fields)


def own_names(svm: SVM, owner: Value) -> list[str]:
    if type(owner) is Ref:
        return [name for name in fields_of(svm.memory, owner) if name[:1] != "<"]
    if isinstance(owner, Symbolic):
        return list(writes_to(svm, owner))
    held = vars(owner) if isinstance(owner, type) else host_dict(owner)
    return list({**held, **writes_to(svm, owner)})


def _dict_entry(svm: SVM, owner: Value, name: Value) -> Value:
    """What `owner.__dict__` holds under the name, else `MISSING`."""
    owner, name = force(svm, owner), force(svm, name)
    if type(name) is not str:
        svm.hand_over("a key of __dict__ is no concrete string")
    check_not_reserved(svm, name)
    return MISSING if _is_stored_apart(svm, owner, name) else own_attribute(svm, owner, name)


def _is_stored_apart(svm: SVM, owner: Value, name: str) -> bool:
    """Whether the name is a slot's, or the like. The VM keeps those among the entries of `__dict__`."""
    return type(lookup(svm, type_of(owner), name)) in STORED


def check_not_reserved(svm: SVM, name: str) -> None:
    """Models keep their own data in fields whose names start with `<`."""
    if name.startswith("<"):
        svm.hand_over("an attribute whose name starts with '<' is not modelled")


@primitive
def _present_names(svm: SVM, owner: Value) -> tuple[str, ...]:
    return tuple(name for name in own_names(svm, owner) if _dict_entry(svm, owner, name) is not MISSING)


_read_own = lazy_primitive(_dict_entry)


@lazy_primitive
def write_own(svm: SVM, owner: Value, name: Value, value: Value) -> None:
    _dict_entry(svm, owner, name)
    owner, name = force(svm, owner), force(svm, name)
    if _is_stored_apart(svm, owner, name):
        svm.hand_over(f"a key of __dict__ that is also the slot {name!r} is not modelled")
    store(svm, owner, name, value)


@interpreted
class Attributes(DictLike):
    """What `__dict__` gives: a live view of the object's own attributes."""

    def __init__(self, owner: Any) -> None:
        self._viewed = owner

    def _names(self) -> tuple[str, ...]:
        names: tuple[str, ...] = _present_names(self._viewed)
        return names

    def get(self, name: str, default: Any = None, /) -> Any:
        value = _read_own(self._viewed, name)
        return default if value is MISSING else value

    def __setitem__(self, name: str, value: Any, /) -> None:
        write_own(self._viewed, name, value)

    def __delitem__(self, name: str, /) -> None:
        self[name]
        write_own(self._viewed, name, MISSING)
