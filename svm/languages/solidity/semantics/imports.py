"""Finds the file that an import names, the way Foundry and Hardhat projects expect."""

from __future__ import annotations

import functools
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError
from svm.files import read_text
from svm.languages.solidity.semantics.foundry import profile_in
from svm.languages.solidity.syntax import nodes as n

_SIGNS_OF_A_PROJECT = ("foundry.toml", "remappings.txt", ".gitmodules")


class _Remapping(NamedTuple):
    context: str
    prefix: str
    target: str


class ImportResolver:
    def __init__(self, entry: Path) -> None:
        self._entry = Path(os.path.abspath(entry))
        self._remappings = functools.cache(_read_remappings)
        self._dependencies = functools.cache(_dependencies)

    def resolve(self, statement: n.Import) -> Path:
        importer = Path(os.path.abspath(statement.span.file))
        for candidate in self._candidates(statement.path, importer):
            if os.path.isfile(candidate):
                return Path(os.path.normpath(candidate))
        hint = "" if statement.path.startswith(".") else "; install it, or add a line to remappings.txt"
        raise InputError(
            f"{statement.span.file}:{statement.span.line}: cannot find the import {statement.path!r}{hint}"
        )

    def _candidates(self, name: str, importer: Path) -> Iterator[Path]:
        if name.startswith(("./", "../")):
            yield Path(os.path.normpath(importer.parent / name))
            return
        # The project's settings come before those of the dependency that holds the importer.
        roots = list(dict.fromkeys([*self._entry.parents, *importer.parents]))
        for root in roots:
            yield from self._remapped(root, name, importer)
        package, _, rest = name.partition("/")
        for root in roots:
            yield root / name
            yield root / "node_modules" / name
            for libraries in profile_in(root).libraries:
                yield from _in_package(root / libraries / package, rest)
        # Foundry also offers a project what its dependencies remap, and what they depend on.
        for root in roots:
            for dependency in self._dependencies(root):
                yield from self._remapped(dependency, name, importer)
                if dependency.name == package:
                    yield from _in_package(dependency, rest)

    def _remapped(self, root: Path, name: str, importer: Path) -> Iterator[Path]:
        for context, prefix, target in self._remappings(root):
            if name.startswith(prefix) and str(importer).startswith(str(root / context) if context else ""):
                yield root / (target + name.removeprefix(prefix))


def _in_package(package: Path, name: str) -> Iterator[Path]:
    for sources in (profile_in(package).sources, "contracts", ""):
        yield package / sources / name


def _dependencies(root: Path) -> list[Path]:
    """The folders of a project's dependencies and of theirs, the nearest first."""
    found = {os.path.realpath(root): root}
    pending = deque([root] if any(os.path.exists(root / sign) for sign in _SIGNS_OF_A_PROJECT) else [])
    while pending:
        project = pending.popleft()
        for libraries in profile_in(project).libraries:
            for folder in sorted((project / libraries).glob("*/")):
                if found.setdefault(os.path.realpath(folder), folder) is folder:
                    pending.append(folder)
    return list(found.values())[1:]


def _read_remappings(root: Path) -> list[_Remapping]:
    """The remappings that `root` declares, the most specific first."""
    lines: list[str] = []
    if os.path.isfile(listing := root / "remappings.txt"):
        lines += read_text(listing).splitlines()
    lines += profile_in(root).remappings
    found = []
    for line in lines:
        left, equals, target = line.strip().partition("=")
        context, _, prefix = left.strip().rpartition(":")
        if equals and prefix and not left.startswith("#"):
            slash = "/" if prefix.endswith("/") and target and not target.endswith("/") else ""
            found.append(_Remapping(context, prefix, target.strip() + slash))
    return sorted(found, key=lambda remapping: (-len(remapping.context), -len(remapping.prefix)))
