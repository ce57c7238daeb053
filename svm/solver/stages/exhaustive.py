"""Answers by trying every value, where the unknowns have few and z3 would have to divide or multiply."""

from __future__ import annotations

import itertools
from typing import Any

from svm.solver.path import Claim, PathConstraint
from svm.terms.model import Key
from svm.terms.term import (
    BITS,
    BOOL,
    FLOATS,
    INT,
    NONLINEAR,
    OPAQUE,
    Term,
    atoms_of,
    is_ground_atom,
    postorder,
)

_MAX_ROWS = 5_000
_MAX_LINEAR_ROWS = 500
_SHALLOW = 4  # nested deeper, even division by constants is slow in z3
_DEEP = 12
_MAX_EVALUATIONS = 400_000
_ON_RETRY = 14  # enough for two bytes, once z3 has given up


def exhaust(path: PathConstraint, claims: list[Claim], features: int, effort: int) -> dict[Key, Any] | bool:
    """Values under which every claim holds; False if there are none; True if there are too many to try."""
    depth = max(subject.depth for subject, _ in claims)
    is_hard = features & (FLOATS | OPAQUE | NONLINEAR | BITS) or depth > _DEEP
    if not is_hard and depth <= _SHALLOW:
        return True
    scale = 1 if effort == 1 else _ON_RETRY
    most = scale * (_MAX_ROWS if is_hard else _MAX_LINEAR_ROWS)
    domains: dict[Term, list[Any]] = {}
    rows = 1
    for atom in (atom for subject, _ in claims for atom in atoms_of(subject)):
        if atom not in domains:
            domain = _domain(path, atom, most // rows)
            if not domain:
                return True
            domains[atom], rows = domain, rows * len(domain)
    columns = dict(
        zip(domains, map(list, zip(*itertools.product(*domains.values()), strict=True)), strict=True)
    )
    spent = 0
    for subject, fact in sorted(claims, key=lambda claim: claim[0].depth):
        for term in postorder([subject], columns):
            if (spent := spent + rows) > scale * _MAX_EVALUATIONS:
                return True
            operands = [columns[arg] if type(arg) is Term else itertools.repeat(arg) for arg in term.args]
            columns[term] = list(map(term.op.evaluate, *operands))
        kept = [value == fact if isinstance(fact, bool) else value in fact for value in columns[subject]]
        if not all(kept):
            columns = {term: list(itertools.compress(column, kept)) for term, column in columns.items()}
            if not (rows := sum(kept)):
                return False
    return {path.model.key(atom): columns[atom][0] for atom in domains}


def _domain(path: PathConstraint, atom: Term, most: int) -> list[Any]:
    """Its values, smallest first; none if there are more than `most`."""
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
