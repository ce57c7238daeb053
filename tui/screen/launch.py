"""Starts the debugger."""

from __future__ import annotations

import os
import sys

from svm.errors import InputError
from svm.options import Options
from tui.screen.link import Link, Startup, is_state_file


def launch(
    targets: list[str],
    options: Options,
    *,
    strategy: str | None = None,
    seed: int = 0,
    program: str | None = None,
) -> None:
    """Debug targets or state files until the user quits. Raises `InputError` if they cannot be opened."""
    if len(set(map(is_state_file, targets))) > 1:
        raise InputError("give either state files or targets, not both")
    link = Link(Startup(targets or ["."], options, strategy, seed, program))
    with link.client:
        # Textual reads these as it is imported. Its own values add 16 ms to a frame and 100 ms to Escape.
        os.environ.setdefault("TEXTUAL_FPS", "240")
        os.environ.setdefault("ESCDELAY", "50")
        # A key passes through four threads on its way to the screen.
        sys.setswitchinterval(0.001)
        # The engine loads the program while Textual is being imported.
        from tui.screen.app import DebuggerApp

        app = DebuggerApp(link)
        refusal = app.run()
    if refusal:
        raise InputError(refusal)
    if app.return_code:
        raise SystemExit(app.return_code)
