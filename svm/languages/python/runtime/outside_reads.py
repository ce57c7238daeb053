"""Marks a path that reads a value from the world outside, which another run could find different."""

from __future__ import annotations

import os
import sys
from types import FunctionType, ModuleType
from typing import Any

from svm.languages.python.host.outside import Source
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM

OUTSIDE_HOLDERS = frozenset({ModuleType, type(os.environ)})
"""The classes of the host objects whose attributes may hold such values."""
_LOCAL_TIME = "the time zone"
_CALLS = {
    "posix.getcwd": "the working folder",
    "_thread.get_ident": "the thread's id",
    "time.mktime": _LOCAL_TIME,
    "datetime.date.fromtimestamp": _LOCAL_TIME,
    "datetime.datetime.fromtimestamp": _LOCAL_TIME,
    "datetime.datetime.timestamp": _LOCAL_TIME,
    "datetime.datetime.astimezone": _LOCAL_TIME,
}
_ATTRIBUTES = {
    ("sys", "argv"): "the command line",
    ("sys", "__stdin__"): "the standard input",
    ("sys", "orig_argv"): "the command line",
    ("tempfile", "tempdir"): "the temporary folder",
    ("time", "timezone"): _LOCAL_TIME,
    ("time", "altzone"): _LOCAL_TIME,
    ("time", "daylight"): _LOCAL_TIME,
    ("time", "tzname"): _LOCAL_TIME,
}


def _mark(svm: SVM, what: str) -> None:
    svm.mark(f"{what} was read, and only its present value was tried")


def note_call(svm: SVM, name: str) -> None:
    """Note that the host runs the function of that name."""
    if name in _CALLS:
        _mark(svm, _CALLS[name])


def note_attribute(svm: SVM, holder: Any, name: str) -> None:
    """Note a read of an attribute that a module or the environment holds itself."""
    if type(holder) is not ModuleType:
        if name == "_data":
            _mark(svm, "the environment")
    elif (holder.__name__, name) in _ATTRIBUTES and sys.modules.get(holder.__name__) is holder:
        _mark(svm, _ATTRIBUTES[holder.__name__, name])
    else:
        note_global(svm, vars(holder), name)


def note_global(svm: SVM, scope: dict[str, Any], name: str) -> bool:
    """Note a read of a global, and give whether its value came from outside."""
    if what := _ATTRIBUTES.get((str(scope.get("__name__")), name)):
        _mark(svm, what)
        return True
    source = python_of(svm).loaded.world.outside.source_of(scope, name)
    if source is not None:
        _note_source(svm, name, source)
    return source is not None


def note_defaults(svm: SVM, function: FunctionType) -> None:
    """Note that a call uses a default, such as `date.today()`, that was worked out on import."""
    if source := python_of(svm).loaded.world.outside.source_of_defaults(function):
        _note_source(svm, f"a default of {function.__name__}", source)


def _note_source(svm: SVM, name: str, source: Source) -> None:
    if source.is_refusal:
        # A real run would start from the same import, and could fail for the refusal's sake alone.
        svm.cut(f"{name} depends on {source.what}", "input")
    svm.mark(f"{name} depends on {source.what}, and only its present value was tried")
