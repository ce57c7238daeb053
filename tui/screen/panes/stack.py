"""The call stack, innermost frame first."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.views import FrameRow, View
from tui.screen.panes.pane import Pane, Send, key_hints, place
from tui.screen.style import glyphs
from tui.screen.style.lines import Line, spread


class StackPane(Pane):
    heading = "Stack"
    empty = "No call is active."

    def __init__(self, send: Send) -> None:
        super().__init__("stack", send)
        self._frames: tuple[FrameRow, ...] = ()

    def show(self, view: View) -> None:
        if view.stack != self._frames:
            self._frames = view.stack
            self.move_to(next((index for index, frame in enumerate(view.stack) if frame.selected), 0))

    def caption(self) -> str:
        return f"{len(self._frames):,} frames" if len(self._frames) > 1 else ""

    def hint(self) -> Line:
        return key_hints(("enter", "look at this frame"), ("u", "caller"), ("d", "callee"))

    def count(self) -> int:
        return len(self._frames)

    def entry(self, index: int, width: int) -> list[Line]:
        frame = self._frames[index]
        name = (f" {frame.function}", "function strong" if frame.selected else "")
        sign = glyphs.CURRENT if frame.selected else (" ", "")
        return [spread([sign, name], [(place(frame.file, frame.line), "muted")], width)]

    def choose(self) -> None:
        if self._frames:
            self.send(commands.select_frame(self._frames[self.cursor].level))
