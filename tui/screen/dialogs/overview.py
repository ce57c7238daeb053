"""The list of a project's functions and saved states, which fills in as the check goes on."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tui.screen.dialogs.dialog import Dialog, Field, Paragraph
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, clipped, fit, joined, squeezed, width_of, wrap
from tui.screen.survey.entries import VERDICTS, Entry, Status, arranged
from tui.screen.survey.survey import Survey
from tui.screen.widgets.canvas import Canvas, Row
from tui.screen.widgets.scroll_list import FAR, Listing

_SIGNS: dict[Status, Piece] = {
    "failed": glyphs.STATUS["failed"],
    "verified": glyphs.STATUS["returned"],
    "unknown": ("?", "warning"),
    "waiting": ("·", "muted"),
    "checking": ("○", "accent"),
    "unchecked": ("–", "muted"),
    "stale": ("~", "muted"),
    "skipped": ("!", "warning"),
    "saved": glyphs.BOOKMARK,
}
_NO_VERDICT_YET = {"waiting": "Not checked yet.", "checking": "It is being checked now."}
_VERDICT_WIDTH, _LINES_WIDTH = 11, 7
_LEAST_PLACES_WIDTH, _LEAST_FINDING_WIDTH = 24, 21
_REASON_LINES = 4
# Whoever opens a function at once has no use for a check.
_SECONDS_BEFORE_CHECK = 0.5
_SECONDS_BETWEEN_NEWS, _SECONDS_BETWEEN_STAMPS = 0.1, 1.0


class _Table(Listing):
    ground = "dialog"
    empty = "Nothing matches."
    margin = 1

    def __init__(self, reason: _Reason) -> None:
        super().__init__("functions")
        self.active = True
        self.entries: Sequence[Entry] = ()
        self._reason = reason
        self._longest_name = self._longest_file = 0

    @property
    def selected(self) -> Entry | None:
        return self.entries[self.cursor] if self.entries else None

    def measure(self, entries: Sequence[Entry]) -> None:
        """Size the columns by all the rows, so that they stay in place during a search."""
        self._longest_name = max([len("Function"), *(len(entry.name) for entry in entries)])
        self._longest_file = max([len("File"), *(len(entry.target.location) for entry in entries)])

    def offer(self, entries: Sequence[Entry], key: str | None) -> None:
        """Show other rows, with the cursor on the one that has this key if there is one."""
        self.entries, before = entries, self.cursor
        index = next((index for index, entry in enumerate(entries) if entry.key == key), before)
        self.cursor = max(0, min(index, len(entries) - 1))
        if self.top:  # At the top, new failures come into sight. Further down, the rows stay where they are.
            self.top += self.cursor - before
        self._reason.show(self.selected)
        self.repaint()

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self._reason.show(self.selected)

    def count(self) -> int:
        return len(self.entries)

    def _widths(self, width: int) -> tuple[int, int, int]:
        """The widths of the function, the file and the finding."""
        room = width - _VERDICT_WIDTH - _LINES_WIDTH - 5
        places = max(_LEAST_PLACES_WIDTH, room - max(_LEAST_FINDING_WIDTH, room * 2 // 5))
        name = min(self._longest_name, max(places * 5 // 8, places - self._longest_file))
        file = min(self._longest_file, places - name)
        return name, file, room - name - file

    def _columns(self, cells: Sequence[Line], lines: str, width: int) -> Line:
        widths = (_VERDICT_WIDTH, *self._widths(width))
        line = [
            piece for cell, room in zip(cells, widths, strict=True) for piece in (*fit(cell, room), (" ", ""))
        ]
        return [*line, (lines.rjust(_LINES_WIDTH), "muted")]

    def header(self, width: int) -> Line:
        titles = [[(title, "")] for title in ("Verdict", "Function", "File", "Finding")]
        return [(" ", ""), *self._columns(titles, "Lines", width)]

    def entry(self, index: int, width: int) -> list[Line]:
        entry = self.entries[index]
        name_width, file_width, finding_width = self._widths(width)
        sign, role = _SIGNS[entry.status]
        file = entry.target.location
        finding: Line = [(entry.finding, "muted")]
        if entry.rank:
            room = finding_width - len(entry.rank) - 1
            kind = entry.finding if len(entry.finding) <= room else entry.finding.removesuffix("Error")
            finding = [*fit([(kind, "")], min(len(kind), room)), (f" {entry.rank}", "muted")]
        cells: list[Line] = [
            [(f"{sign} {entry.status}", role)],
            squeezed([(entry.name, "function")], name_width),
            [(file if len(file) <= file_width else os.path.basename(file), "muted")],
            finding,
        ]
        bar = ("▌" if index == self.cursor else " ", "accent")
        return [[bar, *self._columns(cells, entry.lines, width)]]


class _Reason(Canvas):
    """The row under the cursor in full."""

    ground = "dialog"

    def __init__(self) -> None:
        super().__init__("reason")
        self._entry: Entry | None = None

    def show(self, entry: Entry | None) -> None:
        if entry is not self._entry:
            self._entry = entry
            self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        entry = self._entry
        if entry is None:
            return [([("─" * width, "frame")], "")]
        title = squeezed([(entry.key, "strong")], width - 4)
        rule = [("─ ", "frame"), *title, (" " + "─" * (width - width_of(title) - 3), "frame")]
        texts = [text for text in (_NO_VERDICT_YET.get(entry.status), *entry.reason) if text]
        lines: list[Line] = []
        for index, text in enumerate(texts):
            # Each of the later texts keeps a line.
            room = height - 1 - len(lines) - (len(texts) - index - 1)
            lines += clipped(wrap([(text, "")], width - 3, 2, limit=height), room)
        return [(rule, ""), *(([(" ", ""), *line], "") for line in lines)]


class Overview(Dialog[Entry]):
    """Gives the row to open. The search and the position are kept in the survey, for the next time."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("home", f"move(-{FAR})", priority=True),
        Binding("end", f"move({FAR})", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("ctrl+r", "check_again", priority=True),
    ]

    def __init__(self, survey: Survey, refusal: str, leaving: str) -> None:
        """`leaving` says what Escape does."""
        super().__init__("Pick a function", f"enter open · ctrl+r check again · esc {leaving}")
        self._survey, self._refusal = survey, refusal
        self._all: list[Entry] = []
        self._tally = Paragraph(id="tally")
        self._field = Field(survey.query, "search by name, file, verdict, kind or rank", selected=True)
        self._reason = _Reason()
        self._table = _Table(self._reason)
        survey.catch_up()
        self._show(survey.selected)
        self._table.top = survey.top

    def compose(self) -> ComposeResult:
        refusal = [Paragraph([(self._refusal, "bad")], "error")] if self._refusal else []
        box = self.box(*refusal, self._tally, self._field, self._table, self._reason)
        box.styles.width, box.styles.height, box.styles.padding = "100%", "100%", 0
        self._tally.styles.margin, self._tally.styles.max_height = (0, 1), _REASON_LINES
        self._table.styles.height, self._reason.styles.height = "1fr", _REASON_LINES + 1
        self._reason.styles.max_height = "25%"
        yield box

    def on_mount(self) -> None:
        survey = self._survey
        survey.look_for_states()
        if survey.has_started:
            survey.look_for_edits()
        else:
            self.set_timer(_SECONDS_BEFORE_CHECK, survey.look_for_edits)
        self.set_interval(_SECONDS_BETWEEN_STAMPS, survey.look_for_edits)
        self.set_interval(_SECONDS_BETWEEN_NEWS, self._catch_up)

    def _catch_up(self) -> None:
        if self._survey.catch_up():
            self._show_in_place()

    def _show_in_place(self) -> None:
        self._show(self._table.selected.key if self._table.selected else None)
        size = self._tally.size
        if self._tally.get_content_height(size, size, size.width) != size.height:
            self._tally.refresh(layout=True)

    def _show(self, key: str | None) -> None:
        survey = self._survey
        self._all = [*survey.functions.values(), *survey.states]
        self._table.measure(self._all)
        self._table.offer(arranged(self._all, survey.query), key)
        self._tally.put(_tally(survey))

    def _narrow(self) -> None:
        if self._field.value != self._survey.query:
            self._survey.query = self._field.value
            self._table.offer(arranged(self._all, self._survey.query), None)
            self._table.move_to(0)

    def on_input_changed(self) -> None:
        self._narrow()

    def accept(self) -> None:
        self._narrow()
        if self._table.selected:
            self.close(self._table.selected)

    def close(self, result: Entry | None) -> None:
        selected = self._table.selected
        self._survey.selected, self._survey.top = selected.key if selected else "", self._table.top
        super().close(result)

    def on_listing_clicked(self, event: Listing.Clicked) -> None:
        event.stop()
        if event.chosen:
            self.accept()

    async def action_move(self, entries: int) -> None:
        await self.settle()
        self._narrow()
        self._table.move(entries)

    def action_page(self, step: int) -> None:
        self._table.page(step)

    def action_check_again(self) -> None:
        if self._survey.has_started:
            self._survey.check_again("You pressed ctrl+r")
            self._show_in_place()


def _tally(survey: Survey) -> Line:
    counts = Counter(entry.status for entry in survey.functions.values())
    checked, total = sum(counts[verdict] for verdict in VERDICTS), counts.total() - counts["skipped"]
    counts["saved"] = len(survey.states)
    progress = f"{checked:,} of {total:,} checked"
    parts: list[Line] = [[(progress, "strong"), (", loading…" if survey.is_loading else "", "muted")]]
    shown: tuple[Status, ...] = (*VERDICTS, "skipped", "saved")
    parts += [[(f"{counts[each]:,} {each}", _SIGNS[each][1])] for each in shown if counts[each]]
    trouble = [(f"\nThe check stopped: {survey.trouble}", "bad")] if survey.trouble else []
    return [*joined(parts), *trouble]
