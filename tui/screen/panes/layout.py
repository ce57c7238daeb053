"""Lays the panes out for the terminal's size, and knows which is active."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from svm.debugger.views import View
from tui.screen.panes.constraints import ConstraintsPane
from tui.screen.panes.heap import HeapPane
from tui.screen.panes.pane import Pane, Send
from tui.screen.panes.source import SourcePane
from tui.screen.panes.stack import StackPane
from tui.screen.panes.summary import SummaryPane
from tui.screen.panes.tree import TreePane
from tui.screen.panes.values import ValuesPane, VariablesPane

_ROWS_FOR_ALL_PANES = 36
_SMALLEST_FOR_MANY = (60, 17)


class Desk(Vertical):
    """Holds every pane, and gives each the view.

    Exactly one pane is active, and it is always in sight. In a short terminal panes share places, as tabs;
    a tiny one shows only the active pane.
    """

    def __init__(self, send: Send) -> None:
        super().__init__()
        self.source = SourcePane(send)
        self.paths = TreePane(send)
        self.variables = VariablesPane("variables", send)
        self.heap = HeapPane("heap", send)
        self.constraints = ConstraintsPane(send)
        self.stack = StackPane(send)
        self.summary = SummaryPane(send)
        self.panes: list[Pane] = [
            self.paths,
            self.source,
            self.variables,
            self.heap,
            self.constraints,
            self.stack,
            self.summary,
        ]
        self.active: Pane = self.paths
        self.enlarged = False
        self._tabs: list[tuple[Pane, Pane]] = [(self.variables, self.heap), (self.constraints, self.stack)]
        self._behind: set[Pane] = {self.heap, self.stack}
        self._left = Vertical(self.source, self.variables, self.heap, id="left")
        self._right = Vertical(self.paths, self.constraints, self.stack, id="right")
        self._columns = Horizontal(self._left, self._right, id="columns")

    def compose(self) -> ComposeResult:
        yield self._columns
        yield self.summary

    def on_mount(self) -> None:
        self.arrange_panes()

    @property
    def values(self) -> ValuesPane:
        """The pane that keys about a variable refer to."""
        return self.heap if self.active is self.heap else self.variables

    def show(self, view: View) -> None:
        for pane in self.panes:
            pane.show(view)
            if not pane.loaded:
                pane.loaded = True
                pane.repaint()

    def activate(self, pane: Pane) -> None:
        self.active = pane
        for tabs in self._tabs:
            if pane in tabs:
                self._behind = (self._behind | set(tabs)) - {pane}
        self.arrange_panes()

    def activate_named(self, name: str) -> None:
        self.activate(self.query_one(f"#{name}", Pane))

    def cycle(self, step: int) -> None:
        self.activate(self.panes[(self.panes.index(self.active) + step) % len(self.panes)])

    def enlarge(self, enlarged: bool) -> None:
        self.enlarged = enlarged
        self.arrange_panes()

    def arrange_panes(self) -> None:
        width, height = self.app.size
        alone = self.enlarged or width < _SMALLEST_FOR_MANY[0] or height < _SMALLEST_FOR_MANY[1]
        short = height < _ROWS_FOR_ALL_PANES
        self.set_class(alone, "-alone")
        self.set_class(short, "-short")
        for pane in self.panes:
            pane.display = pane is self.active if alone else not (short and pane in self._behind)
            pane.set_active(pane is self.active)
            pane.tabs = next((tabs for tabs in self._tabs if short and not alone and pane in tabs), (pane,))
            pane.repaint()
        for column in (self._left, self._right):
            column.display = not alone or self.active.parent is column
        self._columns.display = self._left.display or self._right.display
