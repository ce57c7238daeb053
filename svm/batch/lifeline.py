"""Ends a child process when its parent has gone, however that happened."""

from __future__ import annotations

import fcntl
import os
import signal
from contextlib import suppress


def die_when_closed(pipe: int) -> None:
    """Have Linux send this process's group SIGIO when the pipe's other end closes.

    That ends even a process that is stuck in C. Only the parent holds the other end, and never writes.
    """
    with suppress(OSError):
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
