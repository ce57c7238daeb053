"""`contextvars`: each path has one context, which starts as the import left it."""

from __future__ import annotations

from contextvars import ContextVar, Token
from types import CoroutineType
from typing import Any

from svm.languages.python.runtime.registry import methods, model
from svm.languages.python.values.base import MISSING, fields_of, set_fields
from svm.languages.python.values.exceptions import throw
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_SET: SlotFamily[Any, tuple[Value] | None] = SlotFamily("context variables", None)
"""What a path has set a variable to, alone in a tuple."""


def _own_value(svm: SVM, variable: Any) -> Value:
    if type(variable) is not ContextVar:
        svm.hand_over("this context variable is not modelled")
    return (svm.get(_SET[variable]) or (variable.get(MISSING),))[0]


@model(methods(ContextVar, "get"), forced=1)
def _get(svm: SVM, variable: Any, default: Value = MISSING, /) -> Value:
    value = _own_value(svm, variable)
    if value is not MISSING:
        return value
    if default is not MISSING:
        return default
    if variable.get(MISSING) is not MISSING:
        svm.hand_over("a context variable that lost its value is not modelled")
    try:
        return variable.get()
    except LookupError:
        throw(svm, LookupError, variable)


@model(methods(ContextVar, "set"), forced=1)
def _set(svm: SVM, variable: Any, value: Value, /) -> Value:
    if any(getattr(frame.function.meta, "makes", None) is CoroutineType for frame in svm.frame().stack()):
        svm.mark("tasks were taken to share their context variables")
    token = svm.create_object(Token, {"<variable": variable, "<before": (_own_value(svm, variable),)})
    svm.set(_SET[variable], (value,))
    return token


@model(methods(ContextVar, "reset"))
def _reset(svm: SVM, variable: Any, token: Value, /) -> None:
    fields = fields_of(svm.memory, token) if type(token) is Ref and token.type is Token else {}
    if fields.get("<variable") is not variable:
        svm.hand_over("resetting a context variable with such a token is not modelled")
    svm.set(_SET[variable], fields["<before"])
    set_fields(svm, token, {})
