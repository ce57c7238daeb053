"""Stripping, splitting and replacing. Each forks once for every piece, never for every character."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

from svm.languages.python.sequences import quantified
from svm.languages.python.sequences.captions import called, operand_text
from svm.languages.python.sequences.segments import Show, Source, is_in
from svm.languages.python.sequences.seq import EMPTY, Seq, count_out
from svm.languages.python.strings import search, text
from svm.languages.python.values.unicode import char_class, one
from svm.machine.memory import SlotFamily
from svm.terms.integers import add, eq, gt, le, mul, sub
from svm.terms.logic import and_, ite
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_MAX_PIECES = 1000
_FOUND_SINGLY = 4
_LENGTHS: SlotFamily[Hashable, Value] = SlotFamily("counted lengths", None, is_memo=True)


def strip_end(svm: SVM, seq: Seq, members: RangeSet, last: bool) -> Seq:
    parts = search.cut_at_member(svm, seq, ~members, last)
    if parts is None:
        return EMPTY
    return parts[0].concat(parts[1]) if last else parts[1].concat(parts[2])


def strip(svm: SVM, seq: Seq, unwanted: RangeSet | Seq, method: str) -> Seq:
    for last in {"strip": (False, True), "lstrip": (False,), "rstrip": (True,)}[method]:
        if isinstance(unwanted, RangeSet):
            seq = strip_end(svm, seq, unwanted, last)
            continue
        while svm.decide(gt(seq.length, 0)):
            shorter = sub(seq.length, 1)
            if not svm.decide(search.contains(svm, unwanted, seq.part(svm, shorter if last else 0, 1))):
                break
            seq = seq.part(svm, 0 if last else 1, shorter)
    return seq


def _may_go_on(svm: SVM, pieces: list[Seq], limit: Value) -> bool:
    if len(pieces) > _MAX_PIECES:
        svm.cut(f"a text splits into more than {_MAX_PIECES} pieces", "budget")
    return not svm.decide(eq(limit, len(pieces)))


def split(svm: SVM, seq: Seq, separator: Seq, limit: Value = -1, last: bool = False) -> list[Seq]:
    """The pieces between the first or last `limit` separators. The separator is not empty."""
    pieces: list[Seq] = []
    while _may_go_on(svm, pieces, limit) and (parts := search.cut_at(svm, seq, separator, last)) is not None:
        piece, seq = parts[::-1] if last else parts
        pieces.append(piece)
    return [*pieces, seq][:: -1 if last else 1]


def occurrences(svm: SVM, seq: Seq, code: Value, test: Callable[[Seq, Value], Value]) -> Value:
    """How often one code occurs. In unbounded text the first few are found, which suits the solver."""
    found: list[Seq] = []
    if not all(quantified.is_bounded(svm, quantified.indices(Seq.joined([part]))) for part in seq.segments):
        *found, seq = split(svm, seq, Seq.of([code]), _FOUND_SINGLY)
        if len(found) < _FOUND_SINGLY:
            return len(found)
    return add(len(found), search.tally(svm, seq, test))


def words(svm: SVM, seq: Seq, spaces: RangeSet, limit: Value, last: bool) -> list[Seq]:
    pieces: list[Seq] = []
    while (seq := strip_end(svm, seq, spaces, last)).segments:
        parts = search.cut_at_member(svm, seq, spaces, last) if _may_go_on(svm, pieces, limit) else None
        if parts is None:
            pieces.append(seq)
            break
        piece, _, seq = parts[::-1] if last else parts
        pieces.append(piece)
    return pieces[:: -1 if last else 1]


def lines(svm: SVM, seq: Seq, binary: bool, keep_ends: bool) -> list[Seq]:
    pieces: list[Seq] = []
    while _may_go_on(svm, pieces, -1):
        parts = search.cut_at_member(svm, seq, char_class("breaks_line", binary))
        if parts is None:
            break
        line, end, seq = parts
        if svm.decide(and_(end.test(0, one(13)), gt(seq.length, 0), seq.test(0, one(10)))):
            end, seq = end.concat(seq.part(svm, 0, 1)), seq.drop(svm, 1)
        pieces.append(line.concat(end) if keep_ends else line)
    return [*pieces, seq] if svm.decide(gt(seq.length, 0)) else pieces


def join(separator: Seq, pieces: list[Seq]) -> Seq:
    parts = [part for piece in pieces for part in (separator, piece)][1:]
    return Seq.joined(segment for part in parts for segment in part.segments)


class Swapped(Source):
    """A text with some single characters put for others."""

    sort = INT

    def __init__(self, seq: Seq, swaps: dict[int, int], kind: type) -> None:
        self.seq, self.swaps, self.kind, self.size = seq, swaps, kind, seq.length

    def term(self, index: Value) -> Value:
        result = code = self.seq.term(index)
        for old, new in self.swaps.items():
            result = ite(eq(code, old), new, result)
        return result

    def test(self, index: Value, members: RangeSet) -> Value:
        gained = RangeSet.of(old for old, new in self.swaps.items() if is_in(new, members))
        return self.seq.test(index, (members & ~RangeSet.of(self.swaps)) | gained)

    def describe(self, show: Show) -> str:
        operand = operand_text(self.seq, self.kind)
        if len(self.swaps) > 1:
            return f"{operand}.translate(…)"
        old, new = (operand_text(Seq.of(codes), self.kind) for codes in (self.swaps, self.swaps.values()))
        return f"{operand}.replace({old}, {new})"


def replace(svm: SVM, seq: Seq, old: Seq, new: Seq, limit: Value, kind: type) -> Seq:
    before, after = search.constant(old), search.constant(new)
    if before and after and len(before) == len(after) == 1 and type(limit) is int and limit < 0:
        return Seq.view(Swapped(seq.narrowed(svm), {before[0]: after[0]}, kind), seq.length)
    if svm.decide(gt(old.length, 0)):
        return join(new, split(svm, seq, old, limit))
    pieces = [EMPTY, *(seq.part(svm, index, 1) for index in range(count_out(svm, seq.length))), EMPTY]
    if svm.decide(and_(le(0, limit), le(limit, len(pieces) - 2))):
        kept = count_out(svm, limit)
        pieces[kept:] = [join(EMPTY, pieces[kept:])]
    return join(new, pieces)


class Replaced(text.Later):
    """Text in which every one of a certain character gave way to a constant."""

    __slots__ = ("_new", "_old")

    def __init__(self, value: text.Text, old: Any, new: Any) -> None:
        def compute(svm: SVM) -> Seq:
            seq, before, after = (text.codes(svm, part) for part in (value, old, new))
            seq = replace(svm, seq, before, after, -1, kind)
            # The equality is true, but hard for the solver to see.
            if (counted := svm.get(_LENGTHS[self])) is not None:
                svm.assume(eq(counted, seq.length), "definition")
            return seq

        kind = value.type
        super().__init__(kind, compute, kind.replace, (value, old, new), "{}.replace({}, {})")
        self._old, self._new = ord(old), [*map(ord, new)] if kind is str else list(new)

    def length(self, svm: SVM) -> Value:
        growth = len(self._new) - 1
        added = growth and mul(text.tally(svm, self.operands[0], self._old), growth)
        length = add(text.length(svm, self.operands[0]), added)
        svm.set(_LENGTHS[self], length)
        return length

    def truth(self, svm: SVM) -> Value:
        return text.truth(svm, self.operands[0]) if self._new else self.has_any(svm, ~RangeSet(()))

    def has_any(self, svm: SVM, members: RangeSet) -> Value:
        brings_one = any(code in members for code in self._new)
        return text.has_any(
            svm, self.operands[0], members | one(self._old) if brings_one else members & ~one(self._old)
        )

    def tally(self, svm: SVM, code: int) -> Value:
        kept = 0 if code == self._old else text.tally(svm, self.operands[0], code)
        brought = self._new.count(code)
        return add(kept, brought and mul(text.tally(svm, self.operands[0], self._old), brought))


class Stripped(text.Later):
    __slots__ = ("_unwanted",)

    def __init__(self, value: text.Text, method: str, chars: Any) -> None:
        def compute(svm: SVM) -> Seq:
            return strip(svm, text.codes(svm, value), self._unwanted(), method)

        operands, holes = ((value,), "") if chars is None else ((value, chars), "{}")
        super().__init__(
            value.type, compute, getattr(value.type, method), operands, f"{{}}.{method}({holes})"
        )
        if chars is None:
            self._unwanted: Callable[[], RangeSet] = partial(char_class, "isspace", value.type is bytes)
        else:
            self._unwanted = partial(RangeSet.of, [*map(ord, chars)] if value.type is str else chars)

    def truth(self, svm: SVM) -> Value:
        return called(self.has_any(svm, ~self._unwanted()), lambda: f"bool({text.operand_text(self)})")

    def has_any(self, svm: SVM, members: RangeSet) -> Value:
        if members & self._unwanted():
            return super().has_any(svm, members)
        return text.has_any(svm, self.operands[0], members)


def translate(svm: SVM, seq: Seq, table: dict[int, list[int]], kind: type) -> Seq:
    """`table` gives the codes to put for a code."""
    swaps = {old: new[0] for old, new in table.items() if len(new) == 1 and new[0] != old}
    others = {old: new for old, new in table.items() if len(new) != 1}
    seq, pieces = seq.narrowed(svm), list[Seq]()

    def swapped(part: Seq) -> Seq:
        return Seq.view(Swapped(part, swaps, kind), part.length) if swaps else part

    while _may_go_on(svm, pieces, -1) and (parts := search.cut_at_member(svm, seq, RangeSet.of(others))):
        before, found, seq = parts
        for new in dict.fromkeys(map(tuple, others.values())):
            if svm.decide(found.test(0, RangeSet.of(old for old in others if tuple(others[old]) == new))):
                pieces.append(swapped(before).concat(Seq.of(new)))
                break
    return join(EMPTY, [*pieces, swapped(seq)])
