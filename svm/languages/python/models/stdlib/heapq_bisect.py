"""`heapq`, and `bisect` by its pure-Python twin."""

from __future__ import annotations

import bisect
import heapq
from collections.abc import Callable
from types import BuiltinFunctionType, MappingProxyType
from typing import Any

from svm.languages.python.models.builtins.operands import to_machine_int
from svm.languages.python.models.stdlib.pure_python import twin_of
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.protocols import to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, primitive
from svm.languages.python.values.base import fields_of, type_of
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_USED_HERE = ("append", "pop", "__getitem__", "__setitem__", "__len__", "__bool__", "__getattribute__")
_RESIZED = "list changed size during iteration"


@primitive
def _has_overrides(svm: SVM, heap: Value) -> bool:
    """Whether the models would run a subclass's code, where C goes straight to the items."""
    fields = fields_of(svm.memory, heap) if type(heap) is Ref else getattr(heap, "__dict__", {})
    return any(
        name in fields or lookup(svm, type_of(heap), name) is not lookup(svm, list, name)
        for name in _USED_HERE
    )


@interpreted
def _raise_item(heap: Any, top: int, position: int, is_max: bool) -> None:
    """Items are swapped, so that the list holds them all whenever a comparison runs or fails."""
    size = len(heap)
    while position > top:
        parent = (position - 1) // 2
        rises = bool(heap[parent] < heap[position] if is_max else heap[position] < heap[parent])
        if len(heap) != size:
            raise RuntimeError(_RESIZED)
        if not rises:
            return
        heap[parent], heap[position] = heap[position], heap[parent]
        position = parent


@interpreted
def _sink_item(heap: Any, top: int, is_max: bool) -> None:
    """The item goes down to a leaf, and then rises to its place."""
    size, position = len(heap), top
    while (child := 2 * position + 1) < size:
        if child + 1 < size:
            if not (heap[child + 1] < heap[child] if is_max else heap[child] < heap[child + 1]):
                child += 1
            if len(heap) != size:
                raise RuntimeError(_RESIZED)
        heap[child], heap[position] = heap[position], heap[child]
        position = child
    _raise_item(heap, top, position, is_max)


@interpreted
def _push(is_max: bool, heap: Any, item: Any) -> None:
    heap.append(item)
    _raise_item(heap, 0, len(heap) - 1, is_max)


@interpreted
def _replace(is_max: bool, heap: Any, item: Any) -> Any:
    if not heap:
        raise IndexError("index out of range")
    first, heap[0] = heap[0], item
    _sink_item(heap, 0, is_max)
    return first


@interpreted
def _pop(is_max: bool, heap: Any) -> Any:
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    return _replace(is_max, heap, last) if heap else last


@interpreted
def _push_and_pop(is_max: bool, heap: Any, item: Any) -> Any:
    if heap and (item < heap[0] if is_max else heap[0] < item):
        return _replace(is_max, heap, item)
    return item


@interpreted
def _arrange(is_max: bool, heap: Any) -> None:
    for top in reversed(range(len(heap) // 2)):
        _sink_item(heap, top, is_max)


def _on_a_list(name: str, operation: Callable[..., Any]) -> Callable[..., Any]:
    is_max = name.endswith("_max")

    @interpreted
    def checked(heap: Any, /, *args: Any) -> Any:
        if type(heap) is not list:
            if not isinstance(heap, list):
                raise TypeError(f"{name}() argument must be list, not {type(heap).__name__}")
            if _has_overrides(heap):
                give_up("a heap that overrides the methods of list")
        return operation(is_max, heap, *args)

    return checked


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "heappush": _push,
    "heappop": _pop,
    "heapify": _arrange,
    "heapreplace": _replace,
    "heappushpop": _push_and_pop,
}
for _verb, _operation in _OPERATIONS.items():
    for _name in (_verb, f"{_verb}_max", f"_{_verb}_max"):
        if isinstance(_host := getattr(heapq, _name, None), BuiltinFunctionType):
            interpreted_model(_host)(_on_a_list(_name, _operation))


def _within_bounds(twin: Callable[..., Any]) -> Callable[..., Any]:
    @interpreted
    def checked(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
        if isinstance(a, (dict, MappingProxyType)):
            give_up("bisecting a dict")
        lo = to_machine_int(lo)
        # The C code takes -1 for "no bound".
        return twin(a, x, lo, None if hi is None or to_machine_int(hi) == -1 else to_index(hi), key=key)

    return checked


_twin = twin_of("bisect")
for _name in ("bisect_left", "bisect_right", "insort_left", "insort_right"):
    interpreted_model(getattr(bisect, _name))(_within_bounds(_twin[_name]))
