"""The condition that two values are equal, whatever their lengths."""

from __future__ import annotations

from svm.languages.solidity.runtime.abi import Words
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, word
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.semantics import types as t
from svm.terms import integers as z
from svm.terms.logic import and_, bound_index, forall, iff
from svm.terms.term import Term, Value


def equal(type_: t.Type, left: Value, right: Value, depth: int = 0) -> Value:
    if isinstance(type_, t.Bytes):
        return equal_bytes(left, right)
    if not isinstance(type_, t.Array):
        return iff(left, right) if t.plain(type_) == t.BOOL else z.eq(left, right)
    left, right = _in_order(left, right)
    sizes = left.length(), right.length()
    if z.eq(*sizes) is False:
        return False
    count = next((size for size in sizes if type(size) is int), None)
    if count is not None:
        items = (equal(type_.element, left.get(index), right.get(index), depth) for index in range(count))
        return and_(z.eq(*sizes), *items)
    index = bound_index("ijk"[depth] if depth < 3 else f"i{depth}")
    item = equal(type_.element, left.get(index), right.get(index), depth + 1)
    return and_(z.eq(*sizes), forall(index, sizes[0], item))


def _in_order(left: Content, right: Content) -> tuple[Content, Content]:
    """Either order then gives the same term, and the solver need not compare two quantifiers."""
    sizes = left.length(), right.length()
    return (right, left) if int not in map(type, sizes) and str(sizes[0]) > str(sizes[1]) else (left, right)


def equal_bytes(left: Content, right: Content) -> Value:
    """Pieces that must line up are compared as wholes, which spares the solver their single bytes."""
    left, right = _in_order(left, right)
    conditions = [z.eq(left.length(), right.length())]
    if conditions[0] is False or left is right:
        return conditions[0]
    ours, theirs = (Joined([Piece(side.length(), side)]).pieces for side in (left, right))
    while ours and theirs:
        same_size = z.eq(ours[0].size, theirs[0].size)
        is_padding = ours[0].is_padding and theirs[0].is_padding
        if not (same_size is True or is_padding or any(same_size is each for each in conditions)):
            break
        one, other = ours.pop(0), theirs.pop(0)
        conditions.append(is_padding or _equal_stretches(Joined([one]), Joined([other])))
    if ours or theirs:
        conditions.append(_equal_stretches(Joined(ours), Joined(theirs)))
    return and_(*conditions)


def _equal_stretches(left: Joined, right: Joined) -> Value:
    """It counts only where the two have one size."""
    size = next((size for size in (left.length(), right.length()) if type(size) is not Term), None)
    if size is not None:
        chunks = [(start, min(32, size - start)) for start in range(0, size, 32)]
        return and_(*(z.eq(word(left, *chunk), word(right, *chunk)) for chunk in chunks))
    one, other = (side.pieces[0].source if len(side.pieces) == 1 else side for side in (left, right))
    if isinstance(one, Words) and isinstance(other, Words) and one.element == other.element:
        return equal(t.Array(one.element), one.array, other.array)
    index = bound_index("byte")
    one, other = (part if isinstance(part, Content) else side for part, side in ((one, left), (other, right)))
    return forall(index, left.length(), z.eq(one.get(index), other.get(index)))
