"""An object's `__dict__` and what caches on one."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.own_attributes import Attributes, check_not_reserved, write_own
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, methods, model
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

HAS_WARNED: Slot[bool] = slot("a warning was given", False)


@model(globals)
def _globals(svm: SVM) -> ValueOrCall:
    scope = svm.function.meta.globals
    module = python_of(svm).loaded.world.module(scope.get("__name__", ""))
    if getattr(module, "__dict__", None) is not scope:
        svm.hand_over("globals() outside a module is not modelled")
    if svm.get(HAS_WARNED):
        svm.mark("the registry that a warning leaves in `globals()` is not modelled")
    return call(svm, Attributes, (module,))


@interpreted_model(vars)
def _vars(owner: Any, /) -> Any:
    if not hasattr(owner, "__dict__"):
        raise TypeError("vars() argument must have __dict__ attribute")
    return owner.__dict__


@interpreted_model(functools.cached_property.__get__)
def _cached(descriptor: Any, instance: Any, owner: Any = None) -> Any:
    if instance is None:
        return descriptor
    if not hasattr(instance, "__dict__"):
        raise TypeError(
            f"No '__dict__' attribute on {type(instance).__name__!r} instance to cache a property."
        )
    value = descriptor.func(instance)
    write_own(instance, descriptor.attrname, value)
    return value


@model(SimpleNamespace, forced=0)
def _namespace(svm: SVM, /, **fields: Value) -> Value:
    for name in fields:
        check_not_reserved(svm, name)
    return svm.create_object(SimpleNamespace, fields)


@interpreted_model(methods(SimpleNamespace, "__eq__"))
def _same_namespace(left: Any, right: Any, /) -> Any:
    return vars(left) == vars(right) if isinstance(right, SimpleNamespace) else NotImplemented
