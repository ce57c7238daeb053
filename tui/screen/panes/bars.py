"""The status line, the message line and the key bar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import PurePath

from textual import events

from svm.debugger import commands
from svm.debugger.command_types import Command
from svm.debugger.views import Progress
from tui.backend.protocol import Activity
from tui.screen.panes.pane import key_hints, place
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, Piece, clipped, fit, joined, width_of, wrap
from tui.screen.widgets.canvas import Canvas, Row

_SPINNER = "◐◓◑◒"
_MESSAGE_LINES = 5
_DOING: dict[Command[...], str] = {
    commands.functions: "Listing functions",
    commands.open: "Loading",
    commands.load: "Loading",
    commands.reload: "Reloading",
    commands.run: "Running",
    commands.resume: "Running",
    commands.run_to_failure: "Looking for a failure",
    commands.run_to_line: "Running to the line",
    commands.reach: "Looking for an input",
    commands.play: "Playing",
}


class StatusLine(Canvas):
    """The target, the counts of paths, the strategy and the solver's time."""

    ground = "bar"

    def __init__(self) -> None:
        super().__init__("status")
        self._target = ""
        self._progress: Progress | None = None

    def show(self, target: str, progress: Progress) -> None:
        if (target, progress) != (self._target, self._progress):
            self._target, self._progress = target, progress
            self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        location, separator, function = self._target.rpartition("::")
        badge: list[Piece] = [(" symdb ", "badge"), (" ", "")]
        short = [*badge, (function, "strong")]
        long = [*badge, (PurePath(location).name + separator, "muted"), (function, "strong")]
        for left, detail in ((long, 2), (long, 1), (short, 1), (long, 0), (short, 0)):
            right = self._figures(detail)
            if width_of(left) + width_of(right) + 2 <= width:
                break
        return [([*fit(left, max(len(" symdb "), width - width_of(right) - 1)), (" ", ""), *right], "")]

    def _figures(self, detail: int) -> Line:
        progress = self._progress
        if progress is None:
            return []
        counts: list[Line] = []
        for status, count in progress.counts:
            glyph, colour = glyphs.STATUS[status]
            counts.append([(f"{glyph} {count:,}", colour), (f" {status}" if detail else "", "muted")])
        queries = f", {progress.queries:,} queries" if detail > 1 else ""
        parts: list[Line] = [
            joined(counts, ("  ", "")),
            [("complete", "good")] if progress.complete else [],
            [(progress.strategy, "muted")],
            [(f"solver {progress.solver_seconds:.2f} s{queries}", "muted")],
        ]
        return [*joined(parts), (" ", "")]


class MessageLine(Canvas):
    """Shows a notice until the next key; else what the engine is doing; else the active pane's hint."""

    def __init__(self) -> None:
        super().__init__("message")
        self.activity: Activity | None = None
        self._notice: Line = ()
        self._hint: Line = ()
        self._height = 1

    def say(self, text: str, *, error: bool = False) -> None:
        if text or self._notice:
            self._notice = [(text, "bad" if error else "warning")] if text else ()
            self.on_resize()
            self.repaint()

    def show(self, activity: Activity | None, hint: Line) -> None:
        if (activity, hint) != (self.activity, self._hint):
            self.activity, self._hint = activity, hint
            self.repaint()

    def on_resize(self) -> None:
        height = len(self._notice_lines(self.size.width)) if self.size.width else 1
        if height != self._height:
            self.styles.height = self._height = height

    def _notice_lines(self, width: int) -> list[Line]:
        return clipped(wrap(self._notice, width - 2, limit=_MESSAGE_LINES + 1), _MESSAGE_LINES)

    def paint(self, width: int, height: int) -> list[Row]:
        if self._notice:
            lines = self._notice_lines(width)
        else:
            lines = [_progress(self.activity) if self.activity else self._hint]
        return [([(" ", ""), *line], "") for line in lines]


def _progress(activity: Activity) -> Line:
    spinner = _SPINNER[int(activity.seconds * 5) % len(_SPINNER)]
    doing = _DOING.get(activity.command, "Working")
    parts: list[Line] = [[(f"{spinner} {doing}", "accent"), (f" {activity.seconds:.1f} s", "muted")]]
    keys = [("esc", "pause")]
    if activity.query_seconds:
        where = f" at {place(activity.file, activity.line)}" if activity.line else ""
        parts.append([(f"slow query{where}, {activity.query_seconds:.1f} s", "warning")])
        keys.append(("K", "skip it"))
    return joined([*parts, key_hints(*keys)])


class KeyBar(Canvas):
    """As many of the main keys as fit, the last two always. Each can be clicked."""

    ground = "bar"

    def __init__(self, keys: Sequence[tuple[str, str, str]], perform: Callable[[str], object]) -> None:
        """`keys` has the key, label and action name of each, the most useful first."""
        super().__init__("keys")
        self._keys = keys
        self._perform = perform
        self._ends: list[tuple[int, str]] = []

    def paint(self, width: int, height: int) -> list[Row]:
        shown = list(self._keys)
        while len(shown) > 2 and sum(len(key) + len(label) + 3 for key, label, _ in shown) > width:
            del shown[-3]
        line: list[Piece] = []
        self._ends = []
        for key, label, name in shown:
            line += [(f" {key}", "key"), (f" {label} ", "")]
            self._ends.append((width_of(line), name))
        return [(line, "")]

    def on_click(self, event: events.Click) -> None:
        if name := next((name for end, name in self._ends if event.x < end), None):
            self._perform(name)
