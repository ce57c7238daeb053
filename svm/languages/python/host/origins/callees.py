"""The project's functions that a piece of code could call, going by the objects that it names."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from svm.languages.python.host.origins.imports import Project
from svm.languages.python.host.origins.mentions import Mentions, is_class
from svm.languages.python.values.base import SCALARS

_HOLDING_MODULES = ("builtins", "functools", "contextlib", "collections", "types")
"""Their objects, such as containers and wrappers, pass calls on to what they hold."""
_RUNNING = ("frame", "code", "generator", "traceback")
"""These built-in classes lead to whole modules."""


def callable_from(parts: list[Mentions], project: Project) -> Iterator[FunctionType]:
    """An attribute is known only by its name, so it counts for each class that the code touches."""
    used = {name for part in parts for name in part.attributes}
    uses_any = any(part.works_out_attributes for part in parts)
    pending = [value for part in parts for value in (*part.looked_at, *part.handled, *part.assigned_to)]
    pending += members_of_modules(parts, project)
    seen: dict[int, Any] = {}
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind in SCALARS or kind is ModuleType or id(value) in seen:
            continue
        seen[id(value)] = value
        if kind is FunctionType:
            if project.owns(value.__globals__):
                yield value
            pending += value.__closure__ or ()
        elif is_class(value):
            if value.__module__ in project.scopes:
                pending += [kind, *value.__bases__]
                pending += [
                    each
                    for name, each in vars(value).items()
                    if uses_any or name in used or _is_special(name)
                ]
        elif kind.__module__ in project.scopes or kind.__module__ in _HOLDING_MODULES:
            pending += gc.get_referents(value) if kind.__name__ not in _RUNNING else ()


def members_of_modules(parts: list[Mentions], project: Project) -> Iterator[Any]:
    """The globals that the code may take as attributes from the project's modules that it has in hand."""
    used = {name for part in parts for name in part.attributes}
    uses_any = any(part.works_out_attributes for part in parts)
    for part in parts:
        for scope in part.whole_scopes:
            if project.owns(scope):
                yield from (
                    value
                    for name, value in scope.items()
                    if name in used or (uses_any and not _is_special(name))
                )


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
