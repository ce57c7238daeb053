"""Breakpoints, watches and theme, kept for each target in the user's state folder."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from svm.debugger.session import Session, Watchpoint
from svm.errors import InputError
from svm.files import Write
from svm.jsonio import dump_json, read_json
from svm.options import Target

VERSION = 1
_LINES_AROUND = 2


class Stop(NamedTuple):
    """A breakpoint. The text of its line and of the lines around it lets it follow an edit."""

    file: str
    line: int
    condition: str
    around: tuple[str, ...] = ()


class Preferences(NamedTuple):
    breakpoints: tuple[Stop, ...] = ()
    watches: tuple[str, ...] = ()
    theme: str | None = None
    watchpoints: tuple[Watchpoint, ...] = ()

    @staticmethod
    def of(session: Session, theme: str | None) -> Preferences:
        stops = tuple(
            Stop(file, line, condition, _around(_lines(session, file), line))
            for (file, line), condition in session.breakpoints.items()
        )
        return Preferences(stops, tuple(session.watches), theme, tuple(session.watchpoints))

    def apply(self, session: Session) -> None:
        own = session.program.function.span.file
        for stop in self.breakpoints:
            file = own if absolute(stop.file) == absolute(own) else stop.file
            session.breakpoints[file, _line_today(_lines(session, file), stop)] = stop.condition
        session.watches, session.watchpoints = list(self.watches), list(self.watchpoints)


def _lines(session: Session, file: str) -> list[str]:
    return session.source(file).split("\n")


def _around(lines: list[str], line: int) -> tuple[str, ...]:
    numbers = range(line - _LINES_AROUND, line + _LINES_AROUND + 1)
    return tuple(lines[number - 1].strip() if 0 < number <= len(lines) else "" for number in numbers)


def _line_today(lines: list[str], stop: Stop) -> int:
    """The line whose text and neighbours are most like the old ones, and of those the nearest."""
    if len(stop.around) != 2 * _LINES_AROUND + 1:
        return stop.line

    def likeness(line: int) -> tuple[int, int]:
        alike = [bool(old) and old == new for old, new in zip(stop.around, _around(lines, line), strict=True)]
        return sum(alike) + _LINES_AROUND * alike[_LINES_AROUND], -abs(line - stop.line)

    best = max(range(1, len(lines) + 1), key=likeness)
    return best if likeness(best)[0] > 1 else stop.line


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
        stops = tuple(
            Stop(
                each["file"].string(),
                each["line"].integer(1),
                each["condition"].string(),
                tuple(line.string() for line in each.get("around", []).items()),
            )
            for each in data["breakpoints"].items()
        )
        watches = tuple(each.string() for each in data["watches"].items())
        watchpoints = tuple(
            Watchpoint(each["text"].string(), each["function"].string())
            for each in data.get("watchpoints", []).items()
        )
        theme = None if data["theme"].value is None else data["theme"].string()
        return Preferences(stops, watches, theme, watchpoints)
    except InputError:
        return Preferences()


def write(target: Target, preferences: Preferences, perform: Callable[[Write], None] = Write.perform) -> None:
    """Store preferences. They are a convenience, so a folder that cannot be written stops nothing."""
    data = {
        "version": VERSION,
        "target": _name(target),
        **preferences._asdict(),
        "breakpoints": [
            stop._replace(file=absolute(stop.file))._asdict() for stop in preferences.breakpoints
        ],
        "watchpoints": [each._asdict() for each in preferences.watchpoints],
    }
    with suppress(InputError, OSError):
        perform(Write(str(_path(target)), dump_json(data), overwrite=True, makes_folder=True))
