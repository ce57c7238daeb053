"""The named methods of str, bytes and bytearray."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from svm.languages.python.models.builtins.operands import c_int, machine_int
from svm.languages.python.models.builtins.strings import TEXTS, like, needle_of
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.foreign import host_values
from svm.languages.python.runtime.registry import methods, model
from svm.languages.python.sequences import captions, quantified, slices
from svm.languages.python.sequences.lists import content
from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import case, encodings, padding, reprs, search, splitting, text
from svm.languages.python.strings.pieces import pieces_of
from svm.languages.python.strings.text import Text, codes, kind_of, operand_text, text_of
from svm.languages.python.values.base import MISSING, as_int, force, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.unicode import ASCII, char_class, one
from svm.machine.svm import SVM
from svm.terms.integers import add, eq, floordiv, gt, le, mod, sub
from svm.terms.logic import and_, implies, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import Term, Value

_BEYOND_LATIN_1 = ~RangeSet((0, 256))
_REFUSED: dict[str, type | tuple[type, ...]] = {
    "center": memoryview,
    "ljust": memoryview,
    "rjust": memoryview,
    "hex": (memoryview, bytearray),
}
"""The bytes-like classes that a method does not take as it takes bytes."""


def _argument(svm: SVM, value: Value) -> Value:
    value = force(svm, value)
    if is_a(value, tuple):
        return tuple(_argument(svm, item) for item in content(svm, value).items(svm))
    if kind_of(value) is not None:
        return text.shallow(svm, value)
    number = as_int(value)
    return value if number is None else svm.known(number)


def _sample(svm: SVM, value: Value) -> Any:
    """A harmless host value of the same class, to have CPython itself check the arguments' types."""
    if is_plain(value) and type(value) is not int:
        return value
    if type(value) is tuple:
        return tuple(_sample(svm, item) for item in value)
    if isinstance(value, Text):
        return "b" if value.type is str else b"b"
    if type(value) in (Term, int):
        return type_of(value)(1)
    slices.refuse_index_method(svm, value)
    return type(type_name(value), (), {})()


def _run(
    implementation: Any, name: str, svm: SVM, receiver: Value, /, *args: Value, **keywords: Value
) -> Value:
    value, given = text.shallow(svm, receiver), [_argument(svm, arg) for arg in args]
    named = {key: _argument(svm, arg) for key, arg in keywords.items()}
    host = getattr(type_of(value), name)
    if name.endswith("partition") and not is_a(receiver, bytearray):
        _note_kept_classes(svm, receiver, *args)
    if name.endswith("split") and type_of(receiver) is not str and is_a(receiver, str):
        _note_kept_whole(svm, value, given[0] if given else named.get("sep"))
    if name in _REFUSED and any(is_a(arg, _REFUSED[name]) for arg in (*args, *keywords.values())):
        svm.hand_over(f"{name} is not modelled for these arguments")
    if is_plain((value, *given, *named.values())):
        result = host_call(svm, host, value, *given, **named)
    else:
        samples = {key: _sample(svm, arg) for key, arg in named.items()}
        trial = partial(host, type_of(value)(), *[_sample(svm, arg) for arg in given], **samples)
        try:
            trial()
        except TypeError:
            # An earlier item of a tuple may match before the bad one is reached.
            if any(type(arg) is tuple for arg in given):
                svm.hand_over(f"{name} is not modelled for these arguments")
            host_call(svm, trial)
        except (ValueError, LookupError):
            pass
        result = implementation(svm, name, value, *given, **named)
    if isinstance(result, Seq):
        if not is_a(receiver, bytearray):
            return svm.allocate(list, result)
        result = result.items(svm)
    if type(result) in (list, tuple):
        items = [like(svm, receiver, item) for item in result]
        return tuple(items) if type(result) is tuple else svm.allocate(list, Seq.of(items))
    return like(svm, receiver, result) if kind_of(result) is bytes else result


def _note_kept_classes(svm: SVM, *operands: Value) -> None:
    """`partition` may give its very operands back, whatever their classes."""
    if any(type_of(each) not in (str, bytes) for each in operands):
        svm.mark("the parts of a partition were taken to be plain str or bytes")


def _note_kept_whole(svm: SVM, value: Value, separator: Value) -> None:
    """`split` gives its very receiver as the one piece if the separator is too long or too wide for it."""
    if kind_of(separator) is str:
        is_longer = gt(text.length(svm, separator), text.length(svm, value))
        if svm.decide(or_(is_longer, text.has_any(svm, separator, _BEYOND_LATIN_1))):
            svm.mark("the pieces of a split were taken to be plain str")


