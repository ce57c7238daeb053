"""`collections.deque`, as a list with a size limit."""

from __future__ import annotations

import operator
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import Any

from svm.languages.python.models.builtins.operands import (
    check_inherits,
    leave_unless_subclass,
    to_machine_int,
)
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.generators import MAY_GO_ON
from svm.languages.python.runtime.protocols import has_special, to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model, primitive
from svm.languages.python.runtime.repr_guard import Printing
from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.values.base import Viewable, adopts
from svm.languages.python.values.shapes import FACTORIES, Entries, Lazy, Place, Shape, shape_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Role, Term, Value


class _Deque(Viewable):
    def __init__(self, items: Value, limit: Value = None, changes: int = 0) -> None:
        self.items, self.limit, self.changes = items, limit, changes

    def concrete(self, view: View, cls: Any) -> Any:
        host = deque.__new__(cls)
        deque.__init__(host, view.concrete(self.items), view.concrete(self.limit))
        return host

    def describe(self, view: View, cls: type) -> str:
        known = view.resolve(self.limit, under_model=False)
        limit = "" if known is None or type(known) is Lazy else f", maxlen={view.describe(known)}"
        return f"{cls.__name__}({view.describe(self.items)}{limit})"

    def children(self, view: View) -> list[tuple[str, Value]]:
        return view.children(self.items)


@adopts(deque)
def _adopt(svm: SVM, host: deque[Any]) -> _Deque:
    return _Deque(svm.allocate(list, Seq.of(deque.__iter__(host))), host.maxlen)


class _LimitShape(Shape):
    """The `maxlen` of the deque at a place. It is chosen only when it matters."""

    name, classes = "int | None", (int, type(None))

    def _atoms(self, place: Place) -> tuple[Term, Term]:
        is_bounded = place.within("($.maxlen is not None)").atom(BOOL, role=Role.SHAPE)
        return is_bounded, place.field("maxlen").atom(INT, 0, sys.maxsize)

    def identical(self, place: Place, other: Value) -> Value:
        return None

    def create(self, svm: SVM, place: Place) -> Value:
        is_bounded, limit = self._atoms(place)
        if not svm.decide(is_bounded, "input"):
            return None
        svm.assume(integers.le(place.length(), limit), "input")
        return limit

    def example(self, view: View, place: Place) -> Any:
        is_bounded, limit = map(view.evaluate, self._atoms(place))
        return max(limit, view.evaluate(place.length())) if is_bounded else None

    def entries(self, place: Place, host: Any) -> Entries:
        if host is not None:
            yield from zip(self._atoms(place), (True, host), strict=True)


_LIMIT = _LimitShape()


class _DequeShape(Shape):
    classes, mutable = (deque,), True

    def __init__(self, items: Shape) -> None:
        self.name = f"deque[{items.name}]"
        self.listed = FACTORIES[list](list, items)

    def parts(self) -> tuple[Shape, ...]:
        return (self.listed,)

    def create(self, svm: SVM, place: Place) -> Value:
        return svm.allocate(deque, _Deque(self.listed.create(svm, place), _LIMIT.value(place)))

    def example(self, view: View, place: Place) -> Any:
        return deque(view.input(self.listed, place), view.input(_LIMIT, place))

    def entries(self, place: Place, host: Any) -> Entries:
        yield from self.listed.entries(place, list(host))
        yield from _LIMIT.entries(place, getattr(host, "maxlen", None))


shape_of(deque)(lambda cls, items: _DequeShape(items))
_items = primitive(lambda svm, self: svm.load(self).items)
_changes = primitive(lambda svm, self: svm.load(self).changes)
_limit = primitive(lambda svm, self: svm.load(self).limit)
model(methods(deque, "maxlen"))(lambda svm, self: svm.load(self).limit)


@model(methods(deque, "__new__"), forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **kwargs: Value) -> Value:
    leave_unless_subclass(svm, cls, deque)
    return svm.allocate(cls, _Deque(svm.allocate(list, EMPTY)))


@primitive
def _changed(svm: SVM, self: Ref) -> Value:
    """The items, about to be changed in a way that iterators notice."""
    old = svm.load(self)
    svm.store(self, _Deque(old.items, old.limit, old.changes + 1))
    return old.items


@primitive
def _limit_to(svm: SVM, self: Ref, limit: Value) -> None:
    old = svm.load(self)
    svm.store(self, _Deque(old.items, limit, old.changes))


def _interpreted_method(*names: str) -> Callable[[Any], Any]:
    return interpreted_model(methods(deque, *names))


@_interpreted_method("__init__")
def _initialize(self: Any, iterable: Any = (), maxlen: Any = None) -> None:
    maxlen = None if maxlen is None else to_index(maxlen)
    if maxlen is not None and maxlen < 0:
        raise ValueError("maxlen must be non-negative")
    if maxlen is not None and maxlen > sys.maxsize:
        raise OverflowError("Python int too large to convert to C ssize_t")
    _clear(self)
    _limit_to(self, maxlen)
    _extend(self, iterable)


@_interpreted_method("append")
def _append(self: Any, item: Any, /) -> None:
    items = _changed(self)
    items.append(item)
    if _limit(self) is not None and len(items) > _limit(self):
        del items[0]


@_interpreted_method("appendleft")
def _append_left(self: Any, item: Any, /) -> None:
    items = _changed(self)
    items.insert(0, item)
    if _limit(self) is not None and len(items) > _limit(self):
        items.pop()


@_interpreted_method("extend")
def _extend(self: Any, source: Any, /) -> None:
    if _limit(self) is None and type(source) in (list, tuple, deque):
        if source:
            _changed(self).extend(_items(source) if type(source) is deque else source)
        return
    _add_each(self, source, _append)


