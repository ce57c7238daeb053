"""Warnings, standard output and locks: what programs do on the side, with no bearing on results."""

from __future__ import annotations

import _thread
import io
import sys
import warnings
from types import FunctionType
from typing import Any

from svm.languages.python.host.isolation import is_standard_stream
from svm.languages.python.models.builtins.instance_dicts import HAS_WARNED
from svm.languages.python.models.builtins.operands import machine_int
from svm.languages.python.models.builtins.printing import check_printable
from svm.languages.python.runtime.registry import methods, model
from svm.languages.python.runtime.routines import Closure
from svm.languages.python.strings import text
from svm.languages.python.values.base import SCALARS, fields_of, force, is_a, type_of
from svm.languages.python.values.effects import note_printed
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import lookup, writes_to
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_LOCK, _REENTRANT = _thread.LockType, _thread.RLock
_TIMES_HELD: SlotFamily[Value, int] = SlotFamily("locks", 0)


@model(warnings.warn, forced=0)
def _warn(svm: SVM, message: Value, category: Any = None, stacklevel: Any = 1, source: Any = None) -> None:
    category = force(svm, category)
    is_class = issubclass(type(category), type) and issubclass(category, Warning)
    if not (category is None or is_class or is_a(force(svm, message), Warning)):
        throw(svm, TypeError, f"category must be a Warning subclass, not {type_name(category)!r}")
    if type(machine_int(svm, stacklevel)) is not int:
        svm.mark("a warning's stack level may be too large")
    message = force(svm, message)
    cls = type_of(message) if is_a(message, Warning) else category or UserWarning
    methods = [lookup(svm, cls, name) for name in ("__new__", "__init__", "__str__")]
    if not _has_plain_text(svm, message) or any(
        type(m) in (FunctionType, Closure, staticmethod) for m in methods
    ):
        svm.hand_over("a warning that runs code of the program's is not modelled")
    is_fatal = issubclass(cls, tuple(python_of(svm).loaded.world.fatal_warnings))
    if is_fatal or writes_to(svm, warnings):
        svm.hand_over("a warning that the program may turn into an error, or record, is not modelled")
    svm.set(HAS_WARNED, True)


def _has_plain_text(svm: SVM, message: Value) -> bool:
    """Whether showing a warning surely runs none of the program's code."""
    if not is_a(message, Warning):
        return type_of(message) is str
    args = force(svm, fields_of(svm.memory, message).get("args") if type(message) is Ref else message.args)
    return type(args) is tuple and all(type_of(force(svm, each)) in SCALARS for each in args)


def _check_standard(svm: SVM, stream: Value) -> None:
    if not is_standard_stream(stream):
        svm.hand_over("files are not modelled")


@model(methods(io.TextIOWrapper, "write"))
def _write(svm: SVM, stream: Value, data: Value, /) -> Value:
    _check_standard(svm, stream)
    if not is_a(data, str):
        throw(svm, TypeError, f"write() argument must be str, not {type_name(data)}")
    check_printable(svm, data)
    if stream is sys.stdout:
        note_printed(svm, data)
    return text.length(svm, data)


model(methods(io.TextIOWrapper, "flush"))(_check_standard)
model(_thread.allocate_lock, _LOCK)(lambda svm: svm.create_object(_LOCK))
model(_thread._local)(lambda svm: svm.create_object(_thread._local))
model(_REENTRANT)(lambda svm: svm.create_object(_REENTRANT))


def _times_held(svm: SVM, lock: Value) -> int:
    # Only its `repr` tells whether some thread holds a reentrant lock.
    kind: Any = _LOCK if is_a(lock, _LOCK) else _REENTRANT
    if type(lock) is not Ref and kind.__repr__(lock).startswith("<locked"):
        svm.hand_over("a lock that has been held since the import is not modelled")
    return svm.get(_TIMES_HELD[lock])


@model(methods((_LOCK, _REENTRANT), "acquire", "__enter__"))
def _acquire(svm: SVM, lock: Value, blocking: Value = True, timeout: Value = -1) -> bool:
    held = _times_held(svm, lock)
    has_no_timeout = type(timeout) in (int, float) and timeout == -1
    if blocking is not True or not has_no_timeout or (held and not is_a(lock, _REENTRANT)):
        svm.hand_over("waiting for a lock is not modelled")
    svm.set(_TIMES_HELD[lock], held + 1)
    return True


@model(methods((_LOCK, _REENTRANT), "__exit__"), forced=1)
def _leave(svm: SVM, lock: Value, /, *error: Value) -> None:
    _release(svm, lock)


@model(methods((_LOCK, _REENTRANT), "release"))
def _release(svm: SVM, lock: Value, /) -> None:
    held = _times_held(svm, lock)
    if not held:
        message = "release unlocked lock" if is_a(lock, _LOCK) else "cannot release un-acquired lock"
        throw(svm, RuntimeError, message)
    svm.set(_TIMES_HELD[lock], held - 1)


model(methods(_LOCK, "locked"), methods(_REENTRANT, "_is_owned"))(
    lambda svm, lock: bool(_times_held(svm, lock))
)
