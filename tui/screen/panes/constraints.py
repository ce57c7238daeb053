"""What must be true to get here."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.views import ConstraintRow, View
from tui.screen.panes.pane import Pane, Send, key_hints, place
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, clipped, spread, width_of, wrap
from tui.screen.style.syntax import code

_ROOM_FOR_ORIGINS = 50
_RESTING_LINES = 2


class ConstraintsPane(Pane):
    heading = "Constraints"
    empty = "None yet: every input gets here."

    def __init__(self, send: Send) -> None:
        super().__init__("constraints", send)
        self._rows: tuple[ConstraintRow, ...] = ()
        self._earlier = 0
        self._file = self._lexer = ""

    def show(self, view: View) -> None:
        if (view.constraints, view.source.file) != (self._rows, self._file):
            moved = view.constraints != self._rows
            self._rows, self._earlier = view.constraints, view.earlier_constraints
            self._file, self._lexer = view.source.file, view.source.lexer
            self.move_to(len(self._rows) if moved else self.cursor)

    def caption(self) -> str:
        if self._earlier:
            return f"last {len(self._rows):,} of {len(self._rows) + self._earlier:,}"
        return f"{len(self._rows):,} in all" if len(self._rows) > 2 else ""

    def hint(self) -> Line:
        return key_hints(("enter", "show its line"), ("w", "which of them matter"), ("y", "copy"))

    def count(self) -> int:
        return len(self._rows)

    def entry(self, index: int, width: int) -> list[Line]:
        row = self._rows[index]
        origin = "assumed" if row.origin == "user" else row.origin
        where = place(row.file, row.line, self._file)
        if width < _ROOM_FOR_ORIGINS:
            where = f":{row.line}" if row.line else origin
        elif row.origin != "branch":
            where = f"{origin} · {where}" if where else origin
        right = [(where, "muted")]
        text: Line
        if row.refused:
            sign, text = ("∅", "bad"), [(row.text, "bad")]
        else:
            sign, text = glyphs.CHANGED if row.changed else (" ", ""), code(row.text, self._lexer)
        room = max(width // 2, width - width_of(right) - 1) - 2
        limit = _RESTING_LINES
        if index == self.cursor:
            limit = self.rows if self.active else max(limit, self.rows // 2)
        first, *rest = clipped(wrap(text, room, indent=2, limit=limit + 1), limit)
        return [spread([sign, (" ", ""), *first], right, width), *([("  ", ""), *line] for line in rest)]

    def choose(self) -> None:
        if self._rows and (row := self._rows[self.cursor]).line:
            self.send(commands.show_source(row.file, row.line))
