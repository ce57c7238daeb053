"""Source text for "this character is in that set"."""

from __future__ import annotations

from svm.languages.python.values.unicode import MAX_CODE, METHODS
from svm.terms.printing import COMPARISON, CONJUNCTION, DISJUNCTION, NEGATION, PRIMARY, Text, grouped
from svm.terms.rangeset import RangeSet

_CODES = RangeSet((0, MAX_CODE + 1))
_MAX_LISTED = 40
_MAX_RANGES = 4


def membership_text(char: str, members: RangeSet) -> Text:
    """The shortest form that fits: a method such as `isdigit`, a list of characters, or ranges."""
    inside, outside = members & _CODES, ~members & _CODES
    if inside.edges in METHODS:
        return f"{char}.{METHODS[inside.edges]}()", PRIMARY
    if outside.edges in METHODS:
        return f"not {char}.{METHODS[outside.edges]}()", NEGATION
    negated = MAX_CODE in inside
    ranges = [(lo or 0, hi or 0) for lo, hi in (outside if negated else inside)]
    size = sum(hi - lo + 1 for lo, hi in ranges)
    if size <= _MAX_LISTED and size <= 4 * len(ranges):
        return _among(char, "".join(chr(code) for lo, hi in ranges for code in range(lo, hi + 1)), negated)
    if len(ranges) > _MAX_RANGES:
        start = "".join(f"{chr(lo)}-{chr(hi)}" if lo < hi else chr(lo) for lo, hi in ranges[:_MAX_RANGES])
        return _among(char, f"[{start}…]", negated)
    return _within(char, ranges, negated)


def _among(char: str, listed: str, negated: bool) -> Text:
    holds, fails = ("==", "!=") if len(listed) == 1 else ("in", "not in")
    return f"{char} {fails if negated else holds} {listed!r}", COMPARISON


def _within(char: str, ranges: list[tuple[int, int]], negated: bool) -> Text:
    tests = [
        f"{char} == {chr(lo)!r}" if lo == hi else f"{chr(lo)!r} <= {char} <= {chr(hi)!r}" for lo, hi in ranges
    ]
    text = " or ".join(tests), DISJUNCTION if len(tests) > 1 else COMPARISON
    return (f"not {grouped(text, CONJUNCTION + 1)}", NEGATION) if negated else text
