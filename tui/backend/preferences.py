"""Breakpoints, watches and theme, kept for each target in the user's state folder."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from svm.debugger.session import Session
from svm.errors import InputError
from svm.files import Write
from svm.jsonio import dump_json, read_json
from svm.options import Target

VERSION = 1


class Preferences(NamedTuple):
    breakpoints: tuple[tuple[str, int, str], ...] = ()
    """The file, line and condition of each breakpoint."""
    watches: tuple[str, ...] = ()
    theme: str | None = None

    @staticmethod
    def of(session: Session, theme: str | None) -> Preferences:
        places = tuple((*place, condition) for place, condition in session.breakpoints.items())
        return Preferences(places, tuple(session.watches), theme)

    def apply(self, session: Session) -> None:
        own = session.program.function.span.file
        for file, line, condition in self.breakpoints:
            session.breakpoints[own if absolute(file) == absolute(own) else file, line] = condition
        session.watches = list(self.watches)


def absolute(location: str) -> str:
    """One name for every spelling of a file's path. A module's name stays as it is."""
    return os.path.realpath(location) if os.path.exists(location) else location


def _name(target: Target) -> str:
    return str(Target(absolute(target.location), target.function))


def _path(target: Target) -> Path:
    digest = hashlib.sha256(os.fsencode(_name(target))).hexdigest()[:24]
    return platformdirs.user_state_path("symdb") / "targets" / f"{digest}.json"


def read(target: Target) -> Preferences:
    """A target's preferences. A missing or damaged file gives the defaults."""
    try:
        data = read_json(_path(target))
        places = tuple(
            (each["file"].string(), each["line"].integer(1), each["condition"].string())
            for each in data["breakpoints"].items()
        )
        watches = tuple(each.string() for each in data["watches"].items())
        return Preferences(places, watches, None if data["theme"].value is None else data["theme"].string())
    except InputError:
        return Preferences()


def write(target: Target, preferences: Preferences, perform: Callable[[Write], None] = Write.perform) -> None:
    """Store preferences. They are a convenience, so a folder that cannot be written stops nothing."""
    places = [
        {"file": absolute(file), "line": line, "condition": condition}
        for file, line, condition in preferences.breakpoints
    ]
    data = {"version": VERSION, "target": _name(target), **preferences._asdict(), "breakpoints": places}
    with suppress(InputError, OSError):
        perform(Write(str(_path(target)), dump_json(data), overwrite=True, makes_folder=True))
