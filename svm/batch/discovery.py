"""Finds the functions that `symdb check` is to check. Listing a file imports it, so workers do that."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from svm.batch import interrupt
from svm.batch.check_jobs import Settings, list_functions
from svm.batch.jobs import Event, Executor, Job
from svm.batch.limits import load_seconds
from svm.batch.targets import program_files, require_program
from svm.engine.scenarios.check_result import CheckResult
from svm.errors import InputError
from svm.options import Target

_POLL_SECONDS = 0.05
# A package given by name is imported in one job, which gets this many budgets.
_MODULES_PER_PACKAGE = 12


class Source(NamedTuple):
    """A file, module or function to look into."""

    target: Target
    named: bool
    """The user named it, so a fault in it is bad input. One that was found in a folder is only skipped."""


class Skipped(NamedTuple):
    location: str
    reason: str


class Plan:
    """Which of the functions that are found to check, and how. This one treats them all alike."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def includes(self, target: Target) -> bool:
        return True

    def settings_for(self, target: Target) -> Settings:
        return self.settings

    def excuses(self, result: CheckResult) -> bool:
        """Whether the function has failures, and the user has accepted them all."""
        return False


def sources(targets: Sequence[str]) -> list[Source]:
    """The user's targets, with each folder replaced by its program files."""
    found: list[Source] = []
    for target in map(Target.parse, targets):
        require_program(target.location)
        if os.path.isdir(target.location) and target.function is None:
            found += [Source(Target(file), False) for file in program_files(target.location)]
        else:
            found.append(Source(target, True))
    return found


class Discovery:
    """One listing of some sources. A source whose worker dies is tried once more."""

    def __init__(
        self,
        wanted: Sequence[Source],
        executor: Executor,
        settings: Settings | Plan,
        on_progress: Callable[[str], None],
    ) -> None:
        self.skipped: list[Skipped] = []
        self._executor, self._on_progress = executor, on_progress
        self._plan = settings if isinstance(settings, Plan) else Plan(settings)
        self._waiting = deque(dict.fromkeys(wanted))
        self._found: dict[Source, list[Target]] = {source: [] for source in self._waiting}
        self._running: dict[Job, Source] = {}
        self._retried: set[Source] = set()
        self._hung_packages: tuple[str, ...] = ()

    def functions(self) -> list[Target]:
        """Each function once, in the order of the sources. Raises `InputError` if a named one is faulty."""
        executor = self._executor
        while (self._waiting or self._running) and not interrupt.pressed.is_set():
            while self._waiting and executor.idle > 0:
                self._start(self._waiting.popleft())
            for event in executor.events(_POLL_SECONDS if self._running else 0):
                self._handle(event)
        for job in self._running:
            executor.cancel(job)
        found = dict.fromkeys(target for targets in self._found.values() for target in targets)
        return list(filter(self._plan.includes, found))

    def _start(self, source: Source) -> None:
        location, total = source.target.location, len(self._found)
        if location.startswith(self._hung_packages) and location.endswith(".py"):
            self._skip(source, InputError(f"{location}: its package hangs on import"))
            return
        is_package = source.target.function is None and not os.path.exists(location)
        settings = self._plan.settings_for(source.target)
        seconds = load_seconds(settings.budget) * (_MODULES_PER_PACKAGE if is_package else 1)
        job = Job(list_functions, source.target, settings, seconds=seconds)
        self._running[job] = source
        self._executor.submit(job)
        self._on_progress(f"[{total - len(self._waiting)}/{total}] loading {location}")

    def _handle(self, event: Event) -> None:
        job, kind, value = event
        source = self._running.pop(job)
        location = source.target.location
        if kind == "done":
            self._found[source] = value
        elif kind == "lost" and source not in self._retried:
            self._retried.add(source)
            self._waiting.appendleft(source)
        elif kind == "hung":
            self._skip(source, InputError(f"{location}: it took more than {job.seconds:g} s to load"))
            if os.path.basename(location) == "__init__.py":
                self._hung_packages += (location.removesuffix("__init__.py"),)
        else:
            self._skip(source, value if kind == "refused" else InputError(f"{location}: {value}"))

    def _skip(self, source: Source, error: InputError) -> None:
        if source.named:
            raise error
        self.skipped.append(Skipped(source.target.location, str(error)))
