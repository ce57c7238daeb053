"""Shapes of class instances, typed dicts, iterators and callables."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

from svm.languages.python.host.graph import Stub
from svm.languages.python.inputs.defaults import declared_shape, is_omitted
from svm.languages.python.runtime.calls import Pending, call, perform
from svm.languages.python.runtime.iteration import walked
from svm.languages.python.runtime.protocols import same_item
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, lazy_primitive
from svm.languages.python.runtime.routines import Closure, Routine
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, SCALARS, force, is_plain, type_of
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Entries, Lazy, Pairs, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import SlotFamily
from svm.machine.signals import Detour
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import BOOL, Role, Value

MISFIT = "an input's constructor raised an error about types"
CALLS: SlotFamily[Place, tuple[tuple[tuple[Value, ...], int], ...]] = SlotFamily("calls", (), is_memo=True)
"""By a callable input: the arguments of each call, and the number of the answer that it got."""


class Member(NamedTuple):
    """A constructor's parameter, or a field."""

    name: str
    shape: Shape
    default: Any = MISSING
    by_position: bool = False
    takes_either: bool = False
    """Whether it goes by name, but could go by position."""


def routine_of(svm: SVM, function: Any) -> Routine:
    routine = python_of(svm).routines.of(function)
    assert routine is not None
    return routine


class Composite(Shape):
    """A shape made of named members. They are looked up late, since one may lead back to the class."""

    mutable = True
    admits_by_class = True

    def __init__(self, cls: type, members: Callable[[], list[Member]]) -> None:
        self.cls, self.classes, self.name, self._members = cls, (cls,), cls.__qualname__, members
        self._fitting: dict[int, bool] = {}

    @cached_property
    def members(self) -> list[Member]:
        return self._members()

    def fits(self, depth: int) -> bool:
        if depth not in self._fitting:
            self._fitting[depth] = depth > 0 and all(member.shape.fits(depth - 1) for member in self.members)
        return self._fitting[depth]

    def parts(self) -> tuple[Shape, ...]:
        return tuple(member.shape for member in self.members)

    def matches(self, other: Composite, assumed: Pairs) -> bool:
        return self.cls is other.cls and super().matches(other, assumed)

    def _declared(self) -> dict[str, Shape]:
        return {member.name: declared_shape(member.shape) for member in self.members}

    def clashes_with(self, other: Shape) -> bool:
        theirs = other._declared() if isinstance(other, Composite) else {}
        return any(theirs.get(name, shape) is not shape for name, shape in self._declared().items())

    def values(self, place: Place) -> dict[str, Value]:
        return {member.name: member.shape.value(place.field(member.name)) for member in self.members}

    def examples(self, view: View, place: Place) -> dict[str, Any]:
        return {member.name: view.input(member.shape, place.field(member.name)) for member in self.members}

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, Instance):
            names = [member.name for member in self.members]
            given = {**dict(zip(names, host.args, strict=False)), **host.kwargs, **(host.fields or {})}
        else:
            given = getattr(host, "__dict__", {})
        for name, shape, default, *_ in self.members:
            if given.get(name, default) is not MISSING:
                yield from shape.entries(place.field(name), given.get(name, default))


class Bare(Composite):
    """An object whose fields take any value of their types."""

    def create(self, svm: SVM, place: Place) -> Value:
        return svm.create_object(self.cls, self.values(place))

    def example(self, view: View, place: Place) -> Any:
        instance = Instance(self.cls, fields={})
        # A field may lead back to this very object.
        view.keep(self, place, instance)
        instance.fields = self.examples(view, place)
        for name, shape, *_ in self.members:
            if is_omitted(shape, instance.fields[name]) and hasattr(self.cls, name):
                del instance.fields[name]
        return instance


