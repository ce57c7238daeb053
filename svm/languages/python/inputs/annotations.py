"""Turns annotations into shapes."""

from __future__ import annotations

import collections.abc as abc
import contextlib
import enum
import functools
import importlib
import numbers
import operator
import os
import types
import typing
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.importer import Loaded
from svm.languages.python.inputs import sequences  # noqa: F401 (it registers its shapes)
from svm.languages.python.inputs.basic import (
    NONE,
    Alias,
    FixedTuple,
    OneOf,
    Scalar,
    ShortTuple,
    Union,
    Unknown,
)
from svm.languages.python.inputs.loose import json_values
from svm.languages.python.inputs.narrowing import exactness, notes_on
from svm.languages.python.inputs.objects import Answering, OneShot
from svm.languages.python.inputs.reading import Reader
from svm.languages.python.runtime.registry import load_models
from svm.languages.python.values.shapes import FACTORIES, NEWER_SHAPES, Shape
from svm.options import FIRST_EDITION
from svm.terms.term import BOOL, FLOAT, INT

Scope = dict[str, Any]
Bindings = tuple[tuple[Any, Shape], ...]
"""The shapes that a generic class's type variables stand for."""

_SCALARS = {int: Scalar(INT), bool: Scalar(BOOL), float: Scalar(FLOAT)}
_STAND_INS: dict[Any, tuple[type, ...]] = {
    abc.Sequence: (list, tuple),
    abc.Collection: (list, tuple),
    abc.Reversible: (list, tuple),
    abc.Container: (list, tuple),
    abc.MutableSequence: (list,),
    abc.Sized: (list,),
    abc.Mapping: (dict,),
    abc.MutableMapping: (dict,),
    abc.Hashable: (int,),
    typing.SupportsInt: (int,),
    typing.SupportsIndex: (int,),
    numbers.Integral: (int,),
    typing.SupportsFloat: (int, float),
    numbers.Real: (int, float),
    numbers.Number: (int, float),
    abc.Set: (set, frozenset),
    abc.MutableSet: (set,),
    typing.LiteralString: (str,),
}
"""The concrete classes that are tried for an abstract type, in the order of the union's options."""
_WRAPPERS = (typing.Annotated, typing.Final, typing.ClassVar, typing.Required, typing.NotRequired)
_MAX_FLAGS = 8
UNSTATED_ITEMS = "items of no stated type are ints"
_ANY_CAVEAT = "an input of type Any was tried with a few types only"
_SAMPLES = {
    "fractions.Fraction": ("0", "1", "-1", "1/3", "5/2"),
    "builtins.complex": ("0", "1", "-1", "1j", "1+2j"),
    "pathlib.Path": (".", "a", "a.txt", "/a/b.tar.gz"),
    "pathlib.PurePath": (".", "a", "a.txt", "/a/b.tar.gz"),
    "uuid.UUID": ("0" * 32, "f" * 32),
}
"""The only values that the first edition has for these classes."""


