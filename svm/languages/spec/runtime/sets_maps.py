"""Sets and maps, with exact sizes.

An input's keys are unknown. Each key that the path finds in it has a *rank* below its size, and each rank
has one key, so the size is never less than the number of keys found. Operations on whole containers list
an input's keys, and so fork on its size.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from svm.languages.spec.model import types
from svm.languages.spec.model.types import Container
from svm.languages.spec.runtime.arrays import Cells, probe
from svm.languages.spec.runtime.heap import Heap
from svm.languages.spec.runtime.unknowns import QUALIFIER, one_of
from svm.machine.lazy_heap import Column, Targets
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, implies, ite, not_, or_
from svm.terms.references import Ref, equal, identical
from svm.terms.term import Term, Value

MAX_LISTED_KEYS = 64
_SPARES: SlotFamily[Container, tuple[tuple[Value, Entry], ...]] = SlotFamily("spare entries", ())
"""Entries whose key their map already has with another value, each with its owner."""


class Entry(NamedTuple):
    """A key and its value, which the container holds where `present` does. A set's values are all True."""

    present: Value
    key: Value
    value: Value


def _holds(entries: Iterable[Entry], key: Value, value: Value) -> Value:
    return or_(
        *[
            and_(e.present, same, equal(e.value, value))
            for e in entries
            if (same := equal(e.key, key)) is not False
        ]
    )


def _count(entries: Iterable[Entry]) -> Value:
    return integers.weighted_sum([(1, integers.from_bool(entry.present)) for entry in entries])


