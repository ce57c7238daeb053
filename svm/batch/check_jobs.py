"""The jobs of `symdb check`, as they run in a worker, and the notes that they send."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from attrs import frozen

from svm.batch.in_context import Context
from svm.batch.jobs import Channel
from svm.batch.limits import SAVE_SECONDS, cap_memory, run_seconds, seconds_until
from svm.engine.engine import Budget, Engine
from svm.engine.report import PathReport
from svm.engine.scenarios.check_result import CheckResult
from svm.engine.scenarios.split_check import PartCheck
from svm.engine.scenarios.subtrees import DoesNotFit, Subtrees
from svm.loading import functions, load
from svm.options import Options, Target


@frozen(kw_only=True)
class Settings:
    options: Options
    budget: Budget
    find_all: bool = False
    save: bool = False


class Tick(NamedTuple):
    """How far a job has come."""

    paths: int
    cpu_seconds: float


class Shared(NamedTuple):
    """Work that a job has given up, and the time that its function has left."""

    subtrees: Subtrees
    seconds: float
    options: Options
    """With them, the next job has the same inputs, even where their types were guessed."""


def list_functions(channel: Channel, target: Target, settings: Settings) -> list[Target]:
    cap_memory(settings.budget)
    return functions(target)


def check_part(
    channel: Channel, target: Target, settings: Settings, shared: Shared | None
) -> CheckResult | None:
    """Check a function or its shared subtrees. Gives `None` if those cannot be found again."""
    cap_memory(settings.budget)
    received = time.monotonic()
    with closing(load(target, shared.options if shared else settings.options)) as program:
        channel.allow(run_seconds(settings.budget))
        if shared is None:
            engine = Engine(program, settings.budget)
        else:
            engine = Engine(program, settings.budget, start=(), deadline=received + shared.seconds)
        check = PartCheck(
            engine, shared and shared.subtrees, channel.note, find_all=settings.find_all, save=settings.save
        )

        @contextmanager
        def patiently() -> Iterator[None]:
            """Saving a large state, or looking at a failure's callers, can outlast the grace."""
            channel.allow(SAVE_SECONDS + settings.budget.timeout)
            yield
            channel.allow(seconds_until(engine.deadline))

        def on_progress(_: Engine) -> None:
            channel.note(Tick(check.paths, engine.cpu_seconds))
            if channel.asked_to_share() and (subtrees := check.share()):
                channel.note(Shared(subtrees, engine.deadline - time.monotonic(), program.options_to_save()))

        context = Context(program, settings.budget)

        def review(failure: PathReport) -> PathReport:
            with patiently():
                return context.review(failure)

        check.saving, check.review, engine.on_progress = patiently, review, on_progress
        try:
            return check.run()
        except DoesNotFit:
            return None
        finally:
            engine.solver.close()
