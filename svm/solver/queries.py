"""Questions that take several queries: exact bounds, minimal conflicts and small models."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from svm.ir.source import NOWHERE
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.terms import floats, integers, theories
from svm.terms.logic import and_, iff, not_
from svm.terms.model import Model, needed_atoms
from svm.terms.rangeset import RangeSet
from svm.terms.references import is_null
from svm.terms.term import (
    BOOL,
    FLOAT,
    INT,
    QUANTIFIED,
    REF,
    STRING,
    Bound,
    Role,
    Symbol,
    Term,
    Value,
    atoms_of,
)

_PROBE_BITS = 4096
_BISECTIONS = 18


class Extreme(NamedTuple):
    bound: Bound
    """No value lies beyond it."""
    exact: bool
    """`model` attains the bound, or with no bound, values pass 2**4096."""
    model: Model
    """The furthest example found."""


def extreme(solver: Solver, path: PathConstraint, value: Value, upper: bool) -> Extreme:
    """The least or greatest value of an integer, by bisection that jumps to each model's value."""
    term = value if upper else integers.neg(value)
    sign, model = 1 if upper else -1, path.model
    reached, limit = model.evaluate(term), path.bounds(term)[1]
    if limit is None:  # Most such values have no end, and one query shows it.
        beyond = solver.solve(path, integers.gt(term, 1 << _PROBE_BITS))
        if isinstance(beyond, Model):
            return Extreme(None, True, model)
    probes = iter([reached + 1, limit] if limit is not None else [reached + 1])
    while limit is None or reached < limit:
        probe = next(probes, None)
        if probe is None or probe <= reached:
            probe = (abs(reached) + 2) ** 2 if limit is None else (reached + limit + 1) // 2
        answer = solver.solve(path.with_model(model), integers.ge(term, probe))
        if answer is UNSAT:
            limit = probe - 1
        elif not isinstance(answer, Model):
            return Extreme(None if limit is None else sign * limit, False, model)
        elif limit is None and probe.bit_length() > _PROBE_BITS:
            return Extreme(None, True, model)
        else:
            model, reached = answer, answer.evaluate(term)
    return Extreme(sign * reached, True, model)


def related(terms: Sequence[Term], to: Term) -> list[int]:
    """The positions of the terms that share unknowns with `to`, directly or not."""
    symbols = {atom.op for term in (*terms, to) for atom in atoms_of(term) if atom.depth > 1}

    def keys(term: Term) -> set[object]:
        return {atom.op if atom.op in symbols else atom for atom in atoms_of(term)}

    reached, left, size = keys(to), {position: keys(term) for position, term in enumerate(terms)}, -1
    while size != len(left):
        size = len(left)
        for position in [*left, *reversed(left)]:
            if position in left and left[position] & reached:
                reached |= left.pop(position)
    return [position for position in range(len(terms)) if position not in left]


