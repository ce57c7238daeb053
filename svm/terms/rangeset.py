"""Sets of integers as sorted, disjoint ranges."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from svm.terms.term import Bound


class RangeSet:
    """Membership flips at each edge: `(3, 6)` is {3, 4, 5}; a first edge of `-inf` is unbounded below."""

    __slots__ = ("edges", "name")

    def __init__(self, edges: tuple[Any, ...], name: str = "") -> None:
        self.edges = edges
        self.name = name
        """How membership prints, with `{0}` for the member."""

    @staticmethod
    def between(lo: Bound, hi: Bound) -> RangeSet:
        if lo is None and hi is None:
            return _INTEGERS
        start = -math.inf if lo is None else lo
        if hi is None:
            return RangeSet((start,))
        return RangeSet((start, hi + 1) if start <= hi else ())

    @staticmethod
    def of(members: Iterable[int], name: str = "") -> RangeSet:
        edges: list[int] = []
        for member in sorted(set(members)):
            if edges and edges[-1] == member:
                edges[-1] = member + 1
            else:
                edges += (member, member + 1)
        return RangeSet(tuple(edges), name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RangeSet) and self.edges == other.edges and self.name == other.name

    def __hash__(self) -> int:
        return hash((self.name, len(self.edges), self.edges[:8]))

    def __contains__(self, member: int) -> bool:
        return bisect_right(self.edges, member) % 2 == 1

    def __bool__(self) -> bool:
        return bool(self.edges)

    def __invert__(self) -> RangeSet:
        edges = self.edges
        return RangeSet(edges[1:] if edges and edges[0] == -math.inf else (-math.inf, *edges))

    def __and__(self, other: RangeSet) -> RangeSet:
        if self.edges == _ALL:
            return other
        if other.edges == _ALL:
            return self
        few, many = (self, other) if len(self.edges) < len(other.edges) else (other, self)
        return _common(few, many) if len(few.edges) < _MANY_EDGES else _remembered_common(few, many)

    def __or__(self, other: RangeSet) -> RangeSet:
        return ~(~self & ~other)

    def __iter__(self) -> Iterator[tuple[Bound, Bound]]:
        """Each range, with both ends included."""
        edges = self.edges
        for position in range(0, len(edges), 2):
            lo = None if edges[position] == -math.inf else edges[position]
            yield lo, edges[position + 1] - 1 if position + 1 < len(edges) else None

    def hull(self) -> tuple[Bound, Bound]:
        edges = self.edges
        return None if edges[0] == -math.inf else edges[0], None if len(edges) % 2 else edges[-1] - 1

    def nearest(self, target: int) -> int:
        """The member closest to `target`; on a tie, the larger."""
        edges = self.edges
        position = bisect_right(edges, target)
        if position % 2:
            return target
        if position == len(edges) or (
            position and target - edges[position - 1] + 1 < edges[position] - target
        ):
            return int(edges[position - 1] - 1)
        return int(edges[position])


def _common(smaller: RangeSet, larger: RangeSet) -> RangeSet:
    few, many = smaller.edges, larger.edges
    edges: list[Any] = []
    for position in range(0, len(few), 2):
        first = bisect_right(many, few[position])
        if first % 2:
            edges.append(few[position])
        if position + 1 == len(few):
            edges += many[first:]
        else:
            last = bisect_right(many, few[position + 1] - 1)
            edges += many[first:last]
            if last % 2:
                edges.append(few[position + 1])
    return RangeSet(tuple(edges))


# Large sets are classes of characters, and the same few pairs of them meet on every path.
_remembered_common = lru_cache(1024)(_common)
_MANY_EDGES = 12
_ALL = (-math.inf,)
_INTEGERS = RangeSet(_ALL)
