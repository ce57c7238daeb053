"""The functions that the change from a git revision to the working tree may alter."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from svm.batch.git import commit_of, contents, extract, merge_base, repository_of, tree, working_files
from svm.batch.targets import PROGRAM_SUFFIXES, is_python, program_files, require_program
from svm.errors import InputError
from svm.files import read_bytes
from svm.languages.python.host.call_graph import Project
from svm.languages.python.host.impact import Impact
from svm.loading import functions
from svm.options import Target

__all__ = ["Touched", "extract", "merge_base", "repository_of", "touched"]

_LEAST_LIKENESS = 0.5


class Touched(NamedTuple):
    target: Target
    """It has no function if the file has changed and cannot be parsed. Loading it says why."""
    is_new: bool
    """The revision has no such function."""
    is_edited: bool
    """Its own code has changed, and not only something that it uses."""
    old_path: str | None
    """The file in the revision, from the repository's top folder, or `None` if the file is new."""


def touched(revision: str, locations: Iterable[str], *, from_merge_base: bool = False) -> list[Touched]:
    """The altered functions under some files or folders, in the order of the files and of their text.

    With `from_merge_base`, the change starts where HEAD parted from the revision.
    """

    @cache
    def change_in(repository: str) -> _Change:
        base = merge_base(revision, repository) if from_merge_base else commit_of(repository, revision)
        return _Change(repository, base)

    found: dict[Target, Touched] = {}
    for location in locations:
        require_program(location)
        if not os.path.exists(location):
            raise InputError(f"{location}: no such file or folder; a revision has files, and not modules")
        change = change_in(repository_of(location))
        for file in program_files(location) if os.path.isdir(location) else [location]:
            found |= {each.target: each for each in change.functions(file)}
    return list(found.values())


class _Change:
    """How a repository's programs differ from those of a commit. Paths are from its top folder."""

    def __init__(self, repository: str, commit: str) -> None:
        self._repository = repository
        entries = tree(repository, commit)
        blobs = {path: each.blob for path, each in entries.items() if each.is_file and _is_program(path)}
        self._old = dict(zip(blobs, contents(repository, list(blobs.values())), strict=True))
        new = {path: _read(self._file(path)) for path in working_files(repository) if _is_program(path)}
        gone = {path: data for path, data in self._old.items() if not os.path.lexists(self._file(path))}
        added = {path: data for path, data in new.items() if path not in self._old}
        self._old_paths = {path: path for path in new if path in self._old} | _renames(gone, added)
        self._changed = {
            path
            for path, data in new.items()
            if data.splitlines() != self._old_data(path).splitlines() or path not in self._old_paths
        }
        old_texts = {path: _text(self._old_data(path)) for path in self._changed if is_python(path)}
        old_texts |= {path: _text(data) for path, data in gone.items() if is_python(path)}
        # Where a module has become a package, the file that exists is the one that counts.
        files = [self._file(path) for path in (*gone, *new) if is_python(path)]
        project = Project(repository, files)
        self._impact = Impact(project, {self._file(path): text for path, text in old_texts.items()})

    def _file(self, path: str) -> str:
        return os.path.join(self._repository, path)

    def _old_data(self, path: str) -> bytes:
        return self._old[self._old_paths[path]] if path in self._old_paths else b""

    def functions(self, file: str) -> Iterator[Touched]:
        path = os.path.relpath(os.path.realpath(file), self._repository)
        old_path = self._old_paths.get(path)
        if is_python(file):
            for name, is_new, is_edited in self._impact.functions(self._file(path)):
                yield Touched(Target(file, name), is_new or old_path is None, is_edited, old_path)
        elif path in self._changed:
            before = _old_names(file, self._old_data(path)) if old_path else []
            names = _names(file)
            for name in [None] if names is None else names:
                yield Touched(Target(file, name), before is not None and name not in before, True, old_path)


def _is_program(path: str) -> bool:
    return path.lower().endswith(PROGRAM_SUFFIXES)


def _read(file: str) -> bytes:
    try:
        return read_bytes(file)
    except InputError:
        return b""


def _text(data: bytes) -> str:
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        return ""


def _names(file: str) -> Sequence[str | None] | None:
    """The functions of a file in a language that runs nothing as it loads, or `None` if it is faulty."""
    try:
        return [target.function for target in functions(Target(file))]
    except InputError:
        return None


def _old_names(file: str, data: bytes) -> Sequence[str | None] | None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, os.path.basename(file))
        copy.write_bytes(data)
        return _names(str(copy))


def _renames(gone: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """The earlier path of each added file that shares most of its lines with one that is gone.

    Git can only tell this of files that are staged.
    """
    lines = {path: set(data.splitlines()) - {b""} for path, data in (*gone.items(), *added.items())}
    pairs = []
    for old in filter(lines.get, gone):
        for new in added:
            likeness = len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]))
            if likeness >= _LEAST_LIKENESS and Path(old).suffix == Path(new).suffix:
                pairs.append((likeness, Path(old).name == Path(new).name, old, new))
    renames: dict[str, str] = {}
    for _, _, old, new in sorted(pairs, reverse=True):
        if new not in renames and old not in renames.values():
            renames[new] = old
    return renames
