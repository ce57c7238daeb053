"""All that a statement may have changed, whichever way its branches went."""

from __future__ import annotations

import enum
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FunctionType, GenericAlias, ModuleType, UnionType
from typing import Any

from svm.languages.python.host.origins.mentions import Mentions, Modules, class_for
from svm.languages.python.host.origins.sources import ClassMember, Content, Place, Setting, global_name
from svm.languages.python.host.origins.statements import Splitter, Statement
from svm.languages.python.host.purity import VALUE_MODULES
from svm.languages.python.values.base import SCALARS

_CONSTANT_CLASSES = frozenset({*SCALARS, object, slice, GenericAlias, UnionType, ModuleType})
_CONSTANT_MODULES = frozenset({*VALUE_MODULES, "typing", "logging"})
"""A logger is no constant, but a proof assumes its settings, and nearly every function has one."""
_CODE = (FunctionType, ModuleType, type)


class Changes:
    """Use it while the project's libraries are in `sys.modules`."""

    def __init__(self, splitter: Splitter, modules: Modules) -> None:
        self._splitter, self._modules = splitter, modules

    def of(self, statement: Statement) -> Iterator[Place]:
        if statement.defaults is not None:
            yield statement.defaults
        parts = self._with_calls_not_taken(statement.parts)
        is_reflective = any(part.reflects for part in parts)
        for part in parts:
            for place, value in part.assigns.items():
                yield place
                if place.name and place.name.isupper():
                    yield Setting(place.name)
                if self._is_project_class(value):
                    yield from self._members(value, statement.plain_classes.get(id(value)))
            yield from part.absent & self._splitter.assigned
            for scope in part.whole_scopes if is_reflective else ():
                data = [name for name, value in scope.items() if not issubclass(type(value), _CODE)]
                yield from (global_name(scope, name) for name in data if not name.startswith("__"))
            yield from (Content(id(value)) for value in self._filled(part))
            for value in part.handled:
                if self._is_project_class(value):
                    yield from self._members(value, None)
        yield from self._through_classes(parts, is_reflective)

    def _with_calls_not_taken(self, parts: list[Mentions]) -> list[Mentions]:
        """A function that did not run may run for another value from outside."""
        found, pending = {id(part): part for part in parts}, list(parts)
        while pending:
            for function in pending.pop().calls:
                if self._is_project_function(function):
                    callees = self._splitter.mentions_of_code(function.__code__, function.__globals__)
                    pending += [each for each in callees if id(each) not in found]
                    found.update({id(each): each for each in callees})
        return list(found.values())

    def _filled(self, part: Mentions) -> Iterator[Any]:
        for value in part.assigned_to:
            if type(value) is FunctionType or self._can_change(value):
                yield value
        for value in part.looked_at:
            if any(map(self._can_change, _items(value) if type(value) in (dict, list, set) else [value])):
                yield value
        yield from filter(self._can_change, part.handled)

    def _through_classes(self, parts: list[Mentions], is_reflective: bool) -> Iterator[Place]:
        """An attribute is known only by its name, so it counts for each class that the statement touches."""
        values = [
            value
            for part in parts
            for value in (*part.looked_at, *part.handled, *part.assigned_to, *part.assigns.values())
        ]
        classes = {id(cls): cls for cls in map(class_for, values) if self._is_project_class(cls)}
        stored = {name for part in parts for name in part.stored_attributes}
        used = {name for part in parts for name in part.attributes}
        for cls in classes.values():
            if is_reflective or stored:
                yield from self._members(cls, None if is_reflective else stored)
            for base in filter(self._is_project_class, cls.__mro__):
                for name, member in vars(base).items():
                    is_used = name in used or name.removeprefix(f"_{base.__name__}") in used
                    if is_used and not hasattr(type(member), "__get__") and self._can_change(member):
                        yield Content(id(member))
                        yield from self._members(base, {name})

    def _members(self, cls: type, names: Iterable[str] | None) -> Iterator[Place]:
        """With no names, all of them."""
        yield Content(id(cls))
        if names is None:
            yield ClassMember(id(cls))
        for name in vars(cls) if names is None else names:
            yield ClassMember(id(cls), name)
            inner: Any = vars(cls).get(name)
            if self._is_project_class(inner) and inner.__qualname__ == f"{cls.__qualname__}.{name}":
                yield from self._members(inner, None)

    def _can_change(self, value: Any) -> bool:
        pending, seen = [value], set()
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in _CONSTANT_CLASSES or id(value) in seen or issubclass(kind, type | enum.Enum):
                continue
            seen.add(id(value))
            if issubclass(kind, tuple | frozenset):
                pending += value
            elif kind is FunctionType:
                if self._is_project_function(value) and _keeps_state(value):
                    return True
                pending += _held_by(value) if self._is_project_function(value) else ()
            elif (
                kind.__module__.partition(".")[0] not in _CONSTANT_MODULES
                and id(value) not in self._of_libraries
            ):
                return True
        return False

    @cached_property
    def _of_libraries(self) -> set[int]:
        """The ids of the libraries' own globals, such as `os.environ`."""
        libraries = [each for name, each in sys.modules.items() if name not in self._modules]
        return {id(value) for each in libraries if type(each) is ModuleType for value in vars(each).values()}

    def _is_project_class(self, value: Any) -> bool:
        return issubclass(type(value), type) and value.__module__ in self._modules

    def _is_project_function(self, function: FunctionType) -> bool:
        return function.__globals__.get("__name__") in self._modules


def _items(container: Any) -> Iterable[Any]:
    return [*container, *container.values()] if type(container) is dict else container


def _cells_of(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            yield None


def _keeps_state(function: FunctionType) -> bool:
    """Whether a function has variables of an outer call, which it or another one may assign."""
    return any(not issubclass(type(value), _CODE) for value in _cells_of(function))


def _held_by(function: FunctionType) -> list[Any]:
    keyword_defaults = function.__kwdefaults__ or {}
    return [
        *_cells_of(function),
        *(function.__defaults__ or ()),
        *keyword_defaults.values(),
        *vars(function).values(),
    ]
