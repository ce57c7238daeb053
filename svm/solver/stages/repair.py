"""Answers "sat" without z3, by changing a few values of the parent's model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from svm.solver.answer import Answer
from svm.solver.path import Claim, Fact, PathConstraint, as_ranges, holds
from svm.solver.query import Query
from svm.terms.bits import BAND, MASK
from svm.terms.integers import FLOORDIV_BY, MOD_BY, SUM
from svm.terms.logic import AND, ITE, NOT, OR, SAME
from svm.terms.model import Key, Model
from svm.terms.printing import fill
from svm.terms.rangeset import RangeSet
from svm.terms.references import InputObject
from svm.terms.term import QUANTIFIED, REF, Symbol, Term, TooLargeError, Value

_MAX_MOVES = 10
_MAX_CANDIDATES = 6
_MAX_AFFECTED = 64
_REACH = 6

Move = tuple[Term, Value]
"""An atom and its new value."""


def own_object(key: Key) -> InputObject:
    """The object that belongs to one access path."""
    return InputObject(fill(key[0], [arg.name if type(arg) is InputObject else str(arg) for arg in key[1:]]))


def by_repair(query: Query) -> Answer | None:
    """Mends the claims that the old model breaks, one greedy move at a time. It never refutes."""
    try:
        return _repaired(query)
    except TooLargeError:  # This guess at a model is too large to check, which z3's need not be.
        return None


def _repaired(query: Query) -> Model | None:
    path, changed = query.supposed
    model = path.model
    broken = [claim for claim in map(path.claim, changed) if not holds(claim, model)]
    moved: set[Key] = set()
    for _ in range(_MAX_MOVES + len(broken)):
        if not broken:
            return model
        best: tuple[Model, list[Claim], Key] | None = None
        for atom, value in islice(_moves(path, model, *broken[0], _REACH), _MAX_CANDIDATES):
            key = model.key(atom)
            affected = None if key in moved else _affected(path, atom, key)
            if affected is None:
                continue
            candidate = model.assign(key, value)
            claims = {subject: path.claim(subject) for subject in affected}
            claims.update((claim[0], claim) for claim in broken)
            left = [claim for claim in claims.values() if not holds(claim, candidate)]
            if best is None or len(left) < len(best[1]):
                best = candidate, left, key
            if not left:
                break
        if best is None:
            return None
        model, broken = best[:2]
        moved.add(best[2])
    return None if broken else model


def _affected(path: PathConstraint, atom: Term, key: Key) -> list[Term] | None:
    """Every subject whose value can depend on this entry of the model, unless they are too many."""
    assert isinstance(atom.op, Symbol)
    ground = atom if atom.depth == 1 else atom.op(*key[1:])
    subjects = list(islice(path.subjects_using(ground), _MAX_AFFECTED))
    if atom.args:
        subjects += islice(path.subjects_using(atom.op), _MAX_AFFECTED)
    return subjects if len(subjects) < _MAX_AFFECTED else None


def _moves(path: PathConstraint, model: Model, term: Term, wanted: Fact, reach: int) -> Iterator[Move]:
    """Single changes that bring the term toward `wanted`: a truth value, or a set of integers."""
    op, args = term.op, term.args
    if reach == 0 or term.features & QUANTIFIED:
        return
    if isinstance(wanted, RangeSet):
        wanted = wanted & path.values(term)
        if wanted:
            yield from _integer_moves(path, model, term, wanted, reach)
    elif type(op) is Symbol:
        yield term, wanted
    elif simple := as_ranges(term):
        yield from _moves(path, model, simple[0], simple[1] if wanted else ~simple[1], reach)
    elif op is NOT:
        yield from _moves(path, model, args[0], not wanted, reach)
    elif op is AND or op is OR:
        for arg in args:
            if model.evaluate(arg) != wanted and path.truth(arg) is not (not wanted):
                yield from _moves(path, model, arg, wanted, reach - 1)
    elif op is SAME and args[0].sort is REF:
        for atom, other in (args, args[::-1]):
            if type(atom) is Term and type(atom.op) is Symbol:
                yield atom, model.evaluate(other) if wanted else own_object(model.key(atom))


def _integer_moves(
    path: PathConstraint, model: Model, term: Term, wanted: RangeSet, reach: int
) -> Iterator[Move]:
    op, args = term.op, term.args
    current = model.evaluate(term)
    goal = wanted.nearest(current)
    if type(op) is Symbol:
        yield term, goal
    elif op is SUM:
        for position in range(len(args) - 2, 0, -2):
            factor, operand = args[position : position + 2]
            steps = -(-abs(goal - current) // abs(factor)) * (1 if (goal > current) == (factor > 0) else -1)
            if current + steps * factor in wanted:
                yield from _toward(path, model, operand, model.evaluate(operand) + steps, reach)
    elif op is MOD_BY:
        for turn in (0, args[1]):
            yield from _toward(path, model, args[0], model.evaluate(args[0]) + goal - current + turn, reach)
    elif op is FLOORDIV_BY:
        operand = model.evaluate(args[0])
        for remainder in dict.fromkeys((0, operand % args[1])):
            yield from _toward(path, model, args[0], goal * args[1] + remainder, reach)
    elif (op is MASK or op is BAND) and type(args[1]) is int:
        yield from _toward(path, model, args[0], model.evaluate(args[0]) - current + goal, reach)
    elif op is ITE:
        side = model.evaluate(args[0])
        active, idle = args[1:] if side else args[:0:-1]
        if model.evaluate(idle) in wanted:
            yield from _moves(path, model, args[0], not side, reach - 1)
        if type(active) is Term:
            yield from _moves(path, model, active, wanted, reach - 1)


def _toward(path: PathConstraint, model: Model, term: Term, value: int, reach: int) -> Iterator[Move]:
    return _moves(path, model, term, RangeSet((value, value + 1)), reach - 1)
