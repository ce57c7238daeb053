"""`io.StringIO`, as a string and a position."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

from svm.languages.python.registry import methods, model, prelude, primitive
from svm.languages.python.values import fields_of, set_fields
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_unmodelled = primitive(lambda svm, what: svm.hand_over(f"{what} is not modelled"))


@model(methods(io.StringIO, "__new__"), forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **kwargs: Value) -> Value:
    return svm.create_object(cls, {"<text>": "", "<position>": None, "closed": False})


@primitive
def _state(svm: SVM, file: Value) -> Value:
    """The text and the position, which is `None` at the end so that writing needs no length."""
    if type(file) is not Ref or fields_of(svm.memory, file)["closed"]:
        svm.hand_over("a StringIO that is closed or was made at import is not modelled")
    fields = fields_of(svm.memory, file)
    return fields["<text>"], fields["<position>"]


@primitive
def _keep(svm: SVM, file: Ref, text: Value, position: Value, closed: bool = False) -> None:
    changes = {"<text>": text, "<position>": position, "closed": closed}
    set_fields(svm, file, fields_of(svm.memory, file) | changes)


def _method(*names: str) -> Callable[[Any], Any]:
    return prelude(methods(io.StringIO, *names))


@_method("__init__")
def _initialize(self: Any, initial_value: Any = "", newline: Any = "\n") -> None:
    if newline != "\n":
        _unmodelled("translating line ends")
    if initial_value is not None and not isinstance(initial_value, str):
        raise TypeError(f"initial_value must be str or None, not {type(initial_value).__name__}")
    _keep(self, "" if initial_value is None else initial_value, 0)


@_method("write")
def _write(self: Any, data: Any, /) -> Any:
    if not isinstance(data, str):
        raise TypeError(f"string argument expected, got {type(data).__name__!r}")
    text, position = _state(self)
    if position is None or position == len(text):
        _keep(self, text + data, None)
    else:
        _keep(self, text[:position] + data + text[position + len(data) :], position + len(data))
    return len(data)


@_method("read")
def _read(self: Any, size: Any = -1, /) -> Any:
    text, position = _state(self)
    if position is None:
        return ""
    if size is None or size < 0:
        _keep(self, text, None)
        return text[position:]
    part = text[position : position + size]
    _keep(self, text, position + len(part))
    return part


@_method("readline")
def _read_line(self: Any, size: Any = -1, /) -> Any:
    text, position = _state(self)
    end = -1 if position is None else text.find("\n", position)
    if end < 0:
        return _read(self, size)
    return _read(self, end + 1 - position if size is None or size < 0 else min(size, end + 1 - position))


@_method("__next__")
def _next_line(self: Any) -> Any:
    line = self.readline()
    if not line:
        raise StopIteration
    return line


@_method("tell")
def _tell(self: Any) -> Any:
    text, position = _state(self)
    return len(text) if position is None else position


@_method("seek")
def _seek(self: Any, position: Any, whence: Any = 0, /) -> Any:
    text = _state(self)[0]
    if whence != 0 or type(position) is not int or not 0 <= position <= len(text):
        _unmodelled("this seek")
    _keep(self, text, position)
    return position


def _itself(self: Any) -> Any:
    _state(self)
    return self


def _write_lines(self: Any, lines: Any, /) -> None:
    for line in lines:
        _itself(self).write(line)


def _close(self: Any, *error: Any) -> None:
    _keep(self if type(self) is io.StringIO and self.closed else _itself(self), "", None, True)


_BASE = io.StringIO.__mro__[-2]
_method("getvalue")(lambda self: _state(self)[0])
_method("close")(_close)
prelude(methods(_BASE, "__enter__", "__iter__"))(lambda self: _itself(_in_memory(self)))
prelude(methods(_BASE, "__exit__"))(lambda self, *error: _in_memory(self).close())
prelude(methods(_BASE, "writelines"))(lambda self, lines, /: _write_lines(_in_memory(self), lines))
prelude(methods(_BASE, "readlines"))(lambda self: list(_in_memory(self)))
prelude(methods(_BASE, "flush"))(lambda self: _itself(_in_memory(self)) and None)


def _in_memory(file: Any) -> Any:
    return file if isinstance(file, io.StringIO) else _unmodelled("a file")
