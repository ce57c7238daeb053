"""Storage: each state variable is a content tree, and a pointer is a path into one."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from attrs import frozen
from rpds import HashTrieMap, List

from svm.languages.solidity.runtime.contents import Settle, Step, part_type, unknown
from svm.languages.solidity.runtime.reverts import revert_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

Writes: TypeAlias = "HashTrieMap[Root, Value]"
WRITES: Slot[Writes] = slot("storage writes", HashTrieMap())
"""The whole content of each root that the path has written to."""
_TOUCHED: Slot[HashTrieMap[Place, tuple[int, bool]]] = slot("storage touched", HashTrieMap())
"""Each place that the path has used: its turn, and whether its value at entry matters."""
SHRUNK: Slot[frozenset[Root]] = slot("roots that may have shrunk", frozenset())
"""The roots into which a pointer may dangle."""
STRAYS: Slot[tuple[Place, ...]] = slot("items past the end", ())
"""The items past the end of their array that the path has used."""
ACCESS: Slot[Literal["any", "stipend", "static"]] = slot("what the message may do", "any")
"""The gas of `transfer` and `send` is enough for an event or transient storage, but not for other writes."""
RECORDED: Slot[List[Place] | None] = slot("reads since vm.record", None)
"""Newest first."""


@frozen(eq=False)
class Root:
    """A state variable, or a value of the environment such as `block.timestamp`."""

    name: str
    type: t.Type
    initial: Value
    is_transient: bool = False

    @staticmethod
    def unknown(name: str, type_: t.Type) -> Root:
        return Root(name, type_, unknown(type_, name))


class Place(NamedTuple):
    root: Root
    steps: tuple[Step, ...] = ()

    def then(self, step: Step) -> Place:
        return Place(self.root, (*self.steps, step))

    def types(self) -> list[t.Type]:
        """The root's type, and the type after each step."""
        types = [self.root.type]
        for step in self.steps:
            types.append(part_type(types[-1], step))
        return types


def peek(memory: Memory | None, place: Place, settle: Settle = None) -> Value:
    """What the place holds now, or with no memory, what it held at entry."""
    root = place.root
    value = root.initial if memory is None else memory.get(WRITES).get(root, root.initial)
    for step in place.steps:
        value = value.get(step, settle)
    return value


def read(svm: SVM, place: Place) -> Value:
    _touch(svm, place, is_read=True)
    if (recorded := svm.get(RECORDED)) is not None:
        svm.set(RECORDED, recorded.push_front(place))
    return peek(svm.memory, place, svm.known)


def write(svm: SVM, place: Place, value: Value) -> None:
    access = svm.get(ACCESS)
    revert_unless(svm, access == "any" or (access == "stipend" and place.root.is_transient))
    put(svm, place, value)


def put(svm: SVM, place: Place, value: Value) -> None:
    """A write that is not the program's, and so is allowed in a static call."""
    _touch(svm, place, is_read=False)
    containers = [peek(svm.memory, Place(place.root))]
    for step in place.steps[:-1]:
        containers.append(containers[-1].get(step, svm.known))
    for container, step in reversed(list(zip(containers, place.steps, strict=False))):
        value = container.set(step, value)
    svm.set(WRITES, svm.get(WRITES).insert(place.root, value))


def restore(svm: SVM, writes: Writes) -> None:
    """Go on from an earlier `svm.get(WRITES)`. What was overwritten since matters again."""
    svm.set(WRITES, writes)
    log = svm.get(_TOUCHED)
    svm.set(
        _TOUCHED, log.update({place: (turn, True) for place, (turn, is_read) in log.items() if not is_read})
    )


def _touch(svm: SVM, place: Place, is_read: bool) -> None:
    """Notes a use of a place.

    Witnesses list what a path read of the endless storage; the debugger lists what it wrote too.
    """
    if place.steps and isinstance(place.types()[-2], t.Bytes):
        place, is_read = Place(place.root, place.steps[:-1]), True
    log = svm.get(_TOUCHED)
    if place not in log:
        svm.set(_TOUCHED, log.insert(place, (len(log), is_read)))


def is_touched(memory: Memory, place: Place) -> bool:
    return place in memory.get(_TOUCHED)


def touched(memory: Memory, reads_only: bool = False) -> list[Place]:
    """The places used so far, in order. With `reads_only`, not those that were written first."""
    entries = sorted(memory.get(_TOUCHED).items(), key=lambda entry: entry[1])
    return [place for place, (_, is_read) in entries if is_read or not reads_only]
