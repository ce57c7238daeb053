"""`list.sort`. Short lists of integers are sorted by terms, with no fork."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, primitive
from svm.languages.python.sequences.segments import scalar_sort
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, ite
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Value

_MAX_NETWORK = 12
_MERGES_FROM = 64  # CPython sorts shorter lists by insertion alone.
_FALLS_THROUGH_TIES = sys.version_info >= (3, 13)
_BEING_SORTED = Seq((), 0)


@primitive
def _taken(svm: SVM, target: Ref) -> Value:
    """The items in a new list. The list looks empty while it is sorted, as in CPython."""
    items = svm.load(target).items(svm)
    svm.store(target, _BEING_SORTED)
    return svm.allocate(list, Seq.of(items))


@primitive
def _put_back(svm: SVM, target: Ref, items: Ref) -> bool:
    untouched = svm.load(target) is _BEING_SORTED
    if not untouched and not svm.load(target).segments:
        svm.hand_over("a list that is changed and emptied again during its sort is not modelled")
    svm.store(target, svm.load(items))
    return untouched


@primitive
def _sorted_at_once(svm: SVM, keys: Ref, items: Ref) -> bool:
    ranks, values = svm.load(keys).items(svm), svm.load(items).items(svm)
    if all(map(is_plain, ranks)):
        # A sort that fails leaves the list partly sorted, which only the long way shows.
        with suppress(TypeError):
            order = sorted(range(len(ranks)), key=ranks.__getitem__)
            svm.store(items, Seq.of(values[index] for index in order))
            return True
    if len(ranks) >= _MERGES_FROM and any(scalar_sort(rank) is not INT for rank in ranks):
        svm.mark(f"a sort of {_MERGES_FROM} or more keys may compare them in another order than CPython")
    if len(ranks) > _MAX_NETWORK or any(scalar_sort(value) is not INT for value in (*ranks, *values)):
        return False
    for end in range(1, len(ranks)):
        for high in range(end, 0, -1):
            swapped = svm.known(integers.lt(ranks[high], ranks[high - 1]))
            if swapped is False:
                break
            for column in (ranks, values):
                first, second = column[high - 1 : high + 1]
                column[high - 1 : high + 1] = ite(swapped, second, first), ite(swapped, first, second)
    svm.store(items, Seq.of(values))
    return True


@primitive
def _as_flag(svm: SVM, value: Value) -> Value:
    """Before 3.12, `reverse` must fit a C int. From then on, only its truth counts."""
    if sys.version_info >= (3, 12) or scalar_sort(value) is BOOL:
        return value
    number = protocols.index(svm, value)
    if not svm.decide(and_(integers.ge(number, -(2**31)), integers.lt(number, 2**31)), "check"):
        throw(svm, OverflowError, "Python int too large to convert to C int")
    return number


@interpreted_model(methods(list, "sort"))
def _sort(target: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    backward = bool(_as_flag(reverse))
    items = _taken(target)
    try:
        keys = items.copy() if key is None else [key(item) for item in items]
        if backward:
            keys.reverse()
            items.reverse()
        try:
            if not _sorted_at_once(keys, items):
                _insertion_sort(keys, items)
        finally:
            if backward:
                items.reverse()
    finally:
        untouched = _put_back(target, items)
    if not untouched:
        raise ValueError("list modified during sort")


@interpreted
def _flip(keys: list[Any], items: list[Any], start: int, stop: int) -> None:
    keys[start:stop] = keys[start:stop][::-1]
    items[start:stop] = items[start:stop][::-1]


@interpreted
def _rise(keys: list[Any], done: int) -> int:
    while done < len(keys) and not keys[done] < keys[done - 1]:
        done += 1
    return done


@interpreted
def _first_run(keys: list[Any], items: list[Any]) -> int:
    """Puts the leading run in order, and gives its length. From 3.13 on, a falling run may hold ties."""
    done = _rise(keys, 1)
    if done == len(keys) or (done > 1 and (not _FALLS_THROUGH_TIES or keys[0] < keys[done - 1])):
        return done
    _flip(keys, items, 0, done)
    ties, done = done, done + 1
    while done < len(keys):
        if keys[done] < keys[done - 1]:
            _flip(keys, items, ties, done)
            ties = done
        elif not _FALLS_THROUGH_TIES or keys[done - 1] < keys[done]:
            break
        done += 1
    _flip(keys, items, ties, done)
    _flip(keys, items, 0, done)
    return _rise(keys, done) if _FALLS_THROUGH_TIES else done


@interpreted
def _insertion_sort(keys: list[Any], items: list[Any]) -> None:
    """Compares as CPython does on a short list, so that even nan lands where it would."""
    size = len(keys)
    done = _first_run(keys, items) if size > 1 else size
    while done < size:
        low, high, pivot = 0, done, keys[done]
        while low < high:
            middle = (low + high) // 2
            if pivot < keys[middle]:
                high = middle
            else:
                low = middle + 1
        keys.insert(low, keys.pop(done))
        items.insert(low, items.pop(done))
        done += 1
