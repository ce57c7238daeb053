"""Puts a rehearsal in another folder, on another day and under another user, as a test will one day be.

The changes are for good, so they are only for a process that ends after the rehearsal.
"""

from __future__ import annotations

import datetime
import os
import socket
import time
from collections.abc import Callable
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.draws import set_class_method
from svm.languages.python.host.files import locate
from svm.languages.python.host.importer import Loaded, load_module

# Every field of the date and the time changes, and so does the weekday.
_SECONDS_LATER = 402 * 86_400 + 13 * 3_600 + 31 * 60 + 29
_OTHER_NAME = "elsewhere"
_OTHER_ZONE = "XYZ-11:17"


def load_elsewhere(location: str) -> Loaded:
    """Move this process, and import the module there, since its top level may keep what it sees."""
    home, here = locate(location), os.getcwd()
    there = os.path.dirname(os.__file__)
    if named := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, named.split(os.pathsep)))
    _change_user(there)
    _advance_clock()
    os.chdir(there)
    try:
        return load_module(location, home)
    except InputError:  # Its import needs the working folder, so only its calls are moved.
        os.chdir(here)
        return load_module(location, home)
    finally:
        os.chdir(there)


def _change_user(folder: str) -> None:
    os.environ.update(HOME=folder, PWD=folder, TZ=_OTHER_ZONE)
    os.environ.update(dict.fromkeys(("USER", "LOGNAME", "HOSTNAME"), _OTHER_NAME))
    time.tzset()
    system = os.uname()
    vars(os)["uname"] = lambda: os.uname_result((system.sysname, _OTHER_NAME, *system[2:]))
    vars(socket)["gethostname"] = lambda: _OTHER_NAME


class _Function:
    """Like a C function, it does not become a method when a class keeps it."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __call__(self, *args: Any) -> Any:
        return self._call(*args)


def _advance_clock() -> None:
    real = dict(vars(time))

    def now() -> float:
        return float(real["time"]() + _SECONDS_LATER)

    def at(name: str) -> Callable[..., Any]:
        return lambda seconds=None: real[name](now() if seconds is None else seconds)

    later: dict[str, Callable[..., Any]] = {name: at(name) for name in ("localtime", "gmtime", "ctime")}
    later["time"] = now
    later["time_ns"] = lambda: real["time_ns"]() + _SECONDS_LATER * 10**9
    later["asctime"] = lambda fields=None: real["asctime"](fields or later["localtime"]())
    later["strftime"] = lambda form, fields=None: real["strftime"](form, fields or later["localtime"]())
    vars(time).update({name: _Function(call) for name, call in later.items()})
    set_class_method(datetime.date, "today", lambda cls: cls.fromtimestamp(now()))
    set_class_method(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    set_class_method(datetime.datetime, "utcnow", lambda cls: cls.utcfromtimestamp(now()))
