"""The source, with the current line, breakpoints and coverage."""

from __future__ import annotations

from pathlib import PurePath

from svm.debugger import commands
from svm.debugger.views import SourceView, View
from tui.screen.panes.pane import Pane, Send
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, fit, joined, plain, skip, width_of, wrap
from tui.screen.style.syntax import Highlighted
from tui.screen.widgets.canvas import Row

_BLANK: Piece = (" ", "")
_SIDEWAYS_CELLS = 8
_WRAPPED_LINES = 4


class SourcePane(Pane):
    heading = "Source"
    margin = 2

    def __init__(self, send: Send) -> None:
        super().__init__("source", send)
        self.source = SourceView()
        self._lines = Highlighted("", "text")
        self._arrived: object = None
        self._failed = False
        self._jumped = False
        self._left = 0
        self.searched = ""

    @property
    def place(self) -> tuple[str, int]:
        """The file and line under the cursor."""
        return self.source.file, self.cursor + 1

    def show(self, view: View) -> None:
        source, old = view.source, self.source
        anchor = (source.file, source.focus, view.position)
        failed = view.status == "failed" and view.position.offset < 0
        if (source, anchor, failed) == (old, self._arrived, self._failed):
            return
        self.source, self._failed = source, failed
        if (source.text, source.lexer) != (old.text, old.lexer):
            self._lines, self._left = Highlighted(source.text, source.lexer), 0
        if anchor != self._arrived and source.focus:
            self._arrived = anchor
            near = self.top - 1 <= source.focus - 1 <= self.top + self.rows
            self._jumped |= source.file != old.file or not near
            self.move_to(source.focus - 1)
        self.repaint()

    def find_next(self) -> bool:
        """Move the cursor to the next line that has the searched text, going round the end."""
        count, wanted = self.count(), self.searched.casefold()
        order = ((self.cursor + step) % count for step in range(1, count + 1))
        found = next((at for at in order if wanted and wanted in self._lines.plain(at).casefold()), None)
        if found is not None:
            self.move_to(found)
        return found is not None

    def caption(self) -> str:
        return f"{PurePath(self.source.file).name}:{self.cursor + 1}" if self.source.file else ""

    def hint(self) -> Line:
        legend = [[glyph, (f" {meaning}", "muted")] for meaning, glyph in glyphs.COVERAGE.items()]
        return joined([*legend, [("enter", "key"), (" states that passed here", "muted")]], ("  ", ""))

    def paint(self, width: int, height: int) -> list[Row]:
        if self._jumped:
            self.top, self._jumped = self.cursor - height // 3, False
        return super().paint(width, height)

    def count(self) -> int:
        return len(self._lines) if self.source.text else 0

    def entry(self, index: int, width: int) -> list[Line]:
        number, source = index + 1, self.source
        condition = next(
            (
                stop.condition
                for stop in source.breakpoints
                if (stop.file, stop.line) == (source.file, number)
            ),
            None,
        )
        stop = glyphs.CONDITIONAL_BREAKPOINT if condition else glyphs.BREAKPOINT
        pointer = ("›", "accent") if index == self.cursor else _BLANK
        code = skip(self._lines[index], self._left)
        if number in source.unreachable:
            code = [(text, "muted") for text, _ in code]
        if condition:
            code.append((f"  stop if {condition}", "bad"))
        digits, coverage = len(str(len(self._lines))), self._coverage(number)
        room = width - digits - 4
        lines: list[Line] = [fit(code, room)]
        if width_of(code) > room and (number == source.line or index == self.cursor):
            indent = len(plain(code)) - len(plain(code).lstrip()) + 2
            lines = wrap(code, room, min(indent, room // 3), _WRAPPED_LINES)
        gutter = [
            _BLANK if condition is None else stop,
            (str(number).rjust(digits), "strong" if number == source.line else "muted"),
            coverage,
            glyphs.CURRENT if number == source.line else pointer,
            _BLANK,
        ]
        continued = [(" " * (digits + 1), ""), coverage, ("  ", "")]
        return [[*(continued if y else gutter), *line] for y, line in enumerate(lines)]

    def _coverage(self, number: int) -> Piece:
        source = self.source
        kinds = (source.taken, source.reached, source.unreached, source.unreachable)
        signs = zip(kinds, glyphs.COVERAGE.values(), strict=True)
        return next((glyph for lines, glyph in signs if number in lines), _BLANK)

    def backdrop(self, index: int) -> str:
        if index + 1 == self.source.line:
            return "broken" if self._failed else "here"
        return super().backdrop(index)

    def sideways(self, step: int) -> None:
        shown = range(max(0, self.top), min(self.top + self.rows, self.count()))
        longest = max((len(self._lines.plain(index)) for index in shown), default=0)
        self._left = max(0, min(self._left + step * _SIDEWAYS_CELLS, longest - _SIDEWAYS_CELLS))
        self.repaint()

    def choose(self) -> None:
        self.send(commands.states_at(*self.place))

    def click_at(self, x: int, y: int, twice: bool) -> bool:
        chosen = super().click_at(x, y, twice)
        if x > len(str(len(self._lines))):
            return chosen
        if self.entry_at(y) is not None:
            self.send(commands.toggle_breakpoint(*self.place))
        return False
