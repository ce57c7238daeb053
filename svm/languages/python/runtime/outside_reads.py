"""Marks a path that reads a value from the world outside, which another run could find different."""

from __future__ import annotations

import os
from types import FunctionType, ModuleType
from typing import Any

from svm.languages.python.host.origins.sources import Source
from svm.languages.python.host.origins.tracing import Origins
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM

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


def _mark(svm: SVM, what: str) -> None:
    svm.mark(f"{what} was read, and only its present value was tried")


def note_call(svm: SVM, name: str) -> None:
    """Note that the host runs the function of that name."""
    if name in _CALLS:
        _mark(svm, _CALLS[name])


def note_subclasses(svm: SVM) -> None:
    _note_source(svm, "the list of subclasses", _origins(svm).of_subclasses())


def note_attribute(svm: SVM, holder: Any, name: str) -> None:
    """Note a read of an attribute that a host object holds itself."""
    if type(holder) is ModuleType:
        note_global(svm, vars(holder), name)
    elif type(holder) is type(os.environ) and name == "_data":
        _mark(svm, "the environment")
    elif name.isupper() and not python_of(svm).loaded.world.is_project_class(type(holder)):
        _note_source(svm, name, _origins(svm).of_setting(name))


def note_global(svm: SVM, scope: dict[str, Any], name: str) -> bool:
    """Note a read of a global, and give whether its value came from outside."""
    source = _origins(svm).of_global(scope, name)
    _note_source(svm, name, source)
    return source is not None


def note_member(svm: SVM, cls: type, name: str) -> None:
    """Note that the class itself is asked for a member, whether or not it has one."""
    origins = _origins(svm)
    source = origins.of_class(cls) if name == "__dict__" else origins.of_member(cls, name)
    is_program_name = name.isidentifier() and not name.startswith("__")
    _note_source(svm, f"{cls.__name__}.{name}" if is_program_name else cls.__name__, source)


def note_defaults(svm: SVM, function: FunctionType) -> None:
    """Note that a call uses a default, such as `date.today()`, that was worked out on import."""
    _note_source(svm, f"a default of {function.__name__}", _origins(svm).of_defaults(function))


def _origins(svm: SVM) -> Origins:
    return python_of(svm).loaded.world.origins


def _note_source(svm: SVM, name: str, source: Source | None) -> None:
    if source is None:
        return
    if source.is_refusal:
        # A real run would start from the same import, and could fail for the refusal's sake alone.
        svm.cut(f"{name} depends on {source.what}", "input")
    svm.mark(source.doubt(name))
