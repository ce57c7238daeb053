"""What the panes of the main screen share."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any, Protocol

from svm.debugger.views import View
from tui.backend.protocol import Command
from tui.look.lines import Line, Piece, joined
from tui.panes.listing import Listing


class Send(Protocol):
    def __call__(self, command: Command, /, *args: Any) -> object: ...


class Pane(Listing):
    """One aspect of the selected state. What the user does in it goes to the engine through `send`."""

    def __init__(self, id: str, send: Send) -> None:
        super().__init__(id)
        self.send = send

    def show(self, view: View) -> None:
        raise NotImplementedError

    def caption(self) -> str:
        """A few words for the bottom border."""
        return ""


def place(file: str, line: int, home: str = "") -> str:
    """`name.py:7`, or `line 7` in the file `home`."""
    if not line:
        return ""
    return f"line {line}" if file in (home, "") else f"{PurePath(file).name}:{line}"


def key_hints(*hints: tuple[str, str]) -> list[Piece]:
    parts: list[Line] = [[(key, "key"), (f" {meaning}", "muted")] for key, meaning in hints]
    return joined(parts, ("  ", ""))
