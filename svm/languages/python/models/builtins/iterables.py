"""The built-ins that walk over iterables."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Generator, Iterator
from typing import Any

from svm.languages.python.runtime import iteration
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.delegation import Step
from svm.languages.python.runtime.generators import MAY_GO_ON
from svm.languages.python.runtime.iteration import appended, drop_stop, start_walk, take_step
from svm.languages.python.runtime.protocols import call_special, has_special, length, special, to_index
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.tables.order import never_tie, note_ranked, note_sorted, note_stopped, note_summed
from svm.languages.python.values.base import DONE, MISSING, type_of
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.host_attributes import lookup, write, writes_to
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.term import Value

model(len)(length)


@model(iter, forced=1)
def _iter(svm: SVM, source: Value, sentinel: Value = MISSING, /) -> ValueOrCall:
    if sentinel is MISSING:
        return iteration.iterator(svm, source)
    if lookup(svm, type_of(source), "__call__") is MISSING:
        throw(svm, TypeError, "iter(v, w): v must be callable")
    return call(svm, _until, (source, sentinel))


@interpreted
def _until(function: Any, sentinel: Any) -> Iterator[Any]:
    try:
        while (value := function()) is not sentinel and not sentinel == value:  # noqa: SIM201 (it asks `==`)
            yield value
    except StopIteration:
        return


@model(next, forced=1)
def _next(svm: SVM, source: Value, default: Value = MISSING, /) -> ValueOrCall:
    if default is not MISSING:
        return call(svm, _next_or, (source, default))
    return call_special(svm, source, "__next__", lacking="'{}' object is not an iterator")


@interpreted
def _next_or(source: Any, default: Any) -> Any:
    try:
        return next(source)
    except StopIteration as stop:
        drop_stop(stop)
        return default


@interpreted_model(aiter)
def _aiter(source: Any, /) -> Any:
    if not has_special(source, "__aiter__"):
        raise TypeError(f"'{type(source).__name__}' object is not an async iterable")
    result = special(source, "__aiter__")
    if not has_special(result, "__anext__"):
        raise TypeError(f"aiter() returned not an async iterator of type '{type(result).__name__}'")
    return result


@interpreted_model(anext)
def _anext(source: Any, default: Any = MISSING, /) -> Any:
    if not has_special(source, "__anext__"):
        raise TypeError(f"'{type(source).__name__}' object is not an async iterator")
    step = special(source, "__anext__")
    return step if default is MISSING else Step(_awaited_or(step, default))


@interpreted
async def _awaited_or(step: Any, default: Any) -> Any:
    try:
        return await step
    except StopAsyncIteration:
        return default


@interpreted_model(any)
def _any(iterable: Any, /) -> bool:
    for item in iterable:
        if item:
            note_stopped()
            return True
    return False


@interpreted_model(all)
def _all(iterable: Any, /) -> bool:
    for item in iterable:
        if not item:
            note_stopped()
            return False
    return True


_IS_COMPENSATED = sys.version_info >= (3, 12)


@primitive
def _note_rounding(svm: SVM) -> None:
    svm.mark("sum() of floats was added up without compensating for rounding")


@interpreted_model(sum)
def _sum(iterable: Any, /, start: Any = 0) -> Any:
    if isinstance(start, (str, bytes, bytearray)):
        iter(iterable)
        raise TypeError("sum() can't sum strings [use ''.join(seq) instead]")
    for item in iterable:
        start = start + item
        if _IS_COMPENSATED and type(start) is float:
            _note_rounding()
    note_summed(start)
    return start


@primitive
def _extreme_int(svm: SVM, best: Value, item: Value, greatest: bool) -> Value:
    """The better of two ints as one term, with no fork; `None` for other values."""
    if type_of(best) is not int or type_of(item) is not int:
        return None
    known = svm.known(integers.gt(item, best) if greatest else integers.lt(item, best))
    if type(known) is bool:
        return item if known else best
    return integers.maximum(best, item) if greatest else integers.minimum(best, item)


@interpreted
def _extreme(name: str, args: tuple[Any, ...], key: Any, default: Any) -> Any:
    if not args or (len(args) > 1 and default is not MISSING):
        raise TypeError(f"{name} expected one iterable, or several arguments and no default")
    greatest, best, best_rank, are_ranked = name == "max", MISSING, None, True
    for item in args[0] if len(args) == 1 else args:
        rank = item if key is None else key(item)
        if best is MISSING:
            best, best_rank = item, rank
        elif key is None and (merged := _extreme_int(best, item, greatest)) is not None:
            best = best_rank = merged
        else:
            are_ranked = are_ranked and never_tie(best_rank, rank)
            if rank > best_rank if greatest else rank < best_rank:
                best, best_rank = item, rank
    if len(args) == 1:
        note_ranked(are_ranked)
    if best is not MISSING:
        return best
    if default is MISSING:
        raise ValueError(f"{name}() arg is an empty sequence")
    return default


@interpreted_model(min)
def _min(*args: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme("min", args, key, default)


@interpreted_model(max)
def _max(*args: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme("max", args, key, default)


@interpreted_model(sorted)
def _sorted(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    items = list(iterable)
    note_sorted(items)
    items.sort(key=key, reverse=reverse)
    return items


@interpreted_model(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Iterator[Any]:
    start = to_index(start)
    return _counted(start_walk(iterable), start)


@interpreted
def _counted(walk: Any, count: int) -> Iterator[Any]:
    for item in walk:
        yield count, item
        count += 1


@interpreted
def _walks(iterables: tuple[Any, ...]) -> Any:
    walks: Any = ()
    for iterable in iterables:
        walks = appended(walks, start_walk(iterable))
    return walks


@interpreted_model(zip)
def _zip(*iterables: Any, strict: Any = False) -> Iterator[Any]:
    strict = bool(strict)
    return _zipped(_walks(iterables), strict)


@interpreted
def _zipped(walks: Any, strict: Any) -> Generator[Any, None, Any]:
    position = 0
    while walks:
        items: Any = ()
        for walk in walks:
            item = take_step(walk, position)
            if item is DONE:
                if strict:
                    _check_ends(walks, len(items), position)
                # Each further call would take, and lose, an item of the iterators before this one.
                return MAY_GO_ON if _has_iterator(walks, len(items)) else None
            items = appended(items, item)
        yield items
        position += 1
    return None


@primitive
def _has_iterator(svm: SVM, walks: Any, count: int) -> bool:
    return any(type(walk) is not iteration.Walk for walk in walks[:count])


@interpreted
def _check_ends(walks: Any, ended: int, position: int) -> None:
    if ended:
        raise ValueError(f"zip() argument {ended + 1} is shorter than argument 1")
    for at in range(1, len(walks)):
        if take_step(walks[at], position) is not DONE:
            raise ValueError(f"zip() argument {at + 1} is longer than argument 1")


@interpreted_model(map)
def _map(function: Any, iterable: Any, /, *more: Any) -> Iterator[Any]:
    if more:
        return (function(*items) for items in zip(iterable, *more, strict=False))
    return (function(item) for item in iterable)


@interpreted_model(filter)
def _filter(function: Any, iterable: Any, /) -> Iterator[Any]:
    return (item for item in iterable if (item if function is None else function(item)))


@interpreted_model(reversed)
def _reversed(sequence: Any, /) -> Any:
    if has_special(sequence, "__reversed__"):
        return special(sequence, "__reversed__")
    if not _is_sequence(sequence):
        raise TypeError(f"{type(sequence).__name__!r} object is not reversible")
    return _backward(sequence, len(sequence))


@primitive
def _is_sequence(svm: SVM, value: Value) -> bool:
    cls = type_of(value)
    return lookup(svm, cls, "__getitem__") is not MISSING and lookup(svm, cls, "__reversed__") is MISSING


@interpreted
def _backward(sequence: Any, position: int) -> Iterator[Any]:
    while position > 0:
        position -= 1
        try:
            item = sequence[position]
        except (IndexError, StopIteration):
            return
        yield item


@model(methods(itertools.count, "__iter__"))
def _same_counter(svm: SVM, counter: Value) -> Value:
    return counter


@model(methods(itertools.count, "__next__"))
def _count_on(svm: SVM, counter: Any) -> Value:
    """The next number of a counter made on import, as for ids. Only its `repr` tells where it stands."""
    found = re.fullmatch(r"count\((-?\d+)(?:, (-?\d+))?\)", repr(counter))
    if found is None:
        svm.hand_over("a counter of floats that was made on import is not modelled")
    taken = writes_to(svm, counter).get("<taken>", 0)
    write(svm, counter, "<taken>", integers.add(taken, 1))
    return integers.add(int(found[1]), integers.mul(taken, int(found[2] or 1)))
