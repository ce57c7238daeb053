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
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from svm.confinement import folder, process
from svm.languages.python.host.guard import guard_process

MEMORY_BYTES = 2**30
_FILE_BYTES = 2**28
_WAITING_FACTOR = 3  # The cap is on CPU time; a job that sleeps, or a busy machine, gets this much longer.


class ChildStopped(Exception):
    """The job gave no answer. The message completes "the real run ..."."""


class ChildRefused(ChildStopped):
    """The kernel refused the job something, so its answer may come from that alone."""


def in_child(job: Callable[[list[str]], Any], seconds: float) -> Any:
    """Runs the job in a child and gives its JSON answer. The job gets the audit hook's refusals."""
    if not hasattr(os, "fork"):
        raise ChildStopped("needs a system with fork, such as Linux, macOS or WSL")
    process.prepare()
    process.take_refusals()
    with folder.restored():
        try:
            answer = _answer_of(job, seconds)
        except ChildStopped:
            _raise_if_refused()
            raise
        _raise_if_refused()
    return answer


def _raise_if_refused() -> None:
    if refusals := process.take_refusals():
        raise ChildRefused(f"tried to {refusals[0]}, which symdb refuses")


def _answer_of(job: Callable[[list[str]], Any], seconds: float) -> Any:
    reader, writer = os.pipe()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of our threads.
            pid = os.fork()
    except OSError as error:
        os.close(reader)
        os.close(writer)
        raise ChildStopped(f"could not start: {error.strerror}") from None
    if pid == 0:
        _serve(job, seconds, writer)
    os.close(writer)
    try:
        answer = _read_line(reader, time.monotonic() + seconds * _WAITING_FACTOR)
    finally:
        os.close(reader)
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if answer is None or status == -signal.SIGPROF:
        raise ChildStopped(f"took more than {seconds:g} s")
    if not answer.endswith(b"\n"):
        raise ChildStopped("tried to write to a file" if status == -signal.SIGXFSZ else "ended its process")
    reply = json.loads(answer)
    if "error" in reply:
        raise ChildStopped(reply["error"])
    return reply["answer"]


def _read_line(reader: int, deadline: float) -> bytes | None:
    poller = select.poll()
    poller.register(reader, select.POLLIN)
    chunks: list[bytes] = []
    while poller.poll(max(deadline - time.monotonic(), 0) * 1000):
        chunks.append(os.read(reader, 1 << 16))
        if chunks[-1][-1:] in (b"", b"\n"):
            return b"".join(chunks)
    return None


def _serve(job: Callable[[list[str]], Any], seconds: float, writer: int) -> NoReturn:
    dumps, write, leave = json.dumps, os.write, os._exit  # The job may patch these.
    try:
        try:
            gc.freeze()  # The parent's garbage is not ours to finalize.
            sys.settrace(None)
            process.confine()
            _disconnect(keep=writer)
            _set_caps(seconds)
            reply = dumps({"answer": job(guard_process())})
        except MemoryError:
            reply = dumps({"error": f"needed more than {MEMORY_BYTES >> 20} MiB"})
        except BaseException as error:
            reply = dumps({"error": f"could not be observed: {type(error).__name__}: {error}"})
        data = memoryview(f"{reply}\n".encode())
        while data:
            data = data[write(writer, data) :]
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
