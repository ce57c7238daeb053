"""What one engine process hands to the next, at a reload or after its death."""

from __future__ import annotations

import pickle
from typing import NamedTuple

from svm.debugger import commands
from svm.debugger.command_types import Invocation
from svm.debugger.session import Bookmark, Session
from svm.engine.saved import SavedState
from svm.options import Options, Target
from tui.backend.preferences import Preferences


class Carried(NamedTuple):
    """A session without its tree. `title` starts the answer of the process that takes it up."""

    title: str
    target: Target
    options: Options
    strategy: str
    seed: int
    path: SavedState | None
    bookmarks: list[tuple[SavedState, Bookmark]]
    preferences: Preferences


def reopening(
    title: str,
    session: Session,
    path: SavedState | None,
    bookmarks: list[tuple[SavedState, Bookmark]],
    preferences: Preferences,
) -> Invocation:
    """The command that brings a session back in a new process."""
    program, explorer = session.program, session.explorer
    carried = Carried(
        title, program.target, program.options, explorer.strategy, explorer.seed, path, bookmarks, preferences
    )
    # It goes as bytes, so that the client passes it on without importing the engine.
    return commands.reopen(pickle.dumps(carried))
