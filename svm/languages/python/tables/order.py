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
"""The interpreted functions whose result is the same in any order, unless they are given a `key`."""
_REDUCING_CALLS = frozenset({"sum", "min", "max", "sorted", "all", "any", "len", "set", "frozenset"})
_TOTAL_CALLS = frozenset(
    {"abs", "bool", "get", "isinstance", "len", "range", "str"}
    | {"lower", "upper", "strip", "startswith", "endswith"}
    | {name for name in dir(str) if name.startswith("is")}
)
_PURE_CALLS = _TOTAL_CALLS | _REDUCING_CALLS | {"int", "float", "round", "ord", "chr", "tuple", *dir(str)}


def in_likely_order(svm: SVM, table: Table) -> list[int] | None:
    """The slots as CPython would most likely order them, if every member is a concrete number."""
    if table.input is not None or table.loose:
        return None
    slots = {table.entry(svm, slot).key: slot for slot in table.slots(svm)}
    return [slots[key] for key in set(iter(slots))] if all(type(key) is int for key in slots) else None


def observe_order(svm: SVM, table: Table, may_reduce: bool = True) -> None:
    """Marks the path if it can tell the order of this set's members."""
    if svm.known(integers.le(table.count, 1)) is True:
        return
    # An input's members come in every order on some path; the set's own come in one order only.
    if may_reduce and _is_being_reduced(svm.frame(), in_one_order=table.entries.length > 0):
        return
    if svm.decide(integers.gt(table.count, 1)):
        svm.mark("the order of a set's members was observed")


def _is_being_reduced(top: Frame, in_one_order: bool) -> bool:
    """Whether the members go, through generator expressions alone, to something that forgets their order."""
    is_in_call = False
    passed: list[Any] = []
    for frame in top.stack():
        function, name = frame.function, frame.function.name.rpartition(".")[2]
        if name == "<genexpr>" and not is_in_call:
            if in_one_order and not function.hidden:
                passed.append(function.meta.definition.node)
            continue
        if not function.hidden:
            node = None if is_in_call else _unordered_comprehension(function.meta.definition.node, frame.span)
            return node is not None and (not in_one_order or all(map(_is_pure, (*passed, node))))
        if getattr(function.meta, "makes", None):
            return False
        if name.strip("_") in _REDUCERS:
            key = function.body.variables.get("key")
            is_harmless = _is_total if name.strip("_") in ("all", "any") else _is_pure
            return (key is None or frame.registers[key] is None) and all(map(is_harmless, passed))
        is_in_call = True
    return False


def _per_member(comprehension: Any) -> list[ast.AST]:
    """The nodes that run again for each member. A generator expression comes as a function."""
    once = {node for first in getattr(comprehension, "generators", [])[:1] for node in ast.walk(first.iter)}
    return [node for node in ast.walk(comprehension) if node not in once]


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


@lru_cache(maxsize=256)
def _is_pure(comprehension: ast.AST) -> bool:
    """Whether, going by its text, one member's turn cannot bear on another's."""
    return not any(
        isinstance(node, ast.NamedExpr) or (isinstance(node, ast.Call) and _called(node) not in _PURE_CALLS)
        for node in _per_member(comprehension)
    )


@lru_cache(maxsize=256)
def _is_total(comprehension: ast.AST) -> bool:
    """Whether, going by its text, stopping at an early member cannot hide a failure at a later one."""
    for node in _per_member(comprehension):
        match node:
            case ast.NamedExpr() | ast.Subscript():
                return False
            case ast.Call() if _called(node) not in _TOTAL_CALLS:
                return False
            case ast.BinOp(_, sign, right) if not isinstance(sign, ast.Add | ast.Sub | ast.Mult):
                if not (isinstance(right, ast.Constant) and right.value):
                    return False
    return True


@lru_cache(maxsize=256)
def _unordered_comprehension(function: ast.AST, span: Span) -> ast.AST | None:
    """The innermost comprehension around the span, if it makes a set, or a list that is only reduced."""
    innermost: Any = None
    reduced = []
    for node in ast.walk(function):  # Outer nodes come first.
        match node:
            case ast.Call(ast.Name(name), [argument], []) if name in _REDUCING_CALLS:
                reduced.append(argument)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
                if start <= (span.line, span.column) and (span.end_line, span.end_column) <= end:
                    innermost = node
    is_reduced = isinstance(innermost, ast.ListComp) and innermost in reduced
    return innermost if is_reduced or isinstance(innermost, ast.SetComp) else None