def _method(*names: str) -> Callable[[Any], Any]:
    """Registers `implementation(svm, name, value, ...)`. Text comes as str or bytes, of the right kinds."""

    def register(implementation: Any) -> Any:
        for name in names:
            model(methods(TEXTS, name), pure=True)(partial(_run, implementation, name))
        return implementation

    return register


def _call_text(name: str, value: Value, *args: Value) -> Callable[[], str]:
    return lambda: (
        f"{operand_text(value)}.{name}({', '.join(operand_text(arg) for arg in args if arg is not None)})"
    )


def _later(name: str, value: Value, args: tuple[Value, ...], compute: Callable[[SVM], Seq]) -> Value:
    kind = type_of(value)
    return text.Later(
        kind, compute, getattr(kind, name), (value, *args), f"{{}}.{name}({', '.join(['{}'] * len(args))})"
    )


def _is_binary(value: Value) -> bool:
    return type_of(value) is bytes


@_method("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric", "isprintable", "isspace")
def _all_of_class(svm: SVM, name: str, value: Value) -> Value:
    members = ASCII if name == "isascii" else char_class(name, _is_binary(value))
    filled = name in ("isascii", "isprintable") or text.truth(svm, value)
    return captions.called(and_(filled, not_(text.has_any(svm, value, ~members))), _call_text(name, value))


@_method("islower", "isupper")
def _all_of_case(svm: SVM, name: str, value: Value) -> Value:
    members, spoilers = (char_class(test, _is_binary(value)) for test in (name, f"spoils_{name[2:]}"))
    condition = and_(text.has_any(svm, value, members), not_(text.has_any(svm, value, spoilers)))
    return captions.called(condition, _call_text(name, value))


@_method("istitle")
def _is_title(svm: SVM, name: str, value: Value) -> Value:
    seq = codes(svm, value).narrowed(svm)
    capital, small, cased = (char_class(test, _is_binary(value)) for test in ("istitle", "islower", "cased"))

    def fits(index: Value) -> Value:
        follows = and_(gt(index, 0), seq.test(sub(index, 1), cased))
        return and_(
            implies(seq.test(index, capital), not_(follows)), implies(seq.test(index, small), follows)
        )

    condition = and_(search.has_any(svm, seq, cased), quantified.every(svm, quantified.indices(seq), fits))
    return captions.called(condition, _call_text(name, value))


@_method("isidentifier")
def _is_identifier(svm: SVM, name: str, value: Value) -> Value:
    seq = codes(svm, value).narrowed(svm)
    continues = search.has_only(svm, seq, char_class("continues_identifier"))
    return captions.called(
        and_(gt(seq.length, 0), seq.test(0, char_class(name)), continues), _call_text(name, value)
    )


@_method("lower", "upper", "casefold", "swapcase", "title", "capitalize")
def _convert(svm: SVM, name: str, value: Text) -> Value:
    return case.Converted(value, name)


def _window(svm: SVM, value: Value, start: Value, end: Value) -> tuple[Value, Seq] | None:
    """Where a search begins and what it sees; `None` if it begins past its end, where nothing is found."""
    seq = codes(svm, value)
    if start is None and end is None:
        return 0, seq
    end = seq.length if end is None else slices.clamped(svm, end, seq.length)
    if start is None or svm.decide(gt(0, start)):
        start = 0 if start is None else slices.clamped(svm, start, seq.length)
    return (
        (start, seq.narrowed(svm).part(svm, start, sub(end, start))) if svm.decide(le(start, end)) else None
    )


@_method("startswith", "endswith")
def _has_end(
    svm: SVM, name: str, value: Value, wanted: Value, start: Value = None, end: Value = None
) -> Value:
    test, conditions = search.starts_with if name == "startswith" else search.ends_with, []
    for option in wanted if type(wanted) is tuple else (wanted,):
        if start is None and end is None:
            if name == "startswith" and is_plain(option) and text.starts_known(value).startswith(option):
                return True
            conditions.append(test(svm, text.searched(svm, value, option), codes(svm, option)))
        elif (window := _window(svm, value, start, end)) is not None:
            conditions.append(test(svm, window[1], codes(svm, option)))
    return captions.called(or_(*conditions), _call_text(name, value, wanted, start, end))


@_method("find", "rfind", "index", "rindex")
def _find(svm: SVM, name: str, value: Value, wanted: Value, start: Value = None, end: Value = None) -> Value:
    needle, window = codes(svm, needle_of(svm, wanted)), _window(svm, value, start, end)
    parts = window and search.cut_at(svm, window[1], needle, name[0] == "r")
    if window and parts:
        return add(window[0], parts[0].length)
    if name.endswith("index"):
        throw(svm, ValueError, "subsection not found" if _is_binary(value) else "substring not found")
    return -1


