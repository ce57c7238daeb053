"""Keeps analysed code from disturbing this process: its streams, settings and time."""

from __future__ import annotations

import functools
import io
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn, TextIO

from svm.languages.python.host.guard import Refused

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGPIPE") if hasattr(signal, name)]


class OutOfTime(BaseException):
    """The time limit has passed. It is not an `Exception`, so that analysed code seldom catches it."""


@functools.cache
def _null_descriptor() -> int:
    return os.open(os.devnull, os.O_RDWR)


def null_stream(mode: str) -> TextIO:
    """A stream that stays usable, since logging handlers keep the one they were made with."""
    stream: TextIO = open(  # type: ignore[assignment]  # noqa: SIM115
        _null_descriptor(), mode, encoding="utf-8", errors="backslashreplace", closefd=False
    )
    return stream


def is_standard_stream(stream: object) -> bool:
    """Whether a stream is a standard one, or what a module took for one while it was imported."""
    is_null = (
        type(stream) is io.TextIOWrapper
        and getattr(stream, "name", None) == _null_descriptor()
        and stream.mode == "w"
    )
    return is_null or any(stream is ours for ours in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__))


def silenced(undo: ExitStack) -> None:
    """Point the standard streams, and the descriptors under them, at the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        with suppress(AttributeError, OSError, ValueError):
            getattr(sys, name).flush()
        for alias in (name, f"__{name}__"):
            undo.callback(setattr, sys, alias, getattr(sys, alias))
            setattr(sys, alias, null_stream(mode))
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            saved = os.dup(descriptor)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, descriptor)
            os.dup2(_null_descriptor(), descriptor)


def settings_kept(undo: ExitStack) -> None:
    """Undo, at the end, what scripts commonly do to the interpreter."""
    for name in ("argv", "dont_write_bytecode", "excepthook"):
        undo.callback(setattr, sys, name, getattr(sys, name))
    sys.argv, sys.dont_write_bytecode = ["prog"], True
    undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
    undo.callback(os.chdir, os.getcwd())
    undo.enter_context(warnings.catch_warnings())
    warnings.simplefilter("ignore")
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if (handler := signal.getsignal(number)) is not None:
                undo.callback(signal.signal, number, handler)


def variables_set(variables: Mapping[str, str], undo: ExitStack) -> None:
    for name, value in variables.items():
        if name in os.environ:
            undo.callback(os.environ.__setitem__, name, os.environ[name])
        else:
            undo.callback(os.environ.pop, name, None)
        os.environ[name] = value


def log_files_discarded(undo: ExitStack) -> None:
    """Sends log files to the null device. Modules often open one on import, which must not stop analysis."""
    handler = getattr(sys.modules.get("logging"), "FileHandler", None)
    if handler is not None:
        undo.callback(setattr, handler, "_open", handler._open)
        handler._open = lambda self: null_stream("w")


def new_folders_skipped(undo: ExitStack) -> None:
    """Has `os.mkdir` pass over a refusal. Modules often make a folder on import, for logs or uploads."""
    make = os.mkdir

    @functools.wraps(make)
    def make_if_allowed(*args: Any, **options: Any) -> None:
        with suppress(Refused):
            make(*args, **options)

    undo.callback(setattr, os, "mkdir", make)
    os.mkdir = make_if_allowed


def databases_in_memory(undo: ExitStack) -> None:
    """Gives an import an empty SQLite database in the place of a file. Any later use of it is refused."""
    sqlite: Any = sys.modules.get("sqlite3")
    if sqlite is None:
        return
    connect = sqlite.connect

    def lock(connection: Any, database: object) -> None:
        with suppress(sqlite.Error):  # The import may have closed it.
            connection.set_authorizer(lambda *action: sys.audit("sqlite3.connect", database))

    @functools.wraps(connect)
    def connect_if_allowed(database: object, *args: Any, **options: Any) -> Any:
        try:
            return connect(database, *args, **options)
        except Refused:
            if sqlite.connect is connect:  # A module has kept this function beyond its import.
                raise
        connection = connect(":memory:", *args, **options)
        undo.callback(lock, connection, database)
        return connection

    undo.callback(setattr, sqlite, "connect", connect)
    sqlite.connect = connect_if_allowed


def _expire(*_: object) -> NoReturn:
    raise OutOfTime


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the block. Only the main thread can be interrupted; elsewhere it runs on."""
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "setitimer"):
        yield
        return
    started = time.monotonic()
    handler = signal.signal(signal.SIGALRM, _expire)
    remaining, interval = signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if remaining:
            signal.setitimer(
                signal.ITIMER_REAL, max(remaining - (time.monotonic() - started), 0.001), interval
            )
