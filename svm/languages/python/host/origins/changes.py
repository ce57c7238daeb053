"""All that a statement may have changed, whichever way its branches went."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from svm.languages.python.host.origins.callees import callable_from
from svm.languages.python.host.origins.imports import Project
from svm.languages.python.host.origins.mentions import Mentions, is_class
from svm.languages.python.host.origins.mutability import Mutability, items_of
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

_CODE = (FunctionType, ModuleType, type)


class Changes:
    """Use it while the project's libraries are in `sys.modules`."""

    def __init__(self, splitter: Splitter, project: Project) -> None:
        self._splitter, self._project = splitter, project
        self._mutability = Mutability(project)

    def of(self, statement: Statement) -> Iterator[Place]:
        yield from statement.also_changes
        parts = self._with_code_not_run(statement)
        is_reflective = any(part.reflects for part in parts)
        stored = {name for part in parts for name in part.stored_attributes}
        for part in parts:
            yield from self._assigned(part, statement)
            yield from part.absent & self._splitter.assigned
            for scope in part.whole_scopes:
                names = [*_data_in(scope), NEW_NAME] if is_reflective else stored
                yield from (global_name(scope, name) for name in names)
            yield from (Content(id(value)) for value in self._filled(part, is_reflective or bool(stored)))
            for value in filter(self._is_project_class, part.handled):
                yield from self._members(value, None)
        yield from self._through_classes(parts, None if is_reflective else stored)
        if statement.parts and statement.parts[0].imports_unknown_names:
            yield from (global_name(statement.scope, name) for name in [*_data_in(statement.scope), NEW_NAME])
        if any(_imports_by_name(part) for part in parts):
            # No text tells which modules it may import, and any of them may register something.
            values = (value for scope in self._project.scopes.values() for value in scope.values())
            yield from (Content(id(value)) for value in values if type(value) in (list, dict, set))
            yield SUBCLASSES

    def _with_code_not_run(self, statement: Statement) -> list[Mentions]:
        """A function or a module that did not run may run for another value from outside."""
        found = {id(part): part for part in statement.parts}
        count = 0
        while count < len(found):
            count, parts = len(found), list(found.values())
            for function in callable_from(parts, self._project):
                callees = self._splitter.mentions_of_code(function.__code__, function.__globals__)
                found |= {id(each): each for each in callees}
            # A module that is imported anyway has had its effects, but for those of this very statement.
            unimported = {name for part in parts for name in part.imports} - self._project.scopes.keys()
            for module in statement.conditional_imports | unimported:
                found |= {id(each): each for each in self._splitter.mentions_of_import(module)}
        return list(found.values())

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
        for value in (*part.assigned_to, *(part.handled if sets_attributes else ())):
            if type(value) is FunctionType or can_change(value):
                yield value
        for value in part.looked_at:
            if any(map(can_change, items_of(value) if type(value) in (dict, list, set) else [value])):
                yield value
        yield from filter(can_change, part.handled)

    def _through_classes(self, parts: list[Mentions], stored: set[str] | None) -> Iterator[Place]:
        """`stored` has the attributes that the code assigns, or is `None` for any."""
        objects = [value for part in parts for value in (*part.objects(), *part.assigns.values())]
        used = {name for part in parts for name in part.attributes}
        for cls in self._classes_of(objects):
            if stored is None or stored:
                yield from self._members(cls, stored)
            for base in filter(self._is_project_class, cls.__mro__):
                for name, member in vars(base).items():
                    is_used = name in used or name.removeprefix(f"_{base.__name__}") in used
                    if (
                        is_used
                        and not hasattr(type(member), "__get__")
                        and self._mutability.can_change(member)
                    ):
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

    def _classes_of(self, objects: list[Any]) -> list[type]:
        classes = [*filter(is_class, objects), *map(type, objects)]
        return list({id(cls): cls for cls in classes if self._is_project_class(cls)}.values())

    def _is_project_class(self, value: Any) -> bool:
        return is_class(value) and value.__module__ in self._project.scopes


def _data_in(scope: Scope) -> list[str]:
    return [
        name for name, value in scope.items() if not (issubclass(type(value), _CODE) or name.startswith("__"))
    ]


def _imports_by_name(part: Mentions) -> bool:
    names = [value.__name__ for value in part.looked_at if type(value) is FunctionType]
    return "import_module" in names or any(place.name == "__import__" for place in part.absent)
