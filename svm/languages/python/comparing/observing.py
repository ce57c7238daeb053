"""What one real run of one version did, as plain data, and how two such accounts differ."""

from __future__ import annotations

import io
import os
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from svm.languages.python.comparing.parts import ITEMS, drained, is_iterator, kind_of, parts_of
from svm.languages.python.host.runner import Observer, safely
from svm.languages.python.target.callee import Callee

Outline = list[Any]
"""A value's class, its form and its parts, as JSON."""

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_DEEPEST, _LONGEST_TEXT, _ITEMS_SHOWN = 40, 2_000, 20
_MOST_REPEATS = 50
_SOME_ADDRESS, _HEAP_BYTES = id(object()), 2**32
_UNCOMPARED: Outline = ["", "opaque", None]


class Account(NamedTuple):
    ending: str
    """`returns`, `raises`, `ITEMS`, or `hangs`."""
    result: Outline
    text: str
    changes: dict[str, tuple[Outline, bool, str]]
    """By argument: what it is after the call, whether that is a change, and its text."""
    effects: dict[str, tuple[Outline, str]]


def _is_an_address(number: int) -> bool:
    """Whether it could be the `id` of one of the run's objects, or the `hash` that is made from that."""
    return abs(number - _SOME_ADDRESS) < _HEAP_BYTES or abs(16 * number - _SOME_ADDRESS) < _HEAP_BYTES


def hanging(text: str) -> Account:
    return Account("hangs", _UNCOMPARED, text, {}, {})


def outline_of_error(error: BaseException) -> Outline:
    return [type(error).__name__, "atom", repr(kind_of(error))]


class Accountant(Observer):
    """Its details are an `Account`. It can watch one call after another."""

    def __init__(
        self, callee: Callee, versions: Iterable[Callee], recursion_limit: int = 0, has_texts: bool = True
    ) -> None:
        self._callee, self._recursion_limit, self._has_texts = callee, recursion_limit, has_texts
        self._world = callee.types.loaded.world
        # Both run in one working folder, so either may name a file by the other's root.
        roots = [root for each in versions for root in sorted(each.types.loaded.world.roots, key=len)[:1]]
        self._roots = sorted(roots, key=len, reverse=True)
        self._inputs: dict[str, Any] = {}
        self._before: dict[str, Outline] = {}
        self._effects: dict[str, Any] = {}
        self._outlined: dict[int, Any] = {}
        self._repeats = 0
        self._items: tuple[tuple[tuple[Outline, str], ...], Any] | None = None

    @contextmanager
    def watching(self, inputs: dict[str, Any]) -> Iterator[None]:
        self._inputs = {name: value for name, value in inputs.items() if type(value) not in (int, str, float)}
        self._before = {name: self._outline(value) for name, value in self._inputs.items()}
        self._items, self._effects, printed = (
            None,
            {},
            io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace"),
        )
        # The private table is copied a hundred times as fast, and most runs leave it alone.
        table: Any = getattr(os.environ, "_data", {})
        variables = dict(table)
        random.seed(0)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), self._recursion_limit))
        with redirect_stdout(printed):
            yield
        if not printed.closed:
            printed.seek(0)
            self._effects = {"prints": text} if (text := printed.read()) else {}
        self._effects |= getattr(self.outside, "told", {})
        for name in {*table, *variables} if table != variables else ():
            if table.get(name) != variables.get(name):
                self._effects[f"sets {os.fsdecode(name)} to"] = os.environ.get(os.fsdecode(name))

    def finish(self, result: Any) -> Any:
        self._items = (
            drained(result, lambda item: (self._outline(item), self._text(item)))
            if is_iterator(result)
            else None
        )
        return result

    def details(self, result: Any, error: BaseException | None) -> Account:
        if error is not None:
            name = type(error).__name__
            ending, outline = "raises", outline_of_error(error)
            text = ": ".join(filter(None, (f"raises {name}", self._text(error, str))))
        elif self._items is not None:
            items, after = self._items
            ending, outline = (
                ITEMS,
                ["items", "row", [*(each for each, _ in items), ["end", "atom", repr(after)]]],
            )
            more = ", and more" if after == "..." or len(items) > _ITEMS_SHOWN else ""
            text = f"yields [{', '.join(shown for _, shown in items[:_ITEMS_SHOWN])[:_LONGEST_TEXT]}]{more}"
            text += f", then raises {after[0]}" if after not in (None, "...") else ""
        else:
            ending, outline, text = "returns", self._outline(result), self._text(result)
        changes = {}
        for name, value in self._inputs.items():
            now = self._outline(value)
            changes[name] = now, now != self._before[name], self._text(value)
        effects = {what: (self._outline(value), self._text(value)) for what, value in self._effects.items()}
        return Account(ending, outline, text, changes, effects)

    def _text(self, value: Any, show: Callable[[Any], str] = repr) -> str:
        if not self._has_texts:
            return ""
        cls: Any = type(value)
        if show is repr and cls.__repr__ is object.__repr__ and hasattr(value, "__dict__"):
            fields = ", ".join(f"{name}={safely(repr, each)}" for name, each in vars(value).items())
            text = f"{type(value).__name__}({fields})"
        else:
            text = safely(show, value)
        text = _ADDRESS.sub("", text)
        return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"

    def _outline(self, value: Any) -> Outline:
        self._outlined.clear()
        self._repeats = 0
        return self._outline_within(value, ())

    def _outline_within(self, value: Any, above: tuple[int, ...]) -> Outline:
        cls = type(value)
        name = "the receiver's class" if cls is self._callee.owner else cls.__name__
        if cls is int or cls is bool:
            return [name, "atom", "an address" if _is_an_address(value) else hex(value)]
        if id(value) in above or len(above) > _DEEPEST:
            return _UNCOMPARED
        try:
            form, parts = parts_of(value, self._world.is_project_class(cls))
        except Exception:
            return _UNCOMPARED
        if form == "atom":
            return [name, form, self._atom(parts)]
        # Sharing is no difference, so a shared part is outlined anew. In a dense graph that would never end.
        if id(value) in self._outlined:
            self._repeats += 1
            if self._repeats > _MOST_REPEATS:
                return _UNCOMPARED
        self._outlined[id(value)] = value
        above = (*above, id(value))
        if form == "fields":
            return [name, form, {field: self._outline_within(each, above) for field, each in parts}]
        outlines = [self._outline_within(each, above) for each in parts or ()]
        return [name, form, outlines if form == "row" else sorted(outlines, key=str)]

    def _atom(self, value: Any) -> str:
        """Equal values have one text. Each version lies in a folder of its own, which is no difference."""
        text = safely(repr, value + 0 if type(value) in (float, complex) else value)
        for root in self._roots:
            text = text.replace(root, "<root>") if len(root) > 1 else text
        return (
            text if isinstance(value, str | bytes) and " object at 0x" not in text else _ADDRESS.sub("", text)
        )


