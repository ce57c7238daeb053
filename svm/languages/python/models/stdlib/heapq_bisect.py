"""`heapq` and `bisect`, by their pure-Python twins."""

from __future__ import annotations

import bisect
import heapq
from collections.abc import Callable
from types import BuiltinFunctionType
from typing import Any

from svm.languages.python.models.builtins.operands import to_machine_int
from svm.languages.python.models.stdlib.pure_python import model_by_twin, twin_of
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.protocols import to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, primitive
from svm.languages.python.values.base import fields_of, type_of
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_ON_LISTS = tuple(
    name
    for verb in ("heappush", "heappop", "heapify", "heapreplace", "heappushpop")
    for name in (verb, f"{verb}_max", f"_{verb}_max")
    if isinstance(getattr(heapq, name, None), BuiltinFunctionType)
)
_USED_BY_TWIN = ("append", "pop", "__getitem__", "__setitem__", "__len__", "__bool__", "__getattribute__")


@primitive
def _has_overrides(svm: SVM, heap: Value) -> bool:
    """Whether the twin would run a subclass's code, where C goes straight to the items."""
    fields = fields_of(svm.memory, heap) if type(heap) is Ref else getattr(heap, "__dict__", {})
    return any(
        name in fields or lookup(svm, type_of(heap), name) is not lookup(svm, list, name)
        for name in _USED_BY_TWIN
    )


@primitive
def _note_disorder(svm: SVM) -> None:
    """The twin holds one item aside while it compares, where C swaps items."""
    svm.mark("what a heap holds after a comparison has raised is not modelled")


def _on_a_list(name: str, twin: Callable[..., Any]) -> Callable[..., Any]:
    needs_item = name.strip("_").removesuffix("_max") in ("heappop", "heapreplace")

    @interpreted
    def checked(heap: Any, /, *args: Any) -> Any:
        if type(heap) is not list:
            if not isinstance(heap, list):
                raise TypeError(f"{name}() argument must be list, not {type(heap).__name__}")
            if _has_overrides(heap):
                give_up("a heap that overrides the methods of list")
        if needs_item and not heap:
            raise IndexError("index out of range")
        try:
            return twin(heap, *args)
        except BaseException:
            _note_disorder()
            raise

    return checked


_twin = model_by_twin("heapq", *_ON_LISTS)
for _name in _ON_LISTS:
    interpreted_model(getattr(heapq, _name))(_on_a_list(_name, _twin[_name]))


def _within_bounds(twin: Callable[..., Any]) -> Callable[..., Any]:
    @interpreted
    def checked(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
        if isinstance(a, dict):
            give_up("bisecting a dict")
        lo = to_machine_int(lo)
        # The C code takes -1 for "no bound".
        return twin(a, x, lo, None if hi is None or to_machine_int(hi) == -1 else to_index(hi), key=key)

    return checked


_twin = twin_of("bisect")
for _name in ("bisect_left", "bisect_right", "insort_left", "insort_right"):
    interpreted_model(getattr(bisect, _name))(_within_bounds(_twin[_name]))
