"""`set` and `frozenset`. Membership is a condition, so building and combining sets seldom forks."""

from __future__ import annotations

import collections.abc
import itertools
import numbers
import sys
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.builtins.operands import check_inherits, leave_unless_subclass
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.tables.access import TableShape, iterate, iterators, table_of
from svm.languages.python.tables.keys import hashable
from svm.languages.python.tables.order import in_likely_order, member_kinds, note_added, observe_order
from svm.languages.python.tables.table import Entry, Table
from svm.languages.python.values.base import is_a, type_of
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.shapes import Shape, shape_of
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, implies, not_
from svm.terms.references import Ref
from svm.terms.term import Value

SETS = (set, frozenset)
_ITERATOR: Any = type(iter(set()))
iterators(_ITERATOR)
Combine = Callable[[SVM, Table, Table], Table]


@shape_of(set, frozenset, collections.abc.Set, collections.abc.MutableSet)
def _shape(cls: type, members: Shape) -> Shape:
    return TableShape(frozenset if cls is frozenset else set, members, None)


@model(methods(set, "__new__"), forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **kwargs: Value) -> Value:
    leave_unless_subclass(svm, cls, set)
    return svm.allocate(cls, Table())


def _made(svm: SVM, cls: type, items: Value) -> ValueOrCall:
    if is_a(items, SETS):
        return svm.allocate(cls, table_of(svm, items))
    if type(items) in (tuple, str):
        table = Table()
        for item in items:
            table = table.with_member(svm, hashable(svm, item))
        return svm.allocate(cls, table)
    return call(svm, collect, (svm.allocate(cls, Table()), items))


model(set)(lambda svm, items=(), /: _made(svm, set, items))
model(frozenset)(lambda svm, items=(), /: _made(svm, frozenset, items))


@model(methods(frozenset, "__new__"))
def _new_frozen(svm: SVM, cls: type, items: Value = (), /) -> ValueOrCall:
    leave_unless_subclass(svm, cls, frozenset)
    return _made(svm, cls, items)


@interpreted
def collect(self: Any, items: Any) -> Any:
    for item in items:
        _insert(self, item)
    return self


@interpreted_model(methods(set, "__init__"))
def _initialize(self: Any, items: Any = (), /) -> None:
    set.clear(self)
    set.update(self, items)


@model(methods(set, "add"))
def _add(svm: SVM, self: Ref, item: Value, /) -> None:
    table, member = table_of(svm, self), hashable(svm, item)
    note_added(svm, table, member)
    svm.store(self, table.with_member(svm, member))


_insert = primitive(_add)


def _probe(svm: SVM, item: Value) -> Value:
    """The key to look for. A set that has no hash is looked for as if it were frozen."""
    is_frozen_first = is_a(item, set) and type_of(item).__hash__ is None
    return svm.allocate(frozenset, table_of(svm, item)) if is_frozen_first else hashable(svm, item)


@model(methods(SETS, "__contains__"))
def _contains(svm: SVM, self: Ref, item: Value, /) -> Value:
    return table_of(svm, self).holds(svm, _probe(svm, item))


@model(methods(SETS, "__len__"))
def _length(svm: SVM, self: Ref) -> Value:
    return svm.known(table_of(svm, self).count)


def _removed(svm: SVM, self: Ref, item: Value) -> bool:
    table = table_of(svm, self)
    slot = table.find(svm, _probe(svm, item))
    if slot is not None:
        svm.store(self, table.without(svm, slot))
    return slot is not None


@model(methods(set, "discard"))
def _discard(svm: SVM, self: Ref, item: Value, /) -> None:
    _removed(svm, self, item)


_drop = primitive(lambda svm, self, item: _discard(svm, self, hashable(svm, item)))


@interpreted
def _discard_all(self: Any, items: Any) -> None:
    for item in items:
        _drop(self, item)


@model(methods(set, "remove"))
def _remove(svm: SVM, self: Ref, item: Value, /) -> None:
    if not _removed(svm, self, item):
        throw(svm, KeyError, item)


@model(methods(set, "pop"))
def _pop(svm: SVM, self: Ref) -> Value:
    table = table_of(svm, self)
    slots = in_likely_order(svm, table)
    first = (slots[0],) if slots else table.following(svm)
    if first is None:
        throw(svm, KeyError, "pop from an empty set")
    observe_order(svm, table)
    svm.store(self, table.without(svm, first[0]))
    return table.entry(svm, first[0]).key


@model(methods(set, "clear"))
def _clear(svm: SVM, self: Ref) -> None:
    svm.store(self, table_of(svm, self).refilled(()))


def _base(self: Ref) -> type:
    return set if issubclass(self.type, set) else frozenset


@model(methods(SETS, "copy"))
def _copy(svm: SVM, self: Ref) -> Value:
    return svm.allocate(_base(self), table_of(svm, self))


