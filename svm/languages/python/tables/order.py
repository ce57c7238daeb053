"""A set's order is the interpreter's business: a path that depends on it is marked."""

from __future__ import annotations

import ast
from functools import lru_cache
from typing import Any

from svm.ir.source import Span
from svm.languages.python.tables.table import Table
from svm.machine.state import Frame
from svm.machine.svm import SVM
from svm.terms import integers

_REDUCERS = frozenset({"sum", "min", "max", "extreme", "sorted", "all", "any", "collect", "discard_all"})
"""Names of the preludes whose result is the same in any order, unless they are given a `key`."""
_REDUCING_CALLS = frozenset({"sum", "min", "max", "sorted", "all", "any", "len", "set", "frozenset"})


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
    """Whether the members go, through generator expressions alone, to something that forgets their order."""
    is_in_call = False
    for frame in top.stack():
        function, name = frame.function, frame.function.name.rpartition(".")[2]
        if name == "<genexpr>" and not is_in_call:
            continue
        if not function.hidden:
            return not is_in_call and _is_unordered_comprehension(function.meta.definition.node, frame.span)
        if getattr(function.meta, "makes", None):
            return False
        if name.strip("_") in _REDUCERS:
            key = function.body.variables.get("key")
            return key is None or frame.registers[key] is None
        is_in_call = True
    return False


@lru_cache(maxsize=256)
def _is_unordered_comprehension(function: ast.AST, span: Span) -> bool:
    """Whether the innermost comprehension around the span makes a set, or a list that is only reduced."""
    innermost: Any = None
    reduced = []
    for node in ast.walk(function):  # outer nodes come first
        match node:
            case ast.Call(ast.Name(name), [argument], []) if name in _REDUCING_CALLS:
                reduced.append(argument)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
                if start <= (span.line, span.column) and (span.end_line, span.end_column) <= end:  # type: ignore[operator]
                    innermost = node
    return isinstance(innermost, ast.SetComp) or (
        isinstance(innermost, ast.ListComp) and innermost in reduced
    )
