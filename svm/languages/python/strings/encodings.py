"""ASCII, Latin-1 and UTF-8 on symbolic text."""

from __future__ import annotations

import codecs
from types import BuiltinFunctionType
from typing import NoReturn

from svm.languages.python.sequences.segments import Run, Window
from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.splitting import join
from svm.languages.python.values.exceptions import host_call, throw_object
from svm.languages.python.values.unicode import ASCII, SURROGATES
from svm.machine.svm import SVM
from svm.terms.integers import add, floordiv, gt, lt, mod, mul, sub
from svm.terms.logic import ite
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value

_LIMITS = {"ascii": 128, "iso8859-1": 256}
_NAMES = {"iso8859-1": "latin-1"}
_HANDLERS = ("strict", "ignore", "replace")
_FOLLOWER = RangeSet((0x80, 0xC0))
# For each range of first bytes: the size of the character, and the range of its second byte.
_LEADS = (
    (0xC2, 0xE0, 2, 0x80, 0xC0),
    (0xE0, 0xE1, 3, 0xA0, 0xC0),
    (0xE1, 0xED, 3, 0x80, 0xC0),
    (0xED, 0xEE, 3, 0x80, 0xA0),
    (0xEE, 0xF0, 3, 0x80, 0xC0),
    (0xF0, 0xF1, 4, 0x90, 0xC0),
    (0xF1, 0xF4, 4, 0x80, 0xC0),
    (0xF4, 0xF5, 4, 0x80, 0x90),
)


def is_own_handler(errors: Value) -> bool:
    try:
        return type(errors) is str and type(codecs.lookup_error(errors)) is not BuiltinFunctionType
    except (LookupError, ValueError):
        return False


def _is_codec(encoding: str) -> bool:
    try:
        codecs.lookup(encoding)
    except (LookupError, ValueError):
        return False
    return True


def _codec(svm: SVM, encoding: str, errors: str) -> str | None:
    name: str = host_call(svm, codecs.lookup, encoding).name
    return name if name in (*_LIMITS, "utf-8") and errors in _HANDLERS else None


def _refuse(svm: SVM, cls: type, codec: str, value: Value, start: Value, end: Value, reason: str) -> NoReturn:
    args = (_NAMES.get(codec, codec), value, start, end, reason)
    fields = dict(zip(("encoding", "object", "start", "end", "reason"), args, strict=True))
    throw_object(svm, svm.create_object(cls, {**fields, "args": args}))


def _utf8(svm: SVM, seq: Seq) -> Seq:
    if svm.decide(search.has_only(svm, seq, ASCII)):
        return seq
    return Seq.joined(_utf8_character(code) for code in seq.items(svm))


def _utf8_character(code: Value) -> Window | Run:
    def by_size(*options: Value) -> Value:
        return ite(
            lt(code, 0x80), options[0], ite(lt(code, 0x800), options[1], ite(lt(code, 0x10000), *options[2:]))
        )

    tail = [add(mod(floordiv(code, 64**place), 64), 0x80) for place in range(3)]
    leads = [add(floordiv(code, 64**place), mark) for place, mark in enumerate((0, 0xC0, 0xE0, 0xF0))]
    cells = [by_size(*leads), by_size(0, *tail), by_size(0, 0, *tail[:2]), tail[0]]
    return Run(cells, 0, 4).part(0, by_size(1, 2, 3, 4))


def encode(svm: SVM, value: text.Text, encoding: str, errors: str) -> Value:
    codec = _codec(svm, encoding, errors)
    if codec is None:
        settled = text.settle(svm, value, f"encoding as {encoding} ({errors}) is approximated")
        return host_call(svm, str.encode, settled, encoding, errors)
    refused = SURROGATES if codec == "utf-8" else ~RangeSet((0, _LIMITS[codec]))
    if errors == "strict" and (parts := search.cut_at_member(svm, text.codes(svm, value), refused)):
        following = search.cut_at_member(svm, parts[2], ~refused)
        end = add(add(parts[0].length, 1), (parts[2] if following is None else following[0]).length)
        reason = "surrogates not allowed" if codec == "utf-8" else f"ordinal not in range({_LIMITS[codec]})"
        _refuse(svm, UnicodeEncodeError, codec, value, parts[0].length, end, reason)

    def compute(svm: SVM) -> Seq:
        pieces, rest = [], text.codes(svm, value)
        while errors != "strict" and (parts := search.cut_at_member(svm, rest, refused)):
            pieces.append(parts[0])
            rest = parts[2]
        seq = join(Seq.of(b"?" if errors == "replace" else b""), [*pieces, rest])
        return _utf8(svm, seq) if codec == "utf-8" else seq

    return text.Later(bytes, compute, str.encode, (value, codec, errors), "{}.encode({})")


def _utf8_step(svm: SVM, seq: Seq) -> tuple[int, Value, str]:
    """How many bytes the first character takes, which is not ASCII, and its code or why there is none."""
    for first, stop, size, lo, hi in _LEADS:
        if not svm.decide(seq.test(0, RangeSet((first, stop)))):
            continue
        code = sub(seq.term(0), 0xFF00 >> size & 0xFF)
        for index in range(1, size):
            if not svm.decide(gt(seq.length, index)):
                return index, None, "unexpected end of data"
            if not svm.decide(seq.test(index, RangeSet((lo, hi)) if index == 1 else _FOLLOWER)):
                return index, None, "invalid continuation byte"
            code = add(mul(code, 64), sub(seq.term(index), 0x80))
        return size, code, ""
    return 1, None, "invalid start byte"


def _decoded(svm: SVM, value: text.Text, codec: str, errors: str) -> Seq:
    whole = rest = text.codes(svm, value)
    done = EMPTY
    while codec != "iso8859-1" and (parts := search.cut_at_member(svm, rest, ~ASCII)):
        rest = parts[1].concat(parts[2])
        size, code, reason = (
            _utf8_step(svm, rest) if codec == "utf-8" else (1, None, "ordinal not in range(128)")
        )
        if reason and errors == "strict":
            start = sub(whole.length, rest.length)
            _refuse(svm, UnicodeDecodeError, codec, value, start, add(start, size), reason)
        done = done.concat(parts[0])
        if not reason:
            done = done.concat(Seq.of([code]))
        elif errors == "replace":
            done = done.concat(Seq.of([0xFFFD]))
        rest = rest.drop(svm, size)
    return done.concat(rest)


def decode(svm: SVM, value: text.Text, encoding: str, errors: str) -> Value:
    # Empty bytes are decoded before the codec is looked up.
    if not _is_codec(encoding) and not svm.decide(text.truth(svm, value), "check"):
        return host_call(svm, bytes.decode, b"", encoding, errors)
    codec = _codec(svm, encoding, errors)
    if codec is None:
        settled = text.settle(svm, value, f"decoding as {encoding} ({errors}) is approximated")
        return host_call(svm, bytes.decode, settled, encoding, errors)
    if isinstance(value, text.Later) and value.host is str.encode and value.operands[1:] == (codec, "strict"):
        return value.operands[0]
    if errors == "strict":
        return text.text_of(str, _decoded(svm, value, codec, errors))
    operands = (value, codec, errors)
    return text.Later(
        str, lambda svm: _decoded(svm, value, codec, errors), bytes.decode, operands, "{}.decode({}, {})"
    )
