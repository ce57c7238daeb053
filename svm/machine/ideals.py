"""Unknowns that are no inputs: they stand for a value that symdb cannot write as a term.

They only add runs, so they block no proof. But a model may give one a value that it never has. So a witness
counts only if each *ideal*, such as a hash, has its true value, and if the path does not depend on a *guess*,
whose true value is not known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from svm.machine.memory import Slot, slot
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.solver.queries import narrowed
from svm.terms.integers import eq
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.term import Term, Value, atoms_of

_TRIES = 12


class Ideal(NamedTuple):
    """An unknown integer that stands for a function's result."""

    term: Term
    name: str
    truth: Callable[[Model], int]
    """What the function gives for the operands under a model."""
    pin: Callable[[Model], Value]
    """The condition that the operands are as they are under a model."""
    hints: Callable[[Model], Iterable[Value]] | None = None
    """Conditions on the operands that are worth trying."""
    preferred: Value = True
    """A condition that makes the hints likelier to work. It is tried before any operand is pinned."""


_IDEALS: Slot[dict[Term, Ideal]] = slot("ideals", {}, is_memo=True)
_GUESSES: Slot[dict[str, str]] = slot("guesses", {}, is_memo=True)


def note_ideal(svm: SVM, ideal: Ideal) -> None:
    if ideal.term not in svm.get(_IDEALS):
        svm.set(_IDEALS, {**svm.get(_IDEALS), ideal.term: ideal})


def note_guess(svm: SVM, name: str, reason: str) -> None:
    """Each unknown whose name holds `name` is a guess."""
    if name not in svm.get(_GUESSES):
        svm.set(_GUESSES, {**svm.get(_GUESSES), name: reason})


def guess_in(state: ExecutionState, values: Iterable[Value] = ()) -> str | None:
    """The reason of a guess on which the path or one of the values depends."""
    guesses = state.memory.get(_GUESSES)
    if not guesses:
        return None
    conditions = (each.term for each in state.path.constraints() if each.origin != "definition")
    terms = (term for term in (*conditions, *values) if type(term) is Term)
    names = {atom.op.name for term in terms for atom in atoms_of(term)}
    return next((why for part, why in guesses.items() if any(part in name for name in names)), None)


def made_up(state: ExecutionState, model: Model, result: Value = None) -> str | None:
    """Why the model's inputs may not take this path to this result, or `None` if they do."""
    wrong = _first_untrue(state, model)
    if wrong is not None:
        return f"no inputs were found for which {wrong.name} has the value that the path needs"
    return guess_in(state, [result])


def _first_untrue(state: ExecutionState, model: Model) -> Ideal | None:
    ideals = state.memory.get(_IDEALS).values()
    return next((ideal for ideal in ideals if model.evaluate(ideal.term) != ideal.truth(model)), None)


def with_true_ideals(solver: Solver, state: ExecutionState, model: Model) -> PathConstraint | None:
    """The path, narrowed to inputs near the model's on which each ideal is true. `None` if no help."""
    if _first_untrue(state, model) is None:
        return None
    ideals, path = state.memory.get(_IDEALS).values(), state.path.with_model(model)
    for ideal in ideals:
        path = narrowed(solver, path, ideal.preferred) or path
    for ideal in _in_order(list(ideals), path.model):
        found = _made_true(solver, path, ideal)
        if found is None:
            return None
        path = found
    return path


def _in_order(ideals: list[Ideal], model: Model) -> list[Ideal]:
    """One with hints needs its operands free, so only those that it is made of come before it."""
    ordered: dict[Term, Ideal] = {}

    def add(ideal: Ideal) -> None:
        pinned = ideal.pin(model)
        parts = atoms_of(pinned) if type(pinned) is Term else ()
        for earlier in ideals[: ideals.index(ideal)]:
            if earlier.term in parts and earlier.term not in ordered:
                add(earlier)
        ordered[ideal.term] = ideal

    for ideal in sorted(ideals, key=lambda ideal: ideal.hints is None):
        add(ideal)
    return list(ordered.values())


def _made_true(solver: Solver, path: PathConstraint, ideal: Ideal) -> PathConstraint | None:
    hints = iter(ideal.hints(path.model) if ideal.hints else ())
    candidate: PathConstraint | None = path
    untried: PathConstraint | None = path
    for _ in range(_TRIES):
        if untried is None:
            break
        if candidate is not None:
            operands = ideal.pin(candidate.model)
            is_true = and_(operands, eq(ideal.term, ideal.truth(candidate.model)))
            if found := narrowed(solver, path.with_model(candidate.model), is_true):
                return found
            untried = narrowed(solver, untried, not_(operands))
        candidate = untried and narrowed(solver, untried, next(hints, True))
    return None