class Annotations:
    """Gives the shape of each annotation. A subclass supplies the shapes of the program's own classes.

    State files name a union's option by its position, so the order of options, here and in `_STAND_INS`, must
    never change.
    """

    def __init__(self, loaded: Loaded, edition: int) -> None:
        self.loaded, self.edition = loaded, edition
        self.notes: dict[str, None] = {}
        """What was assumed where a type allows more than is modelled."""
        self._exact: set[type] = set()
        """The modelled classes that inputs have. No input is of a subclass of one."""
        self._shapes: dict[abc.Hashable, Shape] = {}
        self._open: dict[tuple[str, int, Bindings], Alias] = {}

    def class_shape(self, cls: type, arguments: tuple[Shape, ...]) -> Shape:
        raise NotImplementedError

    def assumptions(self) -> list[str]:
        return [*exactness(self._exact), *self.notes]

    def once(self, key: abc.Hashable, make: abc.Callable[[], Shape]) -> Shape:
        if key not in self._shapes:
            self._shapes[key] = make()
        return self._shapes[key]

    def shape(self, hint: Any, scope: Scope, bindings: Bindings = ()) -> Shape:
        """The shape of an annotation. `scope` holds the globals in which it was written."""
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if isinstance(hint, Shape):
            return hint
        if isinstance(hint, str):
            return self._named(hint, scope, bindings)
        if isinstance(hint, typing.ForwardRef):
            # Python 3.14 keeps the parts that it could evaluate under names of its own.
            evaluated = getattr(hint, "__extra_names__", None)
            return self._named(hint.__forward_arg__, {**scope, **evaluated} if evaluated else scope, bindings)
        if hint is None or hint is types.NoneType:
            return NONE
        if origin in _WRAPPERS:
            return self.shape(arguments[0], scope, bindings)
        if type(hint).__name__ in ("NewType", "InitVar", "TypeAliasType"):
            return self.shape(_aliased(hint), scope, bindings)
        if isinstance(hint, typing.TypeVar) or hint is typing.Self:
            return dict(bindings).get(hint) or self._variable(hint, scope)
        if origin is typing.Union or origin is types.UnionType:
            return self.union([self.shape(option, scope, bindings) for option in arguments])
        if origin is typing.Literal:
            # Members of two enums can print alike, and 1 equals True.
            key = tuple((id(type(option)), repr(option)) for option in arguments)
            return self.once(key, lambda: OneOf(f"Literal{list(arguments)}", arguments))
        if hint is Any or hint is object:
            return self._anything()
        return self._instances_of(hint, scope, bindings)

    def _instances_of(self, hint: Any, scope: Scope, bindings: Bindings) -> Shape:
        """The shape of an annotation that names a class, with or without type arguments."""
        cls, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        is_callable = cls in (abc.Callable, types.FunctionType, types.BuiltinFunctionType)
        self.notes |= dict.fromkeys(notes_on(abc.Callable if is_callable else cls))
        if is_unpacked(hint):
            return Unknown(repr(hint), f"inputs of type {hint!r} are not modelled")
        if cls is type:
            return self._class_objects(arguments, scope, bindings)
        if cls is os.PathLike:
            self.notes["PathLike is Path"] = None
            return self.shape(importlib.import_module("pathlib").Path, scope)
        if is_callable:
            return Answering(self.shape(arguments[-1], scope, bindings) if arguments else self._unstated())
        if cls is tuple and ... not in arguments and (arguments or repr(hint).endswith("[()]")):
            return self._listed_tuple(hint, scope, bindings)
        if not isinstance(cls, type) and cls is not typing.LiteralString:
            return Unknown(repr(hint), f"inputs of type {hint!r} are not modelled")
        shapes = tuple(self.shape(item, scope, bindings) for item in arguments if item is not ...)
        return self._cached(cls, shapes)

    def _class_objects(self, arguments: tuple[Any, ...], scope: Scope, bindings: Bindings) -> Shape:
        """The shape of `type[T]`, or of a bare `type`."""
        if not arguments or arguments[0] in (Any, object):
            return OneOf(
                "type", (int, str, list, object), "an input that is any class was tried with a few only"
            )
        instances = self.shape(arguments[0], scope, bindings)
        name = f"type[{instances.name}]"
        if not instances.classes:
            return Unknown(name, f"{name} is not modelled")
        return OneOf(name, instances.classes)

    def _listed_tuple(self, hint: Any, scope: Scope, bindings: Bindings) -> Shape:
        """The shape of a tuple whose items are listed. One of them may stand for any number."""
        self._exact.add(tuple)
        hints = _spliced(typing.get_args(hint))
        items = [self.shape(item, scope, bindings) for item in hints]
        starred = [at for at, item in enumerate(hints) if is_unpacked(item)]
        if not starred:
            return self._fixed_tuple(tuple(items))
        at, repeated = starred[0], _unpacked_items(hints[starred[0]])
        if len(starred) > 1 or ... not in repeated:
            return Unknown(repr(hint), f"inputs of type {hint!r} are not modelled")
        return ShortTuple(items[:at], self.shape(repeated[0], scope, bindings), items[at + 1 :])

    def _fixed_tuple(self, items: tuple[Shape, ...]) -> Shape:
        name = f"tuple[{', '.join(item.name for item in items) or '()'}]"
        return self.once(items, lambda: FixedTuple(tuple, name, lambda: items))

    def _cached(self, cls: Any, arguments: tuple[Shape, ...]) -> Shape:
        return self.once((cls, *arguments), lambda: self._of_class(cls, arguments))

    def _named(self, text: str, scope: Scope, bindings: Bindings) -> Shape:
        """The shape of an annotation that is given as text, which may refer to itself."""
        key = (text, id(scope), bindings)
        if key in self._open:
            return self._open[key]
        alias = self._open[key] = Alias(text)
        try:
            alias.target = self.shape(Reader(self.loaded, scope).type(text), scope, bindings)
        except InputError as error:
            alias.target = Unknown(text, f"the annotation {text} cannot be read: {error}")
        del self._open[key]
        return alias.target

    def union(self, options: list[Shape], name: str | None = None, later: abc.Sequence[Shape] = ()) -> Shape:
        """One flat union. The `later` options, and those of nested unions, come after all the others."""
        name = name or " | ".join(dict.fromkeys(option.name for option in options))
        flat: list[Shape] = []
        last = list(later)
        for option in options:
            if type(option) is Union and not option.caveat:
                flat += option.first
                last += option.later
            else:
                flat.append(option)
        flat = list(dict.fromkeys(flat))
        last = [option for option in dict.fromkeys(last) if option not in flat]
        if len(flat) == 1 and not last:
            return flat[0]
        return self.once(("union", *flat, "later", *last), lambda: Union(flat, name, later=last))

    def _variable(self, variable: Any, scope: Scope) -> Shape:
        """One type for every use of a type variable, since inputs that share a variable must agree."""
        options = getattr(variable, "__constraints__", ()) or [getattr(variable, "__bound__", None) or int]
        shape = self.shape(str if str in options else options[0], scope)
        shape = _SCALARS[int] if isinstance(shape, Unknown) else shape
        self.notes[f"{getattr(variable, '__name__', variable)} is {shape.name}"] = None
        return shape

    def _unstated(self) -> Shape:
        self.notes[UNSTATED_ITEMS] = None
        return self.shape(int, {})

    def _anything(self) -> Shape:
        def few_types() -> Shape:
            hints = (int, str, None, float, bool, list[int], dict[str, int])
            return Union([self.shape(hint, {}) for hint in hints], "Any", _ANY_CAVEAT)

        if self.edition == FIRST_EDITION:
            return self.once(Any, few_types)
        return self.once(Any, lambda: json_values("Any", self.shape(str, {}), _ANY_CAVEAT))

    def _of_class(self, cls: Any, arguments: tuple[Shape, ...]) -> Shape:
        self.notes |= dict.fromkeys(notes_on(cls))
        if cls in _STAND_INS:
            options = [self._cached(stand_in, arguments) for stand_in in _STAND_INS[cls]]
            name = getattr(cls, "__name__", cls)
            self.notes[f"{name} is {' or '.join(one.__name__ for one in _STAND_INS[cls])}"] = None
            return self.union(options)
        if cls in _SCALARS:
            self._exact.add(cls)
            return _SCALARS[cls]
        if cls in (abc.Iterable, abc.Iterator):
            self.notes["an iterable is a list or an iterator over one, never a generator"] = None
            items = self._cached(list, arguments[:1])
            return self.union([items, OneShot(items)]) if cls is abc.Iterable else OneShot(items)
        if issubclass(cls, enum.Enum) and cls.__members__:
            return OneOf(cls.__qualname__, *_members(cls))
        load_models(cls.__module__)
        if cls in NEWER_SHAPES and self.edition > FIRST_EDITION:
            self._exact.update(NEWER_SHAPES[cls].classes)
            self.notes |= dict.fromkeys(NEWER_SHAPES[cls].assumed)
            return NEWER_SHAPES[cls]
        if cls in FACTORIES:
            self._exact.add(cls)
            if not arguments and hasattr(cls, "__class_getitem__"):
                is_mapping = issubclass(cls, dict) and cls.__name__ != "Counter"
                arguments = (self._unstated(),)
                if is_mapping:
                    self.notes["keys of no stated type are strs"] = None
                    arguments = (self.shape(str, {}), *arguments)
            return FACTORIES[cls](cls, *arguments)
        samples = _SAMPLES.get(f"{cls.__module__.partition('.')[0]}.{cls.__name__}")
        if samples and self.edition == FIRST_EDITION:
            caveat = f"an input of type {cls.__name__} was tried with a few values only"
            return OneOf(cls.__name__, [cls(sample) for sample in samples], caveat)
        if cls.__module__ in ("typing", "collections.abc"):
            return Unknown(cls.__name__, f"inputs of type {cls.__name__} are not modelled")
        return self.class_shape(cls, arguments)


