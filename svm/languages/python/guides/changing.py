"""Changes an input of any type a little, and never out of its type."""

from __future__ import annotations

import math
import random
from typing import Any

from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.guides.parts import Parts, exact_shape, parts_of
from svm.languages.python.guides.texts import TextChanger
from svm.languages.python.guides.vocabulary import Vocabulary
from svm.languages.python.host.graph import Stub
from svm.languages.python.inputs.basic import FixedTuple, OneOf, Scalar, Union
from svm.languages.python.inputs.defaults import Defaulted
from svm.languages.python.inputs.objects import Answering, Bare, Composite, Constructed, Keyed, OneShot
from svm.languages.python.inputs.sequences import SequenceShape, TextShape
from svm.languages.python.tables.access import TableShape
from svm.languages.python.tables.table import host_table
from svm.languages.python.values.base import MISSING, is_plain
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import NEWER_SHAPES, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import EMPTY_MEMORY
from svm.terms.model import Key, Model
from svm.terms.term import BOOL, FLOAT, INT, Role, Symbol, Value, clamp

_MOST_ITEMS = 100
_DEEPEST = 4
_MOST_BITS = 400


class CannotMake(Exception):
    """No value of the type can be made at random."""


class Changer:
    """Values are descriptions, as `inputs.graphs.values_of` gives them. None is changed in place."""

    def __init__(self, scalars: Scalars, vocabulary: Vocabulary) -> None:
        self._scalars, self._vocabulary = scalars, vocabulary
        self._chance: random.Random = scalars.chance
        self._random = self._chance.random
        self._texts = TextChanger(self._chance, vocabulary, self.integer)
        self._kept: dict[Shape, list[Any]] = {}
        """The parts of kept inputs, by their shapes."""
        self.boldness = 0.15
        """How often a new number may be huge. A loop over one wastes a run's whole time."""

    def keep(self, shape: Shape, value: Any) -> None:
        """Remember a kept input's parts, to put them into others."""
        self._kept.setdefault(shape, []).append(value)
        if type(value) in (str, bytes, bytearray):
            self._texts.others.append(value if type(value) is str else value.decode("latin-1"))
        elif (exact := exact_shape(shape, value)) is not None and (
            parts := parts_of(exact, value)
        ) is not None:
            for inner, part in zip(parts.shapes, parts.values, strict=True):
                self.keep(inner, part)

    def changed(self, shape: Shape, value: Any) -> Any:
        if type(shape) is TextShape and type(value) is str:
            return self._texts.changed(value)
        draw = self._random()
        if draw < 0.05 and shape in self._kept:
            return self._chance.choice(self._kept[shape])
        exact = exact_shape(shape, value)
        if exact is None or draw < (0.1 if exact is shape else 0.25):
            return self.new(shape)
        if type(exact) is TextShape and type(value) is exact.classes[0]:
            return self._changed_text(value)
        if type(exact) is Scalar and type(value) in (int, float) and type(value) is exact.classes[0]:
            return self._changed_number(value)
        parts = parts_of(exact, value)
        return self.new(shape) if parts is None else parts.rebuilt(self._changed_parts(parts))

    def _changed_text(self, text: Any) -> Any:
        if type(text) is str:
            return self._texts.changed(text)
        return type(text)(ord(char) % 256 for char in self._texts.changed(text.decode("latin-1")))

    def _changed_number(self, number: Any) -> Any:
        draw, chance = self._random(), self._chance
        if draw < 0.5 or not abs(number) < 2**_MOST_BITS:
            return self.integer() if type(number) is int else self._float()
        if draw < 0.8:
            return number + chance.choice((1, -1, 1, -1, 2, -2, 10, -10))
        if type(number) is float:
            nearest = (math.nextafter(number, end) for end in (math.inf, -math.inf))
            return chance.choice((-number, number * 10, number / 10, number * 1000, number - 0.01, *nearest))
        return chance.choice(
            (-number, number * 2, number // 2, number * 10, number ^ (1 << chance.randrange(8)))
        )

    def _changed_parts(self, parts: Parts) -> list[Any]:
        values, chance, draw = parts.values, self._chance, self._random()
        at = chance.randrange(len(values)) if values else 0
        if parts.item is None or (values and draw < 0.45):
            if values:
                values[at] = self.changed(parts.shapes[at], values[at])
        elif not values or draw < 0.7:
            values.insert(chance.randint(0, len(values)), self.new(parts.item))
        elif draw < 0.8:
            del values[at]
        elif draw < 0.93:
            copies = values[at : at + chance.randint(1, 2)] * (1 + int(self._random() ** 5 * 20))
            values[at:at] = copies
        else:
            other = chance.randrange(len(values))
            values[at], values[other] = values[other], values[at]
        return values[:_MOST_ITEMS] if parts.item else values

    def integer(self) -> int:
        is_bold = self._scalars.is_bold = self._random() < self.boldness
        draw, known = self._random(), self._vocabulary.integers
        if known and draw < 0.35:
            near = self._chance.choice(known) + self._chance.choice((0, 0, 1, -1))
            if is_bold or abs(near) <= 10_000:
                return near
        return int(self._random() * 100) if draw > 0.8 else self._scalars.integer()

    def _float(self) -> float:
        self._scalars.is_bold = self._random() < self.boldness
        draw, known = self._random(), self._vocabulary.floats
        if draw < 0.2:
            return self._chance.choice(known) if known and draw < 0.1 else float(self.integer())
        number: float = self._scalars.makers[float]()
        return number

    def new(self, shape: Shape, depth: int = 0) -> Any:
        """A value of the type that owes nothing to an earlier one."""
        chance, shape = self._chance, shape.resolved()
        if depth > 3 * _DEEPEST:
            raise CannotMake
        if isinstance(shape, Defaulted):
            takes_default = is_plain(shape.default) and self._random() < 0.3
            return shape.default if takes_default else self.new(shape.declared, depth)
        if isinstance(shape, Union):
            return self.new(shape.options[0] if depth >= _DEEPEST else chance.choice(shape.options), depth)
        if isinstance(shape, OneOf):
            return chance.choice(shape.options)
        if isinstance(shape, Scalar):
            return (
                self._random() < 0.5
                if shape.sort is BOOL
                else self.integer()
                if shape.sort is INT
                else self._float()
            )
        if isinstance(shape, TextShape):
            return self._changed_text(shape.classes[0]()) if self._random() < 0.9 else shape.classes[0]()
        return self._new_compound(shape, depth + 1)

    def _new_compound(self, shape: Shape, depth: int) -> Any:
        count = range(0 if depth > _DEEPEST else self._chance.choice((0, 1, 1, 2, 3)))
        if isinstance(shape, SequenceShape):
            return shape.classes[0](self.new(shape.item, depth) for _ in count)
        if isinstance(shape, TableShape) and shape.cls.__module__ in ("builtins", "collections"):
            pairs = [
                (self.new(shape.keys, depth), shape.values and self.new(shape.values, depth)) for _ in count
            ]
            return host_table(shape.cls, pairs, shape.factory)
        if isinstance(shape, FixedTuple):
            return tuple.__new__(shape.classes[0], [self.new(item, depth) for item in shape.items])
        if isinstance(shape, OneShot):
            return Instance(iter, (self.new(shape.items, depth),))
        if isinstance(shape, Answering):
            return Stub([self.new(shape.result, depth)])
        if isinstance(shape, Composite):
            return self._new_object(shape, depth)
        for cls, newer in NEWER_SHAPES.items():
            if shape is newer and cls in self._scalars.makers:
                self._scalars.is_bold = self._random() < self.boldness
                return self._scalars.makers[cls]()
        # Any other shape can make an example from whatever values its unknowns have.
        view = View(EMPTY_MEMORY, _RandomModel(self).evaluate)
        value = view.input(shape, Place("x"))
        if view.lossy:
            raise CannotMake
        return value

    def _new_object(self, shape: Composite, depth: int) -> Any:
        members = [
            member
            for member in shape.members
            if member.default is MISSING or member.by_position or type(shape) is Bare or self._random() < 0.5
        ]
        given = {member.name: self.new(member.shape, depth) for member in members}
        if type(shape) is Keyed:
            return given
        if type(shape) is Bare:
            return Instance(shape.cls, fields=given)
        if type(shape) is not Constructed:
            raise CannotMake
        return Instance(shape.cls, tuple(given.pop(one.name) for one in members if one.by_position), given)

    def value_of(self, unknown: Symbol) -> Value:
        """A value for one of a shape's unknowns."""
        if unknown.sort is FLOAT:
            return self._float()
        if unknown.sort is not INT:
            return self._random() < 0.5 if unknown.sort is BOOL else unknown.default
        if unknown.role is Role.SIZE:
            return self._chance.randrange(4)
        if unknown.lo is not None and unknown.hi is not None and self._random() < 0.3:
            return self._chance.choice((unknown.lo, unknown.hi, self._chance.randint(unknown.lo, unknown.hi)))
        return clamp(unknown.default + self.integer(), unknown.lo, unknown.hi)


class _RandomModel(Model):
    __slots__ = ("_changer",)

    def __init__(self, changer: Changer) -> None:
        super().__init__()
        self._changer = changer

    def lookup(self, unknown: Symbol, key: Key) -> Value:
        return self._changer.value_of(unknown)
