"""Source text for the long terms that one call on a sequence makes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from svm.languages.python.sequences.seq import Seq, sequence_text
from svm.languages.python.values.syntax import SYNTAX
from svm.terms.logic import AND, FORALL, ITE, NOT, OR, not_
from svm.terms.printing import COMPARISON, PRIMARY, Text
from svm.terms.term import BOOL, Term, Value, is_atom

_OPPOSITES = {"==": "!=", "in": "not in", "<": ">=", "<=": ">"}


class _Caption:
    """Text that is made once, when the term is first printed."""

    __slots__ = ("_make", "_text", "negation")

    def __init__(self, make: Callable[[], Text]) -> None:
        self._make = make
        self._text: Text | None = None
        self.negation: Term | None = None
        """Holding it keeps its own caption for as long as this one lives."""

    def __call__(self) -> Text:
        if self._text is None:
            self._text = "…", PRIMARY  # The caption may mention its own term.
            self._text = self._make()
        return self._text


def caption(
    term: Value, text: Callable[[], Text], opposite: Callable[[], Text] | None = None, always: bool = False
) -> Value:
    """Has a compound term, and its negation, print as this text.

    An unknown is never captioned: its name may mean something else on another path.
    """
    inner = term.args[0] if type(term) is Term and term.op is NOT else term
    if type(inner) is Term and not is_atom(inner) and (always or inner.op in (AND, OR, FORALL, ITE)):
        shown = term.caption = _Caption(text)
        if term.sort is BOOL:
            negation = shown.negation = not_(term)
            negation.caption = _Caption(opposite or (lambda: SYNTAX.negation(shown())))
    return term


def called(term: Value, text: Callable[[], str], always: bool = False) -> Value:
    """Has a term print as the call that made it."""
    return caption(term, lambda: (text(), PRIMARY), always=always)


def related(term: Value, left: Callable[[], str], sign: str, right: Callable[[], str]) -> Value:
    """Has a condition print as the comparison that made it."""

    def text(sign: str) -> Text:
        return f"{left()} {sign} {right()}", COMPARISON

    return caption(term, partial(text, sign), partial(text, _OPPOSITES[sign]))


def class_of(seq: Seq) -> type:
    """The class to print a sequence of codes in, where only the codes are at hand."""
    first = seq.term(0)
    return bytes if type(first) is Term and is_atom(first) and first.hi == 255 else str


def operand_text(seq: Seq, cls: type) -> str:
    """A sequence of numbers or characters, fit to stand before a dot."""
    text = sequence_text(seq, cls)
    return f"({text})" if len(seq.segments) > 1 else text
