"""Sets and maps of code points, read off this interpreter's own str methods when first needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from svm.terms.rangeset import RangeSet

MAX_CODE = 0x10FFFF
ASCII = RangeSet((0, 128), "chr({0}).isascii()")
ASCII_DIGITS = RangeSet((48, 58))
SURROGATES = RangeSet((0xD800, 0xE000))
CASED_PLANES = 0x20000
"""No later code point has a case."""
# The other planes are unassigned or private, and behave like the last code point before them.
_PLANES = ((0, CASED_PLANES), (CASED_PLANES, 0x34000), (0xE0000, 0xE0200))
METHODS: dict[tuple[int, ...], str] = {ASCII.edges: "isascii"}
"""The name of each `is...` method whose set has been made, by that set's edges."""
_RUNS = re.compile(b"\x01+")


@cache
def characters(start: int, stop: int) -> str:
    return "".join(map(chr, range(start, stop)))


def where(holds: Callable[[str], object], name: str = "") -> RangeSet:
    edges: list[int] = []
    for (start, stop), following in zip(_PLANES, (CASED_PLANES, 0xE0000, MAX_CODE + 1), strict=True):
        flags = bytes(map(bool, map(holds, characters(start, stop))))
        for run in _RUNS.finditer(flags):
            first, end = start + run.start(), start + run.end()
            if edges and edges[-1] == first:
                edges.pop()
            else:
                edges.append(first)
            edges.append(following if end == stop else end)
    return RangeSet(tuple(edges), name)


_DERIVED: dict[str, Callable[[str], object]] = {
    "spoils_lower": lambda char: not (char + "a").islower(),
    "spoils_upper": lambda char: not (char + "A").isupper(),
    "cased": lambda char: char.islower() or char.istitle(),
    "continues_identifier": lambda char: ("a" + char).isidentifier(),
    "breaks_line": lambda char: char.splitlines() != [char],
    "before_final_sigma": lambda char: (char + "Σ").lower()[-1] == "ς",
    "case_ignorable": lambda char: ("A" + char + "Σ").lower()[-1] == "ς" != (char + "Σ").lower()[-1],
}


@cache
def char_class(name: str, binary: bool = False) -> RangeSet:
    """The characters, or the bytes, for which an `is...` method or a derived test holds."""
    if binary and name == "breaks_line":
        return RangeSet.of(b"\r\n")
    if binary and name == "isspace":
        return RangeSet.of(b" \t\n\r\v\f", "bytes([{0}]).isspace()")
    if binary:
        return char_class(name) & ASCII
    if name in _DERIVED:
        return where(_DERIVED[name])
    members = where(getattr(str, name), f"chr({{0}}).{name}()")
    METHODS[members.edges] = name
    return members


def one(code: int) -> RangeSet:
    return RangeSet((code, code + 1))


@cache
def case_changes(method: str, binary: bool = False) -> dict[int, tuple[int, ...]]:
    """What a case method makes of each single character that it changes."""
    convert = getattr(str, method)
    changes = {}
    for start, stop in [(0, 128)] if binary else _blocks(convert):
        for char in map(chr, range(start, stop)):
            if (result := convert(char)) != char:
                changes[ord(char)] = tuple(map(ord, result))
    return changes


def _blocks(convert: Callable[[str], str]) -> Iterator[tuple[int, int]]:
    for start in range(0, CASED_PLANES, 256):
        block = " ".join(characters(0, CASED_PLANES)[start : start + 256])
        if convert(block) != block:
            yield start, start + 256


@cache
def zeros() -> list[int]:
    """The zero of each script's decimal digits, which all run from 0 to 9."""
    return [code for lo, hi in char_class("isdecimal") for code in range(lo or 0, hi or 0, 10)]
