"""Tells whether an import has changed the data of the project's other modules."""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from svm.languages.python.values.base import SCALARS

_DEEPEST = 4


class Snapshot:
    """It runs no code of the program's."""

    def __init__(self, modules: Mapping[str, ModuleType]) -> None:
        self._modules = dict(modules)
        self._before = self._outlines()

    def first_change(self) -> str | None:
        """The dotted name of a global that is no longer as it was."""
        after = self._outlines()
        return next(
            (name for name in self._before | after if self._before.get(name) != after.get(name)), None
        )

    def _outlines(self) -> dict[str, object]:
        known: dict[tuple[int, int], object] = {}
        return {
            f"{title}.{name}": self._outline(value, _DEEPEST, known)
            for title, module in self._modules.items()
            for name, value in getattr(module, "__dict__", {}).items()
            if type(value) is not ModuleType and not name.startswith("__")
        }

    def _outline(self, value: Any, depth: int, known: dict[tuple[int, int], object]) -> object:
        if type(value) in SCALARS:
            return value if value == value else None
        key = id(value), depth
        if key not in known:
            parts = self._parts(value) if depth else []
            known[key] = id(value), *(self._outline(part, depth - 1, known) for part in parts)
        return known[key]

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if issubclass(kind, dict):
            return [*dict.keys(value), *dict.values(value)]
        for base in (list, tuple, set):
            if issubclass(kind, base):
                return list(base.__iter__(value))
        if issubclass(kind, type):
            return list(vars(value).values()) if value.__module__ in self._modules else []
        has_fields = kind.__module__ in self._modules and kind.__dictoffset__
        return list(object.__getattribute__(value, "__dict__").values()) if has_fields else []
