"""What executors have in common: jobs go in, events come out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

Request = Literal["stop", "share"]
"""`stop` is Ctrl-C for one job. `share` asks it to give part of its work away."""
EventKind = Literal["note", "done", "refused", "hung", "lost", "stopped", "broken"]


class Channel(Protocol):
    """A running job's line to whoever submitted it."""

    def note(self, value: object) -> None:
        """Send something that should survive, even if the job does not."""

    def allow(self, seconds: float) -> None:
        """Give the job this long, from now, before it counts as hung."""

    def asked_to_share(self) -> bool: ...


class Job:
    """`work(channel, *arguments)`, which counts as hung after `seconds`."""

    def __init__(self, work: Callable[..., object], *arguments: object, seconds: float) -> None:
        self.work = work
        self.arguments = arguments
        self.seconds = seconds


class Event(NamedTuple):
    """News of a job: any number of notes, then exactly one other event, unless the job is cancelled.

    `done` carries the result and `refused` an `InputError`. `hung`, `lost` (its process died), `stopped`
    (by a request, before it had a result) and `broken` (a fault of ours) carry a description.
    """

    job: Job
    kind: EventKind
    value: Any


class Executor(Protocol):
    """Runs jobs somewhere else. Its methods are for one thread, and only `events` waits for a job."""

    @property
    def idle(self) -> int:
        """How many more jobs would start at once."""

    def submit(self, job: Job) -> None: ...

    def tell(self, job: Job, request: Request) -> None: ...

    def cancel(self, job: Job) -> None: ...

    def events(self, timeout: float) -> list[Event]:
        """What has happened, after waiting at most `timeout` seconds for something to."""

    def close(self) -> None: ...
