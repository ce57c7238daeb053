"""Arithmetic on literals, which Solidity does exactly, in rationals."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from svm.languages.solidity.errors import Unsupported

_MAX_BITS = 4096
_RATIONAL: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda a, b: a - b * math.trunc(a / b),
}
_INTEGRAL: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def fold(symbol: str, left: Fraction, right: Fraction) -> Fraction:
    try:
        result = _fold(symbol, left, right)
    except (ZeroDivisionError, ValueError):
        raise Unsupported(f"`{symbol}` is undefined on these literals") from None
    if _size(result) > _MAX_BITS:
        raise Unsupported(f"a literal needs more than {_MAX_BITS} bits")
    return result


def whole(value: Fraction) -> int:
    if value.denominator != 1:
        raise Unsupported(f"{value} is not a whole number")
    return value.numerator


def _size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _fold(symbol: str, left: Fraction, right: Fraction) -> Fraction:
    if symbol in _RATIONAL:
        return _RATIONAL[symbol](left, right)
    growth = {"**": (_size(left) - 1) * abs(right), "<<": right}.get(symbol, 0)
    if growth > _MAX_BITS:
        raise Unsupported(f"a literal needs more than {_MAX_BITS} bits")
    if symbol == "**":
        return left ** whole(right)
    if symbol not in _INTEGRAL:
        raise Unsupported(f"`{symbol}` does not apply to numbers")
    return Fraction(_INTEGRAL[symbol](whole(left), whole(right)))
