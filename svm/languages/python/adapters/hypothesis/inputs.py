"""The shapes of the inputs that strategies give, and how a witness says what was drawn."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from svm.languages.python.adapters.hypothesis.controls import REJECTED
from svm.languages.python.adapters.hypothesis.drawing import BUILT, NEXT_NAME, draw, plain_shape
from svm.languages.python.adapters.hypothesis.reading import plan_of, samples_of
from svm.languages.python.host.graph import Named
from svm.languages.python.inputs.objects import only_stores_arguments, routine_of
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.runtime.registry import interpreted, lazy_primitive
from svm.languages.python.values.base import force
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Lazy, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import Memory, SlotFamily
from svm.machine.signals import Detour
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_DRAWN: SlotFamily[Place, tuple[tuple[Value, Memory], ...]] = SlotFamily("drawn values", (), is_memo=True)
"""By parameter: each value, and the memory just after it was drawn, since the test may change it."""
_LONGEST_NAME = 60


def shape_for(types: Types, strategy: Any) -> Shape:
    plan = plan_of(types.loaded.world, strategy)
    if plan is not None and plan.name == "data":
        return _Data()
    types.notes[
        "the inputs are any values of the test's strategies, and a dict's keys are in the order given"
    ] = None
    shape = plain_shape(types, strategy)
    # Two arguments of one mutable shape could be the same object, which Hypothesis never makes them.
    return _Drawn(types, strategy) if shape is None or shape.mutable else shape


class _Drawn(Shape):
    is_drawn = True

    def __init__(self, types: Types, strategy: Any) -> None:
        self._types, self._world, self._strategy = types, types.loaded.world, strategy
        with self._world.active():
            text = repr(strategy)
        self.name = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"

    def create(self, svm: SVM, place: Place) -> Value:
        raise Detour(
            routine_of(svm, _draw_input).function,
            (Lazy(self, place), self._strategy, svm.checkpoint.allocated),
        )

    def example(self, view: View, place: Place) -> Any:
        drawn = _as_drawn(view, place)
        view.lossy |= not drawn
        return drawn[0] if drawn else Instance(object)

    @functools.cached_property
    def _samples(self) -> list[Any]:
        """The audit asks for these before any proof, so Hypothesis gets to refuse the real strategy."""
        values, error = samples_of(self._world, self._strategy)
        if error is not None:
            self._types.left_out[f"Hypothesis raises {error} as it draws from {self.name}"] = None
        return values

    def samples(self) -> list[Any]:
        return self._samples


class _Data(Shape):
    """What `data()` gives. A real run gets the path's draws in turn, and is rejected if it wants more."""

    name, is_drawn = "data()", True

    def create(self, svm: SVM, place: Place) -> Value:
        return svm.create_object(_DataObject, {"_parameter": place.name})

    def example(self, view: View, place: Place) -> Any:
        drawn = [*_as_drawn(view, place), Named("hypothesis.errors", "UnsatisfiedAssumption")]
        return Instance(Named("unittest.mock", "Mock"), kwargs={"draw.side_effect": drawn})


@interpreted
class _DataObject:
    _parameter: str

    def draw(self, strategy: Any, label: object = None) -> Any:
        value = draw(strategy)
        _note_drawn(self._parameter, value)
        return value


@interpreted
def _draw_input(lazy: Lazy, strategy: Any, start: int) -> None:
    _name_next_draw(lazy)
    try:
        value = draw(strategy)
    except Exception as error:
        _give_up(type(error).__name__)
    _remember(lazy, value, start)


@lazy_primitive
def _name_next_draw(svm: SVM, lazy: Lazy) -> None:
    svm.set(NEXT_NAME, lazy.place.name)


@lazy_primitive
def _give_up(svm: SVM, kind: str) -> None:
    if kind == "UnsatisfiedAssumption":
        svm.drop(REJECTED)
    svm.cut(f"drawing from a strategy may raise {kind}", "input")


def _keep_drawn(svm: SVM, parameter: str, value: Value) -> None:
    drawn = _DRAWN[Place(parameter)]
    svm.set(drawn, (*svm.get(drawn), (value, svm.memory)))


_note_drawn = lazy_primitive(_keep_drawn)


@lazy_primitive
def _remember(svm: SVM, lazy: Lazy, value: Value, start: int) -> None:
    value = force(svm, value)
    svm.set(NEXT_NAME, None)
    _keep_drawn(svm, lazy.place.name, value)
    lazy.remember(svm, value, start)


def _as_drawn(view: View, place: Place) -> list[Any]:
    found = []
    for value, memory in view.memory.get(_DRAWN[place]):
        earlier = _CallsView(memory, view.evaluate)
        found.append(earlier.concrete(value))
        view.lossy |= earlier.lossy
    return found


class _CallsView(View):
    """Gives an object as the call that makes it, where that is known, so that it fits in an `@example`."""

    def __init__(self, memory: Memory, evaluate: Callable[[Value], Any]) -> None:
        super().__init__(memory, evaluate)
        self._calls: dict[Ref, Instance] = {}

    def _object(self, reference: Ref) -> Any:
        if reference not in self._calls and (call := self._call_of(reference)) is not None:
            self._calls[reference] = made = Instance(reference.type)
            made.args = self.concrete(call[0])
            made.kwargs = {name: self.concrete(value) for name, value in call[1]}
        return self._calls.get(reference) or super()._object(reference)

    def _call_of(self, reference: Ref) -> tuple[tuple[Value, ...], tuple[Value, ...]] | None:
        cls, built = reference.type, self.memory.get(BUILT[reference])
        if only_stores_arguments(cls):
            fields = self.fields(reference)
            if {name for name, _ in fields} == {each.name for each in dataclasses.fields(cls)}:
                return (), tuple(fields)
        return built[2:] if built is not None and built[0] is self.memory.load(reference) else None
