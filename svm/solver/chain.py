"""The solver chain: the stages that a question passes through, cheapest first."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from svm.solver.answer import UNSAT, Answer, Unknown
from svm.solver.last_stage import Z3Stage
from svm.solver.path import PathConstraint
from svm.solver.query import Limits, Query, Site, Stage
from svm.solver.stages.cache import SliceCache
from svm.solver.stages.cases import by_cases
from svm.solver.stages.exhaustive import by_exhaustion
from svm.solver.stages.float_intervals import by_float_intervals
from svm.solver.stages.guess import by_guessing
from svm.solver.stages.known import by_facts, by_model
from svm.solver.stages.repair import by_repair
from svm.solver.stages.sweep import by_sweep
from svm.terms.term import Term, TooLargeError, Value

_WORK_OF_A_QUERY = 50


class Solver:
    """Answers whether a condition can hold on a path.

    A `Model` satisfies the path and the condition, and `UNSAT` is a proof. Every other result, such as
    a spent limit or an interrupt, is `Unknown`. The limits change only within `limited`. One thread uses a
    solver; another may only call `interrupt` and read `z3.asking`.
    """

    def __init__(self) -> None:
        cache = SliceCache()
        self.z3 = Z3Stage(cache)
        self.stages: tuple[tuple[str, Stage], ...] = (
            ("model", by_model),
            ("intervals", by_facts),
            ("repair", by_repair),
            ("cases", by_cases),
            ("cache", cache.recall),
            ("exhaustion", by_exhaustion),
            ("sweep", by_sweep),
            ("intervals", by_float_intervals),
            ("guess", by_guessing),
            ("z3", self.z3),
        )
        """In order, each with the name that `--stats` counts its answers under."""
        self.answered: Counter[str] = Counter()
        """How many questions each stage settled, and how many stayed `unknown`."""
        self.patience: float | None = None
        """While other searches wait for their turn: the seconds for a question that can wait."""
        self._limits = Limits()

    @property
    def limits(self) -> Limits:
        return self._limits

    @property
    def work(self) -> int:
        """What z3 has been asked, in units of about one fork. Unlike time, it is the same in every run."""
        return _WORK_OF_A_QUERY * (self.answered["z3"] + self.answered["unknown"])

    @contextmanager
    def limited(self, *, deadline: float | None = None, effort: int | None = None) -> Iterator[None]:
        """Replace either limit for the block. A later deadline than the outer one does extend it."""
        outer = self._limits
        self._limits = Limits(
            deadline=outer.deadline if deadline is None else deadline,
            effort=outer.effort if effort is None else effort,
        )
        try:
            yield
        finally:
            self._limits = outer

    def solve(
        self, path: PathConstraint, condition: Value, site: Site | None = None, *, can_wait: bool = False
    ) -> Answer:
        """A model of the path and the condition, `UNSAT` or `Unknown`.

        `can_wait` says that an `Unknown` will be asked again, so that `patience` applies.
        """
        if type(condition) is not Term:
            return path.model if condition else UNSAT
        limits = self._limits
        if can_wait and self.patience is not None:
            limits = Limits(min(limits.deadline, time.monotonic() + self.patience), limits.effort)
        query = Query(path, condition, limits, site)
        try:
            for name, stage in self.stages:
                answer = stage(query)
                if answer is not None:
                    self.answered["unknown" if type(answer) is Unknown else name] += 1
                    return answer
        except TooLargeError as error:
            return Unknown(str(error))
        raise AssertionError("the last stage always answers")

    def interrupt(self) -> None:
        """Make the running query unknown. Repeat it until the engine answers: z3 loses an early one."""
        self.z3.interrupt()

    def close(self) -> None:
        """Free z3's memory now. The solver can still be used afterwards."""
        self.z3.close()
