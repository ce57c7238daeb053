"""Dicts and sets as inputs: any size, with entries made only when the path asks about them.

A path's `Ledger` says what it has learnt of the input as it was at entry. It is shared by every copy.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from svm.languages.python.inputs.basic import FixedTuple, OneOf, Union
from svm.languages.python.tables.keys import hashable, same_key
from svm.languages.python.values.base import type_of
from svm.languages.python.values.instances import host_text
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import Memory, Slot, SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import not_, or_
from svm.terms.model import Model
from svm.terms.term import BOOL, Role, Term, Value

_UNRESTRICTED = {"int": int, "str": str, "bytes": bytes}
_MAX_NAME = 60
_MAX_FINITE = 64


class Known(NamedTuple):
    """An entry of the input. `name` is its key as text, which names its unknowns."""

    key: Value
    value: Value
    name: str
    origin: str | None = None
    """The name of the key's own place, unless it is the very key that was looked up."""


class Ledger(NamedTuple):
    """What a path has learnt of an input: the keys that it has, and those that it lacks."""

    present: tuple[Known, ...] = ()
    absent: tuple[Known, ...] = ()
    order: tuple[int, ...] = ()
    """Which of `present` come first, as far as the input has been iterated."""


_Ledgers: TypeAlias = tuple[tuple[tuple[Value, ...], Ledger], ...]
_LEDGERS: SlotFamily[tuple[Shape, str], _Ledgers] = SlotFamily("ledgers", (), is_memo=True)
"""By the keys' shape and the name of a place: the ledger at each of that place's indices."""


class TableInput(NamedTuple):
    """One input dict, or with no `values` one input set."""

    keys: Shape
    values: Shape | None
    place: Place

    @property
    def length(self) -> Term:
        return self.place.length()

    @property
    def _slot(self) -> Slot[_Ledgers]:
        return _LEDGERS[self.keys, self.place.name]

    def ledger(self, memory: Memory) -> Ledger:
        return dict(memory.get(self._slot)).get(self.place.indices, Ledger())

    def ledger_under(self, view: View) -> Ledger:
        """The ledger of whichever index terms name this input under the view's model."""
        wanted = [*map(view.evaluate, self.place.indices)]
        ledgers = view.memory.get(self._slot)
        return next((held for at, held in ledgers if [*map(view.evaluate, at)] == wanted), Ledger())

    def _record(self, svm: SVM, ledger: Ledger) -> None:
        svm.set(self._slot, tuple({**dict(svm.get(self._slot)), self.place.indices: ledger}.items()))

    def _named(self, pattern: str, key: str) -> Place:
        before, _, after = pattern.partition("$")
        return Place(before.format(key) + self.place.name + after.format(key), self.place.indices)

    def value_named(self, name: str) -> Value:
        return self.values and self.values.value(self._named("$[{}]", name))

    def _flag(self, pattern: str, name: str) -> Term:
        return self._named(pattern, name).atom(BOOL, role=Role.SHAPE)

    def locate(self, svm: SVM, key: Value) -> int | None:
        """Which known entry has this key, if the input has it."""
        ledger = self.ledger(svm.memory)
        for position, known in enumerate(ledger.present):
            if svm.decide(same_key(svm, known.key, key)):
                return position
        plain = _UNRESTRICTED.get(self.keys.name)
        if (
            plain
            and plain is not type_of(key)
            and type_of(key) in (*_UNRESTRICTED.values(), tuple, type(None))
        ):
            return None
        if svm.known(integers.le(self.length, len(ledger.present))) is True:
            return None
        if svm.decide(or_(*[same_key(svm, known.key, key) for known in ledger.absent])):
            return None
        name = _key_name(svm, key, ledger)
        if not svm.decide(self._flag("{} in $", name)):
            self._record(svm, ledger._replace(absent=(*ledger.absent, Known(key, None, name))))
            self._limit_length(svm)
            return None
        svm.assume(integers.gt(self.length, len(ledger.present)), "input")
        entry = Known(key, self.value_named(name), name)
        if plain is not type_of(key):
            place = self._named("key($, {})", name)
            entry = entry._replace(key=hashable(svm, self.keys.value(place)), origin=place.name)
            svm.assume(same_key(svm, entry.key, key), "input")
        self._record(svm, ledger._replace(present=(*ledger.present, entry)))
        return len(ledger.present)

    def at(self, svm: SVM, index: int) -> int | None:
        """Which known entry comes at this index; `None` past the end. Indices are asked in turn."""
        ledger = self.ledger(svm.memory)
        if index < len(ledger.order):
            return ledger.order[index]
        count = len(ledger.present)
        unplaced = [position for position in range(count) if position not in ledger.order]
        if not unplaced and not svm.decide(integers.gt(self.length, count)):
            return None
        for position in unplaced:
            is_forced = position == unplaced[-1] and not svm.decide(integers.gt(self.length, count))
            if is_forced or svm.decide(
                self._flag(f"list($)[{index}] is {{}}", ledger.present[position].name)
            ):
                self._record(svm, ledger._replace(order=(*ledger.order, position)))
                return position
        self._add_unknown(svm, str(index), (*ledger.order, count))
        return count

    def any_unknown(self, svm: SVM, name: str) -> int | None:
        """Any entry that is not known yet, wherever it comes; `None` if all are known."""
        ledger = self.ledger(svm.memory)
        if not svm.decide(integers.gt(self.length, len(ledger.present))):
            return None
        self._add_unknown(svm, name, ledger.order)
        return len(ledger.present)

    def _add_unknown(self, svm: SVM, index: str, order: tuple[int, ...]) -> None:
        ledger, place = self.ledger(svm.memory), self._named("list($)[{}]", index)
        key = hashable(svm, self.keys.value(place))
        clashes = [same_key(svm, known.key, key) for known in (*ledger.present, *ledger.absent)]
        svm.assume(not_(or_(*clashes)), "input")
        present = (*ledger.present, Known(key, self.value_named(place.name), place.name, place.name))
        self._record(svm, Ledger(present, ledger.absent, order))

    def _limit_length(self, svm: SVM) -> None:
        """Keys of a finite type bound the length: each is there at most once, and some are not."""
        domain = _finite_values(self.keys)
        if domain is not None:
            absent = self.ledger(svm.memory).absent
            excluded = [or_(*[same_key(svm, known.key, member) for known in absent]) for member in domain]
            room = integers.weighted_sum((1, integers.from_bool(not_(gone))) for gone in excluded)
            svm.assume(integers.le(self.length, room), "input")

    def open(self, svm: SVM) -> TableInput:
        self._limit_length(svm)
        return self

    # Examples

    def example_entries(self, view: View) -> list[tuple[int | None, Any, str]]:
        """Each entry under the model: its place in the ledger if known, its host key and its name."""
        ledger = self.ledger_under(view)
        order = [*ledger.order, *(at for at in range(len(ledger.present)) if at not in ledger.order)]
        entries: list[tuple[int | None, Any, str]] = [
            (at, self._example_key(view, ledger.present[at]), ledger.present[at].name) for at in order
        ]
        missing = view.size(self.length) - len(entries)
        if missing > 0:
            taken = {_identity(entry[1]) for entry in entries}
            taken |= {_identity(view.concrete(known.key)) for known in ledger.absent}
            spare = itertools.islice(self._spare_keys(view, taken, missing), missing)
            entries += [(None, key, _tidy(host_text(key))) for key in spare]
        return entries

    def _example_key(self, view: View, known: Known) -> Any:
        if known.origin is None:
            return view.concrete(known.key)
        return view.input(self.keys, Place(known.origin, self.place.indices))

    def example_value(self, view: View, name: str) -> Any:
        return self.values and view.input(self.values, self._named("$[{}]", name))

    def _spare_keys(self, view: View, taken: set[Any], wanted: int) -> Iterator[Any]:
        numbered = (self._numbered_key(view, number) for number in range(2 * (wanted + len(taken)) + 8))
        for key in _finite_values(self.keys) or numbered:
            if _identity(key) not in taken:
                taken.add(_identity(key))
                yield key

    def _numbered_key(self, view: View, number: int) -> Any:
        """A key of any shape, different for most numbers: its unknowns are all derived from the number."""
        numbered = View(view.memory, _NumberedModel(number).evaluate)
        return numbered.input(self.keys, self._named("spare($, {})", str(number)))

    def entries(self, host: Any) -> Entries:
        """Atoms with the values that make the input equal a host dict or set, for keys written alike."""
        yield self.length, len(host)
        for index, key in enumerate(host):
            place = self._named("list($)[{}]", str(index))
            yield self._flag("{} in $", _tidy(host_text(key))), True
            yield self._flag(f"list($)[{index}] is {{}}", _tidy(host_text(key))), True
            yield from self.keys.entries(place, key)
            yield from self.keys.entries(self._named("key($, {})", _tidy(host_text(key))), key)
            if self.values is not None:
                for name in (place.name, _tidy(host_text(key))):
                    yield from self.values.entries(self._named("$[{}]", name), host[key])