class _Index:
    """Entries, arranged so that a concrete key meets only its equal and the symbolic keys."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._concrete: dict[Value, list[Entry]] = {}
        self._symbolic: list[Entry] = []
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        if entry.present is not False:
            self.entries.append(entry)
            if type(entry.key) is Term:
                self._symbolic.append(entry)
            else:
                self._concrete.setdefault(entry.key, []).append(entry)

    def near(self, key: Value) -> list[Entry]:
        return self.entries if type(key) is Term else [*self._concrete.get(key, ()), *self._symbolic]

    def holds(self, entry: Entry) -> Value:
        return _holds(self.near(entry.key), entry.key, entry.value)


class Keyed(Cells):
    """The operations of one type of set or map. Every write also keeps the container's size exact."""

    def __init__(self, heap: Heap, container: Container) -> None:
        super().__init__(heap, container)
        self.is_map = container.kind == "map"
        self._suffix = f"{QUALIFIER}{container.erased}"
        self.members = Column(
            f"{{0}}.{'has_key' if self.is_map else 'contains'}({{1}}){self._suffix}", self._had
        )
        # A union keeps both values of a disputed key; the second is kept here, as (owner, entry).
        self._spares = _SPARES[container.erased]

    def _had(self, leaf: Value, key: Value) -> Value:
        return type(leaf) is Term and self.heap.unknowns.make(self.members.name, [types.boolean], (leaf, key))

    def key_at(self, leaf: Term, rank: Value) -> Value:
        return self.heap.unknowns.make(
            f"{{0}}.key({{1}}){self._suffix}", self.declared(leaf, 0), (leaf, rank)
        )

    def _rank(self, leaf: Term, key: Value) -> Value:
        return self.heap.unknowns.make(f"{{0}}.rank({{1}}){self._suffix}", [types.integer], (leaf, key))

    def _relate(self, svm: SVM, leaf: Term, key: Value) -> None:
        if not probe(svm, self.container, leaf, key):
            return
        size = self.sizes.initial(leaf)
        if self.container.items[0] == types.boolean:
            both = [Entry(self._had(leaf, each), each, True) for each in (False, True)]
            probe(svm, self.container, leaf, False)
            probe(svm, self.container, leaf, True)
            svm.assume(integers.eq(size, _count(both)), "choice")
            return
        rank = self._rank(leaf, key)
        listed = self.heap.assume_typed(svm, self.key_at(leaf, rank))
        ranked = and_(integers.le(0, rank), integers.lt(rank, size), equal(listed, key))
        svm.assume(implies(self._had(leaf, key), ranked), "choice")

    def _has(self, svm: SVM, targets: Targets, key: Value) -> Value:
        for _, leaf in targets:
            if type(leaf) is Term:
                self._relate(svm, leaf, key)
        return self.members.read(svm, targets, (key,))

    def _first_keys(self, svm: SVM, leaf: Term) -> list[Value]:
        """The keys that an input had at entry."""
        if self.container.items[0] == types.boolean:
            return [False, True]
        size, count = self.sizes.initial(leaf), 0
        while not svm.decide(integers.le(size, count), "input"):
            count += 1
            if count > MAX_LISTED_KEYS:
                svm.cut(f"an operation on a whole input of more than {MAX_LISTED_KEYS} keys", "limit")
        keys = [self.key_at(leaf, rank) for rank in range(count)]
        for rank, key in enumerate(keys):
            svm.assume(and_(self._had(leaf, key), integers.eq(self._rank(leaf, key), rank)), "choice")
            self.admit(svm, key, 0)
        return keys

    def _written_keys(self, svm: SVM, targets: Targets) -> list[Value]:
        tables = (self.members.table(svm, leaf) for _, leaf in targets)
        return [keys[-1] for table in tables for keys, held, _ in table.writes() if held is not False]

    def _spare_entries(self, svm: SVM, targets: Targets) -> list[Entry]:
        return [
            entry._replace(present=and_(entry.present, _owns(targets, owner)))
            for owner, entry in svm.get(self._spares)
        ]

    def _entry(self, svm: SVM, targets: Targets, key: Value) -> Entry:
        present = svm.known(self._has(svm, targets, key))
        return Entry(
            present,
            key,
            not self.is_map or self.heap.assume_typed(svm, self.values.read(svm, targets, (key,))),
        )

    def _entries_at(self, svm: SVM, targets: Targets, key: Value) -> list[Entry]:
        spares = self._spare_entries(svm, targets)
        at_key = [entry._replace(present=and_(entry.present, equal(entry.key, key))) for entry in spares]
        return [self._entry(svm, targets, key), *(entry for entry in at_key if entry.present is not False)]

    def _entries(self, svm: SVM, targets: Targets) -> list[Entry]:
        """All that the container may hold. One entry may be listed more than once."""
        keys = [key for _, leaf in targets if type(leaf) is Term for key in self._first_keys(svm, leaf)]
        keys += self._written_keys(svm, targets)
        return [
            *(self._entry(svm, targets, key) for key in dict.fromkeys(keys)),
            *self._spare_entries(svm, targets),
        ]

    def _drop_spares(self, svm: SVM, targets: Targets, key: Value = ...) -> None:
        def kept(owner: Value, entry: Entry) -> Entry:
            hit = and_(_owns(targets, owner), key is ... or equal(entry.key, key))
            return entry._replace(present=and_(entry.present, not_(hit)))

        if spares := svm.get(self._spares):
            left = [(owner, kept(owner, entry)) for owner, entry in spares]
            svm.set(self._spares, tuple(spare for spare in left if spare[1].present is not False))

    def _put(self, svm: SVM, reference: Value, key: Value, present: bool) -> Targets:
        targets, key = self.use(svm, reference), svm.known(key)
        change = integers.sub(int(present), _count(self._entries_at(svm, targets, key)))
        self.sizes.write(svm, targets, (), integers.add(self.sizes.read(svm, targets), change))
        self.members.write(svm, targets, (key,), present)
        self._drop_spares(svm, targets, key)
        return targets

    def _replace(self, svm: SVM, targets: Targets, entries: Iterable[Entry]) -> None:
        distinct = _Index()
        for old in self._entries(svm, targets):
            self.members.write(svm, _where(targets, old.present), (old.key,), False)
        self._drop_spares(svm, targets)
        for entry in entries:
            entry = entry._replace(present=and_(entry.present, not_(distinct.holds(entry))))
            rivals = distinct.near(entry.key) if self.is_map else []
            taken = or_(
                *[and_(e.present, equal(e.key, entry.key), not_(equal(e.value, entry.value))) for e in rivals]
            )
            distinct.add(entry)
            first = _where(targets, and_(entry.present, not_(taken)))
            self.members.write(svm, first, (entry.key,), True)
            if self.is_map:
                self.values.write(svm, first, (entry.key,), entry.value)
            for guard, owner in _where(targets, and_(entry.present, taken)):
                svm.set(self._spares, (*svm.get(self._spares), (owner, entry._replace(present=guard))))
        self.sizes.write(svm, targets, (), _count(distinct.entries))

    def new(self, svm: SVM) -> Ref:
        made = svm.create_object(self.container)
        self.sizes.write(svm, [(True, made)], (), 0)
        return made

    def contains(self, svm: SVM, reference: Value, key: Value) -> Value:
        return self._has(svm, self.use(svm, reference), svm.known(key))

    has_key = contains

    def add(self, svm: SVM, reference: Value, key: Value) -> None:
        self._put(svm, reference, key, True)

    def remove(self, svm: SVM, reference: Value, key: Value) -> None:
        self._put(svm, reference, key, False)

    def set(self, svm: SVM, reference: Value, key: Value, value: Value) -> None:
        self.values.write(svm, self._put(svm, reference, key, True), (svm.known(key),), value)

    def get(self, svm: SVM, reference: Value, key: Value) -> Value:
        first, *spares = self._entries_at(svm, self.use(svm, reference), svm.known(key))
        svm.assume(first.present)
        value = first.value
        for spare in spares:
            value = ite(and_(spare.present, self.heap.fresh(svm, "other", types.boolean)), spare.value, value)
        return self.admit(svm, value, 1)

    def has_pair(self, svm: SVM, reference: Value, key: Value, value: Value) -> Value:
        return _holds(self._entries_at(svm, self.use(svm, reference), key), key, value)

    def has_value(self, svm: SVM, reference: Value, value: Value) -> Value:
        entries = self._entries(svm, self.use(svm, reference))
        return or_(*[and_(entry.present, equal(entry.value, value)) for entry in entries])

    def any_item(self, svm: SVM, reference: Value) -> Value:
        targets, type_ = self.use(svm, reference), self.container.items[0]
        if isinstance(type_, types.Ref):
            pick = self.heap.fresh(svm, "any", types.integer)
            keys = [self.key_at(leaf, pick) for _, leaf in targets if type(leaf) is Term]
            keys += self._written_keys(svm, targets)
            key = one_of(
                f"{pick.op.name}{QUALIFIER}key", {f"any is key {i}": each for i, each in enumerate(keys)}
            )
        else:
            key = self.heap.fresh(svm, "any", type_)
        svm.assume(self._has(svm, targets, key))
        return self.admit(svm, svm.known(key), 0)

    any_key = any_item

    def any_value(self, svm: SVM, reference: Value) -> Value:
        return self.get(svm, reference, self.any_item(svm, reference))

    def equals(self, svm: SVM, a: Value, b: Value) -> Value:
        first, second = self.use(svm, a), self.use(svm, b)
        if a is b or not svm.decide(integers.eq(self.sizes.read(svm, first), self.sizes.read(svm, second))):
            return a is b
        # With equal sizes one inclusion will do, so an input need not be listed if the other side is known.
        if any(type(leaf) is Term for _, leaf in first):
            first, second = second, first
        return and_(*[implies(e.present, self._also_in(svm, second, e)) for e in self._entries(svm, first)])

    def _also_in(self, svm: SVM, targets: Targets, entry: Entry) -> Value:
        return _holds(self._entries_at(svm, targets, entry.key), entry.key, entry.value)

    def union(self, svm: SVM, a: Value, b: Value, out: Value) -> None:
        first, second, result = (self.use(svm, each) for each in (a, b, out))
        self._replace(svm, result, [*self._entries(svm, first), *self._entries(svm, second)])

    def intersection(self, svm: SVM, a: Value, b: Value, out: Value) -> None:
        first, second, result = (self.use(svm, each) for each in (a, b, out))
        if any(type(leaf) is Term for _, leaf in first):
            first, second = second, first
        entries = self._entries(svm, first)
        shared = [e._replace(present=and_(e.present, self._also_in(svm, second, e))) for e in entries]
        self._replace(svm, result, shared)


def _owns(targets: Targets, owner: Value) -> Value:
    return or_(*[and_(guard, identical(leaf, owner)) for guard, leaf in targets])


def _where(targets: Targets, condition: Value) -> Targets:
    return [(both, leaf) for guard, leaf in targets if (both := and_(guard, condition)) is not False]