@_method("count")
def _count(svm: SVM, name: str, value: Value, wanted: Value, start: Value = None, end: Value = None) -> Value:
    needle, window = codes(svm, needle_of(svm, wanted)).tightened(svm), _window(svm, value, start, end)
    if window is None:
        return 0
    seq, known = window[1], search.constant(needle)
    if not svm.decide(gt(needle.length, 0)):
        return add(seq.length, 1)
    if not svm.decide(eq(needle.length, 1)):
        return len(splitting.split(svm, seq, needle)) - 1
    code = needle.get(svm, 0)
    return splitting.occurrences(
        svm, seq, code, lambda part, i: part.test(i, one(code)) if known else eq(part.term(i), code)
    )


@_method("strip", "lstrip", "rstrip")
def _strip(svm: SVM, name: str, value: Value, chars: Value = None) -> Value:
    if not isinstance(chars, Text):
        return splitting.Stripped(value, name, chars)

    def compute(svm: SVM) -> Seq:
        return splitting.strip(svm, codes(svm, value).narrowed(svm), codes(svm, chars), name)

    return _later(name, value, (chars,), compute)


@_method("removeprefix", "removesuffix")
def _remove_end(svm: SVM, name: str, value: Value, unwanted: Value) -> Value:
    def compute(svm: SVM) -> Seq:
        seq, end, at_start = codes(svm, value), codes(svm, unwanted), name == "removeprefix"
        condition = (search.starts_with if at_start else search.ends_with)(svm, seq, end)
        if not svm.decide(
            captions.called(condition, _call_text("startswith" if at_start else "endswith", value, unwanted))
        ):
            return seq
        return seq.part(svm, end.length if at_start else 0, sub(seq.length, end.length))

    return _later(name, value, (unwanted,), compute)


def _separator(svm: SVM, value: Value) -> Seq:
    seq = codes(svm, value)
    if svm.decide(eq(seq.length, 0), "check"):
        throw(svm, ValueError, "empty separator")
    return seq


@_method("split", "rsplit")
def _split(svm: SVM, name: str, value: Value, sep: Value = None, maxsplit: Value = -1) -> Value:
    last, maxsplit = name == "rsplit", machine_int(svm, maxsplit)
    is_simple = sep is None or (is_plain(sep) and len(sep) == 1)
    if is_simple and type(maxsplit) is int and maxsplit < 0:
        return pieces_of(svm, type_of(value), codes(svm, value), sep)
    if sep is None:
        pieces = splitting.words(
            svm, codes(svm, value), char_class("isspace", _is_binary(value)), maxsplit, last
        )
    else:
        separator = _separator(svm, sep)
        pieces = splitting.split(svm, codes(svm, value), separator, maxsplit, last)
    return [text_of(type_of(value), piece) for piece in pieces]


@_method("splitlines")
def _split_lines(svm: SVM, name: str, value: Value, keepends: Value = 0) -> Value:
    if sys.version_info < (3, 12):
        c_int(svm, keepends)
    pieces = splitting.lines(
        svm, codes(svm, value), _is_binary(value), svm.decide(protocols.truth(svm, keepends))
    )
    return [text_of(type_of(value), piece) for piece in pieces]


@_method("partition", "rpartition")
def _partition(svm: SVM, name: str, value: Value, separator: Value) -> Value:
    kind, last, needle = type_of(value), name == "rpartition", _separator(svm, separator)
    parts = search.cut_at(svm, codes(svm, value), needle, last)
    if parts is None:
        return (kind(), kind(), value) if last else (value, kind(), kind())
    return text_of(kind, parts[0]), separator, text_of(kind, parts[1])


@_method("replace")
def _replace(svm: SVM, name: str, value: Value, old: Value, new: Value, count: Value = -1) -> Value:
    count = machine_int(svm, count)
    if is_plain((old, new, count)) and len(old) == 1 and count < 0:
        return splitting.Replaced(value, old, new)

    def compute(svm: SVM) -> Seq:
        return splitting.replace(
            svm, codes(svm, value), codes(svm, old), codes(svm, new), count, type_of(value)
        )

    return _later(
        name, value, (old, new) if type(count) is int and count == -1 else (old, new, count), compute
    )


@_method("ljust", "rjust", "center")
def _justify(svm: SVM, name: str, value: Value, width: Value, *fill: Value) -> Value:
    width = machine_int(svm, width)
    filler = codes(svm, fill[0]) if fill else reprs.literal(" ")
    if not svm.decide(eq(filler.length, 1), "check"):
        host_call(svm, getattr(type_of(value)(), name), 0, type_of(value)())

    def compute(svm: SVM) -> Seq:
        seq, unit = codes(svm, value), Seq.of([filler.get(svm, 0)])
        if name != "center":
            return padding.pad(svm, seq, width, unit, "<" if name == "ljust" else ">")
        missing = padding.shortfall(svm, width, seq.length)
        before = add(floordiv(missing, 2), ite(eq(mod(width, 2), 1), mod(missing, 2), 0))
        return unit.repeated(svm, before).concat(seq).concat(unit.repeated(svm, sub(missing, before)))

    return _later(name, value, (width, *fill), compute)


