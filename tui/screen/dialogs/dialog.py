"""What all dialogs share."""

from __future__ import annotations

import asyncio
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from tui.screen.style.lines import Line, literal, wrap
from tui.screen.widgets.canvas import Canvas, Row
from tui.text import printable

Result = TypeVar("Result")


class Dialog(ModalScreen[None], Generic[Result]):
    """A box over the main screen, whose `result` is set once: to its answer, or to `None` if cancelled.

    Its keys have priority, so that keys typed ahead are taken in order.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", priority=True),
        Binding("enter", "settle_and_accept", priority=True),
    ]

    def __init__(self, heading: str, keys: str) -> None:
        super().__init__()
        self.heading = heading
        self.keys = keys
        self.result: asyncio.Future[Result | None] = asyncio.get_running_loop().create_future()

    def box(self, *children: Widget) -> Vertical:
        box = Vertical(*children, classes="box")
        box.border_title, box.border_subtitle = literal(self.heading), literal(self.keys)
        return box

    def accept(self) -> None:
        raise NotImplementedError

    def close(self, result: Result | None) -> None:
        if self.app.screen is self and not self.result.done():
            self.result.set_result(result)
            self.dismiss()

    async def settle(self) -> None:
        """Let the focused field take the keys that were typed before this one."""
        typed = asyncio.Event()
        if self.focused and self.focused.call_later(typed.set):
            await typed.wait()

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.query(Field)), None))

    async def action_settle_and_accept(self) -> None:
        await self.settle()
        self.accept()
        await asyncio.sleep(0)  # Whoever awaits the result acts on it before the next key.

    def action_cancel(self) -> None:
        self.close(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.close(None)


class Field(Input):
    """A one-line input that holds no control characters, whatever is pasted or suggested."""

    def __init__(self, value: str = "", placeholder: str = "", *, selected: bool = False) -> None:
        super().__init__(printable(value), printable(placeholder), compact=True, select_on_focus=selected)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value)

    def put(self, value: str) -> None:
        self.value = value
        self.cursor_position = len(self.value)


class Paragraph(Canvas):
    """Wrapped text that is as tall as it needs."""

    ground = "dialog"

    def __init__(self, line: Line = (), id: str | None = None) -> None:
        super().__init__(id)
        self._line = line

    def put(self, line: Line) -> None:
        self._line = line
        self.repaint()

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(wrap(self._line, width))

    def paint(self, width: int, height: int) -> list[Row]:
        return [(line, "") for line in wrap(self._line, width, limit=height)]
