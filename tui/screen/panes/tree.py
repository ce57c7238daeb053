"""The fork tree. The engine sends only the rows in sight, so its size costs nothing here."""

from __future__ import annotations

from pathlib import PurePath

from svm.debugger import commands
from svm.debugger.views import Position, TreeRow, TreeView, View
from tui.screen.panes.pane import Pane, Send, key_hints
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, fit, squeezed, width_of
from tui.screen.style.syntax import code
from tui.screen.widgets.canvas import Row
from tui.screen.widgets.scroll_list import with_scrollbar

_ROOM_FOR_LINES = 44


class TreePane(Pane):
    heading = "Paths"

    def __init__(self, send: Send) -> None:
        super().__init__("tree", send)
        self.window = TreeView()
        self._lexer = "text"
        self._exact = False

    def show(self, view: View) -> None:
        if view.tree != self.window:
            self.window, self._lexer, self._exact = view.tree, view.source.lexer, view.exact
            self.repaint()

    def caption(self) -> str:
        window = self.window
        parts = (
            [f"only {window.filter[0]}" if len(window.filter) == 1 else "with dead sides"]
            if window.filter
            else []
        )
        if window.selected >= 0:
            parts.append(f"{window.selected + 1:,} of {window.total:,}")
        return " · ".join(parts)

    def hint(self) -> Line:
        return key_hints(
            ("↑↓", "select"),
            ("←→", "parent, child"),
            ("enter", "fold"),
            ("/", "search"),
            ("tab", "next pane"),
        )

    def paint(self, width: int, height: int) -> list[Row]:
        window = self.window
        if not window.rows and window.filter:
            return [([(" No path passes the filter.", "muted")], "")]
        rows: list[Row] = []
        highlight = "cursor" if self.active else "resting"
        for index, row in enumerate(window.rows[:height], window.top):
            selected = index == window.selected
            rows.append((self._line(row, selected, width - 1), highlight if selected else ""))
        return with_scrollbar(rows, width, window.top, len(rows), window.total)

    def _line(self, row: TreeRow, selected: bool, width: int) -> Line:
        glyph, colour = glyphs.STATUS[row.status]
        flags = ((row.bookmarked, glyphs.BOOKMARK), (row.marked, glyphs.MARK), (row.focused, glyphs.FOCUS))
        guide = row.guide if len(row.guide) <= width // 3 else "…" + row.guide[-(width // 3) :]
        line: list[Piece] = [
            ("▌" if selected else " ", "accent"),
            (guide, "faint"),
            (f"{glyph} ", "accent" if row.on_path and row.status == "fork" else colour),
            *((f"{sign} ", roles) for shown, (sign, roles) in flags if shown),
        ]
        weight = " strong" if row.on_path else ""
        label: Line = [(text, roles + weight) for text, roles in code(row.label, self._lexer)]
        if row.status in ("dead", "pruned"):
            label = [(row.label, "muted")]
        right: list[Piece] = [(f" +{row.folded:,}", "key")] if row.folded else []
        if row.line and width >= _ROOM_FOR_LINES:
            right.append((f" {PurePath(row.file).name}:{row.line}", "muted"))
        room = width - width_of(line) - width_of(right)
        detail = [(" → ", "muted"), (row.detail, colour)] if row.detail and row.status != "dead" else []
        kept = min(width_of(detail), room // 3) if row.status == "failed" and width >= _ROOM_FOR_LINES else 0
        # The head of a test says what it is about, and the Constraints pane has all of it.
        label = (
            fit(label, min(width_of(label), room - kept)) if not self._exact else squeezed(label, room - kept)
        )
        return [*line, *fit([*label, *detail] if width_of(label) + 5 < room else label, room), *right]

    def on_resize(self) -> None:
        if self.size:
            self.send(commands.resize(self.rows))

    def move(self, entries: int) -> None:
        self.send(commands.move(entries))

    def page(self, step: int) -> None:
        self.move(step * max(1, self.rows - 1))

    def roll(self, entries: int) -> None:
        self.send(commands.scroll(entries))

    def sideways(self, step: int) -> None:
        self.send(commands.select_child() if step > 0 else commands.select_parent())

    def choose(self) -> None:
        self.send(commands.toggle_fold())

    def click_at(self, x: int, y: int, twice: bool) -> bool:
        if y >= len(self.window.rows):
            return False
        self.send(commands.select(Position(self.window.rows[y].node)))
        return twice