@_interpreted_method("extendleft")
def _extend_left(self: Any, source: Any, /) -> None:
    _add_each(self, source, _append_left)


@interpreted
def _add_each(self: Any, source: Any, add: Callable[[Any, Any], None]) -> None:
    for item in list(source) if source is self else source:
        if _limit(self) != 0:
            add(self, item)


@_interpreted_method("clear")
def _clear(self: Any) -> None:
    if _items(self):
        _changed(self).clear()


def _taker(position: int) -> Callable[[Any], Any]:
    @interpreted
    def take(self: Any) -> Any:
        if not _items(self):
            raise IndexError("pop from an empty deque")
        return _changed(self).pop(position)

    return take


_interpreted_method("pop")(_taker(-1))
_interpreted_method("popleft")(_taker(0))


@interpreted
def _position(self: Any, index: Any) -> Any:
    if not hasattr(index, "__index__"):
        raise TypeError(f"sequence index must be integer, not {type(index).__name__!r}")
    index = operator.index(index)
    if not -len(_items(self)) <= index < len(_items(self)):
        raise IndexError("deque index out of range")
    return index


_interpreted_method("__getitem__")(lambda self, index: _items(self)[_position(self, index)])
_interpreted_method("__setitem__")(
    lambda self, index, item: _items(self).__setitem__(_position(self, index), item)
)
_interpreted_method("__len__")(lambda self: len(_items(self)))
_interpreted_method("__bool__")(lambda self: len(_items(self)) > 0)
_interpreted_method("__contains__")(lambda self, item: _search(self, list.__contains__, item))
_interpreted_method("count")(lambda self, item, /: _search(self, list.count, item))
_interpreted_method("index")(lambda self, *args: _search(self, list.index, *args))
_interpreted_method("reverse")(lambda self: _items(self).reverse())
_interpreted_method("__iter__")(lambda self: _watched(self, _items(self), _changes(self)))
_interpreted_method("__reversed__")(lambda self: _backward(self, len(_items(self)), _changes(self)))


@interpreted
def _search(self: Any, method: Any, *args: Any) -> Any:
    changes = _changes(self)
    try:
        return method(_items(self), *args)
    finally:
        if _changes(self) != changes:
            give_up("changing a deque while it is searched")


@_interpreted_method("__delitem__")
def _delete(self: Any, index: Any) -> None:
    position = _position(self, index)
    del _changed(self)[position]


@_interpreted_method("remove")
def _remove(self: Any, item: Any, /) -> None:
    del _items(self)[_search(self, list.index, item)]  # Its error shows the item, as `index` does.
    _changed(self)


@_interpreted_method("copy", "__copy__")
def _copy(self: Any) -> Any:
    copied = type(self)(self) if _limit(self) is None else type(self)(self, _limit(self))
    if not isinstance(copied, deque):
        raise TypeError(f"{type(self).__name__}() must return a deque, not {type(copied).__name__}")
    return copied


@interpreted
def _watched(self: Any, items: Any, changes: int) -> Generator[Any, None, Any]:
    for item in items:
        if _changes(self) != changes:
            break
        yield item
    if _changes(self) != changes:
        raise RuntimeError("deque mutated during iteration")
    # Even at its end, the real iterator raises once the deque has changed.
    return MAY_GO_ON


@interpreted
def _backward(self: Any, count: int, changes: int) -> Iterator[Any]:
    for position in range(count - 1, -1, -1):
        if _changes(self) != changes:
            raise RuntimeError("deque mutated during iteration")
        yield _items(self)[position]


@_interpreted_method("insert")
def _insert(self: Any, index: Any, item: Any, /) -> None:
    index = to_machine_int(index)
    if _limit(self) is not None and len(_items(self)) == _limit(self):
        raise IndexError("deque already at its maximum size")
    _changed(self).insert(index, item)


@_interpreted_method("rotate")
def _rotate(self: Any, steps: Any = 1, /) -> None:
    steps = operator.index(steps)
    if not -sys.maxsize - 1 <= steps <= sys.maxsize:
        raise OverflowError("Python int too large to convert to C ssize_t")
    if len(_items(self)) > 1:
        items = _changed(self)
        cut = len(items) - steps % len(items)
        items[:] = items[cut:] + items[:cut]


@_interpreted_method("__iadd__")
def _add_in_place(self: Any, source: Any) -> Any:
    _extend(self, source)
    return self


@_interpreted_method("__add__")
def _add(self: Any, other: Any) -> Any:
    return _add_in_place(deque.copy(self), other) if isinstance(other, deque) else NotImplemented


@_interpreted_method("__mul__", "__rmul__")
def _repeat(self: Any, count: Any) -> Any:
    if not has_special(count, "__index__"):
        return NotImplemented
    repeated = deque.copy(self)
    items = _items(repeated) * to_index(count)
    deque.clear(repeated)
    return _add_in_place(repeated, items)


def _comparison(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @interpreted
    def compare(self: Any, other: Any) -> Any:
        check_inherits(self, deque, "__iter__")
        check_inherits(other, deque, "__iter__")
        if not isinstance(other, deque):
            return NotImplemented
        changes = _changes(other)
        result = _search(self, holds, _items(other))
        if _changes(other) != changes:
            give_up("changing a deque while it is compared")
        return result

    return compare


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _interpreted_method(f"__{_name}__")(_comparison(getattr(operator, _name)))


@_interpreted_method("__repr__")
def _repr(self: Any) -> str:
    check_inherits(self, deque, "__iter__")
    with Printing(self) as is_nested:
        limit = "" if _limit(self) is None else f", maxlen={_limit(self)}"
        return "[...]" if is_nested else f"{type(self).__name__}({_items(self)!r}{limit})"