@model(methods(SETS, "__iter__"))
def _iterate(svm: SVM, self: Ref) -> Value:
    return iterate(
        svm, _ITERATOR, self, lambda svm, entry: entry.key, in_likely_order(svm, table_of(svm, self))
    )


@interpreted_model(methods(SETS, "__repr__"))
def _repr(self: Any) -> str:
    check_inherits(self, set if isinstance(self, set) else frozenset, "__iter__")
    if not frozenset(self):
        return f"{type(self).__name__}()"
    members = "{" + ", ".join([repr(item) for item in self]) + "}"
    return members if type(self) is set else f"{type(self).__name__}({members})"


def _union(svm: SVM, ours: Table, theirs: Table) -> Table:
    if theirs.input is not None and ours.input is None:
        note_common_members(svm, ours, theirs)
        ours, theirs = _following_on(ours, theirs), ours
    for entry in theirs.members(svm):
        ours = ours.with_member(svm, entry.key, entry.guard)
    return ours


def _following_on(old: Table, new: Table) -> Table:
    new = new.copy()
    new.version = old.version + 1
    return new


def _kept(svm: SVM, ours: Table, keeps: Callable[[Value], Value]) -> list[Entry]:
    entries = [Entry(key, None, svm.known(and_(guard, keeps(key)))) for key, _, guard in ours.members(svm)]
    return [entry for entry in entries if entry.guard is not False]


def _intersection(svm: SVM, ours: Table, theirs: Table) -> Table:
    listed, asked = (theirs, ours) if ours.input is not None and theirs.input is None else (ours, theirs)
    kept = _kept(svm, listed, lambda key: asked.holds(svm, key))
    if kept:
        note_common_members(svm, ours, theirs)
    return ours.refilled(kept)


def note_common_members(svm: SVM, ours: Table, theirs: Table) -> None:
    """Marks the path if it could tell from which side an intersection or a union took a member."""
    kinds = itertools.product(_kinds(svm, ours), _kinds(svm, theirs))
    if any(_may_be_equal(one, other) for one, other in kinds if one != other):
        svm.mark("which of two equal members a set keeps is not modelled")


def _kinds(svm: SVM, table: Table) -> set[Any]:
    return {*member_kinds(svm, table), *(table.input.keys.classes if table.input else ())}


def _may_be_equal(one: Any, other: Any) -> bool:
    """Whether members of these kinds may be equal, as 1 and 1.0 are."""
    if type(one) is tuple or type(other) is tuple:
        are_alike = type(one) is type(other) and len(one) == len(other)
        return are_alike and all(map(_may_be_equal, one, other))
    families = (numbers.Number, str, bytes, one, other)
    return any(issubclass(one, family) and issubclass(other, family) for family in families)


def _difference(svm: SVM, ours: Table, theirs: Table) -> Table:
    if ours.input is None or theirs.input is not None:
        return ours.refilled(_kept(svm, ours, lambda key: not_(theirs.holds(svm, key))))
    for entry in theirs.items(svm):
        slot = ours.find(svm, entry.key)
        ours = ours if slot is None else ours.without(svm, slot)
    return ours


def _symmetric_difference(svm: SVM, ours: Table, theirs: Table) -> Table:
    return _union(svm, _difference(svm, ours, theirs), _difference(svm, theirs, ours))


_SUBSET_STOPS_EARLY = sys.version_info >= (3, 12)


@interpreted
def _all_at_once(iterable: Any) -> Any:
    """The items as a set, or `None` if it may show that CPython stops walking once it has its answer."""
    if not (isinstance(iterable, SETS) or type(iterable) in (list, tuple, str, bytes, range, dict)):
        return None
    try:
        return frozenset(iterable)
    except TypeError:
        return None


@interpreted
def _common_members(members: Any, iterable: Any) -> Any:
    common = set()
    for item in iterable:
        if frozenset((item,)) <= frozenset(members):
            common.add(item)
            if len(common) >= len(frozenset(members)):
                break
    return common


def _model_operator(combine: Combine, operator: str) -> Callable[..., Any]:
    """Models an operator, also reflected and in place. It gives the last as a primitive."""

    def fresh(svm: SVM, self: Ref, other: Value, /) -> Value:
        if not is_a(other, SETS):
            return NotImplemented
        return svm.allocate(_base(self), combine(svm, table_of(svm, self), table_of(svm, other)))

    def in_place(svm: SVM, self: Ref, other: Value, /) -> Value:
        if not is_a(other, SETS):
            return NotImplemented
        svm.store(self, combine(svm, table_of(svm, self), table_of(svm, other)))
        return self

    model(methods(SETS, f"__{operator}__"))(fresh)
    model(methods(SETS, f"__r{operator}__"))(
        lambda svm, self, other, /: fresh(svm, other, self) if is_a(other, SETS) else NotImplemented
    )
    model(methods(set, f"__i{operator}__"))(in_place)
    return primitive(in_place)


