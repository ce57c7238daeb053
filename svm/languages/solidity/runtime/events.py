"""Events. None is recorded, but each is compared with those that a test has said it expects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import abi, hashing, packets, storage, world
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.equality import equal_bytes
from svm.languages.solidity.runtime.reverts import revert_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, implies
from svm.terms.term import Value

KIND = "expectEmit"


class Log(NamedTuple):
    topics: tuple[Value, ...]
    data: Content


class Awaited(NamedTuple):
    checks: tuple[Value, ...]
    """Whether each of the four topics counts, and then whether the data does."""
    emitter: Value
    """`None` means any."""
    log: Log | None = None
    """`None` until the next event, which shows what is meant."""


AWAITED: Slot[tuple[Awaited, ...]] = slot("events still expected", ())
"""In the order in which they must come. No revert takes an event back."""


class Declaration(NamedTuple):
    types: tuple[t.Type, ...]
    are_indexed: tuple[bool, ...]
    topic: int | None
    """`None` if it is anonymous."""


def is_heard(svm: SVM) -> bool:
    """An event begins. Its contents matter only if a test expects one."""
    revert_unless(svm, svm.get(storage.ACCESS) != "static")
    return bool(svm.get(AWAITED))


def emit(event: Declaration, svm: SVM, *handles: Value) -> None:
    if not is_heard(svm):
        return
    values = packets.pack(event.types, svm, *handles).values
    parts = list(zip(event.types, values, event.are_indexed, strict=True))
    topics = [_topic(svm, type_, value) for type_, value, is_indexed in parts if is_indexed]
    rest = [(type_, value) for type_, value, is_indexed in parts if not is_indexed]
    data = packets.Packet(tuple(type_ for type_, _ in rest), tuple(value for _, value in rest))
    hear(svm, topics if event.topic is None else [event.topic, *topics], packets.as_bytes(svm, data))


def _topic(svm: SVM, type_: t.Type, value: Value) -> Value:
    if isinstance(type_, t.Bytes):
        return hashing.digest("keccak256", svm, value)
    if isinstance(type_, t.Reference):
        raise Unsupported("the topic of an array or a struct is not modelled")
    return abi.to_word(type_, value)


def hear(svm: SVM, topics: Sequence[Value], data: Content) -> None:
    awaited, log = svm.get(AWAITED), Log(tuple(topics), data)
    if awaited[-1].log is None:
        if not topics:
            raise Unsupported("expecting an event without topics is not modelled")
        svm.set(AWAITED, (*awaited[:-1], awaited[-1]._replace(log=log)))
    elif svm.decide(_matches(svm, awaited[0], log), "check"):
        svm.set(AWAITED, awaited[1:])


def _matches(svm: SVM, awaited: Awaited, log: Log) -> Value:
    assert awaited.log is not None
    if len(log.topics) != len(awaited.log.topics):
        return False
    topics = map(implies, awaited.checks, map(z.eq, log.topics, awaited.log.topics))
    is_from_there = awaited.emitter is None or z.eq(awaited.emitter, world.environment("address(this)", svm))
    return and_(is_from_there, *topics, implies(awaited.checks[-1], equal_bytes(log.data, awaited.log.data)))
