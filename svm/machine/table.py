"""Total maps whose keys may be symbolic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from rpds import HashTrieMap

from svm.terms.logic import and_, ite
from svm.terms.references import all_equal
from svm.terms.term import Term, Value

Keys: TypeAlias = tuple[Value, ...]
_NOTHING: HashTrieMap[Keys, Value] = HashTrieMap()
_MISSING = object()


class Table:
    """A total map, as writes over initial contents. A read through keys that may be equal is a conditional.

    It is immutable, and a chain of layers, newest first. A layer holds at most one write that is symbolic
    or guarded, and in a hash map the concrete writes that came after it. So a table that has only concrete
    writes is one layer, and is read in constant time.
    """

    __slots__ = ("_concrete", "_initial", "_older", "_write")

    def __init__(self, initial: Callable[..., Value]) -> None:
        """`initial(*keys)` is what an unwritten cell holds; a `Symbol` will do."""
        self._initial = initial
        self._concrete = _NOTHING
        self._write: tuple[Keys, Value, Value] | None = None
        self._older: Table | None = None

    def write(self, keys: Keys, value: Value, guard: Value = True) -> Table:
        """The table after a write that happens only where `guard` holds."""
        table = Table(self._initial)
        if guard is True and Term not in map(type, keys):
            table._concrete = self._concrete.insert(keys, value)
            table._write, table._older = self._write, self._older
        else:
            table._write, table._older = (keys, value, guard), self
        return table

    def cases(self, keys: Keys, settle: Callable[[Value], Value] | None = None) -> list[tuple[Value, Value]]:
        """`(condition, value)` pairs; the first whose condition holds is read, and the last always holds."""
        concrete = Term not in map(type, keys)
        found = []
        for written, value, guard in self._writes(keys if concrete else None):
            condition = True if written is keys and guard is True else and_(guard, all_equal(keys, written))
            if settle is not None:
                condition = settle(condition)
            if condition is not False:
                found.append((condition, value))
            if condition is True:
                return found
        return [*found, (True, self._initial(*keys))]

    def read(self, keys: Keys, settle: Callable[[Value], Value] | None = None) -> Value:
        """The cell as one term; all its possible values must be of one sort. `settle` is `SVM.known`."""
        *newer, (_, result) = self.cases(keys, settle)
        for condition, value in reversed(newer):
            result = ite(condition, value, result)
        return result

    def writes(self) -> Iterator[tuple[Keys, Value, Value]]:
        """Each `(keys, value, guard)` that was written, newest first."""
        return self._writes(None)

    def _writes(self, only: Keys | None) -> Iterator[tuple[Keys, Value, Value]]:
        layer: Table | None = self
        while layer is not None:
            if only is None:
                # The hash map's own order differs from run to run.
                for keys in sorted(layer._concrete.keys(), key=_order):
                    yield keys, layer._concrete[keys], True
            elif (value := layer._concrete.get(only, _MISSING)) is not _MISSING:
                yield only, value, True
            if layer._write is not None:
                yield layer._write
            layer = layer._older


def _order(keys: Keys) -> list[tuple[int, str]]:
    return [(key, "") if type(key) is int else (0, repr(key)) for key in keys]
