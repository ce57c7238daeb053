"""Drives an analyzer within a budget, and hands each state to a scenario."""

from __future__ import annotations

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Protocol

from attrs import frozen

from svm.engine.coverage import Coverage
from svm.engine.sample import DEEP, Sample
from svm.errors import InputError
from svm.machine.probes import Probes
from svm.machine.program import Program
from svm.machine.state import (
    ConcreteExecutionState,
    ExecutionState,
    SymbolicExecutionState,
    TerminalExecutionState,
)
from svm.machine.traverser import Lines, Traverser
from svm.search.analyzer import SymbolicAnalyzer
from svm.search.selectors import PathSelector
from svm.search.strategies import DEFAULT_STRATEGY, make_selector
from svm.solver.chain import Solver
from svm.terms.term import TooLargeError

_TICK_SECONDS = 0.1
_EFFORT_STEP = 8
_MAX_EFFORT = 512
_RETRY_SHARE = 0.25
_SECONDS_BEFORE_RETRIES = 0.5
_SHARE_BEFORE_PROVING = 0.1
_STATES_BEFORE_PROVING = 5_000
INTERRUPTED = "interrupted"


@frozen(kw_only=True)
class Budget:
    """How to search, and for how long."""

    timeout: float = 10.0
    max_paths: int | None = None
    max_steps: int | None = None
    max_memory: int | None = 4096
    """In MiB, for this process."""
    strategy: str = DEFAULT_STRATEGY
    seed: int = 0

    @property
    def out_of_time(self) -> str:
        """The reason that a search gives when its timeout ends it."""
        return f"the time budget of {self.timeout:g} s ran out"

    @property
    def out_of_memory(self) -> str:
        return f"the memory budget of {self.max_memory} MiB ran out"


class Scenario(Protocol):
    def visit(self, state: ExecutionState) -> bool:
        """See a state that was polled. True ends the run."""


class _AtMost:
    """A scenario that also stops once it has seen this many states."""

    def __init__(self, scenario: Scenario, count: int) -> None:
        self._scenario, self._left = scenario, count

    def visit(self, state: ExecutionState) -> bool:
        self._left -= 1
        return self._scenario.visit(state) or self._left == 0


def resident_mebibytes() -> float:
    try:
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    except OSError:
        import psutil  # It would do on Linux too, but every run would then pay for its import.

        return float(psutil.Process().memory_info().rss / 2**20)


