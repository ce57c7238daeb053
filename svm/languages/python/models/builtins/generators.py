"""The methods of generators, coroutines and asynchronous generators."""

from __future__ import annotations

import sys
from types import AsyncGeneratorType, GeneratorType, TracebackType
from typing import Any

from svm.languages.python.runtime import generators
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.delegation import Relay, Step
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    lazy_primitive,
    methods,
    model,
    primitive,
)
from svm.languages.python.values.base import DONE, is_a, type_of
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_CLOSE_RETURNS = sys.version_info >= (3, 13)


def _own(svm: SVM, generator: Value) -> Ref:
    if type(generator) is not Ref:
        svm.hand_over("a generator that was started on import is not modelled")
    return generator


@model(methods(generators.KINDS, "__iter__"), methods(AsyncGeneratorType, "__aiter__"))
def _itself(svm: SVM, generator: Value) -> Value:
    return generator


@model(methods(generators.KINDS, "__await__"))
def _awaiting(svm: SVM, coroutine: Value) -> ValueOrCall:
    return call(svm, Relay, (coroutine,))


@model(methods(generators.KINDS, "__next__"))
def _next(svm: SVM, generator: Value, /) -> ValueOrCall:
    return generators.resume(svm, _own(svm, generator))


@model(methods(generators.KINDS, "send"), forced=1)
def _send(svm: SVM, generator: Value, value: Value, /) -> ValueOrCall:
    return generators.resume(svm, _own(svm, generator), value)


@interpreted_model(methods(generators.KINDS, "throw"))
def _throw(generator: Any, error: Any, value: Any = None, traceback: Any = None, /) -> Any:
    if traceback is not None and type(traceback) is not TracebackType:
        raise TypeError("throw() third argument must be a traceback object")
    _leave_unless_under_way(generator)
    return _throw_into(generator, _instance(error, value))


@primitive
def _leave_unless_under_way(svm: SVM, generator: Value) -> None:
    if type_of(generator) is not GeneratorType and svm.load(_own(svm, generator)).pc == 0:
        svm.hand_over("throwing into asynchronous code that has not started, or has ended, is not modelled")


@interpreted
def _instance(error: Any, value: Any) -> Any:
    if not isinstance(error, type):
        if value is not None:
            raise TypeError("instance exception may not have a separate value")
        return error
    if isinstance(value, tuple):
        return error(*value)
    return value if isinstance(value, error) else error() if value is None else error(value)


@primitive
def _throw_into(svm: SVM, generator: Value, error: Value) -> ValueOrCall:
    if not is_a(error, BaseException):
        throw(svm, TypeError, "exceptions must be classes or instances deriving from BaseException")
    return generators.resume(svm, _own(svm, generator), thrown=error)


@interpreted_model(methods(generators.KINDS, "close"))
def _close(generator: Any, /) -> Any:
    try:
        _throw_into(generator, GeneratorExit())
    except GeneratorExit:
        return None
    except StopIteration as stop:
        return stop.value if _CLOSE_RETURNS else None
    raise RuntimeError("generator ignored GeneratorExit")


@lazy_primitive
def _resume(svm: SVM, generator: Value, sent: Value, thrown: Value) -> ValueOrCall:
    return generators.resume(svm, _own(svm, generator), sent, thrown, quiet=True)


@interpreted_model(methods(AsyncGeneratorType, "__anext__"))
def _next_step(generator: Any, /) -> Any:
    return _send_step(generator, None)


@interpreted_model(methods(AsyncGeneratorType, "asend"))
def _send_step(generator: Any, value: Any, /) -> Any:
    return Step(_send_async(generator, value, None))


@interpreted
async def _send_async(generator: Any, value: Any, thrown: Any) -> Any:
    item = _resume(generator, value, thrown)
    if item is DONE:
        raise StopAsyncIteration
    return item


@interpreted_model(methods(AsyncGeneratorType, "athrow"))
def _throw_step(generator: Any, error: Any, value: Any = None, traceback: Any = None, /) -> Any:
    return Step(_throw_async(generator, _instance(error, value)))


@interpreted
async def _throw_async(generator: Any, error: Any) -> Any:
    _leave_unless_under_way(generator)
    return await _send_async(generator, None, error)


@interpreted_model(methods(AsyncGeneratorType, "aclose"))
def _close_step(generator: Any, /) -> Any:
    return Step(_close_async(generator))


@interpreted
async def _close_async(generator: Any) -> None:
    try:
        await _send_async(generator, None, GeneratorExit())
    except (GeneratorExit, StopAsyncIteration):
        return
    raise RuntimeError("async generator ignored GeneratorExit")
