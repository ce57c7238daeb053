"""System calls that Python's library has no function for."""

from __future__ import annotations

import ctypes
import functools
import os
import signal

_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38
_PR_SET_PTRACER = 0x59616D61


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def system_call(number: int, *arguments: int | bytes | None) -> int:
    """The call's result. Bytes are passed by address, and a failure raises `OSError`."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments)]
    result: int = _libc().syscall(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def address_of(data: bytes) -> int:
    """Where the bytes lie, for as long as the caller holds them."""
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def give_up_new_privileges() -> None:
    """A process that is not root must do this before it may restrict itself."""
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def let_memory_be_read_by(pid: int) -> None:
    """Many distributions let only a process's ancestors read its memory, unless it names someone else."""
    _prctl(_PR_SET_PTRACER, pid)


def die_with_parent() -> None:
    """Have Linux kill this process when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    # A failure needs no report: the option is then absent, or the call that needed it fails in turn.
    _libc().prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
