"""Many short runs in one guarded child, since a fork costs as much as a hundred of them."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable, Iterator
from typing import Any

from svm.languages.python.host.child import Job, answers_from_child
from svm.languages.python.host.module_table import World

# A fresh child first copies the pages that it touches, and reads the target's annotations.
_SECONDS_TO_WARM_UP = 0.05
_SECONDS_TO_WAIT = 0.5

Runs = Callable[[int, list[str]], Iterator[Any]]
"""Given a position and the audit hook's refusals, it gives a JSON answer for each run from that one on."""


def in_batches(world: World, runs: Runs, seconds: float, *, seconds_each: float) -> dict[int, Any]:
    """The answers, by position, that about that much CPU time yields.

    A run that overstays `seconds_each`, blocks or ends its process has none, and a new child takes the rest.
    """
    answers: dict[int, Any] = {}
    position = 0
    while seconds > 0:
        timed, is_over = answers_from_child(_timed(world, runs, position, seconds, seconds_each), seconds + 1)
        answers.update((position + offset, answer) for offset, (_, answer) in enumerate(timed))
        if is_over:
            break
        seconds -= seconds_each + (timed[-1][0] if timed else _SECONDS_TO_WARM_UP)
        position += len(timed) + 1
    return answers


def _timed(world: World, runs: Runs, first: int, seconds: float, seconds_each: float) -> Job:
    """A job that gives each answer with the CPU time used so far."""
    clock, set_timer = time.process_time, signal.setitimer  # A run may patch these.

    def job(refusals: list[str]) -> Iterator[tuple[float, Any]]:
        def allow(cpu_seconds: float) -> None:
            set_timer(signal.ITIMER_PROF, cpu_seconds)
            set_timer(signal.ITIMER_REAL, cpu_seconds + _SECONDS_TO_WAIT)

        with world.active():
            allow(seconds_each + _SECONDS_TO_WARM_UP)
            start = None
            for answer in runs(first, refusals):
                start = clock() if start is None else start
                yield clock() - start, answer
                if clock() - start > seconds:
                    return
                allow(seconds_each)

    return job
