"""Answers from what the path already holds: its model and its facts."""

from __future__ import annotations

from svm.solver.answer import UNSAT, Answer
from svm.solver.path import ContradictionError
from svm.solver.query import Query


def by_model(query: Query) -> Answer | None:
    """The path's model takes one side of every branch, so that side costs no search."""
    model = query.path.model
    return model if model.evaluate(query.condition) else None


def by_facts(query: Query) -> Answer | None:
    """Refutes a condition that the intervals exclude, or that leaves some subject no value."""
    if query.path.truth(query.condition) is False:
        return UNSAT
    try:
        query.supposed  # noqa: B018 (adding the condition to the facts is the test)
    except ContradictionError:
        return UNSAT
    return None
