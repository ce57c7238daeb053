"""Makes an input as short and plain as it can be."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from svm.languages.python.guides.parts import exact_shape, parts_of
from svm.languages.python.inputs.basic import NONE, Scalar, Union
from svm.languages.python.inputs.defaults import declared_shape
from svm.languages.python.inputs.sequences import TextShape
from svm.languages.python.values.shapes import Shape

_MOST_RUNS, _MOST_RUNS_TO_SHORTEN = 1_000, 24
_PLAINEST = "a01 "


def shrunk(
    shapes: Sequence[Shape],
    values: list[Any],
    will_do: Callable[[list[Any]], bool],
    only_shorter: bool = False,
) -> list[Any]:
    """Takes the first plainer candidate that will do, for as long as there is one.

    With `only_shorter`, it makes a few attempts to drop items, and leaves the others as they are.
    """
    candidates = _with_one_plainer(shapes, values, only_shorter)
    for _ in range(_MOST_RUNS_TO_SHORTEN if only_shorter else _MOST_RUNS):
        candidate = next(candidates, None)
        if candidate is None:
            break
        if will_do(candidate):
            values, candidates = candidate, _with_one_plainer(shapes, candidate, only_shorter)
    return values


def _with_one_plainer(shapes: Sequence[Shape], values: list[Any], only_shorter: bool) -> Iterator[list[Any]]:
    for at, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        for plainer in _plainer(shape, value, only_shorter):
            yield [*values[:at], plainer, *values[at + 1 :]]


def _plainer(shape: Shape, value: Any, only_shorter: bool) -> Iterator[Any]:
    declared, exact = declared_shape(shape).resolved(), exact_shape(shape, value)
    if value is not None and isinstance(declared, Union) and NONE in declared.given:
        yield None
    if exact is None:
        return
    if type(exact) is TextShape and type(value) is exact.classes[0]:
        yield from _shorter(value)
        yield from () if only_shorter else _with_plainer_characters(value)
    elif type(exact) is Scalar and type(value) is exact.classes[0]:
        yield from () if only_shorter else _plainer_numbers(value)
    elif (parts := parts_of(exact, value)) is not None:
        yield from map(parts.rebuilt, _shorter(parts.values) if parts.item else ())
        yield from map(parts.rebuilt, _with_one_plainer(parts.shapes, parts.values, only_shorter))


def _shorter(items: Any) -> Iterator[Any]:
    """Without one stretch, the longest first."""
    length = len(items)
    while length:
        for start in range(0, len(items) - length + 1, 1 if length <= 2 else length):
            yield items[:start] + items[start + length :]
        length = length // 2 if length > 3 else length - 1


def _with_plainer_characters(text: Any) -> Iterator[Any]:
    plainest = _PLAINEST if type(text) is str else _PLAINEST.encode()
    for at in range(len(text)):
        rank = plainest.find(text[at])
        for better in range(len(plainest) if rank < 0 else rank):
            yield text[:at] + plainest[better : better + 1] + text[at + 1 :]


def _plainer_numbers(number: Any) -> Iterator[Any]:
    if type(number) is bool:
        yield from [False] if number else []
        return
    if type(number) is float:
        rounded = [float(f"{number:.{digits}g}") for digits in (1, 2, 4, 8)] if math.isfinite(number) else []
        ranked = list(dict.fromkeys(map(repr, (0.0, 1.0, -1.0, *rounded, number))))
        yield from map(float, ranked[: ranked.index(repr(number))])
        return
    yield from (small for small in (0, 1, -1) if abs(small) < abs(number))
    if number < 0:
        yield -number
    step = abs(number) // 2
    while step:
        yield number - step if number > 0 else number + step
        step //= 2
