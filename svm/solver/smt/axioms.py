"""True statements about operators that an encoding takes for unknown functions."""

from __future__ import annotations

from svm.terms import floats
from svm.terms.integers import add, eq, ge, le, lt, mod
from svm.terms.logic import and_, iff, implies, not_, or_
from svm.terms.term import OPAQUE, Term, Value

_LANDMARKS = (0, 1, 2**53, 2**1023)


def axioms_of(term: Term) -> list[Value]:
    name, args = term.op.name, term.args
    if term.op.features & OPAQUE:
        return []
    if name in ("band", "bor", "bxor"):
        return _bitwise(name, term, *args)
    if name == "shl":
        return [iff(eq(args[0], 0), eq(term, 0)), implies(ge(args[0], 0), ge(term, args[0]))]
    if name == "shr":
        return [iff(lt(args[0], 0), lt(term, 0)), implies(ge(args[0], 0), le(term, args[0]))]
    if name == "tofloat":
        return [not_(floats.is_nan(term)), *_monotonic(args[0], term, True)]
    if name == "truncate":
        finite = not_(or_(floats.is_nan(args[0]), floats.is_inf(args[0])))
        small = floats.lt(floats.absolute(args[0]), 1.0)
        return [
            implies(small, eq(term, 0)),
            *(implies(finite, fact) for fact in _monotonic(args[0], term, False)),
        ]
    return []


def _bitwise(name: str, term: Term, left: Value, right: Value) -> list[Value]:
    natural = and_(ge(left, 0), ge(right, 0))
    odd = [eq(mod(value, 2), 1) for value in (left, right)]
    minus = [lt(value, 0) for value in (left, right)]
    if name == "band":
        combine = and_
        facts = [implies(ge(value, 0), le(term, value)) for value in (left, right)]
    elif name == "bor":
        combine = or_
        facts = [implies(natural, and_(ge(term, left), ge(term, right), le(term, add(left, right))))]
    else:
        combine = lambda *sides: not_(iff(*sides))  # noqa: E731
        facts = [iff(eq(term, 0), eq(left, right)), implies(natural, le(term, add(left, right)))]
    return [*facts, iff(eq(mod(term, 2), 1), combine(*odd)), iff(lt(term, 0), combine(*minus))]


def _monotonic(source: Value, result: Value, to_float: bool) -> list[Value]:
    """A conversion keeps each side of a number that both types hold exactly."""
    whole, real = (source, result) if to_float else (result, source)
    facts = []
    for mark in sorted({*_LANDMARKS, *(-mark for mark in _LANDMARKS)}):
        for pair in (
            (ge(whole, mark), floats.le(float(mark), real)),
            (le(whole, mark), floats.le(real, float(mark))),
        ):
            facts.append(implies(*pair) if to_float else implies(*pair[::-1]))
    return facts
