"""A set's order is the interpreter's business: a path that depends on it is marked."""

from __future__ import annotations

import ast
import datetime
import enum
from functools import lru_cache
from typing import Any

from svm.ir.source import Span
from svm.languages.python.runtime.generators import resumption_of
from svm.languages.python.runtime.registry import lazy_primitive, primitive
from svm.languages.python.sequences.lists import fixed_items
from svm.languages.python.tables.table import Table
from svm.languages.python.values.base import Symbolic, Viewable, force, is_a, type_of
from svm.languages.python.values.host_attributes import WRITTEN
from svm.languages.python.values.set_order import (
    IN_OUR_ORDER,
    OBSERVED,
    PASSES,
    Pass,
    end_reduction,
    is_in_our_order,
)
from svm.languages.python.values.shapes import Lazy
from svm.machine.memory import Record
from svm.machine.state import Frame
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.references import Ref
from svm.terms.term import Value

_REDUCERS = frozenset({"sum", "min", "max", "extreme", "sorted", "all", "any", "collect", "discard_all"})
"""The interpreted functions whose result is the same in any order, unless they are given a `key`."""
_UPDATING = frozenset({"collect", "discard_all"})
"""The reducers that change the set that is their first argument."""
_JUDGING = frozenset({"sum", "min", "max", "extreme", "sorted"})
"""The reducers for which that holds only of some values: not of floats, say, or of values that tie."""
_TOTALLY_ORDERED = frozenset({int, bool, str, bytes, datetime.date, datetime.timedelta})
_REDUCING_CALLS = frozenset({"sum", "min", "max", "sorted", "all", "any", "len", "set", "frozenset"})
_TOTAL_CALLS = frozenset(
    {"abs", "bool", "isinstance", "len", "str"}
    | {"lower", "upper", "strip", "startswith", "endswith"}
    | {name for name in dir(str) if name.startswith("is")}
)
_PURE_CALLS = (
    _TOTAL_CALLS
    | _REDUCING_CALLS
    | {"get", "range", "int", "float", "round", "ord", "chr", "tuple", *dir(str)}
)
_PICKING = (ast.NamedExpr, ast.Subscript, ast.BoolOp, ast.IfExp)
"""What can give another class, or run other code, for one member than for the next."""


def in_likely_order(svm: SVM, table: Table) -> list[int] | None:
    """The slots as CPython would most likely order them, if every member is a concrete number."""
    if table.input is not None or table.loose:
        return None
    slots = {table.entry(svm, slot).key: slot for slot in table.slots(svm)}
    return [slots[key] for key in set(iter(slots))] if all(type(key) is int for key in slots) else None


def observe_order(svm: SVM, table: Table, iterator: Ref | None = None, is_first: bool = True) -> None:
    """Marks the path if it can tell the order of this set's members, one of which it takes.

    Only a loop, which gives its `iterator`, may belong to a reducer.
    """
    if svm.known(integers.le(table.count, 1)) is True:
        return
    # An input's members come in every order on some path; the set's own come in one order only.
    in_one_order = table.entries.length > 0
    reducer = _reducer(svm.frame(), in_one_order) if iterator is not None else None
    if reducer is not None and iterator is not None and in_one_order and not _is_own_pass(svm, iterator):
        if is_first:
            _begin_pass(svm, iterator, reducer)
        else:
            reducer = None
    # Members of different classes may tie, or fail in different ways.
    if reducer is not None and not (is_first and _may_differ(member_kinds(svm, table), reducer)):
        if in_one_order and reducer not in ("all", "any"):
            svm.set(IN_OUR_ORDER, True)
    elif svm.decide(integers.gt(table.count, 1)):
        svm.mark(OBSERVED)


def _height(svm: SVM) -> int:
    return sum(1 for _ in svm.frame().stack())


def _begin_pass(svm: SVM, iterator: Ref, reducer: str) -> None:
    frames = list(svm.frame().stack())
    running = [resumed.generator for resumed in map(resumption_of, frames) if resumed]
    addresses = tuple(one.address for one in (iterator, *running))
    reader = next(frame for frame in frames if not frame.function.name.endswith("<genexpr>"))
    is_update = reducer in _UPDATING
    gathers = is_update or reducer == "sorted" or not reader.function.hidden
    target = (reader.registers[0].address, reader.function) if is_update else None
    begun = Pass(addresses, len(frames), gathers, target, ((0, svm.memory),))
    svm.set(PASSES, (*svm.get(PASSES), begun))


