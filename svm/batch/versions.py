"""What `symdb diff` compares: the functions of a new version, each with the target of its old one."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from svm.batch.changes import touched
from svm.batch.check_jobs import Settings
from svm.batch.discovery import Plan, Source, sources
from svm.batch.git import commit_of, extract, repository_of, working_files
from svm.batch.targets import require_program
from svm.errors import InputError
from svm.languages.python.host.call_graph import TEST_FILE
from svm.loading import LANGUAGES, language_name
from svm.options import Target

_BUILT_SUFFIXES = (".py", ".so", ".pyd")


class Versions(Plan):
    """`sources` are what to list, and `added` the functions that have no old version."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.sources: list[Source] = []
        self.added: list[Target] = []
        self._old: dict[str, Target] = {}
        """By the new version's location."""
        self._touched: set[Target] = set()
        self._only_touched: set[str] = set()
        """The files of which only some functions are wanted."""

    def includes(self, target: Target) -> bool:
        is_wanted = (
            target.location not in self._only_touched or target in self._touched or not target.function
        )
        return is_wanted and target not in self.added

    def old_target(self, target: Target) -> Target:
        old = self._old.get(target.location) or Target(target.location)
        return Target(old.location, old.function or target.function)

    def settings_for(self, target: Target) -> Settings:
        options = evolve(self.settings.options, against=str(self.old_target(target)))
        return evolve(self.settings, options=options)

    def pair(self, old_text: str, new_text: str) -> None:
        """Two functions, or the namesakes in two files or folders."""
        old, new = Target.parse(old_text), Target.parse(new_text)
        new = Target(new.location, new.function or old.function)
        for each in (old, new):
            require_program(each.location)
        if os.path.isdir(old.location) != os.path.isdir(new.location):
            raise InputError(f"{old.location} and {new.location}: only one is a folder")
        if not os.path.isdir(new.location):
            _require_python(old, new)
            self.sources, self._old = [Source(new, True)], {new.location: old}
            return
        for source in sources([new.location]):
            file = source.target.location
            earlier = os.path.join(old.location, os.path.relpath(file, new.location))
            if _is_python(source.target) and os.path.isfile(earlier):
                self.sources.append(source)
                self._old[file] = Target(earlier)

    def against_revision(self, revision: str, targets: Sequence[str], folder: str) -> None:
        """A function or file as it is given, and of a folder what the change touches.

        The revision's files are written under `folder`.
        """
        for target in map(Target.parse, targets):
            changes = touched(revision, [target.location])
            repository = repository_of(target.location)
            tree = _old_tree(revision, repository, folder)
            if os.path.isdir(target.location):
                changes = [each for each in changes if _is_python(each.target)]
                changes = [
                    each
                    for each in changes
                    if not TEST_FILE.search(os.path.relpath(each.target.location, repository))
                ]
                files = dict.fromkeys(each.target.location for each in changes if not each.is_new)
                self.sources += [Source(Target(file), False) for file in files]
                self._only_touched.update(files)
                self._touched.update(each.target for each in changes)
            else:
                _require_python(target)
                self.sources.append(Source(target, True))
                own_path = os.path.relpath(os.path.realpath(target.location), repository)
                self._old[target.location] = Target(os.path.join(tree, own_path))
            for each in changes:
                if each.old_path is not None:
                    self._old[each.target.location] = Target(os.path.join(tree, each.old_path))
                if each.is_new and target.function is None:
                    self.added.append(each.target)
                elif each.is_new and each.target == target:
                    raise InputError(f"{target}: {revision} has no such function")


def _is_python(target: Target) -> bool:
    return language_name(target) == LANGUAGES[".py"]


def _require_python(*targets: Target) -> None:
    for target in targets:
        if not _is_python(target):
            raise InputError(f"{target}: only Python functions can be compared")


def _old_tree(revision: str, repository: str, folder: str) -> str:
    """The folder has the repository's own name, which may be that of its package."""
    commit = commit_of(repository, revision)
    tree = os.path.join(folder, f".base-{commit[:12]}", os.path.basename(repository))
    if not os.path.isdir(tree):
        unfinished = f"{tree}.part"
        shutil.rmtree(unfinished, ignore_errors=True)
        extract(commit, repository, unfinished)
        _copy_built_modules(repository, unfinished)
        os.rename(unfinished, tree)
        Path(tree).with_name(".gitignore").write_text("*\n")
    return tree


def _copy_built_modules(repository: str, tree: str) -> None:
    """A package may need modules that git ignores, such as a generated `_version.py`."""
    known = set(working_files(repository))
    for marker in list(Path(tree).rglob("__init__.py")):
        package = marker.parent.relative_to(tree)
        for file in Path(repository, package).glob("*"):
            path = package / file.name
            is_built = file.suffix in _BUILT_SUFFIXES and file.is_file() and path.as_posix() not in known
            if is_built and not os.path.lexists(Path(tree, path)):
                shutil.copyfile(file, Path(tree, path))
