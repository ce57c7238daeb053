"""The base of every widget that shows program text."""

from __future__ import annotations

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tui.screen.style.lines import Line, Piece, draw

Row = tuple[Line, str]
"""A line, and the roles under all of it."""


class Canvas(Widget):
    """Draws what `paint` gives, and sends the terminal only the lines that changed.

    It has no CSS border or padding: Textual's drawing of those took most of the time of a frame.
    """

    ALLOW_SELECT = False
    ground = "pane"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: list[Strip] = []
        self._drawn: dict[tuple[tuple[Piece, ...], str], Strip] = {}
        self._drawn_for: tuple[Size, str] | None = None
        self._stale = False

    def paint(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def decorated(self, width: int, height: int) -> list[Row]:
        return self.paint(width, height)

    def repaint(self) -> None:
        """Paint again soon, once for however many changes."""
        if not self._stale and self._drawn_for:
            self._stale = True
            self.call_later(self._repaint_now)

    def _repaint_now(self) -> None:
        self._stale = False
        if not self.size:
            self._drawn_for = None
            return
        before, width = self._strips, self.size.width
        self._draw()
        changed = [y for y, strip in enumerate(self._strips) if y >= len(before) or strip is not before[y]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def _draw(self) -> None:
        (width, height), theme = now = self.size, self.app.theme
        known = self._drawn if now == self._drawn_for else {}
        self._drawn, self._drawn_for, self._strips = {}, now, []
        rows = self.decorated(width, height)[:height]
        for line, roles in [*rows, *[((), "")] * (height - len(rows))]:
            key = tuple(line), roles
            if key not in known:
                known[key] = draw(line, width, theme, f"{self.ground} {roles}")
            self._drawn[key] = known[key]
            self._strips.append(known[key])

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != (self.size, self.app.theme):
            self._draw()
        strips = self._strips[crop.y : crop.bottom]
        strips += [Strip.blank(crop.right)] * (crop.height - len(strips))
        return [strip.crop(crop.x, crop.right) for strip in strips]
