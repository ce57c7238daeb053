"""Runs a job in a forked, guarded copy of this process, under caps on time and memory."""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import stat
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from svm.confinement import folder, process
from svm.languages.python.host.guard import guard_process

MEMORY_BYTES = 2**30
_FILE_BYTES = 2**28
_WAITING_FACTOR = 3  # The cap is on CPU time; a job that sleeps, or a busy machine, gets this much longer.

Job = Callable[[list[str]], Iterator[Any]]


class ChildStopped(Exception):
    """The job gave no answer. The message completes "the real run ..."."""


class ChildRefused(ChildStopped):
    """The kernel refused the job something, so its answer may come from that alone."""


def in_child(job: Callable[[list[str]], Any], seconds: float) -> Any:
    """Runs the job in a child and gives its JSON answer. The job gets the audit hook's refusals."""
    answers, trouble = _converse(lambda refusals: iter([job(refusals)]), seconds)
    if refusals := process.take_refusals():
        raise ChildRefused(f"tried to {refusals[0]}, which symdb refuses")
    if not answers:
        raise ChildStopped(trouble)
    return answers[0]


def answers_from_child(job: Job, seconds: float) -> tuple[list[Any], bool]:
    """Each JSON answer that a job gave in a child, and whether it got to its end.

    The kernel may have refused it something on the way, so no answer is evidence by itself.
    """
    answers, trouble = _converse(job, seconds)
    return answers, trouble is None


def _converse(job: Job, seconds: float) -> tuple[list[Any], str | None]:
    """The job's answers, and why they stopped early, if they did."""
    if not hasattr(os, "fork"):
        return [], "needs a system with fork, such as Linux, macOS or WSL"
    process.prepare()
    process.take_refusals()
    with folder.restored():
        try:
            data, status = _output_of_child(job, seconds)
        except OSError as error:
            return [], f"could not start: {error.strerror}"
    replies = [json.loads(line) for line in data.split(b"\n")[:-1]]
    answers = [reply["answer"] for reply in replies if "answer" in reply]
    if replies and "end" in replies[-1]:
        return answers, replies[-1]["end"]
    if status in (None, -signal.SIGPROF):
        return answers, f"took more than {seconds:g} s"
    return answers, "tried to write to a file" if status == -signal.SIGXFSZ else "ended its process"


def _output_of_child(job: Job, seconds: float) -> tuple[bytes, int | None]:
    """What the child wrote, and its exit status. That is `None` if the time to wait for it ran out."""
    reader, writer = os.pipe()
    try:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of our threads.
                pid = os.fork()
            if pid == 0:
                _serve(job, seconds, writer)
        finally:
            os.close(writer)
        try:
            data, is_whole = _read(reader, time.monotonic() + seconds * _WAITING_FACTOR)
        finally:
            os.kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    finally:
        os.close(reader)
    return data, status if is_whole else None


def _read(reader: int, deadline: float) -> tuple[bytes, bool]:
    """All that comes before the deadline, and whether the pipe was closed by then."""
    poller = select.poll()
    poller.register(reader, select.POLLIN)
    data = bytearray()
    while poller.poll(max(deadline - time.monotonic(), 0) * 1000):
        chunk = os.read(reader, 1 << 16)
        if not chunk:
            return bytes(data), True
        data += chunk
    return bytes(data), False


def _serve(job: Job, seconds: float, writer: int) -> NoReturn:
    dumps, write, close, leave = json.dumps, os.write, os.close, os._exit  # The job may patch these.

    def send(reply: dict[str, Any]) -> None:
        data = memoryview(f"{dumps(reply)}\n".encode())
        while data:
            data = data[write(writer, data) :]

    try:
        trouble = None
        try:
            gc.freeze()  # The parent's garbage is not ours to finalize.
            sys.settrace(None)
            process.confine()
            _disconnect(keep=writer)
            _set_caps(seconds)
            for answer in job(guard_process()):
                send({"answer": answer})
        except MemoryError:
            trouble = f"needed more than {MEMORY_BYTES >> 20} MiB"
        except BaseException as error:
            trouble = f"could not be observed: {type(error).__name__}: {error}"
        send({"end": trouble})
        close(writer)
    finally:
        leave(0)


def _disconnect(keep: int) -> None:
    """Point inherited pipes, sockets and terminals at the null device, and files that we must not write."""
    signal.set_wakeup_fd(-1)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            if descriptor != keep and not _is_harmless(descriptor):
                os.dup2(null, descriptor)


def _is_harmless(descriptor: int) -> bool:
    import fcntl

    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        return False
    is_read_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
    return is_read_only or folder.holds(os.path.realpath(f"/dev/fd/{descriptor}"))


def _set_caps(seconds: float) -> None:
    import resource

    for number in (signal.SIGPROF, signal.SIGXFSZ, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # The alarm ends the child even if the parent is killed meanwhile.
    signal.alarm(int(seconds * _WAITING_FACTOR) + 2)
    # Where the kernel does not tell one file from another, this at least keeps C code from filling any.
    caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: _FILE_BYTES if process.stops_writes() else 0}
    with suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        caps[resource.RLIMIT_AS] = int(sizes.read().split()[0]) * resource.getpagesize() + MEMORY_BYTES
    for kind, cap in caps.items():
        with suppress(OSError, ValueError):
            resource.setrlimit(kind, (cap, cap))
