"""Between literals, as files spell them, and the values they stand for.

A value is a bool, an int (a `char` is its code), a Fraction, a str, or None for the null reference.
"""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TypeAlias

from svm.languages.spec.model.types import Ref, ValueType, boolean, char, integer, real, string, width
from svm.terms.printing import integer_text

Literal: TypeAlias = bool | int | float | str | None
Constant: TypeAlias = bool | int | Fraction | str | None

# The last code point of SMT-LIB strings.
MAX_CODE_POINT = 0x2FFFF

_ESCAPE = re.compile(r"\\u(?:\{([0-2]?[0-9a-fA-F]{1,4})\}|([0-9a-fA-F]{4}))")
_WHOLE = re.compile(r"[-+]?[0-9]{1,4000}\Z")
_RATIONAL = re.compile(
    r"[-+]?[0-9]{1,4000}(/0*[1-9][0-9]{0,3999}|(\.[0-9]{0,4000})?([eE][-+]?[0-9]{1,3})?)\Z"
)


_DEFAULTS: dict[str, Constant] = {"boolean": False, "real": Fraction(0), "string": ""}


class BadLiteral(ValueError):
    """The literal does not spell a value of the type."""


def default_of(type_: ValueType) -> Constant:
    if isinstance(type_, Ref):
        return None
    return _DEFAULTS.get(type_.name, 0)


def wrap(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def value_of(literal: object, type_: ValueType) -> Constant:
    """The value of a program's literal, with the coercions that Micro-SVM's own compiler lets through."""
    if type_ is integer and type(literal) is int:
        return literal
    if isinstance(type_, Ref):
        if literal is None or (type(literal) is int and literal == 0):
            return None
    elif type_ == string:
        if isinstance(literal, str):
            return unescape(literal)
    elif type_ == char:
        code = ord(literal) if isinstance(literal, str) and len(literal) == 1 else literal
        if type(code) is int and 0 <= code <= MAX_CODE_POINT:
            return code
    elif (number := _number(literal)) is not None:
        if type_ == real:
            return number
        if type_ == boolean:
            if number in (0, 1):
                return number == 1
        elif number.denominator == 1:
            return wrap(int(number), type_.bits) if type_.bits else int(number)
    raise BadLiteral(f"{literal!r} is not a literal of type {type_}")


def _number(literal: object) -> Fraction | None:
    if isinstance(literal, int | Fraction):
        return Fraction(literal)
    text = repr(literal) if isinstance(literal, float) else literal
    return Fraction(text) if isinstance(text, str) and _RATIONAL.match(text) else None


def key_of(text: str, type_: ValueType) -> Constant:
    """The value of a scalar key in a map's initializer, where JSON has made every key a string."""
    if type_ == boolean and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if type_ == char and len(text) > 1 and _WHOLE.match(text):
        return value_of(int(text), char)
    return value_of(text, type_)


def literal_of(value: Constant, type_: ValueType) -> Literal:
    """The literal that `value_of` reads back as exactly this value."""
    if type_ is integer and type(value) is int:
        return value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: "\\u{5c}" + match[0][1:], value) if type_ == string else value
    if value is None:
        return None
    if type_ == real:
        return _real_literal(Fraction(value))
    if type_ == char:
        return chr(int(value))
    if type_ == boolean:
        return bool(value)
    return wrap(int(value), width(type_)) if width(type_) else int(value)


def _real_literal(value: Fraction) -> float | str:
    if abs(value) < 10**15 and Fraction(repr(float(value))) == value:
        return float(value)
    return str(value)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1] or match[2], 16)), text)


def show(value: Constant, type_: ValueType) -> str:
    """The value as the listing and the expression parser spell it."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return quote(value, '"')
    if type_ == char:
        return quote(chr(int(value)), "'")
    if type_ == real:
        literal = _real_literal(Fraction(value))
        return repr(literal) if isinstance(literal, float) else f"{value.numerator}.0/{value.denominator}"
    return integer_text(int(value))


def quote(text: str, mark: str) -> str:
    return mark + printable(text.replace("\\", "\\\\").replace(mark, "\\" + mark)) + mark


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in text)