class _NumberedModel(Model):
    """A model that derives the value of every unknown from one number."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number

    def lookup(self, unknown: Any, key: Any) -> Any:
        default, number = unknown.default, self.number
        if type(default) is bool:
            return bool(number % 2)
        if type(default) not in (int, float) or (unknown.role is Role.SHAPE and number < 2):
            return default
        if unknown.role is Role.SIZE:
            return 1 + number // 50_000
        if unknown.hi is None:
            return default + number
        return unknown.lo + (default - unknown.lo + number) % (unknown.hi - unknown.lo + 1)


def _identity(key: Any) -> Any:
    return key if type(key).__module__ == "builtins" and type(key) is not tuple else host_text(key)


def _finite_values(shape: Shape) -> list[Any] | None:
    """All the values of a type that has few."""
    if isinstance(shape, OneOf):
        return None if shape.caveat else list(shape.options)
    if isinstance(shape, Union | FixedTuple):
        parts = [_finite_values(part) for part in (shape.given if isinstance(shape, Union) else shape.items)]
        known = [part for part in parts if part is not None]
        if len(known) < len(parts):
            return None
        if isinstance(shape, Union):
            return list(dict.fromkeys(itertools.chain(*known)))
        combined = list(itertools.islice(itertools.product(*known), _MAX_FINITE + 1))
        return combined if len(combined) <= _MAX_FINITE and shape.classes == (tuple,) else None
    return [False, True] if shape.classes == (bool,) else None


def _tidy(name: str) -> str:
    """Text that can be part of a place's name."""
    return name.replace("{", "(").replace("}", ")").replace("$", "\\x24")


def _key_name(svm: SVM, key: Value, ledger: Ledger) -> str:
    name = _tidy(View(svm.memory, svm.example).describe(key).removesuffix(" (lazy)"))
    names = [known.name for known in (*ledger.present, *ledger.absent)]
    if len(name) > _MAX_NAME or name in names:
        return f"{name[:_MAX_NAME]}#{len(names)}"
    return name
