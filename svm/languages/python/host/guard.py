"""The audit hook, which refuses file writes, sockets and new processes.

It cannot see C code, as the kernel's guard (`svm.confinement`) does. But it gives better messages, can be
lifted, and works on every system.
"""

from __future__ import annotations

import atexit
import importlib
import io
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from types import FrameType
from typing import Any

from svm.confinement import folder

_ACTIONS = {
    "write to": ("open", "sqlite3.connect", "dbm.open"),
    "change": (
        "os.chflags",
        "os.chmod",
        "os.chown",
        "os.link",
        "os.mkdir",
        "os.mkfifo",
        "os.mknod",
        "os.remove",
        "os.removexattr",
        "os.rename",
        "os.rmdir",
        "os.setxattr",
        "os.symlink",
        "os.truncate",
        "os.utime",
    ),
    "use the network": (
        "socket.__new__",
        "socket.bind",
        "socket.connect",
        "socket.getaddrinfo",
        "socket.gethostbyaddr",
        "socket.gethostbyname",
        "socket.getnameinfo",
        "socket.sendmsg",
        "socket.sendto",
        "socket.sethostname",
    ),
    "start a process": (
        "os.exec",
        "os.fork",
        "os.forkpty",
        "os.posix_spawn",
        "os.spawn",
        "os.startfile",
        "os.system",
        "pty.spawn",
        "subprocess.Popen",
        "webbrowser.open",
        "_posixsubprocess.fork_exec",
        "_winapi.CreateProcess",
    ),
    "signal a process": (
        "os.kill",
        "os.killpg",
        "signal.pthread_kill",
        "signal.pidfd_send_signal",
        "resource.prlimit",
    ),
    "change the system": (
        "syslog.syslog",
        "time.clock_settime",
        "time.clock_settime_ns",
        "os.setpriority",
        "_posixshmem.shm_open",
        "_posixshmem.shm_unlink",
    ),
    "wait for the keyboard": ("builtins.input", "builtins.breakpoint"),
    "start a thread": (
        "_thread.start_new_thread",
        "_thread.start_joinable_thread",
        "threading._start_new_thread",
    ),
}
"""The audit events that are refused, under the words that a message uses for them."""
_EVENTS = {event: action for action, events in _ACTIONS.items() for event in events}
# Some releases of CPython raise no audit event for these, so they are wrapped in functions that do.
_UNAUDITED = (
    "os.mkfifo",
    "os.mknod",
    "os.setpriority",
    "time.clock_settime",
    "time.clock_settime_ns",
    "_posixsubprocess.fork_exec",
    "_posixshmem.shm_open",
    "_posixshmem.shm_unlink",
    "signal.pidfd_send_signal",
    "_thread.start_new_thread",
    "threading._start_new_thread",
)
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_UNIX_SOCKET = 1
_FILE_ARGUMENTS: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "os.utime": ((0, 3),),
}
"""Where an event has each path that it changes, and the folder's descriptor that the path starts from."""
_FIRST_ARGUMENT = ((0, None),)
_ACTS_ON_LINKS = ("os.remove", "os.rename")
_IN_MEMORY = re.compile(r"|:memory:|file::memory:(\?.*)?|file:.*[?&]mode=memory(&.*)?")


class Refused(PermissionError):
    """The analysed code tried to act on the world. The message completes "it tried to ..."."""


class Analysed:
    """Marks the loader of a module whose code stays guarded whenever it runs, as in `__del__`."""


_by_thread: dict[int, list[str]] = {}
_whole_process: list[str] | None = None
_listeners: list[Callable[[str], None]] = []


def _is_harmless(event: str, args: tuple[Any, ...]) -> bool:
    if event == "open" and (not args[2] & _WRITE_FLAGS or args[0] == os.devnull or type(args[0]) is int):
        return True
    if event == "sqlite3.connect" and isinstance(args[0], str):
        return bool(_IN_MEMORY.fullmatch(args[0])) or _stays_private(event, (args[0].removeprefix("file:"),))
    if _EVENTS[event] in ("write to", "change"):
        return _stays_private(event, args)
    if event == "builtins.input":
        # A stream in memory holds a witness's answer.
        return isinstance(getattr(sys.stdin, "buffer", sys.stdin), io.StringIO | io.BytesIO)
    if event == "socket.__new__":
        return bool(args[1] == _UNIX_SOCKET)  # An asyncio loop wakes itself through a socket pair.
    return _EVENTS[event] == "start a thread" and _whole_process is not None


