"""The jobs of `symdb replay`. Neighbouring states of one function share a worker and its loaded program."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import TypeAlias

from serialization import state_file
from svm.batch import interrupt
from svm.batch.jobs import Channel
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.single import in_worker
from svm.batch.targets import state_files
from svm.engine.engine import Budget
from svm.engine.replay import ReplayResult, replay
from svm.engine.saved import SavedState, inputs_of
from svm.errors import InputError

Report: TypeAlias = Callable[[str, ReplayResult | InputError], None]
"""Takes a file, with its result or its refusal."""


def replay_in_workers(names: Sequence[str], program: str | None, budget: Budget, report: Report) -> None:
    """Replay state files, and those in folders, until Ctrl-C."""
    for _, group in groupby(_read(names, program), key=lambda pair: _subject(pair[1])):
        pending: deque[tuple[str, SavedState]] = deque()
        for file, saved in group:
            if isinstance(saved, InputError):
                report(file, saved)
            else:
                pending.append((file, saved))
        while pending and not interrupt.pressed.is_set():
            _replay_some(pending, budget, report)


def _read(names: Sequence[str], program: str | None) -> Iterator[tuple[str, SavedState | InputError]]:
    for file in state_files(names):
        if interrupt.pressed.is_set():
            return
        try:
            yield file, state_file.load(file, program)
        except InputError as error:
            # Another tool's file is a mistake only if the user named it.
            if file in names or not isinstance(error, state_file.ForeignState):
                yield file, error


def _subject(saved: SavedState | InputError) -> object:
    """All that loading a state's program depends on."""
    if isinstance(saved, InputError):
        return None
    return saved.language, saved.target, saved.options, saved.source_hash, list(inputs_of(saved.witness))


def _replay_some(pending: deque[tuple[str, SavedState]], budget: Budget, report: Report) -> None:
    """Take states off the queue as a worker answers, up to and including one that it cannot."""

    def work(channel: Channel) -> None:
        cap_memory(budget)
        file, first = pending[0]
        with closing(state_file.load_program(first, file)) as loaded:
            for _, saved in pending:
                channel.allow(run_seconds(budget))
                channel.note(replay(loaded, saved, budget.timeout))

    def take(result: ReplayResult) -> None:
        report(pending.popleft()[0], result)

    try:
        in_worker("", work, load_seconds(budget), take)
    except InputError as error:
        if pending:
            file, _ = pending.popleft()
            named = str(error).startswith(f"{file}: ")
            report(file, error if named else InputError(f"{file}: {str(error).removeprefix(': ')}"))
