"""Recursion on the heap, for programs nested deeper than Python's stack allows."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

# A recursive function written as a generator: `result = yield other(...)` is its call.
Task: TypeAlias = Generator[Any, Any, T]


def run(task: Task[T]) -> T:
    active: list[Task[Any]] = [task]
    result: Any = None
    while active:
        try:
            active.append(active[-1].send(result))
            result = None
        except StopIteration as finished:
            active.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]
