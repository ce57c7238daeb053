"""The solver chain: facts, the parent's model, repair, the cache, guessing, and last z3."""

from __future__ import annotations

import math
import time
import weakref
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias

from svm.ir.source import NOWHERE, Span
from svm.solver.path import Claim, ContradictionError, PathConstraint
from svm.solver.rewrites import alphabets, quantifiers
from svm.solver.stages.exhaustive import exhaust
from svm.solver.stages.repair import repair
from svm.terms.model import Model
from svm.terms.term import BITS, FLOATS, NONLINEAR, OPAQUE, QUANTIFIED, Term, TooLargeError, Value

if TYPE_CHECKING:
    from svm.solver.smt.backend import Backend


class Unsat:
    def __repr__(self) -> str:
        return "UNSAT"


class Unknown(NamedTuple):
    """The third answer. It is never to be taken for `UNSAT`."""

    reason: str


UNSAT: Final = Unsat()
Answer: TypeAlias = Model | Unsat | Unknown

_CACHE_SIZE = 5_000
_BACKSTOP_SECONDS = 2  # for each unit of effort; z3's own count of work normally ends a query first


def _features(claims: list[Claim]) -> int:
    features = 0
    for subject, _ in claims:
        features |= subject.features
    return features


class Solver:
    """One thread uses a solver; `interrupt` and `asking` are for another."""

    def __init__(self) -> None:
        self.effort = 1
        """Multiplies what z3 may spend on a query."""
        self.deadline = math.inf
        """When, by `time.monotonic`, z3 stops answering."""
        self.stopped = False
        """Set by `interrupt`. Until it is cleared, z3 is not asked."""
        self.answered: Counter[str] = Counter()
        """How many questions each stage answered."""
        self.seconds = 0.0
        """Time spent in z3."""
        self.asking: tuple[Span, float] | None = None
        """The line whose query z3 is on, and since when by `time.monotonic`."""
        self._cache: dict[Any, Any] = {}
        self._backend: Backend | None = None

    def interrupt(self) -> None:
        """Make the running query unknown. Repeat it until the engine answers: z3 loses an early one."""
        self.stopped = True
        if self._backend is not None:
            self._backend.interrupt()

    def close(self) -> None:
        if self._backend is not None:
            self._backend.close()

    def solve(self, path: PathConstraint, condition: Value, site: Any = None) -> Answer:
        """A model of the path and the condition, `UNSAT` or `Unknown`. `site.span` is where it is asked."""
        if type(condition) is not Term:
            return path.model if condition else UNSAT
        try:
            if path.model.evaluate(condition):
                self.answered["model"] += 1
                return path.model
            if path.truth(condition) is False:
                raise ContradictionError
            supposed, changed = path.suppose(condition)
            model = repair(supposed, changed)
            if model is not None:
                self.answered["repair"] += 1
                return model
            return self._solve_slice(supposed, supposed.slice(changed), site)
        except ContradictionError:
            self.answered["intervals"] += 1
            return UNSAT
        except TooLargeError as error:
            return Unknown(str(error))

    def _solve_slice(self, path: PathConstraint, claims: list[Claim], site: Any) -> Answer:
        key = frozenset([(subject, getattr(fact, "edges", fact)) for subject, fact in claims])
        result = self._cache.get(key)
        if result is not None:
            self.answered["cache"] += 1
            return UNSAT if result is False else path.model.assign_all(result.items())
        features = _features(claims)
        if not features & QUANTIFIED and (result := exhaust(path, claims, features, self.effort)) is not True:
            self.answered["exhaustion"] += 1
            return UNSAT if result is False else path.model.assign_all(result.items())
        if features & FLOATS and not features & QUANTIFIED:
            from svm.solver.stages.float_intervals import refutes

            if refutes(claims):
                raise ContradictionError
        if features & (FLOATS | OPAQUE | NONLINEAR | BITS) and not features & QUANTIFIED:
            from svm.solver.stages.guess import guess

            model = guess(path, claims, 300 * min(self.effort, 10) if features & (FLOATS | OPAQUE) else 24)
            if model is not None:
                self.answered["guess"] += 1
                return model
        result = self._ask(path, claims, features, site) if self._milliseconds() else True
        if result is True:
            self.answered["unknown"] += 1
            late = not self._milliseconds()
            return Unknown("interrupted" if self.stopped else "out of time" if late else "z3 gave up")
        self.answered["z3"] += 1
        if len(self._cache) >= _CACHE_SIZE or len(claims) > 200:
            self._cache.clear()
        self._cache[key] = result
        return UNSAT if result is False else path.model.assign_all(result.items())

    def _ask(self, path: PathConstraint, claims: list[Claim], features: int, site: Any) -> Any:
        if self._backend is None:
            from svm.solver.smt.backend import Backend

            owner = weakref.proxy(self)  # with no cycle, z3's memory goes as soon as the solver does
            self._backend = Backend(lambda: owner._milliseconds())
        start = time.monotonic()
        self.asking = (NOWHERE if site is None else site.span), start
        try:
            ask = partial(self._ask_z3, path)
            if features & QUANTIFIED:
                return quantifiers.solve(ask, path, claims)
            return alphabets.solve(ask, path.model, claims)
        finally:
            self.asking = None
            self.seconds += time.monotonic() - start

    def _ask_z3(self, path: PathConstraint, claims: list[Claim]) -> Any:
        assert self._backend is not None
        features = _features(claims)
        return self._backend.solve(path, claims, features, self.effort) if self._milliseconds() else True

    def _milliseconds(self) -> int:
        """The clock's limit for one check, in coarse steps, since each change costs z3 a reset."""
        left = min(self.deadline - time.monotonic(), _BACKSTOP_SECONDS * self.effort)
        return 0 if self.stopped or left <= 0 else 250 * math.ceil(4 * left)
