"""What the panes of the main screen share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import PurePath
from typing import TypeAlias

from textual import events

from svm.debugger.command_types import Invocation
from svm.debugger.views import View
from tui.screen.style.lines import Line, Piece, fit, joined, over, width_of
from tui.screen.style.themes import PLAIN
from tui.screen.widgets.canvas import Row
from tui.screen.widgets.scroll_list import Listing

_ROUND = ("╭╮╰╯", "─", "│")
_HEAVY = ("┏┓┗┛", "━", "┃")
Send: TypeAlias = Callable[[Invocation], object]


class Pane(Listing):
    """One aspect of the selected state, in a frame. What the user does goes to the engine through `send`."""

    heading = ""

    def __init__(self, id: str, send: Send) -> None:
        super().__init__(id)
        self.send = send
        self.loaded = False
        self.tabs: Sequence[Pane] = (self,)
        """The panes that share this one's place."""

    @property
    def rows(self) -> int:
        """How many lines fit in the frame."""
        return max(1, self.size.height - 2)

    def show(self, view: View) -> None:
        raise NotImplementedError

    def caption(self) -> str:
        """A few words for the bottom of the frame."""
        return ""

    def hint(self) -> Line:
        """What the message line says while this pane is active."""
        return ()

    def choose(self) -> None:
        """Enter was pressed on the cursor's entry."""

    def sideways(self, step: int) -> None:
        """Left or right was pressed."""

    def decorated(self, width: int, height: int) -> list[Row]:
        width, height = max(1, width - 2), max(1, height - 2)
        corners, across, down = _HEAVY if self.active and self.app.theme == PLAIN else _ROUND
        colour = "accent" if self.active else "frame"
        own = "accent strong" if self.active else "strong"
        title = joined(
            ([(f" {tab.heading} ", own if tab is self else "muted")] for tab in self.tabs), (across, colour)
        )
        caption = [(f" {text} ", "muted")] if (text := self.caption()) else []

        def edge(left: str, label: Line, right: str, at_left: bool) -> Row:
            label = fit(label, min(width_of(label), width - 2))
            rule = across * (width - 1 - width_of(label))
            before, after = (across, rule) if at_left else (rule, across)
            return [(left + before, colour), *label, (after + right, colour)], ""

        inside = self.paint(width, height)[:height] if self.loaded else []
        inside += [((), "")] * (height - len(inside))
        side = (down, colour)
        return [
            edge(corners[0], title, corners[1], True),
            *(([side, *over(fit(line, width), roles), side], "") for line, roles in inside),
            edge(corners[2], caption, corners[3], False),
        ]

    def on_click(self, event: events.Click) -> None:
        event.stop()
        event.prevent_default()
        pane, chosen = self, False
        if event.y == 0:
            ends = accumulate(len(tab.heading) + 3 for tab in self.tabs)
            pane = next((tab for tab, end in zip(self.tabs, ends, strict=True) if event.x <= end + 1), self)
        elif event.y <= self.rows and event.x:
            chosen = self.click_at(event.x - 1, event.y - 1, event.chain == 2)
        self.post_message(self.Clicked(pane, chosen))


def place(file: str, line: int, home: str = "") -> str:
    """`name.py:7`, or `line 7` in the file `home`."""
    if not line:
        return ""
    return f"line {line}" if file in (home, "") else f"{PurePath(file).name}:{line}"


def key_hints(*hints: tuple[str, str]) -> list[Piece]:
    parts: list[Line] = [[(key, "key"), (f" {meaning}", "muted")] for key, meaning in hints]
    return joined(parts, ("  ", ""))
