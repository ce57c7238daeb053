"""What lists and tuples share: reading, searching and comparing."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from svm.languages.python.models.builtins.operands import leave_unless_subclass, machine_int
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.iteration import steps
from svm.languages.python.runtime.length_hints import TUPLE_ASKS_SIZE, listed
from svm.languages.python.runtime.protocols import is_same_item, same_item
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    lazy_primitive,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences import captions, quantified, slices
from svm.languages.python.sequences.lists import content, tuple_of
from svm.languages.python.sequences.ranges import numbers
from svm.languages.python.sequences.segments import Window
from svm.languages.python.sequences.seq import Seq, sequence_text
from svm.languages.python.strings import search, text
from svm.languages.python.strings.characters import characters
from svm.languages.python.values.base import DONE, MISSING, as_int, force, is_a, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.syntax import SYNTAX
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, iff, not_, or_
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Term, Value

BOTH = (list, tuple)
INDEX_SHOWS_ITEM = sys.version_info < (3, 14)


def _base(value: Value) -> type:
    return list if is_a(value, list) else tuple


def _like(svm: SVM, value: Value, seq: Seq) -> Value:
    return svm.allocate(list, seq) if is_a(value, list) else tuple_of(seq)


def subscript(svm: SVM, owner: str, key: Value) -> Value:
    """A forced key that is no slice, as an integer."""
    number = as_int(key)
    if number is None:
        slices.refuse_index_method(svm, key)
        throw(svm, TypeError, f"{owner} indices must be integers or slices, not {type_name(key)}")
    return number


def repeat_count(svm: SVM, count: Value) -> Value:
    number = as_int(count)
    if number is None:
        slices.refuse_index_method(svm, count)
        throw(svm, TypeError, f"can't multiply sequence by non-int of type {type_name(count)!r}")
    negative = svm.known(integers.lt(machine_int(svm, number), 0))
    if negative is True:
        return 0
    return svm.known(number) if negative is False else integers.maximum(number, 0)


@model(methods(BOTH, "__len__"))
def _length(svm: SVM, value: Value) -> Value:
    return content(svm, value).length


@steps(*BOTH)
def _step(svm: SVM, value: Value, position: Value) -> Value:
    if isinstance(value, tuple) and type(position) is int:
        return tuple.__getitem__(value, position) if position < tuple.__len__(value) else DONE
    seq = content(svm, value)
    if seq.run is not None and type(position) is int:
        return seq.run.at(position) if position < seq.length else DONE
    return seq.get(svm, position) if seq.segments and svm.decide(integers.gt(seq.length, position)) else DONE


@model(methods(BOTH, "__getitem__"))
def _get_item(svm: SVM, value: Value, key: Value) -> Value:
    seq = content(svm, value)
    if type(key) is int and seq.run is not None and 0 <= key < seq.length:
        return seq.run.at(key)
    if type(key) is slice:
        return _like(svm, value, slices.take(svm, seq, key))
    name = _base(value).__name__
    return seq.get(
        svm, slices.position(svm, subscript(svm, name, key), seq.length, f"{name} index out of range")
    )


@model(methods(BOTH, "__add__"))
def _add(svm: SVM, left: Value, right: Value) -> Value:
    base = _base(left)
    if not is_a(right, base):
        throw(
            svm,
            TypeError,
            f'can only concatenate {base.__name__} (not "{type_name(right)}") to {base.__name__}',
        )
    return _like(svm, left, content(svm, left).concat(content(svm, right)))


@model(methods(BOTH, "__mul__", "__rmul__"))
def _multiply(svm: SVM, value: Value, count: Value) -> Value:
    return _like(svm, value, content(svm, value).repeated(svm, repeat_count(svm, count)))


def _matcher(svm: SVM, seq: Seq, item: Value) -> Any:
    """`holds(part, index)`, the condition that an item equals this one; `None` if that would need a fork."""
    if seq.run is not None or not seq.segments:
        return None
    item, sort = force(svm, item), seq.sort
    if sort is INT and (number := as_int(item)) is not None and type(item) in (int, bool, Term):
        return lambda part, index: integers.eq(part.term(index), number)
    if sort is BOOL and (type(item) is bool or (type(item) is Term and item.sort is BOOL)):
        return lambda part, index: iff(part.term(index), item)
    only = seq.segments[0]
    is_input = len(seq.segments) == 1 and isinstance(only, Window) and only.source.is_input
    if is_input and type(item) is str and type(first := seq.term(0)) is text.Spelled and first.type is str:
        wanted = text.codes(svm, item)
        return lambda part, index: search.equal(svm, part.term(index).seq, wanted)
    return None


def _matches(svm: SVM, seq: Seq, item: Value) -> list[Value] | None:
    """For each item, up to one that surely matches, the condition that it does; `None` if code must run."""
    if type(svm.known(seq.length)) is not int:
        return None
    found = []
    for candidate in seq.items(svm):
        found.append(same_item(svm, candidate, item))
        if found[-1] is None:
            return None
        if found[-1] is True:
            break
    return found


@model(methods(BOTH, "__contains__"), forced=1)
def _contains(svm: SVM, value: Value, item: Value) -> ValueOrCall:
    seq = content(svm, value)
    if (holds := _matcher(svm, seq, item)) is not None:
        parts = [Seq((segment,), segment.length) for segment in seq.segments]
        condition = or_(
            *[quantified.some(svm, quantified.indices(part), partial(holds, part)) for part in parts]
        )
        if seq.sort is None:
            return condition
        shown = partial(SYNTAX.text, force(svm, item))
        return captions.related(condition, shown, "in", lambda: sequence_text(seq, list))
    found = _matches(svm, seq, item)
    return call(svm, _is_among, (value, item)) if found is None else or_(*found)


@primitive
def _size(svm: SVM, value: Value) -> Value:
    return content(svm, value).length


@primitive
def _at(svm: SVM, value: Value, index: Value) -> Value:
    return content(svm, value).get(svm, index)


@interpreted
def _same(left: Any, right: Any) -> Any:
    same = is_same_item(left, right)
    return left == right if same is None else same


@interpreted
def _search(value: Any, item: Any, start: int, stop: Any) -> Any:
    while start < _size(value) and (stop is None or start < stop):
        if _same(_at(value, start), item):
            return start
        start += 1
    return None


@interpreted
def _is_among(value: Any, item: Any) -> bool:
    return _search(value, item, 0, None) is not None


def locate(svm: SVM, value: Value, item: Value, start: Value = 0, stop: Value = None) -> ValueOrCall:
    """The first index of the item, or `None`."""
    whole = content(svm, value)
    seq = whole if stop is None else slices.take(svm, whole, slice(start, stop))
    start = slices.clamped(svm, start, whole.length)
    if (holds := _matcher(svm, seq, item)) is not None:
        over, hit = quantified.indices(seq), partial(holds, seq)
        return (
            integers.add(start, quantified.find(svm, over, hit))
            if svm.decide(quantified.some(svm, over, hit))
            else None
        )
    found = _matches(svm, seq, item)
    if found is None:
        return call(
            svm, _search, (value, item, start, None if stop is None else integers.add(start, seq.length))
        )
    return next((integers.add(start, index) for index, hit in enumerate(found) if svm.decide(hit)), None)


located = lazy_primitive(locate)


@model(methods(BOTH, "index"), forced=1)
def _index(svm: SVM, value: Value, item: Value, start: Value = 0, stop: Value = MISSING, /) -> ValueOrCall:
    if stop is MISSING:
        stop = None if type(start) is int and start == 0 else content(svm, value).length
    else:
        stop = protocols.index(svm, stop)
    return call(svm, _index_or_error, (value, item, protocols.index(svm, start), stop))


@interpreted
def _index_or_error(value: Any, item: Any, start: int, stop: Any) -> Any:
    index = located(value, item, start, stop)
    if index is None:
        name = "list" if isinstance(value, list) else "tuple"
        is_shown = INDEX_SHOWS_ITEM and name == "list"
        raise ValueError(f"{item!r} is not in list" if is_shown else f"{name}.index(x): x not in {name}")
    return index


@model(methods(BOTH, "count"), forced=1)
def _count(svm: SVM, value: Value, item: Value, /) -> ValueOrCall:
    seq = content(svm, value)
    if (holds := _matcher(svm, seq, item)) is not None:
        return search.tally(svm, seq, holds)
    found = [same_item(svm, candidate, item) for candidate in seq.items(svm)]
    if any(hit is None for hit in found):
        return call(svm, _count_by_running, (value, item))
    return integers.weighted_sum((1, integers.from_bool(hit)) for hit in found)


@interpreted
def _count_by_running(value: Any, item: Any) -> int:
    count = index = 0
    while index < _size(value):
        if _same(_at(value, index), item):
            count += 1
        index += 1
    return count


def _all_integers(left: Seq, right: Seq) -> bool:
    return all(not seq.segments or seq.sort is INT for seq in (left, right))


def _has_object(item: Value) -> bool:
    return any(map(_has_object, tuple.__iter__(item))) if isinstance(item, tuple) else type(item) is Ref


def _equal(svm: SVM, left: Value, right: Value) -> Value:
    """The condition that two sequences are equal, or `None` if the program's code must run to tell."""
    ours, theirs = content(svm, left), content(svm, right)
    if (ours.run is None or theirs.run is None) and _all_integers(ours, theirs):
        texts = [partial(sequence_text, seq, _base(left)) for seq in (ours, theirs)]
        return captions.related(search.equal(svm, ours, theirs), texts[0], "==", texts[1])
    if len(ours.segments) == len(theirs.segments) and all(
        map(search.same_view, ours.segments, theirs.segments)
    ):
        return True
    if not svm.decide(integers.eq(ours.length, theirs.length)):
        # Tuples, unlike lists, compare their items before their lengths.
        items = (item for seq in (ours, theirs) for item in seq.at_hand() or ())
        return None if is_a(left, tuple) and any(map(_has_object, items)) else False
    conditions = []
    for one, other in zip(ours.items(svm), theirs.items(svm), strict=True):
        conditions.append(same_item(svm, one, other))
        if conditions[-1] is None:
            return None
        if conditions[-1] is False:
            break
    return and_(*conditions)


