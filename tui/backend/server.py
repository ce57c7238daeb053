"""The engine's process. One thread does all the work; two more read requests and watch slow queries.

A running command calls `attend` every few milliseconds. There, quick commands are answered and progress is
drawn; any other command ends the running one, and a run is taken up again afterwards.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import BinaryIO, NoReturn

from svm.debugger import build_view
from svm.debugger.commands import MOVING
from svm.debugger.idle_work import refinements
from svm.debugger.pausing import Paused
from svm.debugger.views import Answer
from svm.errors import InputError, internal_error
from svm.files import AlreadyExists
from tui.backend.protocol import Activity, Problem, Request, Restart, Update
from tui.backend.workspace import QUICK, NeedsRestart, Workspace

_FRAME_SECONDS = 0.1
_IDLE_SECONDS = 0.04
_WATCH_SECONDS = 0.004
_SLOW_SECONDS = 0.3
_RESUMABLE = ("run", "run_to_failure")
_ENDS_RUN = {*MOVING, "pause", "open", "load", "reload"}
_PAUSABLE = {*MOVING, "ask", "evaluate", "why", "history", "ranges", "search", "states_at", "load"}
"""Commands that `pause` ends. The others, such as a save, are seen through."""
_OPENERS = ("open", "load", "reopen")
_YIELDING = ("run", "run_to_failure", "resume", "run_to_line", "play", "reach", "retry")
"""Commands that any slow one ends. A step is seen through, so that keys typed ahead all count."""


class Server:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests, self._replies = requests, replies
        self._workspace = Workspace(self._attend)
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
        self._running = request, time.monotonic()
        self._next_frame = self._running[1] + _FRAME_SECONDS / 2
        try:
            reply = self._perform(request)
        except Paused:
            waiting = [each.command for each in list(self._inbox)]
            if request.command in _RESUMABLE and _ENDS_RUN.isdisjoint(waiting):
                self._inbox.insert(1, request)
                return
            reply = Update(request.number, request.command, answer=Answer("Paused"))
        self._running = None
        self._reply(reply)

    def _perform(self, request: Request) -> Update | Restart:
        update = Update(request.number, request.command)
        try:
            answer = self._workspace.perform(request.command, request.args)
        except NeedsRestart as restart:
            return Restart(Request(request.number, restart.command, restart.arguments))
        except InputError as error:
            untyped = tuple(getattr(error, "parameters", ()))
            return update._replace(problem=Problem(str(error), untyped, isinstance(error, AlreadyExists)))
        except Exception as error:
            return update._replace(problem=Problem(internal_error(error)))
        theme = self._workspace.theme if request.command in _OPENERS else None
        return update._replace(answer=answer, theme=theme)

    def _reply(self, reply: Update | Restart) -> None:
        session = self._workspace.session
        superseded = isinstance(reply, Update) and reply.command == "move" and self._next() == "move"
        if isinstance(reply, Update) and session and not superseded:
            try:
                reply = reply._replace(view=build_view.view(session))
            except Exception as error:
                reply = reply._replace(problem=Problem(internal_error(error)))
        self._send(reply)

    def _send(self, reply: Update | Restart) -> None:
        with self._sending:
            if isinstance(reply, Update):
                reply = reply._replace(activity=self._activity())
            try:
                pickle.dump(reply, self._replies)
                self._replies.flush()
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

    def _next(self) -> str | None:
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
        if command in _YIELDING:
            return True
        if command not in _PAUSABLE:
            return False
        # A quick command must not overtake the short one that it was typed after.
        slow = self._workspace.session is not None and time.monotonic() - running[1] > _SLOW_SECONDS
        return (slow and waiting in QUICK) or any(each.command == "pause" for each in list(self._inbox))

    def _attend(self) -> None:
        session = self._workspace.session
        while self._inbox and self._wanted():
            if self._running is None or session is None or self._next() not in QUICK:
                raise Paused
            with session.solver.hurried(0.01):
                self._reply(self._perform(self._inbox.popleft()))
            # That reply showed the progress too, and another frame would hold up the next key.
            gc.freeze()
            self._next_frame = max(self._next_frame, time.monotonic() + _FRAME_SECONDS)
            self._next_frame = time.monotonic() + _FRAME_SECONDS  # that reply showed the progress too
            gc.freeze()
        start = time.monotonic()
        if self._running and start >= self._next_frame:
            self._reply(Update())
            gc.freeze()  # the tree only grows, and collecting it again would stall for longer each time
            end = time.monotonic()
            self._next_frame = end + max(_FRAME_SECONDS, 4 * (end - start))

    def _refine(self) -> None:
        session = self._workspace.session
        if session is None:
            return
        drawn, stale = 0.0, False
        try:
            for _ in refinements(session):
                stale = time.monotonic() - drawn < _FRAME_SECONDS
                if not stale:
                    self._reply(Update())
                    drawn = time.monotonic()
        except Paused:
            return
        except Exception as error:
            self._send(
                Update(
                    problem=Problem(str(error) if isinstance(error, InputError) else internal_error(error))
                )
            )
        if stale:
            self._reply(Update())

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                request: Request = pickle.load(self._requests)
                session = self._workspace.session
                if request.command == "skip_query" and session:
                    session.solver.skip()
                self._inbox.append(request)
                self._arrived.set()
        _exit()

    def _watch(self) -> None:
        """z3 loses an interrupt that comes between two checks, so it is repeated."""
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
                    self._send(Update())


def _exit() -> NoReturn:
    """The client has gone. Take the concrete runners along."""
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def main() -> NoReturn:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):  # what the analysed program reads or prints must not touch the pipes
        os.dup2(null, descriptor)
    sys.setswitchinterval(0.001)  # or a request waits 5 ms each time its thread needs the interpreter
    Server(requests, replies).serve()
