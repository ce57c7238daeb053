"""The operators of str, bytes and bytearray, and the making of str and bytes."""

from __future__ import annotations

from functools import partial
from typing import Any

from svm.languages.python.models.builtins.operands import leave_unless_subclass
from svm.languages.python.models.builtins.sequences import items_without_running, repeat_count
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.iteration import steps, with_size_asked
from svm.languages.python.runtime.length_hints import listed
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, methods, model, primitive
from svm.languages.python.sequences import slices
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.characters import Characters, character
from svm.languages.python.strings.padding import check_code
from svm.languages.python.strings.text import Boxed, Spelled, Text, kind_of
from svm.languages.python.values.base import DONE, MISSING, as_int, force, is_a, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, not_
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Value

TEXTS = (str, bytes, bytearray)
BYTE = RangeSet((0, 256))
_MAX_BUILT = 1 << 24


def like(svm: SVM, receiver: Value, result: Value) -> Value:
    """A result in the receiver's own built-in class: a bytearray's methods give bytearrays."""
    return svm.allocate(bytearray, text.codes(svm, result)) if is_a(receiver, bytearray) else result


@model(methods(TEXTS, "__len__"))
def _length(svm: SVM, value: Value) -> Value:
    return text.length(svm, value)


@steps(*TEXTS)
def _step(svm: SVM, value: Value, position: Value) -> Value:
    if type(value) in (str, bytes) and type(position) is int:
        return value[position] if position < len(value) else DONE
    seq = text.codes(svm, value)
    if type(value) is not Spelled or len(seq.segments) > 1:
        seq = seq.narrowed(svm)
    if not seq.segments or not svm.decide(integers.gt(seq.length, position)):
        return DONE
    return character(svm, seq, position) if kind_of(value) is str else seq.get(svm, position)


@model(methods(TEXTS, "__getitem__"), pure=True)
def _get_item(svm: SVM, value: Value, key: Value) -> Value:
    kind, seq = kind_of(value) or str, text.codes(svm, value).narrowed(svm)
    if type(key) is slice:
        return like(svm, value, text.text_of(kind, slices.take(svm, seq, key)))
    index = as_int(key)
    name = "string"
    if kind is not str:
        name = "bytearray" if is_a(value, bytearray) else "byte"
    if index is None:
        slices.refuse_index_method(svm, key)
        found = f", not {type_name(key)!r}" if kind is str else f" or slices, not {type_name(key)}"
        throw(svm, TypeError, f"{name} indices must be integers{found}")
    index = slices.position(svm, index, seq.length, f"{name} index out of range".removeprefix("byte "))
    return character(svm, seq, index) if kind is str else seq.get(svm, index)


@model(methods(TEXTS, "__add__"), pure=True)
def _add(svm: SVM, left: Value, right: Value) -> Value:
    kind = kind_of(left) or str
    if kind_of(right) is not kind:
        if kind is str:
            throw(svm, TypeError, f'can only concatenate str (not "{type_name(right)}") to str')
        throw(svm, TypeError, f"can't concat {type_name(right)} to {type_name(left)}")
    return like(svm, left, text.concat(svm, kind, (left, right)))


@model(methods(TEXTS, "__mul__", "__rmul__"))
def _multiply(svm: SVM, value: Value, count: Value) -> Value:
    unit, count = text.shallow(svm, value), repeat_count(svm, count)
    if not isinstance(unit, Text) and type(count) is int and len(unit) * count <= _MAX_BUILT:
        return like(svm, value, unit * count)
    kind = type_of(unit)
    if isinstance(unit, Text) and type(unit) is not Spelled:
        repeated = text.Later(
            kind,
            lambda svm: text.codes(svm, unit).repeated(svm, count),
            kind.__mul__,
            (unit, count),
            "({} * ({}))",
        )
        return like(svm, value, repeated)
    return like(svm, value, text.text_of(kind, text.codes(svm, unit).repeated(svm, count)))


def _compare(name: str, svm: SVM, left: Value, right: Value) -> Value:
    accepted: type | tuple[type, ...] = (bytes, bytearray, memoryview)
    if is_a(left, (str, bytes)):
        accepted = str if is_a(left, str) else bytes
    if not is_a(right, accepted):
        return NotImplemented
    if name in ("eq", "ne"):
        same = text.equal(svm, left, right)
        return same if name == "eq" else not_(same)
    low, high = (left, right) if name in ("lt", "le") else (right, left)
    return text.less(svm, low, high, name in ("le", "ge"))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    model(methods(TEXTS, f"__{_name}__"))(partial(_compare, _name))


