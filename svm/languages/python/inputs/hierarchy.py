"""Which classes an input of a class may have."""

from __future__ import annotations

import abc
import enum
import inspect
import typing
from typing import Any

from svm.languages.python.host.importer import Loaded
from svm.languages.python.runtime.calls import is_plain_exception


class Hierarchy:
    """The subclasses that the program can name, in the target's package or in that of their base."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    def scope_of(self, cls: type) -> dict[str, Any]:
        return getattr(self._loaded.world.module(cls.__module__), "__dict__", {})

    def _is_named(self, cls: type) -> bool:
        outermost = self.scope_of(cls).get(cls.__qualname__.partition(".")[0])
        return outermost is cls or ("." in cls.__qualname__ and isinstance(outermost, type))

    def subclasses(self, cls: type) -> list[type]:
        """The class and its subclasses that can have instances.

        They are listed breadth first, in the order of their definition; state files rely on that order.
        """
        packages = (self._loaded.package, package_of(cls))
        found = [cls]
        for base in found:
            for subclass in _children(base):
                if subclass not in found and self._is_named(subclass) and package_of(subclass) in packages:
                    found.append(subclass)
        return [one for one in found if _is_concrete(one) and _is_modelled(one)]

    def _own_classes(self) -> list[type]:
        """The classes that the modules of the target's package define and hold in a global."""
        modules = [self._loaded.module, *self._loaded.world.modules.values()]
        found = [
            value
            for module in modules
            if getattr(module, "__name__", "").partition(".")[0] == self._loaded.package
            for value in vars(module).values()
            if issubclass(type(value), type) and package_of(value) == self._loaded.package
        ]
        return list(dict.fromkeys(found))

    def strays(self, cls: type) -> list[type]:
        """The program's subclasses that `subclasses` misses, such as those registered with an ABC."""
        # Any other check of a subclass could run the program's own code.
        has_registry = type(cls) is abc.ABCMeta and "__subclasshook__" not in {
            name for base in cls.__mro__[:-1] for name in vars(base)
        }
        known = self.subclasses(cls)
        return [
            one
            for one in self._own_classes()
            if (issubclass(one, cls) if has_registry else cls in one.__mro__)
            and one not in known
            and _is_concrete(one)
            and _is_modelled(one)
        ]

    def can_be_written(self, cls: type) -> bool:
        """Whether a witness can name the class, which it cannot if a function made it."""
        return "<" not in cls.__qualname__ and self._is_named(cls)

    def omitted(self, cls: type, tried: list[type]) -> list[type]:
        """The program's other subclasses that can have instances, the nearest packages first."""
        found = [cls]
        for base in found:
            found += [child for child in _children(base) if child not in found]
        packages = [self._loaded.package, package_of(cls)]
        # A built-in class also has the subclasses that were made by symdb, and by imports that are over.
        left = [
            one
            for one in found
            if one not in tried
            and _is_concrete(one)
            and (package_of(cls) == self._loaded.package or self._is_named(one))
        ]
        return sorted(left, key=lambda one: [*packages, package_of(one)].index(package_of(one)))


def package_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def bases_as_written(cls: type) -> list[Any]:
    """The bases of the class and of all its ancestors, with their type arguments."""
    return [base for owner in cls.__mro__ for base in vars(owner).get("__orig_bases__", owner.__bases__)]


def type_arguments(cls: type, ancestor: type) -> tuple[Any, ...]:
    """What a class gives its generic ancestor, in terms of its own type variables; nothing if it is bare."""
    variables = getattr(cls, "__parameters__", ())
    if cls is ancestor:
        return tuple(variables)
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        parent = typing.get_origin(base) or base
        if isinstance(parent, type) and ancestor in parent.__mro__:
            given = dict(zip(getattr(parent, "__parameters__", ()), typing.get_args(base), strict=False))
            return tuple(given.get(hint, hint) for hint in type_arguments(parent, ancestor))
    return ()


def _children(cls: type) -> list[type]:
    return type.__subclasses__(cls)


def _is_concrete(cls: Any) -> bool:
    if issubclass(cls, enum.Enum):
        return bool(cls.__members__)
    if issubclass(cls, BaseException):
        return True
    return not (inspect.isabstract(cls) or vars(cls).get("_is_protocol") or typing.is_typeddict(cls))


def _is_modelled(cls: type) -> bool:
    return not issubclass(cls, BaseException) or is_plain_exception(cls)
