"""The signs that tell states and lines apart without colour."""

from __future__ import annotations

from svm.debugger.views import Status
from tui.screen.style.lines import Piece

STATUS: dict[Status, Piece] = {
    "open": ("○", "accent"),
    "fork": ("◇", "muted"),
    "returned": ("✓", "good"),
    "raised": ("▲", "warning"),
    "failed": ("✗", "bad"),
    "cut": ("?", "special"),
    "dead": ("∅", "muted"),
    "pruned": ("–", "muted"),
}
STATUS_MEANING: dict[Status, str] = {
    "open": "can go on",
    "fork": "splits at a decision",
    "returned": "the function returned",
    "raised": "an error that the program meant",
    "failed": "an error that it did not mean",
    "cut": "a budget ran out, the solver gave up, or something is not modelled",
    "dead": "no input takes this side",
    "pruned": "set aside by you",
}
COVERAGE: dict[str, Piece] = {
    "this path": ("┃", "accent"),
    "reached": ("│", "good"),
    "not yet": ("·", "muted"),
    "unreachable": ("×", "bad"),
}
BREAKPOINT: Piece = ("●", "bad")
CONDITIONAL_BREAKPOINT: Piece = ("◐", "bad")
BOOKMARK: Piece = ("★", "warning")
MARK: Piece = ("⚑", "special")
FOCUS: Piece = ("◎", "accent")
CHANGED: Piece = ("•", "changed")
CURRENT: Piece = ("▶", "key")
OTHERS: tuple[tuple[Piece, str, str], ...] = (
    (COVERAGE["this path"], "this path", "the selected path ran this line"),
    (COVERAGE["reached"], "reached", "some other path ran this line"),
    (COVERAGE["not yet"], "not yet", "no path has run this line so far"),
    (COVERAGE["unreachable"], "unreachable", "no input runs this line: proved"),
    (BREAKPOINT, "breakpoint", "paths stop here"),
    (CONDITIONAL_BREAKPOINT, "conditional", "paths stop here if the condition can hold"),
    (CHANGED, "changed", "the last step changed this"),
    (BOOKMARK, "bookmark", "a state that you keep, with a note"),
    (MARK, "mark", "the state that others are compared with"),
    (FOCUS, "focus", "only this subtree is explored"),
    (("rough", "warning"), "range", "no value is outside this range, but its ends may not be reached"),
    (("exact", "good"), "range", "some input reaches each end of this range"),
)
