"""Which objects a statement could change, if it got hold of them."""

from __future__ import annotations

import enum
import sys
from functools import cached_property
from logging import LoggerAdapter
from types import FunctionType, GenericAlias, ModuleType, UnionType
from typing import Any

from svm.languages.python.host.libraries import is_standard
from svm.languages.python.host.origins.imports import Project
from svm.languages.python.host.purity import VALUE_MODULES
from svm.languages.python.values.base import SCALARS, host_cell_value

_CONSTANT_CLASSES = frozenset({*SCALARS, object, slice, GenericAlias, UnionType, ModuleType})
_CONSTANT_MODULES = frozenset({*VALUE_MODULES, "typing", "logging"})
"""A logger is no constant, but a proof assumes its settings."""


class Mutability:
    """Use it while the project's libraries are in `sys.modules`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def can_change(self, value: Any) -> bool:
        """Classes and modules are left out, since their members are followed one by one."""
        pending, seen = [value], set()
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in _CONSTANT_CLASSES or id(value) in seen or issubclass(kind, type):
                continue
            seen.add(id(value))
            if issubclass(kind, enum.Enum):
                if any(not name.startswith("_") for name in vars(value)):
                    return True
                pending.append(vars(value).get("_value_"))
            elif issubclass(kind, tuple | frozenset):
                pending += value
            elif kind in (list, dict, set):
                return True
            elif kind is not FunctionType:
                is_constant = (
                    kind.__module__.partition(".")[0] in _CONSTANT_MODULES and kind is not LoggerAdapter
                )
                if not is_constant and id(value) not in self._of_libraries:
                    return True
            elif self._project.owns(value.__globals__):
                if _keeps_state(value):
                    return True
                pending += _held_by(value)
        return False

    def belongs_to_a_library(self, value: Any) -> bool:
        """Whether it is an object that only a library has, such as Django's `settings`."""
        return not is_standard(type(value).__module__) and id(value) in self._of_libraries

    @cached_property
    def _of_libraries(self) -> set[int]:
        """The ids of the libraries' own globals, such as `os.environ`."""
        libraries = [each for name, each in sys.modules.items() if name not in self._project.scopes]
        return {id(value) for each in libraries if type(each) is ModuleType for value in vars(each).values()}


def is_code(value: Any) -> bool:
    return issubclass(type(value), FunctionType | ModuleType | type)


def items_of(value: Any) -> list[Any]:
    """What a built-in container holds, and nothing for any other object."""
    if type(value) is dict:
        return [*value, *value.values()]
    return list(value) if type(value) in (list, tuple, set) else []


def _cells_of(function: FunctionType) -> list[Any]:
    return [host_cell_value(None, cell) for cell in function.__closure__ or ()]


def _keeps_state(function: FunctionType) -> bool:
    """Whether a function has variables of an outer call, which it or another one may assign."""
    return not all(map(is_code, _cells_of(function)))


def _held_by(function: FunctionType) -> list[Any]:
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [*_cells_of(function), *defaults, *vars(function).values()]
