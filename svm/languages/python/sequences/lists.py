"""Lists and tuples as sequences. A list's heap content is a `Seq`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from svm.languages.python.sequences.seq import Seq
from svm.languages.python.values.base import Symbolic
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value


class LongTuple(Symbolic):
    """A tuple whose length is symbolic, or whose items are still to be made."""

    __slots__ = ("seq", "type")

    def __init__(self, seq: Seq, cls: type = tuple) -> None:
        self.seq = seq
        self.type = cls

    def concrete(self, view: View, cls: type) -> Any:
        return self.seq.concrete(view, cls)

    def describe(self, view: View, cls: type) -> str:
        return self.seq.describe(view, cls)

    def children(self, view: View) -> list[tuple[str, Value]]:
        return self.seq.children(view)


def content(svm: SVM, value: Value) -> Seq:
    """The items of a forced list, tuple or bytearray."""
    if type(value) is Ref:
        seq: Seq = svm.load(value)
        return seq
    return value.seq if type(value) is LongTuple else Seq.of(tuple.__iter__(value))


def tuple_of(seq: Seq) -> Value:
    items = seq.at_hand()
    return LongTuple(seq) if items is None else tuple(items)


def new_list(svm: SVM, items: Iterable[Value]) -> Ref:
    return svm.allocate(list, Seq.of(items))


def fixed_items(svm: SVM, value: Value) -> list[Value]:
    """The items of a forced list or tuple. A symbolic length forks on each of its values."""
    return content(svm, value).items(svm)
