"""Inputs of symbolic length: lists, tuples, str, bytes and bytearrays."""

from __future__ import annotations

from typing import Any

from svm.languages.python.sequences.lists import LongTuple
from svm.languages.python.sequences.segments import Show, Source, Valuation, scalar_sort
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings.text import Spelled
from svm.languages.python.values.base import Deferred, type_of
from svm.languages.python.values.shapes import Entries, Place, Shape, shape_of
from svm.languages.python.values.unicode import MAX_CODE
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.printing import fill
from svm.terms.term import INT, Term, Value


class Items(Source):
    """The items of the input at a place."""

    is_input = True

    def __init__(self, shape: Shape, place: Place) -> None:
        self.shape = shape
        self.place = place
        self.size = place.length()
        self._first = self.term(0)
        self.sort = scalar_sort(self._first)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Items) and other.size is self.size and other.shape is self.shape

    def __hash__(self) -> int:
        return hash(self.size)

    def term(self, index: Value) -> Value:
        return self.shape.value(self.place.item(index))

    def peek(self, model: Valuation, index: int) -> Value:
        return self.term(index)

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return not isinstance(self._first, Deferred) and type_of(self._first) in classes

    def describe(self, show: Show) -> str:
        return fill(self.place.name, [show(index) for index in self.place.indices])

    def whole(self) -> Seq:
        return Seq.view(self, self.size)


class Code(Shape):
    def __init__(self, pattern: str, highest: int, lowest: int = 0) -> None:
        self.pattern = pattern
        self.lowest = lowest
        self.highest = highest

    def value(self, place: Place) -> Term:
        return place.within(self.pattern).atom(INT, self.lowest, self.highest, default=ord("a"))


class TextShape(Shape):
    def __init__(self, cls: type, code: Code | None = None) -> None:
        self.name, self.classes = cls.__name__, (cls,)
        self.code = code or (_CODE_POINT if cls is str else _BYTE)
        self.mutable = cls is bytearray

    def value(self, place: Place) -> Value:
        return (
            super().value(place)
            if self.mutable
            else Spelled(self.classes[0], Items(self.code, place).whole())
        )

    def create(self, svm: SVM, place: Place) -> Value:
        seq = Items(self.code, place).whole()
        return svm.allocate(bytearray, seq) if self.mutable else Spelled(self.classes[0], seq)

    def example(self, view: View, place: Place) -> Any:
        codes = [
            view.evaluate(self.code.value(place.item(index))) for index in range(view.size(place.length()))
        ]
        return "".join(map(chr, codes)) if self.code is not _BYTE else self.classes[0](codes)

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, self.classes):
            held: Any = host
            yield place.length(), len(held)
            for index, code in enumerate(map(ord, held) if isinstance(held, str) else held):
                yield self.code.value(place.item(index)), code


_CODE_POINT, _BYTE = Code("ord($)", MAX_CODE), Code("$", 255)
_TEXT_SHAPES: dict[type, Shape] = {cls: TextShape(cls) for cls in (str, bytes, bytearray)}


@shape_of(*_TEXT_SHAPES)
def _text_shape(cls: type, *arguments: Shape) -> Shape:
    return _TEXT_SHAPES[cls]


@shape_of(list, tuple)
class SequenceShape(Shape):
    def __init__(self, cls: type, item: Shape) -> None:
        self.item = item
        self.classes, self.mutable = (cls,), cls is list
        self.name = f"list[{item.name}]" if cls is list else f"tuple[{item.name}, ...]"

    def parts(self) -> tuple[Shape, ...]:
        return (self.item,)

    def admits(self, host: Any) -> bool:
        return super().admits(host) and all(map(self.item.admits, host))

    def create(self, svm: SVM, place: Place) -> Value:
        seq = Items(self.item, place).whole()
        return svm.allocate(list, seq) if self.mutable else LongTuple(seq)

    def example(self, view: View, place: Place) -> Any:
        count = view.size(place.length())
        return self.classes[0](view.input(self.item, place.item(index)) for index in range(count))

    def current(self, view: View, place: Place) -> Any:
        count = view.size(place.length())
        return self.classes[0](view.concrete(self.item.value(place.item(index))) for index in range(count))

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, list | tuple):
            yield place.length(), len(host)
            for index, item in enumerate(host):
                yield from self.item.entries(place.item(index), item)