@_method("zfill")
def _zero_fill(svm: SVM, name: str, value: Value, width: Value) -> Value:
    width = machine_int(svm, width)

    def compute(svm: SVM) -> Seq:
        seq, sign = codes(svm, value), EMPTY
        if svm.decide(or_(*[search.starts_with(svm, seq, reprs.literal(mark)) for mark in "+-"])):
            sign, seq = seq.part(svm, 0, 1), seq.drop(svm, 1)
        return padding.pad(svm, seq, width, reprs.literal("0"), "=", sign)

    return _later(name, value, (width,), compute)


@_method("expandtabs")
def _expand_tabs(svm: SVM, name: str, value: Value, tabsize: Value = 8) -> Value:
    tabsize = c_int(svm, tabsize)

    def compute(svm: SVM) -> Seq:
        done, rest, column = EMPTY, codes(svm, value), 0
        while parts := search.cut_at(svm, rest, reprs.literal("\t")):
            before, rest = parts
            line = search.cut_at_member(svm, before, RangeSet.of(b"\r\n"), last=True)
            column = add(column, before.length) if line is None else line[2].length
            gap = sub(tabsize, mod(column, tabsize)) if svm.decide(gt(tabsize, 0)) else 0
            done, column = done.concat(before).concat(reprs.literal(" ").repeated(svm, gap)), 0
        return done.concat(rest)

    return _later(name, value, (tabsize,), compute)


@_method("encode", "decode")
def _recode(svm: SVM, name: str, value: Value, encoding: Value = "utf-8", errors: Value = "strict") -> Value:
    names = [text.settle(svm, part, "the name of an encoding is approximated") for part in (encoding, errors)]
    if encodings.is_own_handler(names[1]):
        svm.hand_over("an error handler that the program has registered is not modelled")
    if not isinstance(value, Text):
        return host_call(svm, getattr(value, name), *names)
    return (encodings.encode if name == "encode" else encodings.decode)(svm, value, *names)


@_method("hex")
def _hex(svm: SVM, name: str, value: Value, sep: Value = MISSING, bytes_per_sep: Value = 1) -> Value:
    args = () if sep is MISSING else (sep,)
    if any(type(arg) is not str for arg in args) or type(bytes_per_sep) is not int or bytes_per_sep != 1:
        svm.hand_over("hex is not modelled for these arguments")
    host_call(svm, bytes.hex, b"", *args)

    def compute(svm: SVM) -> Seq:
        return splitting.join(
            reprs.literal("".join(args)), [reprs.hex_digits(byte, 2) for byte in codes(svm, value).items(svm)]
        )

    return text.Later(str, compute, bytes.hex, (value, *args), "{}.hex()")


@model(methods(TEXTS, "translate"))
def _translate(svm: SVM, receiver: Value, table: Value, /, *args: Value, **keywords: Value) -> Value:
    value, reason = text.shallow(svm, receiver), "a translation table is approximated"
    given = host_values(svm, [table, *args, *keywords.values()], reason)
    kind = type_of(value)
    if given is None or (isinstance(value, Text) and kind is str and type(given[0]) is not dict):
        svm.hand_over("translate is not modelled for this table")

    def host(sample: Any) -> Any:
        return sample.translate(
            *given[: len(args) + 1], **dict(zip(keywords, given[len(args) + 1 :], strict=True))
        )

    if not isinstance(value, Text):
        return like(svm, receiver, host_call(svm, host, value))
    if kind is str and any(type(key) not in (int, str) for key in given[0]):
        svm.hand_over("translate is not modelled for a table whose keys may only equal code points")
    keys = (
        [key for key in given[0] if type(key) is int and 0 <= key <= 0x10FFFF] if kind is str else range(256)
    )
    try:
        changes = {key: codes(svm, host(text_of(kind, Seq.of([key])))).items(svm) for key in keys}
    except (TypeError, ValueError):
        svm.hand_over("translate is not modelled for this table")
    compute = partial(_translated, value, changes)
    return like(svm, receiver, text.Later(kind, compute, host, (value,), "{}.translate(…)"))


def _translated(value: Text, changes: dict[int, list[int]], svm: SVM) -> Seq:
    return splitting.translate(svm, codes(svm, value), changes, value.type)
