"""The Dask task: it runs one job in a local worker process, and passes notes and requests on.

A job cannot run in Dask's own process, where it could not be killed and would share the interpreter.
"""

from __future__ import annotations

import os
import pickle
import shutil
import tempfile
import threading
from collections.abc import Callable
from typing import NamedTuple

from distributed import Event as Flag
from distributed import Queue, get_worker

from svm.batch.jobs import Job, Request
from svm.batch.local import LocalExecutor
from svm.batch.shipping import unpack, without_prefix
from svm.options import Target

_POLL_SECONDS = 0.1
_KEEP_WARM_SECONDS = 5.0


class Shipment(NamedTuple):
    run: str
    """Names one `symdb check`, and its queue."""
    folder: str
    archive: bytes


class _Site:
    """An unpacked shipment and a worker process in it, kept for a while in case another job comes."""

    def __init__(self, shipment: Shipment) -> None:
        self.run = shipment.run
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="symdb-", dir=get_worker().local_directory))
        unpack(shipment.archive, self.root)
        os.makedirs(self.root + shipment.folder, exist_ok=True)
        self.executor = LocalExecutor(folder=self.root + shipment.folder)
        self.timer: threading.Timer | None = None

    def keep(self) -> None:
        self.timer = threading.Timer(_KEEP_WARM_SECONDS, self._expire)
        self.timer.daemon = True
        with _lock:
            _warm.append(self)
            self.timer.start()

    def _expire(self) -> None:
        with _lock:
            if self not in _warm or threading.current_thread() is not self.timer:
                return
            _warm.remove(self)
        self.close()

    def close(self) -> None:
        self.executor.close()
        shutil.rmtree(self.root, ignore_errors=True)


_warm: list[_Site] = []
_lock = threading.Lock()


def _site_for(shipment: Shipment) -> _Site:
    with _lock:
        for site in _warm:
            if site.run == shipment.run and site.timer is not None:
                _warm.remove(site)
                site.timer.cancel()
                return site
    return _Site(shipment)


def flag_name(key: str, request: str) -> str:
    return f"{key}-{request}"


def relay(shipment: Shipment, key: str, packed_job: bytes) -> None:
    """Run one job. Every event goes through the run's queue, so that they arrive in order."""
    queue = Queue(shipment.run)

    def send(kind: str, value: object) -> None:
        queue.put([key, pickle.dumps((kind, value))])

    send("started", None)
    site = _site_for(shipment)
    try:
        job: Job = pickle.loads(packed_job)
        job.arguments = tuple(_moved(argument, site.root) for argument in job.arguments)
        site.executor.submit(job)
        _pass_on(site, job, key, send)
    except BaseException:
        site.close()
        raise
    site.keep()


def _pass_on(site: _Site, job: Job, key: str, send: Callable[[str, object], None]) -> None:
    requests: tuple[Request, ...] = ("share", "stop")
    flags = {name: Flag(flag_name(key, name)) for name in (*requests, "cancel")}
    while not flags["cancel"].is_set():
        for _, kind, value in site.executor.events(_POLL_SECONDS):
            send(kind, without_prefix(value, site.root))
            if kind != "note":
                return
        for request in requests:
            if flags[request].is_set():
                flags[request].clear()
                site.executor.tell(job, request)
    flags["cancel"].clear()
    site.executor.cancel(job)


def _moved(argument: object, root: str) -> object:
    if isinstance(argument, Target) and os.path.isabs(argument.location):
        return Target(root + argument.location, argument.function)
    return argument
