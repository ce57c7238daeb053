"""Attributes of host classes, modules and instances. They never change: a path keeps its own writes."""

from __future__ import annotations

from types import FunctionType, ModuleType
from typing import Any

from svm.languages.python.values import MISSING
from svm.machine.svm import SVM
from svm.terms.term import Value

WRITTEN = ("written",)
"""The memory key of `{id(host): (host, {name: value})}`; a deleted attribute is `MISSING`."""
GENERATED_IN: dict[FunctionType, type] = {}
"""The class of each method met so far that may have been generated for it."""
_NO_WRITES: dict[str, Value] = {}
_class_dict = vars(type)["__dict__"].__get__


def writes_to(svm: SVM, host: Any) -> dict[str, Value]:
    written = svm.memory.get(WRITTEN)
    if written is None:
        return _NO_WRITES
    entry = written.get(id(vars(host) if type(host) is ModuleType else host))
    return _NO_WRITES if entry is None else entry[1]  # type: ignore[no-any-return]


def write(svm: SVM, host: Any, name: str, value: Value) -> None:
    """A module is known by its globals, since those are all that its functions have."""
    owner = vars(host) if type(host) is ModuleType else host
    svm.set(WRITTEN, {**svm.get(WRITTEN, {}), id(owner): (owner, {**writes_to(svm, owner), name: value})})


def host_dict(host: Any) -> Any:
    try:
        return object.__getattribute__(host, "__dict__")
    except AttributeError:
        return _NO_WRITES


def lookup(svm: SVM, cls: type, name: str, after: type | None = None) -> Any:
    """What the class or a base defines under this name, else `MISSING`. `after` skips as `super` does."""
    bases = cls.__mro__
    if after is not None:
        bases = bases[bases.index(after) + 1 :]
    written = svm.memory.get(WRITTEN)
    for base in bases:
        if written is not None and name in (writes := writes_to(svm, base)):
            found = writes[name]
        else:
            found = _class_dict(base).get(name, MISSING)
        if found is not MISSING:
            function = found.__func__ if type(found) is staticmethod else found
            if type(function) is FunctionType and name[0] == "_":
                GENERATED_IN.setdefault(function, base)
            return found
    return MISSING
