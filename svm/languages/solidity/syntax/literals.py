"""The values of number and string literals."""

from __future__ import annotations

import re
from fractions import Fraction

_UNITS = {
    "wei": 1,
    "gwei": 10**9,
    "ether": 10**18,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86400,
    "weeks": 604800,
}
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\n": b"", b"\\": b"\\", b"'": b"'", b'"': b'"'}
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_MAX_DIGITS = 1234  # The compiler keeps literals to 4096 bits.


def number_value(text: str, unit: str | None) -> tuple[Fraction, int]:
    """The value, and the number of hex digits it was written with. Raises ValueError."""
    digits = text.replace("_", "").lower()
    if len(digits) > _MAX_DIGITS:
        raise ValueError("the number is too long")
    if digits.startswith("0x"):
        return Fraction(int(digits, 16)), len(digits) - 2
    if abs(int(digits.partition("e")[2] or 0)) > _MAX_DIGITS:
        raise ValueError("the exponent is too large")
    return Fraction(digits) * _UNITS[unit or "wei"], 0


def string_value(text: str) -> bytes:
    """The bytes of a string literal. Raises ValueError if it is malformed."""
    if text.startswith("hex"):
        try:
            return bytes.fromhex(text[4:-1].replace("_", ""))
        except ValueError:
            raise ValueError("a hex string needs pairs of hex digits") from None
    return _ESCAPE.sub(_unescape, text.removeprefix("unicode")[1:-1].encode("utf-8", "surrogatepass"))


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    if len(code) == 3:
        return bytes([int(code[1:], 16)])
    if len(code) == 5:
        return chr(int(code[1:], 16)).encode("utf-8", "surrogatepass")
    if code not in _ESCAPES:
        raise ValueError("unknown escape in a string")
    return _ESCAPES[code]
