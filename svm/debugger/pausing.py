"""How long work gives way: it calls `attend` often, and that may answer the user or raise `Paused`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, cast

from svm.machine.program import ConcreteRun, Program, Witness
from svm.solver.chain import Answer, Solver, Unknown
from svm.solver.path import PathConstraint
from svm.terms.term import Value


class Paused(BaseException):
    """Ends the running command. States are immutable, so nothing is lost but the step in progress."""


class AttentiveSolver(Solver):
    """A query that another thread interrupts is asked again after `attend`, unless it was skipped."""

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
        """Work that must not give way, such as drawing a view: its hard queries are unknown."""
        outer = self._hurried, self.deadline, self.effort
        self._hurried, self.deadline, self.effort = True, time.monotonic() + seconds, 1
        try:
            yield
        finally:
            self._hurried, self.deadline, self.effort = outer

    def solve(self, path: PathConstraint, condition: Value, site: Any = None) -> Answer:
        while True:
            self.attend()
            self.stopped = self._skipped = False
            answer = super().solve(path, condition, site)
            if not (self.stopped and isinstance(answer, Unknown)) or self._hurried:
                return answer
            if self._skipped:
                return Unknown("skipped")


class _AttentiveProgram:
    def __init__(self, program: Program, attend: Callable[[], None]) -> None:
        self._program, self._attend = program, attend
        self._runner = ThreadPoolExecutor(1)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._program, name)

    def run_concretely(self, witness: Witness) -> ConcreteRun | None:
        run = self._runner.submit(self._program.run_concretely, witness)
        try:
            while not wait([run], timeout=0.005).done:
                self._attend()
        finally:
            run.cancel()
        return run.result()


def attentive(program: Program, attend: Callable[[], None]) -> Program:
    """The program, with real runs that give way too."""
    if type(program).run_concretely is Program.run_concretely:
        return program
    return cast(Program, _AttentiveProgram(program, attend))
