"""Ctrl-C during batch work: the first asks for what was found so far, and the second gives up on that."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

pressed = threading.Event()


def _handle(*_: object) -> None:
    if pressed.is_set():
        raise KeyboardInterrupt
    pressed.set()


@contextmanager
def deferred() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, _handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
