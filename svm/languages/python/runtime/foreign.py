"""Runs pure host functions for real, on the values that the path's model gives their arguments."""

from __future__ import annotations

import enum
import math
import warnings
from collections.abc import Sequence
from datetime import datetime, time
from types import BuiltinFunctionType, ModuleType
from typing import Any

from svm.languages.python.host.purity import VALUE_MODULES, is_affordable, is_pure, name_of
from svm.languages.python.runtime.outside_reads import note_call
from svm.languages.python.values.base import SCALARS, force
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.host_attributes import writes_to
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import BOOL, INT, Term, Value

_EXHAUSTED_UP_TO = 300
_TRIES = 3
_CONTAINER_MODULES = ("builtins", "collections", "time")


def run_on_host(svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> Any:
    """What a pure function returns on host copies of its arguments."""
    name = name_of(function)
    note_call(svm, name)
    given = host_values(svm, [*args, *kwargs.values()], f"{name} was run on one value of its arguments")
    if given is None:
        svm.hand_over(f"{name} is not modelled for these arguments")
    if name.startswith("_struct.") and any(type(each) is float and math.isnan(each) for each in given):
        svm.mark("the bits of a nan were observed")
    if not is_affordable(function, given):
        svm.cut(f"{name} would take too long on these arguments", "limit")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return host_call(
            svm, function, *given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True))
        )


def host_values(svm: SVM, values: Sequence[Value], reason: str) -> list[Any] | None:
    """Host copies, or `None` if using one could run the program's code. Unknowns get fixed values."""
    values = [sample(svm, force(svm, value), reason) for value in values]
    trial = View(svm.memory, svm.example)
    if not all(_is_inert(svm, trial.concrete(value)) for value in values) or trial.lossy:
        return None
    view = View(svm.memory, lambda value: svm.settle(value, reason))
    return [view.concrete(value) for value in values]


def sample(svm: SVM, value: Value, reason: str) -> Value:
    """A number for a term: each in turn if they are few, else a few of them on paths that are marked."""
    if type(value) is not Term:
        return value
    lo, hi = svm.bounds(value) if value.sort is INT else (None, None)
    if value.sort is BOOL or (lo is not None and hi is not None and hi - lo < _EXHAUSTED_UP_TO):
        return svm.pin(value)
    choice, refused = svm.trail, 0
    while choice is not None and choice.pinned is not None and not choice.side:
        choice, refused = choice.parent, refused + 1
    return svm.pin(value) if refused < _TRIES and not svm.marks else svm.settle(value, reason)


def _is_inert(svm: SVM, value: Any) -> bool:
    """Whether the host can use a value, and all that it holds, without running the program's code."""
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind in SCALARS or kind is bytearray or id(value) in seen:
            continue
        seen.add(id(value))
        module = kind.__module__.partition(".")[0]
        if isinstance(value, tuple | list | set | frozenset | dict) and module in _CONTAINER_MODULES:
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif kind is slice:
            pending += (value.start, value.stop, value.step)
        elif kind in (datetime, time):
            # The zones of libraries such as pytz only work out offsets.
            if python_of(svm).loaded.world.is_project_class(type(value.tzinfo)):
                return False
        elif kind is BuiltinFunctionType and type(value.__self__) is ModuleType and is_pure(value):
            continue
        elif isinstance(value, type):
            if value.__module__ != "builtins" and value.__module__ not in VALUE_MODULES:
                return False
        elif writes_to(svm, value) or not (module in VALUE_MODULES or _is_plain_member(value)):
            return False
    return True


def _is_plain_member(value: Any) -> bool:
    """Whether the value is an enum member whose class adds no special method."""
    own = [cls for cls in type(value).__mro__ if cls.__module__ not in ("enum", "builtins")]
    added = (method for cls in own for name, method in vars(cls).items() if name.startswith("__"))
    return isinstance(value, enum.Enum) and all(
        getattr(method, "__module__", "enum") == "enum" for method in added
    )
