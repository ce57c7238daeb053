"""Finds the file that an import names, the way Foundry and Hardhat projects expect."""

from __future__ import annotations

import functools
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError
from svm.files import read_text
from svm.languages.solidity.syntax import nodes as n


class _Remapping(NamedTuple):
    context: str
    prefix: str
    target: str


class ImportResolver:
    def __init__(self, entry: Path) -> None:
        self._entry = Path(os.path.abspath(entry))
        self._remappings = functools.cache(_read_remappings)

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
            for context, prefix, target in self._remappings(root):
                if name.startswith(prefix) and str(importer).startswith(
                    str(root / context) if context else ""
                ):
                    yield root / (target + name.removeprefix(prefix))
        package, _, rest = name.partition("/")
        for root in roots:
            yield root / name
            yield root / "node_modules" / name
            for sources in ("src", "contracts", ""):
                yield root / "lib" / package / sources / rest


def _read_remappings(root: Path) -> list[_Remapping]:
    """The remappings that `root` declares, the most specific first."""
    lines: list[str] = []
    if os.path.isfile(listing := root / "remappings.txt"):
        lines += read_text(listing).splitlines()
    if os.path.isfile(settings := root / "foundry.toml"):
        lines += _foundry_remappings(settings)
    found = []
    for line in lines:
        left, equals, target = line.strip().partition("=")
        context, _, prefix = left.strip().rpartition(":")
        if equals and prefix and not left.startswith("#"):
            slash = "/" if prefix.endswith("/") and target and not target.endswith("/") else ""
            found.append(_Remapping(context, prefix, target.strip() + slash))
    return sorted(found, key=lambda remapping: (-len(remapping.context), -len(remapping.prefix)))


def _foundry_remappings(path: Path) -> list[str]:
    try:
        section: object = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    for key in ("profile", "default", "remappings"):
        section = section.get(key) if isinstance(section, dict) else None
    return [line for line in section if isinstance(line, str)] if isinstance(section, list) else []
