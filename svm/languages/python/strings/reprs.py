"""`repr` of numbers, text and plain containers of them, put off until it is looked at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.digits import digits
from svm.languages.python.strings.splitting import join
from svm.languages.python.values.unicode import char_class, one
from svm.terms.integers import add, floordiv, lt, mod, neg
from svm.terms.logic import and_, ite, not_
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, Term, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_NAMED = {9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}
_VISIBLE_ASCII = RangeSet((32, 127))
FLOAT_TEXT = "the text of a float is approximated"


def literal(spelling: str) -> Seq:
    return Seq.of(map(ord, spelling))


def hex_digits(number: Value, count: int) -> Seq:
    nibbles = [mod(floordiv(number, 16**place), 16) for place in range(count - 1, -1, -1)]
    return Seq.of(add(nibble, ite(lt(nibble, 10), 48, 87)) for nibble in nibbles)


def escaped(svm: SVM, seq: Seq, kept: RangeSet, named: dict[int, str], wide: bool = False) -> Seq:
    """The text with a backslash escape for each character that is not `kept`; `wide` ones are JSON's."""
    pieces = []
    while (parts := search.cut_at_member(svm, seq, ~kept)) is not None:
        before, found, seq = parts
        pieces += [before, _escape(svm, found, named, wide)]
    return join(EMPTY, [*pieces, seq])


def _escape(svm: SVM, char: Seq, named: dict[int, str], wide: bool) -> Seq:
    for code, spelling in named.items():
        if svm.decide(char.test(0, one(code))):
            return literal(spelling)
    escapes = [("u", 4)] if wide else [("x", 2), ("u", 4)]
    for letter, count in escapes:
        if svm.decide(char.test(0, RangeSet((0, 16**count)))):
            return literal(f"\\{letter}").concat(hex_digits(char.term(0), count))
    if wide:
        beyond = add(char.term(0), -0x10000)
        halves = add(floordiv(beyond, 1024), 0xD800), add(mod(beyond, 1024), 0xDC00)
        return join(literal("\\u"), [EMPTY, *(hex_digits(half, 4) for half in halves)])
    return literal("\\U").concat(hex_digits(char.term(0), 8))


def _quoted(svm: SVM, seq: Seq, binary: bool) -> Seq:
    single, double = (search.has_any(svm, seq, one(ord(quote))) for quote in "'\"")
    quote = '"' if svm.decide(and_(single, not_(double))) else "'"
    named = {**_NAMED, ord(quote): f"\\{quote}"}
    kept = (_VISIBLE_ASCII if binary else char_class("isprintable")) & ~RangeSet.of(named)
    opening = f"b{quote}" if binary else quote
    return literal(opening).concat(escaped(svm, seq, kept, named)).concat(literal(quote))


def signed(svm: SVM, number: Value, style: str = "d", prefix: str = "") -> Seq:
    if svm.decide(lt(number, 0)):
        return literal(f"-{prefix}").concat(digits(svm, neg(number), style))
    return literal(prefix).concat(digits(svm, number, style))


def spell(svm: SVM, value: Value) -> Seq:
    """The codes of the `repr`. A `Seq` stands for a list."""
    if type(value) is Term:
        if value.sort is INT:
            return signed(svm, value)
        return literal(repr(svm.decide(value) if value.sort is BOOL else svm.settle(value, FLOAT_TEXT)))
    if isinstance(value, text.Text):
        return _quoted(svm, text.codes(svm, value), value.type is bytes)
    if type(value) is not tuple and not isinstance(value, Seq):
        return literal(repr(value))
    items = value.items(svm) if isinstance(value, Seq) else value
    opening, closing = "[]" if isinstance(value, Seq) else ("(", ",)" if len(items) == 1 else ")")
    inside = join(literal(", "), [spell(svm, item) for item in items])
    return literal(opening).concat(inside).concat(literal(closing))


def repr_later(value: Value) -> text.Text:
    pattern = "str({})" if type(value) is Term else "repr({})"
    return text.Later(str, lambda svm: spell(svm, value), repr, (value,), pattern, filled=True)
