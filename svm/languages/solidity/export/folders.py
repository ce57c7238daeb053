"""The files of a folder that tests are written for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from svm.files import read_bytes
from svm.languages.solidity.semantics.foundry import profile_in

MARK = "// Written by `symdb tests` ("
"""An exported file starts so."""
_NOT_THE_USERS = frozenset({"node_modules", "__pycache__"})


def _files(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        libraries = profile_in(Path(parent)).libraries if "foundry.toml" in files else ()
        skipped = _NOT_THE_USERS.union(map(os.path.normpath, libraries))
        folders[:] = sorted(name for name in folders if name not in skipped and not name.startswith("."))
        paths = (
            os.path.normpath(os.path.join(parent, name)) for name in sorted(files) if not name.startswith(".")
        )
        yield from filter(os.path.isfile, paths)


def has_python(folder: str) -> bool:
    return any(file.endswith(".py") for file in _files(folder))


def sources_under(folder: str) -> list[str]:
    """It leaves out a project's dependencies, and the tests that were exported before."""
    sources = (file for file in _files(folder) if file.lower().endswith(".sol"))
    return [file for file in sources if not read_bytes(file).startswith(MARK.encode())]
