"""`zlib`: the Adler-32 checksum."""

from __future__ import annotations

import zlib
from typing import Any

from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, primitive
from svm.languages.python.values.base import is_plain
from svm.machine.svm import SVM
from svm.terms.term import Value

_MODULUS = 65521
_HALF = 1 << 16


@primitive
def _are_concrete(svm: SVM, *values: Value) -> bool:
    return is_plain(values)


@primitive
def _adler32_on_host(svm: SVM, data: Value, value: Value) -> ValueOrCall:
    return call_on_host(svm, zlib.adler32, (data, value), {})


@interpreted_model(zlib.adler32)
def _adler32(data: Any, value: Any = 1, /) -> Any:
    if _are_concrete(data, value) or type(data) not in (bytes, bytearray) or type(value) is not int:
        return _adler32_on_host(data, value)
    low, high = value % _HALF, value // _HALF % _HALF
    # No checksum has such a half, and zlib does not always reduce one fully.
    if low >= _MODULUS or high >= _MODULUS:
        return _adler32_on_host(data, value)
    for byte in data:
        low += byte
        high += low
    return high % _MODULUS * _HALF + low % _MODULUS
