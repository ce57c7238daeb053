"""`array.array` of integers or doubles, as a list whose items are checked. Its bytes are not modelled."""

from __future__ import annotations

import math
import operator
from array import array
from typing import Any

from svm.languages.python.models.builtins.operands import check_inherits
from svm.languages.python.numbers import operations
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.protocols import index, to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model, primitive
from svm.languages.python.sequences.lists import new_list
from svm.languages.python.values.base import Viewable, adopts, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import gt, lt
from svm.terms.references import Ref
from svm.terms.term import Value

_INTEGER_CODES = "bBhHiIlLqQ"
_CODES = (*_INTEGER_CODES, "d")


class _Content(Viewable):
    """The heap content of an array. No program ever gets hold of the list."""

    def __init__(self, code: str, items: Ref) -> None:
        self.code, self.items = code, items

    def concrete(self, view: View, cls: type) -> Any:
        return cls(self.code, view.concrete(self.items))

    def describe(self, view: View, cls: type) -> str:
        return f"array({self.code!r}, {view.describe(self.items)})"

    def children(self, view: View) -> list[tuple[str, Value]]:
        return view.children(self.items)


@adopts(array)
def _adopt(svm: SVM, host: Any) -> _Content:
    return _Content(host.typecode, new_list(svm, host))


def _content(svm: SVM, self: Value) -> _Content:
    if type_of(self) is not array:
        svm.hand_over("a subclass of array is not modelled")
    content: _Content = svm.load(self)
    return content


@primitive
def _items(svm: SVM, self: Value) -> Value:
    return _content(svm, self).items


@primitive
def _made(svm: SVM, code: str, items: Ref) -> Value:
    return svm.allocate(array, _Content(code, items))


@primitive
def _checked_code(svm: SVM, code: Value) -> Value:
    if not is_plain(code):
        svm.hand_over("an array of an unknown type is not modelled")
    if code not in _CODES:
        svm.hand_over(f"an array of type {code!r} is not modelled")
    return code


@primitive
def _stored(svm: SVM, self: Value, item: Value) -> Value:
    """The item as the array would hold it."""
    code = _content(svm, self).code
    if code == "d" and type_of(item) in (int, bool, float):
        if type(item) is float and math.isnan(item):
            svm.mark("an array gives a new object for its nan each time, which is not modelled")
        return operations.real(svm, item)
    if code not in _INTEGER_CODES:
        if not is_plain(item):
            svm.hand_over(f"this item of an array of type {code!r} is not modelled")
        return host_call(svm, array, code, [item])[0]
    number, count = index(svm, item), 256 ** array(code).itemsize
    lowest = -count // 2 if code.islower() else 0
    if svm.decide(lt(number, lowest), "check"):
        throw(svm, OverflowError, f"an item of an array of type {code!r} is less than minimum")
    if svm.decide(gt(number, lowest + count - 1), "check"):
        throw(svm, OverflowError, f"an item of an array of type {code!r} is greater than maximum")
    return number


@primitive
def _check_no_floats(svm: SVM, self: Value) -> None:
    """A list finds a nan by its identity, which the items of an array do not have."""
    if _content(svm, self).code not in _INTEGER_CODES:
        svm.hand_over("searching or ordering an array of other items than integers is not modelled")


model(methods(array, "typecode"))(lambda svm, self: _content(svm, self).code)
model(methods(array, "itemsize"))(lambda svm, self: array(_content(svm, self).code).itemsize)


@interpreted_model(array)
def _new(typecode: Any, initializer: Any = (), /) -> Any:
    made = _made(_checked_code(typecode), [])
    if isinstance(initializer, str | bytes | bytearray):
        give_up("an array that is made from text or bytes")
    for sequence in (list, tuple):
        check_inherits(initializer, sequence, "__iter__", "__getitem__")
    for item in initializer:
        _items(made).append(_stored(made, item))
    return made


@interpreted_model(methods(array, "append"))
def _append(self: Any, item: Any, /) -> None:
    _items(self).append(_stored(self, item))


@interpreted_model(methods(array, "insert"))
def _insert(self: Any, position: Any, item: Any, /) -> None:
    _items(self).insert(to_index(position), _stored(self, item))


@interpreted
def _same_kind(self: Any, other: Any) -> Any:
    """The items of another array, which must have the same type code."""
    if not isinstance(other, array) or other.typecode != self.typecode:
        raise TypeError("can only combine an array with an array of the same kind")
    return _items(other)


