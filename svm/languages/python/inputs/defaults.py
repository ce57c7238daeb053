"""Inputs that may also be their default, where the annotation does not admit it, as in `x: float = 0`."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any

from svm.languages.python.inputs.basic import Unknown
from svm.languages.python.values.base import SCALARS, force, is_plain
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.logic import ite
from svm.terms.term import BOOL, Role, Term, Value


class Defaulted(Shape):
    """A value of the declared shape, or the default itself."""

    def __init__(self, declared: Shape, default: Any) -> None:
        self.declared, self.default = declared, default
        self.name = declared.name
        self.classes = tuple(dict.fromkeys((*declared.classes, type(default))))

    def _is_default(self, place: Place) -> Term:
        return place.within("($ is its default)").atom(BOOL, role=Role.SHAPE)

    def parts(self) -> tuple[Shape, ...]:
        return (self.declared,)

    def fits(self, depth: int) -> bool:
        return self.declared.fits(depth)

    def create(self, svm: SVM, place: Place) -> Value:
        is_default = svm.decide(self._is_default(place), "input")
        return force(svm, self.default if is_default else self.declared.value(place))

    def example(self, view: View, place: Place) -> Any:
        return self.default if view.evaluate(self._is_default(place)) else view.input(self.declared, place)

    def current(self, view: View, place: Place) -> Any:
        is_default = view.evaluate(self._is_default(place))
        return view.concrete(self.default if is_default else self.declared.value(place))

    def settled(self, known: Callable[[Value], Value], place: Place) -> tuple[Value, ...]:
        is_default = known(self._is_default(place))
        if type(is_default) is not bool:
            return ()
        return (self.default if is_default else self.declared.value(place),)

    def entries(self, place: Place, host: Any) -> Entries:
        if host is self.default or (is_plain(host) and repr(host) == repr(self.default)):
            yield self._is_default(place), True
        else:
            yield from self.declared.entries(place, host)

    def identical(self, place: Place, other: Value) -> Value:
        same = self.declared.identical(place, None) if other is None else None
        return None if same is None else ite(self._is_default(place), self.default is None, same)


def or_default(shape: Shape, default: Any, may_be_shared: bool = False) -> Shape:
    """The shape, with the default as one more value unless it is one already.

    If it `may_be_shared`, a default that can change is more than its value, since a global may hold it too.
    """
    if default is inspect.Parameter.empty or default is ... or isinstance(shape, Unknown):
        return shape
    options = getattr(shape, "given", (shape,))
    is_in_doubt = any(each.admits_by_class and each.admits(default) for each in options)
    is_in_doubt |= may_be_shared and type(default) in (list, dict, set)
    return shape if shape.admits(default) and not is_in_doubt else Defaulted(shape, default)


def declared_shape(shape: Shape) -> Shape:
    return shape.declared if isinstance(shape, Defaulted) else shape


def is_omitted(shape: Shape, host: Any) -> bool:
    """Whether a witness has to leave the value out, since no text builds that very object."""
    return isinstance(shape, Defaulted) and host is shape.default and not is_plain(host)


def default_of_field(field: dataclasses.Field[Any]) -> Any:
    """A dataclass field's default. A factory counts only if it is an immutable built-in class."""
    factory: Any = field.default_factory
    if any(factory is cls for cls in (*SCALARS, tuple, frozenset)):
        return factory()
    return inspect.Parameter.empty if field.default is dataclasses.MISSING else field.default
