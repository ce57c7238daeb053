"""Ranges whose ends or step are symbolic."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from svm.languages.python import protocols, slices
from svm.languages.python.calls import call
from svm.languages.python.exceptions import host_call, throw
from svm.languages.python.models.sequences import subscript
from svm.languages.python.registry import methods, model, steps
from svm.languages.python.segments import Show, Source
from svm.languages.python.seq import Seq
from svm.languages.python.values import DONE, MISSING, Symbolic, as_int, is_a
from svm.machine.svm import SVM
from svm.terms.integers import (
    absolute,
    add,
    eq,
    floordiv,
    from_bool,
    ge,
    gt,
    le,
    lt,
    maximum,
    mod,
    mul,
    neg,
    sub,
)
from svm.terms.logic import and_, not_, or_
from svm.terms.term import INT, Term, Value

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

    def concrete(self, view: Any, cls: Any) -> Any:
        return range(*map(view.evaluate, (self.start, self.stop, self.step)))

    def describe(self, view: Any, cls: Any) -> str:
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


def _symbolic(value: Value) -> Range:
    return value if isinstance(value, Range) else Range(value.start, value.stop, value.step, value.step > 0)


def _made(start: Value, stop: Value, step: Value, rising: bool) -> Value:
    return (
        Range(start, stop, step, rising)
        if Term in map(type, (start, stop, step))
        else range(start, stop, step)
    )


def numbers(svm: SVM, value: Value) -> Seq:
    if type(value) is range and not value[_MAX_LISTED:]:
        return Seq.of(value)
    source = _symbolic(value)
    count = source.count(svm)
    return Seq.view(_Numbers(source, count), count)


@model(range, pure=True)
def _range(svm: SVM, first: Value, stop: Value = MISSING, step: Value = 1, /) -> Value:
    given = (0, first, 1) if stop is MISSING else (first, stop, step)
    start, stop, step = (svm.known(protocols.index(svm, part)) for part in given)
    if svm.decide(eq(step, 0), "check"):
        throw(svm, ValueError, "range() arg 3 must not be zero")
    return _made(start, stop, step, svm.decide(gt(step, 0)))


@steps(range)
def _step(svm: SVM, value: Value, position: Value) -> Value:
    if type(value) is range and type(position) is int:
        number = value.start + position * value.step
        return number if (number < value.stop if value.step > 0 else number > value.stop) else DONE
    source = _symbolic(value)
    number = source.term(position)
    return number if svm.decide(source.precedes_stop(number)) else DONE


@model(methods(range, "__len__"), pure=True)
def _length(svm: SVM, value: Range) -> Value:
    count = value.count(svm)
    if not svm.decide(le(count, sys.maxsize), "check"):
        host_call(svm, len, range(sys.maxsize + 1))
    return count


@model(methods(range, "__bool__"), pure=True)
def _truth(svm: SVM, value: Range) -> Value:
    return value.precedes_stop(value.start)


def _part(name: str, svm: SVM, value: Value) -> Value:
    return getattr(value, name)


for _name in ("start", "stop", "step"):
    model(methods(range, _name))(partial(_part, _name))


@model(methods(range, "__getitem__"), pure=True)
def _get_item(svm: SVM, value: Value, key: Value) -> Value:
    source = _symbolic(value)
    if type(key) is not slice:
        index = subscript(svm, "range", key)
        return source.term(slices.position(svm, index, source.count(svm), "range object index out of range"))
    start, stop, step = slices.ends(svm, key, source.count(svm))
    rising = svm.decide(gt(step, 0)) == source.rising
    return _made(source.term(start), source.term(stop), mul(source.step, step), rising)


@model(methods(range, "__reversed__"))
def _reversed(svm: SVM, value: Value) -> Value:
    source = _symbolic(value)
    is_unit = type(source.step) is int and abs(source.step) == 1
    last = sub(source.stop, source.step) if is_unit else source.term(sub(source.count(svm), 1))
    return call(
        svm, iter, (_made(last, sub(source.start, source.step), neg(source.step), not source.rising),)
    )


def _holds(source: Range, number: Value) -> Value:
    begun = ge(number, source.start) if source.rising else le(number, source.start)
    return and_(
        begun, source.precedes_stop(number), eq(mod(sub(number, source.start), absolute(source.step)), 0)
    )


@model(methods(range, "__contains__"), pure=True)
def _contains(svm: SVM, value: Value, item: Value) -> Value:
    number = as_int(item)
    if number is None and (item is None or is_a(item, (str, bytes, tuple))):
        return False
    return call(svm, _is_among, (value, item)) if number is None else _holds(_symbolic(value), number)


def _is_among(value: range, item: Any) -> bool:
    return any(number == item for number in value)


@model(methods(range, "count"), pure=True)
def _count(svm: SVM, value: Value, item: Value, /) -> Value:
    number = as_int(item)
    return (
        call(svm, _listed, ("count", value, item))
        if number is None
        else from_bool(_holds(_symbolic(value), number))
    )


@model(methods(range, "index"), pure=True)
def _index(svm: SVM, value: Value, item: Value, /) -> Value:
    source, number = _symbolic(value), as_int(item)
    if number is None:
        return call(svm, _listed, ("index", value, item))
    if not svm.decide(_holds(source, number), "check"):
        return call(svm, _not_in_range, (item,))
    return floordiv(sub(number, source.start), source.step)


def _not_in_range(item: Any) -> None:
    raise ValueError(f"{item!r} is not in range")


def _listed(method: str, value: range, item: Any) -> Any:
    return getattr(list(value), method)(item)


@model(methods(range, "__eq__"), pure=True)
def _equal(svm: SVM, left: Value, right: Value) -> Value:
    if not is_a(right, range):
        return NotImplemented
    ours, theirs = _symbolic(left), _symbolic(right)
    count = ours.count(svm)
    alike = and_(eq(ours.start, theirs.start), or_(eq(count, 1), eq(ours.step, theirs.step)))
    return and_(eq(count, theirs.count(svm)), or_(eq(count, 0), alike))


@model(methods(range, "__ne__"), pure=True)
def _unequal(svm: SVM, left: Value, right: Value) -> Value:
    same = _equal(svm, left, right)
    return same if same is NotImplemented else not_(same)
