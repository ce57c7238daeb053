"""A scrolling list that draws only the entries in sight, and never asks for a new layout."""

from __future__ import annotations

from textual import events
from textual.message import Message

from tui.screen.style.lines import Line, fit, wrap
from tui.screen.widgets.canvas import Canvas, Row

FAR = 10**9
_WHEEL_ROWS = 3


def with_scrollbar(rows: list[Row], width: int, top: int, shown: int, total: int) -> list[Row]:
    """Rows of `width - 1` cells, then a thumb for `shown` entries of `total`, if some are out of sight."""
    if shown >= total or not rows:
        return rows
    length = max(1, len(rows) * shown // total)
    start = min(len(rows) - length, round((len(rows) - length) * top / (total - shown)))
    return [
        ([*fit(line, width - 1), ("▐", "faint")], roles) if start <= y < start + length else (line, roles)
        for y, (line, roles) in enumerate(rows)
    ]


class Listing(Canvas):
    """Entries of one or more lines, with a cursor."""

    empty = ""
    """What to say when there are no entries."""
    margin = 0
    """Entries to keep in sight on each side of the cursor."""

    class Clicked(Message):
        def __init__(self, listing: Listing, chosen: bool) -> None:
            super().__init__()
            self.listing = listing
            self.chosen = chosen

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.cursor = 0
        self.top = 0
        self.active = False
        self._follow = True
        self._entry_at: list[int | None] = []

    def count(self) -> int:
        raise NotImplementedError

    def entry(self, index: int, width: int) -> list[Line]:
        raise NotImplementedError

    def header(self, width: int) -> Line | None:
        return None

    def backdrop(self, index: int) -> str:
        return "cursor" if self.active and index == self.cursor else ""

    def move(self, entries: int) -> None:
        self.move_to(self.cursor + entries)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.count() - 1))
        self._follow = True
        self.repaint()

    def page(self, step: int) -> None:
        self.move(step * max(1, len(set(self._entry_at)) - 1))

    def roll(self, entries: int) -> None:
        self.top += entries
        self._follow = False
        self.repaint()

    def set_active(self, active: bool) -> None:
        if active != self.active:
            self.active = active
            self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        total = self.count()
        self._entry_at = []
        if not total:
            return [([(" ", ""), *line], "") for line in wrap([(self.empty, "muted")], width - 2)]
        header = self.header(width - 1) if height > 3 else None
        above: list[Row] = [(header, "muted")] if header else []
        height -= len(above)
        drawn: dict[int, list[Line]] = {}

        def lines_of(index: int) -> list[Line]:
            if index not in drawn:
                drawn[index] = self.entry(index, width - 1)
            return drawn[index]

        def top_to_show(last: int) -> int:
            room = height - len(lines_of(last))
            while last > 0 and (room := room - len(lines_of(last - 1))) >= 0:
                last -= 1
            return last

        self.cursor = min(self.cursor, total - 1)
        if self._follow:
            margin = min(self.margin, (height - 1) // 2)
            self.top = max(self.top, top_to_show(min(self.cursor + margin, total - 1)))
            self.top = min(self.top, self.cursor - margin)
        if self.top + height >= total:
            self.top = min(self.top, top_to_show(total - 1))
        self.top = index = max(0, self.top)
        rows: list[Row] = []
        self._entry_at = [None] * len(above)
        while index < total and len(rows) < height:
            rows += [(line, self.backdrop(index)) for line in lines_of(index)]
            self._entry_at += [index] * len(lines_of(index))
            index += 1
        return above + with_scrollbar(rows[:height], width, self.top, index - self.top, total)

    def entry_at(self, y: int) -> int | None:
        return self._entry_at[y] if y < len(self._entry_at) else None

    def click_at(self, x: int, y: int, twice: bool) -> bool:
        """Move to the entry at that cell, and say whether the click also chooses it."""
        index = self.entry_at(y)
        if index is not None:
            self.move_to(index)
        return twice and index is not None

    def on_click(self, event: events.Click) -> None:
        event.stop()
        self.post_message(self.Clicked(self, self.click_at(event.x, event.y, event.chain == 2)))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.roll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.roll(-_WHEEL_ROWS)
