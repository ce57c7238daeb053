"""The executor for a Dask cluster."""

from __future__ import annotations

import logging
import os
import pickle
import time
import uuid
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import define
from distributed import Client, Queue
from distributed import Event as Flag

from svm.batch.jobs import Event, Job, Request
from svm.batch.relay import Shipment, flag_name, relay
from svm.batch.shipping import pack
from svm.errors import InputError

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 20.0
"""How long to wait for a worker, at the start or after the last one has gone."""

_POLL_SECONDS = 0.02
_CENSUS_SECONDS = 1.0
_LAST_WORDS_SECONDS = 1.0


@define
class _Task:
    job: Job
    future: Any
    started: bool = False
    ended_at: float | None = None


class ClusterExecutor:
    """Runs each job as a Dask task, on a copy of the projects that hold `locations`.

    Once it has connected, no fault of the cluster is raised: a job that will never answer is reported lost.
    """

    def __init__(self, address: str, locations: Sequence[str]) -> None:
        for name in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # We report faults ourselves.
        warnings.filterwarnings("ignore", module="distributed")
        self._address = address
        self._run = f"symdb-{uuid.uuid4().hex}"
        self._shipment = Shipment(self._run, os.getcwd(), pack(locations))
        self._tasks: dict[str, _Task] = {}
        self._early: list[Event] = []
        self._slots = 0
        self._counted_at = self._staffed_at = time.monotonic()
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(f"{address}: cannot reach a Dask scheduler: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            self._client.run(exec, "import svm.batch.relay")
            self._queue = Queue(self._run, client=self._client)
            # It is a task, not scattered data, so that Dask can make it again when its worker dies.
            self._sources = self._client.submit(Shipment, *self._shipment, key=f"{self._run}-sources")
            self._count_workers()
        except Exception as error:
            self._client.close()
            cause = "its workers need symdb[dask] installed" if isinstance(error, ImportError) else error
            raise InputError(f"{address}: cannot use this cluster: {cause}") from None

    @property
    def idle(self) -> int:
        return max(self._slots, 1) - len(self._tasks)

    def submit(self, job: Job) -> None:
        key = f"symdb-{uuid.uuid4().hex}"
        future = None
        with suppress(Exception):  # `events` reports a cluster that has gone.
            # Dask would read a plain string that is a task's key as that task's result.
            future = self._client.submit(relay, self._sources, key, pickle.dumps(job), key=f"{key}-job")
        self._tasks[key] = _Task(job, future)

    def tell(self, job: Job, request: Request) -> None:
        for key, task in list(self._tasks.items()):
            if task.job is job and request == "stop" and not task.started:
                self._drop(key)
                self._early.append(Event(job, "stopped", "interrupted"))
            elif task.job is job:
                self._raise_flag(key, request)

    def cancel(self, job: Job) -> None:
        for key in [key for key, task in self._tasks.items() if task.job is job]:
            self._drop(key)

    def events(self, timeout: float) -> list[Event]:
        end = time.monotonic() + timeout
        events, self._early = self._early, []
        while True:
            events += self._received() + self._vanished()
            if events or time.monotonic() >= end:
                return events
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        for key in list(self._tasks):
            self._drop(key)
        with suppress(Exception):
            self._queue.close()
        with suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)

    @property
    def _connected(self) -> bool:
        return bool(self._client.status == "running")

    def _received(self) -> list[Event]:
        messages = []
        if self._connected:
            with suppress(Exception):
                messages = self._queue.get(batch=True)
        events = []
        for key, packed in messages:
            task, (kind, value) = self._tasks.get(key), pickle.loads(packed)
            if task is None:
                continue
            if kind != "started":
                events.append(Event(task.job, kind, value))
                if kind != "note":
                    del self._tasks[key]
            elif task.started:  # Dask has moved it, and the notes of its first run no longer hold.
                self._drop(key)
                events.append(Event(task.job, "lost", "its Dask worker died"))
            task.started = True
        return events

    def _vanished(self) -> list[Event]:
        """Drop the tasks that will never answer, and give an event for each."""
        now = time.monotonic()
        if now > self._counted_at + _CENSUS_SECONDS and self._connected:
            with suppress(Exception):
                self._count_workers()
        events = []
        for key, task in list(self._tasks.items()):
            if not self._connected or task.future is None:
                cause = f"the connection to {self._address} was lost"
            elif not self._slots and now > self._staffed_at + WORKER_SECONDS:
                cause = f"{self._address} has no worker left"
            elif task.future.done():
                task.ended_at = task.ended_at or now
                if now < task.ended_at + _LAST_WORDS_SECONDS:
                    continue
                error = task.future.exception() if task.future.status == "error" else None
                cause = (
                    f"its Dask task failed ({type(error).__name__}: {error})" if error else "Dask dropped it"
                )
            else:
                continue
            self._drop(key)
            events.append(Event(task.job, "lost", cause))
        return events

    def _count_workers(self) -> None:
        self._counted_at = time.monotonic()
        self._slots = sum(self._client.nthreads().values())
        if self._slots:
            self._staffed_at = self._counted_at

    def _drop(self, key: str) -> None:
        """Forget a task and raise its flag to stop, since Dask cannot stop a task that has started."""
        self._raise_flag(key, "cancel")
        del self._tasks[key]

    def _raise_flag(self, key: str, name: str) -> None:
        if self._connected:
            with suppress(Exception):
                Flag(flag_name(key, name), client=self._client).set()
