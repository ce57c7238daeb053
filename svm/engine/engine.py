"""Drives an analyzer within a budget, and hands each state to a scenario."""

from __future__ import annotations

import copy
import math
import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Protocol

from attrs import frozen

from svm.engine.coverage import Coverage
from svm.engine.sample import DEEP, Sample
from svm.errors import InputError
from svm.ir.source import Span
from svm.machine.following import FollowingSVM
from svm.machine.probes import Probes
from svm.machine.program import Program
from svm.machine.state import (
    ConcreteExecutionState,
    ExecutionState,
    SymbolicExecutionState,
    TerminalExecutionState,
)
from svm.machine.svm import SVM
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.search.analyzer import SymbolicAnalyzer
from svm.search.selectors import PathSelector, ShortestFirst
from svm.search.strategies import DEFAULT_STRATEGY, make_selector
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.terms.model import Model
from svm.terms.term import Term, TooLargeError

_TICK_SECONDS = 0.1
_EFFORT_STEP = 8
_MAX_EFFORT = 512
_RETRY_SHARE = 0.25
_SECONDS_BEFORE_RETRIES = 0.5
_OPEN_STATES_LOOKED_AT, _SHORT_INPUT = 200, 12
_SHARE_BEFORE_PROVING = 0.1
_PATIENCE_SHARE, _LEAST_PATIENCE = 0.04, 0.25
WORK_A_SECOND = 5_000
"""Where a budget is counted, a poll is one unit of work, and this many stand for a second."""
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
    max_runs: int | None = None
    """The most real runs that may guide a check. With 0, none does."""

    @property
    def is_counted(self) -> bool:
        """Whether people expect results that repeat, so that turns go by work and not by the clock."""
        return bool(self.max_paths or self.max_runs)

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


