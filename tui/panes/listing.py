"""Widgets that draw only the lines in sight, and never ask for a new layout."""

from __future__ import annotations

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tui.look.lines import Line, draw, fit, wrap

Row = tuple[Line, str]
"""A line, and the roles under all of it."""

FAR = 10**9
_WHEEL_ROWS = 3


class Canvas(Widget):
    """Draws what `paint` gives."""

    ALLOW_SELECT = False
    ground = "pane"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painted: list[Row] = []
        self._painted_for: object = None

    def paint(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def repaint(self) -> None:
        self._painted_for = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width, height = size = self.size
        if self._painted_for != size:
            self._painted, self._painted_for = self.paint(width, height), size
        line, roles = self._painted[y] if y < len(self._painted) else ((), "")
        return draw(line, width, self.app.theme, f"{self.ground} {roles}")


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

    heading = ""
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

    def hint(self) -> Line:
        """What the message line says while this pane is active."""
        return ()

    def choose(self) -> None:
        """Enter was pressed on the cursor's entry."""

    def sideways(self, step: int) -> None:
        """Left or right was pressed."""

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
            self.set_class(active, "-active")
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

    def click_at(self, x: int, y: int, twice: bool) -> bool:
        """Move to the entry at that cell, and say whether the click also chooses it."""
        index = self._entry_at[y] if y < len(self._entry_at) else None
        if index is not None:
            self.move_to(index)
        return twice and index is not None

    def on_click(self, event: events.Click) -> None:
        event.stop()
        at = event.get_content_offset(self)
        chosen = at is not None and self.click_at(at.x, at.y, event.chain == 2)
        self.post_message(self.Clicked(self, chosen))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.roll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.roll(-_WHEEL_ROWS)
