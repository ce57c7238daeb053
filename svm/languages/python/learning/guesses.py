"""From what is done with a value to the types that it may have, the likeliest first."""

from __future__ import annotations

import datetime
import decimal
import io
import pathlib
from collections.abc import Iterator

from svm.languages.python.learning.sketches import Sketch, any_of, container, of_class
from svm.languages.python.learning.uses import Use

_DEEPEST = 4
_MOST_PEERS = 30
_CLASSES = (
    *(str, list, dict, set, int, float, bytes),
    *(datetime.datetime, datetime.timedelta, pathlib.Path, decimal.Decimal, io.StringIO),
)
_CONTAINERS = ("list", "dict", "set", "tuple")


def guesses_for(use: Use, depth: int = 0) -> list[Sketch]:
    found = [_filled(each, use, depth) for each in _guesses(use, depth)] if depth <= _DEEPEST else ["int"]
    return [each for at, each in enumerate(found) if each not in found[:at]]


def keywords_guess(use: Use) -> Sketch:
    """The type of `**kwargs`: the keys that the function asks for, none of which has to be there."""
    required = use.keys.keys() - use.optional_keys
    keys = {key: _best(use.keys.get(key), 0) for key in (*use.keys, *sorted(use.optional_keys))}
    return {"keys": keys, "optional": [key for key in keys if key not in required]}


def _best(use: Use | None, depth: int) -> Sketch:
    return guesses_for(use or Use(), depth + 1)[0]


def _guesses(use: Use, depth: int) -> Iterator[Sketch]:
    if use.stated:
        yield any_of(_filled(each, use, depth) for each in use.stated)
    if use.attributes:
        fitting = [cls for cls in _CLASSES if all(hasattr(cls, name) for name in use.attributes)]
        if use.index is not None or use.keys:
            fitting.sort(key=lambda cls: cls is not (list if _is_indexed_by_ints(use) else dict))
        yield from map(of_class, fitting)
        yield {"attributes": {name: _best(part, depth) for name, part in use.attributes.items()}}
        return
    if use.result is not None:
        yield {"returns": _best(use.result, depth)}
    if use.keys:
        yield "dict"
    if use.parts:
        yield {"tuple": [_best(part, depth) for part in use.parts]}
    if use.item is not None or use.is_sized:
        yield from _collections(use, depth)
    implied = _implied(use)
    numbers = [each for each in implied if each in ("int", "float")]
    yield from sorted(numbers) if use.is_number else implied
    if not use.is_number and any(peer.item is not None for peer in use.peers):
        yield "list"
    yield from ("int", "float") if use.is_number else ("int", "str", "list", "dict")


def _collections(use: Use, depth: int) -> Iterator[Sketch]:
    item = use.item or Use()
    has_plain_items = not (item.attributes or item.keys or item.parts or item.item or item.is_number)
    is_text = has_plain_items and ("str" in _implied(use) or bool(use.optional_keys))
    if use.index is not None and not _is_indexed_by_ints(use) and "str" in _implied(use.index):
        yield "dict"
    if is_text or (
        _best(item, depth) == "str"
        and all(name.startswith("is") for name in item.attributes)
        and (item.attributes or item.peers)
    ):
        yield "str"
    yield from ("list", "dict", "str")


def _is_indexed_by_ints(use: Use) -> bool:
    index = use.index or Use()
    return "int" in _implied(index) or any(peer.is_number for peer in index.peers)


def _implied(use: Use) -> list[Sketch]:
    """The types that fit the value itself, and then those of its peers, nearest first."""
    near = [use]
    for each in near:
        near += [peer for peer in each.peers if peer not in near and len(near) < _MOST_PEERS]
    found = [sketch for each in near for sketch in each.implied]
    found += [
        "str" for each in near[1:] if each.attributes and all(hasattr(str, name) for name in each.attributes)
    ]
    return found + ["int" for each in near if each.is_number]


def _filled(sketch: Sketch, use: Use, depth: int) -> Sketch:
    """A bare container's name, with the types of what it holds."""
    if sketch not in _CONTAINERS:
        return sketch
    if sketch != "dict":
        return container(str(sketch), _best(use.item, depth))
    if use.keys and use.item is None:
        keys = {key: _best(use.keys.get(key), depth) for key in (*use.keys, *sorted(use.optional_keys))}
        return {"keys": keys, "optional": sorted(use.optional_keys)}
    key = "int" if use.index is not None and _is_indexed_by_ints(use) else "str"
    return container(
        "dict", key, _best(use.item if use.index else next(iter(use.keys.values()), None), depth)
    )
