"""The jobs of `symdb replay`: each state is replayed in a worker of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing

from serialization import state_file
from svm.batch import interrupt
from svm.batch.jobs import Channel
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.single import in_worker
from svm.batch.targets import state_files
from svm.engine.engine import Budget
from svm.engine.replay import ReplayResult, replay
from svm.errors import InputError


def replay_in_workers(
    names: Sequence[str], program: str | None, budget: Budget
) -> Iterator[tuple[str, ReplayResult | InputError]]:
    """Replay state files, and those in folders, until Ctrl-C. Gives each file with its result or refusal."""
    for file in state_files(names):
        try:
            result = _replay(file, program, budget)
        except InputError as error:
            # Another tool's file is a mistake only if the user named it.
            if file in names or not isinstance(error, state_file.ForeignState):
                yield file, error
            continue
        yield file, result
        if interrupt.pressed.is_set():
            return


def _replay(file: str, program: str | None, budget: Budget) -> ReplayResult:
    saved = state_file.load(file, program)

    def work(channel: Channel) -> ReplayResult:
        cap_memory(budget)
        with closing(state_file.load_program(saved, file)) as loaded:
            channel.allow(run_seconds(budget))
            return replay(loaded, saved, budget.timeout)

    return in_worker(file, work, load_seconds(budget))
