"""Loops over a symbolic number of items, as terms rather than forks.

Where the path bounds the count, a loop is unrolled. Elsewhere it is a quantifier, and its result is an
unknown that an assumption defines. Such a definition has exactly one solution, so it loses no input.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from svm.languages.python.segments import View
from svm.languages.python.seq import Seq
from svm.terms.integers import add, eq, from_bool, ge, le, lt, sub, weighted_sum
from svm.terms.logic import and_, bound_index, forall, iff, implies, ite, not_, or_
from svm.terms.term import INT, QUANTIFIED, Bound, Term, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

Predicate: TypeAlias = Callable[[Value], Value]
UNROLLED = 64


class Indices(NamedTuple):
    """The indices below `count`, which may be negative.

    Loops run over `shift + index`, which stays below `cap`. With a view's offset as the shift they read
    its source at plain positions, which the solver finds much easier than sums.
    """

    count: Value  # type: ignore[assignment]
    shift: Value = 0
    cap: Value = None


def indices(seq: Seq, count: Value = None) -> Indices:
    count = seq.length if count is None else count
    if len(seq.segments) == 1 and isinstance(only := seq.segments[0], View) and only.step == 1:
        return Indices(count, only.offset, only.source.size)
    return Indices(count, 0, seq.length)


def _unrolled(svm: SVM, over: Indices) -> tuple[Value, list[tuple[int, Value, Value]]] | None:
    """The shift, and each position with its index and the condition that it is in range."""
    count, shift = svm.known(over.count), svm.known(over.shift)
    most = svm.bounds(count)[1]
    limits = [svm.bounds(end)[1] for end in (add(shift, count), over.cap) if end is not None]
    start = max(svm.bounds(shift)[0] or 0, 0)
    stop = min((limit for limit in limits if limit is not None), default=None)
    if type(count) is int and count <= 100 * UNROLLED:
        shift, start, stop = 0, 0, count
    elif stop is None or stop - start > UNROLLED or (most is not None and most * 3 < stop - start):
        if most is None or most > UNROLLED:
            return None
        shift, start, stop = 0, 0, most
    found = []
    for position in range(start, stop):
        index = sub(position, shift)
        inside = and_(svm.known(ge(index, 0)), svm.known(lt(index, count)))
        if inside is not False:
            found.append((position, index, inside))
    return shift, found


def is_bounded(svm: SVM, over: Indices) -> bool:
    return _unrolled(svm, over) is not None


def _between(start: Value, stop: Value, holds: Predicate) -> Value:
    """A quantifier over the positions from `start` up to `stop`."""
    position = bound_index("i")
    body = implies(ge(position, start), holds(position))
    if type(body) is Term and body.features & QUANTIFIED:  # an inner quantifier must not share the name
        position = bound_index(f"i{body.depth}")
        body = implies(ge(position, start), holds(position))
    return le(stop, 0) if body is False else forall(position, stop, body)


def every(svm: SVM, over: Indices, holds: Predicate) -> Value:
    unrolled = _unrolled(svm, over)
    if unrolled is None:
        return _between(over.shift, add(over.shift, over.count), lambda at: holds(sub(at, over.shift)))
    parts = []
    for _, index, inside in unrolled[1]:
        parts.append(implies(inside, holds(index)))
        if parts[-1] is False:
            break
    return and_(*parts)


def some(svm: SVM, over: Indices, holds: Predicate) -> Value:
    return not_(every(svm, over, lambda index: not_(holds(index))))


def _defined(svm: SVM, key: tuple[Value, ...], name: str, define: Callable[[Term], Value], hi: Bound) -> Term:
    unknown: Term | None = svm.get(key)
    if unknown is None:
        unknown = svm.fresh(name, INT, 0, hi)
        svm.set(key, unknown)
        svm.assume(define(unknown), "definition")
    return unknown


def find(svm: SVM, over: Indices, holds: Predicate, last: bool = False, certain: bool = True) -> Value:
    """The first or the last index where the predicate holds.

    Unless it is `certain` that there is one, `count` (which is then not negative) stands for none.
    """
    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        shift, positions = unrolled
        cases = []
        for position, index, inside in positions[::-1] if last else positions:
            hit = and_(inside, svm.known(holds(index)))
            if hit is not False:
                cases.append((hit, position))
            if hit is True:
                break
        result = cases.pop()[1] if certain and cases else add(shift, over.count)
        for hit, position in cases[::-1]:
            result = ite(hit, position, result)
        return sub(result, shift)
    start, stop = over.shift, add(over.shift, over.count)

    def misses(position: Value) -> Value:
        return not_(holds(sub(position, start)))

    def define(at: Term) -> Value:
        hit = and_(lt(at, stop), not_(misses(at)))
        others = _between(add(at, 1), stop, misses) if last else _between(start, at, misses)
        return and_(ge(at, start), hit if certain else or_(hit, eq(at, stop)), others)

    key = ("found", last, certain, start, stop, misses(bound_index("i")))
    return sub(_defined(svm, key, "position", define, None), start)


def fold(
    svm: SVM, over: Indices, step: Callable[[Value, Value], Value], name: str, hi: Bound = None
) -> Value:
    """The last of the states `step(state, index)`, from 0. Each is an integer from 0 up to `hi`."""
    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        state: Value = 0
        for _, index, inside in unrolled[1]:
            state = ite(inside, step(state, index), state)
        return state
    start, stop = over.shift, add(over.shift, over.count)

    def define(unknown: Term) -> Value:
        before: Predicate = unknown.op  # type: ignore[assignment]
        steps = _between(start, stop, lambda at: eq(before(add(at, 1)), step(before(at), sub(at, start))))
        return and_(eq(before(start), 0), steps)

    key = ("folded", start, stop, step(bound_index("state"), sub(bound_index("i"), start)))
    return _defined(svm, key, name, define, hi).op(stop)  # type: ignore[operator]


def count(svm: SVM, over: Indices, holds: Predicate) -> Value:
    """At how many indices the predicate holds."""
    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        return weighted_sum((1, from_bool(and_(inside, holds(index)))) for _, index, inside in unrolled[1])
    total = fold(svm, over, lambda state, index: add(state, from_bool(holds(index))), "count")
    # These follow from the definition, but only by induction.
    svm.assume(and_(le(total, over.count), iff(ge(total, 1), some(svm, over, holds))), "definition")
    return total
