"""The engine's process. One thread does all the work; two more read requests and watch slow queries.

A running command calls `attend` every few milliseconds. There, quick commands are answered and progress is
drawn; any other command ends the running one, and a run is taken up again afterwards.
"""

from __future__ import annotations

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NoReturn

from svm.batch import framing
from svm.batch.lifeline import die_when_closed
from svm.batch.limits import cap_memory
from svm.confinement.process import declare_disposable
from svm.debugger import build_view, commands
from svm.debugger.command_types import Command, Trait
from svm.debugger.idle_work import refinements
from svm.debugger.pausing import Paused
from svm.debugger.views import Answer
from svm.engine.engine import Budget, resident_mebibytes
from svm.errors import InputError, internal_error
from svm.files import AlreadyExists, Write
from tui.backend.checkpoints import Checkpoints
from tui.backend.protocol import Activity, Checkpoint, Problem, Request, Restart, Update, Written
from tui.backend.workspace import NeedsRestart, Workspace

_FRAME_SECONDS = 0.1
_IDLE_SECONDS = 0.04
_WATCH_SECONDS = 0.004
_SLOW_SECONDS = 0.3


class _OverMemory(Paused):
    """Ends a long command, since the process has outgrown its cap."""


class Server:
    """Takes requests from one pipe, and answers each with exactly one message on another.

    Only the thread in `serve` runs commands or draws views. The other two add to the inbox, interrupt the
    solver and report that a command is still running; `_sending` keeps their messages apart.
    """

    def __init__(self, requests: int, replies: int, max_memory: int) -> None:
        self._requests, self._replies = framing.Reader[Request | Written](requests), replies
        self._workspace = Workspace(self._attend, self._write)
        self._max_memory = max_memory
        self._checkpoints = Checkpoints(self._send)
        self._written: queue.SimpleQueue[Written] = queue.SimpleQueue()
        self._inbox: deque[Request] = deque()
        self._arrived = threading.Event()
        self._busy = threading.Event()
        self._sending = threading.RLock()
        self._running: tuple[Request, float] | None = None
        self._next_frame = 0.0

    def serve(self) -> NoReturn:
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()
        while True:
            self._busy.set()
            while self._inbox:
                self._run(self._inbox.popleft())
            self._arrived.clear()
            if not self._inbox and not self._arrived.wait(_IDLE_SECONDS):
                self._refine()
                self._busy.clear()
                self._arrived.wait()

    def _run(self, request: Request) -> None:
        if request.command.has(Trait.OPEN_ENDED):
            self._checkpoint()
        self._running = request, time.monotonic()
        self._next_frame = self._running[1] + _FRAME_SECONDS / 2
        try:
            reply = self._perform(request)
        except _OverMemory:
            reply = Update(request.number, request.command, problem=self._memory_problem())
        except Paused:
            ended = any(each.command.has(Trait.ENDS_RUN) for each in list(self._inbox))
            if request.command.has(Trait.RESUMABLE) and not ended:
                self._inbox.insert(1, request)
                return
            reply = Update(request.number, request.command, answer=Answer("Paused"))
        self._running = None
        self._reply(reply)

    def _perform(self, request: Request) -> Update | Restart:
        update = Update(request.number, request.command)
        try:
            answer = self._workspace.perform(request.invocation)
        except NeedsRestart as restart:
            return Restart(Request(request.number, restart.invocation))
        except InputError as error:
            return update._replace(problem=Problem(str(error), isinstance(error, AlreadyExists)))
        except MemoryError:
            return update._replace(problem=self._memory_problem())
        except Exception as error:
            return update._replace(problem=Problem(internal_error(error)))
        if request.command.has(Trait.WRITES):
            self._checkpoint()
        theme = self._workspace.theme if request.command.has(Trait.OPENS) else None
        return update._replace(answer=answer, theme=theme)

    def _memory_problem(self) -> Problem:
        return Problem(
            f"Stopped at the memory cap of {self._max_memory} MiB (--max-memory);"
            " a reload keeps the path and bookmarks, and frees the rest"
        )

    def _checkpoint(self) -> None:
        """Send a checkpoint without giving way. A fault here shows when the idle one meets it too."""
        if session := self._workspace.session:
            with suppress(Exception), session.solver.hurried(_SLOW_SECONDS):
                self._checkpoints.update(session, self._workspace.theme)

    def _write(self, write: Write) -> None:
        """Have the client write a file, since this process is confined."""
        self._send(write)
        if error := self._written.get().error:
            raise error

    def _reply(self, reply: Update | Restart) -> None:
        session = self._workspace.session
        if isinstance(reply, Update) and session and not self._is_superseded(reply):
            try:
                reply = reply._replace(view=build_view.view(session))
            except Exception as error:
                reply = reply._replace(problem=Problem(internal_error(error)))
        self._send(reply)

    def _is_superseded(self, update: Update) -> bool:
        """Whether an update needs no view: of several moves in a row, only the last is drawn."""
        return update.command is commands.move and self._next() is commands.move

    def _send(self, reply: Update | Restart | Checkpoint | Write) -> None:
        with self._sending:
            if isinstance(reply, Update):
                reply = reply._replace(activity=self._activity())
            try:
                framing.send(self._replies, reply)
            except OSError:
                _exit()

    def _activity(self) -> Activity | None:
        running, session, now = self._running, self._workspace.session, time.monotonic()
        if running is None:
            return None
        activity = Activity(running[0].command, now - running[1])
        asking = session and session.solver.z3.asking
        if asking and now - asking[1] > _SLOW_SECONDS:
            return activity._replace(query_seconds=now - asking[1], file=asking[0].file, line=asking[0].line)
        return activity

    def _next(self) -> Command[...] | None:
        try:
            return self._inbox[0].command
        except IndexError:
            return None

    def _wanted(self) -> bool:
        """Whether the work in progress should give way now."""
        running, waiting = self._running, self._next()
        if running is None or waiting is None:
            return waiting is not None
        command = running[0].command
        if command.has(Trait.YIELDING):
            return True
        if not command.has(Trait.PAUSABLE):
            return False
        # A quick command must not overtake the short one that it was typed after.
        slow = self._workspace.session is not None and time.monotonic() - running[1] > _SLOW_SECONDS
        if slow and waiting.has(Trait.QUICK):
            return True
        return any(each.command is commands.pause for each in list(self._inbox))

    def _attend(self) -> None:
        session = self._workspace.session
        while self._inbox and self._wanted():
            if self._running is None or session is None or not self._inbox[0].command.has(Trait.QUICK):
                raise Paused
            with session.solver.hurried(0.01):
                self._reply(self._perform(self._inbox.popleft()))
            # That reply showed the progress too, and another frame would hold up the next key.
            gc.freeze()
            self._next_frame = max(self._next_frame, time.monotonic() + _FRAME_SECONDS)
        start = time.monotonic()
        if self._running and start >= self._next_frame:
            command = self._running[0].command
            can_stop = command.has(Trait.PAUSABLE) or command.has(Trait.YIELDING)
            if can_stop and resident_mebibytes() > self._max_memory:
                raise _OverMemory
            self._reply(Update())
            # The tree only grows, and collecting it again would stall for longer each time.
            gc.freeze()
            end = time.monotonic()
            self._next_frame = end + max(_FRAME_SECONDS, 4 * (end - start))

    def _refine(self) -> None:
        """Improve the view of the selected state, until a request arrives."""
        session = self._workspace.session
        if session is None:
            return
        drawn, stale = 0.0, False
        try:
            self._checkpoints.update(session, self._workspace.theme)
            for _ in refinements(session):
                stale = time.monotonic() - drawn < _FRAME_SECONDS
                if not stale:
                    self._reply(Update())
                    drawn = time.monotonic()
        except Paused:
            return
        except Exception as error:
            message = str(error) if isinstance(error, InputError) else internal_error(error)
            self._send(Update(problem=Problem(message)))
        if stale:
            self._reply(Update())

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                request = self._requests.receive()
                if isinstance(request, Written):
                    self._written.put(request)
                    continue
                session = self._workspace.session
                if request.command is commands.skip_query and session:
                    session.solver.skip()
                self._inbox.append(request)
                self._arrived.set()
        _exit()

    def _watch(self) -> None:
        """Interrupt a query that holds up a request, and report on a command that has gone quiet.

        z3 loses an interrupt that comes between two checks, so it is repeated.
        """
        reported = 0.0
        while self._busy.wait():
            time.sleep(_WATCH_SECONDS)
            session, now = self._workspace.session, time.monotonic()
            asking = session and session.solver.z3.asking
            if session and asking and self._wanted() and now - asking[1] > 2 * _WATCH_SECONDS:
                session.solver.interrupt()
            with self._sending:
                if self._running and now - max(self._next_frame, reported) > _SLOW_SECONDS:
                    reported = now
                    self._report_activity()

    def _report_activity(self) -> None:
        """Nothing of ours can be pickled while the project's modules have taken the place of ours."""
        if getattr(sys.modules.get(Update.__module__), "Update", None) is Update:
            with suppress(pickle.PicklingError):  # They may do so at this very moment.
                self._send(Update())


def _exit() -> NoReturn:
    """End this process and its concrete runners, since the client has gone."""
    with suppress(OSError):  # The guard may refuse, and then the lifeline ends them.
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def main() -> NoReturn:
    lifeline, private_folder, max_memory = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    del sys.argv[1:]  # The user's module may read its arguments as it is imported.
    die_when_closed(lifeline)
    declare_disposable(private_folder)
    cap_memory(Budget(max_memory=max_memory))
    requests, replies = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    # What the analysed program reads or prints must not touch the pipes.
    for descriptor in (0, 1):
        os.dup2(null, descriptor)
    # By default a request would wait 5 ms each time its thread needs the interpreter.
    sys.setswitchinterval(0.001)
    Server(requests, replies, max_memory).serve()
