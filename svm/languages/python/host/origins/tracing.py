"""Follows values from outside through a project's imports.

The order of the statements is ignored. So an object that one line fills is no constant for the lines before
it either, which covers all that may hold the object without a walk of the heap.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import NamedTuple

from svm.languages.python.host.origins.changes import Changes
from svm.languages.python.host.origins.imports import Project
from svm.languages.python.host.origins.mentions import is_class
from svm.languages.python.host.origins.sources import (
    LIBRARY_GLOBALS,
    NEW_NAME,
    SUBCLASSES,
    ClassMember,
    Content,
    Defaults,
    Ending,
    GlobalName,
    Place,
    Scope,
    Setting,
    Source,
    global_name,
    refusal,
)
from svm.languages.python.host.origins.statements import Splitter, Statement
from svm.languages.python.host.origins.watching import ImportRun


class _Link(NamedTuple):
    """A statement that reads a place, or that made the object there."""

    statement: Statement
    is_reading: bool


class Origins:
    """What one project's imports took from outside."""

    def __init__(self, text_of: Callable[[str], str], folders: tuple[str, ...]) -> None:
        self._project = Project(folders)
        self._splitter = Splitter(text_of, self._project)
        self.named_modules = self._splitter.named_modules
        self._running: list[ImportRun] = []
        self._untraced: list[ImportRun] = []
        self._sources: dict[Place, Source] = dict(LIBRARY_GLOBALS)
        self._links: dict[Place, list[_Link]] = {}
        """These also keep alive the objects whose ids the places have."""
        self._done: set[_Link] = set()
        self._read: set[Source] = set()

    @contextmanager
    def watching(self, module: ModuleType, file: str) -> Iterator[None]:
        """Run the top-level code of one of the project's modules in this block."""
        run = ImportRun(file, vars(module))
        self._project.scopes[module.__name__] = run.scope
        # An import that failed is tried again once its framework has been started.
        self._untraced = [each for each in self._untraced if each.file != file]
        self._running.append(run)
        try:
            with run.watched():
                yield
        finally:
            self._untraced.append(self._running.pop())

    def note_refusal(self, attempt: str) -> None:
        """Note what the audit hook is refusing just now."""
        if self._running:
            self._running[-1].note(refusal(attempt), sys._getframe())

    def trace(self, refused_by_kernel: str | None) -> None:
        """Take in the modules that have been imported since the last call, with their libraries in place."""
        pending: list[tuple[_Link, Source]] = []
        for run in self._untraced:
            run.kernel_refusal = refusal(refused_by_kernel) if refused_by_kernel else None
            self._read |= run.sources
            for statement in self._splitter.statements(run):
                reading, making = _Link(statement, True), _Link(statement, False)
                pending += [(reading, statement.source)] if statement.source else []
                for link, places in ((reading, statement.reads()), (making, statement.makes())):
                    for place in places:
                        self._links.setdefault(place, []).append(link)
                    pending += [(link, self._sources[place]) for place in places if place in self._sources]
        self._untraced.clear()
        self._spread(pending)

    def _spread(self, pending: list[tuple[_Link, Source]]) -> None:
        changes = Changes(self._splitter, self._project)
        # The last is taken first, and what a refusal reaches must be known for that.
        pending.sort(key=lambda entry: entry[1].is_refusal)
        while pending:
            link, source = pending.pop()
            if link in self._done:
                continue
            self._done.add(link)
            self._read.add(source)
            for changed in (
                changes.of(link.statement) if link.is_reading else changes.of_making(link.statement)
            ):
                for place in _with_wider_places(changed):
                    if place not in self._sources:
                        # An object that the statement only may have changed still has a value worth trying.
                        is_assigned = place is changed and not isinstance(place, Content | Ending)
                        passed_on = source if is_assigned else Source(source.what)
                        self._sources[place] = passed_on
                        pending += [(each, passed_on) for each in self._links.get(place, ())]

    def assumptions(self) -> list[str]:
        """A value can pass through a library in ways that no statement shows, so a proof names the reads."""
        read = ", ".join(sorted({source.what for source in self._read}))
        if not read:
            return []
        return [
            f"what the import took from outside ({read}) is always as it is here;"
            " symdb saw none of it reach this function"
        ]

    def of_global(self, scope: Scope, name: str) -> Source | None:
        if source := self._sources.get(global_name(scope, name)):
            return source
        if name not in scope:
            is_built_in = hasattr(builtins, name)
            return self._sources.get(
                GlobalName("builtins", name) if is_built_in else global_name(scope, NEW_NAME)
            )
        # The members of a class are noted as they are read, unless all of it is from outside.
        value = scope[name]
        return self._sources.get(ClassMember(id(value)) if is_class(value) else Content(id(value)))

    def of_subclasses(self) -> Source | None:
        return self._sources.get(SUBCLASSES)

    def of_class(self, cls: type) -> Source | None:
        """Where any member of the class itself is from."""
        return self._sources.get(Content(id(cls)))

    def of_member(self, cls: type, name: str) -> Source | None:
        return self._sources.get(ClassMember(id(cls), name)) or self._sources.get(ClassMember(id(cls)))

    def of_defaults(self, function: FunctionType) -> Source | None:
        return self._sources.get(Defaults(function.__code__.co_filename, function.__code__.co_firstlineno))

    def of_setting(self, name: str) -> Source | None:
        return self._sources.get(Setting(name))


def _with_wider_places(place: Place) -> list[Place]:
    if not isinstance(place, GlobalName) or place.name is None:
        return [place]
    return [place, GlobalName(place.module, None), *([Setting(place.name)] if place.name.isupper() else [])]
