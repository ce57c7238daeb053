"""`itertools`, as generators. Each checks its arguments at once, as the C classes do."""

from __future__ import annotations

import itertools
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from svm.languages.python.models.builtins.dicts import is_same
from svm.languages.python.models.builtins.operands import to_machine_int
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.generators import is_stand_in
from svm.languages.python.runtime.protocols import has_special, to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, primitive
from svm.languages.python.values.base import DONE, MISSING
from svm.machine.svm import SVM
from svm.terms.term import Value

Items = Iterator[Any]


@interpreted
def _chained(sources: Any) -> Items:
    for source in sources:
        for item in source:  # noqa: UP028 (`yield from` would pass on `close`)
            yield item


interpreted_model(itertools.chain)(lambda *sources: _chained(sources))
interpreted_model(methods(itertools.chain, "from_iterable"))(lambda cls, sources, /: _chained(iter(sources)))


@interpreted
def _counted(value: Any, step: Any) -> Items:
    while True:
        # C adds before it gives the value, so an error in adding comes first.
        following = value + step
        yield value
        value = following


@interpreted_model(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Items:
    if not all(hasattr(value, "__float__") or isinstance(value, complex) for value in (start, step)):
        give_up("counting with what is no ordinary number")
    if type(start) is not int and isinstance(start, int) and isinstance(step, int) and to_index(step) == 1:
        # C counts by ones in a machine word, which forgets the class of the start.
        start = to_index(start)
    return _counted(start, step)


@interpreted_model(itertools.repeat)
def _repeat(object: Any, times: Any = MISSING) -> Items:
    return (object for _ in (_counted(0, 0) if times is MISSING else range(to_machine_int(times))))


@interpreted
def _cycled(source: Items) -> Items:
    saved = []
    for item in source:
        saved.append(item)
        yield item
    while saved:
        yield from _chained((saved,))


@interpreted
def _accumulated(source: Items, combine: Callable[[Any, Any], Any], total: Any) -> Items:
    if total is None:
        total = next(source, DONE)
    if total is not DONE:
        yield total
        for item in source:
            total = combine(total, item)
            yield total


@interpreted_model(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Items:
    return _accumulated(iter(iterable), operator.add if func is None else func, initial)


@interpreted
def _taken(holds: Any, source: Items) -> Items:
    for item in source:
        if not holds(item):
            return
        yield item


@interpreted
def _dropped(holds: Any, source: Items) -> Items:
    dropping = True
    for item in source:
        dropping = dropping and bool(holds(item))
        if not dropping:
            yield item


@interpreted
def _paired(source: Items) -> Items:
    previous = next(source, DONE)
    for item in () if previous is DONE else source:
        yield previous, item
        previous = item


interpreted_model(itertools.cycle)(lambda source, /: _cycled(iter(source)))
interpreted_model(itertools.takewhile)(lambda holds, source, /: _taken(holds, iter(source)))
interpreted_model(itertools.dropwhile)(lambda holds, source, /: _dropped(holds, iter(source)))
interpreted_model(itertools.pairwise)(lambda source, /: _paired(iter(source)))
interpreted_model(itertools.starmap)(lambda function, source, /: (function(*args) for args in source))


@interpreted_model(itertools.filterfalse)
def _filter_false(holds: Any, source: Any, /) -> Items:
    return (item for item in source if not (item if holds is None else holds(item)))


@interpreted_model(itertools.compress)
def _compress(data: Any, selectors: Any) -> Items:
    return (item for item, keep in zip(data, selectors, strict=False) if keep)


@interpreted
def _sliced(source: Items, wanted: int, stop: int | None, step: int) -> Items:
    position = 0
    while True:
        while position < wanted:
            if next(source, DONE) is DONE:
                return
            position += 1
        if (stop is not None and position >= stop) or (item := next(source, DONE)) is DONE:
            return
        yield item
        position += 1
        wanted = wanted + step if stop is None or step == 1 else min(wanted + step, stop)


@interpreted_model(itertools.islice)
def _slice(source: Any, first: Any, second: Any = MISSING, step: Any = None, /) -> Items:
    start, stop = (None, first) if second is MISSING else (first, second)
    for value, least in ((stop, 0), (start, 0), (step, 1)):
        if value is not None and not (
            has_special(value, "__index__") and least <= to_index(value) <= sys.maxsize
        ):
            raise ValueError(
                f"Arguments for islice() must be None or an integer: {least} <= x <= sys.maxsize."
            )
    start, step = 0 if start is None else to_index(start), 1 if step is None else to_index(step)
    return _sliced(iter(source), start, None if stop is None else to_index(stop), step)


@interpreted
def _longest(sources: list[Any], filler: Any) -> Items:
    active = len(sources)
    while active:
        row = []
        for position, source in enumerate(sources):
            item = DONE if source is None else next(source, DONE)
            if item is DONE and source is not None:
                active -= 1
                if not active:
                    return
                sources[position] = None
            row.append(filler if item is DONE else item)
        yield tuple(row)


@interpreted_model(itertools.zip_longest)
def _zip_longest(*sources: Any, fillvalue: Any = None) -> Items:
    return _longest([iter(source) for source in sources], fillvalue)


@interpreted
def _shared(source: Items, seen: list[Any], readers: list[int]) -> Items:
    position = 0
    while True:
        if position == len(seen):
            if readers:
                give_up("a tee whose source reads it, or has raised,")
            readers.append(position)
            item = next(source, DONE)
            readers.pop()
            if item is DONE:
                return
            seen.append(item)
        yield seen[position]
        position += 1


@primitive
def _is_tee(svm: SVM, source: Value) -> bool:
    return is_stand_in(svm, source) and svm.load(source).function.name == _shared.__name__


@interpreted_model(itertools.tee)
def _tee(iterable: Any, count: int = 2, /) -> Any:
    count = to_machine_int(count)
    if count < 0:
        raise ValueError("n must be >= 0")
    seen: list[Any] = []
    readers: list[int] = []
    source = iter(iterable if count else ())
    if _is_tee(source) or has_special(source, "__copy__"):
        # CPython copies such an iterator, and whether it also gives out the original depends on the version.
        give_up("a tee of an iterator that can be copied")
    return tuple([_shared(source, seen, readers) for _ in range(count)])


@interpreted
class _Groups:
    """The state that `groupby` shares with its groups."""

    def __init__(self, source: Items, key_of: Any) -> None:
        self.source, self.key_of = source, key_of
        self.item = self.key = DONE
        self.turn = 0

    def advance(self) -> bool:
        item = next(self.source, DONE)
        if item is not DONE:
            self.item, self.key = item, item if self.key_of is None else self.key_of(item)
        return item is not DONE

    def groups(self, source: Items) -> Items:
        """It takes the source so that the VM can tell, at the end, whether that may give more."""
        current = DONE
        while True:
            self.turn += 1
            while self.item is DONE or (current is not DONE and is_same(current, self.key)):
                if not self.advance():
                    return
            current = self.key
            yield current, self.group(source, current, self.turn)

    def group(self, source: Items, key: Any, turn: int) -> Items:
        while turn == self.turn and (self.item is not DONE or self.advance()) and is_same(key, self.key):
            item, self.item = self.item, DONE
            yield item


@interpreted_model(itertools.groupby)
def _group_by(iterable: Any, key: Any = None) -> Items:
    source = iter(iterable)
    return _Groups(source, key).groups(source)


@interpreted
def _crossed(pools: list[Any], chosen: tuple[Any, ...]) -> Items:
    if len(chosen) == len(pools):
        yield chosen
        return
    for item in pools[len(chosen)]:
        yield from _crossed(pools, (*chosen, item))


@interpreted_model(itertools.product)
def _product(*sources: Any, repeat: int = 1) -> Items:
    repeat = to_machine_int(repeat)
    if repeat < 0:
        raise ValueError("repeat argument cannot be negative")
    return _crossed([tuple(source) for _ in range(min(repeat, 1)) for source in sources] * repeat, ())


@interpreted
def _selections(pool: Any, size: int, may_follow: Any, chosen: tuple[int, ...]) -> Items:
    if len(chosen) == size:
        yield tuple([pool[index] for index in chosen])
        return
    for index in may_follow(chosen, len(pool)):
        yield from _selections(pool, size, may_follow, (*chosen, index))


def _selector(may_follow: Any, repeats: bool = False, needs_size: bool = True) -> Callable[..., Items]:
    @interpreted
    def select(iterable: Any, r: Any = None) -> Items:
        if needs_size:
            r = to_machine_int(operator.index(r))
        pool = tuple(iterable)
        if r is not None and not isinstance(r, int):
            raise TypeError("Expected int as r")
        size = len(pool) if r is None else to_machine_int(r)
        if size < 0:
            raise ValueError("r must be non-negative")
        return _selections(pool, size, may_follow, ()) if repeats or size <= len(pool) else _chained(())

    return select


@interpreted
def _after_last(chosen: tuple[int, ...], count: int) -> Iterable[int]:
    return range(chosen[-1] + 1 if chosen else 0, count)


@interpreted
def _from_last(chosen: tuple[int, ...], count: int) -> Iterable[int]:
    return range(chosen[-1] if chosen else 0, count)


@interpreted
def _not_chosen(chosen: tuple[int, ...], count: int) -> Iterable[int]:
    return (index for index in range(count) if index not in chosen)


interpreted_model(itertools.combinations)(_selector(_after_last))
interpreted_model(itertools.combinations_with_replacement)(_selector(_from_last, repeats=True))
interpreted_model(itertools.permutations)(_selector(_not_chosen, needs_size=False))


@interpreted
def _batches(source: Items, size: int, strict: bool) -> Items:
    while batch := tuple(itertools.islice(source, size)):
        if strict and len(batch) != size:
            raise ValueError("batched(): incomplete batch")
        yield batch


@interpreted
def _batched(iterable: Any, n: int, *, strict: bool = False) -> Items:
    n, strict = to_machine_int(n), bool(strict)
    if n < 1:
        raise ValueError("n must be at least one")
    return _batches(iter(iterable), n, strict)


if sys.version_info >= (3, 12):
    interpreted_model(itertools.batched)(_batched)
