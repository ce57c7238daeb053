"""The scalars of a state file. What JSON readers would round or refuse is tagged and written as a string."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from svm.errors import InputError
from svm.jsonio import Json
from svm.terms.references import InputObject
from svm.terms.term import MAX_INTEGER_BITS

_EXACT_IN_JSON = 2**53
_DECIMAL_BITS = 2_000  # This is below the lowest limit that CPython can put on decimal conversions.
_INTEGER = re.compile(r"-?(0x[0-9a-f]+|0|[1-9][0-9]{0,639})\Z")
_TAGS = ("int", "float", "real", "object")


def encode_scalar(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int):
        return value if abs(value) < _EXACT_IN_JSON else {"_": "int", "value": _digits(value)}
    if isinstance(value, float):
        return {"_": "float", "value": repr(value)}
    if isinstance(value, Fraction):
        return {"_": "real", "numerator": _digits(value.numerator), "denominator": _digits(value.denominator)}
    if isinstance(value, InputObject):
        return {"_": "object", "name": value.name}
    raise InputError(f"a value of type {type(value).__name__} cannot be saved in a state file")


def _digits(number: int) -> str:
    return str(number) if number.bit_length() <= _DECIMAL_BITS else hex(number)


def decode_scalar(data: Json) -> Any:
    if data.value is None or isinstance(data.value, bool | int | str):
        return data.value
    if not isinstance(data.value, dict):
        data.expected("null, a boolean, an integer, a string or a tagged value")
    tag = data["_"].one_of(_TAGS, "tag")
    if tag == "int":
        return _integer(data["value"])
    if tag == "object":
        return InputObject(data["name"].string())
    if tag == "real":
        denominator = _integer(data["denominator"])
        if denominator <= 0:
            data["denominator"].expected("a positive integer")
        return Fraction(_integer(data["numerator"]), denominator)
    text = data["value"].string()
    try:
        return float(text)
    except ValueError:
        data["value"].expected("a floating-point number as a string")


def _integer(data: Json) -> int:
    if not _INTEGER.match(data.string()):
        data.expected("an integer as a string")
    number = int(data.value, 0)
    if number.bit_length() > MAX_INTEGER_BITS:
        data.fail(f"an integer of more than {MAX_INTEGER_BITS} bits")
    return number
