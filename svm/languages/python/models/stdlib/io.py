"""`io.StringIO` and `io.BytesIO`."""

from __future__ import annotations

import io
from functools import partial
from typing import Any

from svm.languages.python.models.builtins.operands import (
    check_inherits,
    leave_if_overridden,
    machine_int,
    to_c_int,
    to_machine_int,
)
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model, primitive
from svm.languages.python.strings import text
from svm.languages.python.values.base import as_int, fields_of, is_a, is_plain, set_fields
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.views import STREAM
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_BOTH = (io.StringIO, io.BytesIO)
_NEWLINE = "<newline>"


def _kind(stream: Value) -> type:
    return str if is_a(stream, io.StringIO) else bytes


def _fields(svm: SVM, stream: Value) -> dict[str, Value]:
    if type(stream) is not Ref:
        svm.hand_over("a stream made while importing is not modelled")
    return fields_of(svm.memory, stream)


def _store(svm: SVM, stream: Ref, *state: Value) -> None:
    set_fields(svm, stream, {**_fields(svm, stream), STREAM: state})


def _state(svm: SVM, stream: Value) -> Value:
    """The content and the position, or nothing once the stream is closed."""
    fields = _fields(svm, stream)
    if _NEWLINE not in fields and _kind(stream) is str:
        svm.hand_over("a StringIO whose __init__ was not called is not modelled")
    return fields[STREAM]


def _load(svm: SVM, stream: Value) -> Value:
    state = _state(svm, stream)
    if not state:
        stop = "." if _kind(stream) is bytes else ""
        throw(svm, ValueError, f"I/O operation on closed file{stop}")
    return state


@primitive
def _size_for(svm: SVM, stream: Value, size: Value) -> Value:
    """Whether a bad size or a closed stream is refused first depends on the class and on the version."""
    if as_int(size) is None and is_a(stream, _BOTH) and not _state(svm, stream):
        svm.hand_over("a size that is no integer for a closed stream is not modelled")
    return machine_int(svm, size)


def _accepted(svm: SVM, stream: Value, data: Value) -> Value:
    if text.kind_of(data) is not _kind(stream):
        wanted = (
            "string argument expected, got"
            if _kind(stream) is str
            else "a bytes-like object is required, not"
        )
        throw(svm, TypeError, f"{wanted} {type_name(data)!r}")
    return text.plain(svm, data)


store, load, accepted = primitive(_store), primitive(_load), primitive(_accepted)


def _new(base: type, svm: SVM, cls: Value, /, *args: Value, **keywords: Value) -> Value:
    if not (isinstance(cls, type) and issubclass(cls, base)):
        throw(svm, TypeError, f"{base.__name__}.__new__(X): X is not a subtype of {base.__name__}")
    stream = svm.create_object(cls, {STREAM: ("" if base is io.StringIO else b"", 0)})
    # C code reads `closed` as an attribute, and calls `close` when the stream is collected.
    leave_if_overridden(svm, stream, base, "close", "closed")
    return stream


for _base in _BOTH:
    model(_base.__new__, forced=1)(partial(_new, _base))


@primitive
def _set_newline(svm: SVM, stream: Ref, newline: Value) -> None:
    if not is_plain(newline):
        svm.hand_over("an unknown kind of line end is not modelled")
    if _NEWLINE in _fields(svm, stream):
        svm.hand_over("a second call of StringIO.__init__ is not modelled")
    host_call(svm, io.StringIO, None, newline)
    set_fields(svm, stream, {**_fields(svm, stream), _NEWLINE: newline})


@primitive
def _newline(svm: SVM, stream: Value) -> Value:
    return _fields(svm, stream).get(_NEWLINE, "\n" if _kind(stream) is str else b"\n")


@interpreted
def _translated(stream: Any, data: Any) -> Any:
    """What a stream keeps of the data that is written to it."""
    newline = _newline(stream)
    if newline is None:
        return data.replace("\r\n", "\n").replace("\r", "\n") if "\r" in data else data
    return data.replace("\n", newline) if newline in ("\r", "\r\n") else data


@interpreted_model(methods(io.StringIO, "__init__"))
def _start_text(stream: Any, /, initial_value: Any = None, newline: Any = "\n") -> None:
    _set_newline(stream, newline)
    _begin(stream, None if initial_value is None else _translated(stream, accepted(stream, initial_value)))


@model(methods(io.BytesIO, "__init__"))
def _start(svm: SVM, stream: Ref, /, initial_bytes: Value = None) -> None:
    if not _state(svm, stream):
        svm.hand_over("opening a closed stream again is not modelled")
    content = _kind(stream)() if initial_bytes is None else _accepted(svm, stream, initial_bytes)
    _store(svm, stream, content, 0 if isinstance(content, text.Text) or content else None)


_begin = primitive(_start)


@interpreted_model(methods(_BOTH, "getvalue"))
def _get_value(stream: Any, /) -> Any:
    return load(stream)[0]


