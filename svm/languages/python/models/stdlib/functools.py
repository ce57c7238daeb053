"""`functools`. A cached function's cache belongs to the path, and starts empty."""

from __future__ import annotations

import functools
import gc
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.builtins.operands import check_inherits, to_machine_int
from svm.languages.python.models.stdlib.pure_python import twin_of
from svm.languages.python.runtime.registry import (
    interpreted,
    interpreted_model,
    lazy_primitive,
    methods,
    primitive,
)
from svm.languages.python.tables.table import Table
from svm.languages.python.values.base import Sentinel, fields_of, is_a, type_of
from svm.languages.python.values.host_attributes import writes_to
from svm.languages.python.values.set_order import note_effect
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_CACHED: Any = functools._lru_cache_wrapper
_ABSENT = Sentinel("absent")
_twin = twin_of("functools")
_CACHES: SlotFamily[Value, tuple[Ref, Ref] | None] = SlotFamily("caches", None)
"""By a cached function: the dict of its results, and the dict of its counts."""
interpreted_model(functools.reduce)(_twin["reduce"])


@interpreted
class _Ordered:
    """What `cmp_to_key` gives, with no object yet, and what calling that gives."""

    __slots__ = ("__compare", "__is_bare", "obj")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, compare: Callable[[Any, Any], Any], obj: Any, is_bare: bool) -> None:
        self.__compare, self.obj, self.__is_bare = compare, obj, is_bare

    def __call__(self, obj: Any) -> _Ordered:
        return _Ordered(self.__compare, obj, False)

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError("cannot pickle 'functools.KeyWrapper' object")

    def __order(self, other: Any) -> Any:
        if type(other) is not _Ordered:
            raise TypeError("other argument must be K instance")
        if self.__is_bare or other.__is_bare:
            raise AttributeError("object")
        return self.__compare(self.obj, other.obj)

    def __lt__(self, other: Any) -> Any:
        return self.__order(other) < 0

    def __le__(self, other: Any) -> Any:
        return self.__order(other) <= 0

    def __gt__(self, other: Any) -> Any:
        return self.__order(other) > 0

    def __ge__(self, other: Any) -> Any:
        return self.__order(other) >= 0

    def __eq__(self, other: Any) -> Any:
        return self.__order(other) == 0

    def __ne__(self, other: Any) -> Any:
        return self.__order(other) != 0


@interpreted_model(functools.cmp_to_key)
def _to_key(mycmp: Any) -> Any:
    return _Ordered(mycmp, None, True)


@lazy_primitive
def _new_partial(svm: SVM, cls: type, function: Value, args: Value, keywords: Value) -> Value:
    return svm.create_object(cls, {"func": function, "args": args, "keywords": keywords})


@primitive
def _is_flattened(svm: SVM, function: Value) -> bool:
    """Whether a new partial takes this one's function and arguments, which would lose any attributes."""
    if not is_a(function, functools.partial):
        return False
    if type_of(function) is not functools.partial:
        svm.hand_over("a partial of an instance of a subclass of partial is not modelled")
    if type(function) is Ref:
        return fields_of(svm.memory, function).keys() == {"func", "args", "keywords"}
    # Reading `__dict__` would make one, and even an empty one counts.
    *_, attributes = function.__reduce__()[2]
    return attributes is None and not writes_to(svm, function)


@interpreted_model(methods(functools.partial, "__new__"))
def _partial(cls: type, function: Any, /, *args: Any, **keywords: Any) -> Any:
    if not callable(function):
        raise TypeError("the first argument must be callable")
    if _is_flattened(function):
        return _new_partial(cls, function.func, (*function.args, *args), {**function.keywords, **keywords})
    return _new_partial(cls, function, args, keywords)


@interpreted_model(methods(functools.partial, "__call__"))
def _call_partial(self: Any, /, *args: Any, **keywords: Any) -> Any:
    check_inherits(self, functools.partial, "func", "args", "keywords", "__getattribute__")
    return self.func(*self.args, *args, **{**self.keywords, **keywords})


@lazy_primitive
def _new_cached(svm: SVM, function: Value, size: Value, typed: Value) -> Value:
    return svm.create_object(_CACHED, {"<settings>": (function, size, typed)})


@interpreted_model(_CACHED)
def _cached(function: Any, size: Any, typed: Any, info: Any) -> Any:
    if not callable(function):
        raise TypeError("the first argument must be callable")
    return _new_cached(function, None if size is None else to_machine_int(size), typed)


@primitive
def _state(svm: SVM, cached: Value) -> Value:
    """The function, the size limit, whether types count, the cache, and a dict of counts."""
    note_effect(svm)
    if type(cached) is Ref:
        settings = svm.load(cached).fields["<settings>"]
    elif any(part is vars(cached).get("__wrapped__") for part in gc.get_referents(cached)):
        settings = cached.__wrapped__, *cached.cache_parameters().values()
    else:
        svm.hand_over("a cached function that `wraps` has made to look like another is not modelled")
    tables = svm.get(_CACHES[cached])
    if tables is None:
        tables = svm.allocate(dict, Table()), svm.allocate(dict, Table())
        svm.set(_CACHES[cached], tables)
    return (*settings, *tables)


@interpreted_model(methods(_CACHED, "__call__"))
def _call_cached(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    function, size, typed, cache, counts = _state(self)
    result = _ABSENT
    if size != 0:
        key: Any = (args, tuple(kwargs.items()) if kwargs else ())
        if typed:
            key = (key, tuple([type(value) for value in (*args, *kwargs.values())]))
        elif len(args) == 1 and not kwargs and type(args[0]) in (int, str):
            # CPython does the same, and so caches f(1) and f(1.0) apart.
            key = args[0]
        result = cache.get(key, _ABSENT) if size is None else cache.pop(key, _ABSENT)
    is_hit = result is not _ABSENT
    counts[is_hit] = counts.get(is_hit, 0) + 1
    if not is_hit:
        result = function(*args, **kwargs)
    if size is None:
        cache[key] = result
    elif size != 0:
        # If the call has itself cached this key, that result stays.
        cache.setdefault(key, result)
        if len(cache) > size:
            del cache[next(iter(cache))]
    return result


@interpreted_model(methods(_CACHED, "cache_info"))
def _cache_info(self: Any) -> Any:
    _, size, _, cache, counts = _state(self)
    return functools._CacheInfo(counts.get(True, 0), counts.get(False, 0), size, len(cache))


@interpreted_model(methods(_CACHED, "cache_clear"))
def _cache_clear(self: Any) -> None:
    for table in _state(self)[3:]:
        table.clear()
