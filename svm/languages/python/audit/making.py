"""Makes inputs from annotations. It shares no code with the VM's shapes, so that it can find their gaps.

It stays within what reports print as assumed: an int is never a bool, and a float is never an int.
"""

from __future__ import annotations

import collections
import collections.abc as abc
import dataclasses
import enum
import functools
import inspect
import operator
import types
import typing
from collections.abc import Callable
from typing import Any

from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.host.graph import Items
from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.instances import Instance

_DEEPEST = 4
_EMPTY = inspect.Parameter.empty
_CONCRETE: dict[Any, tuple[type, ...]] = {
    abc.Sequence: (list, tuple),
    abc.Collection: (list, tuple),
    abc.Iterable: (list,),
    abc.MutableSequence: (list,),
    abc.Mapping: (dict,),
    abc.MutableMapping: (dict,),
    abc.Set: (set, frozenset),
    abc.MutableSet: (set,),
}


class NotMade(Exception):
    """This code cannot make a value of the type."""


class Maker:
    """Makes values as `host.graph` describes them. Annotations are evaluated, so it runs only in a child."""

    def __init__(
        self,
        loaded: Loaded,
        scalars: Scalars,
        field_types: dict[str, Any],
        is_adapted: Callable[[type], object],
    ) -> None:
        """`field_types` replace the annotations of constructors' parameters, by `Class.name`.

        The constructor of a class that `is_adapted` does not say what a real object of it has.
        """
        self._is_adapted = is_adapted
        self._loaded, self._scalars, self._field_types = loaded, scalars, field_types
        self._chance = scalars.chance
        self._hints: dict[Any, dict[str, Any]] = {}

    def hints_of(self, owner: Any) -> dict[str, Any]:
        """The evaluated annotations of a function or class, or none if they cannot all be evaluated."""
        if owner not in self._hints:
            try:
                self._hints[owner] = typing.get_type_hints(owner)
            except Exception:
                self._hints[owner] = {}
        return self._hints[owner]

    def argument(self, hint: Any, default: Any, depth: int = 0) -> Any:
        """A value for a parameter. Its default is one, whatever the annotation says."""
        if default is not _EMPTY and is_plain(default) and self._scalars.one_in(4):
            return default
        return self.value(hint, depth)

    def value(self, hint: Any, depth: int = 0) -> Any:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if hint is None or hint is types.NoneType:
            return None
        if origin in (typing.Union, types.UnionType):
            if types.NoneType in arguments and depth >= _DEEPEST - 1:
                return None
            return self.value(self._chance.choice(arguments), depth)
        if origin is typing.Literal:
            return self._chance.choice(arguments)
        if isinstance(hint, typing.NewType):
            return self.value(hint.__supertype__, depth)
        if depth > _DEEPEST:
            raise NotMade
        if origin is not None:
            return self._container(origin, arguments, depth + 1)
        if not isinstance(hint, type):
            raise NotMade
        if hint in self._scalars.makers:
            return self._scalars.makers[hint]()
        return self.instance(self._chance.choice(self._subclasses(hint)), depth + 1)

    def _container(self, cls: Any, arguments: tuple[Any, ...], depth: int) -> Any:
        is_starred = any(
            typing.get_origin(item) is typing.Unpack or getattr(item, "__unpacked__", False)
            for item in arguments
        )
        if not arguments or is_starred:
            raise NotMade
        if cls is tuple and ... not in arguments:
            return tuple(self.value(item, depth) for item in arguments)
        cls = self._chance.choice(_CONCRETE.get(cls, (cls,)))
        if cls not in (list, tuple, collections.deque, set, frozenset, dict):
            raise NotMade
        count = self._scalars.length() if depth < _DEEPEST else 0
        items = [self.value(arguments[0], depth) for _ in range(count)]
        if cls in (list, tuple, collections.deque):
            return cls(items)
        keys = {repr(item): item for item in items}.values()
        if cls is dict:
            return Items(dict, [(key, self.value(arguments[-1], depth)) for key in keys])
        return Items(cls, sorted(keys, key=repr))

    def _subclasses(self, cls: type) -> list[type]:
        """The class, and those of its subclasses that the target's package has at the top of a module."""
        found = [cls]
        for base in found if cls is not object else ():
            children: list[type] = type.__subclasses__(base)
            for child in children:
                module = self._loaded.world.module(child.__module__)
                is_current = getattr(module, "__dict__", {}).get(child.__qualname__) is child
                if is_current and child.__module__.partition(".")[0] == self._loaded.package:
                    found.append(child)
        return found

    def instance(self, cls: Any, depth: int) -> Any:
        """An object of this very class, as its constructor makes it."""
        if issubclass(cls, enum.Enum):
            return self._member(cls)
        if self._is_adapted(cls):
            raise NotMade
        if typing.is_typeddict(cls):
            fields = self.hints_of(cls)
            if fields.keys() != cls.__annotations__.keys():
                raise NotMade
            names = [name for name in fields if name in cls.__required_keys__ or self._scalars.one_in(2)]
            return {name: self.value(fields[name], depth) for name in names}
        is_named_tuple = issubclass(cls, tuple) and hasattr(cls, "_fields")
        constructor = cls.__new__ if is_named_tuple else cls.__init__
        if not inspect.isfunction(constructor) or inspect.isabstract(cls) or vars(cls).get("_is_protocol"):
            raise NotMade
        is_generated = is_named_tuple or (
            dataclasses.is_dataclass(cls) and constructor.__code__.co_filename.startswith("<")
        )
        return self._constructed(cls, constructor, self.hints_of(cls if is_generated else constructor), depth)

    def _constructed(self, cls: type, constructor: Any, hints: dict[str, Any], depth: int) -> Instance:
        given = {}
        for name, parameter in list(inspect.signature(constructor).parameters.items())[1:]:
            if parameter.kind is parameter.POSITIONAL_ONLY:
                raise NotMade
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            told = self._field_types.get(f"{cls.__name__}.{name}")
            is_optional = parameter.default is not _EMPTY and told is None
            if is_optional and (name not in hints or self._scalars.one_in(4)):
                continue
            given[name] = self.value(told or hints.get(name, ...), depth)
        return Instance(cls, (), given)

    def _member(self, cls: Any) -> Any:
        members = list(cls.__members__.values())
        if not members:
            raise NotMade
        count = self._chance.randint(1, 3) if issubclass(cls, enum.Flag) else 1
        return functools.reduce(operator.or_, self._chance.choices(members, k=count))
