"""Objects as boxes, and references as arrows that run in lanes to the right of them."""

from __future__ import annotations

from typing import NamedTuple

from svm.debugger.views import ValueRow, View, access_path
from tui.screen.panes.pane import Send, key_hints
from tui.screen.panes.values import ValuesPane
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, clipped, fit, joined, width_of, wrap
from tui.screen.style.syntax import code

_MOST_LANES, _WIDEST_BOX = 6, 72
_JOINTS = {(True, True): "┤", (True, False): "╯", (False, True): "╮"}
"""By whether the lane goes on upwards and downwards."""


class _Arrow(NamedTuple):
    """All the references to one box share a lane, from the first of their rows to the last."""

    head: int
    rows: frozenset[int]
    lane: int


def _arrows(rows: tuple[ValueRow, ...], heads: list[int]) -> list[_Arrow]:
    """Short arrows get the inner lanes. One that gets no lane still names its target."""
    ends: dict[int, set[int]] = {}
    for index, row in enumerate(rows):
        if row.target is not None:
            ends.setdefault(heads[row.target], {heads[row.target]}).add(index)
    arrows: list[_Arrow] = []
    for head, joined_rows in sorted(ends.items(), key=lambda pair: max(pair[1]) - min(pair[1])):
        first, last = min(joined_rows), max(joined_rows)
        busy = {each.lane for each in arrows if min(each.rows) <= last and first <= max(each.rows)}
        lane = next((lane for lane in range(_MOST_LANES) if lane not in busy), None)
        if lane is not None:
            arrows.append(_Arrow(head, frozenset(joined_rows), lane))
    return arrows


class HeapPane(ValuesPane):
    heading = "Heap"
    empty = "No objects on this path yet."

    def __init__(self, id: str, send: Send) -> None:
        super().__init__(id, send)
        self._heads: list[int] = []
        self._arrows: list[_Arrow] = []
        self._left_out = False

    def show(self, view: View) -> None:
        if view.heap != self._rows:
            self._heads = [index for index, row in enumerate(view.heap) if not row.depth]
            self._arrows = _arrows(view.heap, self._heads)
        self._left_out = view.has_more_objects
        self._fill(view.heap, view.source.lexer)

    def caption(self) -> str:
        count = len(self._heads)
        if self._left_out:
            return f"the nearest {count:,} objects"
        return "" if not count else "1 object" if count == 1 else f"{count:,} objects"

    def hint(self) -> Line:
        return key_hints(("enter", "fold a box, follow an arrow"), ("h", "history"), ("z", "enlarge"))

    def header(self, width: int) -> Line | None:
        return None

    def choose(self) -> None:
        row = self.selected
        if row and row.target is not None:
            self.move_to(self._heads[row.target])
        else:
            super().choose()

    def entry(self, index: int, width: int) -> list[Line]:
        row = self._rows[index]
        lanes = max((arrow.lane + 1 for arrow in self._arrows), default=0)
        box = min(width - 2 - 2 * lanes, _WIDEST_BOX)
        sign = glyphs.CHANGED if row.changed else (" ", "")
        is_last = index + 1 == len(self._rows) or not self._rows[index + 1].depth
        lines = self._field(index, box) if row.depth else [self._head(row, box, is_last)]
        if row.depth and is_last:
            lines.append([("╰" + "─" * (box - 2) + "╯", "frame")])
        return [
            [(" ", "") if y else sign, *line, *self._lanes(index, lanes, is_joint=not y)]
            for y, line in enumerate(lines)
        ]

    def _head(self, row: ValueRow, width: int, is_folded: bool) -> Line:
        title: list[Line] = [
            [
                (row.name, "changed" if row.changed else "strong"),
                ("" if row.kind == row.name else f": {row.kind}", "function"),
            ]
        ]
        title += [[(tag, "warning")] for tag in row.tags if tag in ("shared", "cycle", "maybe null")]
        title += [[(phrase, "warning")] for phrase in row.aliases.split("; ") if phrase.startswith("may be")]
        if is_folded:
            title.append([("▸ " * row.expandable + (row.example or row.value), "value")])
        corners = "[]" if is_folded else "╭╮"
        text = [(" ", ""), *joined(title, ("  ", "")), (" ", "")]
        text = fit(text, min(width_of(text), width - 2))
        return [(corners[0], "frame"), *text, ("─" * (width - 2 - width_of(text)) + corners[1], "frame")]

    def _field(self, index: int, width: int) -> list[Line]:
        row = self._rows[index]
        name_width = min(
            max(len(each.name) + 2 * each.depth for each in self._rows if each.depth) - 1, width // 3
        )
        handle = "▾" if row.expanded else "▸" if row.expandable else " "
        name = fit(
            [("  " * (row.depth - 1) + handle, "muted"), (row.name, "changed" * row.changed)], name_width
        )
        room, edge = width - name_width - 4, ("│", "frame")
        if row.target is not None:
            text = [("● ", "accent"), (self._rows[self._heads[row.target]].name, "muted"), (" ", "")]
            text = fit(text, min(width_of(text), room))
            is_drawn = any(index in arrow.rows for arrow in self._arrows)
            rule = (("─" if is_drawn else " ") * (room - width_of(text)), "accent")
            return [[edge, *name, ("  ", ""), *text, rule, ("┼", "accent") if is_drawn else edge]]
        limit = self.rows if self.active and index == self.cursor else 1
        texts = clipped(wrap(self._content(row), room - 1, limit=limit + 1), limit)
        return [
            [edge, *(fit((), name_width) if y else name), ("  ", ""), *fit(text, room), edge]
            for y, text in enumerate(texts)
        ]

    def _content(self, row: ValueRow) -> Line:
        """The example comes first, since a box is narrow."""
        if "null" in row.tags:
            return [("∅ ", "muted"), (row.example or row.value, "muted")]
        if "lazy" in row.tags or "maybe null" in row.tags or "(lazy)" in row.value:
            return [("? not decided yet", "special"), (f"  e.g. {row.example}" * bool(row.example), "muted")]
        if not row.example:
            return code(row.value, self._lexer)
        is_untouched = row.value == access_path(row.key[1:])
        return [(row.example, "value"), ("  ", ""), ("an input" if is_untouched else row.value, "muted")]

    def _lanes(self, index: int, count: int, is_joint: bool) -> list[Piece]:
        """What the arrows draw beside one line of a row. They join a row on its first line."""
        cells = [" "] * (2 * count + 1)
        for arrow in self._arrows:
            first, last = min(arrow.rows), max(arrow.rows)
            if is_joint and index in arrow.rows:
                cells[: 2 * arrow.lane + 1] = ["─"] * (2 * arrow.lane + 1)
                cells[0] = "◀" if index == arrow.head else "─"
                cells[2 * arrow.lane + 1] = _JOINTS[first < index, index < last]
        for arrow in self._arrows:
            goes_by = min(arrow.rows) <= index < max(arrow.rows)
            if goes_by and not (is_joint and index in arrow.rows):
                cells[2 * arrow.lane + 1] = "│"
        return [("".join(cells), "accent")]
