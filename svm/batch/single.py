"""One piece of work in one worker process."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar, cast

from svm.batch import interrupt
from svm.batch.jobs import Channel, Job
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.local import LocalExecutor
from svm.batch.targets import require_program
from svm.engine.engine import Budget
from svm.errors import InputError
from svm.loading import functions, load
from svm.machine.program import Program
from svm.options import Options, Target

T = TypeVar("T")

LOADED = "loaded"

_POLL_SECONDS = 0.1
_NAMES_SHOWN = 8
_HUNG = "it hung, and was stopped when its time ran out"


class NoAnswer(InputError):
    """The work hung, or its process died twice, or it met a fault of ours."""


def in_worker(
    name: str, work: Callable[[Channel], T], seconds: float, on_note: Callable[[Any], None] | None = None
) -> T:
    """Run `work` in a worker process, and once more if that dies. `name` starts the message of a `NoAnswer`.

    `work` may be a closure, since the worker is a fork; its result must pickle.
    """
    job, retried = Job(work, seconds=seconds), False
    with interrupt.deferred(), closing(LocalExecutor()) as executor:
        executor.submit(job)
        while True:
            if interrupt.pressed.is_set():
                executor.tell(job, "stop")
            for _, kind, value in executor.events(_POLL_SECONDS):
                if kind == "note":
                    if on_note is not None:
                        on_note(value)
                elif kind == "done":
                    return cast(T, value)
                elif kind == "refused":
                    raise value
                elif interrupt.pressed.is_set():
                    raise KeyboardInterrupt
                elif kind == "lost" and not retried:
                    retried = True
                    executor.submit(job)
                else:
                    raise NoAnswer(f"{name}: {_HUNG if kind == 'hung' else value}")


def load_one(target: str, options: Options) -> Program:
    """Load the function that a target names, or the only one in its file."""
    parsed = Target.parse(target)
    if parsed.function is None:
        found = functions(parsed)
        if not found:
            raise InputError(f"{target}: has no function to analyse")
        if len(found) > 1:
            names = [each.function or each.location for each in found[:_NAMES_SHOWN]]
            more = ", ..." if len(found) > _NAMES_SHOWN else ""
            raise InputError(f"{target}: name one function, as in {found[0]} (of {', '.join(names)}{more})")
        parsed = found[0]
    return load(parsed, options)


def analyse(
    target: str,
    options: Options,
    budget: Budget,
    work: Callable[[Program], T],
    unanswered: Callable[[str], T] | None = None,
) -> T:
    """Load one function in a worker, and give it to `work` there.

    If it loads but `work` has to be killed, the result is `unanswered(reason)`, or else an error.
    """
    return analyse_with_channel(target, options, budget, lambda _, program: work(program), unanswered)


def analyse_with_channel(
    target: str,
    options: Options,
    budget: Budget,
    work: Callable[[Channel, Program], T],
    unanswered: Callable[[str], T] | None = None,
    on_note: Callable[[Any], None] = lambda note: None,
) -> T:
    """Do as `analyse` does, for work that sends notes. The first note of each attempt is `LOADED`."""
    require_program(Target.parse(target).location)
    loaded = False

    def job(channel: Channel) -> T:
        cap_memory(budget)
        with closing(load_one(target, options)) as program:
            channel.allow(run_seconds(budget))
            channel.note(LOADED)
            return work(channel, program)

    def take(note: Any) -> None:
        nonlocal loaded
        loaded = True
        on_note(note)

    try:
        return in_worker(target, job, load_seconds(budget), take)
    except (NoAnswer, KeyboardInterrupt) as error:
        if not loaded or unanswered is None:
            raise
        return unanswered(str(error).removeprefix(f"{target}: ") or "interrupted")
