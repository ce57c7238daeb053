"""A dict's methods and views, for a mapping that stands in for a dict but keeps its entries elsewhere."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, KeysView, MutableMapping, ValuesView
from typing import Any

from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.registry import interpreted
from svm.languages.python.values.base import MISSING


@interpreted
class DictLike(MutableMapping[str, Any]):
    """A subclass supplies `_names`, `get`, `__setitem__` and `__delitem__`."""

    def _names(self) -> tuple[str, ...]:
        raise NotImplementedError

    def _walk(self, names: tuple[str, ...], step: int) -> Iterator[str]:
        """What a dict's iterator does after the keys change depends on the dict's layout."""
        for name in (*names[::step], None):
            if self._names() != names:
                give_up("changing the keys of __dict__ during iteration")
            if name is not None:
                yield name

    def __iter__(self) -> Iterator[str]:
        return self._walk(self._names(), 1)

    def __reversed__(self) -> Iterator[str]:
        return self._walk(self._names(), -1)

    def __len__(self) -> int:
        return len(self._names())

    def __getitem__(self, name: str, /) -> Any:
        value = self.get(name, MISSING)
        if value is MISSING:
            raise KeyError(name)
        return value

    def __contains__(self, name: Any, /) -> bool:
        return self.get(name, MISSING) is not MISSING

    def __eq__(self, other: object, /) -> bool:
        return self.copy() == (other.copy() if isinstance(other, DictLike) else other)

    def __or__(self, other: Any, /) -> Any:
        return self.copy() | (other.copy() if isinstance(other, DictLike) else other)

    def __ror__(self, other: Any, /) -> Any:
        return other | self.copy()

    def __ior__(self, other: Any, /) -> Any:
        self.update(other)
        return self

    def __repr__(self) -> str:
        return repr(self.copy())

    def keys(self) -> KeysView[str]:
        return _Keys(self)

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def items(self) -> ItemsView[str, Any]:
        return _Items(self)

    def pop(self, name: str, default: Any = MISSING, /) -> Any:
        if default is not MISSING and name not in self:
            return default
        value = self[name]
        del self[name]
        return value

    def popitem(self) -> tuple[str, Any]:
        names = self._names()
        if not names:
            raise KeyError("popitem(): dictionary is empty")
        return names[-1], self.pop(names[-1])

    def setdefault(self, name: str, default: Any = None, /) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def update(self, other: Any = (), /, **more: Any) -> None:
        for name, value in dict(other, **more).items():
            self[name] = value

    def fromkeys(self, names: Any, value: Any = None, /) -> Any:
        return dict.fromkeys(names, value)

    def copy(self) -> dict[str, Any]:
        return {name: self[name] for name in self._names()}


@interpreted
class _View:
    """A subclass supplies `_entry`, which is what the view shows for a key."""

    _mapping: DictLike

    def _entry(self, name: str) -> Any:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Any]:
        return (self._entry(name) for name in self._mapping)

    def __reversed__(self) -> Iterator[Any]:
        return (self._entry(name) for name in reversed(self._mapping))

    def __repr__(self) -> str:
        return f"dict{type(self).__name__.lower()}({list(self)!r})"


@interpreted
class _Keys(_View, KeysView[str]):
    def _entry(self, name: str) -> Any:
        return name


@interpreted
class _Values(_View, ValuesView[Any]):
    def _entry(self, name: str) -> Any:
        return self._mapping[name]


@interpreted
class _Items(_View, ItemsView[str, Any]):
    def _entry(self, name: str) -> Any:
        return name, self._mapping[name]

    def __contains__(self, item: Any, /) -> bool:
        return isinstance(item, tuple) and len(item) == 2 and super().__contains__(item)
