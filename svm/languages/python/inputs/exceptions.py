"""Shapes of exceptions, whose `args` are whatever was passed by position."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

from svm.languages.python.inputs.basic import ShortTuple
from svm.languages.python.inputs.objects import Constructed
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.term import INT, Role, Term, Value


class _Untried(Shape):
    """An attribute such as `errno` or `filename`, which could be anything."""

    name = "Any"

    def identical(self, place: Place, other: Value) -> Value:
        return None

    def create(self, svm: SVM, place: Place) -> None:
        svm.mark(f"{place.name} was tried only as None")

    def example(self, view: View, place: Place) -> None:
        return None


_UNTRIED = _Untried()


class PlainException(Constructed):
    """An exception with a built-in constructor. Its arguments are chosen only when they are read."""

    def __init__(self, cls: type, anything: Callable[[], Shape], specimen: Callable[[Shape], Any]) -> None:
        super().__init__(cls, list, specimen)
        self._anything = anything

    @cached_property
    def _args(self) -> Shape:
        # The second argument of a SyntaxError has to be a location.
        return ShortTuple((), self._anything(), (), most=1 if issubclass(self.cls, SyntaxError) else 3)

    def create(self, svm: SVM, place: Place) -> Value:
        fields = {
            name: _UNTRIED.value(place.field(name))
            for base in self.cls.__mro__
            if base.__module__ == "builtins" and base is not BaseException
            for name, attribute in vars(base).items()
            if inspect.ismemberdescriptor(attribute)
        }
        return svm.create_object(self.cls, {"args": self._args.value(place.field("args")), **fields})

    def example(self, view: View, place: Place) -> Any:
        return Instance(self.cls, view.input(self._args, place.field("args")))

    def entries(self, place: Place, host: Any) -> Entries:
        return self._args.entries(place.field("args"), getattr(host, "args", ()))


class OwnException(Constructed):
    """An exception with a constructor in Python. Any number of its first arguments may go by position."""

    def _moved(self, place: Place) -> Term:
        """How many arguments go by position though they could go by name."""
        return place.within("positional($)").atom(INT, 0, len(self._movable), role=Role.SHAPE)

    @cached_property
    def _movable(self) -> list[str]:
        return [member.name for member in self.members if member.takes_either]

    def count_by_position(self, holds: Callable[[Value], bool], place: Place) -> int:
        most = len(self._movable)
        moved = next((count for count in range(most) if holds(integers.eq(self._moved(place), count))), most)
        return super().count_by_position(holds, place) + moved

    def entries(self, place: Place, host: Any) -> Entries:
        yield from super().entries(place, host)
        if self._movable:
            moved = len(getattr(host, "args", ())) - sum(member.by_position for member in self.members)
            yield self._moved(place), max(0, min(moved, len(self._movable)))
