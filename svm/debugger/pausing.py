"""How long work gives way: it calls `attend` often, and that may answer the user or raise `Paused`."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from svm.machine.program import ConcreteRun, Program, Runner, Witness
from svm.machine.state import TerminalExecutionState
from svm.solver.answer import Answer, Unknown
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.solver.query import Site
from svm.terms.model import Model
from svm.terms.term import Value


class Paused(BaseException):
    """Ends the running command. States are immutable, so nothing is lost but the step in progress."""


class AttentiveSolver(Solver):
    """A solver that calls `attend` before each query.

    A query that another thread interrupts is asked again after `attend`, unless it was skipped.
    """

    def __init__(self, attend: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._attend = attend
        self._hurried = False
        self._skipped = False

    def attend(self) -> None:
        if not self._hurried:
            self._attend()

    def skip(self) -> None:
        """Give up the query in progress. Call it from another thread, as `interrupt`."""
        self._skipped = True
        self.interrupt()

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        """Do work that must not give way, such as drawing a view. Its hard queries are unknown."""
        outer, self._hurried = self._hurried, True
        try:
            with self.limited(deadline=time.monotonic() + seconds, effort=1):
                yield
        finally:
            self._hurried = outer

    def solve(
        self, path: PathConstraint, condition: Value, site: Site | None = None, *, can_wait: bool = False
    ) -> Answer:
        while True:
            self.attend()
            self.z3.stopped = self._skipped = False
            answer = super().solve(path, condition, site, can_wait=can_wait)
            if not (self.z3.stopped and isinstance(answer, Unknown)) or self._hurried:
                return answer
            if self._skipped:
                return Unknown("skipped")


class _AttentiveRunner:
    """Waits for each real run on another thread, so that this one can give way meanwhile."""

    def __init__(self, runner: Runner, attend: Callable[[], None]) -> None:
        self._runner, self._attend = runner, attend
        self._thread = ThreadPoolExecutor(1)

    def run(self, witness: Witness) -> ConcreteRun:
        run = self._thread.submit(self._runner.run, witness)
        try:
            while not wait([run], timeout=0.005).done:
                self._attend()
        finally:
            run.cancel()
        return run.result()

    def returned_the_same(self, run: ConcreteRun, state: TerminalExecutionState, model: Model) -> bool:
        return self._runner.returned_the_same(run, state, model)


def attentive(program: Program, attend: Callable[[], None]) -> Program:
    """The program, with real runs that give way too."""
    if program.runner is None:
        return program
    patient = copy.copy(program)
    patient.runner = _AttentiveRunner(program.runner, attend)
    return patient
