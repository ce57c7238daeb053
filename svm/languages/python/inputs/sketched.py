"""Turns sketches into shapes. A sketch may come from a state file, so nothing in it is run."""

from __future__ import annotations

import collections.abc
import enum
import functools
import os
import typing
from types import GenericAlias, SimpleNamespace
from typing import Any, Protocol, cast

from svm.errors import InputError
from svm.languages.python.host.isolation import OutOfTime
from svm.languages.python.inputs.annotations import Annotations
from svm.languages.python.inputs.basic import NONE, OneOf, Union, Unknown
from svm.languages.python.inputs.graphs import global_value
from svm.languages.python.inputs.loose import Loose
from svm.languages.python.inputs.objects import Bare, Composite, Keyed, Member
from svm.languages.python.learning.sketches import Sketch
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value

_CONTAINERS = {cls.__name__: cls for cls in (list, tuple, set, frozenset, dict)}
_NAMES_SHOWN = 4


class Duck(Composite):
    """An object that has some attributes, and is of no particular class."""

    def create(self, svm: SVM, place: Place) -> Value:
        return svm.create_object(SimpleNamespace, self.values(place))

    def example(self, view: View, place: Place) -> Any:
        return Instance(SimpleNamespace, kwargs=self.examples(view, place))


class Template(Bare):
    """An object with the fields that a real one had, each with any value of its type."""


class Builder(Protocol):
    def can_build(self, cls: type) -> bool:
        """Whether inputs of the class can be made with no template."""


class Sketched:
    def __init__(self, annotations: Annotations, builder: Builder, text: Shape | None = None) -> None:
        """`text` replaces the shape of `str`."""
        self._annotations, self._builder, self._text = annotations, builder, text

    def shape(self, sketch: Sketch) -> Shape:
        """A sketch that is damaged, or names what the program no longer has, raises `InputError`."""
        try:
            return self._shape(sketch)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"a type is damaged: {error!r}") from None

    def _shape(self, sketch: Any) -> Shape:
        return self._annotations.once(("sketch", self._text, repr(sketch)), lambda: self._made(sketch))

    def _made(self, sketch: Any) -> Shape:
        shape = functools.partial(self._annotations.shape, scope={})
        match sketch:
            case "str" if self._text is not None:
                return self._text
            case str():
                return shape(sketch)
            case {"annotation": str(text), "module": module}:
                return self._annotations.shape(text, self._scope(module, sketch.get("stub")))
            case {"any_of": options}:
                return self._any_of([self._shape(option) for option in options])
            case {"of": "tuple", "items": [item]}:
                return shape(GenericAlias(tuple, (self._shape(item), ...)))
            case {"of": name, "items": items}:
                return shape(GenericAlias(_CONTAINERS[name], tuple(map(self._shape, items))))
            case {"tuple": items}:
                return shape(GenericAlias(tuple, tuple(map(self._shape, items))))
            case {"returns": result}:
                return shape(GenericAlias(cast(type, collections.abc.Callable), (self._shape(result),)))
            case {"keys": keys, "optional": optional}:
                return self._with_members(Keyed, dict, keys, "dict with the keys", optional)
            case {"attributes": attributes}:
                return self._with_members(Duck, SimpleNamespace, attributes, "object with")
            case {"opaque": str(name)}:
                return Unknown(name, f"a recorded {name} could not be kept")
        return self._named(sketch)

    def _named(self, sketch: dict[str, Any]) -> Shape:
        """The shape of a class or of a constant."""
        annotations, (module, name) = self._annotations, sketch.get("class") or sketch["constant"]
        try:
            annotations.loaded.world.import_module(module)
        except (Exception, OutOfTime, SystemExit) as error:
            raise InputError(f"a type is from {module}, which cannot be imported: {error}") from None
        value = global_value(annotations.loaded, module, name)
        if "constant" in sketch:
            return (
                annotations.shape(type(value), {})
                if isinstance(value, enum.Enum)
                else OneOf(name or module, [value])
            )
        if not isinstance(value, type):
            raise InputError(f"{module}.{name} is no longer a class")
        if "like" in sketch:
            return annotations.shape(GenericAlias(value, self._shape(sketch["like"]).parts()[:2]), {})
        if "fields" not in sketch or ("template" not in sketch and self._builder.can_build(value)):
            return annotations.shape(value, {})
        template = self._with_members(Template, value, sketch["fields"], "")
        template.name = value.__qualname__
        annotations.notes[
            f"a {name} has the fields that a recorded one had, with any values of their types"
        ] = None
        return template

    def _any_of(self, options: list[Shape]) -> Shape:
        union = self._annotations.union(options)
        kinds = [option for option in dict.fromkeys(options) if option is not NONE]
        if len(kinds) < 2 or not isinstance(union, Union):
            return union
        return Loose(union.options, union.name)

    def _with_members(
        self,
        kind: type[Composite],
        cls: type,
        sketches: dict[str, Any],
        title: str,
        optional: typing.Container[str] = (),
    ) -> Shape:
        members = [
            Member(name, self._shape(sketch), None if name in optional else MISSING)
            for name, sketch in sketches.items()
        ]
        shape = kind(cls, lambda: members)
        names = [*sketches][:_NAMES_SHOWN] + ["..."] * (len(sketches) > _NAMES_SHOWN)
        shape.name = f"{title} {', '.join(names)}" if names else f"empty {cls.__name__}"
        return shape

    def _scope(self, module_name: str, is_stub: bool | None) -> dict[str, Any]:
        names: dict[str, Any] = vars(global_value(self._annotations.loaded, module_name, ""))
        if not is_stub:
            return names
        return names | {"__file__": os.path.splitext(names["__file__"])[0] + ".pyi"}
