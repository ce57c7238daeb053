"""`symdb check` on many targets: lists their functions, then keeps every worker busy."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from svm.batch import interrupt
from svm.batch.check_jobs import Settings, list_functions
from svm.batch.function_run import FunctionRun
from svm.batch.jobs import Executor, Job
from svm.batch.limits import load_seconds
from svm.batch.targets import program_files, require_program
from svm.engine.scenarios.check import CheckResult
from svm.errors import InputError
from svm.options import Target

_POLL_SECONDS = 0.05
_MODULES_PER_PACKAGE = 12  # a package given by name is imported in one job, which gets this many budgets


class Source(NamedTuple):
    target: Target
    named: bool
    """The user named it, so a fault in it is bad input. One that was found in a folder is only skipped."""


class Skipped(NamedTuple):
    location: str
    reason: str


def sources(targets: Sequence[str]) -> list[Source]:
    found: list[Source] = []
    for target in map(Target.parse, targets):
        require_program(target.location)
        if os.path.isdir(target.location) and target.function is None:
            found += [Source(Target(file), False) for file in program_files(target.location)]
        else:
            found.append(Source(target, True))
    return found


class Campaign:
    """`on_progress` gets a line that says what is going on."""

    def __init__(self, executor: Executor, settings: Settings, on_progress: Callable[[str], None]) -> None:
        self.skipped: list[Skipped] = []
        self._executor = executor
        self._settings = settings
        self._on_progress = on_progress

    def functions(self, wanted: Sequence[Source]) -> list[Target]:
        """Each function once, in the order of the targets."""
        executor, limit = self._executor, load_seconds(self._settings.budget)
        waiting = deque(dict.fromkeys(wanted))
        found: dict[Source, list[Target]] = {source: [] for source in waiting}
        running: dict[Job, Source] = {}
        retried: set[Source] = set()
        hung_packages: tuple[str, ...] = ()
        while (waiting or running) and not interrupt.pressed.is_set():
            while waiting and executor.idle > 0:
                source = waiting.popleft()
                location = source.target.location
                if location.startswith(hung_packages) and location.endswith(".py"):
                    self._skip(source, InputError(f"{location}: its package hangs on import"))
                    continue
                is_package = source.target.function is None and not os.path.exists(location)
                seconds = limit * (_MODULES_PER_PACKAGE if is_package else 1)
                job = Job(list_functions, source.target, self._settings, seconds=seconds)
                running[job] = source
                executor.submit(job)
                self._on_progress(f"[{len(found) - len(waiting)}/{len(found)}] loading {location}")
            for job, kind, value in executor.events(_POLL_SECONDS if running else 0):
                source = running.pop(job)
                location = source.target.location
                if kind == "done":
                    found[source] = value
                elif kind == "lost" and source not in retried:
                    retried.add(source)
                    waiting.appendleft(source)
                elif kind == "hung":
                    self._skip(source, InputError(f"{location}: it took more than {job.seconds:g} s to load"))
                    if os.path.basename(location) == "__init__.py":
                        hung_packages += (location.removesuffix("__init__.py"),)
                else:
                    self._skip(source, value if kind == "refused" else InputError(f"{location}: {value}"))
        for job in running:
            executor.cancel(job)
        return list(dict.fromkeys(target for targets in found.values() for target in targets))

    def _skip(self, source: Source, error: InputError) -> None:
        if source.named:
            raise error
        self.skipped.append(Skipped(source.target.location, str(error)))

    def check(self, targets: Sequence[Target]) -> Iterator[tuple[Target, CheckResult | InputError]]:
        """In the order given. After Ctrl-C, the functions that had not started are left out."""
        executor, waiting = self._executor, deque(targets)
        unreported: deque[FunctionRun] = deque()
        active: list[FunctionRun] = []
        while waiting or unreported:
            if interrupt.pressed.is_set():
                waiting.clear()
                for job in [job for run in active for job in run.running()]:
                    executor.tell(job, "stop")
            while waiting and executor.idle > 0:
                active.append(FunctionRun(waiting.popleft(), self._settings, executor))
                unreported.append(active[-1])
            idle = 0 if interrupt.pressed.is_set() else executor.idle
            for run in active:
                idle -= run.ask_to_share(idle) if idle > 0 else 0
            if active:
                done = len(targets) - len(waiting) - len(active)
                self._on_progress(f"[{done}/{len(targets)}] {active[0].target}: {active[0].paths:,} paths")
            for event in executor.events(_POLL_SECONDS):
                for run in active:
                    if run.outcome is None and event.job in run.parts:
                        run.handle(event)
            active = [run for run in active if run.outcome is None]
            while unreported and (outcome := unreported[0].outcome) is not None:
                yield unreported.popleft().target, outcome
