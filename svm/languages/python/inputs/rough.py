"""A value of a stand-in's that only resembles the real one. A path may pass it by, but not look at it."""

from __future__ import annotations

from typing import Any

from svm.languages.python.runtime.cores import note_beyond
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value


class Rough(Shape):
    def __init__(self, value: Value, what: str) -> None:
        self.name, self._value = what, value

    def create(self, svm: SVM, place: Place) -> Value:
        note_beyond(svm, self.name, is_plausible=True)
        return self._value

    def example(self, view: View, place: Place) -> Any:
        return view.concrete(self._value)

    def identical(self, place: Place, other: Value) -> Value:
        """A test for `None` is a look too."""
        return None
