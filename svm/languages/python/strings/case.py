"""Case conversion. A few characters become two or three, and a sigma depends on its neighbours."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from svm.languages.python.sequences.captions import called, operand_text
from svm.languages.python.sequences.segments import Show, Source, is_in, same
from svm.languages.python.sequences.seq import Seq, character_text, count_out
from svm.languages.python.strings import search, text
from svm.languages.python.strings.lookup import Offsets
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.unicode import case_changes, char_class, one
from svm.terms.integers import eq, gt, sub
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_SIGMA, _SMALL_SIGMA, _FINAL_SIGMA = map(ord, "Σσς")


class _Conversion:
    """One method's tables. Column k holds the k-th character that each code becomes."""

    def __init__(self, method: str, binary: bool) -> None:
        self.method, self.binary = method, binary
        changes = case_changes(method, binary)
        self.columns = [
            Offsets({code: to[k] for code, to in changes.items() if len(to) > k}) for k in range(3)
        ]
        self.longer = [RangeSet.of(self.columns[k].table) for k in (1, 2)]
        self.sees_sigma = changes.get(_SIGMA) == (_SMALL_SIGMA,) and method != "casefold"
        self.irregular = self.longer[0] | one(_SIGMA) if self.sees_sigma else self.longer[0]
        self.irregular_results = [to for to in changes.values() if len(to) > 1]
        if self.sees_sigma:
            self.irregular_results += [(_SMALL_SIGMA,), (_FINAL_SIGMA,)]


_conversion = cache(_Conversion)


@lru_cache(4096)
def _preimage(table: _Conversion, column: int, members: RangeSet, regular: bool = False) -> RangeSet:
    moved = table.columns[column].table
    found = RangeSet.of(code for code, result in moved.items() if result in members)
    if column == 0:
        found |= members & ~RangeSet.of(moved)
    return found & ~table.irregular if regular else found


@lru_cache(4096)
def _converted(table: _Conversion, column: int, code: Value) -> Value:
    result = table.columns[column].apply(code)

    def shift() -> str:
        char = character_text(SYNTAX.text(code))
        return f"(ord({char}.{table.method}()[{column}]) - ord({char}))"

    called(sub(result, code), shift)
    return result


class _Regular(Source):
    """A text converted character by character. An irregular character passes no test."""

    sort = INT

    def __init__(self, seq: Seq, table: _Conversion) -> None:
        self.seq, self.table, self.size = seq, table, seq.length

    def term(self, index: Value) -> Value:
        return _converted(self.table, 0, self.seq.term(index))

    def test(self, index: Value, members: RangeSet) -> Value:
        return self.seq.test(index, _preimage(self.table, 0, members, True))

    def describe(self, show: Show) -> str:
        return f"{operand_text(self.seq, bytes if self.table.binary else str)}.{self.table.method}()"


class _Character(_Regular):
    """All that one character becomes. `final` is the condition that it is a sigma that ends a word."""

    def __init__(self, svm: SVM, seq: Seq, table: _Conversion, final: Value) -> None:
        super().__init__(seq, table)
        self.final = final
        settled = svm.decide if svm.spells_out else svm.known
        two, three = (settled(seq.test(0, longer)) for longer in table.longer)
        self.size = called(ite(three, 3, ite(two, 2, 1)), lambda: f"len({self.describe(SYNTAX.text)})")

    def _by_column(self, index: Value, cell: Callable[[int], Value]) -> Value:
        if type(index) is int or same(self.size, 1):
            return cell(min(max(index, 0), 2) if type(index) is int else 0)
        return ite(eq(index, 0), cell(0), ite(eq(index, 1), cell(1), cell(2)))

    def term(self, index: Value) -> Value:
        usual = self._by_column(index, lambda column: _converted(self.table, column, self.seq.term(0)))
        return ite(self.final, _FINAL_SIGMA, usual)

    def test(self, index: Value, members: RangeSet) -> Value:
        usual = self._by_column(
            index, lambda column: self.seq.test(0, _preimage(self.table, column, members))
        )
        return ite(self.final, is_in(_FINAL_SIGMA, members), usual)