class _Turn:
    """A scenario that also stops once so much work has been done."""

    def __init__(self, scenario: Scenario, solver: Solver, most_work: float) -> None:
        self._scenario, self._solver, self._most_work = scenario, solver, most_work
        self._polls, self._solver_work = 0, solver.work
        self.was_stopped = False
        """Whether it was the scenario itself that said stop."""

    @property
    def work(self) -> int:
        return self._polls + self._solver.work - self._solver_work

    def visit(self, state: ExecutionState) -> bool:
        self._polls += 1
        self.was_stopped = self._scenario.visit(state) or self.was_stopped
        return self.was_stopped or (self._most_work < math.inf and self.work >= self._most_work)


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
        if selector is None and program.sequences and budget.strategy == DEFAULT_STRATEGY:
            selector = ShortestFirst(program.sequences, budget.seed)
        selector = make_selector(budget.strategy, budget.seed) if selector is None else selector
        self.analyzer = SymbolicAnalyzer(program, selector, traverser=self.traverser, start=start)
        self.paths = 0
        """How many paths have ended, leaving out dead and dropped ones."""
        self.ended_paths = 0
        """How many of those were not cut."""
        self.sample = Sample()
        """Some of the paths that ended, for the audit."""
        self._returns = self._has_failed = False
        self.paths_elsewhere = 0
        """The paths of other engines, which count against the same budget."""
        self.has_given_away = False
        """Whether some of its open states went to another process, so that it covers only a part."""
        self.holds_retries = False
        """Whether hard questions have to wait, since one can take all the time that real runs need."""
        self.real_run_seconds = 0.0
        self._least_inexact = math.inf
        self._seconds = 0.0
        self._is_variant = False
        self._last_tick = self.started
        self.inexact: Counter[str] = Counter()
        """Why paths were cut or marked."""
        self.exhausted: str | None = None
        """The budget that ran out, or `INTERRUPTED`."""
        self.on_progress: Callable[[Engine], None] | None = None
        self._undecided: deque[tuple[TerminalExecutionState, int]] = deque()
        self._retry_seconds = 0.0

    @property
    def cpu_seconds(self) -> float:
        """Since the engine was made, with the real runs that guided it. A variant counts its turns alone."""
        if self._is_variant:
            return self._seconds
        return time.process_time() - self._cpu_start + self.real_run_seconds

    def variant(self, machine: Callable[..., SVM], selector: PathSelector | None = None) -> Engine:
        """A new search from the entry, on another kind of SVM. It shares solver, deadline and coverage."""
        selector = selector or make_selector(self.budget.strategy, self.budget.seed)
        engine = Engine(self.program, self.budget, start=(), solver=self.solver, deadline=self.deadline)
        engine.traverser, engine._probes, engine.on_progress = self.traverser, self._probes, self.on_progress
        engine._is_variant = True
        traverser = copy.copy(self.analyzer.traverser)
        traverser.machine = machine
        engine.analyzer = SymbolicAnalyzer(self.program, selector, traverser=traverser)
        return engine

    def follower(
        self, on_branch: Callable[[PathConstraint, Term, Span], None], max_steps: int | None
    ) -> Traverser:
        """A traverser that takes its model's side of each branch, with no solver. It shares the coverage."""
        machine = partial(FollowingSVM, on_branch)
        return Traverser(
            self.program,
            self.solver,
            max_steps=max_steps,
            deadline=self.deadline,
            probes=self._probes,
            machine=machine,
        )

    def follow(self, model: Model, deadline: float) -> ExecutionState | None:
        """The end of one input's path, unless the deadline comes first. Only its model may be shown."""
        traverser = self.follower(lambda *branch: None, self.budget.max_steps)
        traverser.deadline = deadline
        state: ExecutionState = initial_state(self.program, model)
        with self.solver.limited(deadline=deadline):
            while isinstance(state, SymbolicExecutionState):
                if time.monotonic() >= deadline:
                    return None
                state = traverser.traverse(state)[0]
        self.count_followed(state)
        return state

    def count_followed(self, end: ExecutionState) -> None:
        if isinstance(end, TerminalExecutionState) and end.outcome.ending not in ("cut", "dropped"):
            self.ended_paths += 1

    def is_unreached(self, span: Span) -> bool:
        """Whether it is on a line of the target's own body that no path has reached."""
        probes = self._probes
        is_own = span.file == self.program.function.span.file and span.line in probes.lines
        return is_own and span.line not in probes.reached

    def size_covered(self) -> int | None:
        """The size up to which every input has taken an exact path to its end, if there is one."""
        unended = [*self.analyzer.unpolled(), *(state for state, _ in self._undecided)]
        least = min([self._least_inexact, *map(self._size_of, unended)])
        return int(least) - 1 if 0 < least < math.inf and not self.program.left_out() else None

    def _size_of(self, state: ExecutionState) -> int:
        sequences = self.program.sequences
        return sequences.length(state) if sequences else state.path.least_size

    @property
    def finished(self) -> bool:
        return not (self.analyzer.has_next() or self._undecided)

    @property
    def can_go_on(self) -> bool:
        return not self.exhausted and (
            self.analyzer.has_next() or (bool(self._undecided) and not self.holds_retries)
        )

    @property
    def may_prove(self) -> bool:
        """Whether every path so far was exact and none failed."""
        return not (self.inexact or self._has_failed)

    def looks_finite(self) -> bool:
        """Whether the program itself keeps its inputs short on the open paths, so that they will run out."""
        some = list(islice(self.analyzer.frontier, _OPEN_STATES_LOOKED_AT))
        return bool(some) and all(state.path.keeps_sizes_within(_SHORT_INPUT) for state in some)

    def doubt(self) -> str | None:
        """Why the paths seen may not be all that there are, or not exact. `None` if they are."""
        reasons = [reason for reason, _ in self.inexact.most_common(2)]
        if not self.finished or self.exhausted:
            reasons.append(self.exhausted or "stopped before every path was explored")
        return "; ".join(reasons) or self.program.left_out()

    def doubt_of_a_claim(self) -> str | None:
        """Why the paths seen may not be all that the real program has."""
        return self.doubt() or self.program.unchecked_model()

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

    def take_turn(self, scenario: Scenario, seconds: float, until: float | None = None) -> tuple[bool, float]:
        """Run for about so long. Gives whether the scenario said stop, and how long it took.

        Where the budget is counted, so are the seconds, and only `until` goes by the clock.
        """
        start = time.monotonic()
        if self.budget.is_counted:
            turn = _Turn(scenario, self.solver, seconds * WORK_A_SECOND)
            self.run(turn, until)
            return turn.was_stopped, turn.work / WORK_A_SECOND
        turn, traverser = _Turn(scenario, self.solver, math.inf), self.analyzer.traverser
        traverser.deadline = min(start + seconds, self.deadline)
        if self.holds_retries:
            self.solver.patience = max(_PATIENCE_SHARE * self.budget.timeout, _LEAST_PATIENCE)
        try:
            self.run(turn, start + seconds)
        finally:
            traverser.deadline, self.solver.patience = self.deadline, None
        return turn.was_stopped, time.monotonic() - start

    def run_before_proving(self, scenario: Scenario) -> None:
        """Explore for a while, to see whether that finishes before a prover or another search is asked."""
        timeout = self.budget.timeout
        seconds = 1.0 if self.budget.is_counted else min(_SHARE_BEFORE_PROVING * timeout, 1.0)
        self.holds_retries = self.program.runner is not None
        self.take_turn(scenario, seconds, until=self.started + timeout / 2)
        self.holds_retries = False

    def interrupt(self) -> None:
        """Record a Ctrl-C. Past the deadline, that is also how a step that never ends is stopped."""
        self.exhausted = self.budget.out_of_time if time.monotonic() >= self.deadline else INTERRUPTED

    def _search(self, scenario: Scenario, end: float) -> bool:
        """True if it was the scenario that said stop."""
        before = time.monotonic()
        while self.can_go_on:
            now = time.monotonic()
            self._seconds, before = self._seconds + now - before, now
            if now >= self._last_tick + _TICK_SECONDS:
                self.tick()
            if now >= end:
                if now >= self.deadline:
                    self.exhausted = self.budget.out_of_time
                break
            state = self._retry() if self._undecided and self._is_time_to_retry() else self._poll()
            if state is not None and self._deliver(scenario, state):
                return True
        return False

    def _is_time_to_retry(self) -> bool:
        """While there are open states, hard queries get only a share of this engine's time."""
        share = _RETRY_SHARE * (self._seconds - _SECONDS_BEFORE_RETRIES)
        return not self.analyzer.has_next() or (self._retry_seconds < share and not self.holds_retries)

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
        is_cut = isinstance(state, ConcreteExecutionState) or state.outcome.ending == "cut"
        if is_cut or state.marks:
            self._least_inexact = min(self._least_inexact, self._size_of(state))
        if is_cut and getattr(state, "refused", None) is None:
            self.sample.add_cut(state)
        if isinstance(state, ConcreteExecutionState):
            self.inexact[f"{state.reason} ({self.line_text(*state.span[:2])})"] += 1
        elif state.outcome.ending in ("dead", "dropped"):
            return
        elif state.outcome.ending == "cut":
            self.inexact[f"{state.outcome.message} ({self.line_text(*state.outcome.span[:2])})"] += 1
        else:
            self.sample.add(state)
            self.ended_paths += 1
            self._returns |= state.outcome.ending == "returned"
            self._has_failed |= state.outcome.ending == "failed"
        self.paths += 1
        if self.paths + self.paths_elsewhere == self.budget.max_paths and not self.finished:
            self.exhausted = f"the budget of {self.budget.max_paths} paths ran out"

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

    def tick(self) -> None:
        """Look at the memory, and report progress."""
        self._last_tick = time.monotonic()
        limit = self.budget.max_memory
        if limit is not None and resident_mebibytes() > limit:
            self.exhausted = self.budget.out_of_memory
        if self.on_progress is not None:
            self.on_progress(self)
