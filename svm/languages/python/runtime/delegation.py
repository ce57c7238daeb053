"""`yield from` and `await`: what each accepts, and how it drives that."""

from __future__ import annotations

from types import CoroutineType, GeneratorType
from typing import Any

from svm.languages.python.runtime import generators
from svm.languages.python.runtime.iteration import iterator
from svm.languages.python.runtime.protocols import has_special, special
from svm.languages.python.runtime.registry import interpreted, lazy_primitive, primitive
from svm.languages.python.values.base import DONE, type_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_iterator = lazy_primitive(iterator)


@primitive
def _can_be_sent_to(svm: SVM, value: Value) -> bool:
    return type_of(value) in generators.KINDS and not generators.is_stand_in(svm, value)


@primitive
def _is_coroutine(svm: SVM, value: Value) -> bool:
    """A generator counts if `types.coroutine` has marked its function."""
    if type(value) is Ref and value.type is GeneratorType:
        state: generators.Suspended = svm.load(value)
        return bool(state.function.meta.is_awaitable)
    return type_of(value) is CoroutineType


@primitive
def _leave_if_started(svm: SVM, coroutine: Value) -> None:
    if type(coroutine) is Ref and coroutine.type is CoroutineType and svm.load(coroutine).pc > 0:
        svm.hand_over("awaiting a coroutine that something else has started is not modelled")


@interpreted
def delegate_of(iterable: Any, may_await: bool) -> Any:
    return iterable if may_await and _can_be_sent_to(iterable) else _iterator(iterable)


@interpreted
def awaited(value: Any) -> Any:
    if _is_coroutine(value):
        _leave_if_started(value)
        return value
    if not has_special(value, "__await__"):
        raise TypeError(f"object {type(value).__name__} can't be used in 'await' expression")
    steps = special(value, "__await__")
    if _is_coroutine(steps):
        raise TypeError("__await__() returned a coroutine")
    if not has_special(steps, "__next__"):
        raise TypeError(f"__await__() returned non-iterator of type {type(steps).__name__!r}")
    return steps


@interpreted
def advance(delegate: Any, sent: Any, thrown: Any) -> tuple[bool, Any]:
    """Whether the delegate is done, and what it returned or yielded."""
    if isinstance(thrown, GeneratorExit):
        if hasattr(delegate, "close"):
            delegate.close()
        raise thrown
    if thrown is not None and not hasattr(delegate, "throw"):
        raise thrown
    try:
        if thrown is not None:
            return False, delegate.throw(thrown)
        return False, delegate.send(sent) if sent is not None or _can_be_sent_to(delegate) else next(delegate)
    except StopIteration as stop:
        return True, stop.value


@interpreted
async def next_async(source: Any) -> Any:
    try:
        return await special(source, "__anext__")
    except StopAsyncIteration:
        return DONE


@interpreted
class Relay:
    """What a coroutine's `__await__` gives."""

    __slots__ = ("close", "send", "throw")

    def __init__(self, coroutine: Any) -> None:
        self.send, self.throw, self.close = coroutine.send, coroutine.throw, coroutine.close

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return self.send(None)


@interpreted
class Step(Relay):
    """What the methods of an asynchronous generator give. Unlike a coroutine, it is also an iterator."""

    __slots__ = ()

    def __await__(self) -> Any:
        return self
