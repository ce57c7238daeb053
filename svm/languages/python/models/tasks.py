"""The part of `asyncio` that needs no event loop."""

from __future__ import annotations

import asyncio
from typing import Any

from svm.languages.python.registry import prelude, primitive
from svm.machine.svm import SVM


@prelude(asyncio.sleep)
async def _sleep(delay: Any, result: Any = None) -> Any:
    delay <= 0  # noqa: B015 (a delay that is no number fails here)
    return result


@primitive
def _note_order(svm: SVM) -> None:
    svm.mark("asyncio.gather ran its tasks one after the other")


@prelude(asyncio.gather)
async def _gather(*awaitables: Any, return_exceptions: bool = False) -> list[Any]:
    if len(awaitables) > 1:
        _note_order()
    results = []
    for awaitable in awaitables:
        try:
            results.append(await awaitable)
        except Exception as error:
            if not return_exceptions:
                raise
            results.append(error)
    return results
