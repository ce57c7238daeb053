"""One `symdb check` in a child process, as the screen sees it."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from svm.starting import module_command

Event: TypeAlias = dict[str, Any]
"""A line of `check --format jsonl`. The last is always `exit`, whose `reason` says why the process ended."""


class CheckRun:
    """Starts the check, which keeps its states and temporary files in `folder`."""

    def __init__(self, arguments: Sequence[str], folder: str) -> None:
        check = ["check", "--format=jsonl", "--jobs=1", f"--save={folder}", *arguments]
        self.process = subprocess.Popen(
            [*module_command("tui.cli.background"), folder, *check],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "TMPDIR": folder},
            # In a session of its own, Linux would give it a full share of the processor, however nice it is.
            process_group=0,
        )
        self._events: deque[Event] = deque()
        threading.Thread(target=self._read, daemon=True).start()

    def events(self) -> Iterator[Event]:
        """What has come since the last call. This never waits."""
        while self._events:
            yield self._events.popleft()

    def kill(self) -> None:
        """End the process. Its worker ends with it, by its own lifeline."""
        self.process.kill()

    def _read(self) -> None:
        assert self.process.stdout is not None
        complaint = ""
        with self.process:
            for line in self.process.stdout:
                if line.startswith(b'{"event"') and line.endswith(b"}\n"):
                    self._events.append(json.loads(line))
                elif line.startswith(b"symdb: ") and not line.startswith(b"symdb: see `"):
                    complaint = line.decode(errors="replace").removeprefix("symdb: ").strip()
            status = self.process.wait()  # The standard input has to stay open until then.
        if status < 0:
            complaint = f"its process died ({signal.strsignal(-status)})"
        self._events.append({"event": "exit", "reason": complaint or f"it exited with status {status}"})
