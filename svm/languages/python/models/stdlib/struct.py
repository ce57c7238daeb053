"""`struct`, for formats of integers, bools, bytes and padding with standard sizes."""

from __future__ import annotations

import functools
import operator
import re
import struct
import sys
from typing import Any

from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, primitive
from svm.languages.python.strings import text
from svm.languages.python.values.base import is_plain
from svm.machine.svm import SVM
from svm.terms.term import Value

_FIELD = re.compile(r"\s*(\d{0,4})([xbBhHiIlLqQs?])", re.ASCII)
_ORDERS = {"<": "little", ">": "big", "!": "big", "=": sys.byteorder}
_BUFFERS = (bytes, bytearray)


@functools.lru_cache(maxsize=256)
def _parse(layout: str) -> Any:
    """The byte order, the total size and each field's code and size; `None` for other formats."""
    order = _ORDERS.get(layout[:1])
    body = (layout[1:] if order else layout.removeprefix("@")).rstrip(" \t\n")
    if _FIELD.sub("", body):
        return None
    fields: list[tuple[str, int]] = []
    for digits, code in _FIELD.findall(body):
        count = int(digits or 1)
        fields += [(code, count)] if code in "sx" else [(code, struct.calcsize(f"={code}"))] * count
    size = sum(size for _, size in fields)
    return (order or sys.byteorder, size, tuple(fields)) if size == struct.calcsize(layout) else None


@primitive
def _plan(svm: SVM, layout: Value, data: Value) -> Value:
    return _parse(layout) if type(layout) is str and not is_plain(data) else None


_on_host = primitive(lambda svm, function, *args: call_on_host(svm, function, args, {}))
_plain = primitive(text.plain)


@interpreted_model(struct.pack)
def _pack(layout: Any, /, *values: Any) -> Any:
    plan = _plan(layout, values)
    if plan is None or len(values) != len([code for code, _ in plan[2] if code != "x"]):
        return _on_host(struct.pack, layout, *values)
    packed, rest = b"", iter(values)
    for code, size in plan[2]:
        packed += bytes(size) if code == "x" else _packed(code, size, plan[0], next(rest))
    return packed


@interpreted
def _packed(code: str, size: int, order: Any, value: Any) -> Any:
    if code == "?":
        return b"\1" if value else b"\0"
    if code == "s":
        if not issubclass(type(value), _BUFFERS):
            raise struct.error("argument for 's' must be a bytes object")
        return (_plain(value) + bytes(size))[:size]
    if not isinstance(value, int):
        return _on_host(struct.pack, f"{'<' if order == 'little' else '>'}{code}", value)
    value = operator.index(value)  # C calls no method of a subclass.
    lowest = -(256**size // 2) if code.islower() else 0
    if not lowest <= value < lowest + 256**size:
        raise struct.error(f"'{code}' format requires {lowest} <= number <= {lowest + 256**size - 1}")
    return value.to_bytes(size, order, signed=code.islower())


@interpreted
def _unpacked(plan: Any, data: Any, offset: Any) -> Any:
    values: list[Any] = []
    for code, size in plan[2]:
        part, offset = bytes(data[offset : offset + size]), offset + size
        if code == "?":
            values.append(part[0] != 0)
        elif code != "x":
            values.append(part if code == "s" else int.from_bytes(part, plan[0], signed=code.islower()))
    return tuple(values)


@interpreted_model(struct.unpack)
def _unpack(layout: Any, data: Any, /) -> Any:
    plan = _plan(layout, data) if type(data) in _BUFFERS else None
    if plan is None:
        return _on_host(struct.unpack, layout, data)
    if len(data) != plan[1]:
        raise struct.error(f"unpack requires a buffer of {plan[1]} bytes")
    return _unpacked(plan, data, 0)


@interpreted_model(struct.unpack_from)
def _unpack_from(layout: Any, /, buffer: Any, offset: Any = 0) -> Any:
    plan = _plan(layout, (buffer, offset)) if type(buffer) in _BUFFERS else None
    if plan is None or type(offset) is not int or not -sys.maxsize <= offset <= sys.maxsize:
        return _on_host(struct.unpack_from, layout, buffer, offset)
    start = offset + len(buffer) if offset < 0 else offset
    if start < 0 or len(buffer) - start < plan[1]:
        raise struct.error(f"unpack_from requires a buffer of at least {plan[1]} bytes from the offset on")
    return _unpacked(plan, buffer, start)


interpreted_model(methods(struct.Struct, "pack"))(lambda self, *values: _pack(self.format, *values))
interpreted_model(methods(struct.Struct, "unpack"))(lambda self, data, /: _unpack(self.format, data))
interpreted_model(methods(struct.Struct, "unpack_from"))(
    lambda self, buffer, offset=0: _unpack_from(self.format, buffer, offset)
)