class Constructed(Composite):
    """An object as its constructor makes it. Where that raises, the path is dropped."""

    def __init__(
        self, cls: type, members: Callable[[], list[Member]], specimen: Callable[[Shape], Any]
    ) -> None:
        super().__init__(cls, members)
        self._specimen = specimen
        self.is_transparent = only_stores_arguments(cls)

    def count_by_position(self, holds: Callable[[Value], bool], place: Place) -> int:
        """How many arguments go by position. `holds` tells whether a condition does."""
        return sum(member.by_position for member in self.members)

    def left_out(self, holds: Callable[[Value], bool], place: Place) -> set[str]:
        """The keywords that are not passed at all."""
        return set()

    def _arguments(self, given: dict[str, Any], count: int) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return tuple(given.pop(member.name) for member in self.members[:count]), given

    def create(self, svm: SVM, place: Place) -> Value:
        if self.is_transparent and len(self.members) == len(dataclasses.fields(self.cls)):
            return svm.create_object(self.cls, self.values(place))
        count = self.count_by_position(lambda condition: svm.decide(condition, "input"), place)
        left_out = self.left_out(lambda condition: svm.decide(condition, "input"), place)
        given = {name: value for name, value in self.values(place).items() if name not in left_out}
        creation = Pending(self.cls, *self._arguments(given, count))
        later = tuple((name, shape.value(place.field(name))) for name, shape in self.later().items())
        raise Detour(
            routine_of(svm, _construct).function,
            (Lazy(self, place), creation, later, svm.checkpoint.allocated),
        )

    def later(self) -> dict[str, Shape]:
        """The fields that are set once the constructor has run."""
        return {}

    def current(self, view: View, place: Place) -> Any:
        if self.is_transparent:
            return Instance(
                self.cls, fields={name: view.concrete(part) for name, part in self.values(place).items()}
            )
        return view.input(self, place)

    def example(self, view: View, place: Place) -> Any:
        if (
            view.is_unused(self, place)
            and not self.is_transparent
            and (specimen := self._specimen(self)) is not None
        ):
            return specimen
        given, count = self.examples(view, place), self.count_by_position(view.evaluate, place)
        for name, shape, default, *_ in self.members[count:]:
            if is_omitted(shape, given[name]) or (is_plain(default) and repr(given[name]) == repr(default)):
                del given[name]
        for name in self.left_out(view.evaluate, place):
            given.pop(name, None)
        return Instance(self.cls, *self._arguments(given, count))


def only_stores_arguments(cls: Any) -> bool:
    """Whether the class is a dataclass whose constructor runs no code of the program's."""
    if "__dataclass_fields__" not in vars(cls) or hasattr(cls, "__post_init__") or hasattr(cls, "__del__"):
        return False
    setter = cls.__setattr__
    methods = [cls.__init__] if setter is object.__setattr__ else [cls.__init__, setter]
    if not all(
        type(method) is FunctionType and method.__code__.co_filename == "<string>" for method in methods
    ):
        return False
    fields = dataclasses.fields(cls)
    defaults = [inspect.getattr_static(cls, field.name, None) for field in fields]
    has_descriptor = any(
        hasattr(value, "__set__") and not inspect.ismemberdescriptor(value) for value in defaults
    )
    plain = cls.__new__ is object.__new__ and type(cls).__call__ is type.__call__
    return plain and not has_descriptor and all(field.init for field in fields)


@interpreted
def _construct(lazy: Lazy, creation: Pending, later: tuple[tuple[str, Any], ...], start: int) -> None:
    try:
        instance = perform(creation)
        for name, value in later:
            setattr(instance, name, value)
    except (TypeError, AttributeError):
        drop(MISFIT)
    except BaseException:
        drop("an input's constructor raised")
    _remember(lazy, instance, start)


def is_making_an_input(svm: SVM) -> bool:
    making = routine_of(svm, _construct).function
    return any(frame.function is making for frame in svm.frame().stack())


@lazy_primitive
def drop(svm: SVM, reason: str) -> None:
    svm.drop(reason)


@lazy_primitive
def _remember(svm: SVM, lazy: Lazy, instance: Value, start: int) -> None:
    lazy.remember(svm, force(svm, instance), start)