@interpreted_model(methods(_BOTH, "tell"))
def _tell(stream: Any, /) -> Any:
    content, position = load(stream)
    return len(content) if position is None else position


@interpreted_model(methods(_BOTH, "write"))
def _write(stream: Any, data: Any, /) -> int:
    if isinstance(stream, io.BytesIO):
        load(stream)  # Only this class looks whether it is closed before it looks at the data.
    given = accepted(stream, data)
    data = _translated(stream, given)
    content, position = load(stream)
    if position is None:
        store(stream, content + data, None)
    elif data:
        before = content[:position].ljust(position, "\0" if isinstance(data, str) else b"\0")
        store(stream, before + data + content[position + len(data) :], position + len(data))
    return len(given)


@interpreted_model(methods(_BOTH, "read", "read1"))
def _read(stream: Any, size: Any = -1, /) -> Any:
    size = -1 if size is None else to_machine_int(size)
    content, start = load(stream)[0], _tell(stream)
    data = content[start:] if size < 0 else content[start : start + size]
    store(stream, content, start + len(data))
    return data


@interpreted_model(methods(_BOTH, "readline"))
def _read_line(stream: Any, size: Any = -1, /) -> Any:
    size = -1 if size is None else to_machine_int(size)
    content, start = load(stream)[0], _tell(stream)
    newline = _newline(stream)
    line, end, _ = _read(stream, size).partition(newline or "\n")
    if newline == "" and "\r" in line:
        line, _, rest = line.partition("\r")
        end = "\r" if rest else "\r" + end
    store(stream, content, start + len(line) + len(end))
    return line + end


@interpreted_model(methods(_BOTH, "__next__"))
def _next(stream: Any, /) -> Any:
    # BytesIO calls its own methods, where StringIO calls those of a subclass.
    if isinstance(stream, io.BytesIO) or type(stream) is io.StringIO:
        line = _read_line(stream)
    else:
        load(stream)
        line = stream.readline()
        if type(line) is not str:
            give_up("a line that is not exactly a str")
    if not line:
        raise StopIteration
    return line


@interpreted_model(methods(_BOTH, "seek"))
def _seek(stream: Any, offset: Any, whence: Any = 0, /) -> Any:
    offset, whence = to_machine_int(offset), to_c_int(whence)
    content = load(stream)[0]
    if whence not in (0, 1, 2):
        raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")
    if offset < 0 and whence == 0:
        raise ValueError(f"negative seek value {offset}")
    if offset and whence and isinstance(content, str):
        raise OSError("Can't do nonzero cur-relative seeks")
    position = max(offset + (0 if whence == 0 else _tell(stream) if whence == 1 else len(content)), 0)
    store(stream, content, position)
    return position


@interpreted_model(methods(_BOTH, "truncate"))
def _truncate(stream: Any, size: Any = None, /) -> Any:
    size = _tell(stream) if size is None else _size_for(stream, size)
    position = _tell(stream)
    if size < 0:
        raise ValueError(f"negative size value {size}")
    store(stream, load(stream)[0][:size], position)
    return size


@model(methods(_BOTH, "close"))
def _close(svm: SVM, stream: Ref, /) -> None:
    _store(svm, stream)


@model(methods(_BOTH, "closed"))
def _is_closed(svm: SVM, stream: Value) -> bool:
    return not _state(svm, stream)


@primitive
def _check_open(svm: SVM, stream: Value) -> None:
    if not is_a(stream, _BOTH):
        svm.hand_over("files are not modelled")
    _load(svm, stream)


_BASE = io.StringIO.__mro__[-2]
_ALL = (_BASE, *_BOTH)


@interpreted_model(methods(_BASE, "__enter__", "__iter__"))
def _itself(stream: Any, /) -> Any:
    _check_open(stream)
    return stream


model(methods(io.BytesIO, "__iter__"))(lambda svm, stream, /: stream)


@interpreted_model(methods(_BASE, "__exit__"))
def _leave(stream: Any, /, *error: Any) -> None:
    stream.close()


@interpreted_model(methods(_ALL, "flush"))
def _flush(stream: Any, /) -> None:
    if not isinstance(stream, io.StringIO):
        _check_open(stream)


@interpreted_model(methods(_ALL, "readlines"))
def _read_lines(stream: Any, hint: Any = -1, /) -> Any:
    lines, total, hint = [], 0, None if hint is None else _size_for(stream, hint)
    check_inherits(stream, io.BytesIO, "__iter__", "__next__")
    for line in stream:
        lines.append(line)
        if hint is not None and hint > 0:
            total += len(line)
            if hint < total + isinstance(stream, io.BytesIO):
                break
    return lines


@interpreted_model(methods(_ALL, "writelines"))
def _write_lines(stream: Any, lines: Any, /) -> None:
    _check_open(stream)
    for line in lines:
        if isinstance(stream, io.BytesIO):
            _write(stream, line)
        else:
            stream.write(line)
