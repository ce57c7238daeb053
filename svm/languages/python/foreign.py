"""Calls to code that the VM can neither model nor read.

A function known to be pure is really called, on the values of the path's model. Any other call hands
the path over to the concrete runner.
"""

from __future__ import annotations

import enum
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from svm.languages.python import text
from svm.languages.python.calls import call
from svm.languages.python.exceptions import host_call
from svm.languages.python.namespaces import writes_to
from svm.languages.python.purity import VALUE_MODULES, is_affordable, is_pure, name_of
from svm.languages.python.registry import model
from svm.languages.python.values import SCALARS, Symbolic, force, is_plain
from svm.languages.python.views import View
from svm.machine.svm import SVM
from svm.terms.term import BOOL, INT, Term, Value

_EXHAUSTED_UP_TO = 300
_TRIES = 3


def call_foreign(svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    name = name_of(function)
    if not is_pure(function):
        svm.hand_over(f"{name} is not modelled")
    return call_on_host(svm, function, args, kwargs)


def call_on_host(svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    """Call a function that changes nothing, not even its arguments."""
    name = name_of(function)
    given = host_values(svm, [*args, *kwargs.values()], f"{name} was run on one value of its arguments")
    if given is None:
        svm.hand_over(f"{name} is not modelled for these arguments")
    if not is_affordable(function, given):
        svm.cut(f"{name} would take too long on these arguments", "limit")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = host_call(
            svm, function, *given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True))
        )
    if isinstance(result, Iterator):  # stepping a host iterator would change it for every path
        return call(svm, iter, (host_call(svm, tuple, result),))
    return result


def model_or_host(*hosts: Any) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Models pure callables by `run` where an argument is symbolic. `None` leaves a call to the host."""

    def register(run: Callable[..., Value]) -> Callable[..., Value]:
        for host in [one for target in hosts for one in (target if type(target) is list else [target])]:
            model(host)(_with_fallback(host, run))
        return run

    return register


def _with_fallback(host: Any, run: Callable[..., Value]) -> Callable[..., Value]:
    on_host = host.__get__ if type(host) in (GetSetDescriptorType, MemberDescriptorType) else host

    def modelled(svm: SVM, *args: Value, **kwargs: Value) -> Value:
        if any(isinstance(arg, Term | Symbolic) for arg in (*args, *kwargs.values())):
            result = run(svm, *args, **kwargs)
            if result is not None:
                return result
        return call_on_host(svm, on_host, args, kwargs)

    return modelled


def model_text(hosts: list[Any]) -> None:
    """Models methods that print a `Symbolic`. The text is put off, so that a message fixes no value."""
    for host in hosts:
        model_or_host(host)(partial(_printed, host))


def _printed(host: Any, svm: SVM, self: Value, *args: Value) -> Value:
    if not isinstance(self, Symbolic) or not is_plain(args):
        return None
    # Whether a format is valid does not depend on the value.
    host_call(svm, host, View(svm.memory, svm.example).concrete(self), *args)
    memory = svm.memory
    return text.deferred(
        str,
        lambda svm: text.codes(svm, call_on_host(svm, host, (self, *args), {})),
        lambda valuation: host(View(memory, valuation.evaluate).concrete(self), *args),
        lambda show: f"str({self.type.__name__}(…))",
    )


def host_values(svm: SVM, values: Sequence[Value], reason: str) -> list[Any] | None:
    """Host copies, or nothing if using one could run the program's code. Unknowns get fixed values."""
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
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind in SCALARS or kind is bytearray or id(value) in seen:
            continue
        seen.add(id(value))
        module = kind.__module__.partition(".")[0]
        if isinstance(value, tuple | list | set | frozenset | dict) and module in (
            "builtins",
            "collections",
            "time",
        ):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif kind is slice:
            pending += (value.start, value.stop, value.step)
        elif isinstance(value, type):
            if value.__module__ != "builtins" and value.__module__ not in VALUE_MODULES:
                return False
        elif writes_to(svm, value) or not (module in VALUE_MODULES or _is_plain_member(value)):
            return False
    return True


def _is_plain_member(value: Any) -> bool:
    """An enum member whose class adds no special method."""
    own = [cls for cls in type(value).__mro__ if cls.__module__ not in ("enum", "builtins")]
    added = (method for cls in own for name, method in vars(cls).items() if name.startswith("__"))
    return isinstance(value, enum.Enum) and all(
        getattr(method, "__module__", "enum") == "enum" for method in added
    )
