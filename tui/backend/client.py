"""Drives the engine's process. Nothing here blocks the caller or loads the engine."""

from __future__ import annotations

import itertools
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from svm.batch import framing
from svm.debugger import commands
from svm.debugger.command_types import Invocation, Trait
from svm.debugger.views import Answer, View
from svm.starting import module_command
from tui.backend.protocol import Problem, Request, Restart, Update


class _Child:
    """An engine's process. `receive` gets each of its messages, and then `None` once it has ended."""

    def __init__(self, receive: Callable[[_Child, Update | Restart | None], None]) -> None:
        self.process = subprocess.Popen(
            module_command("tui.backend"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("SYMDB_DEBUG") else subprocess.DEVNULL,
            start_new_session=True,
        )
        self.pending: dict[int, Request] = {}
        self._outbox: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(receive,), daemon=True).start()

    def send(self, request: Request) -> None:
        self.pending[request.number] = request
        self._outbox.put(request)

    def _write(self) -> None:
        assert self.process.stdin is not None
        with suppress(OSError), self.process.stdin as pipe:
            while (request := self._outbox.get()) is not None:
                framing.send(pipe.fileno(), request)

    def _read(self, receive: Callable[[_Child, Update | Restart | None], None]) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as pipe:
            replies = framing.Reader[Update | Restart](pipe.fileno())
            while True:
                try:
                    message = replies.receive()
                except (EOFError, OSError):
                    break
                receive(self, message)
        self.process.wait()
        self._outbox.put(None)
        receive(self, None)

    def kill(self) -> None:
        """End the process, and the concrete runners that it started."""
        if self.process.returncode is None:
            with suppress(OSError):
                if hasattr(os, "killpg"):
                    os.killpg(self.process.pid, signal.SIGKILL)
                self.process.kill()


class Client:
    """Sends commands to the engine's process, and starts another when one ends or a new program needs one.

    Every command ends in exactly one update, even if its process dies. While a successor is loading, later
    commands are held, and then go to whichever process is kept.
    `on_update` is called on another thread, one update at a time; it must not block.
    """

    def __init__(self, on_update: Callable[[Update], object] = lambda update: None) -> None:
        self.on_update = on_update
        self.view: View | None = None
        """The latest view."""
        self._numbers = itertools.count(1)
        self._changed = threading.Condition()
        self._awaited: dict[int, Update | None] = {}
        self._opened: Request | None = None
        self._resize: Invocation | None = None
        """The latest `resize`, which each new process is told too."""
        self._held: list[Request] = []
        self._successor: _Child | None = None
        self._child: _Child | None = _Child(self._receive)
        self._closed = False

    def send(self, invocation: Invocation) -> int:
        """Queue a command, and give the `request` number of the update that will end it."""
        with self._changed:
            request = Request(next(self._numbers), invocation)
            if not self._closed:
                self._route(request)
            return request.number

    def call(self, invocation: Invocation, timeout: float = 60) -> Update:
        """Send a command and wait for its end. For scripts and tests, not for a screen."""
        with self._changed:
            number = self.send(invocation)
            self._awaited[number] = None
            self._changed.wait_for(lambda: self._awaited[number], timeout)
            update = self._awaited.pop(number)
        if update is None:
            raise TimeoutError(f"no answer to {invocation.command} within {timeout} s")
        return update

    @property
    def idle(self) -> bool:
        """Whether every command sent so far has ended, and its update was delivered."""
        with self._changed:
            return self._successor is None and not (self._child and self._child.pending)

    @property
    def process_id(self) -> int | None:
        return self._child.process.pid if self._child else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            children = [child for child in (self._child, self._successor) if child]
            self._child = self._successor = None
        for child in children:
            child.kill()
            child.process.wait()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _route(self, request: Request) -> None:
        if request.command is commands.resize:
            self._resize = request.invocation
        if request.command is commands.pause:
            self._abandon_opening()
        if self._successor is not None:
            self._held.append(request)
            return
        if self._child is None:
            self._child = self._start()
            if request.command is commands.reload and self._opened:
                request = self._opened._replace(number=request.number)
        self._child.send(request)

    def _start(self) -> _Child:
        child = _Child(self._receive)
        if self._resize:
            child.send(Request(0, self._resize))
            child.pending.clear()
        return child

    def _abandon_opening(self) -> None:
        """End a process that is loading a program, since an import may hang where no interrupt reaches."""
        child = self._successor or (self._child if self.view is None else None)
        if child and any(request.command.has(Trait.IMPORTS) for request in child.pending.values()):
            child.kill()
            self._lose(child, Problem("Stopped while loading the program"))

    def _receive(self, child: _Child, message: Update | Restart | None) -> None:
        with self._changed:
            if child is not self._child and child is not self._successor:
                return
            if message is None:
                text = (
                    f"The engine's process ended (status {child.process.returncode}); reload to start again"
                )
                self._lose(child, Problem(text, fatal=child is self._child))
            elif isinstance(message, Restart):
                self._restart(child, message.request)
            else:
                self._accept(child, message)

    def _restart(self, child: _Child, request: Request) -> None:
        original = child.pending.pop(request.number)
        if self._successor is not None:
            self._held.append(original)
            return
        self._successor = self._start()
        self._successor.send(request)

    def _accept(self, child: _Child, update: Update) -> None:
        request = child.pending.pop(update.request, None)
        if request and request.command.has(Trait.OPENS) and not update.problem:
            self._opened = request
        if child is not self._successor:
            self._deliver(update)
        elif request:
            retired, self._successor = child, None
            if not update.problem and self._child:
                retired, self._child = self._child, child
                for lost in retired.pending.values():
                    self._deliver(Update(lost.number, lost.command, answer=Answer("Stopped")))
            elif not update.problem:
                self._child = child
            if retired is not self._child:
                retired.kill()
            self._deliver(update)
            self._release()

    def _lose(self, child: _Child, problem: Problem) -> None:
        if child is self._successor:
            self._successor = None
        else:
            self._child = None
        for request in list(child.pending.values()):
            self._deliver(Update(request.number, request.command, problem=problem))
        if not child.pending:
            self._deliver(Update(problem=problem))
        self._release()

    def _release(self) -> None:
        held, self._held = self._held, []
        for request in held:
            self._route(request)

    def _deliver(self, update: Update) -> None:
        if update.command is commands.reopen:
            update = update._replace(command=commands.reload)
        self.view = update.view or self.view
        self.on_update(update)
        if update.request in self._awaited:
            self._awaited[update.request] = update
            self._changed.notify_all()