def check_byte(svm: SVM, value: Value, message: str = "byte must be in range(0, 256)") -> Value:
    number = protocols.index(svm, value)
    if not svm.decide(and_(integers.ge(number, 0), integers.lt(number, 256)), "check"):
        throw(svm, ValueError, message)
    return number


def needle_of(svm: SVM, value: Value) -> Value:
    """What bytes are searched for: bytes, or one byte given as an integer."""
    is_byte = hasattr(type_of(value), "__index__")
    return text.text_of(bytes, Seq.of([check_byte(svm, value)])) if is_byte else value


@model(methods(TEXTS, "__contains__"), pure=True)
def _contains(svm: SVM, value: Value, needle: Value) -> Value:
    if kind_of(value) is bytes:
        needle = needle_of(svm, needle)
    if kind_of(needle) is not kind_of(value):
        if kind_of(value) is str:
            throw(svm, TypeError, f"'in <string>' requires string as left operand, not {type_name(needle)}")
        throw(svm, TypeError, f"a bytes-like object is required, not {type_name(needle)!r}")
    return text.contains(svm, value, needle)


@model(ord, pure=True)
def _ord(svm: SVM, value: Value, /) -> ValueOrCall:
    if kind_of(value) is None or is_a(value, memoryview):
        throw(svm, TypeError, f"ord() expected string of length 1, but {type_name(value)} found")
    seq = text.codes(svm, value)
    if not svm.decide(integers.eq(seq.length, 1), "check"):
        return call(svm, _refuse_ord, (seq.length,))
    return seq.narrowed(svm).get(svm, 0)


@interpreted
def _refuse_ord(length: int) -> None:
    raise TypeError(f"ord() expected a character, but string of length {length} found")


@model(chr, pure=True)
def _chr(svm: SVM, value: Value, /) -> Value:
    code = protocols.index(svm, value)
    if not svm.decide(and_(integers.ge(code, -(2**31)), integers.lt(code, 2**31)), "check"):
        host_call(svm, chr, 2**31)
    check_code(svm, code, ValueError, "chr() arg not in range(0x110000)")
    return text.text_of(str, Seq.of([code]))


def byte_items(svm: SVM, source: Value, message: str) -> Seq | None:
    """The bytes in a bytes-like object or a built-in sequence of integers; `None` for other iterables."""
    if kind_of(source) is bytes:
        return text.codes(svm, source)
    seq = items_without_running(svm, source)
    if seq is None or seq.sort is not INT:
        return seq and Seq.of(check_byte(svm, item, message) for item in seq.items(svm))
    if not svm.decide(search.has_only(svm, seq, BYTE), "check"):
        throw(svm, ValueError, message)
    return seq


def make_bytes(svm: SVM, cls: type, source: Value, encoding: Value, errors: Value) -> ValueOrCall:
    """What `bytes` makes of its arguments. `cls` is bytes or bytearray, whose messages differ."""
    converts = cls is bytes and type_of(source) is not bytes and hasattr(type_of(source), "__bytes__")
    if kind_of(source) is str and not (converts and encoding is MISSING):
        if encoding is MISSING:
            throw(svm, TypeError, "string argument without an encoding")
        return call(svm, str.encode, (source, encoding, "strict" if errors is MISSING else errors))
    if encoding is not MISSING or errors is not MISSING:
        throw(svm, TypeError, f"{'errors' if encoding is MISSING else 'encoding'} without a string argument")
    if converts:
        return protocols.convert(svm, source, "__bytes__", bytes)
    if (count := as_int(source)) is not None:
        if svm.decide(integers.lt(count, 0), "check"):
            throw(svm, ValueError, "negative count")
        return text.text_of(bytes, Seq.of([0]).repeated(svm, count))
    slices.refuse_index_method(svm, source)
    if kind_of(source) is bytes:
        return text.plain(svm, source)
    noun = "bytes" if cls is bytes else "byte"
    seq = byte_items(svm, source, f"{noun} must be in range(0, 256)")
    if seq is not None:
        return text.text_of(bytes, seq)
    if not hasattr(type_of(source), "__iter__") and not hasattr(type_of(source), "__getitem__"):
        throw(svm, TypeError, f"cannot convert {type_name(source)!r} object to {cls.__name__}")
    if type_of(source).__module__ in ("array", "mmap", "ctypes"):
        svm.hand_over(f"the bytes of a {type_name(source)} are not modelled")
    return call(svm, _gathered, (cls, source))


