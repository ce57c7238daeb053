"""A path's memory: a heap of the program's objects, and typed slots for everything else."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from rpds import HashTrieMap

from svm.terms.references import Ref
from svm.terms.term import Value

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Book: TypeAlias = list[list[Value]]
_BLANK_BOOK: Book = [[None] * 32] * 32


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

    The heap is a list of books of pages, and a write copies only the lists that lead to its object. The
    newest write is kept apart, since the next one is most often to the same object and then copies none.
    """

    __slots__ = ("_books", "_newest", "_newest_address", "allocated", "slots")

    def __init__(
        self,
        books: list[Book],
        newest_address: int,
        newest: Value,
        allocated: int,
        slots: HashTrieMap[Slot[Any], Value],
    ) -> None:
        self._books = books
        self._newest_address = newest_address
        self._newest = newest
        self.allocated = allocated
        self.slots = slots

    def at(self, address: int) -> Value:
        return self.load(Ref(address, None))

    def load(self, reference: Ref) -> Value:
        address = reference.address
        if address == self._newest_address:
            return self._newest
        return self._books[address >> 10][address >> 5 & 31][address & 31]

    def with_content(self, address: int, content: Value) -> Memory:
        books = self._books if address == self._newest_address else self._books_with_newest()
        return Memory(books, address, content, self.allocated, self.slots)

    def with_new_object(self, content: Value) -> Memory:
        """The new object's address is the result's `allocated`."""
        address = self.allocated + 1
        return Memory(self._books_with_newest(), address, content, address, self.slots)

    def _books_with_newest(self) -> list[Book]:
        address, books = self._newest_address, self._books.copy()
        if address >> 10 == len(books):
            books.append(_BLANK_BOOK)
        book = books[address >> 10] = books[address >> 10].copy()
        page = book[address >> 5 & 31] = book[address >> 5 & 31].copy()
        page[address & 31] = self._newest
        return books

    def changed_since(self, earlier: Memory, after: int = 0) -> Iterator[int]:
        """The addresses above `after` of the objects that `earlier` had too, but with another content."""
        ours, theirs = self._books_with_newest(), earlier._books_with_newest()
        for first in range(after >> 5 << 5, earlier.allocated + 1, 32):
            page, old_page = (books[first >> 10][first >> 5 & 31] for books in (ours, theirs))
            if page is not old_page:
                addresses = range(max(first, after + 1), min(first + 32, earlier.allocated + 1))
                yield from (at for at in addresses if page[at & 31] is not old_page[at & 31])

    def get(self, slot: Slot[T]) -> T:
        value: T = self.slots.get(slot, slot.family.default)
        return value

    def with_slot(self, slot: Slot[T], value: T) -> Memory:
        return Memory(
            self._books, self._newest_address, self._newest, self.allocated, self.slots.insert(slot, value)
        )

    def with_slots(self, slots: HashTrieMap[Slot[Any], Value]) -> Memory:
        return Memory(self._books, self._newest_address, self._newest, self.allocated, slots)

    def heap_alone(self) -> Memory:
        return self.with_slots(HashTrieMap())

    def entries_of(self, family: SlotFamily[K, T]) -> Iterator[tuple[K, T]]:
        """The key and value of each of the family's slots that was set, in no fixed order."""
        return ((slot.key, value) for slot, value in self.slots.items() if slot.family is family)


EMPTY_MEMORY = Memory([], 0, None, 0, HashTrieMap())


class Record:
    """The usual content of an object. `fields` is copied on write, never changed."""

    __slots__ = ("fields", "type")

    def __init__(self, type: Value, fields: dict[str, Value]) -> None:
        self.type = type
        self.fields = fields

    def set(self, name: str, value: Value) -> Record:
        fields = self.fields.copy()
        fields[name] = value
        return Record(self.type, fields)