def _follows_cased(characters: list[Seq]) -> list[Value]:
    """For each character, whether the nearest one before it that counts for case is cased."""
    found: list[Value] = [False]
    for char in characters[:-1]:
        skipped = and_(char.test(0, char_class("case_ignorable")), found[-1])
        found.append(or_(char.test(0, char_class("before_final_sigma")), skipped))
    return found


def _one_by_one(svm: SVM, seq: Seq, method: str, binary: bool) -> Seq:
    characters = [seq.part(svm, index, 1) for index in range(count_out(svm, seq.length))]
    tables = [
        _conversion(_method_at(svm, method, characters, index, binary), binary)
        for index in range(len(characters))
    ]
    finals: list[Value] = [False] * len(characters)
    has_context = len(characters) > 1 and any(table.sees_sigma for table in tables)
    if has_context and svm.decide(search.has_any(svm, seq, one(_SIGMA))):
        contexts = zip(
            characters, _follows_cased(characters), _follows_cased(characters[::-1])[::-1], strict=True
        )
        finals = [and_(char.test(0, one(_SIGMA)), before, not_(after)) for char, before, after in contexts]
    parts = zip(characters, tables, finals, strict=True)
    sources = [_Character(svm, char, table, and_(table.sees_sigma, final)) for char, table, final in parts]
    return Seq.joined(segment for source in sources for segment in Seq.view(source, source.size).segments)


def _method_at(svm: SVM, method: str, characters: list[Seq], index: int, binary: bool) -> str:
    if method not in ("title", "capitalize"):
        return method
    if index and (
        method == "capitalize" or svm.decide(characters[index - 1].test(0, char_class("cased", binary)))
    ):
        return "lower"
    return "title"


def _regular(seq: Seq, table: _Conversion) -> Seq:
    return Seq.view(_Regular(seq, table), seq.length)


def convert(svm: SVM, seq: Seq, method: str, binary: bool) -> Seq:
    seq = seq.narrowed(svm)
    if method != "title" and not same(seq.length, 1):
        table = _conversion("lower" if method == "capitalize" else method, binary)
        if not svm.decide(search.has_any(svm, seq, table.irregular)):
            if method != "capitalize" or not svm.decide(gt(seq.length, 0)):
                return _regular(seq, table)
            first = _one_by_one(svm, seq.part(svm, 0, 1), method, binary)
            return first.concat(_regular(seq.part(svm, 1, sub(seq.length, 1)), table))
    return _one_by_one(svm, seq, method, binary)


def _can_meet(result: tuple[int, ...], needle: list[int], whole: bool) -> bool:
    """Whether a needle could lie over some of what an irregular character becomes."""
    starts = range(len(needle) - len(result) + 1) if whole else range(1 - len(result), len(needle))
    return any(
        all(needle[start + k] == code for k, code in enumerate(result) if 0 <= start + k < len(needle))
        for start in starts
    )


class Converted(text.Later):
    """Text after a case method. Most constants can be looked for in it without a fork."""

    __slots__ = ("method",)

    def __init__(self, value: text.Text, method: str) -> None:
        def compute(svm: SVM) -> Seq:
            return convert(svm, text.codes(svm, value), method, value.type is bytes)

        super().__init__(value.type, compute, getattr(value.type, method), (value,), f"{{}}.{method}()")
        self.method = method

    def truth(self, svm: SVM) -> Value:
        return text.truth(svm, self.operands[0])

    def has_any(self, svm: SVM, members: RangeSet) -> Value:
        if self.method in ("title", "capitalize") or (_SMALL_SIGMA in members) != (_FINAL_SIGMA in members):
            return super().has_any(svm, members)
        table = _conversion(self.method, self.type is bytes)
        first, second, third = (_preimage(table, column, members) for column in range(3))
        return text.has_any(svm, self.operands[0], first | second | third)

    def stand_in(self, svm: SVM, needle: list[int], whole: bool) -> Seq:
        seq = text.codes(svm, self.operands[0]).narrowed(svm)
        if self.method not in ("title", "capitalize"):
            table = _conversion(self.method, self.type is bytes)
            if not any(_can_meet(result, needle, whole) for result in table.irregular_results):
                return _regular(seq, table)
        if whole and svm.decide(gt(seq.length, len(needle))):
            return seq  # It is too long to be equal, and conversion never shortens a text.
        return text.codes(svm, self)