_checked_byte = primitive(check_byte)


@interpreted
def _gathered(cls: type, source: Any) -> bytes:
    message = "bytes must be in range(0, 256)" if cls is bytes else "byte must be in range(0, 256)"
    items = with_size_asked(source) if cls is bytes else source
    return bytes([_checked_byte(item, message) for item in items])


@model(bytes)
def _bytes(svm: SVM, source: Value = b"", encoding: Value = MISSING, errors: Value = MISSING) -> ValueOrCall:
    return make_bytes(svm, bytes, source, encoding, errors)


@model(methods(bytes, "__bytes__"), methods(str, "__str__"))
def _itself(svm: SVM, value: Value) -> Value:
    return text.plain(svm, value)


@primitive
def _boxed(svm: SVM, cls: type, value: Value) -> Value:
    return value if cls in (str, bytes) else svm.allocate(cls, Boxed(text.plain(svm, value)))


@interpreted
def _new_text(cls: type, args: Any, keywords: Any) -> Any:
    return _boxed(cls, (str if issubclass(cls, str) else bytes)(*args, **keywords))


def _new(base: type, svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> ValueOrCall:
    leave_unless_subclass(svm, cls, base)
    return call(svm, _new_text, (cls, args, keywords))


for _base in (str, bytes):
    model(_base.__new__)(partial(_new, _base))


def text_items(svm: SVM, seq: Seq, kind: type) -> list[Value]:
    items = [force(svm, item) for item in seq.items(svm)]
    for index, item in enumerate(items):
        if kind_of(item) is not kind:
            wanted = "str instance" if kind is str else "a bytes-like object"
            throw(svm, TypeError, f"sequence item {index}: expected {wanted}, {type_name(item)} found")
    return items


@model(methods(TEXTS, "join"), pure=True)
def _join(svm: SVM, receiver: Value, iterable: Value, /) -> ValueOrCall:
    separator = text.shallow(svm, receiver)
    kind, seq = type_of(separator), items_without_running(svm, iterable)
    if seq is None:
        if not hasattr(type_of(iterable), "__iter__") and not hasattr(type_of(iterable), "__getitem__"):
            throw(svm, TypeError, "can only join an iterable")
        return call(svm, _join_gathered, (receiver, iterable))

    def joined(svm: SVM) -> Value:
        if type(separator) is str and not separator:
            return text.concat(svm, kind, [piece for part in seq.segments for piece in _pieces(svm, part)])
        return text.concat(
            svm, kind, [part for item in text_items(svm, seq, kind) for part in (separator, item)][1:]
        )

    if seq.at_hand() is None and seq.holds_only(kind):
        later = text.Later(
            kind, lambda svm: text.codes(svm, joined(svm)), kind.join, (separator, seq), "{}.join({})"
        )
        return like(svm, receiver, later)
    items = text_items(svm, seq, kind)
    return like(
        svm, receiver, text.concat(svm, kind, [part for item in items for part in (separator, item)][1:])
    )


def _pieces(svm: SVM, segment: Any) -> list[Value]:
    """The texts to join for one segment. A stretch of `list(s)`, however long, is one stretch of `s`."""
    if isinstance(source := getattr(segment, "source", None), Characters):
        return [text.text_of(str, source.seq.part(svm, segment.offset, segment.length, segment.step))]
    return text_items(svm, Seq.joined([segment]), str)


@interpreted
def _join_gathered(receiver: Any, iterable: Any) -> Any:
    base: Any = str if isinstance(receiver, str) else bytes if isinstance(receiver, bytes) else bytearray
    size, items = base is bytearray and len(receiver), listed(iterable)
    if base is bytearray and len(receiver) != size:
        give_up("resizing a bytearray during its own join")
    return base.join(receiver, items)
