"""The part of `asyncio` that needs no event loop."""

from __future__ import annotations

import asyncio
from types import CoroutineType
from typing import Any

from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    model,
    primitive,
)
from svm.languages.python.target.harness import run_coroutine
from svm.languages.python.values.base import type_of
from svm.machine.svm import SVM
from svm.terms.term import Value


@primitive
def _note_driver(svm: SVM) -> None:
    """The model never suspends, which shows only to code that drives a coroutine in the place of a loop."""
    for frame in svm.frame().stack():
        if frame.function.name == run_coroutine.__name__ and frame.function.hidden:
            return
        if not frame.function.hidden and getattr(frame.function.meta, "makes", None) is None:
            svm.mark("asyncio.sleep outside an event loop is not modelled")
            return


@interpreted_model(asyncio.sleep)
async def _sleep(delay: Any, result: Any = None) -> Any:
    _note_driver()
    if not delay <= 0:
        0.0 + delay  # The loop adds it to its clock, which fails for a Decimal or a huge int.
    return result


@primitive
def _note_order(svm: SVM) -> None:
    svm.mark("asyncio.gather ran its tasks one after the other, once it was awaited")


@interpreted_model(asyncio.gather)
def _gather(*awaitables: Any, return_exceptions: bool = False) -> Any:
    _note_order()  # The real one checks and schedules its arguments even if nobody awaits it.
    return _gathered(awaitables, return_exceptions)


@interpreted
async def _gathered(awaitables: Any, return_exceptions: bool) -> list[Any]:
    results = []
    for awaitable in awaitables:
        try:
            results.append(await awaitable)
        except Exception as error:
            if not return_exceptions:
                raise
            results.append(error)
    return results


@model(asyncio.run)
def _run(svm: SVM, main: Value) -> ValueOrCall:
    is_running = any(
        getattr(frame.function.meta, "makes", None) is CoroutineType for frame in svm.frame().stack()
    )
    if is_running or type_of(main) is not CoroutineType:
        svm.hand_over("this use of asyncio.run is not modelled")
    return call(svm, run_coroutine, (main,))
