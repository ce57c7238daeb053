"""OOX's objects and arrays, allocated or lazily made as inputs."""

from __future__ import annotations

from functools import cache
from typing import NoReturn

from svm.ir.function import UNSET
from svm.languages.oox.parser import Class
from svm.machine.memory import Table
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, not_
from svm.terms.references import Ref, is_null, lazy_reference, type_of_lazy
from svm.terms.term import BOOL, INT, REF, Role, Symbol, Term, Value, sort_of, symbol

LENGTH = symbol("#{0}", INT, 0, role=Role.SIZE)


def is_array(type_name: str) -> bool:
    return type_name.endswith("[]")


def default_of(type_name: str, scalars: bool = False) -> Value:
    """References start as null. Scalars start unset, except in a new array."""
    return {"int": 0 if scalars else UNSET, "bool": False if scalars else UNSET}.get(type_name)


def type_of(reference: Value) -> str:
    return str(reference.type if type(reference) is Ref else type_of_lazy(reference))


def misuse(svm: SVM, value: Value, wanted: str) -> NoReturn:
    """Programs are not type-checked, so a wrong type is no violation: the path is cut."""
    found = {INT: "an int", BOOL: "a bool"}.get(sort_of(value), "a reference")
    svm.cut(f"{wanted} is needed here, but the value is {'unset' if value is UNSET else found}")


class Heap:
    def __init__(self, classes: dict[str, Class], alias: str) -> None:
        self.classes = classes
        self.alias = alias
        self.unknown = cache(self._unknown)

    def _unknown(self, name: str, type_name: str, argument: bool = False) -> Symbol:
        if type_name in ("int", "bool"):
            return symbol(name, INT if type_name == "int" else BOOL)
        shared = self.alias == "all" or (self.alias == "args" and argument)
        return lazy_reference(name, type_name if shared else None, type_name)

    def field_unknown(self, owner: str, field: str) -> Symbol:
        return self.unknown(f"{{0}}.{field}", self.classes[owner].fields[field])

    def item_unknown(self, array_type: str) -> Symbol:
        return self.unknown("{0}[{1}]", array_type[:-2])

    def arrive(self, svm: SVM, value: Value) -> Value:
        """A value that was just read. Input arrays are never null."""
        if type(value) is not Term or value.sort is not REF:
            return value
        for _, leaf in svm.targets(value):
            if type(leaf) is Term and is_array(type_of(leaf)):
                svm.assume(not_(is_null(leaf)), "input")
        return svm.initialize(value)

    def use(self, svm: SVM, reference: Value, what: str) -> tuple[Value, str]:
        """A reference that is not null, and its type. It forks only between objects that are not alike."""
        if type(reference) is Ref:
            return reference, reference.type
        if reference is UNSET or sort_of(reference) is not REF:
            misuse(svm, reference, "a reference")
        targets = svm.targets(svm.release(reference, "null", f"{what} null"))
        if all(type(leaf) is Term and type_of(leaf) == type_of(targets[0][1]) for _, leaf in targets):
            return targets[0][1] if len(targets) == 1 else reference, type_of(targets[0][1])
        leaf = next(leaf for guard, leaf in targets if svm.decide(guard))
        return leaf, type_of(leaf)

    def new_object(self, svm: SVM, name: str) -> Ref:
        fields = self.classes[name].fields
        return svm.create_object(
            name, {f"{name}.{field}": default_of(kind) for field, kind in fields.items()}
        )

    def new_array(self, svm: SVM, item_type: str, size: Value) -> Ref:
        if sort_of(size) is not INT:
            misuse(svm, size, "an int")
        svm.check(integers.ge(size, 0), "bounds", "an array's size is negative")
        zero, name = default_of(item_type, scalars=True), item_type + "[]"
        return svm.create_object(name, {"#": size, name: Table(lambda _: zero)})

    def _field(self, svm: SVM, reference: Value, field: str) -> tuple[Value, str, Symbol]:
        reference, owner = self.use(svm, reference, f"field {field} of")
        if owner not in self.classes or field not in self.classes[owner].fields:
            svm.cut(f"{owner} has no field {field}")
        return reference, f"{owner}.{field}", self.field_unknown(owner, field)

    def read_field(self, svm: SVM, reference: Value, field: str) -> Value:
        return self.arrive(svm, svm.read_field(*self._field(svm, reference, field)))

    def write_field(self, svm: SVM, reference: Value, field: str, value: Value) -> None:
        reference, name, initial = self._field(svm, reference, field)
        if type(reference) is Term and (value is UNSET or sort_of(value) is not initial.sort):
            misuse(svm, value, f"a value of the type of {name}")
        svm.write_field(reference, name, value, initial)

    def array(self, svm: SVM, reference: Value, what: str) -> tuple[Value, str, Value]:
        """The array, its type and its length."""
        reference, name = self.use(svm, reference, what)
        if not is_array(name):
            svm.cut(f"{name} is not an array type")
        return reference, name, svm.read_field(reference, "#", LENGTH)

    def _cell(self, svm: SVM, reference: Value, index: Value) -> tuple[Value, str]:
        reference, name, length = self.array(svm, reference, "an item of")
        if sort_of(index) is not INT:
            misuse(svm, index, "an int")
        svm.check(in_bounds(index, length), "bounds", "the index is out of bounds")
        return reference, name

    def cell(self, svm: SVM, array: Value, name: str, index: Value) -> Value:
        """An item, with no check."""
        return svm.read_field(array, name, self.item_unknown(name), (svm.known(index),))

    def read_item(self, svm: SVM, reference: Value, index: Value) -> Value:
        return self.arrive(svm, self.cell(svm, *self._cell(svm, reference, index), index))

    def write_item(self, svm: SVM, reference: Value, index: Value, value: Value) -> None:
        reference, name = self._cell(svm, reference, index)
        initial = self.item_unknown(name)
        if value is UNSET or sort_of(value) is not initial.sort:
            misuse(svm, value, f"an item of {name}")
        svm.write_field(reference, name, value, initial, (svm.known(index),))


def in_bounds(index: Value, length: Value) -> Value:
    return and_(integers.ge(index, 0), integers.lt(index, length))
