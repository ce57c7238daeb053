"""OOX's objects and arrays, allocated or lazily made as inputs."""

from __future__ import annotations

from functools import cache
from typing import NoReturn

from svm.ir.function import UNSET
from svm.languages.oox.parser import Class
from svm.machine.lazy_heap import Column, Targets, initialize, targets_of, without_null
from svm.machine.state import Reader
from svm.machine.svm import SVM
from svm.machine.table import Keys
from svm.terms import integers
from svm.terms.logic import and_, not_
from svm.terms.references import Ref, is_null, lazy_reference, type_of_lazy
from svm.terms.term import BOOL, INT, REF, Role, Symbol, Term, Value, sort_of, symbol

LENGTH = symbol("#{0}", INT, 0, role=Role.SIZE)
LENGTHS = Column("#", LENGTH)


def is_array(type_name: str) -> bool:
    return type_name.endswith("[]")


def default_of(type_name: str, scalars: bool = False) -> Value:
    """What a variable starts as: null for a reference. A scalar is unset, unless it is in a new array."""
    return {"int": 0 if scalars else UNSET, "bool": False if scalars else UNSET}.get(type_name)


def type_of(reference: Value) -> str:
    return str(reference.type if type(reference) is Ref else type_of_lazy(reference))


def _has_type(value: Value, type_name: str) -> bool:
    return value is not UNSET and sort_of(value) is {"int": INT, "bool": BOOL}.get(type_name, REF)


def misuse(svm: SVM, value: Value, wanted: str) -> NoReturn:
    """Cuts the path at a value of the wrong type. Programs are not type-checked, so that is no violation."""
    found = {INT: "an int", BOOL: "a bool"}.get(sort_of(value), "a reference")
    svm.cut(f"{wanted} is needed here, but the value is {'unset' if value is UNSET else found}")


def objects_of(reader: Reader, reference: Value) -> Targets:
    """The objects that a reference may be, where it is not null."""
    return [(True, reference)] if type(reference) is Ref else without_null(targets_of(reader, reference))


def read(column: Column, reader: Reader, reference: Value, keys: Keys = ()) -> Value:
    if type(reference) is Ref:
        return column.read_leaf(reader, reference, keys)
    # Reversing makes the first object the default, as it is in the conditions that saved states hold.
    return column.read(reader, objects_of(reader, reference)[::-1], keys)


def _column(name: str, unknown: Symbol, default: Value) -> Column:
    """A column whose cells start unknown in an input, and at their default in a new object."""
    return Column(name, lambda leaf, *keys: unknown(leaf, *keys) if type(leaf) is Term else default)


class Heap:
    """Makes OOX's checks, and keeps each field and each type of array in a column of the lazy heap."""

    def __init__(self, classes: dict[str, Class], alias: str) -> None:
        self.classes = classes
        self.alias = alias
        self.unknown = cache(self._unknown)
        self.field = cache(self._field)
        self.items = cache(self._items)

    def _unknown(self, name: str, type_name: str, argument: bool = False) -> Symbol:
        if type_name in ("int", "bool"):
            return symbol(name, INT if type_name == "int" else BOOL)
        shared = self.alias == "all" or (self.alias == "args" and argument)
        return lazy_reference(name, type_name if shared else None, type_name)

    def _field(self, owner: str, field: str) -> Column:
        type_name = self.classes[owner].fields[field]
        return _column(f"{owner}.{field}", self.unknown(f"{{0}}.{field}", type_name), default_of(type_name))

    def _items(self, array_type: str) -> Column:
        item_type = array_type[:-2]
        return _column(array_type, self.unknown("{0}[{1}]", item_type), default_of(item_type, scalars=True))

    def arrive(self, svm: SVM, value: Value) -> Value:
        """A value that was just read. Input arrays are never null."""
        if type(value) is not Term or value.sort is not REF:
            return value
        for _, leaf in targets_of(svm, value):
            if type(leaf) is Term and is_array(type_of(leaf)):
                svm.assume(not_(is_null(leaf)), "input")
        return initialize(svm, value)

    def use(self, svm: SVM, reference: Value, what: str) -> tuple[Value, str]:
        """A reference that is not null, and its type. It forks only between objects that are not alike."""
        if type(reference) is Ref:
            return reference, reference.type
        if reference is UNSET or sort_of(reference) is not REF:
            misuse(svm, reference, "a reference")
        svm.check(not_(is_null(reference)), "null", f"{what} null")
        targets = objects_of(svm, reference)
        if all(type(leaf) is Term and type_of(leaf) == type_of(targets[0][1]) for _, leaf in targets):
            return targets[0][1] if len(targets) == 1 else reference, type_of(targets[0][1])
        leaf = next(leaf for guard, leaf in targets if svm.decide(guard))
        return leaf, type_of(leaf)

    def new_object(self, svm: SVM, name: str) -> Ref:
        return svm.create_object(name)

    def new_array(self, svm: SVM, item_type: str, size: Value) -> Ref:
        if sort_of(size) is not INT:
            misuse(svm, size, "an int")
        svm.check(integers.ge(size, 0), "bounds", "an array's size is negative")
        return svm.create_object(item_type + "[]", {LENGTHS.name: size})

    def _owner(self, svm: SVM, reference: Value, field: str) -> tuple[Value, str]:
        reference, owner = self.use(svm, reference, f"field {field} of")
        if owner not in self.classes or field not in self.classes[owner].fields:
            svm.cut(f"{owner} has no field {field}")
        return reference, owner

    def read_field(self, svm: SVM, reference: Value, field: str) -> Value:
        reference, owner = self._owner(svm, reference, field)
        return self.arrive(svm, read(self.field(owner, field), svm, reference))

    def write_field(self, svm: SVM, reference: Value, field: str, value: Value) -> None:
        reference, owner = self._owner(svm, reference, field)
        if type(reference) is Term and not _has_type(value, self.classes[owner].fields[field]):
            misuse(svm, value, f"a value of the type of {owner}.{field}")
        self.field(owner, field).write(svm, objects_of(svm, reference), (), value)

    def array(self, svm: SVM, reference: Value, what: str) -> tuple[Value, str, Value]:
        """The array, its type and its length."""
        reference, name = self.use(svm, reference, what)
        if not is_array(name):
            svm.cut(f"{name} is not an array type")
        return reference, name, read(LENGTHS, svm, reference)

    def _cell(self, svm: SVM, reference: Value, index: Value) -> tuple[Value, str]:
        reference, name, length = self.array(svm, reference, "an item of")
        if sort_of(index) is not INT:
            misuse(svm, index, "an int")
        svm.check(in_bounds(index, length), "bounds", "the index is out of bounds")
        return reference, name

    def cell(self, reader: Reader, array: Value, name: str, index: Value) -> Value:
        """An item, with no check."""
        return read(self.items(name), reader, array, (reader.known(index),))

    def read_item(self, svm: SVM, reference: Value, index: Value) -> Value:
        return self.arrive(svm, self.cell(svm, *self._cell(svm, reference, index), index))

    def write_item(self, svm: SVM, reference: Value, index: Value, value: Value) -> None:
        reference, name = self._cell(svm, reference, index)
        if not _has_type(value, name[:-2]):
            misuse(svm, value, f"an item of {name}")
        self.items(name).write(svm, objects_of(svm, reference), (svm.known(index),), value)


def in_bounds(index: Value, length: Value) -> Value:
    return and_(integers.ge(index, 0), integers.lt(index, length))
