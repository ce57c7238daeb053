"""Reading values without running anything: as host values under a model, or as text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.values.base import ADOPTED, Sentinel, Symbolic, Viewable, fields_of
from svm.languages.python.values.instances import Instance, host_text, is_shown, is_stand_in_class
from svm.languages.python.values.item_text import abridged, tuple_text
from svm.languages.python.values.shapes import FIRST_NAMED, MADE, MADE_AT, Lazy, Place, Shape
from svm.languages.python.values.syntax import SYNTAX
from svm.machine.memory import Memory
from svm.terms.references import Ref
from svm.terms.term import Term, TooLargeError, Value

MAX_DEPTH = 150
MAX_ITEMS = 1_000_000
_DESCRIBED_DEPTH = 3
_DESCRIBED_ITEMS = 50
CYCLE = Sentinel("cycle")
STREAM = "<stream>"
"""The field of a stream's content and position, which is `None` at the end; empty once it is closed."""


class View:
    """One state's memory under one valuation of terms.

    A view only reads: it never forks, and changes neither the state nor the solver. It keeps the host values
    that it makes, so objects that are shared in the state stay shared in what it gives.
    """

    def __init__(
        self, memory: Memory, evaluate: Callable[[Value], Any], known: Callable[[Value], Value] | None = None
    ) -> None:
        """`known` gives an integer's value if the path fixes it."""
        self._known = known
        self.memory = memory
        self.evaluate = evaluate
        self.lossy = False
        """Set once `concrete` had to leave something out: a cycle, or an object with no host form."""
        self.is_tentative = False
        """Set once `concrete` has filled in parts of an input that the rest of the path may still choose."""
        self._objects: dict[Any, Any] = {}
        self._depth = 0

    def size(self, length: Value) -> int:
        """A length's value, refusing one too large to build."""
        size: int = self.evaluate(length)
        if size > MAX_ITEMS:
            raise TooLargeError(f"a value has more than {MAX_ITEMS} items")
        return size

    def input(self, shape: Shape, place: Place) -> Any:
        """An input's host value as it was at entry."""
        if shape.mutable and type(made := self.resolve(Lazy(shape, place))) is Ref:
            first = self.memory.get(FIRST_NAMED[made])  # Inputs that are one object go by one name.
            if first is not None and first.shape.is_same_type(shape):
                shape, place = first.shape, first.place
        key = (shape, place.name, *map(self.evaluate, place.indices))
        if key not in self._objects:
            self._objects[key] = shape.example(self, place)
        return self._objects[key]

    def is_unused(self, shape: Shape, place: Place) -> bool:
        return type(self.resolve(Lazy(shape, place))) is Lazy

    def keep(self, shape: Shape, place: Place, host: Any) -> None:
        """Note an input's host value before its parts are made, since one may be the input itself."""
        self._objects[(shape, place.name, *map(self.evaluate, place.indices))] = host

    def resolve(self, value: Value, under_model: bool = True) -> Value:
        """What `force` has already made of a value, else the value."""
        while type(value) is Lazy:
            made = self._made(value, under_model)
            if not made and self._known is not None:
                made = value.shape.settled(self._known, value.place)
            if not made:
                return value
            value = made[0]
        adopted = self.memory.get(ADOPTED[id(value)])
        return value if adopted is None else adopted[0]

    def _made(self, lazy: Lazy, under_model: bool) -> tuple[Value, ...]:
        name, indices = lazy.place
        made = self.memory.get(MADE[lazy.shape, lazy.place])
        if not made and indices and under_model:
            wanted = [*map(self.evaluate, indices)]
            for earlier in self.memory.get(MADE_AT[lazy.shape, name]):
                if [*map(self.evaluate, earlier)] == wanted:
                    return self.memory.get(MADE[lazy.shape, Place(name, earlier)])
        return made

    def concrete(self, value: Value) -> Any:
        """The host value as it is now. Objects of the program's classes become `Instance`s."""
        if type(value) is Term:
            return self.evaluate(value)
        value = self.resolve(value)
        if self._depth > MAX_DEPTH:
            self.lossy = True
            return CYCLE
        self._depth += 1
        try:
            return self._concrete(value)
        finally:
            self._depth -= 1

    def _concrete(self, value: Value) -> Any:
        kind = type(value)
        if kind is Term:
            return self.evaluate(value)
        if kind is Lazy:
            self.is_tentative = True
            return value.shape.current(self, value.place)
        if kind is Ref:
            return self._object(value)
        if issubclass(kind, Symbolic):
            return self._converted(value, value.type)
        if issubclass(kind, tuple):
            items = [self.concrete(item) for item in tuple.__iter__(value)]
            same = all(new is old for new, old in zip(items, tuple.__iter__(value), strict=True))
            return value if same else tuple.__new__(kind, items)
        if kind is slice:
            return slice(*map(self.concrete, (value.start, value.stop, value.step)))
        if kind is list:  # Such a host container is still as it was, though its items may have changed.
            return self._once(id(value), lambda: [self.concrete(item) for item in value])
        if kind is dict:
            return self._once(id(value), lambda: {key: self.concrete(item) for key, item in value.items()})
        return value

    def _once(self, key: Any, build: Callable[[], Any]) -> Any:
        if key not in self._objects:
            self._objects[key] = CYCLE
            self._objects[key] = build()
        self.lossy |= self._objects[key] is CYCLE
        return self._objects[key]

    def _converted(self, content: Viewable, cls: type) -> Any:
        try:
            return content.concrete(self, cls)
        except NotImplementedError:
            self.lossy = True
            return Sentinel(cls.__name__)

    def _object(self, reference: Ref) -> Any:
        content = self.memory.load(reference)
        if isinstance(content, Viewable):
            return self._once(reference, lambda: self._converted(content, reference.type))
        if reference not in self._objects:
            instance = self._objects[reference] = Instance(reference.type, fields={})
            instance.fields = {name: self.concrete(item) for name, item in self.fields(reference)}
            instance.held = {name: self.concrete(item) for name, item in self._stream_fields(reference)}
        return self._objects[reference]

    def fields(self, reference: Ref) -> list[tuple[str, Value]]:
        return [field for field in fields_of(self.memory, reference).items() if field[0][:1] != "<"]

    def _stream_fields(self, reference: Ref) -> list[tuple[str, Value]]:
        """A `StringIO` or a `BytesIO` has no attributes, but people want to see what it holds."""
        state = fields_of(self.memory, reference).get(STREAM)
        if not state:
            return [] if state is None else [("closed", True)]
        return [("value", state[0]), *([] if state[1] is None else [("position", state[1])])]

    def children(self, value: Value) -> list[tuple[str, Value]]:
        value = self.resolve(value, under_model=False)
        if type(value) is Ref:
            content = self.memory.load(value)
            items = content.children(self) if isinstance(content, Viewable) else []
            fields = [] if is_stand_in_class(value.type) else self.fields(value)
            return [*items, *self._stream_fields(value), *(each for each in fields if is_shown(each[0]))]
        if type(value) is Lazy:
            return []
        if isinstance(value, Symbolic):
            return value.children(self)
        if isinstance(value, tuple | list):
            names = getattr(value, "_fields", None) or [f"[{index}]" for index in range(len(value))]
            return list(zip(names, value, strict=False))
        return [(f"[{key!r}]", item) for key, item in value.items()] if type(value) is dict else []

    def describe(self, value: Value) -> str:
        """One line in terms of the inputs."""
        value = self.resolve(value, under_model=False)
        if type(value) is Term:
            return SYNTAX.text(value)
        if type(value) is Lazy:
            return value.place.text(self) if self._depth else f"{value.place.text(self)} (lazy)"
        if self._depth > _DESCRIBED_DEPTH and isinstance(value, Ref | tuple):
            return "…"
        self._depth += 1
        try:
            return self._describe(value)
        finally:
            self._depth -= 1

    def _describe(self, value: Value) -> str:
        if isinstance(value, Symbolic):
            return value.describe(self, value.type)
        if type(value) is Ref and isinstance(content := self.memory.load(value), Viewable):
            return content.describe(self, value.type)
        if type(value) is Ref or (isinstance(value, tuple) and hasattr(value, "_fields")):
            cls = value.type if type(value) is Ref else type(value)
            if is_stand_in_class(cls):
                return f"<{cls.__name__}>"
            parts = ", ".join(f"{name}={self.describe(item)}" for name, item in self.children(value))
            return f"{cls.__name__}({parts})"
        if type(value) is tuple:
            return tuple_text(abridged(value, self.describe, _DESCRIBED_ITEMS))
        return host_text(value)
