"""An engine's process, as the client sees it."""

from __future__ import annotations

import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from svm.batch import framing
from svm.confinement import folder as private
from svm.debugger.command_types import Invocation
from svm.errors import InputError
from svm.files import Write
from svm.starting import module_command
from tui.backend.protocol import Checkpoint, Request, Restart, Update, Written


class Child:
    """Starts the process, and writes its files, since it is confined.

    `receive` gets each of its answers, and then `None` once it has ended.
    """

    def __init__(self, receive: Callable[[Child, Update | Restart | None], None], max_memory: int) -> None:
        self._private_folder = private.new_name()
        held, self._lifeline = os.pipe()
        arguments = (held, self._private_folder, max_memory)
        self.process = subprocess.Popen(
            [*module_command("tui.backend"), *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("SYMDB_DEBUG") else subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=[held],
        )
        os.close(held)
        self.pending: dict[int, Request] = {}
        self.reopening: Invocation | None = None
        """The command that brings its session back in another process."""
        self._outbox: queue.SimpleQueue[Request | Written | None] = queue.SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(receive,), daemon=True).start()

    def send(self, request: Request) -> None:
        self.pending[request.number] = request
        self._outbox.put(request)

    def kill(self) -> None:
        """End the process, and the real runs that it started."""
        if self.process.returncode is None:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.kill()

    def wait(self) -> None:
        """Wait for the process to end, and remove its private folder."""
        self.process.wait()
        private.remove(self._private_folder)

    def _write(self) -> None:
        assert self.process.stdin is not None
        with suppress(OSError), self.process.stdin as pipe:
            while (message := self._outbox.get()) is not None:
                framing.send(pipe.fileno(), message)

    def _read(self, receive: Callable[[Child, Update | Restart | None], None]) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as pipe:
            replies = framing.Reader[Update | Restart | Checkpoint | Write](pipe.fileno())
            while True:
                try:
                    message = replies.receive()
                except (EOFError, OSError):
                    break
                if isinstance(message, Write):
                    self._outbox.put(_written(message))
                elif isinstance(message, Checkpoint):
                    self.reopening = message.reopening
                else:
                    receive(self, message)
        self.wait()
        os.close(self._lifeline)
        self._outbox.put(None)
        receive(self, None)


def _written(write: Write) -> Written:
    try:
        write.perform()
    except InputError as error:
        return Written(error)
    return Written(None)
