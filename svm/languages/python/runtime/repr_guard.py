"""Keeps `repr` of a container that holds itself from going on for ever."""

from __future__ import annotations

from typing import Any

from svm.languages.python.runtime.registry import interpreted, primitive
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

_OPEN: Slot[tuple[Value, ...]] = slot("objects being printed", ())


@primitive
def _enter(svm: SVM, value: Value) -> bool:
    printing = svm.get(_OPEN)
    svm.set(_OPEN, (*printing, value))
    return value in printing


@primitive
def _leave(svm: SVM) -> None:
    svm.set(_OPEN, svm.get(_OPEN)[:-1])


@interpreted
class Printing:
    """A context whose `__enter__` says whether the value is already being printed."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __enter__(self) -> Any:
        return _enter(self.value)

    def __exit__(self, *_: object) -> None:
        _leave()
