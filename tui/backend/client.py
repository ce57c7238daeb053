"""Drives the engine's process. Nothing here blocks the caller or loads the engine."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable

from svm.debugger import commands
from svm.debugger.command_types import Invocation, Trait
from svm.debugger.views import Answer, View
from tui.backend.child import Child
from tui.backend.protocol import MAX_MEBIBYTES, Problem, Request, Restart, Update


class Client:
    """Sends commands to the engine's process, and starts another when one ends or a new program needs one.

    Every command ends in exactly one update, even if its process dies. While a successor is loading, later
    commands are held, and then go to whichever process is kept.
    A process that dies is replaced by one that replays its latest checkpoint.
    `on_update` is called on another thread, one update at a time; it must not block.
    """

    def __init__(
        self, on_update: Callable[[Update], object] = lambda update: None, max_memory: int = MAX_MEBIBYTES
    ) -> None:
        self._max_memory = max_memory
        self.on_update = on_update
        self.view: View | None = None
        """The latest view."""
        self._numbers = itertools.count(1)
        self._changed = threading.Condition()
        self._awaited: dict[int, Update | None] = {}
        self._reopening: Invocation | None = None
        """What brings back the session of the process that died last."""
        self._may_revive = False
        """Each command allows one revival, so that a session that kills its process cannot loop."""
        self._resize: Invocation | None = None
        """The latest `resize`, which each new process is told too."""
        self._held: list[Request] = []
        self._successor: Child | None = None
        self._child: Child | None = Child(self._receive, max_memory)
        self._closed = False

    def send(self, invocation: Invocation) -> int:
        """Queue a command, and give the `request` number of the update that will end it."""
        with self._changed:
            request = Request(next(self._numbers), invocation)
            self._may_revive = True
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
            child.wait()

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
        if self._child is not None:
            self._child.send(request)
        elif self._reopening is None:
            self._child = self._start()
            self._child.send(request)
        elif request.command is commands.pause:
            self._deliver(Update(request.number, request.command))
        elif request.command is commands.reload:
            self._succeed(Request(request.number, self._reopening))
        elif request.command is commands.open:
            self._succeed(request)
        else:
            self._held.append(request)
            self._succeed(Request(next(self._numbers), self._reopening))

    def _succeed(self, request: Request) -> None:
        """Run a request in a new process, which becomes the engine if that goes well."""
        self._successor = self._start()
        self._successor.send(request)

    def _start(self) -> Child:
        child = Child(self._receive, self._max_memory)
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

    def _receive(self, child: Child, message: Update | Restart | None) -> None:
        with self._changed:
            if child is not self._child and child is not self._successor:
                return
            if message is None:
                self._bury(child)
            elif isinstance(message, Restart):
                self._restart(child, message.request)
            else:
                self._accept(child, message)

    def _bury(self, child: Child) -> None:
        was_the_engine = child is self._child
        text = f"The engine's process ended (status {child.process.returncode}); reload to start again"
        self._lose(child, Problem(text, fatal=was_the_engine))
        if was_the_engine and self._may_revive and self._reopening and not (self._child or self._successor):
            self._may_revive = False
            self._succeed(Request(next(self._numbers), self._reopening))

    def _restart(self, child: Child, request: Request) -> None:
        original = child.pending.pop(request.number)
        if self._successor is not None:
            self._held.append(original)
            return
        self._succeed(request)

    def _accept(self, child: Child, update: Update) -> None:
        request = child.pending.pop(update.request, None)
        if request and request.command.has(Trait.OPENS) and not update.problem:
            child.reopening = child.reopening or request.invocation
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
            self._release(update.problem)

    def _lose(self, child: Child, problem: Problem) -> None:
        if child is self._successor:
            self._successor = None
        else:
            self._child, self._reopening = None, child.reopening or self._reopening
        for request in list(child.pending.values()):
            self._deliver(Update(request.number, request.command, problem=problem))
        if not child.pending:
            self._deliver(Update(problem=problem))
        self._release(problem)

    def _release(self, problem: Problem | None) -> None:
        """Pass the held commands on. If the session could not be brought back, they share that problem."""
        if self._successor is not None:
            return
        held, self._held = self._held, []
        for request in held:
            if problem and self._child is None and self._reopening:
                self._deliver(Update(request.number, request.command, problem=problem))
            else:
                self._route(request)

    def _deliver(self, update: Update) -> None:
        if update.command is commands.reopen:
            update = update._replace(command=commands.reload)
        self.view = update.view or self.view
        self.on_update(update)
        if update.request in self._awaited:
            self._awaited[update.request] = update
            self._changed.notify_all()
