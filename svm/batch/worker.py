"""The inside of a worker process: it runs one job after another."""

from __future__ import annotations

import gc
import math
import os
import pickle
import select
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from svm.batch import framing, interrupt
from svm.batch.jobs import Job, Request
from svm.batch.lifeline import die_when_closed
from svm.confinement.process import declare_disposable
from svm.engine.engine import resident_mebibytes
from svm.errors import InputError, internal_error

# States and terms hold few cycles, so the default thresholds would scan them often and free nothing.
_GC_THRESHOLDS = (100_000, 20, 100)
# The allocator keeps what a large job used, and the next job's memory budget would be charged for it.
_RETIRE_AFTER_GROWING_MIB = 200


class _Worker:
    """Runs jobs and is their `Channel`. SIGINT interrupts only a job, and never half a message."""

    def __init__(self, commands: int, replies: int) -> None:
        self._commands, self._replies = framing.Reader[Job | Request](commands), replies
        self._interruptible = False
        self._size_once_loaded = math.inf

    def note(self, value: object) -> None:
        self._send("note", value)

    def allow(self, seconds: float) -> None:
        self._size_once_loaded = min(self._size_once_loaded, resident_mebibytes())
        self._send("allow", seconds)

    def asked_to_share(self) -> bool:
        while select.select([self._commands.descriptor], [], [], 0)[0]:
            try:
                self._commands.fill()
            except EOFError:
                os._exit(0)
        return "share" in list(self._commands.arrived())

    def serve(self, job: Job | Request | None) -> NoReturn:
        """Run jobs until the parent goes. A request that comes after its job has ended is dropped."""
        for number in interrupt.SIGNALS:
            signal.signal(number, self._interrupt if number == signal.SIGINT else signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, interrupt.SIGNALS)
        growth = 0.0  # This leaves out imports, which a new worker would only repeat.
        while True:
            if isinstance(job, Job):
                self._size_once_loaded = math.inf
                kind, value = self._run(job)
                growth += max(resident_mebibytes() - self._size_once_loaded, 0)
                if kind not in ("done", "refused") or growth > _RETIRE_AFTER_GROWING_MIB:
                    self._send("retire", None)
                try:
                    self._send(kind, value)
                except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
                    self._send("broken", _fault(error))
            try:
                job = self._commands.receive()
            except EOFError:
                os._exit(0)

    def _run(self, job: Job) -> tuple[str, object]:
        try:
            try:
                self._interruptible = True
                return "done", job.work(self, *job.arguments)
            finally:
                self._interruptible = False
        except InputError as error:
            plain = InputError(str(error))  # A subclass may not survive pickling.
            plain.untyped = error.untyped
            return "refused", plain
        except KeyboardInterrupt:
            return "stopped", "interrupted"
        except MemoryError:
            return "broken", "out of memory"
        except BaseException as error:
            return "broken", _fault(error)

    def _interrupt(self, *_: object) -> None:
        if self._interruptible:
            self._interruptible = False  # A second one would lose the report.
            raise KeyboardInterrupt

    def _send(self, kind: str, value: object) -> None:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            framing.send(self._replies, (kind, value))
        except BrokenPipeError:
            os._exit(0)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _fault(error: BaseException) -> str:
    if os.environ.get("SYMDB_DEBUG"):
        text = "".join(traceback.format_exception(error))
        os.write(2, f"\nInternal error in a worker:\n{text}".encode(errors="replace"))
        return text
    return internal_error(error)


def serve(
    commands: int, replies: int, lifeline: int, private_folder: str, first: Job | None = None
) -> NoReturn:
    try:
        # In its own group, Ctrl-C comes only through the parent, and a kill takes the real runs along.
        with suppress(OSError):
            os.setpgid(0, 0)
        die_when_closed(lifeline)
        _silence()
        declare_disposable(private_folder)
        gc.freeze()
        gc.set_threshold(*_GC_THRESHOLDS)
        gc.enable()
        _Worker(commands, replies).serve(first)
    finally:
        os._exit(1)


def _silence() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1) if os.environ.get("SYMDB_DEBUG") else (0, 1, 2):
        os.dup2(null, descriptor)


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
