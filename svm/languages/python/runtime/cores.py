"""A stand-in's object is exact only within its *core*. Any other use of it marks the path."""

from __future__ import annotations

from collections.abc import Iterable
from types import FunctionType
from typing import Any, NamedTuple

from svm.languages.python.runtime.acceptance import agree
from svm.languages.python.values.base import MISSING, fields_of, type_of
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

CORE = "<core>"
"""The attribute of a stand-in's class that holds its `Core`."""
_ADAPTERS = "svm.languages.python.adapters."


class Core(NamedTuple):
    """What `Outside.core` was told. In the sets, `name=` stands for assigning to the attribute."""

    noun: str
    real: type
    exact: frozenset[str]
    plausible: frozenset[str]
    inner: frozenset[tuple[str, str]]
    """A top-level module, and a name that is exact as that module uses it."""


def note_beyond(svm: SVM, what: str, is_plausible: bool = False) -> None:
    """The path proves nothing. Unless the stand-in's answer is one that could be true, it is in doubt too."""
    reason = f"{what} is only roughly modelled"
    svm.mark(reason)
    if not is_plausible:
        doubt(svm, reason)


def core_of(svm: SVM, value: Value) -> Core | None:
    core = lookup(svm, value.type, CORE) if type(value) is Ref else MISSING
    return None if core is MISSING else core


def note_use(svm: SVM, value: Value, name: str, is_write: bool = False) -> None:
    """Notes that an attribute is read or changed, which matters only if the object has a core."""
    if (core := core_of(svm, value)) is None:
        return
    use = f"{name}=" if is_write else name
    # `isinstance` needs the class, but to the program itself a subclass of the real one would show.
    if use in core.exact and (name != "__class__" or svm.function.hidden or "__class__" in vars(value.type)):
        return
    user = _using_module(svm)
    if user.startswith(_ADAPTERS) or (user.partition(".")[0], use) in core.inner:
        return
    # The real class's own code runs, or neither class knows the name.
    is_shared = lookup(svm, value.type, name) is lookup(svm, core.real, name)
    is_plausible = is_shared and name != "__class__" and name not in fields_of(svm.memory, value)
    verb = "changing " if is_write else ""
    note_beyond(
        svm, f"{verb}`{name}` of {core.noun}", is_plausible or not core.plausible.isdisjoint((use, "*"))
    )


def apparent_class(svm: SVM, error: Value) -> type:
    """The class of an exception, which for a stand-in is the real one."""
    core = core_of(svm, error)
    return type_of(error) if core is None else core.real


def note_keywords(svm: SVM, value: Value, method: Any, count: int, keywords: Iterable[str]) -> None:
    """A stand-in's method may name its parameters otherwise than the real one does."""
    if type(method) is FunctionType and (core := core_of(svm, value)) is not None:
        real = lookup(svm, core.real, method.__name__)
        if real is not MISSING and not agree(real, method, count, tuple(keywords)):
            note_beyond(svm, f"`{method.__name__}` of {core.noun} with such keywords", True)


def note_look_inside(svm: SVM, value: Value, what: str) -> None:
    """Notes a use that shows how a stand-in is built, such as that it keeps its text in a `StringIO`."""
    core = None if svm.function.hidden else core_of(svm, value)
    if core is not None and not _using_module(svm).startswith(_ADAPTERS):
        note_beyond(svm, f"{what} {core.noun}")


def _using_module(svm: SVM) -> str:
    """The module whose code is running. A model, such as that of `hasattr`, acts for its caller."""
    for frame in svm.frame().stack():
        module = str(getattr(frame.function.meta, "globals", {}).get("__name__"))
        if not frame.function.hidden or module.startswith(_ADAPTERS):
            return module
    return ""
