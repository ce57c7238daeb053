"""Globs, and the settings that `[tool.symdb.per-path]` gives to the functions that they match."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any, NamedTuple

import click
from attrs import fields_dict
from click.core import ParameterSource

from svm.batch.targets import file_of
from svm.engine.engine import Budget
from svm.options import Options, Target

PARAMETERS = frozenset({*fields_dict(Options), *fields_dict(Budget), "fail_rank", "find_all"})
"""What a path's table can set."""
PROJECT_KEY = "project settings"
"""Under this key, which is no option's name, a command's defaults have its `ProjectSettings`."""


class Glob(NamedTuple):
    """As in ruff, `*` also matches `/`, and a pattern with no `/` matches a name at any depth.

    A pattern that matches a folder matches all that is in it. `::NAME` narrows one to some functions.
    """

    pattern: str
    folder: str

    def matches(self, target: Target) -> bool:
        wanted = Target.parse(self.pattern)
        if wanted.function and not fnmatchcase(target.function or "", wanted.function):
            return False
        file, folder = file_of(target.location), os.path.realpath(self.folder)
        place = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
        path, pattern = PurePath(os.path.relpath(place, folder)), wanted.location.rstrip("/")
        if "/" not in pattern:
            return any(fnmatchcase(name, pattern) for name in path.parts if name != os.pardir)
        if os.path.isabs(pattern) and PurePath(pattern).is_relative_to(folder):
            pattern = os.path.relpath(pattern, folder)
        # With `**/`, there may be no folder in between.
        pattern = os.path.normpath(pattern).lstrip("/")
        patterns = (pattern, pattern.replace("**/", ""))
        return any(fnmatchcase(str(each), one) for each in (path, *path.parents[:-1]) for one in patterns)


class ProjectSettings(NamedTuple):
    folder: str = os.curdir
    """It holds the pyproject.toml, and the paths in that file start from it."""
    tables: tuple[tuple[str, Mapping[str, Any]], ...] = ()
    """For each glob, values by the names of the command's parameters."""


class PerPath:
    """The running command's settings that depend on a path."""

    def __init__(self, context: click.Context) -> None:
        self._context = context
        self._project: ProjectSettings = (context.default_map or {}).get(PROJECT_KEY, ProjectSettings())

    def _is_typed(self, name: str) -> bool:
        return self._context.get_parameter_source(name) is ParameterSource.COMMANDLINE

    def folder_of(self, name: str) -> str:
        """Where the paths in an option's value start."""
        return os.curdir if self._is_typed(name) else self._project.folder

    def globs(self, name: str, patterns: Iterable[str]) -> list[Glob]:
        return [Glob(pattern, self.folder_of(name)) for pattern in patterns]

    def values(self, target: Target) -> dict[str, Any]:
        """What the matching tables set. A later one wins, and the command line wins over all."""
        found: dict[str, Any] = {}
        for pattern, table in self._project.tables:
            if Glob(pattern, self._project.folder).matches(target):
                found |= table
        return {name: value for name, value in found.items() if not self._is_typed(name)}
