"""One question on its way along the solver chain, and the signature of the chain's stages."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias

from svm.ir.source import Span
from svm.solver.answer import Answer
from svm.solver.path import Claim, PathConstraint, features_of
from svm.terms.term import Term


class Limits(NamedTuple):
    """What z3 and the sweep may spend. The other stages are cheap enough to ignore the deadline."""

    deadline: float = math.inf
    """When z3 stops answering, by `time.monotonic`."""
    effort: int = 1
    """Multiplies the work that one query may take."""

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


class Site(Protocol):
    """Whatever asks a question: an `SVM` or a state. Its span is read only if z3 is asked."""

    @property
    def span(self) -> Span: ...


class Supposition(NamedTuple):
    path: PathConstraint
    """The path with the condition added. Its model is still the old one, which breaks the condition."""
    changed: list[Term]
    """The subjects whose facts the condition changed."""


class Query:
    """Can `condition` hold on `path`?

    The derived parts are worked out when a stage first needs them, since the early stages need none.
    """

    def __init__(
        self, path: PathConstraint, condition: Term, limits: Limits, site: Site | None = None
    ) -> None:
        self.path = path
        self.condition = condition
        self.limits = limits
        self.site = site

    @cached_property
    def supposed(self) -> Supposition:
        """Raises `ContradictionError` if the facts rule the condition out. `by_facts` asks first."""
        return Supposition(*self.path.suppose(self.condition))

    @cached_property
    def claims(self) -> list[Claim]:
        """The slice: the facts that share unknowns with the condition. The old model satisfies the rest."""
        path, changed = self.supposed
        return path.slice(changed)

    @cached_property
    def features(self) -> int:
        return features_of(self.claims)


Stage: TypeAlias = Callable[[Query], Answer | None]
"""A stage answers a query, or gives `None` to pass it on. A `Model` is one of the whole path."""
