"""Ends the screen in good order when a signal comes, or when its terminal or its parent has gone."""

from __future__ import annotations

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# These end a process by default. The handler of a fault such as SIGSEGV would only meet the fault again.
_NAMES = "HUP INT QUIT TERM USR1 USR2 ALRM VTALRM PROF XCPU ABRT TRAP SYS IO PWR STKFLT"
_POLL_MILLISECONDS = 100
_SECONDS_TO_LEAVE = 5


class Endings:
    """`signal_number` says why the screen was asked to leave, once it has been."""

    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._parent = os.getppid()
        self._is_over = False

    @contextmanager
    def watched(self, leave: Callable[[], object]) -> Iterator[None]:
        """Call `leave` on another thread at the first reason to. If the block does not end soon, exit."""
        numbers = [each for each in _fatal_signals() if signal.getsignal(each) != signal.SIG_IGN]
        previous = {number: signal.signal(number, self._note) for number in numbers}
        threading.Thread(target=self._watch, args=(leave,), daemon=True).start()
        try:
            yield
        finally:
            self._is_over = True
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _note(self, number: int, _: object = None) -> None:
        self.signal_number = self.signal_number or number

    def _watch(self, leave: Callable[[], object]) -> None:
        # SIGHUP goes only to the session's leader, and one such as make waits for us without passing it on.
        terminal = select.poll()
        terminal.register(0, select.POLLHUP)
        while self.signal_number is None and not self._is_over:
            events = [event for _, event in terminal.poll(_POLL_MILLISECONDS)]
            if any(event & select.POLLHUP for event in events) or os.getppid() != self._parent:
                self._note(signal.SIGHUP)
            elif events:  # Not every system can poll a terminal.
                terminal.unregister(0)
        if self.signal_number is None:
            return
        threading.Thread(target=leave, daemon=True).start()
        time.sleep(_SECONDS_TO_LEAVE)
        if not self._is_over:  # Textual can wait for good on a terminal that has gone.
            os._exit(128 + self.signal_number)


def _fatal_signals() -> list[int]:
    numbers: list[int] = [each for each in signal.Signals if each.name[3:] in _NAMES.split()]
    if sys.platform == "linux":
        numbers += range(signal.SIGRTMIN, signal.SIGRTMAX + 1)
    return numbers
