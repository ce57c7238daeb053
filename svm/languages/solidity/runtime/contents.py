"""The contents of structs, arrays and mappings, as immutable trees.

Copying one costs nothing, whatever its length, and reading it through a symbolic key gives a
conditional, not a fork. A *step* into a content is a member's name, `LENGTH`, or an index or key.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Memory
from svm.machine.table import Table
from svm.terms import integers as z
from svm.terms.logic import ite
from svm.terms.references import Ref
from svm.terms.term import BOOL, INT, Role, Term, Value, symbol

Step: TypeAlias = Any
Settle: TypeAlias = Callable[[Value], Value] | None
"""Replaces a condition by its truth, where the path knows it."""
Cases: TypeAlias = list[tuple[Value, Value]]
"""`(condition, value)` pairs; the first that holds counts, and the last always holds."""

LENGTH = "length"
MAX_LENGTH = 2**64 - 1
ANY_FUNCTION = 2**192
"""The upper bound of a function that is an input, which no other type has."""


def part_type(type_: t.Type, step: Step) -> t.Type:
    if isinstance(type_, t.Struct):
        return type_.members[step]
    if isinstance(type_, t.Mapping):
        return type_.value
    assert isinstance(type_, t.Array)
    return t.UINT if type(step) is str else type_.element


class Content:
    """The immutable content of a struct, array or mapping. `set` gives a new one that shares the rest."""

    def __init__(self, type_: t.Type) -> None:
        self.type = type_

    def get(self, step: Step, settle: Settle = None) -> Value:
        """A term for a part of value type, else a `Content`."""
        raise NotImplementedError

    def cases(self, step: Step, settle: Settle = None) -> Cases:
        return [(True, self.get(step, settle))]

    def set(self, step: Step, value: Value) -> Content:
        return Updated(self, {}, None).set(step, value)

    def length(self, settle: Settle = None) -> Value:
        assert isinstance(self.type, t.Array)
        return self.get(LENGTH, settle) if self.type.length is None else self.type.length


class Zero(Content):
    def get(self, step: Step, settle: Settle = None) -> Value:
        return zero(part_type(self.type, step))


def zero(type_: t.Type) -> Value:
    if isinstance(type_, t.Reference):
        return Zero(type_)
    return False if t.plain(type_) == t.BOOL else 0


class Input(Content):
    """Unknown contents. Each leaf is a symbol named by its access path, applied to the keys on the way."""

    def __init__(self, type_: t.Type, pattern: str, keys: tuple[Value, ...]) -> None:
        super().__init__(type_)
        self.pattern = pattern
        self.keys = keys

    def get(self, step: Step, settle: Settle = None) -> Value:
        part = part_type(self.type, step)
        if type(step) is not str:
            pattern, keys = f"{self.pattern}[{{{len(self.keys)}}}]", (*self.keys, step)
            if self.type == t.located(t.STRING, t.location_of(self.type) or t.MEMORY):
                return symbol(pattern, INT, 0, 255, default=ord("a"))(*keys)
            return unknown(part, pattern, keys)
        if isinstance(self.type, t.Array):
            return symbol(f"{self.pattern}.{LENGTH}", INT, 0, MAX_LENGTH, role=Role.SIZE)(*self.keys)
        return unknown(part, f"{self.pattern}.{step}", self.keys)


def unknown(type_: t.Type, pattern: str, keys: tuple[Value, ...] = ()) -> Value:
    """Any value of the type."""
    match t.plain(type_):
        case t.Reference():
            return Input(type_, pattern, keys)
        case t.Word() as word:
            return word.low if word.low == word.high else symbol(pattern, INT, word.low, word.high)(*keys)
        case t.Function():
            return symbol(pattern, INT, 0, ANY_FUNCTION)(*keys)
    return symbol(pattern, BOOL)(*keys)


class Updated(Content):
    """Writes over a base. In memory, a part may be a `Ref`."""

    def __init__(self, base: Content, members: dict[str, Value], items: Table | None) -> None:
        super().__init__(base.type)
        self.base = base
        self.members = members
        self.items = items

    def cases(self, step: Step, settle: Settle = None) -> Cases:
        if type(step) is str:
            return [(True, self.members[step] if step in self.members else self.base.get(step, settle))]
        return self.items.cases((step,), settle) if self.items else [(True, self.base.get(step, settle))]

    def get(self, step: Step, settle: Settle = None) -> Value:
        return merge(self.cases(step, settle))

    def set(self, step: Step, value: Value) -> Content:
        if type(step) is str:
            return Updated(self.base, {**self.members, step: value}, self.items)
        return Updated(self.base, self.members, (self.items or Table(self.base.get)).write((step,), value))


class Conditional(Content):
    """One of several contents, because keys may be equal."""

    def __init__(self, options: Cases) -> None:
        super().__init__(options[0][1].type)
        self._options = options
        self._parts: dict[Step, Value] = {}

    def get(self, step: Step, settle: Settle = None) -> Value:
        # Options share subtrees, so without the memo a read would double with each write. Paths share
        # the memo, so it may not depend on what one of them knows.
        if step not in self._parts:
            self._parts[step] = merge([(guard, option.get(step)) for guard, option in self._options])
        return self._parts[step]


def merge(cases: Cases) -> Value:
    *newer, (_, result) = cases
    if newer and isinstance(result, Content):
        return Conditional(cases)
    for condition, value in reversed(newer):
        result = ite(condition, value, result)
    return result


class Snapshot(Content):
    """A memory object with all that it refers to, as they were at one moment."""

    def __init__(self, memory: Memory, content: Content) -> None:
        super().__init__(content.type)
        self._memory = memory
        self.content = content

    def get(self, step: Step, settle: Settle = None) -> Value:
        cases = self.content.cases(step, settle)
        return merge([(guard, snapshot(self._memory, part)) for guard, part in cases])


def snapshot(memory: Memory, value: Value) -> Value:
    """A value that later writes to memory cannot change."""
    if type(value) is not Ref:
        return value
    content = memory.load(value)
    is_flat = isinstance(content.type, t.Array) and not isinstance(content.type.element, t.Reference)
    return Snapshot(memory, content) if isinstance(content, Updated) and not is_flat else content


class Window(Content):
    """`size` items of another array, from `start` on."""

    def __init__(self, whole: Content, start: Value, size: Value) -> None:
        super().__init__(whole.type)
        self.whole, self.start, self.size = whole, start, size

    def get(self, step: Step, settle: Settle = None) -> Value:
        return self.size if type(step) is str else self.whole.get(z.add(self.start, step), settle)


class Retyped(Content):
    """An array copied to storage of another array type: missing items are zero, and the rest convert."""

    def __init__(self, type_: t.Array, source: Content, convert: Callable[[Value], Value]) -> None:
        super().__init__(type_)
        self._source = source
        self._convert = convert

    def get(self, step: Step, settle: Settle = None) -> Value:
        size = self._source.length(settle)
        if type(step) is str:
            return size
        inside, nothing = z.lt(step, size), zero(part_type(self.type, step))
        if inside is False:
            return nothing
        item = self._convert(self._source.get(step, settle))
        return merge([(inside, item), (True, nothing)]) if type(inside) is Term else item
