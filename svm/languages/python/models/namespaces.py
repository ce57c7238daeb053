"""An object's `__dict__` and what caches on one."""

from __future__ import annotations

import functools
from collections.abc import Iterator, MutableMapping
from types import SimpleNamespace
from typing import Any

from svm.languages.python import attributes
from svm.languages.python.calls import call
from svm.languages.python.namespaces import host_dict, writes_to
from svm.languages.python.registry import lazy_primitive, methods, model, prelude, primitive
from svm.languages.python.values import MISSING, Symbolic, fields_of, force, type_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value


def own_names(svm: SVM, owner: Value) -> list[str]:
    if type(owner) is Ref:
        return [name for name in fields_of(svm.memory, owner) if name[:1] != "<"]
    held = vars(owner) if isinstance(owner, type) else {} if isinstance(owner, Symbolic) else host_dict(owner)
    return [*{**held, **writes_to(svm, owner)}]


@primitive
def _names(svm: SVM, owner: Value) -> tuple[str, ...]:
    return tuple(name for name in own_names(svm, owner) if _own(svm, owner, name) is not MISSING)


def _own(svm: SVM, owner: Value, name: Value) -> Value:
    owner, name = force(svm, owner), force(svm, name)
    if type(name) is not str:
        svm.hand_over("a key of __dict__ is no concrete string")
    is_stored_apart = type(attributes.lookup(svm, type_of(owner), name)) in attributes.STORED
    return MISSING if is_stored_apart or name[:1] == "<" else attributes.own_attribute(svm, owner, name)


_read = lazy_primitive(_own)


@lazy_primitive
def _write(svm: SVM, owner: Value, name: Value, value: Value) -> None:
    _own(svm, owner, name)
    attributes.store(svm, force(svm, owner), force(svm, name), value)


class Attributes(MutableMapping[str, Any]):
    """What `__dict__` gives: a live view of the object's own attributes."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getitem__(self, name: str) -> Any:
        value = _read(self._owner, name)
        if value is MISSING:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        _write(self._owner, name, value)

    def __delitem__(self, name: str) -> None:
        self[name]
        _write(self._owner, name, MISSING)

    def __iter__(self) -> Iterator[str]:
        names: tuple[str, ...] = _names(self._owner)
        return iter(names)

    def __len__(self) -> int:
        return len(_names(self._owner))

    def __eq__(self, other: object) -> bool:
        return self.copy() == (other.copy() if isinstance(other, Attributes) else other)

    def __or__(self, other: Any) -> Any:
        return self.copy() | dict(other)

    def __ror__(self, other: Any) -> Any:
        return other | self.copy()

    def __repr__(self) -> str:
        return repr(self.copy())

    def get(self, name: str, default: Any = None) -> Any:
        value = _read(self._owner, name)
        return default if value is MISSING else value

    def update(self, other: Any = (), /, **more: Any) -> None:
        for name, value in dict(other, **more).items():
            self[name] = value

    def copy(self) -> dict[str, Any]:
        return {name: self[name] for name in self}


@model(globals)
def _globals(svm: SVM) -> Value:
    scope = svm.function.meta.globals
    module = svm.program.loaded.world.module(scope.get("__name__", ""))  # type: ignore[attr-defined]
    if getattr(module, "__dict__", None) is not scope:
        svm.hand_over("globals() outside a module is not modelled")
    return call(svm, Attributes, (module,))


@prelude(vars)
def _vars(owner: Any, /) -> Any:
    if not hasattr(owner, "__dict__"):
        raise TypeError("vars() argument must have __dict__ attribute")
    return owner.__dict__


@prelude(functools.cached_property.__get__)
def _cached(descriptor: Any, instance: Any, owner: Any = None) -> Any:
    if instance is None:
        return descriptor
    if not hasattr(instance, "__dict__"):
        raise TypeError(
            f"No '__dict__' attribute on {type(instance).__name__!r} instance to cache a property."
        )
    value = descriptor.func(instance)
    _write(instance, descriptor.attrname, value)
    return value


@model(SimpleNamespace, forced=0)
def _namespace(svm: SVM, /, **fields: Value) -> Value:
    return svm.create_object(SimpleNamespace, fields)


@prelude(methods(SimpleNamespace, "__eq__"))
def _same_namespace(left: Any, right: Any, /) -> Any:
    return vars(left) == vars(right) if isinstance(right, SimpleNamespace) else NotImplemented