def _aliased(hint: Any) -> Any:
    """The type that a `NewType`, a `type` statement or an `InitVar` stands for."""
    return getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None) or hint.type


def is_unpacked(hint: Any) -> bool:
    return typing.get_origin(hint) is typing.Unpack or getattr(hint, "__unpacked__", False) is True


def _unpacked_items(hint: Any) -> tuple[Any, ...]:
    """The arguments of `*tuple[...]` or of `Unpack[tuple[...]]`."""
    return typing.get_args(typing.get_args(hint)[0] if typing.get_origin(hint) is typing.Unpack else hint)


def _spliced(hints: tuple[Any, ...]) -> list[Any]:
    """A tuple's items, with each unpacked tuple of fixed length written out."""
    found = []
    for hint in hints:
        items = _unpacked_items(hint) if is_unpacked(hint) else ()
        found += _spliced(items) if items and ... not in items else [hint]
    return found


def _members(cls: Any) -> tuple[list[Any], str | None]:
    """The values of an enum, with a caveat if some combinations of flags are left out."""
    members = list(cls)
    if not issubclass(cls, enum.Flag):
        return members, None
    flags = [cls(0)]
    for member in members[:_MAX_FLAGS]:
        flags += [flag | member for flag in flags]
    flags += members[_MAX_FLAGS:] + list(cls.__members__.values())
    # A member of several bits is not listed, and its bits need no names of their own.
    mask = functools.reduce(operator.or_, (flag.value for flag in flags if flag.value > 0), 0)
    if mask.bit_count() > _MAX_FLAGS:
        return list(dict.fromkeys(flags)), f"not every combination of {cls.__name__} was tried"
    values = [0]
    for bit in range(mask.bit_length()):
        values += [value | 1 << bit for value in values if mask >> bit & 1]
    for value in values:
        with contextlib.suppress(ValueError):
            flags.append(cls(value))
    return list(dict.fromkeys(flags)), None
