"""A heap in which a lazy reference stands for any object that exists, and not only for an input."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from svm.ir.function import UNSET
from svm.languages.oox.heap import LENGTHS, Heap, default_of, is_array, misuse, type_of
from svm.languages.oox.parser import Class
from svm.machine.lazy_heap import Column
from svm.machine.memory import Slot, slot
from svm.machine.state import Reader
from svm.machine.svm import SVM
from svm.machine.table import Keys
from svm.terms.logic import map_cases, split_cases
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Term, Value, sort_of

SCALARS = {INT: "int", BOOL: "bool"}
_ITEM_ARGUMENTS = 2


class Write(NamedTuple):
    column: str
    is_to_a_new_object: bool
    keys: Keys


WRITES: Slot[tuple[Write, ...]] = slot("writes to the heap", ())


def types_of(value: Value) -> set[str]:
    """The types that a value may have. Null has none."""
    if value is UNSET:
        return {"unset"}
    if sort_of(value) in SCALARS:
        return {SCALARS[sort_of(value)]}
    return {type_of(leaf) for _, leaf in split_cases(value) if leaf is not None}


def fits(value: Value, type_name: str) -> bool:
    types = types_of(value)
    return types == {type_name} or not (types or type_name in SCALARS.values())


class GeneralHeap(Heap):
    """Any two references of a type may be one object, and any may be null.

    The unknowns of a column have its declared type, so a write of any other cuts the path.
    """

    def __init__(self, classes: dict[str, Class]) -> None:
        super().__init__(classes, "all")

    def arrive(self, svm: SVM, value: Value) -> Value:
        return value

    def write_field(self, svm: SVM, reference: Value, field: str, value: Value) -> None:
        super().write_field(svm, reference, field, value)
        reference, owner = self._owner(svm, reference, field)
        write = Write(self.field(owner, field).name, type(reference) is Ref, ())
        _note(svm, write, value, self.classes[owner].fields[field])

    def write_item(self, svm: SVM, reference: Value, index: Value, value: Value) -> None:
        super().write_item(svm, reference, index, value)
        reference, name = self._cell(svm, reference, index)
        _note(svm, Write(self.items(name).name, type(reference) is Ref, (index,)), value, name[:-2])


def _note(svm: SVM, write: Write, value: Value, type_name: str) -> None:
    if not fits(value, type_name):
        misuse(svm, value, f"a value of type {type_name}")
    svm.set(WRITES, (*svm.get(WRITES), write))


class View(NamedTuple):
    """The heap at one moment. Reading it makes no check, and gives any value where the program could not."""

    heap: GeneralHeap
    state: Reader
    forgotten: Collection[str] = ()
    """The columns that a call has since written, which hold new unknowns."""

    def field(self, reference: Value, owner: str, field: str) -> Value:
        type_name = self.heap.classes[owner].fields[field]
        return self._read(self.heap.field(owner, field), f"{{0}}.{field}", type_name, reference)

    def item(self, array: Value, array_type: str, index: Value) -> Value:
        return self._read(self.heap.items(array_type), "{0}[{1}]", array_type[:-2], array, (index,))

    def length(self, array: Value) -> Value:
        return self._read(LENGTHS, "#{0}", "int", array)

    def _read(self, column: Column, name: str, type_name: str, reference: Value, keys: Keys = ()) -> Value:
        if column.name in self.forgotten:
            column = Column(column.name, self.heap.unknown(f"{name} after the call", type_name))
        junk = default_of(type_name, scalars=True)
        return map_cases(
            reference, lambda leaf: junk if leaf is None else column.read_leaf(self.state, leaf, keys)
        )

    def new_objects(self) -> list[Ref]:
        memory = self.state.memory
        return [Ref(address, memory.at(address).type) for address in range(1, memory.allocated + 1)]

    def is_initialised(self) -> bool:
        """Whether every field of the new objects is set. An unknown cannot stand for one that is not."""
        return all(
            self.field(each, each.type, field) is not UNSET
            for each in self.new_objects()
            if not is_array(each.type)
            for field in self.heap.classes[each.type].fields
        )


def is_item(atom: Term) -> bool:
    """Whether an unknown is an array's item. Its arguments are then the array and the index."""
    return len(atom.args) == _ITEM_ARGUMENTS
