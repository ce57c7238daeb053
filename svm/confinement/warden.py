"""The warden: a small process outside the guard that answers for the processes inside it.

A filter sees only numbers, so it cannot tell the private folder from any other, and a refusal leaves no
trace if the code swallows it. The warden reads the call's arguments, and notes what it refuses. It also
removes the private folder once its owner has gone, however that ended.
"""

from __future__ import annotations

import errno
import fcntl
import gc
import os
import select
import signal
import socket
import struct
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

from svm.confinement.calls import CALLS
from svm.confinement.folder import remove
from svm.confinement.judging import judge
from svm.confinement.seccomp import number_of

_RECEIVE, _RESPOND = 0xC0502100, 0xC0182101
_STOPPED_CALL = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")
_CONTINUE = 1


class Warden:
    """The owner's handle on its warden. The owner's forks may call `watch` too."""

    def __init__(self, folder: str) -> None:
        self.owner = os.getpid()
        self._line, far_end = socket.socketpair()
        for end in (self._line, far_end):
            end.setblocking(True)  # A script may have set a default timeout.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of our threads.
            self.pid = os.fork()
        if self.pid == 0:
            _serve(far_end, folder)
        far_end.close()
        self._unread = b""

    def watch(self, listener: int) -> None:
        """Hand over a filter's listener. From here on, the warden answers for that filter."""
        socket.send_fds(self._line, [b"."], [listener])
        os.close(listener)

    def take_refusals(self) -> list[str]:
        """Each attempt that was refused since the last call. One is noted before it fails."""
        with suppress(OSError):
            while data := self._line.recv(1 << 16, socket.MSG_DONTWAIT):
                self._unread += data
        *lines, self._unread = self._unread.split(b"\n")
        return [line.decode(errors="replace") for line in lines]

    def dismiss(self) -> None:
        """End the warden, and wait until it has removed the folder."""
        if os.getpid() == self.owner:
            with suppress(OSError):
                self._line.shutdown(socket.SHUT_RDWR)
                os.waitpid(self.pid, 0)


def _serve(line: socket.socket, folder: str) -> NoReturn:
    try:
        _detach(keep=line.fileno())
        _answer_until_closed(line, folder)
    finally:
        remove(folder)
        os._exit(0)


def _detach(keep: int) -> None:
    """Whatever ends the owner's group must spare the warden, which has the folder to remove."""
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
        signal.signal(number, signal.SIG_IGN)
    gc.disable()  # The owner's garbage is not ours to finalize.
    sys.settrace(None)
    os.closerange(0, keep)
    os.closerange(keep + 1, os.sysconf("SC_OPEN_MAX"))


def _answer_until_closed(line: socket.socket, folder: str) -> None:
    poller = select.poll()
    poller.register(line, select.POLLIN)
    while True:
        for descriptor, events in poller.poll():
            if descriptor == line.fileno():
                _, listeners, _, _ = socket.recv_fds(line, 1, 1)
                if not listeners:
                    return
                poller.register(listeners[0], select.POLLIN)
            elif events & select.POLLIN:
                with suppress(OSError):  # The caller was killed meanwhile.
                    _answer(descriptor, line, folder)
            else:
                poller.unregister(descriptor)
                os.close(descriptor)


def _answer(listener: int, line: socket.socket, folder: str) -> None:
    stopped = fcntl.ioctl(listener, _RECEIVE, bytes(_STOPPED_CALL.size))
    ticket, thread, _, number, _, _, *arguments = _STOPPED_CALL.unpack(stopped)
    call = next(call for call in CALLS if number_of(call) == number)
    ruling = judge(call, thread, tuple(arguments), folder)
    if ruling.attempt is not None:
        # If the owner has stopped reading, it already has more refusals than it needs.
        with suppress(OSError):
            line.send(f"{ruling.attempt}\n".encode(), socket.MSG_DONTWAIT)
    error, flags = (0, _CONTINUE) if ruling.is_allowed else (-errno.EACCES, 0)
    fcntl.ioctl(listener, _RESPOND, _RESPONSE.pack(ticket, 0, error, flags))
