"""Variables and watches: each with its symbolic value, an example and its range."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.views import ValueRow, View
from tui.screen.panes.pane import Pane, Send, key_hints
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, clipped, fit, joined, plain, spread, width_of, wrap
from tui.screen.style.syntax import code

_ROOM_FOR_COLUMNS = 76
_MAX_INDENT = 6
_RESTING_LINES = 2
_TAG_ROLES = {"lazy": "special", "null": "muted", "maybe null": "warning", "global": "muted"}
_GAP: Piece = ("  ", "")


class ValuesPane(Pane):
    """Rows of values: a table where there is room for columns, and else a line or two for each."""

    def __init__(self, id: str, send: Send) -> None:
        super().__init__(id, send)
        self._rows: tuple[ValueRow, ...] = ()
        self._watches = 0
        self._lexer = "text"
        self._name_width = self._value_width = self._example_width = self._range_width = 0

    @property
    def selected(self) -> ValueRow | None:
        return self._rows[self.cursor] if self._rows else None

    @property
    def on_watch(self) -> bool:
        return self.cursor < self._watches

    def _fill(self, rows: tuple[ValueRow, ...], lexer: str) -> None:
        if rows == self._rows:
            return
        kept = self.selected.key if self.selected and self.cursor else None
        self._rows, self._lexer = rows, lexer
        self._name_width = max((width_of(self._label(index)) for index in range(len(rows))), default=0)
        values = (
            width_of(joined([[(_reworded(row).ljust(8), "")], _notes(row)], _GAP))
            for row in rows
            if not row.expandable
        )
        self._value_width = max([len("value"), *values])
        self._example_width = max((len(row.example) for row in rows if not row.expandable), default=0)
        self._range_width = max((width_of(_range(row)) for row in rows), default=0)
        # Stepping from another pane brings what changed into sight.
        changed = [] if self.active else [index for index, row in enumerate(rows) if row.changed]
        same = [index for index, row in enumerate(rows) if row.key == kept]
        self.move_to([*changed, *same, self.cursor][0])

    def hint(self) -> Line:
        return key_hints(
            ("enter", "open, close"), ("h", "history"), ("v", "ranges"), ("+", "watch"), ("-", "unwatch")
        )

    def count(self) -> int:
        return len(self._rows)

    def _label(self, index: int) -> list[Piece]:
        row = self._rows[index]
        # A linked list is deep, so past a few levels a number stands for the indent.
        indent = "  " * row.depth if row.depth <= _MAX_INDENT else str(row.depth).rjust(2 * _MAX_INDENT)
        watch = index < self._watches and not row.depth
        if watch:
            handle, roles = "+", "special"
        else:
            handle, roles = " ", "" if row.depth else "strong"
        if row.expandable:
            handle = "▾" if row.expanded else "▸"
        sign = (" ", "")
        if row.changed:
            sign, roles = glyphs.CHANGED, "changed"
        return [sign, (indent, "faint"), (f"{handle} ", "muted"), (row.name, roles)]

    def _columns(self, width: int) -> tuple[int, int, int, int]:
        name = min(max(self._name_width, 10), width // 3)
        bounds = min(self._range_width, width // 3)
        spare = width - name - self._value_width - bounds - (6 if bounds else 4)
        example = min(max(self._example_width, 7), max(width // (5 if bounds else 3), spare))
        return name, width - name - example - bounds - (6 if bounds else 4), example, bounds

    def header(self, width: int) -> Line | None:
        if width < _ROOM_FOR_COLUMNS:
            return None
        titles = zip(("   name", "value", "example", "range"), self._columns(width), strict=True)
        return joined((fit([(title, "")], room) for title, room in titles), _GAP)

    def entry(self, index: int, width: int) -> list[Line]:
        row, label = self._rows[index], self._label(index)
        value = [(row.value, "bad")] if "error" in row.tags else code(_reworded(row), self._lexer)
        example = [(row.example, "value")] if row.example and row.example != row.value else []
        in_full = self.active and index == self.cursor
        limit = self.rows if in_full else _RESTING_LINES
        notes = _notes(row)
        if width >= _ROOM_FOR_COLUMNS and not row.expandable:
            value = [("an input", "muted")] if row.value == row.name else value
            cells = [label, joined([value, notes], _GAP), example, _range(row)]
            return _table_row(cells, self._columns(width), limit)
        name = (
            self._columns(width)[0] if width >= _ROOM_FOR_COLUMNS else min(self._name_width, width * 2 // 5)
        )
        room = width - name - 2
        value = [] if row.value == row.name else value
        example = [("e.g.\xa0", "muted"), *example] if example else []
        everything = joined([value, notes, example, _range(row)], _GAP)
        if in_full or width_of(everything) <= room:
            return _table_row([label, everything], (name, room), limit)
        first, *rest = _condensed(row, value, example, notes, room)
        return [
            [*fit(label, name), _GAP, *first],
            *([(" " * (name + 2), ""), *fit(line, room)] for line in rest),
        ]

    def choose(self) -> None:
        if row := self.selected:
            self.send(commands.toggle_value(row.key) if row.expandable else commands.history(row.key))

    def sideways(self, step: int) -> None:
        row = self.selected
        if row and row.expandable and row.expanded != (step > 0):
            self.send(commands.toggle_value(row.key))
        elif row and step < 0:
            parents = (index for index in range(self.cursor, -1, -1) if self._rows[index].depth < row.depth)
            self.move_to(next(parents, self.cursor))

    def click_at(self, x: int, y: int, twice: bool) -> bool:
        on_row = super().click_at(x, y, True)
        return on_row and self.selected is not None and self.selected.expandable != twice


def _condensed(row: ValueRow, value: Line, example: Line, notes: Line, room: int) -> list[Line]:
    """The one or two lines of a row whose parts do not fit side by side."""
    if row.expanded:
        lines = [spread(example or value, notes, room), _range(row)]
    elif row.expandable or notes:
        lines = [spread(value, notes, room), joined([example, _range(row)], _GAP)]
    else:
        lines = [spread(value, example, room) if value else example, _range(row)]
    return [line for line in lines if plain(line).strip()] or [()]


def _reworded(row: ValueRow) -> str:
    return "not used yet" if row.value == f"{row.name} (lazy)" else row.value


def _notes(row: ValueRow) -> Line:
    is_said = {"error": True, "null": row.value in ("None", "null"), "lazy": "(lazy)" in row.value}
    tags = [tag for tag in row.tags if not is_said.get(tag)]
    return joined([(text, _TAG_ROLES.get(text, "warning"))] for text in (*tags, row.aliases) if text)


def _range(row: ValueRow) -> Line:
    if not row.bounds:
        return []
    return [("exact", "good") if row.exact else ("rough", "warning"), (f" {row.bounds}", "")]


def _table_row(cells: list[Line], widths: tuple[int, ...], limit: int) -> list[Line]:
    name, *others = cells
    columns: list[list[Line]] = [[name]]
    columns += [
        clipped(wrap(cell, room, limit=limit + 1), limit)
        for cell, room in zip(others, widths[1:], strict=True)
    ]
    return [
        joined(
            (
                fit(lines[y] if y < len(lines) else (), room)
                for lines, room in zip(columns, widths, strict=True)
            ),
            _GAP,
        )
        for y in range(max(map(len, columns)))
    ]


class VariablesPane(ValuesPane):
    heading = "Variables"
    empty = "No variable has a value here."

    def show(self, view: View) -> None:
        self._watches = len(view.watches)
        self._fill(view.watches + view.variables, view.source.lexer)
