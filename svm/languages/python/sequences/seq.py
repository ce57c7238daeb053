"""Immutable sequences whose length may be symbolic: the content of lists, tuples, str and bytes.

Indices here are never negative and always in range; `slices` applies Python's rules first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from svm.languages.python.sequences.segments import (
    Run,
    Segment,
    Show,
    Source,
    Valuation,
    Window,
    same,
    scalar_sort,
)
from svm.languages.python.values.base import Viewable
from svm.languages.python.values.item_text import abridged, tuple_text
from svm.languages.python.values.syntax import SYNTAX
from svm.terms import integers
from svm.terms.logic import ite
from svm.terms.rangeset import RangeSet
from svm.terms.term import Sort, Term, Value

if TYPE_CHECKING:
    from svm.languages.python.values import views
    from svm.machine.svm import SVM

__all__ = ["EMPTY", "Rope", "Seq", "Source", "Window", "count_out"]

MAX_ITEMS = 1 << 22
"""The most items that are ever held one by one."""
_MAX_COUNTED = 2000
_MAX_SHOWN = 500
_Candidates = list[tuple[Value, Segment, Value]]


def count_out(svm: SVM, count: Value) -> int:
    """A count as a number, forking on each value it can have, smallest first."""
    if type(count) is not Term:
        return int(count)
    first = max(svm.bounds(count)[0] or 0, 0)
    for candidate in range(first, first + _MAX_COUNTED):
        if svm.decide(integers.le(count, candidate)):
            return candidate
    svm.cut(f"a sequence of more than {_MAX_COUNTED} unknown items", "budget")


class Seq(Viewable):
    """An immutable rope of segments. `length`, an int or a term, is the sum of their lengths.

    `run` is the only segment if all the items are at hand, which is the quick case of most methods. Only
    methods that take an `SVM` may fork.
    """

    __slots__ = ("length", "run", "segments")

    def __init__(self, segments: tuple[Segment, ...], length: Value) -> None:
        self.segments = segments
        self.length = length
        self.run = segments[0] if len(segments) == 1 and type(segments[0]) is Run else None

    @staticmethod
    def of(items: Iterable[Value]) -> Seq:
        buffer = list(items)
        return Seq((Run(buffer, 0, len(buffer)),), len(buffer)) if buffer else EMPTY

    @staticmethod
    def view(source: Source, length: Value) -> Seq:
        return EMPTY if same(length, 0) else Seq((Window(source, 0, length),), length)

    @staticmethod
    def joined(segments: Iterable[Segment]) -> Seq:
        kept: list[Segment] = []
        for segment in segments:
            if same(segment.length, 0):
                continue
            if kept and (merged := _merged(kept[-1], segment)) is not None:
                kept[-1] = merged
            else:
                kept.append(segment)
        if len(kept) == 1:
            return Seq((kept[0],), kept[0].length)
        return Seq(tuple(kept), integers.weighted_sum((1, segment.length) for segment in kept))

    @property
    def sort(self) -> Sort | None:
        """The one sort of all the items, if they are numbers or bools."""
        sorts = {segment.sort for segment in self.segments}
        return sorts.pop() if len(sorts) == 1 else None

    # Reading

    def at_hand(self) -> list[Value] | None:
        """The items, unless some are still to be made. It never forks."""
        if self.run is not None:
            return self.run.items()
        return None if self.segments else []

    def items(self, svm: SVM) -> list[Value]:
        """All the items. A symbolic length forks on each of its values."""
        items: list[Value] = []
        for segment in self.segments:
            if isinstance(segment, Run):
                items += segment.items()
                continue
            count = count_out(svm, segment.length)
            if count > MAX_ITEMS:
                svm.cut(f"a sequence of more than {MAX_ITEMS} items", "budget")
            items += [segment.read(svm, index) for index in range(count)]
        return items

    def get(self, svm: SVM, index: Value) -> Value:
        """One item: a conditional over numbers, a fork over anything else."""
        if self.run is not None and type(index) is int:
            return self.run.at(index)
        candidates = self._candidates(index, svm.known)
        if len(candidates) > 1:
            sorts = {segment.sort for _, segment, _ in candidates}
            if len(sorts) == 1 and None not in sorts:
                return _chosen(candidates)
        for inside, segment, position in candidates[:-1]:
            if svm.decide(inside):
                return segment.read(svm, svm.known(position))
        return candidates[-1][1].read(svm, svm.known(candidates[-1][2]))

    def term(self, index: Value) -> Value:
        """One item of a sequence that has a `sort`, with no path to ask. The index may be out of range."""
        return _chosen(self._candidates(index)) if self.segments else 0

    def test(self, index: Value, members: RangeSet) -> Value:
        """Whether `term(index)` is in a set."""
        if not self.segments:
            return False
        return _chosen(self._candidates(index), lambda segment, position: segment.test(position, members))

    def _candidates(self, index: Value, known: Callable[[Value], Value] = lambda value: value) -> _Candidates:
        candidates: _Candidates = []
        for segment in self.segments[:-1]:
            inside = known(integers.lt(index, segment.length))
            if inside is not False:
                candidates.append((inside, segment, known(index)))
            if inside is True:
                return candidates
            index = integers.sub(index, segment.length)
        return [*candidates, (True, self.segments[-1], known(index))]

    def holds_only(self, *classes: type) -> bool:
        """Whether every item is certain to be of exactly one of these immutable classes."""
        return all(segment.holds_only(classes) for segment in self.segments)

    def peek(self, model: Valuation, index: int) -> Value:
        """One item as the model has it, for display. It may still be symbolic."""
        for segment in self.segments:
            length = model.evaluate(segment.length)
            if index < length:
                if isinstance(segment, Run):
                    return segment.at(index)
                return segment.source.peek(model, model.evaluate(segment.position(index)))
            index -= length
        raise IndexError(index)

    def example(self, model: Valuation, limit: int = MAX_ITEMS) -> list[Value]:
        """The first items as the model has them, for display."""
        return [self.peek(model, index) for index in range(min(model.evaluate(self.length), limit))]

    def tightened(self, svm: SVM) -> Seq:
        """The same items, with each length and offset that the path fixes written as a number."""
        if self.run is not None:
            return self
        segments: list[Segment] = []
        for segment in self.segments:
            if isinstance(segment, Window):
                offset, length = svm.known(segment.offset), svm.known(segment.length)
                if isinstance(segment.source, Run):
                    segment = segment.source.part(offset, length, segment.step)
                else:
                    segment = Window(segment.source, offset, length, segment.step)
            segments.append(segment)
        return Seq.joined(segments)

    def spelled_out(self, svm: SVM) -> Seq:
        """The same numbers once the lengths of inputs are fixed, with those of an input all at hand."""
        for segment in self.segments:
            svm.fix_sizes(segment.length)
        segments = list(self.tightened(svm).segments)
        for at, segment in enumerate(segments):
            if isinstance(segment, Window) and segment.source.is_input and type(segment.length) is int:
                items = [segment.term(index) for index in range(min(segment.length, _MAX_COUNTED))]
                segments[at] = Run(items, 0, len(items)) if len(items) == segment.length else segment
        return Seq.joined(segments)

    def narrowed(self, svm: SVM) -> Seq:
        """The same items, ready to be read one by one. It may fork."""
        if self.run is not None:
            return self
        segments = [
            Window(part.source.narrowed(svm), part.offset, part.length, part.step)
            if isinstance(part, Window)
            else part
            for part in self.segments
        ]
        return Seq(tuple(segments), self.length).tightened(svm)

    # Showing

    def concrete(self, view: views.View, cls: type) -> Any:
        items = [view.concrete(self.peek(view, index)) for index in range(view.size(self.length))]
        if issubclass(cls, tuple):
            return tuple(items)
        return bytearray(items) if issubclass(cls, bytearray) else items

    def describe(self, view: views.View, cls: type) -> str:
        return sequence_text(self, cls, view.describe)

    def children(self, view: views.View) -> list[tuple[str, Value]]:
        shown = enumerate(self.example(view, _MAX_SHOWN))
        items = [(f"[{index}]", item) for index, item in shown]
        return items if type(self.length) is int else [("len", self.length), *items]

    # Making other sequences

    def append(self, value: Value) -> Seq:
        if self.run is not None:
            return Seq((self.run.appended(value),), self.length + 1)
        return self.concat(Seq.of((value,)))

    def concat(self, other: Seq) -> Seq:
        if not other.segments or not self.segments:
            return self if self.segments else other
        merged = _merged(self.segments[-1], other.segments[0])
        if merged is None:
            segments = self.segments + other.segments
        else:
            segments = (*self.segments[:-1], merged, *other.segments[1:])
        return Seq(segments, integers.add(self.length, other.length))

    def set(self, svm: SVM, index: Value, value: Value) -> Seq:
        index = svm.known(index)
        if self.run is not None and type(index) is int:
            return Seq((self.run.replaced(index, value),), self.length)
        if self.run is not None and self.length <= 64 and self.sort is scalar_sort(value) is not None:
            cells = enumerate(self.run.items())
            return Seq.of(ite(svm.known(integers.eq(index, place)), value, old) for place, old in cells)
        if type(index) is Term and not same(integers.add(index, 1), self.length):
            return Seq.view(_Written(self, index, value), self.length)
        after = integers.add(index, 1)
        rest = self.part(svm, after, integers.sub(self.length, after))
        return self.part(svm, 0, index).append(value).concat(rest)

    def part(self, svm: SVM, start: Value, length: Value, step: int = 1) -> Seq:
        """`length` items from `start` on, `step` apart. It never forks."""
        start, length = svm.known(start), svm.known(length)
        if same(length, 0) or not self.segments:
            return EMPTY
        if len(self.segments) == 1:
            return Seq((self.segments[0].part(start, length, step),), length)
        if step != 1:
            return Seq((Window(Rope(self), start, length, step),), length)
        segments = list(self.segments)
        cut_off = svm.known(integers.sub(self.length, integers.add(start, length)))
        while len(segments) > 1 and svm.known(integers.ge(start, segments[0].length)) is True:
            start = svm.known(integers.sub(start, segments.pop(0).length))
        end = integers.add(start, length)
        while len(segments) > 1 and svm.known(integers.ge(cut_off, segments[-1].length)) is True:
            cut_off = svm.known(integers.sub(cut_off, segments.pop().length))
        first, last = segments[0], segments[-1]
        if len(segments) == 1:
            return Seq((first.part(start, length),), length)
        head, tail = integers.sub(first.length, start), svm.known(integers.sub(last.length, cut_off))
        if (same(start, 0) or svm.known(integers.ge(head, 0)) is True) and (
            same(cut_off, 0) or svm.known(integers.ge(tail, 0)) is True
        ):
            return Seq.joined([first.part(start, svm.known(head)), *segments[1:-1], last.part(0, tail)])
        return Seq((Window(Rope(Seq.joined(segments)), integers.sub(end, length), length),), length)

    def drop(self, svm: SVM, count: Value) -> Seq:
        return self.part(svm, count, integers.sub(self.length, count))

    def reversed(self) -> Seq:
        return Seq.joined(
            segment.part(integers.sub(segment.length, 1), segment.length, -1)
            for segment in self.segments[::-1]
        )

    def repeated(self, svm: SVM, count: Value) -> Seq:
        """`count` copies, which is not negative."""
        if not self.segments or same(count, 0):
            return EMPTY
        if type(count) is int:
            if self.run is not None and self.length * count <= MAX_ITEMS:
                return Seq.of(self.run.items() * count)
            if count <= 8:
                return Seq.joined(self.segments * count)
        return Seq.view(_Repeated(self, count), integers.mul(self.length, count))


EMPTY = Seq((), 0)


def _chosen(
    candidates: _Candidates,
    read: Callable[[Segment, Value], Value] = lambda segment, index: segment.term(index),
) -> Value:
    result = read(*candidates[-1][1:])
    for inside, segment, index in candidates[-2::-1]:
        result = ite(inside, read(segment, index), result)
    return result


def _merged(left: Segment, right: Segment) -> Segment | None:
    if isinstance(left, Run):
        return left.extended(right) if isinstance(right, Run) else None
    if not isinstance(right, Window) or left.source is not right.source or left.step != right.step:
        return None
    if same(left.position(left.length), right.offset):
        return Window(left.source, left.offset, integers.add(left.length, right.length), left.step)
    return None


class Rope(Source):
    """A whole sequence, to be viewed from a place that the path does not fix."""

    def __init__(self, seq: Seq) -> None:
        self.seq = seq
        self.sort = seq.sort
        self.size = seq.length

    def term(self, index: Value) -> Value:
        return self.seq.term(index)

    def read(self, svm: SVM, index: Value) -> Value:
        return self.seq.get(svm, index)

    def peek(self, model: Valuation, index: int) -> Value:
        return self.seq.peek(model, index)

    def test(self, index: Value, members: RangeSet) -> Value:
        return self.seq.test(index, members)

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return self.seq.holds_only(*classes)

    def describe(self, show: Show) -> str:
        return f"({show(self.seq)})"


class _Repeated(Rope):
    def __init__(self, seq: Seq, count: Value) -> None:
        super().__init__(seq)
        self.count = count
        self.size = integers.mul(seq.length, count)

    def term(self, index: Value) -> Value:
        return self.seq.term(self._within(index))

    def read(self, svm: SVM, index: Value) -> Value:
        return self.seq.get(svm, self._within(index))

    def peek(self, model: Valuation, index: int) -> Value:
        return self.seq.peek(model, index % model.evaluate(self.seq.length))

    def test(self, index: Value, members: RangeSet) -> Value:
        return self.seq.test(self._within(index), members)

    def _within(self, index: Value) -> Value:
        return 0 if same(self.seq.length, 1) else integers.mod(index, self.seq.length)

    def describe(self, show: Show) -> str:
        return f"({show(self.seq)} * ({show(self.count)}))"


class _Written(Source):
    """A sequence after writes at symbolic indices, newest first."""

    def __init__(self, seq: Seq, index: Value, value: Value) -> None:
        self.seq = seq
        self.writes: tuple[tuple[Value, Value], ...] = ((index, value),)
        self.sort = seq.sort if seq.sort is scalar_sort(value) else None
        self.size = seq.length
        only = seq.segments[0]
        if len(seq.segments) == 1 and isinstance(only, Window) and only.is_whole:
            older = only.source
            if isinstance(older, _Written):
                self.seq, self.writes = older.seq, self.writes + older.writes

    def term(self, index: Value) -> Value:
        result = self.seq.term(index)
        for written, value in self.writes[::-1]:
            result = ite(integers.eq(index, written), value, result)
        return result

    def read(self, svm: SVM, index: Value) -> Value:
        if self.sort is not None:
            result = self.seq.get(svm, index)
            for written, value in self.writes[::-1]:
                result = ite(svm.known(integers.eq(index, written)), value, result)
            return result
        for written, value in self.writes:
            if svm.decide(integers.eq(index, written)):
                return value
        return self.seq.get(svm, index)

    def peek(self, model: Valuation, index: int) -> Value:
        for written, value in self.writes:
            if model.evaluate(written) == index:
                return value
        return self.seq.peek(model, index)

    def describe(self, show: Show) -> str:
        writes = ", ".join(f"[{show(index)}] = {show(value)}" for index, value in self.writes[::-1])
        return f"({show(self.seq)} with {writes})"


_MAX_LISTED = 50


def sequence_text(seq: Seq, cls: type, show_item: Show = SYNTAX.text) -> str:
    def show(value: Value) -> str:
        if isinstance(value, Run):
            return _run_text(value.items(), cls, show_item)
        return sequence_text(value, cls, show_item) if isinstance(value, Seq) else show_item(value)

    parts = abridged(seq.segments, lambda segment: _segment_text(segment, cls, show), _MAX_LISTED)
    return " + ".join(parts) or _run_text([], cls, show_item)


def _run_text(items: list[Value], cls: type, show: Show) -> str:
    if issubclass(cls, str):
        parts: list[str] = []
        for symbolic, group in groupby(items, lambda item: type(item) is Term):
            codes = list(group)
            parts += map(character_text, map(show, codes)) if symbolic else [repr("".join(map(chr, codes)))]
        return " + ".join(parts) or "''"
    if issubclass(cls, bytes | bytearray) and Term not in map(type, items):
        return repr(bytes(items) if issubclass(cls, bytes) else bytearray(items))
    texts = abridged(items, show, _MAX_LISTED)
    if issubclass(cls, tuple):
        return tuple_text(texts)
    listed = ", ".join(texts)
    return f"[{listed}]" if cls is list else f"{cls.__name__}([{listed}])"


def character_text(code: str) -> str:
    return (
        code[4:-1] if code.startswith("ord(") and code.endswith("])") and " " not in code else f"chr({code})"
    )


def _segment_text(segment: Segment, cls: type, show: Show) -> str:
    if not isinstance(segment, Window):
        return show(segment)
    name, size = segment.source.describe(show), segment.source.size
    if segment.is_whole:
        return name
    start, stop = segment.offset, segment.position(segment.length)
    if same(segment.length, 1) and issubclass(cls, str):
        return f"{name}[{show(start)}]"
    first, last = (0, size) if segment.step > 0 else (None if size is None else integers.sub(size, 1), -1)
    ends = ["" if same(end, default) else show(end) for end, default in ((start, first), (stop, last))]
    if segment.step != 1:
        ends.append(str(segment.step))
    return f"{name}[{':'.join(ends)}]"
