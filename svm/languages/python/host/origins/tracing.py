"""Follows values from outside through a project's imports.

The order of the statements is ignored. So an object that one line fills is no constant for the lines before
it either, which covers all that may hold the object without a walk of the heap.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType

from svm.languages.python.host.origins.changes import Changes
from svm.languages.python.host.origins.sources import (
    LIBRARY_GLOBALS,
    ClassMember,
    Content,
    Defaults,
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


class Origins:
    """What one project's imports took from outside."""

    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._modules: dict[str, Scope] = {}
        self._splitter = Splitter(text_of, self._modules)
        self._running: list[ImportRun] = []
        self._untraced: list[ImportRun] = []
        self._sources: dict[Place, Source] = dict(LIBRARY_GLOBALS)
        self._readers: dict[Place, list[Statement]] = {}
        """These also keep alive the objects whose ids the places have."""
        self._done: set[Statement] = set()

    @contextmanager
    def watching(self, module: ModuleType, file: str) -> Iterator[None]:
        """Run the top-level code of one of the project's modules in this block."""
        run = ImportRun(file, vars(module))
        self._modules[module.__name__] = run.scope
        self._running.append(run)
        try:
            with run.watched():
                yield
        finally:
            self._running.pop()
        self._untraced.append(run)

    def note_refusal(self, attempt: str) -> None:
        """Note what the audit hook is refusing just now."""
        if self._running:
            self._running[-1].note(refusal(attempt), sys._getframe())

    def trace(self, refused_by_kernel: str | None) -> None:
        """Take in the modules that have been imported since the last call, with their libraries in place."""
        pending: list[tuple[Statement, Source]] = []
        for run in self._untraced:
            run.kernel_refusal = refusal(refused_by_kernel) if refused_by_kernel else None
            for statement in self._splitter.statements(run):
                found = [statement.source]
                for place in statement.reads():
                    self._readers.setdefault(place, []).append(statement)
                    found.append(self._sources.get(place))
                pending += [(statement, source) for source in found if source is not None]
        self._untraced.clear()
        self._spread(pending)

    def _spread(self, pending: list[tuple[Statement, Source]]) -> None:
        changes = Changes(self._splitter, self._modules)
        # The last is taken first, and what a refusal reaches must be known for that.
        pending.sort(key=lambda entry: entry[1].is_refusal)
        while pending:
            statement, source = pending.pop()
            if statement in self._done:
                continue
            self._done.add(statement)
            for changed in changes.of(statement):
                for place in _with_wider_places(changed):
                    if place not in self._sources:
                        # An object that the statement only may have changed still has a value worth trying.
                        is_assigned = place is changed and not isinstance(place, Content)
                        passed_on = source if is_assigned else Source(source.what)
                        self._sources[place] = passed_on
                        pending += [(reader, passed_on) for reader in self._readers.get(place, ())]

    def of_global(self, scope: Scope, name: str) -> Source | None:
        own = self._sources.get(global_name(scope, name))
        return own or self._sources.get(Content(id(scope.get(name))))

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
    return [place, GlobalName(place.module, None)] if isinstance(place, GlobalName) else [place]