class Engine:
    """Runs one search: it polls the analyzer, keeps to the budget, and retries sides that stayed undecided.

    Every state that ends is counted before the scenario sees it, and none is left out, so `doubt` knows
    whether the paths seen are all that there are and are exact. That is the only evidence on which a
    scenario may say `verified`, `complete` or `unreachable`.
    """

    def __init__(
        self,
        program: Program,
        budget: Budget | None = None,
        *,
        selector: PathSelector | None = None,
        start: Iterable[ExecutionState] | None = None,
        solver: Solver | None = None,
        trace: bool = False,
        keep_dead: bool = False,
        deadline: float | None = None,
    ) -> None:
        """With `trace`, states record their lines. A `deadline` takes the place of the timeout."""
        self.program = program
        self.budget = budget = budget or Budget()
        self.solver = solver or Solver()
        self.started, self._cpu_start = time.monotonic(), time.process_time()
        self.deadline = self.started + budget.timeout if deadline is None else deadline
        self._probes = Probes(program.function)
        self.traverser = Traverser(
            program,
            self.solver,
            lines=Lines.RECORD if trace else Lines.IGNORE,
            keep_dead=keep_dead,
            max_steps=budget.max_steps,
            deadline=self.deadline,
            probes=self._probes,
        )
        selector = make_selector(budget.strategy, budget.seed) if selector is None else selector
        self.analyzer = SymbolicAnalyzer(program, selector, traverser=self.traverser, start=start)
        self.paths = 0
        """How many paths have ended, leaving out dead and dropped ones."""
        self.sample = Sample()
        """Some of the paths that ended, for the audit."""
        self._returns = False
        self.inexact: Counter[str] = Counter()
        """Why paths were cut or marked."""
        self.exhausted: str | None = None
        """The budget that ran out, or `INTERRUPTED`."""
        self.on_progress: Callable[[Engine], None] | None = None
        self._undecided: deque[tuple[TerminalExecutionState, int]] = deque()
        self._retry_seconds = 0.0

    @property
    def cpu_seconds(self) -> float:
        return time.process_time() - self._cpu_start

    @property
    def finished(self) -> bool:
        return not (self.analyzer.has_next() or self._undecided)

    def doubt(self) -> str | None:
        """Why the paths seen may not be all that there are, or not exact. `None` if they are."""
        reasons = [reason for reason, _ in self.inexact.most_common(2)]
        if not self.finished or self.exhausted:
            reasons.append(self.exhausted or "stopped before every path was explored")
        return "; ".join(reasons) or self.program.left_out()

    def line_text(self, file: str, line: int) -> str:
        """A line as reasons name it: with its file, unless that is the target's."""
        if file in ("", self.program.function.span.file):
            return f"line {line}"
        folder, name = os.path.split(file)
        if name == "__init__.py":
            name = f"{os.path.basename(folder)}/{name}"
        return f"line {line} of {name}"

    def coverage(self) -> Coverage | None:
        """What has run of the target's own body, or `None` if that cannot be lowered."""
        try:
            lines = self._probes.lines
        except (InputError, TooLargeError):
            return None
        return Coverage.of(self.program, lines, frozenset(self._probes.reached), self._returns)

    def run(self, scenario: Scenario, until: float | None = None) -> None:
        """Go on until the scenario or the budget says stop, or to the time `until`, by `time.monotonic`."""
        try:
            with self.solver.limited(deadline=self.deadline):
                if self._search(scenario, self.deadline if until is None else min(until, self.deadline)):
                    return
        except KeyboardInterrupt:
            self.interrupt()
        while self.exhausted and self._undecided:
            self._deliver(scenario, self._undecided.popleft()[0])

    def run_before_proving(self, scenario: Scenario) -> None:
        """Explore for a while, to see whether that finishes before a prover is asked.

        With a path budget people expect results that repeat, so then the while is counted in states.
        """
        timeout = self.budget.timeout
        if self.budget.max_paths is None:
            self.run(scenario, until=self.started + min(_SHARE_BEFORE_PROVING * timeout, 1.0))
        else:
            self.run(_AtMost(scenario, _STATES_BEFORE_PROVING), until=self.started + timeout / 2)

    def interrupt(self) -> None:
        """Record a Ctrl-C. Past the deadline, that is also how a step that never ends is stopped."""
        self.exhausted = self.budget.out_of_time if time.monotonic() >= self.deadline else INTERRUPTED

    def _search(self, scenario: Scenario, end: float) -> bool:
        """True if it was the scenario that said stop."""
        tick = time.monotonic() + _TICK_SECONDS
        while not self.finished and not self.exhausted:
            now = time.monotonic()
            if now >= tick:
                tick = now + _TICK_SECONDS
                self._tick()
            if now >= end:
                if now >= self.deadline:
                    self.exhausted = self.budget.out_of_time
                break
            state = self._retry() if self._undecided and self._is_time_to_retry(now) else self._poll()
            if state is not None and self._deliver(scenario, state):
                return True
        return False

    def _is_time_to_retry(self, now: float) -> bool:
        """While there are open states, hard queries get only a share of the time."""
        share = _RETRY_SHARE * (now - self.started - _SECONDS_BEFORE_RETRIES)
        return not self.analyzer.has_next() or self._retry_seconds < share

    def _poll(self) -> ExecutionState | None:
        """The next state, unless it is an undecided side: that is held back for a retry."""
        state = self.analyzer.poll_state()
        sides = self.analyzer.successors
        if len(sides) == 2 and type(sides[1]) is SymbolicExecutionState:
            self.sample.add_side(sides[1])
        if type(state) is TerminalExecutionState and state.refused and state.outcome.ending == "cut":
            self._undecided.append((state, _EFFORT_STEP))
            return None
        return state

    def _deliver(self, scenario: Scenario, state: ExecutionState) -> bool:
        if not isinstance(state, SymbolicExecutionState):
            self._count(state)
        elif state.frame.depth > DEEP:
            self.sample.add_deep(state)
        return scenario.visit(state)

    def _count(self, state: TerminalExecutionState | ConcreteExecutionState) -> None:
        self.inexact.update(state.marks[:1])
        if isinstance(state, ConcreteExecutionState):
            self.inexact[f"{state.reason} ({self.line_text(*state.span[:2])})"] += 1
        elif state.outcome.ending in ("dead", "dropped"):
            return
        elif state.outcome.ending == "cut":
            self.inexact[f"{state.outcome.message} ({self.line_text(*state.outcome.span[:2])})"] += 1
        else:
            self.sample.add(state)
            self._returns |= state.outcome.ending == "returned"
        self.paths += 1
        if self.paths == self.budget.max_paths and not self.finished:
            self.exhausted = f"the budget of {self.paths} paths ran out"

    def _retry(self) -> ExecutionState | None:
        """Give a side that the solver could not decide more effort. It is returned once we give up."""
        state, effort = self._undecided[0]
        start, deadline = time.monotonic(), self.deadline
        if self.analyzer.has_next():
            deadline = start + (deadline - start) / 3
        try:
            with self.solver.limited(deadline=deadline, effort=effort):
                result = self.traverser.retry(state)
        finally:
            self._retry_seconds += time.monotonic() - start
        self._undecided.popleft()
        if result is not state:
            self.analyzer.add(result)
        elif effort < _MAX_EFFORT:
            self._undecided.append((state, effort * _EFFORT_STEP))
        else:
            return state
        return None

    def _tick(self) -> None:
        limit = self.budget.max_memory
        if limit is not None and resident_mebibytes() > limit:
            self.exhausted = self.budget.out_of_memory
        if self.on_progress is not None:
            self.on_progress(self)
