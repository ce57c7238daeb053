"""`symdb check` on many targets: lists their functions, then keeps every worker busy."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from attrs import evolve

from svm.batch import interrupt
from svm.batch.check_jobs import Settings
from svm.batch.discovery import Discovery, Plan, Skipped, Source
from svm.batch.function_run import FunctionRun, unknown
from svm.batch.jobs import Executor
from svm.engine.scenarios.check_result import CheckResult
from svm.engine.scenarios.split_check import combine
from svm.errors import InputError
from svm.options import Options, Target

Finding: TypeAlias = CheckResult | Skipped | InputError
"""A function's verdict, a file that was passed over, or a mistake in what the user asked for."""

_POLL_SECONDS = 0.05


class _FunctionCheck:
    """A function's run. If that stops at a failure which is excused, a second one looks behind it."""

    def __init__(self, target: Target, plan: Plan, executor: Executor) -> None:
        self._plan, self._executor, self._settings = plan, executor, plan.settings_for(target)
        self._excused: CheckResult | None = None
        self.run = FunctionRun(target, self._settings, executor)
        self.outcome: CheckResult | InputError | None = None
        self.has_spent_budget = False
        self._started = time.monotonic()

    def advance(self) -> None:
        outcome, first = self.run.outcome, self._excused
        if isinstance(outcome, CheckResult) and outcome.verdict != "verified":
            budget = self._settings.budget
            is_late = time.monotonic() - self._started >= budget.timeout
            self.has_spent_budget = is_late or outcome.paths >= (budget.max_paths or math.inf)
        if not isinstance(outcome, CheckResult):
            self.outcome = outcome and (first or outcome)
        elif first is not None:
            self.outcome = combine([outcome, evolve(first, paths=0)], find_all=True)
        elif self._settings.find_all or interrupt.pressed.is_set() or not self._plan.excuses(outcome):
            self.outcome = outcome
        else:
            self._excused = outcome
            self.run = FunctionRun(self.run.target, evolve(self._settings, find_all=True), self._executor)


class Campaign:
    """Checks every function of some sources.

    One function's trouble never stops the others. If it cannot be loaded it is `unknown`, unless the user
    asked for that very function, which makes it bad input. `on_progress` gets a line on what is going on.
    """

    def __init__(
        self,
        wanted: Sequence[Source],
        executor: Executor,
        settings: Settings | Plan,
        on_progress: Callable[[str], None],
    ) -> None:
        self.functions: list[Target] = []
        """What is to be checked. It is known before the first finding."""
        self.out_of_budget: set[str] = set()
        """The targets whose search may have been stopped before it had found every failure."""
        self._wanted = wanted
        self._executor = executor
        self._plan = settings if isinstance(settings, Plan) else Plan(settings)
        self._on_progress = on_progress

    def run(self) -> Iterator[Finding]:
        """Give the files that could not be listed, and then a finding for each function, in order."""
        discovery = Discovery(self._wanted, self._executor, self._plan, self._on_progress)
        self.functions = discovery.functions()
        yield from discovery.skipped
        excused: list[InputError] = []
        for target, outcome in self._outcomes():
            if isinstance(outcome, CheckResult) or self._is_bad_input(target, outcome):
                yield outcome
                continue
            excused.append(outcome)
            if target.function is None:
                yield Skipped(target.location, str(outcome))
            else:
                yield unknown(target, str(outcome).removeprefix(f"{target}: "))
        # An option that fits no function at all is a mistake, not a finding.
        mistakes = [error for error in excused if not error.untyped]
        if mistakes and len(excused) == len(self.functions) and self._plan.settings.options != Options():
            yield InputError(f"no function could be checked: {mistakes[0]}")

    def _is_bad_input(self, target: Target, error: InputError) -> bool:
        """Whether the user singled out this function that cannot be loaded."""
        named = [source.target for source in self._wanted if source.named]
        if any(each.function and each.location == target.location for each in named):
            return True
        return bool(named) and len(self.functions) == 1 and not error.untyped

    def _outcomes(self) -> Iterator[tuple[Target, CheckResult | InputError]]:
        """Check the functions. After Ctrl-C, those that had not started are left out."""
        executor, waiting, total = self._executor, deque(self.functions), len(self.functions)
        unreported: deque[_FunctionCheck] = deque()
        checks: list[_FunctionCheck] = []
        while waiting or unreported:
            if interrupt.pressed.is_set():
                waiting.clear()
                for job in [job for check in checks for job in check.run.running()]:
                    executor.tell(job, "stop")
            while waiting and executor.idle > 0:
                checks.append(_FunctionCheck(waiting.popleft(), self._plan, executor))
                unreported.append(checks[-1])
            active = [check.run for check in checks]
            self._share_work(active)
            if active:
                done = total - len(waiting) - len(active)
                self._on_progress(f"[{done}/{total}] {active[0].target}: {active[0].paths:,} paths")
            self._deliver_events(active)
            for check in checks:
                check.advance()
            checks = [check for check in checks if check.outcome is None]
            while unreported and (outcome := unreported[0].outcome) is not None:
                check = unreported.popleft()
                if check.has_spent_budget and isinstance(outcome, CheckResult):
                    self.out_of_budget.add(outcome.target)
                yield check.run.target, outcome

    def _share_work(self, active: Sequence[FunctionRun]) -> None:
        """Ask the oldest functions for as many subtrees as there are idle workers."""
        idle = 0 if interrupt.pressed.is_set() else self._executor.idle
        for run in active:
            if idle > 0:
                idle -= run.ask_to_share(idle)

    def _deliver_events(self, active: Sequence[FunctionRun]) -> None:
        for event in self._executor.events(_POLL_SECONDS):
            for run in active:
                if run.outcome is None and event.job in run.parts:
                    run.handle(event)
