"""Models of pure callables that leave to the host whatever they do not handle."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, model
from svm.languages.python.strings import text
from svm.languages.python.values.base import Symbolic, is_plain
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Term, Value


def model_or_host(*hosts: Any) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Models pure callables by `run` where an argument is symbolic. `None` leaves a call to the host."""

    def register(run: Callable[..., Value]) -> Callable[..., Value]:
        for host in [one for target in hosts for one in (target if type(target) is list else [target])]:
            model(host)(_with_fallback(host, run))
        return run

    return register


def _with_fallback(host: Any, run: Callable[..., Value]) -> Callable[..., Value]:
    on_host = host.__get__ if type(host) in (GetSetDescriptorType, MemberDescriptorType) else host

    def modelled(svm: SVM, *args: Value, **kwargs: Value) -> ValueOrCall:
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
