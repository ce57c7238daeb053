"""Ctrl-C during batch work: the first asks for what was found so far, and the second gives up on that.

SIGTERM and SIGHUP ask the same. They never give up, since `timeout` and shells send them twice.
"""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

pressed = threading.Event()
cause: int = signal.SIGINT
"""The signal that set `pressed`."""


def press(number: int, _: object = None) -> None:
    global cause
    if not pressed.is_set():
        cause = number
        pressed.set()
    elif number == signal.SIGINT:
        raise KeyboardInterrupt


def _press_and_stop(number: int, _: object) -> None:
    is_first = not pressed.is_set()
    press(number)
    if is_first:
        raise KeyboardInterrupt


def deferred() -> AbstractContextManager[None]:
    """In this block a signal only sets `pressed`, which the work must look at."""
    return _handled_by(press)


def immediate() -> AbstractContextManager[None]:
    """In this block a signal also raises `KeyboardInterrupt`, so that whatever is open gets closed."""
    return _handled_by(_press_and_stop)


@contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    numbers = [number for number in SIGNALS if not (number == signal.SIGHUP and is_under_nohup)]
    previous = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
