"""`heapq` and `bisect`, by their pure-Python twins."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.stdlib.pure_python import model_by_twin
from svm.languages.python.runtime.registry import interpreted, interpreted_model

_ON_LISTS = ("heappush", "heappop", "heapify", "heapreplace", "heappushpop")


def _on_a_list(name: str, twin: Callable[..., Any]) -> Callable[..., Any]:
    @interpreted
    def checked(heap: Any, /, *args: Any) -> Any:
        if not isinstance(heap, list):
            raise TypeError(f"{name}() argument must be list, not {type(heap).__name__}")
        if name in ("heappop", "heapreplace") and not heap:
            raise IndexError("index out of range")
        return twin(heap, *args)

    return checked


_twin = model_by_twin("heapq", *_ON_LISTS)
for _name in _ON_LISTS:
    interpreted_model(getattr(heapq, _name))(_on_a_list(_name, _twin[_name]))
model_by_twin("bisect")
