"""Measures the debugger from outside, through a pseudo-terminal of 160x50. Linux only.

python tests/benchmarks/screen.py
"""

import fcntl
import os
import re
import select
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

PROGRAM = """
def deep(n: int, a: int, b: int, c: int, d: int, e: int, f: int) -> int:
    for turn in range(5000):
        if n <= turn:
            return turn
    return wide(a, b, c, d, e, f)


def wide(a: int, b: int, c: int, d: int, e: int, f: int) -> int:
    total = step = 0
    for limit in (a, b, c, d, e, f):
        for turn in range(12):
            step += 100  # A key is timed by the State pane, so no two forks in a row may read alike.
            if limit + step <= turn + step:
                break
            total += 1
    return total


def hard(x: int, y: int, z: int) -> bool:
    if x * x * x + y * y * y + z * z * z == 33:
        return True
    return False
"""
CONTROL = re.compile(rb"\x1b\[[0-9;?<>=]*[ -/]*[@-~]")
HEADLINE = r"(fork|returned|open|stopped) at line|» "
UP, DOWN = "\x1b[A", "\x1b[B"


signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # leave no debugger running


class Terminal:
    def __init__(self, folder, function):
        self.fd, other_end = os.openpty()
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 160, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("symdb"), f"program.py::{function}"],
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            cwd=folder,
            env={**os.environ, "TERM": "xterm-256color", "XDG_STATE_HOME": folder},
            start_new_session=True,
        )
        os.close(other_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        os.close(self.fd)

    def wait_for(self, pattern, seconds=60):
        output, deadline = b"", time.perf_counter() + seconds
        while not (found := re.search(pattern, CONTROL.sub(b"", output).decode(errors="replace"))):
            if not select.select([self.fd], [], [], max(0, deadline - time.perf_counter()))[0]:
                raise TimeoutError(pattern)
            output = output[-100_000:] + os.read(self.fd, 1 << 16)
        return found

    def rest(self, seconds):
        deadline = time.perf_counter() + seconds
        while select.select([self.fd], [], [], max(0, deadline - time.perf_counter()))[0]:
            os.read(self.fd, 1 << 16)

    def answer_time(self, key, pattern):
        """Milliseconds from a key to the text that shows its effect."""
        start = time.perf_counter()
        os.write(self.fd, key.encode())
        self.wait_for(pattern)
        return (time.perf_counter() - start) * 1000

    def rows(self):
        return int(self.wait_for(r"\d of ([\d,]+) ")[1].replace(",", ""))

    @property
    def engine(self):
        return Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()[0]

    def engine_kibibytes(self):
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.engine}/status").read_text())[1])


def cpu_milliseconds(pid):
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6
    )


def launch(folder):
    trials = []
    for _ in range(7):
        with Terminal(folder, "deep") as terminal:
            first = terminal.wait_for("Source")
            frame, screen = time.perf_counter() - terminal.started, cpu_milliseconds(terminal.process.pid)
            if not re.search(HEADLINE, first.string):
                terminal.wait_for(HEADLINE)
            trials.append(
                (frame, time.perf_counter() - terminal.started, screen, cpu_milliseconds(terminal.engine))
            )
    frame, program, screen, engine = map(statistics.median, zip(*trials, strict=True))
    print(
        f"launch: first frame {frame:.2f} s, program {program:.2f} s;"
        f" CPU: screen {screen:.0f} ms, engine {engine:.0f} ms"
    )


def keys(folder, function, nodes):
    with Terminal(folder, function) as terminal:
        terminal.wait_for(HEADLINE)
        terminal.rest(1)
        before = terminal.engine_kibibytes()
        os.write(terminal.fd, b"g")
        while (rows := terminal.rows()) < nodes:
            pass
        size = (terminal.engine_kibibytes() - before) * 1.024 / rows
        terminal.answer_time("\x1b[F", HEADLINE)
        times = []
        for key in [UP] * 60 + [DOWN] * 40:
            terminal.rest(0.04)
            times.append(terminal.answer_time(key, HEADLINE))
        pause = terminal.answer_time("g", "Paused")
        processes = terminal.process.pid, terminal.engine
        spent = list(map(cpu_milliseconds, processes))
        for key in [UP] * 50:
            terminal.answer_time(key, HEADLINE)
        screen, engine = (
            (cpu_milliseconds(pid) - old) / 50 for pid, old in zip(processes, spent, strict=True)
        )
        print(
            f"{function}, from {rows:,} nodes, running: key median {statistics.median(times):.0f} ms,"
            f" 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms;"
            f" pause {pause:.0f} ms; {size:.1f} KB a node;"
            f" CPU a key, paused: screen {screen:.0f} ms, engine {engine:.0f} ms"
        )


def pause_in_query(folder):
    times = []
    with Terminal(folder, "hard") as terminal:
        terminal.wait_for(HEADLINE)
        for _ in range(5):
            terminal.answer_time("g", "slow query")
            times.append(terminal.answer_time("g", "Paused"))
    print(f"pause in a hard query: at most {max(times):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(PROGRAM)
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        launch(folder)
        keys(folder, "deep", 10_000)
        keys(folder, "wide", 100_000)
        pause_in_query(folder)