@interpreted_model(methods(array, "extend"))
def _extend(self: Any, items: Any, /) -> None:
    if isinstance(items, array):
        _items(self).extend(_same_kind(self, items))
    else:
        for item in items:
            _append(self, item)


@interpreted_model(methods(array, "fromlist"))
def _from_list(self: Any, items: Any, /) -> None:
    if not isinstance(items, list):
        raise TypeError("arg must be list")
    _items(self).extend([_stored(self, item) for item in list.__iter__(items)])


@interpreted_model(methods(array, "__add__"))
def _concatenate(self: Any, other: Any, /) -> Any:
    if not isinstance(other, array) and hasattr(type(other), "__radd__"):
        return NotImplemented
    return _made(self.typecode, _items(self) + _same_kind(self, other))


@interpreted_model(methods(array, "__iadd__"))
def _concatenate_in_place(self: Any, other: Any, /) -> Any:
    if not isinstance(other, array) and hasattr(type(other), "__radd__"):
        return NotImplemented
    _items(self).extend(_same_kind(self, other))
    return self


@interpreted_model(methods(array, "__mul__", "__rmul__"))
def _repeat(self: Any, count: Any, /) -> Any:
    if type(count) not in (int, bool):
        give_up("repeating an array by anything but an int")
    return _made(self.typecode, _items(self) * count)


@interpreted_model(methods(array, "__getitem__"))
def _get(self: Any, key: Any, /) -> Any:
    if isinstance(key, slice):
        return _made(self.typecode, _items(self)[key])
    return _items(self)[_position(self, key, "array index out of range")]


@interpreted
def _position(self: Any, key: Any, message: str) -> Any:
    position = to_index(key)
    if not -len(self) <= position < len(self):
        raise IndexError(message)
    return position


@interpreted_model(methods(array, "__setitem__"))
def _set(self: Any, key: Any, item: Any, /) -> None:
    if not isinstance(key, slice):
        position = _position(self, key, "array assignment index out of range")
        _items(self)[position] = _stored(self, item)
    elif key.step is None:
        _items(self)[key] = _same_kind(self, item)
    else:
        give_up("assigning to an extended slice of an array")


@interpreted_model(methods(array, "__delitem__"))
def _delete(self: Any, key: Any, /) -> None:
    del _items(self)[key]


@interpreted_model(methods(array, "pop"))
def _pop(self: Any, position: Any = -1, /) -> Any:
    return _items(self).pop(position)


@interpreted_model(methods(array, "__len__"))
def _length(self: Any, /) -> int:
    return len(_items(self))


@interpreted_model(methods(array, "__iter__"))
def _iterate(self: Any, /) -> Any:
    return iter(_items(self))


@interpreted_model(methods(array, "tolist"))
def _to_list(self: Any, /) -> Any:
    return _items(self).copy()


@interpreted_model(methods(array, "__copy__"))
def _copy(self: Any, /) -> Any:
    return _made(self.typecode, _items(self).copy())


@interpreted_model(methods(array, "reverse"))
def _reverse(self: Any, /) -> None:
    _items(self).reverse()


@interpreted_model(methods(array, "__repr__"))
def _repr(self: Any, /) -> str:
    if self.typecode in ("u", "w"):
        give_up("the text of an array of characters")
    return f"array({self.typecode!r}, {_items(self)!r})" if len(self) else f"array({self.typecode!r})"


@interpreted_model(methods(array, "__eq__"))
def _equal(self: Any, other: Any, /) -> Any:
    if not isinstance(other, array):
        return NotImplemented
    if self.typecode in _INTEGER_CODES:
        return _items(self) == _items(other)
    return len(self) == len(other) and all(map(operator.eq, self, other))


@interpreted_model(methods(array, "__ne__"))
def _differ(self: Any, other: Any, /) -> Any:
    return not _equal(self, other) if isinstance(other, array) else NotImplemented


@interpreted_model(methods(array, "__contains__"))
def _contains(self: Any, item: Any, /) -> bool:
    if self.typecode in _INTEGER_CODES:
        return item in _items(self)
    return any(held == item for held in self)


@interpreted_model(methods(array, "count"))
def _count(self: Any, item: Any, /) -> Any:
    _check_no_floats(self)
    return _items(self).count(item)


@interpreted_model(methods(array, "index"))
def _index(self: Any, item: Any, /, *ends: Any) -> Any:
    _check_no_floats(self)
    return _items(self).index(item, *ends)


@interpreted_model(methods(array, "remove"))
def _remove(self: Any, item: Any, /) -> None:
    _check_no_floats(self)
    _items(self).remove(item)
