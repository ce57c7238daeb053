"""What is remembered of a value that a loop changes: the shapes that it can have, and its size."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from typing import Any, NamedTuple

from svm.ir.function import UNSET
from svm.languages.python.inputs.annotations import Annotations
from svm.languages.python.inputs.basic import FixedTuple, OneOf, Scalar, Union, Unknown
from svm.languages.python.inputs.objects import Bare, Constructed
from svm.languages.python.inputs.sequences import Items
from svm.languages.python.sequences.segments import Run
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings.text import Spelled
from svm.languages.python.tables.access import Cursor
from svm.languages.python.tables.inputs import TableInput
from svm.languages.python.tables.table import Table
from svm.languages.python.values.base import MISSING, TERM_TYPES, Deferred, Sentinel, type_of
from svm.languages.python.values.shapes import MADE, Lazy, Place, Shape
from svm.machine.memory import Memory
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import INT, Value

OPAQUE = Unknown("object", "a loop's summary does not say what this value is")
"""Stands for any value, since looking at one ends the proof."""
_MAX_WIDTH = 8
_MAX_DEPTH = 2
Shapes = tuple[Shape, ...]


class Kind(NamedTuple):
    """What a location may hold in any turn of a loop.

    `form` is value, list, dict, set or cursor. `items` are the shapes that the value itself, or its items or
    keys, can have, and `values` those of a dict's values.
    """

    form: str
    items: Shapes
    values: Shapes = ()
    factory: Value = None

    def join(self, other: Kind) -> Kind | None:
        if self.form != other.form or self.factory is not other.factory:
            return None
        return self._replace(
            items=_merged(self.items, other.items), values=_merged(self.values, other.values)
        )


def _merged(*groups: Iterable[Shape]) -> Shapes:
    options = tuple(dict.fromkeys(shape for group in groups for shape in group))
    return (OPAQUE,) if OPAQUE in options or len(options) > _MAX_WIDTH else options


def _is_record(shape: Shape) -> bool:
    """Whether a new input of this shape can stand for any other, while no input is changed or told apart."""
    return isinstance(shape, Bare) or (isinstance(shape, Constructed) and shape.is_transparent)


def has_records(shapes: Iterable[Shape]) -> bool:
    return any(
        _is_record(shape) or has_records(getattr(shape, "given", ()) or getattr(shape, "items", ()))
        for shape in shapes
    )


class _NotAValueError(Exception):
    """Something of the VM's own, which code may inspect without forcing it."""


