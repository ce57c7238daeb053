"""A path's memory: a heap of the program's objects, and typed slots for everything else."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from rpds import HashTrieMap

from svm.terms.references import Ref
from svm.terms.term import Value

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class SlotFamily(Generic[K, T]):
    """Per-path data of one kind, with a slot for each key: `LOCKS[lock]`.

    Families are told apart by identity, so declare each once, beside the code that owns it. What a slot
    holds must never be changed, since a fork shares it. With `is_memo` it only records what the path has
    learnt, and a state that forgot it would merely stand for more runs.
    """

    __slots__ = ("default", "is_memo", "name")

    def __init__(self, name: str, default: T, *, is_memo: bool = False) -> None:
        self.name = name
        self.default = default
        self.is_memo = is_memo

    def __getitem__(self, key: K) -> Slot[T]:
        return tuple.__new__(Slot, (self, key))  # This is three times as fast as calling the class.

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Slot(NamedTuple, Generic[T]):
    """A place in a path's memory for one value of type `T`. Until it is set, it holds its default."""

    family: SlotFamily[Any, T]
    key: Value


def slot(name: str, default: T, *, is_memo: bool = False) -> Slot[T]:
    """Declares a slot that needs no key."""
    return SlotFamily[None, T](name, default, is_memo=is_memo)[None]


class Memory:
    """All that a path has stored. It is immutable, so a fork or a rollback copies nothing.

    The objects have the addresses 1 to `allocated`, in the order that the path made them. Only allocating
    moves that counter, so two paths that made the same objects give them the same addresses. An object's
    content is immutable, and means what its language says.
    """

    __slots__ = ("allocated", "heap", "slots")

    def __init__(
        self, heap: HashTrieMap[int, Value], allocated: int, slots: HashTrieMap[Slot[Any], Value]
    ) -> None:
        self.heap = heap
        self.allocated = allocated
        self.slots = slots

    def load(self, reference: Ref) -> Value:
        return self.heap[reference.address]

    def with_content(self, address: int, content: Value) -> Memory:
        return Memory(self.heap.insert(address, content), self.allocated, self.slots)

    def with_new_object(self, content: Value) -> Memory:
        """The new object's address is the result's `allocated`."""
        address = self.allocated + 1
        return Memory(self.heap.insert(address, content), address, self.slots)

    def get(self, slot: Slot[T]) -> T:
        value: T = self.slots.get(slot, slot.family.default)
        return value

    def with_slot(self, slot: Slot[T], value: T) -> Memory:
        return Memory(self.heap, self.allocated, self.slots.insert(slot, value))

    def entries_of(self, family: SlotFamily[K, T]) -> Iterator[tuple[K, T]]:
        """The key and value of each of the family's slots that was set, in no fixed order."""
        return ((slot.key, value) for slot, value in self.slots.items() if slot.family is family)


EMPTY_MEMORY = Memory(HashTrieMap(), 0, HashTrieMap())


class Record(NamedTuple):
    """The usual content of an object. `fields` is copied on write, never changed."""

    type: Value
    fields: dict[str, Value]

    def set(self, name: str, value: Value) -> Record:
        return Record(self.type, {**self.fields, name: value})
