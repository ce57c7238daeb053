"""Answers "sat" by trying telling values, where exact solving is slow or impossible. It never proves."""

from __future__ import annotations

import math
import random
import sys

from svm.solver.answer import Answer
from svm.solver.path import Claim, PathConstraint, holds
from svm.solver.query import Query
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import (
    BITS,
    BOOL,
    FLOAT,
    FLOATS,
    INT,
    NONLINEAR,
    OPAQUE,
    QUANTIFIED,
    Term,
    TooLargeError,
    atoms_of,
    postorder,
)

_FLOATS = (0.0, 1.0, -1.0, 0.5, 2.0, 0.1, 0.3, 3.0, 10.0, 100.0, -0.0, 1e16, 1e-17, 1e200, 5e-324)
_SPECIAL = (math.nan, math.inf, -math.inf, sys.float_info.max, -sys.float_info.max)
_INTEGERS = (0, 1, 2, 3, -1, 7, 10, 100, 2**53 + 1, 2**1024)

_TRIES_BEFORE_FAST_SOLVING = 24  # On products and bits z3 is usually quick, so guessing gets little time.
_TRIES_BEFORE_SLOW_SOLVING = 300  # On floats and opaque functions it is slow or blind.
_MAX_EFFORT = 10


def by_guessing(query: Query) -> Answer | None:
    features = query.features
    if features & QUANTIFIED or not features & (FLOATS | OPAQUE | NONLINEAR | BITS):
        return None
    tries = _TRIES_BEFORE_FAST_SOLVING
    if features & (FLOATS | OPAQUE):
        tries = _TRIES_BEFORE_SLOW_SOLVING * min(query.limits.effort, _MAX_EFFORT)
    return _climb(query.supposed.path, query.claims, tries)


def _climb(path: PathConstraint, claims: list[Claim], tries: int) -> Model | None:
    """A seeded hill climb on how many claims are broken."""
    subjects = [subject for subject, _ in claims]
    chance = random.Random(subjects[-1].digest + tries)
    numbers = _numbers_in(claims)
    atoms = list(dict.fromkeys(atom for subject in subjects for atom in atoms_of(subject)))
    model = path.model
    broken = [claim for claim in claims if not holds(claim, model)]
    start, wanted = model, broken
    for turn in range(tries * (3 if any(atom.sort is FLOAT for atom in atoms) else 1)):
        if not broken:
            break
        if turn == tries:  # Rounding faults hide among the inputs that meet all the other claims.
            model, broken = start, wanted
        candidate = _mutated(chance, path, model, chance.choice(broken)[0], atoms, numbers)
        try:
            left = [claim for claim in claims if not holds(claim, candidate)]
        except TooLargeError:
            continue
        if len(left) <= len(broken) and (turn < tries or all(claim in wanted for claim in left)):
            model, broken = candidate, left
    return None if broken else model


def _numbers_in(claims: list[Claim]) -> list[float]:
    """The constants that the claims mention. A telling value is often at or beside one."""
    numbers: list[float] = []
    for term in postorder(subject for subject, _ in claims):
        numbers += [arg for arg in term.args if type(arg) in (int, float)]
    for _, fact in claims:
        if not isinstance(fact, bool):
            numbers += fact.edges[:6]
    return [number for number in numbers if abs(number) < 1e300]


def _mutated(
    chance: random.Random,
    path: PathConstraint,
    model: Model,
    subject: Term,
    atoms: list[Term],
    numbers: list[float],
) -> Model:
    """The model with new values for one or two of the subject's atoms."""
    choices = atoms_of(subject)
    for atom in chance.sample(choices, min(len(choices), chance.choice((1, 1, 2)))):
        peers = [model.evaluate(peer) for peer in atoms if peer.sort is atom.sort]
        value = _propose(chance, path, atom, chance.choice((numbers or peers, peers)))
        if value is not None:
            model = model.assign(model.key(atom), value)
    return model


def _propose(chance: random.Random, path: PathConstraint, atom: Term, near: list[float]) -> float | None:
    """A value to try for the atom, or `None` if its sort is not guessed."""
    kind = chance.random()
    if atom.sort is BOOL:
        return kind < 0.5
    if atom.sort is INT:
        allowed: RangeSet = path.values(atom)
        lo, hi = allowed.hull()
        if kind < 0.25:
            return allowed.nearest(chance.choice(_INTEGERS))
        if kind < 0.5:
            return allowed.nearest(
                chance.randint(lo, hi) if lo is not None and hi is not None else chance.randint(-99, 999)
            )
        return allowed.nearest(int(chance.choice(near)) + chance.choice((-1, 0, 0, 1)))
    if atom.sort is not FLOAT:
        return None
    if kind < 0.3:
        return chance.choice(_FLOATS + _SPECIAL)
    base = float(chance.choice(near))
    if kind < 0.7:
        return chance.choice((base, math.nextafter(base, math.inf), math.nextafter(base, -math.inf)))
    if kind < 0.85:
        return base * chance.uniform(-1, 1)
    return chance.choice((base + 1, base - 1, -base, base * 2, base / 2, round(base * chance.random(), 2)))
