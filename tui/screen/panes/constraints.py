"""What must be true to get here."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.views import ConstraintRow, DecisionRow, View
from tui.screen.panes.pane import Pane, Send, key_hints, place
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, clipped, spread, width_of, wrap
from tui.screen.style.syntax import code

_ROOM_FOR_ORIGINS = 50
_RESTING_LINES = 3


class ConstraintsPane(Pane):
    heading = "Constraints"
    empty = "None yet: every input gets here."

    def __init__(self, send: Send) -> None:
        super().__init__("constraints", send)
        self._rows: tuple[ConstraintRow, ...] | tuple[DecisionRow, ...] = ()
        self._earlier = 0
        self._exact = False
        self._file = self._lexer = ""

    def show(self, view: View) -> None:
        rows = view.constraints if view.exact else view.decisions
        if (rows, view.source.file, view.exact) != (self._rows, self._file, self._exact):
            moved = [row[:2] for row in rows] != [row[:2] for row in self._rows]
            self._rows, self._earlier, self._exact = rows, view.earlier_constraints, view.exact
            self._file, self._lexer = view.source.file, view.source.lexer
            self.move_to(len(self._rows) if moved else self.cursor)

    def caption(self) -> str:
        count = len(self._rows)
        told = (
            f"last {count:,} of {count + self._earlier:,}"
            if self._earlier
            else f"{count:,} in all" * (count > 2)
        )
        return " · ".join(filter(None, ("exact terms" * self._exact, told)))

    def hint(self) -> Line:
        other = "the source's words" if self._exact else "exact terms"
        return key_hints(("enter", "show its line"), ("w", "which matter"), ("#", other), ("y", "copy"))

    def count(self) -> int:
        return len(self._rows)

    def entry(self, index: int, width: int) -> list[Line]:
        row = self._rows[index]
        where, is_narrow = place(row.file, row.line, self._file), width < _ROOM_FOR_ORIGINS
        where = where.replace("line ", ":") if is_narrow else where
        text: Line
        example: Line = ()
        if isinstance(row, DecisionRow):
            text = self._words(row)
            example = [("with ", "muted"), (row.example, "muted" if row.implied else "value")] * bool(
                row.example
            )
        else:
            text, origin = code(row.text, self._lexer), "assumed" if row.origin == "user" else row.origin
            if not where or (row.origin != "branch" and not is_narrow):
                where = " · ".join(filter(None, (origin, where)))
        sign = glyphs.CHANGED if row.changed else (" ", "")
        if row.refused:
            sign, text = ("∅", "bad"), [(row.text, "bad")]
        right = [(where, "muted")]
        room = max(width // 2, width - width_of(right) - 1) - 2
        limit = _RESTING_LINES
        if index == self.cursor:
            limit = self.rows if self.active else max(limit, self.rows // 2)
        # An example that does not fit beside its test starts a line of its own.
        lines = wrap(text, room, indent=2, limit=limit + 1)
        if width_of(example) and width_of(lines[-1]) + 2 + width_of(example) <= room:
            lines[-1] = [*lines[-1], ("  ", ""), *example]
        elif width_of(example):
            lines += [[("  ", ""), *line] for line in wrap(example, width - 4, limit=limit)]
        first, *rest = clipped(lines, limit)
        return [spread([sign, (" ", ""), *first], right, width), *([("  ", ""), *line] for line in rest)]

    def _words(self, row: DecisionRow) -> Line:
        outcome = [(" →\xa0", "muted"), (row.outcome, "strong")] if row.outcome else []
        line = [*code(row.text, self._lexer), *outcome]
        return [*((text, "muted") for text, _ in line), (" (implied)", "muted")] if row.implied else line

    def choose(self) -> None:
        if self._rows and (row := self._rows[self.cursor]).line:
            self.send(commands.show_source(row.file, row.line))
