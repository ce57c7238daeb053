"""The heap content of a dict or a set."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rpds import HashTrieMap

from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.tables.inputs import TableInput
from svm.languages.python.tables.keys import SIMPLE_KEYS, is_indexable, same_key
from svm.languages.python.values.base import MISSING, Viewable
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.term import BOOL, INT, Term, Value, sort_of

_NOTHING: HashTrieMap[Any, int] = HashTrieMap()
_SHOWN = 50


class Entry(NamedTuple):
    key: Value
    value: Value
    guard: Value = True
    """Whether the entry is there. It lets a set take a symbolic member without a fork."""


class Table(Viewable):
    """The entries of an `input`, less the `changes` to them, then the table's own `entries`.

    A *slot* names an entry: from 0 up one of its own, and as `~i` the input's known entry `i`.
    A table is never changed once it is in the heap.
    """

    __slots__ = ("changes", "count", "entries", "factory", "index", "input", "leading", "loose", "version")

    def __init__(self, source: TableInput | None = None) -> None:
        self.input = source
        self.changes: dict[int, Value] = {}
        """New values of the input's entries; `MISSING` for deleted ones."""
        self.entries: Seq = EMPTY
        """`Entry`s, with `None` where one was deleted."""
        self.leading = 0
        """How many of `entries` come before the input's, as the defaults do in `{"a": 1, **given}`."""
        self.index = _NOTHING
        """The slots of the keys that the host can hash. Each is in a tuple, to compare as in a dict."""
        self.loose: tuple[int, ...] = ()
        """The slots of all other keys."""
        self.count: Value = source.length if source else 0
        self.version = 0
        """Counts deletions and certain insertions, for iterators."""
        self.factory: Value = None
        """A `defaultdict`'s `default_factory`."""

    def copy(self) -> Table:
        new = Table.__new__(Table)
        new.input, new.changes, new.entries, new.index = self.input, self.changes, self.entries, self.index
        new.loose, new.count, new.version, new.factory = self.loose, self.count, self.version, self.factory
        new.leading = self.leading
        return new

    def refilled(self, entries: Iterable[Entry]) -> Table:
        """A table like this one with just these entries, whose keys are all different."""
        listed = list(entries)
        new = Table()
        new.entries, new.version, new.factory = Seq.of(listed), self.version + 1, self.factory
        plain = [entry.guard is True and is_indexable(entry.key) for entry in listed]
        new.index = HashTrieMap({(entry.key,): slot for slot, entry in enumerate(listed) if plain[slot]})
        new.loose = tuple(slot for slot in range(len(listed)) if not plain[slot])
        new.count = len(listed) - len(new.loose)
        for slot in new.loose:
            new.count = integers.add(new.count, integers.from_bool(listed[slot].guard))
        return new

    def _own(self) -> Iterator[tuple[int, Entry]]:
        return ((slot, entry) for slot, entry in enumerate(self.entries.at_hand() or ()) if entry is not None)

    def entry(self, svm: SVM, slot: int) -> Entry:
        if slot >= 0:
            own: Entry = self.entries.get(svm, slot)
            return own
        assert self.input is not None
        known = self.input.ledger(svm.memory).present[~slot]
        return Entry(known.key, self.changes.get(~slot, known.value))

    def is_filled(self) -> Value:
        return integers.gt(self.count, 0)

    def is_copy_of(self, other: Table) -> bool:
        """True only if the two surely hold the very same entries."""
        same_input = self.input is other.input and (self.changes is other.changes or self.input is None)
        return same_input and self.entries is other.entries

    # Looking up

    def _matches(self, svm: SVM, key: Value) -> list[tuple[Value, int]]:
        """Own slots that may hold the key, each with its condition. The conditions exclude each other."""
        candidates: Iterable[tuple[int, Entry]]
        if is_indexable(key):
            slot = self.index.get((key,))
            if slot is not None:
                return [(True, slot)]
            candidates = [(slot, self.entry(svm, slot)) for slot in self.loose]
        else:
            candidates = self._own()
        matches = []
        for slot, entry in candidates:
            condition = svm.known(and_(svm.known(entry.guard), svm.known(same_key(svm, entry.key, key))))
            if condition is True:
                return [(True, slot)]
            if condition is not False:
                matches.append((condition, slot))
        return matches

    def _in_input(self, svm: SVM, key: Value) -> int | None:
        position = self.input.locate(svm, key) if self.input else None
        return None if position is None or self.changes.get(position) is MISSING else ~position

    def find(self, svm: SVM, key: Value) -> int | None:
        """The slot of a hashable key, forking on which it is."""
        if type(key) in SIMPLE_KEYS and (indexed := self.index.get((key,))) is not None:
            return indexed
        for condition, slot in self._matches(svm, key):
            if condition is True or svm.decide(condition):
                return slot
        return self._in_input(svm, key)

    def holds(self, svm: SVM, key: Value) -> Value:
        """The condition that the key is here. Only an input's part forks."""
        condition = or_(*[condition for condition, _ in self._matches(svm, key)])
        if self.input is None:
            return condition
        return svm.decide(condition) or self._in_input(svm, key) is not None

    def get(self, svm: SVM, key: Value) -> Value:
        """The key's value or `MISSING`. Among numbers the answer is one conditional, not a fork for each."""
        if type(key) in SIMPLE_KEYS and (indexed := self.index.get((key,))) is not None:
            return self.entries.get(svm, indexed).value
        matches = self._matches(svm, key)
        if matches and (matches[0][0] is True or svm.decide(or_(*[condition for condition, _ in matches]))):
            return _one_of(svm, [(condition, self.entry(svm, slot).value) for condition, slot in matches])
        slot = self._in_input(svm, key)
        return MISSING if slot is None else self.entry(svm, slot).value

    # Walking

    @property
    def start(self) -> int:
        return 0 if self.leading else -1

    def following(self, svm: SVM, cursor: int | None = None) -> tuple[int, int] | None:
        """The next slot and the cursor after it. Negative cursors are in the input."""
        cursor = self.start if cursor is None else cursor
        while 0 <= cursor < self.leading:
            slot, cursor = cursor, cursor + 1 if cursor + 1 < self.leading else -1
            if self.entries.get(svm, slot) is not None:
                return slot, cursor
        while cursor < 0:
            position = self.input.at(svm, ~cursor) if self.input else None
            cursor = self.leading if position is None else cursor - 1
            if position is not None and self.changes.get(position) is not MISSING:
                return ~position, cursor
        for slot in range(cursor, self.entries.length):
            entry = self.entries.get(svm, slot)
            if entry is not None and (entry.guard is True or svm.decide(entry.guard)):
                return slot, slot + 1
        return None

    def slots(self, svm: SVM) -> list[int]:
        """Every slot in order, forking on an input's size."""
        slots, step = [], self.following(svm)
        while step is not None:
            slots.append(step[0])
            step = self.following(svm, step[1])
        return slots

    def items(self, svm: SVM) -> list[Entry]:
        return [Entry(*self.entry(svm, slot)[:2]) for slot in self.slots(svm)]

    def members(self, svm: SVM) -> list[Entry]:
        """Like `items`, but guards stay undecided."""
        return self.items(svm) if self.input else [entry for _, entry in self._own()]

    def last(self, svm: SVM) -> int | None:
        for slot in reversed(range(self.leading, self.entries.length)):
            entry = self.entries.get(svm, slot)
            if entry is not None and svm.decide(entry.guard):
                return slot
        return next(reversed(self.slots(svm)), None)

    # Making other tables

    def put(self, svm: SVM, key: Value, value: Value) -> Table:
        slot = self.find(svm, key)
        return self.appended(Entry(key, value)) if slot is None else self.replaced(svm, slot, value)

    def updated_by_input(self, svm: SVM, source: Table) -> Table:
        """A table with no input, updated by one that is an input alone, whose entries stay unmade."""
        rest, leading = source, []
        for entry in self.items(svm):
            slot = rest.find(svm, entry.key)
            leading.append(entry if slot is None else Entry(entry.key, rest.entry(svm, slot).value))
            rest = rest if slot is None else rest.without(svm, slot)
        new = self.refilled(leading)
        new.input, new.changes, new.leading = rest.input, rest.changes, len(leading)
        new.count = integers.add(rest.count, len(leading))
        return new

    def with_member(self, svm: SVM, key: Value, guard: Value = True) -> Table:
        is_new = svm.known(and_(guard, not_(self.holds(svm, key))))
        return self if is_new is False else self.appended(Entry(key, None, is_new))

    def appended(self, entry: Entry) -> Table:
        new = self.copy()
        slot = self.entries.length
        new.entries, new.version = self.entries.append(entry), self.version + (entry.guard is True)
        if entry.guard is True and is_indexable(entry.key):
            new.index, new.count = self.index.insert((entry.key,), slot), integers.add(self.count, 1)
        else:
            new.loose = (*self.loose, slot)
            new.count = integers.add(self.count, integers.from_bool(entry.guard))
        return new

    def replaced(self, svm: SVM, slot: int, value: Value) -> Table:
        new = self.copy()
        if slot < 0:
            new.changes = {**self.changes, ~slot: value}
        else:
            run = self.entries.run
            assert run is not None
            entry = tuple.__new__(
                Entry, (run.at(slot).key, value, True)
            )  # This is twice as fast as the call.
            new.entries = Seq((run.replaced(slot, entry),), run.length)
        return new

    def without(self, svm: SVM, slot: int) -> Table:
        """The table less an entry that is surely there."""
        new = self.copy()
        new.version += 1
        if slot < 0:
            new.changes, new.count = {**self.changes, ~slot: MISSING}, integers.sub(self.count, 1)
            return new
        entry = self.entry(svm, slot)
        new.count = integers.sub(self.count, integers.from_bool(entry.guard))
        is_last = self.leading <= slot == self.entries.length - 1
        new.entries = self.entries.part(svm, 0, slot) if is_last else self.entries.set(svm, slot, None)
        if slot in self.loose:
            new.loose = tuple(other for other in self.loose if other != slot)
        else:
            new.index = self.index.remove((entry.key,))
        if self.input is None and new.entries.length > 2 * (len(new.index) + len(new.loose)) + 32:
            return self.refilled(entry for _, entry in new._own())
        return new

    # Showing

    def concrete(self, view: View, cls: type) -> Any:
        pairs = []
        if self.input is not None:
            view.is_tentative = True
            for position, key, name in self.input.example_entries(view):
                value = self.changes.get(-1 if position is None else position, self.input.value_named(name))
                if value is not MISSING:
                    pairs.append((key, value))
        own = [(slot, entry) for slot, entry in self._own() if view.evaluate(entry.guard)]
        pairs[:0] = [(view.concrete(entry.key), entry.value) for slot, entry in own if slot < self.leading]
        pairs += [(view.concrete(entry.key), entry.value) for slot, entry in own if slot >= self.leading]
        return host_table(
            cls, [(key, view.concrete(value)) for key, value in pairs], view.concrete(self.factory)
        )

    def _shown(self, view: View) -> list[Entry]:
        known = self.input.ledger(view.memory).present if self.input else ()
        entries = [Entry(entry.key, self.changes.get(at, entry.value)) for at, entry in enumerate(known)]
        kept = [entry for entry in entries if entry.value is not MISSING]
        return kept + [entry for _, entry in self._own()]

    def describe(self, view: View, cls: type) -> str:
        if self.input and not self.changes and not self.entries.length:
            return self.input.place.text(view)
        entries, is_dict = self._shown(view), issubclass(cls, dict)
        parts = [
            view.describe(entry.key) + (f": {view.describe(entry.value)}" if is_dict else "")
            for entry in entries[:_SHOWN]
        ]
        if len(entries) > _SHOWN or self.input is not None:
            parts.append("…")
        text = f"{{{', '.join(parts)}}}" if parts or is_dict else ""
        return text if text and cls in (dict, set) else f"{cls.__name__}({text})"

    def children(self, view: View) -> list[tuple[str, Value]]:
        is_set = all(entry.value is None for entry in self._shown(view))
        rows = [
            (f"[{view.describe(entry.key)}]", entry.key if is_set else entry.value)
            for entry in self._shown(view)
        ]
        return [("len", self.count), *rows] if type(self.count) is Term else rows


