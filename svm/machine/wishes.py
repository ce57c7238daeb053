"""Conditions that a failure's witness meets where its path allows, so that it can be staged for real."""

from __future__ import annotations

from svm.machine.memory import Slot, slot
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.solver.queries import narrowed
from svm.terms.term import Term, Value

_WISHES: Slot[tuple[Term, ...]] = slot("wishes", (), is_memo=True)


def note_wish(svm: SVM, condition: Value) -> None:
    if type(condition) is Term and condition not in svm.get(_WISHES):
        svm.set(_WISHES, (*svm.get(_WISHES), condition))


def with_wishes(solver: Solver, state: ExecutionState, path: PathConstraint) -> PathConstraint:
    """The path, narrowed by each wish that fits it and the earlier ones."""
    for wish in state.memory.get(_WISHES):
        path = narrowed(solver, path, wish) or path
    return path
