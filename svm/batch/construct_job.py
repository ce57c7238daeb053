"""The job of `symdb construct`."""

from __future__ import annotations

from contextlib import closing

from serialization.goals import load_goal
from svm.batch.jobs import Channel
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.single import in_worker
from svm.engine.construct import Construction, construct
from svm.engine.engine import Budget
from svm.errors import InputError


def construct_in_worker(state: str, program: str | None, budget: Budget, max_calls: int) -> Construction:
    """Search for calls that build the objects of a state file. `program` replaces the one that it names."""

    def work(channel: Channel) -> Construction:
        cap_memory(budget)
        loaded, witness = load_goal(state, program, budget.timeout)
        with closing(loaded):
            channel.allow(run_seconds(budget))
            try:
                return construct(loaded, witness, budget, max_calls=max_calls)
            except InputError as error:
                raise InputError(f"{state}: {error}") from None

    return in_worker(state, work, load_seconds(budget))
