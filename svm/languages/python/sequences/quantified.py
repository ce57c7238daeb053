"""Loops over a symbolic number of items, as terms rather than forks.

Where the path bounds the count, a loop is unrolled. Elsewhere it is a quantifier, and its result is an
unknown that an assumption defines. Such a definition has exactly one solution, so it loses no input.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from svm.languages.python.sequences.captions import called, caption, related
from svm.languages.python.sequences.segments import Window, same
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.values.syntax import SYNTAX
from svm.terms.integers import add, eq, from_bool, ge, le, lt, sub, weighted_sum
from svm.terms.logic import and_, bound_index, forall, iff, implies, ite, not_, or_
from svm.terms.model import MAX_INSTANCES, Key, Model
from svm.terms.printing import PRIMARY, Text
from svm.terms.term import (
    DERIVED,
    INT,
    QUANTIFIED,
    Bound,
    Symbol,
    Term,
    TooLargeError,
    Value,
    atoms_of,
    symbol,
)

if TYPE_CHECKING:
    from svm.machine.svm import SVM

Predicate: TypeAlias = Callable[[Value], Value]
Assignments: TypeAlias = list[tuple[Key, int]]
UNROLLED = 8
"""Past this many items, a quantifier is smaller and quicker than the loop written out."""
_MAX_WRITTEN_OUT = 5000
_SHOWN_SINGLY = 2


class Indices(NamedTuple):
    """The indices below `count`, which may be negative.

    Loops run over `shift + index`, which stays below `cap`. With a view's offset as the shift they read
    its source at plain positions, which the solver finds much easier than sums.
    """

    count: Value
    shift: Value = 0
    cap: Value = None


def indices(seq: Seq, count: Value = None) -> Indices:
    count = seq.length if count is None else count
    if len(seq.segments) == 1 and isinstance(only := seq.segments[0], Window) and only.step == 1:
        return Indices(count, only.offset, only.source.size)
    return Indices(count, 0, seq.length)


def _unrolled(svm: SVM, over: Indices) -> tuple[Value, list[tuple[int, Value, Value]]] | None:
    """The shift, and each position with its index and the condition that it is in range."""
    svm.fix_sizes(over.count)
    count, shift = svm.known(over.count), svm.known(over.shift)
    most = svm.bounds(count)[1]
    limits = [svm.bounds(end)[1] for end in (add(shift, count), over.cap) if end is not None]
    start = max(svm.bounds(shift)[0] or 0, 0)
    stop = min((limit for limit in limits if limit is not None), default=None)
    if type(count) is int and count <= _MAX_WRITTEN_OUT:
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
    if type(body) is Term and body.features & QUANTIFIED:  # An inner quantifier must not share the name.
        position = bound_index(f"i{body.depth}")
        body = implies(ge(position, start), holds(position))
    return le(stop, 0) if body is False else forall(position, stop, body)


def _loop_text(function: str, over: Indices, holds: Predicate, picks: bool = False) -> Text:
    position = bound_index("i")
    condition = SYNTAX.text(holds(sub(position, over.shift)))
    start, stop = (SYNTAX.text(end) for end in (over.shift, add(over.shift, over.count)))
    loop = f"for i in range({stop})" if start == "0" else f"for i in range({start}, {stop})"
    return f"{function}(i {loop} if {condition})" if picks else f"{function}({condition} {loop})", PRIMARY


def every(svm: SVM, over: Indices, holds: Predicate) -> Value:
    """The condition that the predicate holds at every index."""
    unrolled = _unrolled(svm, over)
    if unrolled is None:
        result = _between(over.shift, add(over.shift, over.count), lambda at: holds(sub(at, over.shift)))
    else:
        parts = []
        for _, index, inside in unrolled[1]:
            parts.append(implies(inside, holds(index)))
            if parts[-1] is False:
                break
        result = and_(*parts)
        if len(parts) <= _SHOWN_SINGLY:
            return result
    broken = partial(_loop_text, "any", over, lambda index: not_(holds(index)))
    return caption(result, partial(_loop_text, "all", over, holds), broken)


def some(svm: SVM, over: Indices, holds: Predicate) -> Value:
    return not_(every(svm, over, lambda index: not_(holds(index))))


def _defined(
    svm: SVM,
    name: str,
    hi: Bound,
    define: Callable[[Symbol], Value],
    solve: Callable[[Symbol, Model], Assignments],
    meaning: Callable[[], Text],
) -> Symbol:
    """An unknown with this definition. `solve` gives its values under a model, so that no input changes.

    Definitions are numbered along the path, which unlike memory outlives a restart of the instruction.
    """
    earlier = [constraint.term for constraint in svm.path.constraints() if constraint.origin == "definition"]
    for number, held in enumerate([*earlier, None], 1):
        unknown = symbol(f"{name}#{number}", INT, 0, hi, family=DERIVED)
        if held is None or (any(atom.op is unknown for atom in atoms_of(held)) and define(unknown) is held):
            break
    if held is None:
        model = svm.path.model
        svm.path = svm.path.with_model(model.assign_all(solve(unknown, model)))
        svm.assume(related(define(unknown), lambda: unknown.name, "==", lambda: meaning()[0]), "definition")
    return unknown


def _span(model: Model, start: Value, stop: Value) -> range:
    positions = range(model.evaluate(start), model.evaluate(stop))
    if positions[MAX_INSTANCES:]:
        raise TooLargeError(f"a loop ranges over more than {MAX_INSTANCES} unknown items")
    return positions


def find(
    svm: SVM,
    over: Indices,
    holds: Predicate,
    last: bool = False,
    certain: bool = True,
    call: Callable[[], str] | None = None,
) -> Value:
    """The first or the last index where the predicate holds.

    Unless it is `certain` that there is one, `count` (which is then not negative) stands for none.
    `call` gives source text for the index plus the shift.
    """

    def meaning() -> Text:
        return (call(), PRIMARY) if call else _loop_text("max" if last else "min", over, holds, picks=True)

    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        shift, positions = unrolled
        cases = []
        for position, index, inside in positions[::-1] if last else positions:
            hit = and_(inside, svm.known(holds(index)))
            if svm.spells_out:
                hit = svm.decide(hit)
            if hit is not False:
                cases.append((hit, position))
            if hit is True:
                break
        result = cases.pop()[1] if certain and cases else add(shift, over.count)
        for hit, position in cases[::-1]:
            result = ite(hit, position, result)
        return sub(caption(result, meaning) if same(shift, over.shift) else result, shift)
    start, stop = over.shift, add(over.shift, over.count)

    def misses(position: Value) -> Value:
        return not_(holds(sub(position, start)))

    def define(unknown: Symbol) -> Value:
        at = unknown()
        hit = and_(lt(at, stop), not_(misses(at)))
        others = _between(add(at, 1), stop, misses) if last else _between(start, at, misses)
        return and_(ge(at, start), hit if certain else or_(hit, eq(at, stop)), others)

    def solve(unknown: Symbol, model: Model) -> Assignments:
        positions = _span(model, start, stop)
        hits = (at for at in positions[:: -1 if last else 1] if not model.evaluate(misses(at)))
        return [((unknown.name,), next(hits, positions.stop))]

    return sub(_defined(svm, "position", None, define, solve, meaning)(), start)


def fold(
    svm: SVM,
    over: Indices,
    step: Callable[[Value, Value], Value],
    name: str,
    call: Callable[[], str],
    hi: Bound = None,
) -> Value:
    """The last of the states `step(state, index)`, from 0. Each is an integer from 0 up to `hi`."""
    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        state: Value = 0
        for _, index, inside in unrolled[1]:
            state = ite(inside, step(state, index), state)
        return called(state, call, always=len(unrolled[1]) > 1)
    start, stop = over.shift, add(over.shift, over.count)

    def states_of(result: Symbol) -> Symbol:
        return symbol(f"{result.name} before", INT, 0, hi, family=DERIVED)

    def define(result: Symbol) -> Value:
        before = states_of(result)
        steps = _between(start, stop, lambda at: eq(before(add(at, 1)), step(before(at), sub(at, start))))
        return and_(eq(before(start), 0), steps, eq(result(), before(stop)))

    def solve(result: Symbol, model: Model) -> Assignments:
        positions, states = _span(model, start, stop), [0]
        for at in positions:
            states.append(model.evaluate(step(states[-1], at - positions.start)))
        entries: Assignments = [
            ((states_of(result).name, at), state) for at, state in enumerate(states, positions.start)
        ]
        return [*entries, ((result.name,), states[-1])]

    return _defined(svm, name, hi, define, solve, lambda: (call(), PRIMARY))()


def count(svm: SVM, over: Indices, holds: Predicate) -> Value:
    """At how many indices the predicate holds."""

    def call() -> str:
        return _loop_text("sum", over, holds)[0]

    unrolled = _unrolled(svm, over)
    if unrolled is not None:
        total = weighted_sum((1, from_bool(and_(inside, holds(index)))) for _, index, inside in unrolled[1])
        return called(total, call, always=len(unrolled[1]) > _SHOWN_SINGLY)
    total = fold(svm, over, lambda state, index: add(state, from_bool(holds(index))), "count", call)
    # These follow from the definition, but only by induction.
    svm.assume(and_(le(total, over.count), iff(ge(total, 1), some(svm, over, holds))), "definition")
    return total
