"""The range of a number on one path: cheap interval bounds, or exact ones with an input for each end."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from svm.machine.ideals import made_up
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.solver.queries import extreme
from svm.terms.integers import SUM, weighted_sum
from svm.terms.intervals import meet
from svm.terms.model import Model
from svm.terms.printing import integer_text
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Bound, Term, TooLargeError, Value

_PLAIN_BITS = 31
_NEAR = 1 << 20
_ROUND_ZEROS = 9
_SHOWN_GAPS = 6
_DEPTH = 3
_PARTS = 16


class Range(NamedTuple):
    """No value lies outside `lo..hi` or in a gap. `None` is an unbounded end."""

    lo: Bound
    hi: Bound
    gaps: tuple[tuple[int, int], ...] = ()
    """Stretches known to be excluded, ends included. There may be others."""
    exact: bool = False
    """An input attains each end, and the path is not approximate."""
    lo_model: Model | None = None
    hi_model: Model | None = None

    def holds(self, value: int) -> bool:
        is_within = (self.lo is None or self.lo <= value) and (self.hi is None or value <= self.hi)
        return is_within and not any(lo <= value <= hi for lo, hi in self.gaps)

    def __str__(self) -> str:
        """Such as `[0, 2**256 - 1] ∉ {5}`."""
        lo = "(-∞" if self.lo is None else f"[{number_text(self.lo)}"
        hi = "∞)" if self.hi is None else f"{number_text(self.hi)}]"
        gaps = [number_text(a) if a == b else f"{number_text(a)}..{number_text(b)}" for a, b in self.gaps]
        shown = ", ".join([*gaps[:_SHOWN_GAPS], "…"] if len(gaps) > _SHOWN_GAPS else gaps)
        return f"{lo}, {hi} ∉ {{{shown}}}" if gaps else f"{lo}, {hi}"

    def describe(self, name: str) -> str:
        """`x == 3` or `x ∈ [0, 9]`."""
        if self.lo is not None and self.lo == self.hi:
            return f"{name} == {number_text(self.lo)}"
        return f"{name} ∈ {self}"

    def members(self) -> RangeSet:
        gaps = RangeSet(tuple(edge for lo, hi in self.gaps for edge in (lo, hi + 1)))
        return RangeSet.between(self.lo, self.hi) & ~gaps


def number_text(value: int) -> str:
    """Decimal, or such as `2**256 - 1` for a large number near a power of two, or `5 * 10**18`."""
    size = abs(value)
    if size.bit_length() >= _PLAIN_BITS:
        for power in (size.bit_length(), size.bit_length() - 1):
            offset = size - (1 << power)
            if power >= _PLAIN_BITS and abs(offset) < (_NEAR if power >= 64 else 3):
                sign, offset = ("-", -offset) if value < 0 else ("", offset)
                rest = f" {'-' if offset < 0 else '+'} {abs(offset)}" if offset else ""
                return f"{sign}2**{power}{rest}"
    text = integer_text(value)
    head = text.rstrip("0")
    if len(text) - len(head) >= _ROUND_ZEROS and len(head) <= 5 and "x" not in head:
        factor = head[:-1] if head in ("1", "-1") else f"{head} * "
        return f"{factor}10**{len(text) - len(head)}"
    return text


def is_integer(value: Value) -> bool:
    return type(value) is int or (type(value) is Term and value.sort is INT)


def _from_set(members: RangeSet, exact: bool = False) -> Range:
    edges = members.edges[1:] if len(members.edges) % 2 else members.edges[1:-1]
    gaps = tuple((edges[k], edges[k + 1] - 1) for k in range(0, len(edges), 2))
    return Range(*members.hull(), gaps, exact)


def _known_values(path: PathConstraint, term: Term) -> RangeSet:
    """A path keeps its facts on a sum's primitive part, so those are scaled and shifted back."""
    members = path.values(term)
    if term.op is not SUM:
        return members
    shift, factors = term.args[0], term.args[1::2]
    scale = math.gcd(*factors) * (1 if factors[0] > 0 else -1)
    body = weighted_sum(zip((factor // scale for factor in factors), term.args[2::2], strict=True))
    scaled = RangeSet(())
    for ends in path.values(body):
        lo, hi = (None if end is None else end * scale + shift for end in ends)
        scaled |= RangeSet.between(lo, hi) if scale > 0 else RangeSet.between(hi, lo)
    return members & scaled


def _is_attained(state: ExecutionState, value: Value, model: Model | None) -> bool:
    """A model may give a hash or the gas that is left a value that no input gives it."""
    return not state.marks and (model is None or made_up(state, model, value) is None)


def cheap_range(state: ExecutionState, value: Value) -> Range | None:
    """Bounds that hold but may be loose, found without the solver. `None` if the value is no integer."""
    if not is_integer(value):
        return None
    members = _known_values(state.path, value) if type(value) is Term else RangeSet.between(value, value)
    found, model = _from_set(members), state.path.model
    if found.lo is not None and found.lo == found.hi:
        return found._replace(exact=_is_attained(state, value, model), lo_model=model, hi_model=model)
    return found


def exact_range(solver: Solver, state: ExecutionState, value: Value) -> Range | None:
    """The true ends. Where the solver gives up, is stopped or runs out of time, `exact` is false."""
    cheap = cheap_range(state, value)
    if cheap is None or cheap.lo_model is not None:
        return cheap
    try:
        low, high = (extreme(solver, state.path, value, upper) for upper in (False, True))
    except TooLargeError:
        return cheap
    lo, hi = meet((low.bound, high.bound), (cheap.lo, cheap.hi))
    is_exact = all(end.exact and _is_attained(state, value, end.model) for end in (low, high))
    found = _from_set(cheap.members() & RangeSet.between(lo, hi), is_exact)
    lo_model, hi_model = (end.model if end.exact and end.bound is not None else None for end in (low, high))
    return found._replace(lo_model=lo_model, hi_model=hi_model)


def union(ranges: Sequence[Range]) -> Range:
    members = RangeSet(())
    for one in ranges:
        members |= one.members()
    return _from_set(members, all(one.exact for one in ranges))


def numbers_in(
    program: Program, state: ExecutionState, named: Iterable[tuple[str, Value]]
) -> dict[str, Value]:
    """The integers among named values and their first fields and items. A shared object counts once."""
    numbers, seen = {}, set()
    pending = [(name, value, _DEPTH) for name, value in named][::-1]
    while pending:
        name, value, depth = pending.pop()
        if is_integer(value):
            numbers[name] = value
            continue
        identity = program.display.identity(state, value)
        if depth and type(identity) is not Term and identity not in seen:  # A lazy input may be null.
            seen |= {identity} - {None}
            for label, part in reversed(program.display.children(state, value)[:_PARTS]):
                pending.append((f"{name}{'' if label[:1] in '[.' else '.'}{label}", part, depth - 1))
    return numbers


def numeric_variables(
    program: Program, state: ExecutionState, frame: Frame | None = None
) -> dict[str, Value]:
    """The integers among the globals and a frame's variables; by default the innermost visible frame."""
    frame = frame or next(state.frame.visible(), None)
    variables = program.variables(state, frame) if frame else []
    named = dict(variables)
    named.update((name, value) for name, value in program.display.globals(state) if name not in named)
    return numbers_in(program, state, named.items())


def end_input(program: Program, state: ExecutionState, model: Model | None) -> dict[str, str] | None:
    """The inputs that attain one end of a range: pass its `lo_model` or `hi_model`."""
    try:
        return None if model is None else program.witness(state, model).inputs
    except TooLargeError:
        return None
