"""Starts the debugger."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

import click
import platformdirs
from attrs import fields_dict
from click.core import ParameterSource

from svm.debugger import commands
from svm.errors import InputError
from svm.options import Options
from tui.backend.client import Client
from tui.backend.protocol import MAX_MEBIBYTES
from tui.screen.endings import Endings
from tui.screen.link import Link, Startup, is_state_file
from tui.text import printable

_RESCUE_SECONDS = 2
_SHARED_WITH_CHECK = {*fields_dict(Options), "strategy", "seed", "max_memory"}


def launch(
    targets: list[str],
    options: Options,
    *,
    strategy: str | None = None,
    seed: int = 0,
    program: str | None = None,
    max_memory: int = MAX_MEBIBYTES,
) -> None:
    """Debug targets or state files until the user quits. Raises `InputError` if they cannot be opened."""
    if len(set(map(is_state_file, targets))) > 1:
        raise InputError("give either state files or targets, not both")
    endings = Endings()
    link = Link(Startup(targets or ["."], options, strategy, seed, program, max_memory, _typed_flags()))
    with link:
        # Textual reads these as it is imported. Its own values add 16 ms to a frame and 100 ms to Escape.
        os.environ.setdefault("TEXTUAL_FPS", "240")
        os.environ.setdefault("ESCDELAY", "50")
        # A key passes through four threads on its way to the screen.
        sys.setswitchinterval(0.001)
        # The engine loads the program while Textual is being imported.
        from tui.screen.app import DebuggerApp

        app = DebuggerApp(link)
        rescued: list[str] = []

        def leave() -> None:
            link.close_survey()
            rescued.extend(_rescue_bookmarks(link.client))
            with suppress(RuntimeError):  # The app has ended already.
                app.call_from_thread(app.exit)

        with endings.watched(leave):
            refusal = app.run()
    if endings.signal_number is not None:
        with suppress(OSError):
            sys.stderr.writelines(f"symdb: {printable(line)}\n" for line in rescued)
        raise SystemExit(128 + endings.signal_number)
    if refusal:
        raise InputError(refusal)
    if app.return_code:
        raise SystemExit(app.return_code)


def _typed_flags() -> tuple[str, ...]:
    """The options for `check`. It reads [tool.symdb] itself, since flags would win over its own tables."""
    context = click.get_current_context(silent=True)
    if context is None:
        return ()
    flags = []
    for option in context.command.params:
        name, flag = option.name or "", option.opts[0]
        if name in _SHARED_WITH_CHECK and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            for value in context.params[name] if option.multiple else [context.params[name]]:
                text = "=".join(value) if isinstance(value, tuple) else value
                flags.append(flag if value is True else f"{flag}={text}")
    return tuple(flags)


def _rescue_bookmarks(client: Client) -> list[str]:
    """Save the unsaved bookmarks in the user's state folder, and give the lines that say how that went."""
    if client.view is None or not client.view.unsaved_bookmarks:
        return []
    folder = platformdirs.user_state_path("symdb") / "rescued"
    client.send(commands.pause())
    try:
        update = client.call(commands.save_bookmarks(str(folder)), _RESCUE_SECONDS)
    except TimeoutError:
        return ["the bookmarks could not be saved: the engine did not answer"]
    if update.problem:
        return [f"the bookmarks could not be saved: {update.problem.message}"]
    return [update.answer.title] if update.answer else []
