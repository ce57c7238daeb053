"""Browses folders for state files, and previews the one under the cursor."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from svm.debugger import commands
from svm.debugger.command_types import Invocation
from svm.debugger.views import Item
from svm.files import STATE_SUFFIX
from tui.backend.protocol import Update
from tui.screen.dialogs.answers import text_choices
from tui.screen.dialogs.chooser import Choice, Choices, Chooser, matching
from tui.screen.style.lines import literal


class Browser(Chooser[list[str]]):
    """A chooser of state files, which gives the paths to open. The engine lists and reads the files."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "accept_all", priority=True),
        Binding("shift+up", "roll_preview(-3)", priority=True),
        Binding("shift+down", "roll_preview(3)", priority=True),
    ]

    def __init__(self, folder: str, request: Callable[[Invocation], Awaitable[Update]]) -> None:
        super().__init__("Open a saved state", [], kind="browser", search="search, or type a path")
        self.keys = "enter open · tab open all listed · esc close"
        self._folder = folder
        self._request = request
        self._preview: Choices[Item] = Choices([], "preview")
        self._preview.empty, self._preview.ground = "", "pane"
        self._previewed = ""
        self.listing.empty = "No state files here."

    def parts(self) -> list[Widget]:
        assert self.field is not None
        return [self.field, Horizontal(self.listing, self._preview)]

    def on_mount(self) -> None:
        self.listing.moved = self._follow_cursor
        self.run_worker(self._enter(self._folder))

    async def _enter(self, folder: str) -> None:
        update = await self._request(commands.browse(folder))
        if self.result.done():
            return
        if update.answer is None:
            self._show_problem(update)
            return
        self._folder = folder
        self.query_one(".box").border_title = literal(f"{self.heading}: {os.path.abspath(folder)}")
        self.all_choices = [
            Choice(
                [(item.text.removesuffix(STATE_SUFFIX), "accent" if item.value.endswith("/") else "")],
                [item.value],
            )
            for item in update.answer.items
        ]
        self.listing.offer(matching(self.all_choices, self.field.value if self.field is not None else ""))

    def _follow_cursor(self) -> None:
        path = self.listing.value[0] if self.listing.value else ""
        if path != self._previewed:
            self._previewed = path
            self._preview.offer([])
            if path and not path.endswith("/"):
                self.run_worker(self._show_preview(path))

    async def _show_preview(self, path: str) -> None:
        update = await self._request(commands.preview(path))
        if path != self._previewed or self.result.done():
            return
        if update.answer:
            self._preview.offer(text_choices(update.answer.text))
        else:
            self._show_problem(update)

    def _show_problem(self, update: Update) -> None:
        self._preview.offer([Choice([(update.problem.message, "bad")])] if update.problem else [])

    def accept(self) -> None:
        self.narrow()
        assert self.field is not None
        typed = os.path.join(self._folder, os.path.expanduser(self.field.value.strip()))
        path = self.listing.value[0] if self.listing.value else typed
        if path.endswith("/") or os.path.isdir(path):
            self.field.put("")
            self.run_worker(self._enter(path))
        else:
            self.close([path])

    async def action_accept_all(self) -> None:
        await self.settle()
        self.narrow()
        paths = [path for choice in self.listing.choices for path in choice.value or ()]
        if files := [path for path in paths if not path.endswith("/")]:
            self.close(files)

    def action_roll_preview(self, lines: int) -> None:
        self._preview.roll(lines)
