"""Getting at the table behind a dict or set, and walking over it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.runtime.iteration import ADVANCERS
from svm.languages.python.runtime.registry import methods, model
from svm.languages.python.tables.inputs import TableInput
from svm.languages.python.tables.order import end_of_members, observe_order
from svm.languages.python.tables.table import Entry, Table, host_table
from svm.languages.python.values.base import DONE, Viewable, adopts, force
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.set_order import note_read
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.references import Ref
from svm.terms.term import Value

_CACHED_FROM = 16
_MAX_CACHED = 500
_constants: dict[int, tuple[list[int], Any, Table]] = {}
"""By the id of a big host table: the ids of its keys and values, the table itself, and what it became."""


def table_of(svm: SVM, value: Value) -> Table:
    owner: Ref = value if type(value) is Ref else force(svm, value)
    if owner.type is not dict:
        note_read(svm, owner)
    table: Table = svm.load(owner)
    return table


@adopts(dict, set, frozenset)
def _adopt(svm: SVM, host: Any) -> Table:
    if isinstance(host, dict):
        ordered: Any = next(base for base in type(host).__mro__ if base.__name__ in ("OrderedDict", "dict"))
        pairs = list(ordered.items(host))
    else:
        pairs = [(key, None) for key in (set if isinstance(host, set) else frozenset).__iter__(host)]
    identities = [id(part) for pair in pairs for part in pair]
    cached = _constants.get(id(host))
    if cached is not None and cached[0] == identities:
        return cached[2]
    table = Table().refilled(Entry(*pair) for pair in pairs)
    if any(base.__name__ == "defaultdict" for base in type(host).__mro__):
        table.factory = host.default_factory
    # A module's big table is not converted again on every path.
    if len(pairs) >= _CACHED_FROM:
        if len(_constants) >= _MAX_CACHED:
            _constants.clear()
        _constants[id(host)] = identities, host, table
    return table


class Cursor(Viewable):
    """The content of an iterator over a table. `slots`, if given, are the ones still to come."""

    __slots__ = ("anywhere", "count", "owner", "pick", "position", "slots", "version")

    def __init__(
        self,
        owner: Ref,
        pick: Callable[[SVM, Entry], Value],
        count: Value,
        version: int,
        position: int | None = -1,
        slots: list[int] | None = None,
    ) -> None:
        self.owner, self.pick, self.count, self.version = owner, pick, count, version
        self.position, self.slots = position, slots
        self.anywhere: Callable[[SVM, Table], int | None] | None = None
        """Set by a loop's summary, which forgets the position: it gives any slot, or none."""


def iterate(svm: SVM, cls: type, owner: Ref, pick: Callable[[SVM, Entry], Value], slots: Any = None) -> Ref:
    table = table_of(svm, owner)
    return svm.allocate(
        cls, Cursor(owner, pick, table.count, table.version, 0 if slots else table.start, slots)
    )


def _advance(svm: SVM, iterator: Ref, in_loop: bool = True) -> Value:
    cursor: Cursor = svm.load(iterator)
    if cursor.position is None:
        return DONE
    table: Table = svm.load(cursor.owner)
    if table.version != cursor.version or table.count != cursor.count:
        _changed(svm, cursor, table)
    position: int | None
    if cursor.anywhere is not None:
        slot, position = cursor.anywhere(svm, table), cursor.position
    elif cursor.slots is None:
        slot, position = table.following(svm, cursor.position) or (None, None)
    elif 0 <= cursor.position < len(cursor.slots):
        slot, position = cursor.slots[cursor.position], cursor.position + 1
    else:
        slot = position = None
    if cursor.anywhere is None:
        moved = Cursor(cursor.owner, cursor.pick, cursor.count, cursor.version, position, cursor.slots)
        svm.store(iterator, moved)
    if not issubclass(cursor.owner.type, dict):
        is_first = cursor.position == (0 if cursor.slots else table.start)
        if slot is None:
            end_of_members(svm, table, iterator, is_first)
        else:
            observe_order(svm, table, iterator if in_loop else None, is_first)
    return DONE if slot is None else cursor.pick(svm, table.entry(svm, slot))


def _changed(svm: SVM, cursor: Cursor, table: Table) -> None:
    cls = cursor.owner.type
    if any(base.__name__ == "OrderedDict" for base in cls.__mro__):
        svm.hand_over("what an OrderedDict does when changed during iteration is not modelled")
    if svm.decide(integers.ne(table.count, cursor.count), "check"):
        throw(
            svm,
            RuntimeError,
            f"{'dictionary' if issubclass(cls, dict) else 'Set'} changed size during iteration",
        )
    if table.version != cursor.version:
        svm.hand_over("replacing keys during iteration depends on the interpreter")


def iterators(*classes: type) -> None:
    """Makes these host classes the types of `Cursor`s."""
    for cls in classes:
        ADVANCERS[cls] = _advance
        model(methods(cls, "__iter__"))(lambda svm, iterator: iterator)
        model(methods(cls, "__next__"))(_next)


def _next(svm: SVM, iterator: Value) -> Value:
    if type(iterator) is not Ref:
        svm.hand_over("an iterator that was made at import is not modelled")
    item = _advance(svm, iterator, in_loop=False)
    if item is DONE:
        throw(svm, StopIteration)
    return item


class TableShape(Shape):
    """Dicts, or with no `values` sets, of any size."""

    def __init__(self, cls: type, keys: Shape, values: Shape | None, factory: Any = None) -> None:
        self.cls, self.keys, self.values, self.factory = cls, keys, values, factory
        self.name = f"{cls.__name__}[{keys.name}{f', {values.name}' if values else ''}]"
        self.classes = (cls,)
        self.mutable = cls is not frozenset

    def parts(self) -> tuple[Shape, ...]:
        return (self.keys,) if self.values is None else (self.keys, self.values)

    def admits(self, host: Any) -> bool:
        if not super().admits(host) or not all(map(self.keys.admits, host)):
            return False
        return self.values is None or all(map(self.values.admits, host.values()))

    def create(self, svm: SVM, place: Place) -> Value:
        table = Table(TableInput(self.keys, self.values, place).open(svm))
        table.factory = self.factory
        return svm.allocate(self.cls, table)

    def example(self, view: View, place: Place) -> Any:
        source = TableInput(self.keys, self.values, place)
        pairs = [(key, source.example_value(view, name)) for _, key, name in source.example_entries(view)]
        return host_table(self.cls, pairs, self.factory)

    def entries(self, place: Place, host: Any) -> Entries:
        return TableInput(self.keys, self.values, place).entries(host)
