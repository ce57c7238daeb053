"""Start-up and exit."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from tui.cli.status import CLOSED_PIPE, INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(50_000, 20, 20)  # Importing makes no garbage.
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # Left closed, a standard stream's number would go to a worker's pipe.
            os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, ValueError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # This is reported already, and the interpreter would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        except AttributeError:
            pass
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        from tui.cli.group import dispatch

        return dispatch(list(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