class Keyed(Composite):
    """A `TypedDict`. A member with a default is a key that may be absent."""

    def __init__(self, cls: type, members: Callable[[], list[Member]]) -> None:
        super().__init__(cls, members)
        self.classes = (dict,)

    def _keys(self, place: Place) -> list[tuple[Member, Place, Value]]:
        found = []
        for member in self.members:
            present = place.within(f"({member.name!r} in $)").atom(BOOL, role=Role.SHAPE)
            found.append((member, place.within(f"$[{member.name!r}]"), member.default is MISSING or present))
        return found

    def create(self, svm: SVM, place: Place) -> Value:
        kept = [
            (member, inner) for member, inner, present in self._keys(place) if svm.decide(present, "input")
        ]
        return force(svm, {member.name: member.shape.value(inner) for member, inner in kept})

    def example(self, view: View, place: Place) -> Any:
        kept = [(member, inner) for member, inner, present in self._keys(place) if view.evaluate(present)]
        return {member.name: view.input(member.shape, inner) for member, inner in kept}

    def entries(self, place: Place, host: Any) -> Entries:
        for member, inner, present in self._keys(place):
            if isinstance(host, dict) and member.name in host:
                if present is not True:
                    yield present, True
                yield from member.shape.entries(inner, host[member.name])


class OneShot(Shape):
    """An iterator over a list."""

    def __init__(self, items: Shape) -> None:
        self.items = items
        self.name = items.name.replace("list", "Iterator", 1)
        self.classes = (type(iter([])),)

    def parts(self) -> tuple[Shape, ...]:
        return (self.items,)

    def clashes_with(self, other: Shape) -> bool:
        return other is not self.items

    def create(self, svm: SVM, place: Place) -> ValueOrCall:
        return call(svm, walked, (self.items.value(place),))

    def example(self, view: View, place: Place) -> Any:
        return Instance(iter, (view.input(self.items, place),))


def _name_codes(svm: SVM) -> Seq:
    svm.mark("the name of a callable input was looked at, and only one name was tried")
    return text.codes(svm, "function")


def _name_example(view: Any) -> str:
    if isinstance(view, View):
        view.lossy = True
    return "function"


_SOME_NAME = text.deferred(str, _name_codes, _name_example, lambda show: repr("function"))
"""The name of a callable input. It may be copied or put in a message, but looking at it marks the path."""


class Answering(Shape):
    """A pure function that may return anything of its type: equal arguments get the same answer."""

    admits_by_class = True

    def __init__(self, result: Shape) -> None:
        self.result, self.name, self.classes = result, f"Callable[..., {result.name}]", (FunctionType,)

    def create(self, svm: SVM, place: Place) -> Value:
        labels = {"__name__": _SOME_NAME, "__qualname__": _SOME_NAME, "__module__": _SOME_NAME}
        return Closure(routine_of(svm, _stub), (), {"_input": Lazy(self, place)}, (), labels=labels)

    def parts(self) -> tuple[Shape, ...]:
        return (self.result,)

    def answer_at(self, place: Place, count: int) -> Place:
        return place.within(f"$()#{count + 1}")

    def example(self, view: View, place: Place) -> Any:
        made = view.resolve(Lazy(self, place))
        calls = CALLS[made.__kwdefaults__["_input"].place if type(made) is Closure else place]
        answers = [answer for _, answer in view.memory.get(calls)] or [0]
        return Stub([view.input(self.result, self.answer_at(place, answer)) for answer in answers])


@interpreted
def _stub(*args: Any, _input: Any, **kwargs: Any) -> Any:
    return _answer(_input, (args, kwargs))


@lazy_primitive
def _answer(svm: SVM, lazy: Lazy, given: Any) -> Value:
    assert isinstance(lazy.shape, Answering)
    arguments, calls = (*given[0], *given[1].items()), svm.get(CALLS[lazy.place])
    repeats = (answer for earlier, answer in calls if _same_arguments(svm, earlier, arguments))
    answer = next(repeats, len(calls))
    svm.set(CALLS[lazy.place], (*calls, (arguments, answer)))
    return lazy.shape.result.value(lazy.shape.answer_at(lazy.place, answer))


def _same_arguments(svm: SVM, ours: tuple[Value, ...], theirs: tuple[Value, ...]) -> bool:
    """Whether two calls have equal arguments. Mutable ones never count, since they may have changed."""
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(
        _never_changes(svm, one) and svm.decide(same_item(svm, one, other), "input") for one, other in pairs
    )


def _never_changes(svm: SVM, value: Value) -> bool:
    value = force(svm, value)
    if isinstance(value, tuple):
        return all(_never_changes(svm, item) for item in value)
    cls = type_of(value)
    is_value = cls in SCALARS or issubclass(cls, Enum) or cls.__module__ in ("datetime", "decimal")
    return is_value and type(value) is not Ref