def _end_pass(svm: SVM) -> None:
    """Ends the innermost pass. What one member's turn has changed, another's may have seen."""
    *outer, ended = svm.get(PASSES)
    svm.set(PASSES, tuple(outer))
    changed = {
        address
        for after, earlier in ended.shared
        for address in svm.memory.changed_since(earlier, after)
        if address not in ended.iterators and not _is_variable(svm.memory.at(address))
    }
    if ended.target is not None:
        changed.add(ended.target[0])
    if len(changed) > ended.gathers or svm.get(WRITTEN) is not ended.shared[0][1].get(WRITTEN):
        svm.mark(OBSERVED)


def _is_variable(content: Value) -> bool:
    """Whether this is what a cell holds. A comprehension may keep its own variables in cells."""
    return isinstance(content, Symbolic) or not isinstance(content, Viewable | Record)


def _is_own_pass(svm: SVM, iterator: Ref) -> bool:
    """Whether the iterator is read by the reducer that took its first member. Another gets only some."""
    passes = svm.get(PASSES)
    return bool(passes) and passes[-1].iterators[0] == iterator.address and passes[-1].height == _height(svm)


@primitive
def note_stopped(svm: SVM) -> None:
    """The running reducer has its answer, and leaves the other members where they are."""
    while (passes := svm.get(PASSES)) and passes[-1].height >= _height(svm):
        _end_pass(svm)


def _may_differ(kinds: set[Any], reducer: str) -> bool:
    stops_early = reducer in ("all", "any")
    return len(kinds) > 1 or (stops_early and not all(map(_is_totally_ordered, kinds)))


def note_added(svm: SVM, table: Table, member: Value) -> None:
    """Of two equal members, such as 1 and 1.0, a set keeps the one that comes first."""
    if is_in_our_order(svm):
        kinds = member_kinds(svm, table) | {_kind(svm, member)}
        if len(kinds) > 1 or not all(map(_is_totally_ordered, kinds)):
            svm.mark(OBSERVED)


def end_of_members(svm: SVM, table: Table, iterator: Ref, is_first: bool) -> None:
    """Leaves `IN_OUR_ORDER` set only for a reducer that has yet to judge the values that it was given."""
    is_own = _is_own_pass(svm, iterator)
    if is_own:
        _end_pass(svm)
    if table.entries.length > 0 and svm.known(integers.le(table.count, 1)) is not True:
        if not (is_own or is_first) and svm.decide(integers.gt(table.count, 1)):
            svm.mark(OBSERVED)
        if _reducer(svm.frame(), in_one_order=True) in _JUDGING:
            svm.set(IN_OUR_ORDER, True)
        else:
            end_reduction(svm)


def member_kinds(svm: SVM, table: Table) -> set[Any]:
    """The classes of the members that the path put in. A tuple's is the tuple of its items' classes."""
    return {_kind(svm, entry.key) for entry in table.entries.at_hand() or () if entry is not None}


def _kind(svm: SVM, value: Value) -> Any:
    return tuple(_kind(svm, item) for item in value) if type(value) is tuple else type_of(force(svm, value))


def _is_totally_ordered(kind: Any) -> bool:
    if type(kind) is tuple:
        return all(map(_is_totally_ordered, kind))
    return kind in _TOTALLY_ORDERED or issubclass(kind, enum.IntEnum | enum.StrEnum)


def _never_tie(svm: SVM, *values: Value) -> bool:
    """Whether any two of the values are in order, or else cannot be told apart."""
    kinds = {_kind(svm, value) for value in values}
    return len(kinds) <= 1 and all(map(_is_totally_ordered, kinds))


@lazy_primitive
def never_tie(svm: SVM, one: Value, other: Value) -> bool:
    # An inner reduction clears the note, so this cannot wait for it. Nothing is forced, to keep the forks.
    values = [part for value in (one, other) for part in (value if type(value) is tuple else (value,))]
    is_settled = all(type(part) not in (Lazy, tuple, list, dict, set) for part in values)
    return (is_settled or svm.get(IN_OUR_ORDER)) and _never_tie(svm, one, other)


