"""The selected state in a few lines: how it stands, the sides of its fork, and a call that gets there."""

from __future__ import annotations

from svm.debugger.views import View
from tui.screen.panes.pane import Pane, Send, key_hints
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, clipped, joined, wrap
from tui.screen.style.syntax import code
from tui.screen.widgets.canvas import Row

_MAX_LINES = 500
_VERDICTS = {True: "confirmed by a real run", False: "a real run ended differently", None: ""}


class SummaryPane(Pane):
    heading = "State"

    def __init__(self, send: Send) -> None:
        super().__init__("summary", send)
        self._paragraphs: list[Line] = []
        self._lines: list[Line] = []
        self._brief_call: Line = ()
        self._remarks: list[str] = []

    def show(self, view: View) -> None:
        lexer = view.source.lexer
        glyph, colour = glyphs.STATUS[view.status]
        headline: list[Piece] = [
            (f"{glyph} ", colour),
            (view.headline, "strong" if view.status == "fork" else f"{colour} strong"),
        ]
        parts = [headline]
        for number, side in enumerate(view.sides, 1):
            closed = side.status in ("dead", "cut", "pruned")
            label = [(f"{side.text} ({side.status})", "muted")] if closed else code(side.text, lexer)
            parts.append([(f"\xa0{number}\xa0", "badge"), ("\xa0", ""), *label])
        if view.note is not None:
            parts.append([glyphs.BOOKMARK, (f" {view.note}", "warning")])
        paragraphs: list[Line] = [joined(parts, ("   ", ""))]
        self._brief_call = _brief(view.call, lexer)
        if view.call:
            paragraphs.append([("» ", "muted"), *code(view.call, lexer)])
        if view.printed:
            paragraphs.append(
                [("printed: ", "muted"), (view.printed.rstrip("\n").replace("\n", " ⏎ "), "value")]
            )
        paragraphs += [[("≈ approximate: ", "warning"), (mark, "muted")] for mark in view.marks]
        if guesses := ", ".join(f"{name}: {text}" for name, text in view.guessed_types):
            paragraphs.append([("? guessed: ", "warning"), (guesses, "muted")])
        self._remarks = [
            "guessed types" if view.guessed_types else "",
            "approximate" if view.marks and not view.confirmed else "",
            _VERDICTS[view.confirmed],
        ]
        self.repaint()
        if paragraphs != self._paragraphs:
            self._paragraphs = paragraphs
            self.move_to(0)

    def caption(self) -> str:
        return " · ".join(filter(None, self._remarks))

    def hint(self) -> Line:
        return key_hints(("↑↓", "scroll"), ("z", "enlarge"), ("y", "copy the call"))

    def paint(self, width: int, height: int) -> list[Row]:
        wrapped = [wrap(paragraph, width - 2, indent=2, limit=_MAX_LINES) for paragraph in self._paragraphs]
        if not self.active and len(wrapped) > 1:
            wrapped[1] = wrap(self._brief_call, width - 2, 2, _MAX_LINES) if self._brief_call else wrapped[1]
            # A long headline must not push the call out of sight.
            spare = max(1, height - len(wrapped[1]))
            self._lines = clipped(wrapped[0], spare) + [line for lines in wrapped[1:] for line in lines]
        else:
            self._lines = [line for lines in wrapped for line in lines]
        return super().paint(width, height)

    def count(self) -> int:
        return len(self._lines)

    def entry(self, index: int, width: int) -> list[Line]:
        return [[(" ", ""), *self._lines[index]]]

    def backdrop(self, index: int) -> str:
        return ""

    def move(self, entries: int) -> None:
        self.roll(entries)


def _brief(call: str, lexer: str) -> Line:
    """A call that needs statements before it, with the call first. Empty if it needs none."""
    *setup, last = call.split("\n")
    if not setup:
        return ()
    statements = "; ".join(statement.strip().rstrip(";") for statement in setup)
    return [("» ", "muted"), *code(last, lexer), ("  after  ", "muted"), *code(statements, lexer)]