def host_table(cls: Any, pairs: list[tuple[Any, Any]], factory: Any = None) -> Any:
    """A host dict or set of a class, made without running the class's own code."""
    keys = [key for key, _ in pairs]
    if issubclass(cls, frozenset):
        return frozenset.__new__(cls, keys)
    if issubclass(cls, set):
        members = set.__new__(cls)
        set.update(members, keys)
        return members
    base: Any = next(base for base in cls.__mro__ if base in (collections.OrderedDict, dict))
    table = base.__new__(cls)
    for key, value in pairs:
        base.__setitem__(table, key, value)
    if isinstance(table, collections.defaultdict):
        table.default_factory = factory
    return table


def _one_of(svm: SVM, cases: list[tuple[Value, Value]]) -> Value:
    """The value whose condition holds, given that one does."""
    *others, (_, result) = cases
    sorts = {sort_of(value) for _, value in cases} if others else None
    if sorts in ({INT}, {BOOL}):
        for condition, value in reversed(others):
            result = ite(condition, value, result)
        return result
    groups: dict[int, tuple[Value, Value]] = {}
    for condition, value in others:
        if value is not result:
            groups[id(value)] = or_(groups.get(id(value), (False,))[0], condition), value
    return next((value for condition, value in groups.values() if svm.decide(condition)), result)
