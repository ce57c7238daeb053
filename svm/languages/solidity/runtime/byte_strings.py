"""Byte strings made of pieces, so that a word put into one comes out as the same term."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from svm.languages.solidity.runtime.arithmetic import byte_of
from svm.languages.solidity.runtime.contents import Content, Settle, Step, Window, merge
from svm.languages.solidity.semantics import types as t
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.term import Term, Value


class Piece(NamedTuple):
    size: Value
    source: Value
    """A `Content` of bytes, or a big-endian number; a number's size is concrete unless it is zero."""

    @property
    def is_padding(self) -> bool:
        """Whether it is the zeros that fill up the piece before it, whose size is unknown."""
        return type(self.size) is Term and not isinstance(self.source, Content)

    def byte(self, index: Value, settle: Settle) -> Value:
        if isinstance(self.source, Content):
            return self.source.get(index, settle)
        return 0 if type(self.size) is Term else byte_of(self.source, self.size, index)


class Joined(Content):
    def __init__(self, pieces: Iterable[Piece]) -> None:
        super().__init__(t.BYTES)
        self.pieces = [part for piece in pieces for part in _flattened(piece) if part.size != 0]
        self._size = z.weighted_sum((1, piece.size) for piece in self.pieces)

    def get(self, step: Step, settle: Settle = None) -> Value:
        if type(step) is str:
            return self._size
        cases = []
        for piece in self.pieces:
            inside = z.lt(step, piece.size)
            inside = settle(inside) if settle else inside
            if inside is not False:
                cases.append((inside, piece.byte(step, settle)))
            if inside is True:
                break
            step = z.sub(step, piece.size)
        return merge(cases) if cases else 0


class Wordwise(Content):
    """Bytes that come as whole words."""

    def word(self, index: Value, settle: Settle) -> Value:
        raise NotImplementedError

    def size(self) -> Value:
        raise NotImplementedError

    def get(self, step: Step, settle: Settle = None) -> Value:
        if type(step) is str:
            return self.size()
        return byte_of(self.word(z.floordiv(step, 32), settle), 32, z.mod(step, 32))


def _flattened(piece: Piece) -> list[Piece]:
    return piece.source.pieces if isinstance(piece.source, Joined) else [piece]


def part_of(content: Content, start: Value, size: Value) -> Content:
    """A stretch of bytes, made of the content's own pieces where it begins and ends with some."""
    if start == 0 and z.eq(size, content.length()) is True:
        return content
    if isinstance(content, Joined):
        edges = list(itertools.accumulate((piece.size for piece in content.pieces), z.add, initial=0))
        stop = z.add(start, size)
        if start in edges and stop in edges:
            return Joined(content.pieces[edges.index(start) : edges.index(stop)])
    return Window(content, start, size)


def literal(data: bytes) -> Joined:
    return Joined([Piece(len(data), int.from_bytes(data))])


def word(content: Content, start: Value, size: int, settle: Settle = None) -> Value:
    """`size` bytes from `start` on, as a big-endian number. They must lie within the content."""
    while isinstance(content, Window):
        start = z.add(content.start, start)
        content = content.whole
    if isinstance(content, Wordwise) and type(start) is int and start % 32 + size <= 32:
        return _part(Piece(32, content.word(start // 32, settle)), start % 32, start % 32 + size, settle)
    if isinstance(content, Joined) and type(start) is int:
        parts, begin, end = [], start, start + size
        for piece in content.pieces:
            if end <= 0:
                break
            if type(piece.size) is Term:
                is_inside = piece is content.pieces[-1] or (settle and settle(z.le(end, piece.size)) is True)
                if is_inside and begin >= 0 and isinstance(piece.source, Content):
                    return word(piece.source, begin, size, settle)
                break
            low, high = max(begin, 0), min(end, piece.size)
            if low < high:
                parts.append((256 ** (end - high), _part(piece, low, high, settle)))
            begin, end = begin - piece.size, end - piece.size
        if end <= 0:
            return z.weighted_sum(parts)
    return z.weighted_sum((256 ** (size - 1 - k), content.get(z.add(start, k), settle)) for k in range(size))


def _part(piece: Piece, low: int, high: int, settle: Settle) -> Value:
    if isinstance(piece.source, Content):
        return word(piece.source, low, high - low, settle)
    head = bits.shr(piece.source, 8 * (piece.size - high))
    return z.mod(head, 256 ** (high - low)) if low else head


def concrete(content: Content, limit: int = 100_000) -> bytes | None:
    """The bytes, if all of them are known."""
    size = content.length()
    if type(size) is Term or size > limit:
        return None
    value = word(content, 0, size)
    return None if type(value) is Term else int(value).to_bytes(size)