def minimal_conflict(solver: Solver, terms: Sequence[Term], refused: Term) -> list[int]:
    """The positions of terms that rule `refused` out. Without any one of them, the solver cannot."""
    empty = PathConstraint.empty(Model())
    needed = related(terms, refused)
    chunk = max(len(needed) // 2, 1)
    while True:
        start = 0
        while start < len(needed):
            rest = needed[:start] + needed[start + chunk :]
            if solver.solve(empty, and_(refused, *[terms[position] for position in rest])) is UNSAT:
                needed = rest
            else:
                start += chunk
        if chunk == 1:
            return needed
        chunk //= 2


def narrowed(solver: Solver, path: PathConstraint, condition: Value) -> PathConstraint | None:
    """The path with one more condition that is not the program's, if a model of both is found."""
    if type(condition) is not Term:
        return path if condition else None
    answer = solver.solve(path, condition)
    return path.add(Constraint(condition, NOWHERE, "pin"), answer) if isinstance(answer, Model) else None


def shrink(solver: Solver, path: PathConstraint, queries: int = 300) -> Model:
    """A model of the path with few objects, short containers and small numbers, in that order."""
    subjects = [constraint.term for constraint in path.constraints()]
    atoms = list(needed_atoms(subjects, None))
    quantified = [subject for subject in subjects if subject.features & QUANTIFIED]
    if not quantified and all(_is_plainest(path, atom) for atom in atoms):
        return path.model
    path = _shrink(solver, path, atoms, queries)
    # The items under a quantifier depend on the sizes, so they are listed once those have shrunk.
    return _shrink(solver, path, needed_atoms(quantified, path.model), queries).model


def _is_plainest(path: PathConstraint, atom: Term) -> bool:
    """Whether an integer already has the first value that shrinking would try, as is usual after repair."""
    if atom.sort is not INT or not isinstance(atom.op, Symbol):
        return False
    value, ideal = path.model.evaluate(atom), atom.op.default
    is_code_point = ideal in _PRINTABLE and atom.op.role is Role.VALUE
    return bool(value == ideal or (not is_code_point and value == path.values(atom).nearest(ideal)))


def _shrink(solver: Solver, path: PathConstraint, atoms: Iterable[Term], queries: int) -> PathConstraint:
    for atom in sorted(atoms, key=attrgetter("op.role.value")):
        unknown = atom.op
        assert isinstance(unknown, Symbol)
        wishes = _wishes(path, atom, unknown)
        wish = next(wishes, None)
        while wish is not None and queries > 0:
            answer = solver.solve(path, wish)
            queries -= answer is not path.model
            if isinstance(answer, Model):
                path = path.add(Constraint(wish, NOWHERE, "pin"), answer) if type(wish) is Term else path
            elif answer is not UNSAT and solver.limits.seconds_left > 0:
                queries -= 100  # A hard query stays hard.
            try:
                wish = wishes.send(path.model if isinstance(answer, Model) else None)
            except StopIteration:
                break
    return path


def _wishes(path: PathConstraint, atom: Term, unknown: Symbol) -> Generator[Value, Model | None, None]:
    """Conditions that make one value plainer. Each is answered with the new model, or None if refused."""
    current, ideal = path.model.evaluate(atom), unknown.default
    if atom.sort is INT:
        yield from _integer_wishes(path, atom, unknown, current)
    elif atom.sort is STRING:
        yield from _string_wishes(atom, current)
    elif atom.sort is FLOAT:
        rounded = (
            [float(f"{current:.{digits}g}") for digits in (1, 2, 4, 8)] if math.isfinite(current) else []
        )
        for value in dict.fromkeys((0.0, 1.0, *rounded)):
            sign = floats.sign_bit(atom)
            if (yield and_(floats.eq(atom, value), sign if value < 0 else not_(sign))):
                return
    elif atom.sort is REF:
        yield is_null(atom)
    else:
        yield iff(atom, ideal) if atom.sort is BOOL else theories.equal(atom, ideal)


def _string_wishes(atom: Term, current: str) -> Generator[Value, Model | None, None]:
    """Wishes for the shortest string, then for letters in place of the odd characters that z3 fills in."""
    if (yield theories.equal(atom, "")):
        return
    for _ in range(_BISECTIONS):
        model = (yield integers.lt(theories.length(atom), len(current))) if len(current) > 1 else None
        if not model:
            break
        current = model.evaluate(atom)
    for letter in "abcd":
        plain = "".join(each if each.isprintable() else letter for each in current)
        if (yield theories.equal(atom, plain)):
            return
    yield theories.equal(atom, current)


_PRINTABLE, _LOWER_CASE = RangeSet((32, 127)), RangeSet.between(ord("a"), ord("z"))


def _integer_wishes(
    path: PathConstraint, atom: Term, unknown: Symbol, current: int
) -> Generator[Value, Model | None, None]:
    allowed = path.values(atom)
    is_code_point = unknown.default in _PRINTABLE and unknown.role is Role.VALUE
    plainest = (allowed & _LOWER_CASE or allowed & _PRINTABLE) if is_code_point else allowed
    ideal = (plainest or allowed).nearest(unknown.default)
    if (yield integers.eq(atom, ideal)):
        return
    if is_code_point:
        for plain in b"0 ":
            if (yield integers.eq(atom, plain)):
                return
        model = (yield integers.member(atom, _LOWER_CASE)) or (yield integers.member(atom, _PRINTABLE))
        current = model.evaluate(atom) if model else current
    near, far = 1, abs(current - ideal)
    for _ in range(_BISECTIONS):
        if near >= far:
            break
        distance = min(4 * near * near, (near + far) // 2)
        model = yield integers.member(atom, RangeSet.between(ideal - distance, ideal + distance))
        if model:
            current = model.evaluate(atom)
            far = abs(current - ideal)
        else:
            near = distance + 1
    for value in dict.fromkeys((ideal + far, current)):
        if (yield integers.eq(atom, value)):
            return
