"""The messages between a front end and the engine's process. `svm.debugger.commands` has the commands."""

from __future__ import annotations

from typing import NamedTuple

from svm.debugger.command_types import Command, Invocation
from svm.debugger.views import Answer, View
from svm.errors import InputError

MAX_MEBIBYTES = 2048
"""The engine's memory cap, unless the user gives another."""


class Problem(NamedTuple):
    """Why a command failed."""

    message: str
    exists: bool = False
    """The file is there already: ask, and send again with `overwrite`."""
    fatal: bool = False
    """The engine's process has ended; the client starts another."""


class Activity(NamedTuple):
    """A command that is still running. Other commands are answered meanwhile."""

    command: Command[...]
    seconds: float
    query_seconds: float = 0.0
    """How long the query in progress has taken, if it is slow."""
    file: str = ""
    line: int = 0


class Update(NamedTuple):
    """News from the engine. Each command ends in exactly one that has its `request`; progress has 0."""

    request: int = 0
    command: Command[...] | None = None
    view: View | None = None
    """`None` means that the last view stands."""
    answer: Answer | None = None
    problem: Problem | None = None
    activity: Activity | None = None
    """`None` means that the engine is idle."""
    theme: str | None = None


class Request(NamedTuple):
    number: int
    invocation: Invocation

    @property
    def command(self) -> Command[...]:
        return self.invocation.command


class Restart(NamedTuple):
    """The engine's word that a request needs a fresh process, which replaces it if the request succeeds."""

    request: Request


class Checkpoint(NamedTuple):
    """The engine's word on how to bring its session back, should its process die."""

    reopening: Invocation


class Written(NamedTuple):
    """The client's answer to a `Write`, for which the engine waits."""

    error: InputError | None
