"""Messages over a pipe between two of our processes: each is a length and then a pickle.

`multiprocessing.connection` cannot take part of a message, so a writer that stopped halfway would block
its reader, and with it the clock that is to kill that writer.
"""

from __future__ import annotations

import functools
import io
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, Generic, TypeVar

from svm.starting import PACKAGES

Message = TypeVar("Message")

_HEADER_BYTES = 8
_CHUNK_BYTES = 1 << 16


def send(descriptor: int, message: object) -> None:
    """Write a whole message. If it cannot be pickled, nothing is written."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    rest = memoryview(len(data).to_bytes(_HEADER_BYTES) + data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


class _Unpickler(pickle.Unpickler):
    """Finds classes in the given modules first.

    While another thread runs a project's code, `sys.modules` may lack ours, and an import would copy them.
    """

    def __init__(self, data: bytes | bytearray, modules: Mapping[str, ModuleType]) -> None:
        super().__init__(io.BytesIO(data))
        self._modules = modules

    def find_class(self, module: str, name: str) -> Any:
        if module in self._modules and module.partition(".")[0] in PACKAGES:
            return functools.reduce(getattr, name.split("."), self._modules[module])
        return super().find_class(module, name)


class Reader(Generic[Message]):
    """The reading end of a pipe. It keeps the start of a message until the rest has come."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._buffer = bytearray()
        self._modules = dict(sys.modules)

    def fill(self) -> None:
        """Read once, which does not block if the pipe is ready. Raises `EOFError` at the pipe's end."""
        chunk = os.read(self.descriptor, _CHUNK_BYTES)
        if not chunk:
            raise EOFError
        self._buffer += chunk

    def arrived(self) -> Iterator[Message]:
        """Take the whole messages that have been read. This never blocks."""
        buffer = self._buffer
        while len(buffer) >= (end := _HEADER_BYTES + int.from_bytes(buffer[:_HEADER_BYTES])):
            data = buffer[_HEADER_BYTES:end]
            del buffer[:end]
            yield _Unpickler(data, self._modules).load()

    def receive(self) -> Message:
        """Wait for the next message. Raises `EOFError` at the pipe's end."""
        while True:
            for message in self.arrived():
                return message
            self.fill()
