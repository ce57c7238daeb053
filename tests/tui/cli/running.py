"""Runs the command line as users do: in this process, in a new one, or on a terminal."""

import contextlib
import fcntl
import io
import json
import os
import pty
import re
import select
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


def on_terminal(command, until, then, **settings):
    """Run on a terminal of its own; once the pattern `until` is shown, type `then`."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    settings["env"] = {**settings.get("env", os.environ), "TERM": "xterm-256color"}
    # A session leader takes the first terminal that it opens as its own, which is how Ctrl-C reaches it.
    adopt = ["sh", "-c", f'exec "$@" <>{os.ttyname(theirs)}', "sh", *map(str, command)]
    process = subprocess.Popen(adopt, stdout=theirs, stderr=theirs, start_new_session=True, **settings)
    shown, typed_at, deadline = b"", 0.0, time.monotonic() + PATIENCE
    try:
        while True:
            ended = process.poll() is not None
            if select.select([ours], [], [], 0 if ended else 0.05)[0]:
                shown += os.read(ours, 1 << 16)
            elif ended:
                return process.returncode, shown.decode(errors="replace")
            if re.search(until.encode(), shown) and time.monotonic() > typed_at + 5:
                typed_at = time.monotonic()
                os.write(ours, then.encode())
            assert time.monotonic() < deadline, shown.decode(errors="replace")[-3000:]
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
