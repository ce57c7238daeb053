"""The executor for this machine: worker processes, each watched by a clock."""

from __future__ import annotations

import math
import os
import select
import signal
import time
from collections import deque
from contextlib import suppress
from typing import Any, Literal

from svm.batch import framing, interrupt, worker
from svm.batch.jobs import Event, EventKind, Job, Request
from svm.confinement import folder as private
from svm.errors import InputError
from svm.starting import module_command

_SECONDS_TO_STOP = 1.5
_SECONDS_TO_REPORT = 1.0


class _Process:
    """A worker as its parent sees it. `deadline` is when it is next interrupted, or else killed."""

    def __init__(self, pid: int, commands: int, replies: int, lifeline: int) -> None:
        self.pid, self.commands, self.replies, self.lifeline = pid, commands, replies, lifeline
        self.reader = framing.Reader[tuple[EventKind | Literal["allow", "retire"], Any]](replies)
        self.private_folder = private.new_name()
        self.job: Job | None = None
        self.deadline = math.inf
        self.interrupted = False
        self.hung = False
        self.retiring = False

    def assign(self, job: Job) -> None:
        self.job, self.deadline = job, time.monotonic() + job.seconds

    def interrupt(self) -> None:
        if not self.interrupted:
            self.interrupted = self.retiring = True
            self.deadline = time.monotonic() + _SECONDS_TO_STOP
            os.kill(self.pid, signal.SIGINT)

    def close_pipes(self) -> None:
        for descriptor in (self.commands, self.replies, self.lifeline):
            os.close(descriptor)

    def kill(self) -> None:
        for kill in (os.killpg, os.kill):  # It may not have its own group yet.
            with suppress(OSError):
                kill(self.pid, signal.SIGKILL)
        self.close_pipes()


class LocalExecutor:
    """Runs jobs in up to `slots` worker processes, and kills one that overruns its time.

    It forks its workers. With a `folder` it starts new interpreters there, which is safe beside threads.
    It reads only what a pipe already holds, so a worker that hangs, even within a message, cannot block it.
    """

    def __init__(self, slots: int = 1, folder: str | None = None) -> None:
        if not hasattr(os, "fork"):
            raise InputError("symdb needs a system with fork, such as Linux, macOS or WSL")
        self._slots = slots
        self._folder = folder
        self._waiting: deque[Job] = deque()
        self._processes: list[_Process] = []

    @property
    def idle(self) -> int:
        return self._slots - len(self._waiting) - sum(each.job is not None for each in self._processes)

    def submit(self, job: Job) -> None:
        self._waiting.append(job)
        self._dispatch()

    def tell(self, job: Job, request: Request) -> None:
        for process in self._processes:
            if process.job is job and request == "stop":
                process.interrupt()
            elif process.job is job:
                with suppress(BrokenPipeError):
                    framing.send(process.commands, request)

    def cancel(self, job: Job) -> None:
        with suppress(ValueError):
            self._waiting.remove(job)
        for process in [each for each in self._processes if each.job is job]:
            self._end(process)
        self._dispatch()

    def events(self, timeout: float) -> list[Event]:
        poller = select.poll()
        for process in self._processes:
            poller.register(process.replies, select.POLLIN)
            timeout = min(timeout, process.deadline - time.monotonic())
        ready = dict(poller.poll(max(timeout, 0) * 1000))
        events: list[Event] = []
        for process in list(self._processes):
            if process.replies in ready:
                self._read(process, events)
            elif process.job is not None and time.monotonic() >= process.deadline:
                self._overdue(process, process.job, events)
        self._dispatch()
        return events

    def close(self) -> None:
        self._waiting.clear()
        while self._processes:
            self._end(self._processes[0])

    def _dispatch(self) -> None:
        while self._waiting:
            process = next((each for each in self._processes if each.job is None), None)
            if process is None and len(self._processes) >= self._slots:
                return
            job = self._waiting.popleft()
            inherited = process is None and self._folder is None
            process = process or self._start(job)
            process.assign(job)
            if not inherited:
                with suppress(BrokenPipeError):  # Its death shows as the end of its replies.
                    framing.send(process.commands, job)

    def _start(self, first: Job) -> _Process:
        try:
            (orders, commands), (replies, answers), (held, lifeline) = os.pipe(), os.pipe(), os.pipe()
            theirs = (orders, answers, held)
            process = _Process(0, commands, replies, lifeline)
            self._processes.append(process)
            if self._folder is None:
                process.pid = self._fork(theirs, process.private_folder, first)
            else:
                process.pid = self._spawn(theirs, process.private_folder)
        except OSError as error:
            self._processes = [each for each in self._processes if each.pid]
            raise InputError(f"cannot start a worker process: {error.strerror}") from None
        for descriptor in theirs:
            os.close(descriptor)
        return process

    def _fork(self, pipes: tuple[int, int, int], private_folder: str, first: Job) -> int:
        # The worker unblocks the signals once it has its own handlers.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, interrupt.SIGNALS)
        try:
            pid = os.fork()
            if pid == 0:
                for process in self._processes:
                    process.close_pipes()
                worker.serve(*pipes, private_folder, first)
            return pid
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _spawn(self, pipes: tuple[int, int, int], private_folder: str) -> int:
        import subprocess

        command = [*module_command(worker.__name__), *map(str, pipes), private_folder]
        child = subprocess.Popen(command, cwd=self._folder, pass_fds=pipes)
        child.returncode = 0  # `_end` waits for it.
        return child.pid

    def _read(self, process: _Process, events: list[Event]) -> None:
        try:
            process.reader.fill()
        except EOFError:
            job, status = process.job, self._end(process)
            if job is not None:
                cause = (
                    f"exited with status {status}" if status >= 0 else f"died ({signal.strsignal(-status)})"
                )
                events.append(Event(job, "lost", f"its worker process {cause}"))
            return
        if process.interrupted:
            process.deadline = max(process.deadline, time.monotonic() + _SECONDS_TO_REPORT)
        for kind, value in process.reader.arrived():
            if process.job is None:
                break
            if kind == "allow":
                process.deadline = process.deadline if process.interrupted else time.monotonic() + value
            elif kind == "retire":
                process.retiring = True
            else:
                events.append(
                    Event(process.job, "hung" if kind == "stopped" and process.hung else kind, value)
                )
                if kind != "note":
                    process.job, process.deadline = None, math.inf
        if process.job is None and process.retiring:
            self._end(process)

    def _overdue(self, process: _Process, job: Job, events: list[Event]) -> None:
        """Stop a job whose time is up. It is asked first, so that it can report what it has found."""
        if process.interrupted:
            self._end(process)
            events.append(Event(job, "hung" if process.hung else "stopped", "interrupted"))
        else:
            process.hung = True
            process.interrupt()

    def _end(self, process: _Process) -> int:
        self._processes.remove(process)
        process.kill()
        status = os.waitstatus_to_exitcode(os.waitpid(process.pid, 0)[1])
        private.remove(process.private_folder)
        return status
