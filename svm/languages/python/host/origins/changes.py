"""All that a statement may have changed, whichever way its branches went."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from types import FunctionType
from typing import Any

from svm.languages.python.host.origins.callees import callable_from, members_of_modules
from svm.languages.python.host.origins.imports import Project
from svm.languages.python.host.origins.mentions import Mentions, is_class
from svm.languages.python.host.origins.mutability import Mutability, is_code, items_of
from svm.languages.python.host.origins.sources import (
    NEW_NAME,
    SUBCLASSES,
    ClassMember,
    Content,
    GlobalName,
    Place,
    Scope,
    global_name,
)
from svm.languages.python.host.origins.statements import Splitter, Statement

_MOST_FOLLOWED = 150
"""A statement that could reach more functions than this is taken to change every container."""


class Changes:
    """Use it while the project's libraries are in `sys.modules`."""

    def __init__(self, splitter: Splitter, project: Project) -> None:
        self._splitter, self._project = splitter, project
        self._mutability = Mutability(project)
        self._given: set[object] = set()
        """What has been given in full for an earlier statement. A large library has thousands of them."""

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._given
        self._given.add(key)
        return is_new

    def of(self, statement: Statement) -> Iterator[Place]:
        """For a statement that reads a value from outside."""
        yield from statement.also_changes
        parts = self._with_code_not_run(statement) if statement.may_call else statement.parts
        parts = [*parts, self._reached_indirectly(parts)]
        yield from self._through_names(statement, parts)
        yield from self._through_modules(parts)
        for part in parts:
            yield from self._through_classes(part, Mentions() if part is parts[-1] else parts[0])
        if parts[0].imports_unknown_names:
            yield from (
                global_name(statement.scope, name) for name in [*self._data_in(statement.scope), NEW_NAME]
            )
        if (len(parts) > _MOST_FOLLOWED or any(map(_imports_by_name, parts))) and self._is_new(SUBCLASSES):
            # It may run any code, and that may register something anywhere.
            values = (value for scope in self._project.scopes.values() for value in scope.values())
            yield from (Content(id(value)) for value in values if type(value) in (list, dict, set))
            yield SUBCLASSES

    def of_making(self, statement: Statement) -> Iterator[Place]:
        """For a statement that only made an object which another fills. It may have put its others inside."""
        yield from self._through_names(statement, statement.parts)

    def _with_code_not_run(self, statement: Statement) -> list[Mentions]:
        """A function or a module that did not run may run for another value from outside."""
        found = {id(part): part for part in statement.parts}
        count = 0
        while count < len(found) <= _MOST_FOLLOWED:
            count, parts = len(found), list(found.values())
            for function in islice(callable_from(parts, self._project), _MOST_FOLLOWED + 1):
                callees = self._splitter.mentions_of_code(function.__code__, function.__globals__)
                found |= {id(each): each for each in callees}
            # A module that is imported anyway has had its effects, but for those of this very statement.
            unimported = {name for part in parts for name in part.imports} - self._project.scopes.keys()
            for module in statement.conditional_imports | unimported:
                found |= {id(each): each for each in self._splitter.mentions_of_import(module)}
        return list(found.values())

    def _reached_indirectly(self, parts: list[Mentions]) -> Mentions:
        """What the code may take from the modules and containers that it names, and then change."""
        found = Mentions(handled=list(members_of_modules(parts, self._project)))
        found.attributes = {name for part in parts for name in part.attributes}
        found.stored_attributes = {name for part in parts for name in part.stored_attributes}
        found.reflects = any(part.reflects for part in parts)
        if found.stored_attributes or found.reflects:
            items = (item for part in parts for value in part.objects() for item in items_of(value))
            found.assigned_to = [
                each for each in items if type(each) is FunctionType or self._is_project_class(each)
            ]
        return found

    def _through_names(self, statement: Statement, parts: list[Mentions]) -> Iterator[Place]:
        sets_attributes = any(part.reflects or part.stored_attributes for part in parts)
        for part in parts:
            # The parts between the first and the last are those of functions, which statements share.
            is_shared = part is not parts[0] and part is not parts[-1]
            if is_shared and not self._is_new(id(part)):
                continue
            yield from self._assigned(part, statement)
            yield from part.absent & self._splitter.assigned
            yield from (
                Content(id(value)) for value in self._filled(part, sets_attributes and part is parts[0])
            )
            for value in (
                *filter(self._is_project_class, part.handled),
                *self._library_classes(part.assigned_to),
            ):
                yield from self._members(value, None)

    def _through_modules(self, parts: list[Mentions]) -> Iterator[Place]:
        for part in parts:
            # The statement's own text may hand a module to any of the functions.
            users = parts if part is parts[0] else [part]
            stored = [name for each in users for name in each.stored_attributes]
            for scope in part.whole_scopes:
                names = [*self._data_in(scope), NEW_NAME] if any(each.reflects for each in users) else stored
                yield from (global_name(scope, name) for name in names)

    def _assigned(self, part: Mentions, statement: Statement) -> Iterator[Place]:
        for place, value in part.assigns.items():
            members = statement.plain_classes.get(id(value))
            # A proof assumes a logger's settings, and nearly every function has one.
            is_logger = statement.is_one_call and issubclass(type(value), logging.Logger)
            yield place if members is None and not is_logger else GlobalName(place.module, None)
            if self._is_project_class(value):
                yield from self._members(value, members)

    def _filled(self, part: Mentions, sets_attributes: bool) -> Iterator[Any]:
        can_change = self._mutability.can_change
        yield from (each for each in part.assigned_to if _has_own_attributes(each) or can_change(each))
        yield from (each for each in part.handled if sets_attributes and type(each) is FunctionType)
        for value in part.looked_at:
            if any(map(can_change, items_of(value) if type(value) in (dict, list, set) else [value])):
                yield value
        yield from filter(can_change, part.handled)

    def _through_classes(self, part: Mentions, own: Mentions) -> Iterator[Place]:
        """An attribute is known only by its name, so it counts for each class that is named near it."""
        objects = [part.owner, *part.objects(), *own.objects(), *own.assigns.values()]
        for cls in self._classes_of(objects):
            if part.reflects or part.stored_attributes:
                yield from self._members(cls, None if part.reflects else part.stored_attributes)
            for base in filter(self._is_project_class, cls.__mro__):
                for name, member in vars(base).items():
                    is_used = not part.attributes.isdisjoint((name, name.removeprefix(f"_{base.__name__}")))
                    if (
                        is_used
                        and not hasattr(type(member), "__get__")
                        and self._mutability.can_change(member)
                    ):
                        yield Content(id(member))
                        yield from self._members(base, {name})

    def _members(self, cls: type, names: Iterable[str] | None) -> Iterator[Place]:
        """With no names, all of them."""
        if not self._is_new((id(cls), None if names is None else frozenset(names))):
            return
        yield Content(id(cls))
        if names is None:
            yield ClassMember(id(cls))
        for name in vars(cls) if names is None else names:
            yield ClassMember(id(cls), name)
            inner: Any = vars(cls).get(name)
            if self._is_project_class(inner) and inner.__qualname__ == f"{cls.__qualname__}.{name}":
                yield from self._members(inner, None)

    def _data_in(self, scope: Scope) -> list[str]:
        """The globals that code which assigns names of its own choosing is taken to mean."""
        return [
            name
            for name, value in scope.items()
            if not (is_code(value) or name.startswith("__") or self._mutability.belongs_to_a_library(value))
        ]

    def _classes_of(self, objects: list[Any]) -> list[type]:
        classes = [*filter(is_class, objects), *map(type, objects)]
        return list({id(cls): cls for cls in classes if self._is_project_class(cls)}.values())

    def _library_classes(self, objects: list[Any]) -> list[type]:
        return [each for each in objects if is_class(each) and not self._is_project_class(each)]

    def _is_project_class(self, value: Any) -> bool:
        return is_class(value) and value.__module__ in self._project.scopes


def _has_own_attributes(value: Any) -> bool:
    """As a function, a logger or an enum's member has, though they count as constants."""
    return bool(type(value).__dictoffset__) and not is_class(value)


def _imports_by_name(part: Mentions) -> bool:
    names = [value.__name__ for value in part.looked_at if type(value) is FunctionType]
    return "import_module" in names or any(place.name == "__import__" for place in part.absent)
