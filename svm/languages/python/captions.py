"""Source text for sequences, and for the long terms that one call on a sequence makes."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from svm.languages.python.segments import Run, Segment, Show, View, same
from svm.languages.python.seq import Seq
from svm.languages.python.syntax import CAPTIONS, SYNTAX
from svm.terms import integers
from svm.terms.logic import AND, FORALL, ITE, NOT, OR, not_
from svm.terms.printing import COMPARISON, PRIMARY
from svm.terms.term import Term, Value

_MAX_CAPTIONS = 50_000
_MAX_LISTED = 50
_OPPOSITES = {"==": "!=", "in": "not in", "<": ">=", "<=": ">"}


def _remember(term: Value, text: Callable[[], tuple[str, int]], always: bool = False) -> None:
    if type(term) is Term and (
        always or (term.args[0] if term.op is NOT else term).op in (AND, OR, FORALL, ITE)
    ):
        if len(CAPTIONS) > _MAX_CAPTIONS:
            CAPTIONS.clear()
        CAPTIONS.setdefault(term, text)


def called(term: Value, text: Callable[[], str], always: bool = False) -> Value:
    """Has a compound term print as the call that made it."""
    _remember(term, lambda: (text(), PRIMARY), always)
    if type(term) is Term and term.op is NOT:
        _remember(term.args[0], lambda: (f"not {text()}", COMPARISON - 1))
    return term


def related(term: Value, left: Callable[[], str], sign: str, right: Callable[[], str]) -> Value:
    """Has a compound condition and its negation print as the comparison that made them."""
    if type(term) is Term:
        _remember(term, lambda: (f"{left()} {sign} {right()}", COMPARISON))
        _remember(not_(term), lambda: (f"{left()} {_OPPOSITES[sign]} {right()}", COMPARISON))
    return term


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
            parts += map(_character, map(show, codes)) if symbolic else [repr("".join(map(chr, codes)))]
        return " + ".join(parts) or "''"
    if issubclass(cls, bytes | bytearray) and Term not in map(type, items):
        return repr(bytes(items) if issubclass(cls, bytes) else bytearray(items))
    listed = ", ".join([*map(show, items[:_MAX_LISTED]), *["…"] * (len(items) > _MAX_LISTED)])
    if issubclass(cls, tuple):
        return f"({listed}{',' * (len(items) == 1)})"
    return f"[{listed}]" if cls is list else f"{cls.__name__}([{listed}])"


def _character(code: str) -> str:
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