def _stays_private(event: str, args: tuple[Any, ...]) -> bool:
    """Whether the event changes nothing outside the private folder."""
    for position, start in _FILE_ARGUMENTS.get(event, _FIRST_ARGUMENT):
        try:
            path = _path_of(args[position], None if start is None else args[start])
        except (IndexError, TypeError, ValueError):
            return False
        if event == "os.mkdir" and os.path.isdir(path):
            continue  # It fails as "exists", which is what `makedirs(exist_ok=True)` waits for.
        if event in _ACTS_ON_LINKS:
            parent, name = os.path.split(path)
            path = os.path.normpath(os.path.join(os.path.realpath(parent), name))
        else:
            path = os.path.realpath(path)
        # A file with no name is made by opening its folder.
        if not folder.holds(os.path.join(path, "") if event == "open" else path):
            return False
    return True


def _path_of(file: Any, start: int | None) -> str:
    """The path that an event names by a descriptor, a path, or a path from the descriptor `start`."""
    if type(file) is int:
        return f"/dev/fd/{file}"
    return os.path.join("" if start is None or start < 0 else f"/dev/fd/{start}", os.fsdecode(file))


def is_analysed(frame: FrameType) -> bool:
    """Whether the frame runs code of the user's project."""
    return isinstance(frame.f_globals.get("__loader__"), Analysed)


def _analysed_code_is_running() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None and not is_analysed(frame):
        frame = frame.f_back
    return frame is not None


def _audit(event: str, args: tuple[Any, ...], events: dict[str, str] = _EVENTS) -> None:
    if event not in events or _is_harmless(event, args):
        return
    refusals = _by_thread.get(threading.get_ident(), _whole_process)
    if refusals is None and not _analysed_code_is_running():
        return
    action = events[event]
    attempt = f"{action} {args[0]!r}" if action in ("write to", "change") and args else action
    if refusals is not None:
        refusals.append(f"{attempt} ({event})")
    for listener in _listeners:
        listener(attempt)
    raise Refused(f"{attempt} ({event})")


@cache
def _install() -> None:
    sys.addaudithook(_audit)


def _audited(event: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def audited(*args: Any, **kwargs: Any) -> Any:
        sys.audit(event, *args)
        return function(*args, **kwargs)

    return audited


@cache
def _wrappers() -> list[tuple[Any, str, Any]]:
    register = atexit.register

    def register_unless_analysed(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return function if is_analysed(sys._getframe(1)) else register(function, *args, **kwargs)

    wrappers: list[tuple[Any, str, Any]] = [(atexit, "register", register_unless_analysed)]
    for event in _UNAUDITED:
        module_name, _, name = event.partition(".")
        with suppress(ImportError, AttributeError):
            module = importlib.import_module(module_name)
            wrappers.append((module, name, _audited(event, getattr(module, name))))
    return wrappers


@contextmanager
def guarded() -> Iterator[list[str]]:
    """Guard this thread. The list collects what was refused, even if the code catches the error."""
    _install()
    thread = threading.get_ident()
    if thread in _by_thread:
        yield _by_thread[thread]
        return
    with ExitStack() as undo:
        for module, name, wrapper in _wrappers():
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, wrapper)
        refusals = _by_thread[thread] = [] if _whole_process is None else _whole_process
        undo.callback(_by_thread.pop, thread)
        yield refusals


def tell_refusals_to(listener: Callable[[str], None], undo: ExitStack) -> None:
    """Have the listener called with each attempt, from within the code that makes it."""
    _listeners.append(listener)
    undo.callback(_listeners.remove, listener)


def guard_process() -> list[str]:
    """Guard every thread for good, in a process that exists only to run analysed code."""
    global _whole_process
    _install()
    for module, name, wrapper in _wrappers():
        setattr(module, name, wrapper)
    _by_thread.clear()
    _whole_process = []
    return _whole_process
