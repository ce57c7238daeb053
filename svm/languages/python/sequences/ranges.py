"""Ranges whose ends or step may be symbolic."""

from __future__ import annotations

from typing import Any

from svm.languages.python.sequences.segments import Show, Source
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.values.base import Symbolic
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import add, floordiv, ge, gt, lt, maximum, mul, neg, sub
from svm.terms.term import INT, Value

_MAX_LISTED = 4096


class Range(Symbolic):
    """A range. The sign of its step is settled on the path."""

    type = range

    def __init__(self, start: Value, stop: Value, step: Value, rising: bool) -> None:
        self.start, self.stop, self.step, self.rising = start, stop, step, rising

    def term(self, index: Value) -> Value:
        return add(self.start, mul(self.step, index))

    def precedes_stop(self, number: Value) -> Value:
        return lt(number, self.stop) if self.rising else gt(number, self.stop)

    def count(self, svm: SVM) -> Value:
        distance, stride = sub(self.stop, self.start), self.step
        if not self.rising:
            distance, stride = neg(distance), neg(stride)
        count = floordiv(add(distance, sub(stride, 1)), stride)
        return count if svm.known(ge(distance, 0)) is True else maximum(count, 0)

    def concrete(self, view: View, cls: Any) -> Any:
        return range(*map(view.evaluate, (self.start, self.stop, self.step)))

    def describe(self, view: View, cls: Any) -> str:
        return self.source_text(view.describe)

    def source_text(self, show: Show) -> str:
        parts = (
            (self.start, self.stop)
            if type(self.step) is int and self.step == 1
            else (self.start, self.stop, self.step)
        )
        return f"range({', '.join(map(show, parts))})"


class _Numbers(Source):
    sort = INT

    def __init__(self, numbers: Range, size: Value) -> None:
        self.numbers = numbers
        self.size = size

    def term(self, index: Value) -> Value:
        return self.numbers.term(index)

    def describe(self, show: Show) -> str:
        return f"list({self.numbers.source_text(show)})"


def as_range(value: Value) -> Range:
    return value if isinstance(value, Range) else Range(value.start, value.stop, value.step, value.step > 0)


def numbers(svm: SVM, value: Value) -> Seq:
    if type(value) is range and not value[_MAX_LISTED:]:
        return Seq.of(value)
    source = as_range(value)
    count = source.count(svm)
    return Seq.view(_Numbers(source, count), count)
