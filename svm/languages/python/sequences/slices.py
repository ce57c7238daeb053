"""Python's rules for indices and slices, over symbolic lengths."""

from __future__ import annotations

from typing import NamedTuple

from svm.languages.python.sequences.seq import Seq
from svm.languages.python.values.base import as_int, force, type_of
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms.integers import add, eq, floordiv, ge, gt, le, lt, maximum, neg, sub
from svm.terms.logic import and_, ite
from svm.terms.term import Term, Value


class Stretch(NamedTuple):
    start: Value
    length: Value
    step: int


def position(svm: SVM, index: Value, length: Value, message: str) -> Value:
    """An index counted from the start, or an IndexError."""
    if type(index) is int and type(length) is int:
        if not -length <= index < length:
            throw(svm, IndexError, message)
        return index + length if index < 0 else index
    negative = svm.known(lt(index, 0))
    below, above = negative is True or lt(index, length), negative is False or ge(index, neg(length))
    if not svm.decide(and_(above, below), "check"):
        throw(svm, IndexError, message)
    return ite(negative, add(index, length), index)


def bound(svm: SVM, value: Value) -> Value:
    """One part of a slice, as an integer or `None`."""
    value = force(svm, value)
    number = as_int(value)
    if number is None and value is not None:
        refuse_index_method(svm, value)
        throw(svm, TypeError, "slice indices must be integers or None or have an __index__ method")
    return number


def refuse_index_method(svm: SVM, value: Value) -> None:
    if hasattr(type_of(value), "__index__"):
        svm.hand_over("an index that has its own __index__ is not modelled")


def clamped(svm: SVM, index: Value, length: Value, backward: bool = False) -> Value:
    """A slice's end, counted from the start and kept within the sequence."""
    if svm.decide(lt(index, 0)):
        index = add(index, length)
        first = -1 if backward else 0
        return index if svm.decide(ge(index, 0)) else first
    last = sub(length, int(backward))
    return index if svm.decide(le(index, last)) else last


def ends(svm: SVM, key: slice, length: Value) -> tuple[Value, Value, Value]:
    """What `key.indices(length)` gives."""
    step, start, stop = (bound(svm, part) for part in (key.step, key.start, key.stop))
    step = 1 if step is None else step
    if svm.decide(eq(step, 0), "check"):
        throw(svm, ValueError, "slice step cannot be zero")
    backward = svm.decide(lt(step, 0))
    first, last = (sub(length, 1), -1) if backward else (0, length)
    start = first if start is None else clamped(svm, start, length, backward)
    return start, last if stop is None else clamped(svm, stop, length, backward), step


def resolve(svm: SVM, key: slice, length: Value) -> Stretch:
    start, stop, step = ends(svm, key, length)
    backward, is_open = svm.decide(lt(step, 0)), key.start is None or key.stop is None
    distance = sub(start, stop) if backward else sub(stop, start)
    if not is_open and not svm.decide(ge(distance, 0)):
        distance = 0
    if type(step) is Term:
        if svm.decide(gt(neg(step) if backward else step, maximum(distance, 1))):
            return Stretch(start, ite(gt(distance, 0), 1, 0), 2)  # All such steps take one item at most.
        step = svm.pin(step)
    return Stretch(start, floordiv(add(distance, abs(step) - 1), abs(step)), step)


def take(svm: SVM, seq: Seq, key: slice) -> Seq:
    if key.start is None and key.stop is None and type(key.step) is int and key.step == -1:
        return seq.reversed()
    return seq.part(svm, *resolve(svm, key, seq.length))


def splice(svm: SVM, seq: Seq, start: Value, removed: Value, added: Seq) -> Seq:
    return seq.part(svm, 0, start).concat(added).concat(seq.drop(svm, add(start, removed)))
