import os
import random
import sys
import threading

import pytest

from svm.batch import framing
from svm.ir.source import Span


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0), open(writing, "wb", buffering=0) as writer:
        yield framing.Reader(reading), writer


def framed(messages):
    reading, writing = os.pipe()
    for message in messages:
        framing.send(writing, message)
    os.close(writing)
    with open(reading, "rb") as pipe:
        return pipe.read()


@pytest.mark.parametrize("seed", range(5))
def test_messages_arrive_whole_wherever_the_pipe_cuts_them(pipe, seed):
    (reader, writer), rng = pipe, random.Random(seed)
    messages = [None, *(rng.randbytes(rng.randrange(40)) for _ in range(30))]
    data, received = framed(messages), []
    while data:
        data = data[writer.write(data[: rng.randint(1, 70)]) :]
        reader.fill()
        received += reader.arrived()
    assert received == messages


def test_half_a_message_does_not_block_and_is_never_delivered(pipe):
    reader, writer = pipe
    writer.write(framed(["whole", "cut short"])[:-3])
    reader.fill()
    assert list(reader.arrived()) == ["whole"]
    writer.close()
    with pytest.raises(EOFError):
        reader.receive()


def test_a_message_may_be_larger_than_the_pipe(pipe):
    (reader, writer), message = pipe, "x" * 1_000_000
    sender = threading.Thread(target=framing.send, args=(writer.fileno(), message))
    sender.start()
    assert reader.receive() == message
    sender.join()


def test_a_message_is_of_our_class_while_a_project_hides_our_modules(monkeypatch):
    reading, writing = os.pipe()
    reader = framing.Reader(reading)
    framing.send(writing, Span("a.py", 1))
    monkeypatch.delitem(sys.modules, Span.__module__)
    assert type(reader.receive()) is Span
    os.close(reading)
    os.close(writing)