@primitive
def note_ranked(svm: SVM, are_ranked: Value) -> None:
    if end_reduction(svm) and not svm.decide(are_ranked):
        svm.mark(OBSERVED)


@primitive
def note_sorted(svm: SVM, items: Value) -> None:
    if end_reduction(svm) and not _never_tie(svm, *fixed_items(svm, items) or ()):
        svm.mark(OBSERVED)


@lazy_primitive
def note_summed(svm: SVM, total: Value) -> None:
    """Only a sum of integers is the same in any order."""
    if end_reduction(svm) and not is_a(force(svm, total), int):
        svm.mark(OBSERVED)


def _reducer(top: Frame, in_one_order: bool) -> str | None:
    """What the members go to, through generator expressions alone, if that forgets their order."""
    is_in_call = False
    passed: list[Any] = []
    for frame in top.stack():
        function, name = frame.function, frame.function.name.rpartition(".")[2].strip("_")
        if name == "<genexpr>" and not is_in_call:
            if in_one_order and not function.hidden:
                passed.append(function.meta.definition.node)
            continue
        if not function.hidden:
            found = (
                None if is_in_call else _unordered_comprehension(function.meta.definition.node, frame.span)
            )
            if found is None or (in_one_order and not all(map(_is_pure, (*passed, found[0])))):
                return None
            return found[1]
        if getattr(function.meta, "makes", None):
            return None
        if name in _REDUCERS:
            key = function.body.variables.get("key")
            is_harmless = _is_total if name in ("all", "any") else _is_pure
            has_key = key is not None and frame.registers[key] is not None
            return name if not has_key and all(map(is_harmless, passed)) else None
        is_in_call = True
    return None


def _per_member(comprehension: Any) -> list[ast.AST]:
    """The nodes that run again for each member. A generator expression comes as a function."""
    once = {node for first in getattr(comprehension, "generators", [])[:1] for node in ast.walk(first.iter)}
    return [node for node in ast.walk(comprehension) if node not in once]


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


@lru_cache(maxsize=256)
def _is_pure(comprehension: ast.AST) -> bool:
    """Whether, going by its text, one member's turn cannot bear on another's.

    The text does not show a property, an operator of the program's, a `defaultdict` or an iterator:
    see `note_effect` and `_end_pass`.
    """
    for node in _per_member(comprehension):
        match node:
            case ast.NamedExpr() | ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                return False
            case ast.Call() if _called(node) not in _PURE_CALLS:
                return False
    return True


@lru_cache(maxsize=256)
def _is_total(comprehension: ast.AST) -> bool:
    """Whether, going by its text, plain members of one class all fail or all do not.

    Then stopping at an early member cannot hide a failure at a later one.
    """
    nodes = _per_member(comprehension)
    # A generator expression's loop has become a statement, and each `if` in it another.
    if sum(isinstance(node, ast.comprehension | ast.For | ast.If) for node in nodes) > 1:
        return False
    for node in nodes:
        match node:
            case _ if isinstance(node, _PICKING):
                return False
            case ast.comprehension(ifs=[_, *_]) | ast.Compare(ops=[_, _, *_]):
                return False
            case ast.Call() if _called(node) not in _TOTAL_CALLS:
                return False
            case ast.BinOp(_, sign, right) if not isinstance(sign, ast.Add | ast.Sub | ast.Mult):
                if not (isinstance(right, ast.Constant) and right.value):
                    return False
    return True


@lru_cache(maxsize=256)
def _unordered_comprehension(function: ast.AST, span: Span) -> tuple[ast.AST, str] | None:
    """The innermost comprehension around the span, and its reducer, if it makes a set or a reduced list."""
    innermost: Any = None
    reduced: dict[ast.AST, str] = {}
    for node in ast.walk(function):  # Outer nodes come first.
        match node:
            case ast.Call(ast.Name(name), [argument], []) if name in _REDUCING_CALLS:
                reduced[argument] = name
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
                if start <= (span.line, span.column) and (span.end_line, span.end_column) <= end:
                    innermost = node
    if isinstance(innermost, ast.SetComp):
        return innermost, "set"
    is_reduced = isinstance(innermost, ast.ListComp) and innermost in reduced
    return (innermost, reduced[innermost]) if is_reduced else None
