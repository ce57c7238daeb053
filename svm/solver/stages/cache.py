"""Remembers what z3 said about a slice, since sibling paths share most of their facts."""

from __future__ import annotations

from collections.abc import Hashable

from svm.solver.answer import Answer, Unsat
from svm.solver.query import Query
from svm.terms.model import Model

_MAX_SLICES = 5_000
_MAX_CLAIMS = 200_000


class SliceCache:
    """z3's verdicts by slice. The other stages are about as fast as a look-up, so theirs are not kept."""

    def __init__(self) -> None:
        self._verdicts: dict[Hashable, Model | Unsat] = {}
        self._claims = 0

    def recall(self, query: Query) -> Answer | None:
        verdict = self._verdicts.get(_key(query))
        return query.path.model.overlaid(verdict) if isinstance(verdict, Model) else verdict

    def remember(self, query: Query, verdict: Model | Unsat) -> None:
        """A model must assign the slice's unknowns alone, so that it fits any path with that slice."""
        if len(self._verdicts) >= _MAX_SLICES or self._claims > _MAX_CLAIMS:
            self._verdicts.clear()
            self._claims = 0
        self._verdicts[_key(query)] = verdict
        self._claims += len(query.claims)


def _key(query: Query) -> Hashable:
    return frozenset(
        [(subject, fact if isinstance(fact, bool) else fact.edges) for subject, fact in query.claims]
    )
