"""The screen's end of the connection to the engine. Importing this does not import Textual."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from svm.debugger import commands
from svm.debugger.command_types import Invocation
from svm.options import Options
from tui.backend.client import Client
from tui.backend.protocol import MAX_MEBIBYTES, Update

if TYPE_CHECKING:
    from tui.screen.survey.survey import Survey


class Startup(NamedTuple):
    """What the command line asked for."""

    targets: list[str]
    options: Options
    strategy: str | None = None
    seed: int = 0
    program: str | None = None
    max_memory: int = MAX_MEBIBYTES
    flags: tuple[str, ...] = ()
    """The options that were typed and that `check` takes too, each as one argument."""

    def first_invocation(self) -> Invocation:
        first = self.targets[0]
        if all(map(is_state_file, self.targets)):
            return commands.load(self.targets, self.program, self.options)
        if len(self.targets) == 1 and "::" in first:
            return commands.open(first, self.options, self.strategy, self.seed)
        return commands.functions(first)


def is_state_file(name: str) -> bool:
    lower = name.lower()
    return "::" not in name and lower.endswith(".json") and not lower.endswith(".spec.json")


class Link:
    """Sends the first command at once, and keeps its updates until there is a screen to take them.

    As a context manager, it ends the engine's process and the check's.
    """

    def __init__(self, startup: Startup) -> None:
        self.startup = startup
        self.survey: Survey | None = None
        """The list of functions, once it has been shown."""
        self.early: list[Update] = []
        self._receiver: Callable[[Update], object] = self.early.append
        self._lock = threading.Lock()
        self.client = Client(self._receive, startup.max_memory)
        first = startup.first_invocation()
        self.first_command, self.first_request = first.command, self.client.send(first)

    def __enter__(self) -> Link:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_survey()
        self.client.close()

    def close_survey(self) -> None:
        if self.survey:
            self.survey.close()

    def _receive(self, update: Update) -> None:
        with self._lock:
            self._receiver(update)

    def attach(self, receiver: Callable[[Update], object]) -> None:
        with self._lock:
            self._receiver = receiver
            while self.early:
                receiver(self.early.pop(0))