def _compare(name: str, svm: SVM, left: Value, right: Value) -> ValueOrCall:
    if not is_a(right, _base(left)):
        return NotImplemented
    if name in ("eq", "ne"):
        same = _equal(svm, left, right)
        if same is None:
            return call(svm, _compare_by_running, (name, left, right))
        return same if name == "eq" else not_(same)
    ours, theirs = content(svm, left), content(svm, right)
    if _all_integers(ours, theirs):
        low, high = (ours, theirs) if name in ("lt", "le") else (theirs, ours)
        return search.less(svm, low, high, name in ("le", "ge"))
    if ours.run is not None and theirs.run is not None:
        for one, other in zip(ours.run.items(), theirs.run.items(), strict=False):
            same = same_item(svm, one, other)
            if same is None:
                break
            if not svm.decide(same):
                return protocols.compare(svm, name, one, other)
        else:
            return protocols.compare(svm, name, ours.length, theirs.length)
    return call(svm, _compare_by_running, (name, left, right))


_compared = primitive(protocols.compare)


@interpreted
def _compare_by_running(name: str, left: Any, right: Any) -> Any:
    index = 0
    while index < _size(left) and index < _size(right):
        one, other = _at(left, index), _at(right, index)
        if not _same(one, other):
            return name == "ne" if name in ("eq", "ne") else _compared(name, one, other)
        index += 1
    return _compared(name, _size(left), _size(right))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    model(methods(BOTH, f"__{_name}__"))(partial(_compare, _name))


