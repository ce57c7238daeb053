"""Source text for sequences, and for the long terms that one call on a sequence makes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import groupby

from svm.languages.python.segments import Run, Segment, Show, View, same
from svm.languages.python.seq import Seq
from svm.languages.python.syntax import CAPTIONS, SYNTAX
from svm.terms import integers
from svm.terms.logic import AND, FORALL, ITE, NOT, OR, not_
from svm.terms.printing import COMPARISON, PRIMARY, Text
from svm.terms.term import BOOL, Term, Value, is_atom

_MAX_CAPTIONS = 50_000
_MAX_LISTED = 50
_OPPOSITES = {"==": "!=", "in": "not in", "<": ">=", "<=": ">"}


class _Caption:
    """Text that is made once, when the term is first printed."""

    __slots__ = ("_make", "_text")

    def __init__(self, make: Callable[[], Text]) -> None:
        self._make = make
        self._text: Text | None = None

    def __call__(self) -> Text:
        if self._text is None:
            self._text = "…", PRIMARY  # in case the caption mentions its own term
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
        if len(CAPTIONS) > _MAX_CAPTIONS:
            CAPTIONS.clear()
        shown = CAPTIONS[term] = _Caption(text)
        if term.sort is BOOL:
            CAPTIONS[not_(term)] = _Caption(opposite or (lambda: SYNTAX.negation(shown())))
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


def sequence_text(seq: Seq, cls: type, show_item: Show = SYNTAX.text) -> str:
    def show(value: Value) -> str:
        if isinstance(value, Run):
            return _run_text(value.items(), cls, show_item)
        return sequence_text(value, cls, show_item) if isinstance(value, Seq) else show_item(value)

    parts = [_segment_text(segment, cls, show) for segment in seq.segments[:_MAX_LISTED]]
    return " + ".join(parts + ["…"] * (len(seq.segments) > _MAX_LISTED)) or _run_text([], cls, show_item)


def _run_text(items: list[Value], cls: type, show: Show) -> str:
    if issubclass(cls, str):
        parts: list[str] = []
        for symbolic, group in groupby(items, lambda item: type(item) is Term):
            codes = list(group)
            parts += map(character_text, map(show, codes)) if symbolic else [repr("".join(map(chr, codes)))]
        return " + ".join(parts) or "''"
    if issubclass(cls, bytes | bytearray) and Term not in map(type, items):
        return repr(bytes(items) if issubclass(cls, bytes) else bytearray(items))
    listed = ", ".join([*map(show, items[:_MAX_LISTED]), *["…"] * (len(items) > _MAX_LISTED)])
    if issubclass(cls, tuple):
        return f"({listed}{',' * (len(items) == 1)})"
    return f"[{listed}]" if cls is list else f"{cls.__name__}([{listed}])"


def character_text(code: str) -> str:
    return (
        code[4:-1] if code.startswith("ord(") and code.endswith("])") and " " not in code else f"chr({code})"
    )


def _segment_text(segment: Segment, cls: type, show: Show) -> str:
    if not isinstance(segment, View):
        return show(segment)
    name, size = segment.source.describe(show), segment.source.size
    if segment.is_whole:
        return name
    start, stop = segment.offset, segment.position(segment.length)
    if same(segment.length, 1) and issubclass(cls, str):
        return f"{name}[{show(start)}]"
    first, last = (0, size) if segment.step > 0 else (None if size is None else integers.sub(size, 1), -1)
    ends = ["" if same(end, default) else show(end) for end, default in ((start, first), (stop, last))]
    return f"{name}[{':'.join(ends + [str(segment.step)] * (segment.step != 1))}]"
