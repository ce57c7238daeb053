"""Attributes of host classes, modules and instances. They never change: a path keeps its own writes."""

from __future__ import annotations

import _thread
import gc
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from svm.languages.python.values.base import ADOPTED, MISSING, SHARED_DICT
from svm.languages.python.values.borrowing import is_misplaced
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.signals import HandOver
from svm.machine.svm import SVM
from svm.terms.term import Value


class Writes(NamedTuple):
    owner: object
    """Holding the host object keeps its id its own."""
    values: dict[str, Value]
    """A deleted attribute is `MISSING`."""


WRITTEN: Slot[dict[int, Writes]] = slot("writes to host objects", {})
"""By the id of a host object, or for a module that of its globals."""
_CLASS_WRITTEN: Slot[bool] = slot("a class was written to", False)
_NO_WRITES: dict[str, Value] = {}
_STALE_VIEW = "a view of the __dict__ of a class does not show what this path has changed"
_HOLDERS_OF_AN_OWN_DICT = 3
"""The object, and the variable and the argument through which the holders are counted."""
_class_dict = vars(type)["__dict__"].__get__


def writes_to(svm: SVM, host: Any) -> dict[str, Value]:
    written = svm.get(WRITTEN)
    if not written:
        return _NO_WRITES
    entry = written.get(id(vars(host) if type(host) is ModuleType else host))
    return _NO_WRITES if entry is None else entry.values


def write(svm: SVM, host: Any, name: str, value: Value) -> None:
    """Notes this path's write to a host object. A module goes by its globals, all that its functions have."""
    if isinstance(host, type):
        svm.set(_CLASS_WRITTEN, True)
        python_of(svm).classes.note_write()
        if svm.get(ADOPTED[id(_namespace(host))]) is not None:
            svm.mark(_STALE_VIEW)
    elif type(host) is not ModuleType and _shares_its_dict(host):
        svm.mark(SHARED_DICT)
    owner = vars(host) if type(host) is ModuleType else host
    writes = Writes(owner, {**writes_to(svm, owner), name: value})
    svm.set(WRITTEN, {**svm.get(WRITTEN), id(owner): writes})


def _shares_its_dict(host: Any) -> bool:
    """Whether anything else holds the object's `__dict__`, as after `self.__dict__ = self`."""
    held = host_dict(host)
    holders = sys.getrefcount(held)
    return held is not _NO_WRITES and holders > _HOLDERS_OF_AN_OWN_DICT


def _namespace(cls: type) -> Any:
    """The dict behind a class's `__dict__`."""
    return gc.get_referents(_class_dict(cls))[0]


def note_viewed(svm: SVM, mapping: Any) -> None:
    """The path reads a host mapping through a proxy. That of a class does not show the path's writes."""
    owners = [writes.owner for writes in svm.get(WRITTEN).values()]
    if any(isinstance(owner, type) and _namespace(owner) is mapping for owner in owners):
        svm.mark(_STALE_VIEW)


def host_dict(host: Any) -> Any:
    if isinstance(host, _thread._local):
        return host.__dict__
    try:
        return object.__getattribute__(host, "__dict__")
    except AttributeError:
        return _NO_WRITES


class Members(dict[str, Any]):
    """What a class or its bases define, found on demand; `MISSING` for other names.

    With an `svm` it sees that path's writes to classes and notes its reads, so it holds for one instruction.
    """

    __slots__ = ("_bases", "_classes", "_svm")

    def __init__(self, classes: HostClasses, bases: tuple[type, ...], svm: SVM | None = None) -> None:
        self._classes, self._bases, self._svm = classes, bases, svm

    def __missing__(self, name: str) -> Any:
        found = MISSING
        for base in self._bases:
            writes = _NO_WRITES if self._svm is None else writes_to(self._svm, base)
            if self._svm is not None and name not in writes:
                self._classes.note_read(self._svm, base, name)
            found = writes[name] if name in writes else _class_dict(base).get(name, MISSING)
            if found is not MISSING:
                if is_misplaced(base, name, found):
                    raise HandOver(f"what {base.__name__} has as its {name} is not modelled")
                function = found.__func__ if type(found) is staticmethod else found
                if type(function) is FunctionType and name[0] == "_":
                    self._classes.method_owners.setdefault(function, base)
                break
        self[name] = found
        return found


class HostClasses:
    """What one program has looked up in host classes so far."""

    def __init__(self, varies: Callable[[type], object], note_read: Callable[[SVM, type, str], None]) -> None:
        self.varies = varies
        """Whether a member of the class itself is from outside the program. Then each read is noted."""
        self.note_read = note_read
        self.members: dict[type | int, Members] = {}
        """By a class, or by its id if a metaclass might hash it."""
        self.method_owners: dict[FunctionType, type] = {}
        """The class of each method that may have been generated for it, and so have no source."""
        self.readable: dict[tuple[type, str], Any] = {}
        """By class and name, where no hook or descriptor is in the way of a read: the class's own member."""
        self.writable: set[tuple[type, str]] = set()
        """The classes and names for which an assignment just stores the value in the instance."""
        self.was_written = False
        """Whether any path has written to a class. The two above hold on all paths, so they stay empty."""

    def forget(self) -> None:
        """Call this for an import, which may change any class."""
        self.members.clear()
        self.readable.clear()
        self.writable.clear()

    def note_write(self) -> None:
        if not self.was_written:
            self.was_written = True
            self.forget()


def members_of(svm: SVM, cls: type) -> Members:
    """A class's members as this path sees them. Do not keep the result beyond the instruction."""
    classes = python_of(svm).classes
    if classes.was_written and svm.get(_CLASS_WRITTEN):
        return Members(classes, cls.__mro__, svm)
    key = cls if type(cls) is type else id(cls)  # The audit hook makes `id` slow.
    members = classes.members.get(key)
    if members is None:
        if any(map(classes.varies, cls.__mro__)):
            return Members(classes, cls.__mro__, svm)
        members = classes.members[key] = Members(classes, cls.__mro__)
    return members


def lookup(svm: SVM, cls: type, name: str, after: type | None = None) -> Any:
    """What the class or a base defines under this name, else `MISSING`. `after` skips as `super` does."""
    if after is None:
        return members_of(svm, cls)[name]
    return Members(python_of(svm).classes, cls.__mro__[cls.__mro__.index(after) + 1 :], svm)[name]
