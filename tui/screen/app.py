"""The Textual application."""

from __future__ import annotations

import os
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from tui.screen.dialogs.dialog import Dialog
from tui.screen.link import Link
from tui.screen.style.themes import DARK, PLAIN, THEMES
from tui.screen.workbench import Workbench


class DebuggerApp(App[str]):
    """The debugger. If it ends because nothing could be opened, its result is the reason."""

    TITLE = "symdb"
    CSS_PATH = "style/symdb.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "interrupt", priority=True)]

    def __init__(self, link: Link) -> None:
        colourless = "NO_COLOR" in os.environ
        super().__init__(ansi_color=colourless or None)
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = PLAIN if colourless else DARK
        self.workbench = Workbench(link)

    def get_default_screen(self) -> Workbench:
        return self.workbench

    async def action_interrupt(self) -> None:
        if isinstance(self.screen, Dialog):
            self.screen.close(None)
        else:
            await self.workbench.action_perform("pause" if self.workbench.busy else "quit")

    async def action_quit(self) -> None:
        await self.workbench.action_perform("quit")
