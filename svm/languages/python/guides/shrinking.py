"""Makes an input as short and plain as it can be."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any

from svm.languages.python.guides.parts import exact_shape, parts_of
from svm.languages.python.inputs.basic import NONE, Scalar, Union
from svm.languages.python.inputs.defaults import declared_shape
from svm.languages.python.inputs.objects import Constructed
from svm.languages.python.inputs.sequences import TextShape
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Shape

_MOST_RUNS, _MOST_RUNS_TO_SHORTEN = 1_000, 24
_PLAINEST = "a01 "


def shrunk(
    shapes: Sequence[Shape],
    values: list[Any],
    defaults: Mapping[int, Any],
    will_do: Callable[[list[Any]], bool],
    only_shorter: bool = False,
) -> list[Any]:
    """Takes the first plainer candidate that will do, for as long as there is one. No value beats a default.

    With `only_shorter`, it makes a few attempts to drop items, and leaves the others as they are.
    """
    kept = set()
    for at, default in defaults.items():
        candidate = [*values[:at], default, *values[at + 1 :]]
        if values[at] is default or will_do(candidate):
            values = candidate
            kept.add(at)
    candidates = _with_one_plainer(shapes, values, only_shorter, kept)
    for _ in range(_MOST_RUNS_TO_SHORTEN if only_shorter else _MOST_RUNS):
        if (plainer := next(candidates, None)) is None:
            break
        if will_do(plainer):
            values, candidates = plainer, _with_one_plainer(shapes, plainer, only_shorter, kept)
    return values


def _with_one_plainer(
    shapes: Sequence[Shape], values: list[Any], only_shorter: bool, kept: Container[int] = ()
) -> Iterator[list[Any]]:
    for at, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        for plainer in () if at in kept else _plainer(shape, value, only_shorter):
            yield [*values[:at], plainer, *values[at + 1 :]]


def _with_more_defaults(shape: Constructed, value: Instance) -> Iterator[Instance]:
    for member in shape.members:
        if member.name in value.kwargs and member.default is not MISSING:
            yield Instance(
                value.cls,
                value.args,
                {name: part for name, part in value.kwargs.items() if name != member.name},
            )


def _plainer(shape: Shape, value: Any, only_shorter: bool) -> Iterator[Any]:
    declared, exact = declared_shape(shape).resolved(), exact_shape(shape, value)
    if value is not None and isinstance(declared, Union) and NONE in declared.given:
        yield None
    if exact is None:
        return
    if isinstance(exact, Constructed) and isinstance(value, Instance):
        yield from _with_more_defaults(exact, value)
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
