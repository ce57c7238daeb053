"""A set's order is the interpreter's business: a path that depends on it is marked."""

from __future__ import annotations

from svm.languages.python.tables.table import Table
from svm.machine.state import Frame
from svm.machine.svm import SVM
from svm.terms import integers

_REDUCERS = frozenset({"sum", "min", "max", "extreme", "sorted", "all", "any", "collect"})
"""Names of the preludes whose result is the same in any order, unless they are given a `key`."""


def in_likely_order(svm: SVM, table: Table) -> list[int] | None:
    """The slots as CPython would most likely order them, if every member is a concrete number."""
    if table.input is not None or table.loose:
        return None
    slots = {table.entry(svm, slot).key: slot for slot in table.slots(svm)}
    return [slots[key] for key in set(iter(slots))] if all(type(key) is int for key in slots) else None


def observe_order(svm: SVM, table: Table, may_reduce: bool = True) -> None:
    if svm.known(integers.le(table.count, 1)) is True or (may_reduce and _is_being_reduced(svm.frame())):
        return
    if svm.decide(integers.gt(table.count, 1)):
        svm.mark("the order of a set's members was observed")


def _is_being_reduced(top: Frame) -> bool:
    for frame in top.stack():
        name = frame.function.name.rpartition(".")[2]
        if not frame.function.hidden and name != "<genexpr>":
            return name == "<setcomp>"
        if frame.function.hidden and name.strip("_") in _REDUCERS:
            key = frame.function.body.variables.get("key")
            return key is None or frame.registers[key] is None
    return False
