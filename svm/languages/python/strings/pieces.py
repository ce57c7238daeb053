"""The pieces of a split text past the first few. Their number is a term, so splitting forks only so often."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from svm.languages.python.sequences import quantified
from svm.languages.python.sequences.captions import operand_text
from svm.languages.python.sequences.segments import Show, Source, Valuation, same
from svm.languages.python.sequences.seq import Seq, count_out
from svm.languages.python.strings import search, splitting, text
from svm.languages.python.values.unicode import char_class, one
from svm.terms.integers import add, eq, gt, sub
from svm.terms.logic import and_, iff, not_, or_
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_FIELDS_AT_ONCE, _WORDS_AT_ONCE = 8, 7


class _Pieces(Source):
    """`seq.split(separator)`, for one character or for white space."""

    def __init__(self, svm: SVM, kind: type, seq: Seq, separator: Any) -> None:
        self.kind, self.seq, self.separator = kind, seq, separator
        if separator is None:
            self.gaps = char_class("isspace", kind is bytes)
            self.size = quantified.count(svm, quantified.indices(seq), self._starts_word)
        else:
            self.gaps = one(ord(separator))
            self.size = add(search.tally(svm, seq, lambda part, index: part.test(index, self.gaps)), 1)

    def _starts_word(self, index: Value) -> Value:
        follows_gap = or_(eq(index, 0), self.seq.test(sub(index, 1), self.gaps))
        return and_(follows_gap, not_(self.seq.test(index, self.gaps)))

    def _first(self, svm: SVM, seq: Seq, last: bool = False) -> tuple[Seq, Seq]:
        """The first or last piece, and the rest of the text."""
        if self.separator is None:
            seq = splitting.strip_end(svm, seq, self.gaps, last)
        parts = search.cut_at_member(svm, seq, self.gaps, last)
        if parts is None:
            return seq, Seq.of(())
        return (parts[2], parts[0]) if last else (parts[0], parts[2])

    def _state_count(self, svm: SVM, rest: Seq, before: int) -> None:
        """Ties the count to what is left of the text, which is true but takes induction to see."""
        if self.separator is None:
            fact = iff(search.has_any(svm, rest, ~self.gaps), gt(self.size, before))
        else:
            fact = iff(search.has_any(svm, rest, self.gaps), gt(self.size, before + 1))
        svm.assume(fact, "definition")

    def read(self, svm: SVM, index: Value) -> Value:
        if same(add(index, 1), self.size):
            return text.text_of(self.kind, self._first(svm, self.seq, last=True)[0])
        rest = self.seq
        for before in range(count_out(svm, index) + 1):
            self._state_count(svm, rest, before)
            piece, rest = self._first(svm, rest)
        return text.text_of(self.kind, piece)

    def peek(self, model: Valuation, index: int) -> Value:
        return text.Spelled(self.kind, self.seq).example(model).split(self.separator)[index]

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return self.kind in classes

    def describe(self, show: Show) -> str:
        argument = "" if self.separator is None else repr(self.separator)
        return f"{operand_text(self.seq, self.kind)}.split({argument})"


def pieces_of(svm: SVM, kind: type, seq: Seq, separator: Any) -> Seq:
    """The items of `split`, for a separator that is `None` or one concrete character."""

    def some_pieces(seq: Seq, limit: int) -> list[Seq]:
        if separator is None:
            return splitting.words(svm, seq, char_class("isspace", kind is bytes), limit, False)
        return splitting.split(svm, seq, text.codes(svm, separator), limit)

    limit = _WORDS_AT_ONCE if separator is None else _FIELDS_AT_ONCE
    pieces, tail = some_pieces(seq, limit), Seq.of(())
    if len(pieces) > limit:
        rest = pieces.pop()
        most = svm.bounds(seq.length)[1]
        if len(rest.segments) == 1 and (most is None or most > 2 * quantified.UNROLLED):
            source = _Pieces(svm, kind, rest.narrowed(svm), separator)
            tail = Seq.view(source, source.size)
        else:
            pieces += some_pieces(rest, -1)
    return Seq.of(text.text_of(kind, piece) for piece in pieces).concat(tail)
