"""Answers by trying every value, where the unknowns have few and z3 would have to divide or multiply."""

from __future__ import annotations

import itertools
import math

from svm.solver.answer import UNSAT, Answer
from svm.solver.path import Claim, PathConstraint
from svm.solver.query import Query
from svm.terms.term import (
    BITS,
    BOOL,
    FLOATS,
    INT,
    NONLINEAR,
    OPAQUE,
    QUANTIFIED,
    Term,
    atoms_of,
    is_ground_atom,
    postorder,
)

_MAX_ROWS = 5_000
_MAX_LINEAR_ROWS = 500
_SHALLOW = 4  # Nested deeper, even division by constants is slow in z3.
_DEEP = 12
_MAX_EVALUATIONS = 400_000
_ON_RETRY = 14  # This is enough for two bytes, once z3 has given up.


def by_exhaustion(query: Query) -> Answer | None:
    """Evaluates the slice on every combination of values, a column for each term."""
    path, claims, features = query.supposed.path, query.claims, query.features
    depth = max(subject.depth for subject, _ in claims)
    is_hard = features & (FLOATS | OPAQUE | NONLINEAR | BITS) or depth > _DEEP
    if features & QUANTIFIED or (not is_hard and depth <= _SHALLOW):
        return None
    scale = 1 if query.limits.effort == 1 else _ON_RETRY
    domains = _domains(path, claims, scale * (_MAX_ROWS if is_hard else _MAX_LINEAR_ROWS))
    if domains is None:
        return None
    rows = math.prod(map(len, domains.values()))
    columns = dict(
        zip(domains, map(list, zip(*itertools.product(*domains.values()), strict=True)), strict=True)
    )
    spent = 0
    for subject, fact in sorted(claims, key=lambda claim: claim[0].depth):
        for term in postorder([subject], columns):
            if (spent := spent + rows) > scale * _MAX_EVALUATIONS:
                return None
            operands = [columns[arg] if type(arg) is Term else itertools.repeat(arg) for arg in term.args]
            columns[term] = list(map(term.op.evaluate, *operands))
        kept = [value == fact if isinstance(fact, bool) else value in fact for value in columns[subject]]
        if not all(kept):
            columns = {term: list(itertools.compress(column, kept)) for term, column in columns.items()}
            if not (rows := sum(kept)):
                return UNSAT
    return path.model.assign_all((path.model.key(atom), columns[atom][0]) for atom in domains)


def _domains(path: PathConstraint, claims: list[Claim], most: int) -> dict[Term, list[int]] | None:
    """The values of each atom, or `None` if they have more than `most` combinations."""
    domains: dict[Term, list[int]] = {}
    rows = 1
    for atom in (atom for subject, _ in claims for atom in atoms_of(subject)):
        if atom not in domains:
            domain = _domain(path, atom, most // rows)
            if not domain:
                return None
            domains[atom], rows = domain, rows * len(domain)
    return domains


def _domain(path: PathConstraint, atom: Term, most: int) -> list[int]:
    """The atom's values, smallest first. The list is empty if there are more than `most`."""
    if not is_ground_atom(atom) or atom.sort not in (BOOL, INT):
        return []
    if atom.sort is BOOL:
        return [False, True] if most > 1 else []
    values: list[int] = []
    for lo, hi in path.values(atom):
        if lo is None or hi is None or len(values) + hi - lo >= most:
            return []
        values += range(lo, hi + 1)
    return sorted(values, key=abs)
