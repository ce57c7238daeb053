"""The pieces of a `Seq`: runs of items that are all at hand, and views of a source."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from rpds import HashTrieMap

from svm.languages.python.values.base import TERM_TYPES, Deferred, type_of
from svm.terms import integers
from svm.terms.logic import ite
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, FLOAT, INT, Sort, Term, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

Show: TypeAlias = Callable[[Value], str]
"""Gives the source text of a term or of any other value, a `Run` or a `Seq` included."""

_COPIED = 256  # A longer run is patched, not copied, on a write.
_SCALARS = {int: INT, bool: BOOL, float: FLOAT}


class Valuation(Protocol):
    """A model, or a view under one."""

    @property
    def evaluate(self) -> Callable[[Value], Any]: ...


def is_in(code: Value, members: RangeSet) -> Value:
    edges = members.edges
    if len(edges) == 2 and edges[1] - edges[0] == 1:
        return integers.eq(code, edges[0])
    if len(edges) == 3 and edges[2] - edges[1] == 1:
        return integers.ne(code, edges[1])
    return integers.member(code, members)


def scalar_sort(value: Value) -> Sort | None:
    return value.sort if type(value) is Term else _SCALARS.get(type(value))


class Source:
    """Items by index, made on demand. Define `term` where `sort` is set, else `read` and `peek`."""

    sort: Sort | None = None
    """Set if every item is a number or a bool of this sort."""
    alphabet: RangeSet | None = None
    """For integers: a set that holds every item."""
    is_input = False
    """Whether the items are those of an input, as they came."""
    size: Value = None
    """How many items there are, if a view of them all should print as the source itself."""

    def term(self, index: Value) -> Value:
        """The item, with no path to ask. Any value of the sort will do where the index is out of range."""
        raise NotImplementedError

    def read(self, svm: SVM, index: Value) -> Value:
        """The item at an index that is in range. It may fork."""
        return self.term(index)

    def peek(self, model: Valuation, index: int) -> Value:
        """The item, for display. The model settles which item it is; it may still be symbolic."""
        return self.term(index)

    def test(self, index: Value, members: RangeSet) -> Value:
        """Whether an integer item is in a set. A source may know a simpler condition than the item's own."""
        settled = self.all_in(members)
        return is_in(self.term(index), members) if settled is None else settled

    def all_in(self, members: RangeSet) -> bool | None:
        """Whether the items are in a set: `True` if all are, `False` if none is, and else `None`."""
        if self.alphabet is None:
            return None
        shared = self.alphabet & members
        return bool(shared) if not shared or shared.edges == self.alphabet.edges else None

    def narrowed(self, svm: SVM) -> Source:
        """The same items in a form that suits the solver. It may fork."""
        return self

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        """Whether every item is certain to be of exactly one of these immutable classes."""
        return self.sort is not None and TERM_TYPES[self.sort] in classes

    def describe(self, show: Show) -> str:
        """Source text for all the items, as an operand of a subscript."""
        return "…"


class Window:
    """The items `source[offset + step * i]` for each `i` below `length`, which is never negative."""

    __slots__ = ("length", "offset", "source", "step")

    def __init__(self, source: Source, offset: Value, length: Value, step: int = 1) -> None:
        self.source = source
        self.offset = offset
        self.length = length
        self.step = step

    @property
    def sort(self) -> Sort | None:
        return self.source.sort

    @property
    def is_whole(self) -> bool:
        return same(self.offset, 0) and self.step == 1 and same(self.length, self.source.size)

    def position(self, index: Value) -> Value:
        return integers.add(self.offset, index if self.step == 1 else integers.mul(index, self.step))

    def term(self, index: Value) -> Value:
        return self.source.term(self.position(index))

    def read(self, svm: SVM, index: Value) -> Value:
        return self.source.read(svm, svm.known(self.position(index)))

    def test(self, index: Value, members: RangeSet) -> Value:
        return self.source.test(self.position(index), members)

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return self.source.holds_only(classes)

    def part(self, start: Value, length: Value, step: int = 1) -> Window:
        return Window(self.source, self.position(start), length, self.step * step)