class Kinds:
    """Finds the kind of a value in one state, and makes unknowns that stand for a whole kind."""

    def __init__(self, types: Annotations, memory: Memory) -> None:
        self._types = types
        made = ((shape, held[0]) for (shape, _), held in memory.entries_of(MADE))
        self._records = {value: shape for shape, value in made if _is_record(shape)}

    def of(self, value: Value, container: type | None) -> Kind | None:
        """A value's kind, or `None` if it cannot be widened. With a `container` class, it is heap content."""
        try:
            if container is None:
                return Kind("value", self._of_value(value, 0))
            if type(value) is Cursor:
                return Kind("cursor", ())
            if type(value) is Seq and issubclass(container, list):
                return Kind("list", _merged(*map(self._of_segment, value.segments)))
            if type(value) is Table and issubclass(container, dict | set):
                return self._of_table(value, "dict" if issubclass(container, dict) else "set")
        except _NotAValueError:
            pass
        return None

    def _of_value(self, value: Value, depth: int) -> Shapes:
        if (
            value is UNSET
            or type(value) is Sentinel
            or (isinstance(value, tuple) and type(value).__module__.startswith("svm."))
        ):
            raise _NotAValueError
        if type(value) is Lazy:
            return self._of_shape(value.shape)
        if type(value) is Ref and value in self._records:
            return (self._records[value],)
        cls = None if isinstance(value, Deferred) else type_of(value)
        is_member = isinstance(value, enum.Enum) and not isinstance(value, enum.Flag)
        is_member = is_member and any(value is listed for listed in type(value))  # `_missing_` makes others.
        if cls in (int, bool, float, str, bytes, type(None)) or is_member:
            return (self._types.shape(cls, {}),)
        if type(value) is not tuple:
            return (OPAQUE,)
        items = tuple(self._one(self._of_value(item, depth + 1)) for item in value)
        if len(items) > _MAX_WIDTH or depth >= _MAX_DEPTH:
            return (OPAQUE,)
        return (self._types.once(items, lambda: FixedTuple(tuple, "tuple", lambda: items)),)

    def _of_shape(self, shape: Shape) -> Shapes:
        if isinstance(shape, Union) and not shape.caveat:
            return _merged(*map(self._of_shape, shape.given))
        if isinstance(shape, Scalar) or _is_record(shape) or (isinstance(shape, OneOf) and not shape.caveat):
            return (shape,)
        sample = shape.value(Place("item"))
        return (OPAQUE,) if isinstance(sample, Deferred) else self._of_value(sample, 0)

    def _of_segment(self, segment: Any) -> Shapes:
        source = segment if isinstance(segment, Run) else segment.source
        if isinstance(source, Run):
            return _merged(*[self._of_value(item, 0) for item in source.items()])
        if isinstance(source, Items):
            return self._of_shape(source.shape) if source.sort is None else self._of_value(source.term(0), 0)
        return (OPAQUE,) if source.sort is None else (self._types.shape(TERM_TYPES[source.sort], {}),)

    def _of_table(self, table: Table, form: str) -> Kind:
        entries = [entry for entry in table.entries.at_hand() or () if entry is not None]
        held = [entry.value for entry in entries]
        held += [one for one in table.changes.values() if one is not MISSING]
        keys = [self._of_value(entry.key, 0) for entry in entries]
        values = [self._of_value(one, 0) for one in held]
        if table.input is not None:
            keys.append(self._of_shape(table.input.keys))
            values.append(self._of_shape(table.input.values) if table.input.values else ())
        return Kind(form, _merged(*keys), _merged(*values) if form == "dict" else (), table.factory)

    def _one(self, options: Shapes) -> Shape:
        return self._types.union(list(options)) if options else OPAQUE

    def any_value(self, kind: Kind, place: Place, now: Value) -> Value:
        """A value or a heap content that stands for all of its kind, and takes the place of `now`."""
        if kind.form == "cursor":
            cursor = Cursor(now.owner, now.pick, now.count, now.version)
            cursor.anywhere = _any_slot
            return cursor
        shape = self._one(kind.items)
        if kind.form == "value":
            return shape.value(place)
        if kind.form == "list":
            return Items(shape, place).whole()
        table = Table(TableInput(shape, self._one(kind.values) if kind.form == "dict" else None, place))
        table.factory = kind.factory
        return table


def _any_slot(svm: SVM, table: Table) -> int | None:
    own = [slot for slot, entry in enumerate(table.entries.at_hand() or ()) if entry is not None]
    known = range(len(table.input.ledger(svm.memory).present)) if table.input else ()
    options = [None, *own, *[~at for at in known if table.changes.get(at) is not MISSING]]
    chosen = svm.choose(len(options) + (table.input is not None))
    if chosen < len(options):
        slot = options[chosen]
        return slot if slot is not None and svm.decide(table.entry(svm, slot).guard) else None
    assert table.input is not None
    position = table.input.any_unknown(svm, fresh_place(svm).name)
    return None if position is None else ~position


def fresh_place(svm: SVM) -> Place:
    return Place(svm.fresh("loop", INT).op.name)


def measure(value: Value) -> Value:
    """An int itself, or a length that is at hand; else `None`."""
    if type(value) is Seq:
        return value.length
    if type(value) is Table:
        return value.count
    if type(value) is Spelled:
        return value.seq.length
    if type(value) in (str, bytes):
        return len(value)
    return value if not isinstance(value, Deferred) and type_of(value) is int else None
