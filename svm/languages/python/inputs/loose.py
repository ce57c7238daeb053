"""Inputs whose type says little: `Any`, JSON, and a cell of a database's row."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from svm.languages.python.inputs.basic import NONE, Alias, Scalar, Union
from svm.languages.python.values.base import type_of
from svm.languages.python.values.shapes import FACTORIES, Place, Shape
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import BOOL, FLOAT, INT, Value

PICKED: Slot[frozenset[type]] = slot("classes picked for loose inputs", frozenset(), is_memo=True)
"""A `TypeError` on such a path may only show that nobody would give a value of one of them."""


class Loose(Union):
    """A union whose options stay in the given order. Callers seldom give more than one of them."""

    def __init__(self, options: Sequence[Shape], name: str, caveat: str | None = None) -> None:
        super().__init__(options, name, caveat)

    @cached_property
    def options(self) -> list[Shape]:
        return list(self.given)

    def create(self, svm: SVM, place: Place) -> Value:
        value = super().create(svm, place)
        svm.set(PICKED, svm.get(PICKED) | {type_of(value)})
        return value


def json_values(name: str, text: Shape, caveat: str | None = None) -> Loose:
    """Whatever JSON can hold, with texts of that shape."""
    itself = Alias(name)
    containers = FACTORIES[dict](dict, text, itself), FACTORIES[list](list, itself)
    values = itself.target = Loose(
        [Scalar(INT), text, NONE, *containers, Scalar(BOOL), Scalar(FLOAT)], name, caveat
    )
    return values