_unite = _model_operator(_union, "or")
_intersect = _model_operator(_intersection, "and")
_subtract = _model_operator(_difference, "sub")
_toggle = _model_operator(_symmetric_difference, "xor")
_copied = primitive(_copy)


def _model_methods(name: str, updating: str, at_once: Any, one_by_one: Any) -> None:
    """Models the two methods of an operation that changes a set as the items come."""

    @interpreted
    def update(self: Any, /, *others: Any) -> None:
        for other in others:
            if isinstance(other, SETS):
                at_once(self, other)
            else:
                # The iterable may be reading this very set.
                one_by_one(self, other)

    @interpreted
    def combined(self: Any, /, *others: Any) -> Any:
        result = _copied(self)
        update(result, *others)
        return result

    interpreted_model(methods(set, updating))(update)
    interpreted_model(methods(SETS, name))(combined)


_model_methods("union", "update", _unite, collect)
_model_methods("difference", "difference_update", _subtract, _discard_all)


@interpreted_model(methods(SETS, "intersection"))
def _common_to_all(self: Any, /, *others: Any) -> Any:
    result = self
    for other in others:
        members = _all_at_once(other)
        members = _common_members(result, other) if members is None else members
        result = _intersect(_copied(result), members)
    return result if others else _copied(self)


@primitive
def _replace(svm: SVM, self: Ref, members: Ref) -> None:
    svm.store(self, _following_on(table_of(svm, self), table_of(svm, members)))


@interpreted_model(methods(set, "intersection_update"))
def _keep_common(self: Any, /, *others: Any) -> None:
    # The set changes only after all the iterables have been read.
    _replace(self, _common_to_all(self, *others))


@interpreted_model(methods(SETS, "symmetric_difference"))
def _in_only_one(self: Any, other: Any, /) -> Any:
    members = frozenset(other)
    return _toggle(_copied(self), members)


@interpreted_model(methods(set, "symmetric_difference_update"))
def _keep_in_only_one(self: Any, other: Any, /) -> None:
    _toggle(self, frozenset(other))


def _is_within(svm: SVM, small: Table, large: Table, sizes: Callable[[Value, Value], Value]) -> Value:
    fits = svm.known(sizes(small.count, large.count))
    if fits is False or small.is_copy_of(large):
        return fits
    if small.input is not None and not svm.decide(fits):
        return False
    return and_(fits, *[implies(guard, large.holds(svm, key)) for key, _, guard in small.members(svm)])


def _equal(svm: SVM, ours: Table, theirs: Table) -> Value:
    return _is_within(svm, *((theirs, ours) if ours.input else (ours, theirs)), integers.eq)


def _comparison(holds: Callable[[SVM, Table, Table], Value]) -> Callable[..., Value]:
    def compare(svm: SVM, self: Ref, other: Value, /) -> Value:
        return holds(svm, table_of(svm, self), table_of(svm, other)) if is_a(other, SETS) else NotImplemented

    return compare


for _name, _holds in {
    "eq": _equal,
    "ne": lambda svm, ours, theirs: not_(_equal(svm, ours, theirs)),
    "le": lambda svm, ours, theirs: _is_within(svm, ours, theirs, integers.le),
    "lt": lambda svm, ours, theirs: _is_within(svm, ours, theirs, integers.lt),
    "ge": lambda svm, ours, theirs: _is_within(svm, theirs, ours, integers.le),
    "gt": lambda svm, ours, theirs: _is_within(svm, theirs, ours, integers.lt),
}.items():
    model(methods(SETS, f"__{_name}__"))(_comparison(_holds))


@interpreted_model(methods(SETS, "issubset"))
def _is_subset(self: Any, other: Any, /) -> Any:
    if _SUBSET_STOPS_EARLY:
        members = _all_at_once(other)
        other = _common_members(self, other) if members is None else members
    return frozenset(self) <= frozenset(other)


@interpreted_model(methods(SETS, "issuperset"))
def _is_superset(self: Any, other: Any, /) -> Any:
    if (members := _all_at_once(other)) is not None:
        return frozenset(self) >= members
    return all(frozenset((item,)) <= frozenset(self) for item in other)


@primitive
def _has_own_iter(svm: SVM, value: Value) -> bool:
    return is_a(value, SETS) and not hasattr(lookup(svm, type_of(value), "__iter__"), "__objclass__")


@interpreted_model(methods(SETS, "isdisjoint"))
def _is_disjoint(self: Any, other: Any, /) -> Any:
    # Here alone, CPython walks an instance of a subclass through its `__iter__`.
    is_walked = _has_own_iter(other) and other is not self
    if not is_walked and (members := _all_at_once(other)) is not None:
        return not frozenset(self) & members
    return not any(frozenset((item,)) <= frozenset(self) for item in other)
