"""Models of pure callables that leave to the host whatever they do not handle."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import (
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    WrapperDescriptorType,
)
from typing import Any

from svm.languages.python.runtime.calls import call, call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, model
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, Symbolic, fields_of, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import writes_to
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.references import Ref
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
    is_method = type(host) in (MethodDescriptorType, WrapperDescriptorType)

    def modelled(svm: SVM, *args: Value, **kwargs: Value) -> ValueOrCall:
        # `run` is not told whose method was called, as in `date.__add__` of a datetime.
        is_of_a_base = is_method and args and getattr(type_of(args[0]), host.__name__, host) is not host
        if not is_of_a_base and any(isinstance(arg, Term | Symbolic) for arg in (*args, *kwargs.values())):
            result = run(svm, *args, **kwargs)
            if result is not None:
                return result
        return call_on_host(svm, on_host, args, kwargs)

    return modelled


def for_any_value(svm: SVM, host: Any, *args: Value) -> Value:
    """What a pure function gives or raises, where the caller knows that the unknowns make no difference."""
    return host_call(svm, host, *map(View(svm.memory, svm.example).concrete, args))


def source_of(function: Any) -> Any:
    """A copy of a Python function that has no model, so that a model can leave a call to its source."""
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def short_cut(*functions: Any) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Models Python functions by `run`, which gives `None` to have the VM run their source after all."""

    def register(run: Callable[..., Value]) -> Callable[..., Value]:
        for function in functions:
            model(function)(_with_source(source_of(function), run))
        return run

    return register


def _with_source(source: Any, run: Callable[..., Value]) -> Callable[..., Value]:
    def modelled(svm: SVM, *args: Value, **kwargs: Value) -> ValueOrCall:
        result = run(svm, *args) if len(args) == source.__code__.co_argcount and not kwargs else None
        return call(svm, source, args, kwargs) if result is None else result

    return modelled


def stored_slot(svm: SVM, descriptor: Any, owner: Value) -> Value:
    """What a slot holds, for a model of its descriptor that has nothing to add."""
    name = descriptor.__name__
    stored = fields_of(svm.memory, owner) if type(owner) is Ref else writes_to(svm, owner)
    if type(owner) is not Ref and name not in stored:
        return host_call(svm, descriptor.__get__, owner)
    if stored.get(name, MISSING) is MISSING:
        throw(svm, AttributeError, f"{type_name(owner)!r} object has no attribute {name!r}")
    return stored[name]


def model_text(hosts: list[Any], spell: Callable[..., Value] | None = None) -> None:
    """Models methods that print a `Symbolic`. The text is put off, so that a message fixes no value.

    Once it is looked at, `spell(svm, self, *args)` gives it, or gives `None` to leave it to the host.
    """
    for host in hosts:
        model_or_host(host)(partial(_printed, host, spell))


def _printed(host: Any, spell: Any, svm: SVM, self: Value, *args: Value, **kwargs: Value) -> Value:
    if not isinstance(self, Symbolic) or not is_plain((*args, *kwargs.values())):
        return None
    # Whether a format is valid does not depend on the value.
    host_call(svm, host, View(svm.memory, svm.example).concrete(self), *args, **kwargs)
    memory = svm.memory

    def compute(svm: SVM) -> Seq:
        spelled = spell(svm, self, *args) if spell and not kwargs else None
        return text.codes(svm, call_on_host(svm, host, (self, *args), kwargs) if spelled is None else spelled)

    return text.deferred(
        str,
        compute,
        lambda valuation: host(View(memory, valuation.evaluate).concrete(self), *args, **kwargs),
        lambda show: f"str({self.type.__name__}(…))",
    )
