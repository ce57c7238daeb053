"""The heap of a language whose inputs are lazy references, as OOX's and Micro-SVM's are.

An input object is never created. Each of its fields is an unknown function of the reference, under a table
of the path's writes. So a read through references that may be one object is a conditional, not a fork.

A reference is a tree of conditionals. Its *leaves* are null, allocated objects (`Ref`) and inputs
(`LazyReference`), and its *targets* are those leaves, each with the condition that selects it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from svm.machine.memory import SlotFamily
from svm.machine.state import Reader
from svm.machine.svm import SVM
from svm.machine.table import Keys, Table
from svm.terms.logic import ITE, ite, split_cases
from svm.terms.references import Ref, is_null
from svm.terms.term import Term, Value

Targets: TypeAlias = list[tuple[Value, Value]]

_UNWRITTEN = object()
# Both are by a column's name. Null has cells of its own for a program that runs with its guards off.
_INPUT_CELLS: SlotFamily[str, Value] = SlotFamily("cells of the inputs", _UNWRITTEN)
_NULL_CELLS: SlotFamily[str, Value] = SlotFamily("cells of null", _UNWRITTEN)


class Column(NamedTuple):
    """One field across all objects, or with keys one part of a kind of container, such as an array's items.

    Input objects may be the same, so they share one table, keyed by the object first. An allocated object
    is a `Record`, whose field of this name is the value itself, or with keys a table of its own.
    """

    name: str
    initial: Callable[..., Value]
    """`initial(leaf, *keys)` is what a cell holds until it is written."""

    def read(self, reader: Reader, targets: Targets, keys: Keys = ()) -> Value:
        result = self.read_leaf(reader, targets[-1][1], keys)
        for guard, leaf in reversed(targets[:-1]):
            result = ite(guard, self.read_leaf(reader, leaf, keys), result)
        return result

    def read_leaf(self, reader: Reader, leaf: Value, keys: Keys = ()) -> Value:
        if type(leaf) is Term:
            return self.table(reader, leaf).read((leaf, *keys), reader.known)
        if keys:
            return self.table(reader, leaf).read(keys, reader.known)
        value = self._held(reader, leaf)
        return self.initial(leaf) if value is _UNWRITTEN else value

    def write(self, svm: SVM, targets: Targets, keys: Keys, value: Value) -> None:
        for guard, leaf in targets:
            if type(leaf) is Term:
                held = self.table(svm, leaf).write((leaf, *keys), value, guard)
            elif keys:
                held = self.table(svm, leaf).write(keys, value, guard)
            else:
                held = value if guard is True else ite(guard, value, self.read_leaf(svm, leaf))
            self.replace(svm, leaf, held)

    def table(self, reader: Reader, leaf: Value) -> Table:
        held = self._held(reader, leaf)
        if isinstance(held, Table):
            return held
        return Table(self.initial if type(leaf) is Term else lambda *keys: self.initial(leaf, *keys))

    def replace(self, svm: SVM, leaf: Value, held: Value) -> None:
        """Replace all that the leaf has in this column. For an input, that is the table of every input."""
        if type(leaf) is Ref:
            svm.store(leaf, svm.load(leaf).set(self.name, held))
        else:
            svm.set((_NULL_CELLS if leaf is None else _INPUT_CELLS)[self.name], held)

    def _held(self, reader: Reader, leaf: Value) -> Value:
        if type(leaf) is not Ref:
            return reader.memory.get((_NULL_CELLS if leaf is None else _INPUT_CELLS)[self.name])
        # A harness may name an object of the starting heap before the path has made it.
        record = reader.memory.load(leaf) if leaf.address <= reader.memory.allocated else None
        return _UNWRITTEN if record is None else record.fields.get(self.name, _UNWRITTEN)


def targets_of(reader: Reader, reference: Value) -> Targets:
    """The leaves that the path has not ruled out, null included."""
    if type(reference) is not Term or reference.op is not ITE:
        return [(True, reference)]
    return narrowed([(reader.known(guard), leaf) for guard, leaf in split_cases(reference)])


def without_null(targets: Targets) -> Targets:
    """The targets of a reference that is known not to be null."""
    return narrowed([(leaf is not None and guard, leaf) for guard, leaf in targets])


def narrowed(targets: Targets) -> Targets:
    """Drops the targets that cannot be; a lone or certain one gets the guard `True`. One always remains."""
    left = [target for target in targets if target[0] is not False] or targets[:1]
    certain = [leaf for guard, leaf in left if guard is True or len(left) == 1]
    return [(True, certain[0])] if certain else left


def settled(reader: Reader, reference: Value) -> Value:
    """The one leaf that the path leaves a reference, or else the reference."""
    targets = targets_of(reader, reference)
    return targets[0][1] if len(targets) == 1 else reference


def initialize(svm: SVM, reference: Value) -> Value:
    """Under `--lazy fork`, decide now whether a reference that was just read is null."""
    if svm.program.options.lazy == "fork" and type(reference) is Term:
        return None if svm.decide(is_null(reference), "input") else reference
    return reference
