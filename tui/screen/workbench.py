"""The main screen: it sends the engine commands, and shows what comes back."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from svm.debugger import commands
from svm.debugger.command_types import Command, Invocation, Trait
from svm.debugger.views import View
from tui.backend.protocol import Activity, Update
from tui.screen.actions import ACTIONS, BY_NAME, KEY_BAR
from tui.screen.dialogs.dialog import Dialog
from tui.screen.handlers import opening, questions
from tui.screen.link import Link
from tui.screen.panes.bars import KeyBar, MessageLine, StatusLine
from tui.screen.panes.layout import Desk
from tui.screen.panes.pane import Pane, key_hints
from tui.screen.style.lines import Line
from tui.screen.style.themes import DARK, LIGHT, PLAIN
from tui.screen.widgets.scroll_list import Listing

Result = TypeVar("Result")
Flow = Coroutine[object, None, object]
_DIALOG_WAIT_SECONDS = 0.2


class Updated(Message):
    def __init__(self, update: Update) -> None:
        super().__init__()
        self.update = update


class Workbench(Screen[None]):
    """Turns keys into actions, and the engine's updates into what the panes show.

    It never waits for the engine: a handler that needs an answer awaits `request` in a worker of its own.
    `view` is `None` until a program has loaded, and until then most actions do nothing.
    """

    # With priority, keys are taken in order, so those typed ahead reach the dialog they were meant for.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"perform('{action.name}', {index})", priority=True)
        for action in ACTIONS
        for index, key in enumerate(action.keys)
    ]

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.view: View | None = None
        self.desk: Desk = Desk(self.send)
        self.message = MessageLine()
        self.prompt_history: list[str] = []
        self.quitting = False
        self.unanswered: dict[int, tuple[Command[...], asyncio.Future[Update] | None]] = {}
        """The command of each request in progress, and who waits for its end."""
        self._status = StatusLine()
        self._ready_for_keys = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield self._status
        yield self.desk
        yield self.message
        yield KeyBar(KEY_BAR, lambda name: self.app.call_later(self.action_perform, name))

    def on_mount(self) -> None:
        command = self.link.first_command
        self.message.show(Activity(command, 0), ())
        self.start(opening.start(self, self._expect(self.link.first_request, command)))
        self.link.attach(lambda update: self.post_message(Updated(update)))

    def on_resize(self) -> None:
        self.desk.arrange_panes()

    # These methods talk to the engine.

    @property
    def busy(self) -> bool:
        """Whether a command that can take long has not ended."""
        return bool(self.message.activity) or self.awaits(Trait.OPEN_ENDED)

    def awaits(self, trait: Trait) -> bool:
        """Whether a command with that trait has not ended."""
        return any(command.has(trait) for command, _ in self.unanswered.values())

    def send(self, invocation: Invocation) -> None:
        """Send a command. Its answer or problem is shown when it comes."""
        if self.view or invocation.command in (commands.resize, commands.pause):
            self.unanswered[self.link.client.send(invocation)] = (invocation.command, None)

    def request(self, invocation: Invocation) -> asyncio.Future[Update]:
        """Send a command whose answer or problem the caller deals with."""
        return self._expect(self.link.client.send(invocation), invocation.command)

    def _expect(self, number: int, command: Command[...]) -> asyncio.Future[Update]:
        future: asyncio.Future[Update] = asyncio.get_running_loop().create_future()
        self.unanswered[number] = (command, future)
        return future

    def on_updated(self, event: Updated) -> None:
        event.stop()
        update = event.update
        if update.theme in (DARK, LIGHT) and self.app.theme != PLAIN:
            self.app.theme = update.theme
        if update.view:
            self.view = update.view
            self.desk.show(update.view)
            self._status.show(update.view.target, update.view.progress)
        self.message.show(update.activity, self._hint())
        _, waiting = self.unanswered.pop(update.request, (None, None))
        if waiting is None:
            self.report(update)
        elif not waiting.done():
            waiting.set_result(update)

    def report(self, update: Update) -> None:
        if update.problem:
            self.message.say(update.problem.message, error=True)
        elif update.answer and (update.answer.items or update.answer.text):
            self.start(questions.show_answer(self, update.answer))
        elif update.answer:
            self.message.say(update.answer.title)

    # These methods talk to the user.

    def start(self, flow: Flow) -> None:
        ready = self._ready_for_keys

        async def run() -> None:
            try:
                await flow
            finally:
                ready.set()

        self.run_worker(run())

    async def ask(self, dialog: Dialog[Result]) -> Result | None:
        await self.app.push_screen(dialog)
        self._ready_for_keys.set()
        return await dialog.result

    async def action_perform(self, name: str, key_index: int = 0) -> None:
        action = BY_NAME[name]
        if self.view is None and not action.always:
            return
        self.message.say("")
        outcome = action.run(self, key_index) if action.by_key else action.run(self)
        if asyncio.iscoroutine(outcome):
            self._ready_for_keys = asyncio.Event()
            self.start(outcome)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ready_for_keys.wait(), _DIALOG_WAIT_SECONDS)
        self._refresh_hints()

    def on_listing_clicked(self, event: Listing.Clicked) -> None:
        if isinstance(event.listing, Pane):
            self.message.say("")
            self.desk.activate(event.listing)
            if event.chosen:
                event.listing.choose()
            self._refresh_hints()

    def _hint(self) -> Line:
        is_at_a_failure = self.view is not None and self.view.status == "failed"
        if is_at_a_failure and self.desk.active is self.desk.paths:
            return key_hints(
                ("w", "why"), ("^n", "nearest passing run"), ("G", "when always"), ("p", "step back")
            )
        return self.desk.active.hint()

    def _refresh_hints(self) -> None:
        self.message.show(self.message.activity, self._hint())
