"""Ranges whose ends or step are symbolic."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from svm.languages.python.models.builtins.sequences import INDEX_SHOWS_ITEM, subscript
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.iteration import steps
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, methods, model
from svm.languages.python.sequences import slices
from svm.languages.python.sequences.ranges import Range, as_range
from svm.languages.python.values.base import DONE, MISSING, as_int, is_a, type_of
from svm.languages.python.values.exceptions import host_call, throw
from svm.machine.svm import SVM
from svm.terms.integers import (
    absolute,
    eq,
    floordiv,
    from_bool,
    ge,
    gt,
    le,
    mod,
    mul,
    neg,
    sub,
)
from svm.terms.logic import and_, not_, or_
from svm.terms.term import Term, Value


def _made(start: Value, stop: Value, step: Value, rising: bool) -> Value:
    return (
        Range(start, stop, step, rising)
        if Term in map(type, (start, stop, step))
        else range(start, stop, step)
    )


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
    source = as_range(value)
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
    source = as_range(value)
    if type(key) is not slice:
        index = subscript(svm, "range", key)
        return source.term(slices.position(svm, index, source.count(svm), "range object index out of range"))
    start, stop, step = slices.ends(svm, key, source.count(svm))
    rising = svm.decide(gt(step, 0)) == source.rising
    return _made(source.term(start), source.term(stop), mul(source.step, step), rising)


@model(methods(range, "__reversed__"))
def _reversed(svm: SVM, value: Value) -> ValueOrCall:
    source = as_range(value)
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


def _as_member(item: Value) -> Value:
    """The number that an item equals, else `None`. A subclass of int may have an `__eq__` of its own."""
    return as_int(item) if type_of(item).__eq__ is int.__eq__ else None


@model(methods(range, "__contains__"), pure=True)
def _contains(svm: SVM, value: Value, item: Value) -> ValueOrCall:
    number = _as_member(item)
    if item is None or type_of(item) in (str, bytes, tuple):
        return False
    return call(svm, _is_among, (value, item)) if number is None else _holds(as_range(value), number)


@interpreted
def _is_among(value: range, item: Any) -> bool:
    return any(number == item for number in value)


@model(methods(range, "count"), pure=True)
def _count(svm: SVM, value: Value, item: Value, /) -> ValueOrCall:
    number = _as_member(item)
    return (
        call(svm, _count_by_running, (value, item))
        if number is None
        else from_bool(_holds(as_range(value), number))
    )


@model(methods(range, "index"), pure=True)
def _index(svm: SVM, value: Value, item: Value, /) -> ValueOrCall:
    source, number = as_range(value), _as_member(item)
    if number is None:
        return call(svm, _index_by_running, (value, item))
    if not svm.decide(_holds(source, number), "check"):
        return call(svm, _not_in_range, (item,))
    return floordiv(sub(number, source.start), source.step)


@interpreted
def _not_in_range(item: Any) -> None:
    if type(item) not in (int, bool):
        raise ValueError("sequence.index(x): x not in sequence")
    raise ValueError(f"{item!r} is not in range" if INDEX_SHOWS_ITEM else "range.index(x): x not in range")


@interpreted
def _count_by_running(value: range, item: Any) -> int:
    return list(value).count(item)


@interpreted
def _index_by_running(value: range, item: Any) -> Any:
    for position, number in enumerate(value):
        if number == item:
            return position
    return _not_in_range(item)


@model(methods(range, "__eq__"), pure=True)
def _equal(svm: SVM, left: Value, right: Value) -> Value:
    if not is_a(right, range):
        return NotImplemented
    ours, theirs = as_range(left), as_range(right)
    count = ours.count(svm)
    alike = and_(eq(ours.start, theirs.start), or_(eq(count, 1), eq(ours.step, theirs.step)))
    return and_(eq(count, theirs.count(svm)), or_(eq(count, 0), alike))


@model(methods(range, "__ne__"), pure=True)
def _unequal(svm: SVM, left: Value, right: Value) -> Value:
    same = _equal(svm, left, right)
    return same if same is NotImplemented else not_(same)
