"""The job of `symdb paths`. It sends paths as it finds them, so that a killed worker loses none."""

from __future__ import annotations

from contextlib import closing
from typing import Any, NamedTuple

from attrs import evolve

from svm.batch.jobs import Channel
from svm.batch.limits import SAVE_SECONDS, seconds_until
from svm.batch.single import LOADED, analyse_with_channel
from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport
from svm.engine.saved import SavedState
from svm.engine.scenarios.paths import Paths, PathsResult
from svm.machine.program import Program
from svm.machine.state import ExecutionState
from svm.options import Options
from svm.terms.model import Model


class _Confirmed(NamedTuple):
    position: int
    report: PathReport


class _SentPaths(Paths):
    channel: Channel

    def list_path(self, state: ExecutionState, model: Model) -> None:
        if self.save:  # A large state can outlast the grace.
            self.channel.allow(SAVE_SECONDS)
        super().list_path(state, model)
        if self.save:
            self.channel.allow(seconds_until(self.engine.deadline))
        self.channel.note((self.reports[-1], self.saved.pop() if self.save else None))

    def confirm(self, position: int, state: ExecutionState, model: Model) -> None:
        self.channel.allow(SAVE_SECONDS)
        super().confirm(position, state, model)
        self.channel.note(_Confirmed(position, self.reports[position]))


def list_paths(target: str, options: Options, budget: Budget, save: bool, confirm_all: bool) -> PathsResult:
    found: list[tuple[PathReport, SavedState | None]] = []

    def work(channel: Channel, program: Program) -> PathsResult:
        engine = Engine(program, budget)
        scenario = _SentPaths(engine, save, confirm_all)
        scenario.channel = channel
        with closing(engine.solver):
            return evolve(scenario.run(), paths=(), saved=())

    def on_note(note: Any) -> None:
        if note == LOADED:
            found.clear()  # A retry starts again.
        elif isinstance(note, _Confirmed):
            found[note.position] = note.report, found[note.position][1]
        else:
            found.append(note)

    def unanswered(reason: str) -> PathsResult:
        return PathsResult(complete=False, reason=reason, cpu_seconds=0.0, paths=())

    result = analyse_with_channel(target, options, budget, work, unanswered, on_note)
    return evolve(result, paths=tuple(path for path, _ in found), saved=tuple(saved for _, saved in found))
