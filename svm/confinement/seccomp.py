"""The seccomp filter: it stops each call of `CALLS`, and has the warden decide or else refuses it."""

from __future__ import annotations

import errno
import functools
import os
import struct
import sys
from typing import NamedTuple

from svm.confinement.calls import CALLS, Call, Kind
from svm.confinement.kernel import address_of, system_call


class _Architecture(NamedTuple):
    audit_number: int
    seccomp_call: int


_ARCHITECTURES = {"x86_64": _Architecture(0xC000003E, 317), "aarch64": _Architecture(0xC00000B7, 277)}
_SET_FILTER = 1
_EVERY_THREAD = 1 << 0
_WITH_LISTENER = 1 << 3 | 1 << 4  # The second bit lets a filter on every thread have one.
_ALLOW, _ASK_WARDEN, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000

# Classic BPF: the instructions that the filter uses, and where a call's parts lie for it to load.
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_X32_CALLS = 0x40000000

# With no warden to tell one file or process from another, Landlock does. It cannot for the other kinds.
_LEFT_TO_LANDLOCK = (Kind.WRITE, Kind.RELINK, Kind.SIGNAL)


def is_supported() -> bool:
    return sys.platform == "linux" and sys.maxsize > 2**32 and os.uname().machine in _ARCHITECTURES


def number_of(call: Call) -> int | None:
    return call.x86_64 if os.uname().machine == "x86_64" else call.aarch64


def install_asking() -> int:
    """Filter this process, and all that it starts, for good. Gives a descriptor for a warden to watch."""
    return _install(_program(asks=True), _WITH_LISTENER)


def install_refusing() -> None:
    """Filter for good where no warden can listen, as when a container has taken the one listener."""
    _install(_program(asks=False), 0)


def _install(program: bytes, flags: int) -> int:
    header = struct.pack("HP", len(program) // 8, address_of(program))
    return system_call(
        _ARCHITECTURES[os.uname().machine].seccomp_call, _SET_FILTER, _EVERY_THREAD | flags, header
    )


@functools.cache
def _program(asks: bool) -> bytes:
    absent = _FAIL | errno.ENOSYS
    steps = [
        # Another architecture's calls have other numbers, so none of them is let through.
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, _ARCHITECTURES[os.uname().machine].audit_number, skip_if_true=1),
        _step(_RETURN, absent),
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _X32_CALLS, skip_if_false=1),
        _step(_RETURN, absent),
    ]
    for call in CALLS:
        if call.kind is Kind.UNREADABLE:
            steps += _rule(call, absent)
        elif asks:
            steps += _rule(call, _ASK_WARDEN)
        elif call.kind not in _LEFT_TO_LANDLOCK:
            steps += _rule(call, _FAIL | errno.EACCES)
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def _rule(call: Call, action: int) -> list[bytes]:
    """Steps that take the action on this call. They expect its number to be loaded, and leave it so."""
    number, test = number_of(call), call.when
    if number is None:
        return []
    body = [_step(_RETURN, action)]
    if test is not None:
        body = [
            _step(_LOAD, _ARGUMENTS + 8 * test.position),
            _step(_AND, test.mask),
            _step(_IF_EQUAL, test.value, skip_if_true=int(test.differs), skip_if_false=int(not test.differs)),
            *body,
            _step(_LOAD, _NUMBER),
        ]
    return [_step(_IF_EQUAL, number, skip_if_false=len(body)), *body]


def _step(code: int, operand: int, *, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, operand)
