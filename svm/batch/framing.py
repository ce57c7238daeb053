"""Messages over a pipe between two of our processes: each is a length and then a pickle.

`multiprocessing.connection` cannot take part of a message, so a writer that stopped halfway would block
its reader, and with it the clock that is to kill that writer.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator
from typing import Generic, TypeVar

Message = TypeVar("Message")

_HEADER_BYTES = 8
_CHUNK_BYTES = 1 << 16


def send(descriptor: int, message: object) -> None:
    """Write a whole message. If it cannot be pickled, nothing is written."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    rest = memoryview(len(data).to_bytes(_HEADER_BYTES) + data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


class Reader(Generic[Message]):
    """The reading end of a pipe. It keeps the start of a message until the rest has come."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._buffer = bytearray()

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
            yield pickle.loads(data)

    def receive(self) -> Message:
        """Wait for the next message. Raises `EOFError` at the pipe's end."""
        while True:
            for message in self.arrived():
                return message
            self.fill()