def items_without_running(svm: SVM, iterable: Value) -> Seq | None:
    """The items of a forced built-in sequence, whatever its length; `None` for other iterables."""
    cls = type_of(iterable)
    if cls in (list, tuple, bytearray):
        return content(svm, iterable)
    if cls is range:
        return numbers(svm, iterable)
    if cls is bytes:
        return text.codes(svm, iterable)
    return characters(svm, iterable) if cls is str else None


@model(tuple)
def _tuple(svm: SVM, iterable: Value = (), /) -> ValueOrCall:
    seq = items_without_running(svm, iterable)
    return call(svm, _gathered_tuple, (iterable,)) if seq is None else tuple_of(seq)


@interpreted
def _gathered_tuple(iterable: Any) -> Any:
    return tuple(list(iterable) if TUPLE_ASKS_SIZE else listed(iterable))


@primitive
def _recast(svm: SVM, cls: type, value: Value) -> Value:
    return value if cls is tuple else tuple.__new__(cls, content(svm, value).items(svm))


@model(tuple.__new__)
def _new_tuple(svm: SVM, cls: type, iterable: Value = (), /, **keywords: Value) -> ValueOrCall:
    leave_unless_subclass(svm, cls, tuple)
    if keywords and lookup(svm, cls, "__init__") is object.__init__:
        throw(svm, TypeError, "tuple() takes no keyword arguments")
    return call(svm, _subclassed_tuple, (cls, iterable))


@interpreted
def _subclassed_tuple(cls: type, iterable: Any) -> Any:
    return _recast(cls, tuple(iterable))


@model(slice, forced=0)
def _slice(svm: SVM, first: Value, stop: Value = MISSING, step: Value = None, /) -> Value:
    return slice(first) if stop is MISSING else slice(first, stop, step)


@model(methods(slice, "indices"), pure=True)
def _indices(svm: SVM, key: slice, length: Value, /) -> Value:
    length = protocols.index(svm, length)
    if svm.decide(integers.lt(length, 0), "check"):
        throw(svm, ValueError, "length should not be negative")
    return slices.ends(svm, key, length)