class Run(Source):
    """Items that are all at hand. Runs share a buffer that only grows, so appending costs no copy."""

    __slots__ = ("_buffer", "_patches", "_start", "length")

    def __init__(
        self, buffer: list[Value], start: int, length: int, patches: HashTrieMap[int, Any] | None = None
    ) -> None:
        self._buffer = buffer
        self._start = start
        self._patches = patches
        self.length = length

    @property
    def sort(self) -> Sort | None:  # type: ignore[override]
        sorts = set(map(scalar_sort, self.items()))
        return sorts.pop() if len(sorts) == 1 else None

    def items(self) -> list[Value]:
        start = self._start
        items = self._buffer[start : start + self.length]
        if self._patches is not None:
            for position, value in self._patches.items():
                if 0 <= position - start < self.length:
                    items[position - start] = value
        return items

    def at(self, index: int) -> Value:
        index += self._start
        if self._patches is None:
            return self._buffer[index]
        return self._patches.get(index, self._buffer[index])

    def term(self, index: Value) -> Value:
        if type(index) is not Term:
            return self.at(min(max(index, 0), self.length - 1))
        return self._select(index, index.lo, index.hi)

    def read(self, svm: SVM, index: Value) -> Value:
        if type(index) is not Term:
            return self.at(index)
        lo, hi = svm.bounds(index)
        if self.sort is not None:
            return self._select(index, lo, hi)
        steps = self._steps(lo, hi)
        for last, value in steps[:-1]:
            if svm.decide(integers.le(index, last)):
                return value
        return steps[-1][1]

    def test(self, index: Value, members: RangeSet) -> Value:
        if type(index) is not Term:
            return is_in(self.term(index), members)
        tests = [is_in(item, members) for item in self.items()]
        if Term in map(type, tests):
            return Run(tests, 0, self.length).term(index)
        hits = [position for position, hit in enumerate(tests) if hit]
        return bool(hits) if len(hits) in (0, self.length) else is_in(index, RangeSet.of(hits))

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return all(not isinstance(item, Deferred) and type_of(item) in classes for item in self.items())

    def _steps(self, lo: int | None, hi: int | None) -> list[tuple[int, Value]]:
        """Each stretch of one value between these indices, with its last index."""
        end = self.length - 1
        first, last = min(max(lo or 0, 0), end), end if hi is None else min(max(hi, 0), end)
        steps: list[tuple[int, Value]] = []
        for position in range(first, last + 1):
            value = self.at(position)
            if steps and same(steps[-1][1], value):
                steps.pop()
            steps.append((position, value))
        return steps

    def _select(self, index: Term, lo: int | None, hi: int | None) -> Value:
        steps = self._steps(lo, hi)
        while len(steps) > 1:  # Joining pairs gives a balanced tree of conditionals.
            pairs = zip(steps[::2], steps[1::2], strict=False)
            joined = [(end, ite(integers.le(index, mid), low, high)) for (mid, low), (end, high) in pairs]
            steps = joined + steps[len(joined) * 2 :]
        return steps[0][1]

    def peek(self, model: Valuation, index: int) -> Value:
        return self.at(index)

    def describe(self, show: Show) -> str:
        return show(self)

    def part(self, start: Value, length: Value, step: int = 1) -> Segment:
        if type(start) is Term or type(length) is Term:
            return Window(self, start, length, step)
        if step == 1:
            return Run(self._buffer, self._start + start, length, self._patches)
        return Run(self.items()[start::step][:length], 0, length)

    def appended(self, value: Value) -> Run:
        longer = Run(self._buffer, self._start, self.length + 1, self._patches)
        if self._start + self.length < len(self._buffer):
            return longer.replaced(self.length, value)
        self._buffer.append(value)
        return longer

    def extended(self, other: Run) -> Run:
        if self._start + self.length < len(self._buffer):
            return Run(self.items() + other.items(), 0, self.length + other.length)
        self._buffer += other.items()
        return Run(self._buffer, self._start, self.length + other.length, self._patches)

    def replaced(self, index: int, value: Value) -> Run:
        patches = self._patches
        if self.length <= _COPIED or (patches is not None and len(patches) * 4 > self.length):
            items = self.items()
            items[index] = value
            return Run(items, 0, self.length)
        patches = (HashTrieMap() if patches is None else patches).insert(self._start + index, value)
        return Run(self._buffer, self._start, self.length, patches)


Segment: TypeAlias = Run | Window


def same(left: Value, right: Value) -> bool:
    """Whether two values are the same whatever the path."""
    return left is right or (type(left) is int and type(right) is int and left == right)
