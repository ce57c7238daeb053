"""Runs the command line as users do: in this process, in a new one, or on a terminal."""

import contextlib
import fcntl
import io
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "samples"
SYMDB = [sys.executable, "-m", "tui"]
PATIENCE = 90
_ESCAPE = re.compile(r"\x1b\[[\d;?<>=$]*[a-zA-Z]")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def verdicts(self):
        return {result["function"]: result["verdict"] for result in self.json["results"]}


def symdb(*arguments):
    from tui.cli.main import run

    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run(list(map(str, arguments)))
    return Ran(status, out.getvalue(), err.getvalue())


def symdb_process(*arguments, **settings):
    done = subprocess.run(
        [*SYMDB, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE, **settings
    )
    return Ran(done.returncode, done.stdout, done.stderr)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def branches(count, ending="assert s >= 0;"):
    """An OOX program with 2**count paths. Each branch makes an array, so that none is merged."""
    parameters = ", ".join(f"int a{i}" for i in range(count))
    body = "".join(f"if (a{i} > 0) {{ s := s + {2**i}; int[] t{i} := new int[1]; }};\n" for i in range(count))
    return f"class Main {{ static void main({parameters}) {{\nint s := 0;\n{body}{ending} }} }}"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


class Terminal(contextlib.AbstractContextManager):
    """A command on a terminal of its own."""

    def __init__(self, command, **settings):
        self._ours, self._theirs = pty.openpty()
        fcntl.ioctl(self._theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        settings["env"] = {**settings.get("env", os.environ), "TERM": "xterm-256color"}
        # A session leader takes the first terminal that it opens as its own, which is how Ctrl-C reaches it.
        adopt = ["sh", "-c", f'exec "$@" <>{os.ttyname(self._theirs)}', "sh", *map(str, command)]
        self.process = subprocess.Popen(
            adopt, stdout=self._theirs, stderr=self._theirs, start_new_session=True, **settings
        )
        self._shown, self._typed_at, self._deadline = b"", 0, time.monotonic() + PATIENCE

    def __exit__(self, *error):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)

    @property
    def shown(self):
        return self._shown.decode(errors="replace")

    def read(self):
        """Take in what is new. Gives whether more may come."""
        assert time.monotonic() < self._deadline, self.shown[-3000:]
        has_ended = self.process.poll() is not None
        if select.select([self._ours], [], [], 0 if has_ended else 0.05)[0]:
            self._shown += os.read(self._ours, 1 << 16)
            return True
        return not has_ended

    def press(self, keys):
        self._typed_at = len(self._shown)
        os.write(self._ours, keys.encode())

    def wait_for(self, *texts):
        """Until each text has been drawn since the last key, in any colours."""
        while True:
            drawn = _ESCAPE.sub("", self._shown[self._typed_at :].decode(errors="replace"))
            missing = [text for text in texts if text not in drawn]
            if not missing:
                return
            assert self.read(), f"it ended without {missing}:\n{drawn[-3000:]}"

    def status(self):
        while self.read():
            pass
        return self.process.returncode


def on_terminal(command, until, then, **settings):
    """Run on a terminal of its own; once the pattern `until` is shown, type `then`."""
    with Terminal(command, **settings) as terminal:
        typed_at = 0.0
        while terminal.read():
            if re.search(until, terminal.shown) and time.monotonic() > typed_at + 5:
                typed_at = time.monotonic()
                terminal.press(then)
        return terminal.status(), terminal.shown
