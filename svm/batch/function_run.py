"""The jobs that check one function: its first, those for the subtrees that were shared, and a retry."""

from __future__ import annotations

import time

from attrs import define, evolve

from svm.batch import interrupt
from svm.batch.check_jobs import Settings, Shared, Tick, check_part
from svm.batch.jobs import Event, Executor, Job
from svm.batch.limits import load_seconds
from svm.engine.engine import INTERRUPTED
from svm.engine.scenarios.check_result import CheckResult
from svm.engine.scenarios.split_check import combine
from svm.errors import InputError
from svm.options import Target

_ASK_AGAIN_SECONDS = 0.15
_NO_PROGRESS = Tick(0, 0.0)


@define
class _Part:
    result: CheckResult | None = None
    progress: Tick = _NO_PROGRESS
    running: bool = True


class FunctionRun:
    """The check of one function, spread over as many jobs as it has shared subtrees with.

    Together the parts cover each path exactly once. If one is lost, or cannot find its subtrees again, all
    are dropped and the function starts again in one piece. `outcome` is set once, and no job runs after that.
    """

    def __init__(self, target: Target, settings: Settings, executor: Executor) -> None:
        self.target = target
        self.outcome: CheckResult | InputError | None = None
        self.parts: dict[Job, _Part] = {}
        self._settings = settings
        self._executor = executor
        self._may_split = settings.budget.max_paths is None  # Parts could not keep a common count.
        self._may_retry = True
        self._salvaged: list[CheckResult] = []
        self._asked_at = 0.0
        self._submit(None)

    @property
    def paths(self) -> int:
        return sum(part.progress.paths for part in self.parts.values())

    def running(self) -> list[Job]:
        return [job for job, part in self.parts.items() if part.running]

    def ask_to_share(self, most: int) -> int:
        """Ask up to `most` of its jobs to give work away. Says how many requests are out."""
        jobs = [job for job in self.running() if self.parts[job].progress.cpu_seconds or len(self.parts) == 1]
        if not (self._may_split and jobs):
            return 0
        if time.monotonic() > self._asked_at + _ASK_AGAIN_SECONDS:
            self._asked_at = time.monotonic()
            for job in jobs[:most]:
                self._executor.tell(job, "share")
        return len(jobs[:most])

    def handle(self, event: Event) -> None:
        part, kind, value = self.parts[event.job], event.kind, event.value
        if kind == "note":
            self._take_note(part, value)
        else:
            part.running = False
            if kind == "refused":
                self._finish(value)
                return
            if kind == "done" and value is not None:
                part.result = value
            elif (kind == "done" or (kind == "lost" and self._may_retry)) and not interrupt.pressed.is_set():
                self._start_again(spent_retry=kind == "lost")
            else:
                part.result = self._unfinished(
                    part, value if kind in ("lost", "broken") else self._why_stopped()
                )
        self._settle()

    def _take_note(self, part: _Part, note: Tick | Shared | CheckResult) -> None:
        if isinstance(note, Tick):
            part.progress = note
        elif isinstance(note, Shared):
            self._submit(note)
        else:
            part.result = note

    def _submit(self, shared: Shared | None) -> None:
        settings = self._settings
        job = Job(check_part, self.target, settings, shared, seconds=load_seconds(settings.budget))
        self.parts[job] = _Part(running=not (shared and interrupt.pressed.is_set()))
        if self.parts[job].running:
            self._executor.submit(job)

    def _start_again(self, spent_retry: bool) -> None:
        """Check the function again in one piece, so that no subtree is counted twice or not at all."""
        self._cancel()
        self._salvaged += [
            evolve(part.result, paths=0)
            for part in self.parts.values()
            if part.result and part.result.failures
        ]
        self._may_split, self._may_retry = False, self._may_retry and not spent_retry
        self.parts = {}
        self._submit(None)

    def _why_stopped(self) -> str:
        """The reason to give for a stopped job. Unless the user asked, it overran its time."""
        if interrupt.pressed.is_set():
            return INTERRUPTED
        return f"{self._settings.budget.out_of_time}, and it was stopped"

    def _unfinished(self, part: _Part, reason: str) -> CheckResult:
        if part.result is not None and part.result.verdict != "unknown":
            return part.result
        paths, cpu_seconds = part.progress
        return evolve(unknown(self.target, reason), paths=paths, cpu_seconds=cpu_seconds)

    def _settle(self) -> None:
        parts = self.parts.values()
        results = [part.result for part in parts if part.result]
        has_failed = any(each.rank == "ordinary" for result in results for each in result.failures)
        decided = any(result.covers_all_parts for result in results) or (
            has_failed and not self._settings.find_all
        )
        explored = len(results) == len(parts) and all(result.verdict == "verified" for result in results)
        if decided or explored or not self.running():
            results = [part.result or self._unfinished(part, self._why_stopped()) for part in parts]
            try:
                result = combine([*results, *self._salvaged], self._settings.find_all)
            except InputError as error:
                self._finish(error)
                return
            self._finish(result)

    def _finish(self, outcome: CheckResult | InputError) -> None:
        self._cancel()
        self.outcome = outcome

    def _cancel(self) -> None:
        for job in self.running():
            self._executor.cancel(job)
            self.parts[job].running = False


def unknown(target: Target, reason: str) -> CheckResult:
    return CheckResult(target=str(target), function=target.function or "", verdict="unknown", reason=reason)
