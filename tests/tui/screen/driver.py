"""Drives the real app and engine as a user would, and reads the screen."""

import asyncio
import shutil
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events
from textual.keys import _character_to_key

from svm.options import Options
from tui.screen.app import DebuggerApp
from tui.screen.link import Link, Startup
from tui.screen.panes.pane import Pane

PATIENCE_SECONDS = 60
ROOT = Path(__file__).parents[3]
PROGRAMS = Path(__file__).parent / "programs"


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot
        self.ui = app.workbench

    def hit(self, *keys):
        """Send keys without waiting, as a fast typist does."""
        for key in keys:
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))

    async def press(self, *keys):
        for key in keys:
            self.hit(key)
            await self.settle()

    async def enter(self, text):
        self.hit(*text, "enter")
        await self.settle()

    async def ask(self, line):
        self.hit(":")
        await self.enter(line)

    async def drain(self):
        """Wait until the app has taken the keys so far, and drawn their effect."""
        taken = asyncio.Event()
        if self.app.call_later(taken.set):
            while not taken.is_set() and self.app.return_code is None:
                await asyncio.sleep(0.001)
        if self.app.return_code is None:
            await self.pilot.pause(0.002)

    async def settle(self):
        """Wait for the engine too. One answer may lead to the next request, hence two quiet rounds."""
        quiet = 0
        while quiet < 2 and self.app.return_code is None:
            await self.drain()
            quiet = 0 if self.ui.unanswered else quiet + 1
            await self.until(lambda: not self.ui.unanswered or self.app.return_code is not None)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.005)

    async def sees(self, text):
        """Wait for something that arrives in the background."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self.screen:
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.05)

    @property
    def lines(self):
        return [strip.text.replace("\xa0", " ") for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def dialog(self):
        """What the open dialog says, with runs of spaces as one."""
        box = self.app.screen.query_one(".box").region
        return "\n".join(" ".join(line[box.x : box.right].split()) for line in self.lines[box.y : box.bottom])

    @property
    def state(self):
        return self.pane("summary")

    @property
    def message(self):
        return self.pane("message")

    def pane(self, name):
        widget = self.ui.query_one(f"#{name}")
        assert widget.display
        area = widget.size.region.shrink((1, 1, 1, 1)) if isinstance(widget, Pane) else widget.size.region
        return "\n".join(
            line.text.replace("\xa0", " ").rstrip() for line in widget.render_lines(area)
        ).rstrip()

    def row(self, pane, text):
        """The first line of a pane that has this text, with runs of spaces as one."""
        rows = [line for line in self.pane(pane).splitlines() if text in line]
        assert rows, self.pane(pane)
        return " ".join(rows[0].split())

    @property
    def selected(self):
        return self.row("tree", "▌")

    @property
    def current_line(self):
        return self.row("source", "▶")

    async def cursor_to(self, text):
        """Put the source cursor on the first line with this text."""
        source = self.ui.desk.source
        line = next(index for index, line in enumerate(source.source.text.split("\n")) if text in line)
        self.hit(*("]" if line > source.cursor else "[") * abs(line - source.cursor))
        await self.settle()


@asynccontextmanager
async def debugging(*targets, size=(140, 38), **options):
    link = Link(Startup([str(target) for target in targets], Options(**options)))
    with link:
        app = DebuggerApp(link)
        async with app.run_test(size=size) as pilot:
            user = User(app, pilot)
            await user.settle()
            yield user


def scenario(test):
    """Runs an async test in a temporary folder that has shop.py, and is also the user's state folder."""

    def run(tmp_path, monkeypatch):
        shutil.copy(PROGRAMS / "shop.py", tmp_path)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
        monkeypatch.delenv("NO_COLOR", raising=False)
        asyncio.run(test(*[monkeypatch][: test.__code__.co_argcount]))

    return run
