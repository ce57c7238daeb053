"""The child's one session, and the commands that open, replace and persist it."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Sequence
from functools import cache, partial

from svm.batch.targets import require_present
from svm.debugger import commands, dispatch, saving
from svm.debugger.command_types import Handlers, Invocation
from svm.debugger.labels import plural
from svm.debugger.session import Bookmark, Session
from svm.debugger.views import Answer
from svm.engine import replay
from svm.engine.renaming import load_with_todays_names, with_todays_names
from svm.errors import InputError
from svm.files import Write
from svm.loading import load
from svm.machine.program import Program
from svm.options import Options, Target
from tui.backend import files, preferences
from tui.backend.carried import Carried, reopening
from tui.backend.preferences import Preferences

own_handlers = Handlers["Workspace"]()
"""The commands that need no session, or replace it."""


class NeedsRestart(Exception):
    """Asks for a command to be run in a fresh process.

    A process loads one program, so that no module of an earlier one lingers.
    """

    def __init__(self, invocation: Invocation) -> None:
        self.invocation = invocation


class Workspace:
    """Carries out every command, and stores the user's preferences whenever one changes them.

    `session` is replaced only once its successor is ready, so a command that fails loses nothing.
    """

    def __init__(self, attend: Callable[[], None], write: Callable[[Write], None] = Write.perform) -> None:
        self.session: Session | None = None
        self.theme: str | None = None
        self._attend, self._write = attend, write
        self._used = False
        self._rows = 40
        self._stored = Preferences()

    def perform(self, invocation: Invocation) -> Answer | None:
        if invocation.command in own_handlers:
            answer = own_handlers.perform(self, invocation)
        else:
            answer = dispatch.perform(self._current(), invocation)
        if self.session and (wanted := Preferences.of(self.session, self.theme)) != self._stored:
            preferences.write(self.session.program.target, wanted, self._write)
            self._stored = wanted
        return answer

    def _current(self) -> Session:
        if self.session is None:
            raise InputError("no function is open")
        return self.session

    def _claim(self, invocation: Invocation) -> None:
        """Take this process for one program, or have the command run in another."""
        if self._used:
            raise NeedsRestart(invocation)
        self._used = True

    def _start(self, program: Program, strategy: str | None = None, seed: int = 0) -> Session:
        session = dispatch.start(program, strategy, seed, self._attend)
        session.write, session.reload = self._write, partial(load, program.target)
        session.project_files = cache(partial(files.of_project, program))
        session.outline.resize(self._rows)
        stored = preferences.read(program.target)
        stored.apply(session)
        self.theme = stored.theme or self.theme
        self._stored = Preferences.of(session, stored.theme)
        return session

    @own_handlers.of(commands.functions)
    def _functions(self, location: str) -> Answer:
        self._used = True
        return files.functions(location, self._attend)

    @own_handlers.of(commands.open)
    def _open(
        self, target: str, options: Options | None = None, strategy: str | None = None, seed: int = 0
    ) -> None:
        self._claim(commands.open(target, options, strategy, seed))
        parsed = Target.parse(target)
        require_present(parsed.location)
        self.session = self._start(load(parsed, options), strategy, seed)

    @own_handlers.of(commands.load)
    def _load(
        self, paths: Sequence[str], program: str | None = None, options: Options | None = None
    ) -> Answer:
        from serialization import state_file

        try:
            states = [state_file.load(path, program) for path in paths]
        except state_file.ForeignState:
            if program is None or len(paths) > 1:
                raise
            from serialization.spec_state import starting_options

            self._open(program, starting_options(paths[0], Target.parse(program), options or Options()))
            return Answer(f"Starting from the objects of {paths[0]}")
        for path, saved in zip(paths, states, strict=True):
            if _subject(saved.target, saved.options) != _subject(states[0].target, states[0].options):
                raise InputError(f"{path} and {paths[0]} differ in function or options, so share no tree")
        session, first = self.session, states[0]
        ours = session and _subject(session.program.target, session.program.options)
        if session is None or ours != _subject(first.target, first.options) or session.edited():
            if session and any(not bookmark.saved for bookmark in session.bookmarks.values()):
                raise InputError(f"{paths[0]} needs a new tree: save or remove this one's bookmarks first")
            self._claim(commands.load(paths, program, options))
            session = self._start(state_file.load_program(first, paths[0]))
        notes = []
        for saved in states:
            notes.append(saving.open_state(session, saved))
            if len(states) > 1 or saved.note:
                session.bookmarks.setdefault(session.cursor, Bookmark(saved.note, saved=True))
        self.session = session
        if len(states) > 1:
            return Answer(f"Opened {plural(len(states), 'state')}; each has a bookmark")
        return Answer(": ".join(filter(None, (f"Opened {os.path.basename(paths[0])}", notes[0]))))

    @own_handlers.of(commands.reload)
    def _reload(self) -> None:
        session = self._current()
        path, marked = saving.selected_path(session), list(session.bookmarks.items())
        bookmarks = [(saving.saved_state(session, point), bookmark) for point, bookmark in marked]
        raise NeedsRestart(
            reopening("Reloaded", session, path, bookmarks, Preferences.of(session, self.theme))
        )

    @own_handlers.of(commands.reopen)
    def _reopen(self, packed: bytes) -> Answer:
        self._claim(commands.reopen(packed))
        carried: Carried = pickle.loads(packed)
        require_present(carried.target.location)
        path, loader = carried.path, partial(load, carried.target)
        program = load_with_todays_names(path, loader) if path else loader(carried.options)
        session = self._start(program, carried.strategy, carried.seed)
        carried.preferences.apply(session)
        for saved, bookmark in carried.bookmarks:
            session.bookmarks[saving.graft(session, with_todays_names(program, saved))[0]] = bookmark
        detail = "there was no path to replay"
        if path is not None:
            path = with_todays_names(program, path)
            point, state = saving.graft(session, path)
            session.go(point)
            detail = replay.compare(session.program, path, state).detail
        self.session = session
        return Answer(f"{carried.title}: {detail}")

    @own_handlers.of(commands.resize)
    def _resize(self, rows: int) -> None:
        self._rows = rows
        if self.session:
            self.session.outline.resize(rows)

    @own_handlers.of(commands.set_theme)
    def _set_theme(self, name: str) -> None:
        self.theme = name

    @own_handlers.of(commands.browse)
    def _browse(self, folder: str = ".") -> Answer:
        return files.browse(folder)

    @own_handlers.of(commands.preview)
    def _preview(self, path: str) -> Answer:
        return files.preview(path)

    @own_handlers.of(commands.pause)
    @own_handlers.of(commands.skip_query)
    def _interrupt(self) -> None:
        """Do nothing more: the server acts on these two as they arrive."""


def _subject(target: Target, options: Options) -> tuple[object, ...]:
    """What two states must agree on to share a tree."""
    return preferences.absolute(target.location), target.function, options
