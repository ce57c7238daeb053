"""The last stage of the chain: it rewrites the slice into easier queries, and asks z3."""

from __future__ import annotations

import math
import time
from functools import partial
from typing import TYPE_CHECKING

from svm.ir.source import NOWHERE, Span
from svm.solver.answer import GAVE_UP, Answer, Unknown
from svm.solver.path import Claim
from svm.solver.query import Limits, Query
from svm.solver.rewrites import alphabets, quantifiers
from svm.solver.stages.cache import SliceCache
from svm.terms.model import Model
from svm.terms.term import QUANTIFIED

if TYPE_CHECKING:
    from svm.solver.smt.backend import Backend

# For each unit of effort. z3's own count of work normally ends a query first, which makes answers repeat.
_BACKSTOP_SECONDS = 2
_CLOCK_STEP_MILLISECONDS = 250


class Z3Stage:
    """The stage that always answers, if only with `Unknown`. `interrupt` and `asking` serve any thread."""

    def __init__(self, cache: SliceCache) -> None:
        self.stopped = False
        """Set by `interrupt`. Until it is cleared, z3 is not asked."""
        self.seconds = 0.0
        """The time spent here."""
        self.asking: tuple[Span, float] | None = None
        """The line whose query z3 is on, and since when by `time.monotonic`."""
        self._cache = cache
        self._backend: Backend | None = None

    def __call__(self, query: Query) -> Answer:
        answer = self._timed(query) if self._milliseconds(query.limits) else GAVE_UP
        if isinstance(answer, Unknown):
            if self.stopped:
                return Unknown("interrupted")
            return answer if self._milliseconds(query.limits) else Unknown("out of time")
        self._cache.remember(query, answer)
        return query.path.model.overlaid(answer) if isinstance(answer, Model) else answer

    def interrupt(self) -> None:
        self.stopped = True
        if self._backend is not None:
            self._backend.interrupt()

    def close(self) -> None:
        if self._backend is not None:
            self._backend.close()

    def _timed(self, query: Query) -> Answer:
        if self._backend is None:
            # Importing z3 takes a fifth of start-up, and many functions never need it.
            from svm.solver.smt.backend import Backend

            self._backend = Backend()
        start, path = time.monotonic(), query.supposed.path
        self.asking = (NOWHERE if query.site is None else query.site.span), start
        try:
            ask = partial(self._ask, self._backend, query)
            if query.features & QUANTIFIED:
                return quantifiers.solve(ask, path, query.claims)
            return alphabets.solve(ask, path.model, query.claims)
        finally:
            self.asking = None
            self.seconds += time.monotonic() - start

    def _ask(self, backend: Backend, query: Query, claims: list[Claim]) -> Answer:
        milliseconds = partial(self._milliseconds, query.limits)
        if not milliseconds():
            return GAVE_UP
        return backend.solve(query.supposed.path, claims, query.limits.effort, milliseconds)

    def _milliseconds(self, limits: Limits) -> int:
        """The clock's limit for one check, or 0 to stop. It is coarse, since each change resets z3."""
        left = min(limits.seconds_left, _BACKSTOP_SECONDS * limits.effort)
        if self.stopped or left <= 0:
            return 0
        return _CLOCK_STEP_MILLISECONDS * math.ceil(1000 * left / _CLOCK_STEP_MILLISECONDS)
