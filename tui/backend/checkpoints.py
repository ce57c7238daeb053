"""Gives the client what it needs to bring the session back, should this process die."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from svm.debugger import saving
from svm.debugger.session import Session
from svm.debugger.timeline import Point
from svm.engine.saved import SavedState
from svm.errors import InputError
from svm.terms.term import TooLargeError
from tui.backend.carried import reopening
from tui.backend.preferences import Preferences
from tui.backend.protocol import Checkpoint

_TITLE = "The engine's process ended, so its path and bookmarks were replayed in a new one"


class Checkpoints:
    """Sends a checkpoint when what it holds has changed. A process has one session, so points stay good."""

    def __init__(self, send: Callable[[Checkpoint], None]) -> None:
        self._send = send
        self._states: dict[Point, SavedState] = {}
        self._sent: object = None

    def update(self, session: Session, theme: str | None) -> None:
        end, preferences = saving.end_of_selected_path(session), Preferences.of(session, theme)
        marks = [(point, mark.note, mark.saved) for point, mark in session.bookmarks.items()]
        contents = (end, marks, preferences, session.explorer.strategy)
        if contents == self._sent:
            return
        states = {}
        for point in [*session.bookmarks, *([end] if end else [])]:
            with suppress(InputError, TooLargeError):  # A state that cannot be saved must not lose the rest.
                states[point] = self._states.get(point) or saving.sketched_state(session, point)
        self._states = states
        bookmarks = [(states[point], mark) for point, mark in session.bookmarks.items() if point in states]
        path = states.get(end) if end else None
        self._send(Checkpoint(reopening(_TITLE, session, path, bookmarks, preferences)))
        self._sent = contents