def difference(old: Account, new: Account) -> tuple[str, str, str] | None:
    """What differs, and what each version does about it."""
    if "hangs" in (old.ending, new.ending):
        return None if old.ending == new.ending else ("ending", old.text, new.text)
    if old.ending != new.ending or not _same(old.result, new.result):
        return "exception" if "raises" in (old.ending, new.ending) else "result", old.text, new.text
    for name in old.changes.keys() & new.changes.keys():
        (old_now, old_changed, old_text), (new_now, new_changed, new_text) = (
            old.changes[name],
            new.changes[name],
        )
        if (old_changed or new_changed) and not _same(old_now, new_now):
            return (
                "arguments",
                f"{old.text}, and leaves {name} as {old_text}",
                f"{new.text}, and leaves {name} as {new_text}",
            )
    for what in dict.fromkeys((*old.effects, *new.effects)):
        both = old.effects.get(what), new.effects.get(what)
        if both[0] is None or both[1] is None or not _same(both[0][0], both[1][0]):
            old_text, new_text = (f"{what} {each[1]}" if each else "does not do that" for each in both)
            return "outside", f"{old.text}, and {old_text}", f"{new.text}, and {new_text}"
    return None


def _same(old: Outline, new: Outline) -> bool:
    return _mismatch(old, new) is None


def _mismatch(old: Outline, new: Outline, is_private: bool = False) -> str | None:
    """The fields that lead to the first difference, if there is one.

    How an object keeps its data is its own affair, so a private field of another type is passed over.
    """
    if _UNCOMPARED in (old, new):
        return None
    if old[:2] != new[:2]:
        return None if is_private and "NoneType" not in (old[0], new[0]) else ""
    form, old_parts, new_parts = old[1], old[2], new[2]
    if form == "atom":
        return None if old_parts == new_parts else ""
    if form == "fields":
        for name in filter(new_parts.__contains__, old_parts):
            if (inside := _mismatch(old_parts[name], new_parts[name], name[:1] == "_")) is not None:
                return f".{name}{inside}"
        return None
    if len(old_parts) != len(new_parts):
        return ""
    return (
        "" if any(_mismatch(*pair) is not None for pair in zip(old_parts, new_parts, strict=True)) else None
    )


def hidden_difference(old: Account, new: Account) -> str:
    """Words for a difference that the texts of two accounts do not show."""
    pairs = {"result": (old.result, new.result)}
    pairs |= {
        name: (now, new.changes[name][0]) for name, (now, *_) in old.changes.items() if name in new.changes
    }
    places = (name + fields for name, pair in pairs.items() if (fields := _mismatch(*pair)))
    return next((f"with another {place}" for place in places), "with other fields or types inside")
