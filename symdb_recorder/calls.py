"""Chooses the calls to keep, and appends what it learns to this process's log at once.

A test's worker may be killed or may fork, so nothing waits for the end of the process.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterator
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write  # A test may replace those of the module.
from os import open as open_descriptor
from time import perf_counter
from types import FrameType
from typing import Any

from symdb_recorder.secrets import parts_to_hide
from symdb_recorder.values import SAMPLE_LIMITS, Encoder

_MOST_KEPT, _KEPT_UNSEEN, _MOST_LOOKS = 8, 2, 500
_LONGEST_LOG = 2**26
_SHARE_OF_TIME = 0.25
_FRAMES_SEARCHED = 40


class Open:
    """A kept call that has not returned. Holding its frame would keep its variables alive."""

    def __init__(self, number: str, frame: FrameType, texts: list[str]) -> None:
        self.number, self.code, self.texts = number, frame.f_code, texts
        self.turns: collections.Counter[str] = collections.Counter()


class Calls:
    limits = SAMPLE_LIMITS

    def __init__(self, folder: str, is_nameable: Callable[[str], bool]) -> None:
        self.seen_enough: set[str] = set()
        self.is_busy = False
        """Set while the recorder works, since what it does is not the project's."""
        self._folder, self._is_nameable = folder, is_nameable
        self._looks: collections.Counter[str] = collections.Counter()
        self._flavours: dict[str, list[object]] = collections.defaultdict(list)
        self._open: dict[int, Open] = {}
        self._numbers = itertools.count()
        self._started, self._spent, self._written = perf_counter(), 0.0, 0
        self._dumps = json.JSONEncoder().encode
        self._variables: dict[bytes, bytes] = {}
        self._hidden: list[str] = []

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """No fault of the recorder's may reach the program."""
        start, self.is_busy = perf_counter(), True
        try:
            with contextlib.suppress(Exception):
                yield
        finally:
            self.is_busy = False
            self._spent += perf_counter() - start

    def encoder(self) -> Encoder:
        return Encoder(self._secrets(), self._is_nameable, self.limits)

    def _secrets(self) -> list[str]:
        variables = getattr(os.environ, "_data", {})
        if variables != self._variables:
            self._variables = dict(variables)
            # A secret stays one after its variable has gone.
            self._hidden = list(dict.fromkeys([*parts_to_hide(dict(os.environ)), *self._hidden]))
        return self._hidden

    def note(self, call: Open, answers: dict[str, Any]) -> None:
        self.log({"call": call.number, "answers": answers})

    def name_of_file(self, call: Open, name: str) -> str:
        """How a question names the file. One that the call was given is an unknown there, and is numbered."""
        is_given = os.path.isabs(name) or name in call.texts
        call.turns["path"] += is_given
        return f"path #{call.turns['path']}" if is_given else repr(name)

    def log(self, entry: dict[str, Any]) -> None:
        data = (self._dumps(entry) + "\n").encode()
        self._written += len(data)
        if self._written < _LONGEST_LOG:
            descriptor = open_descriptor(
                f"{self._folder}/{getpid()}.jsonl", O_WRONLY | O_APPEND | O_CREAT, 0o600
            )
            try:
                write(descriptor, data)
            finally:
                close(descriptor)

    def on_call(self, key: str, frame: FrameType, names: str, values: tuple[Any, ...]) -> None:
        self._open.pop(id(frame), None)  # It is that of an earlier call, which raised.
        self._looks[key] += 1
        kept = self._flavours[key]
        if self._looks[key] > _MOST_LOOKS or len(kept) >= _MOST_KEPT:
            self.seen_enough.add(key)
            return
        flavour = tuple(map(_flavour, values))
        is_over_time = self._spent > _SHARE_OF_TIME * (perf_counter() - self._started) + 0.02
        if self.is_busy or (kept and is_over_time) or (flavour in kept and len(kept) >= _KEPT_UNSEEN):
            return
        kept.append(flavour)
        with self.working():
            number, encoder = f"{getpid()}.{next(self._numbers)}", self.encoder()
            inputs = {name: encoder.encode(values[at], name) for at, name in enumerate(names.split())}
            call = {"call": number, "function": key, "inputs": inputs, "objects": encoder.objects}
            self.log({**call, **_flags(encoder)})
            self._open[id(frame)] = Open(number, frame, [each for each in values if type(each) is str])

    def on_return(self, frame: FrameType, result: Any) -> None:
        call = self._open.pop(id(frame), None)
        if call is not None and call.code is frame.f_code and not self.is_busy:
            with self.working():
                encoder = self.encoder()
                value = encoder.encode(result, frame.f_code.co_name)
                self.log(
                    {
                        "call": call.number,
                        "result": {"value": value, "objects": encoder.objects, **_flags(encoder)},
                    }
                )

    def open_calls(self) -> list[Open]:
        """The kept calls that the running code is within."""
        found, frame = [], sys._getframe()
        for _ in range(_FRAMES_SEARCHED if self._open else 0):
            if (call := self._open.get(id(frame))) is not None and call.code is frame.f_code:
                found.append(call)
            if frame.f_back is None:
                break
            frame = frame.f_back
        return found


def _flags(encoder: Encoder) -> dict[str, bool]:
    return {"is_altered": True} if encoder.is_altered else {}


def _flavour(value: Any) -> object:
    """Calls whose arguments differ in this are likely to take other paths."""
    kind = type(value)
    if kind is bool:
        return value
    if kind is int or kind is float:
        return id(kind), value > 0, value < 0
    is_sized = kind is str or kind is list or kind is dict or kind is tuple or kind is bytes
    return id(kind), is_sized and min(len(value), 5) // 2 + bool(value)
