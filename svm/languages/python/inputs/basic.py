"""Shapes of numbers, constants, unions and tuples of fixed length."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from functools import cached_property
from types import WrapperDescriptorType
from typing import Any, NoReturn

from svm.languages.python.values.base import TERM_TYPES, force
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Entries, Lazy, Pairs, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Sort, Value

_MAX_NESTING = 6


class Scalar(Shape):
    def __init__(self, sort: Sort) -> None:
        self.sort, self.classes, self.name = sort, (TERM_TYPES[sort],), sort.value

    def value(self, place: Place) -> Value:
        return place.atom(self.sort)

    def create(self, svm: SVM, place: Place) -> Value:
        return self.value(place)

    def example(self, view: View, place: Place) -> Any:
        return view.evaluate(self.value(place))

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, (*self.classes, int)):
            yield self.value(place), self.classes[0](host)


class Between(Scalar):
    """An int within bounds. `usual` is its value where nothing constrains it."""

    def __init__(self, lowest: int | None, highest: int | None, usual: int | None = None) -> None:
        super().__init__(INT)
        self.lowest, self.highest, self.usual = lowest, highest, usual

    def value(self, place: Place) -> Value:
        return place.atom(INT, self.lowest, self.highest, default=self.usual)

    def admits(self, host: Any) -> bool:
        return super().admits(host) and host in RangeSet.between(self.lowest, self.highest)

    def matches(self, other: Between, assumed: Pairs) -> bool:
        return (self.lowest, self.highest) == (other.lowest, other.highest)


def _pick(svm: SVM, tag: Value, count: int) -> int:
    return next((at for at in range(count - 1) if svm.decide(integers.eq(tag, at), "input")), count - 1)


def _is_singleton(value: Any) -> bool:
    return value is None or type(value) is bool or isinstance(value, enum.Enum | type)


def _constant_text(value: Any) -> str:
    if isinstance(value, enum.Enum) and value._name_ in type(value).__members__:
        return f"{type(value).__qualname__}.{value._name_}"
    return value.__qualname__ if isinstance(value, type) else repr(value)


class OneOf(Shape):
    """Constants: an enum's members, a `Literal`, `None`. With `caveat` they only sample their type."""

    def __init__(self, name: str, options: Sequence[Any], caveat: str | None = None) -> None:
        self.name, self.options, self.caveat = name, tuple(options), caveat
        self.classes = tuple(dict.fromkeys(map(type, options)))
        self._labels = [f"$ {'is' if _is_singleton(one) else '=='} {_constant_text(one)}" for one in options]
        self._compares_plainly = caveat is None and all(map(_has_plain_equality, self.classes))
        self._compares_plainly = self._compares_plainly and all(each == each for each in self.options)

    def admits(self, host: Any) -> bool:
        return super().admits(host) and (self.caveat is not None or host in self.options)

    def matches(self, other: OneOf, assumed: Pairs) -> bool:
        return all(map(other.admits, self.options)) and all(map(self.admits, other.options))

    def tag(self, place: Place) -> Value:
        return place.choice("which", self._labels) if len(self.options) > 1 else 0

    def value(self, place: Place) -> Value:
        return self.options[0] if len(self.options) == 1 and not self.caveat else Lazy(self, place)

    def create(self, svm: SVM, place: Place) -> Value:
        if self.caveat:
            svm.mark(self.caveat)
        return self.options[_pick(svm, self.tag(place), len(self.options))]

    def example(self, view: View, place: Place) -> Any:
        return self.options[view.evaluate(self.tag(place))]

    def entries(self, place: Place, host: Any) -> Entries:
        if len(self.options) > 1 and host in self.options:
            yield self.tag(place), self.options.index(host)

    def settled(self, known: Callable[[Value], Value], place: Place) -> tuple[Value, ...]:
        position = known(self.tag(place))
        return (self.options[position],) if type(position) is int else ()

    def _where(self, place: Place, holds: Callable[[Any], bool]) -> Value:
        tag = self.tag(place)
        return or_(*[integers.eq(tag, at) for at, option in enumerate(self.options) if holds(option)])

    def _same_tag(self, place: Place, other: Value) -> Value:
        if type(other) is Lazy and other.shape is self and len(self.classes) == 1:
            return integers.eq(self.tag(place), self.tag(other.place))
        return None

    def identical(self, place: Place, other: Value) -> Value:
        if self.caveat:  # The values that were left out are not `None`, but may be any other.
            return False if other is None and type(None) not in self.classes else None
        if other is None or _is_singleton(other):
            return self._where(place, lambda option: option is other)
        return self._same_tag(place, other) if all(map(_is_singleton, self.options)) else None

    def equal(self, place: Place, other: Value) -> Value:
        if not self._compares_plainly:
            return None
        if _has_plain_equality(type(other)):
            return self._where(place, lambda option: option == other)
        return self._same_tag(place, other)


def _has_plain_equality(cls: type) -> bool:
    built_in = all(type(getattr(cls, name)) is WrapperDescriptorType for name in ("__eq__", "__ne__"))
    return cls in (int, bool, str, bytes, type(None)) or (issubclass(cls, enum.Enum) and built_in)


NONE = OneOf("None", [None])


def _same_items(one: Shape, other: Shape) -> bool:
    """Whether two shapes hold the same items, as a list and a tuple may, and so can share their unknowns."""
    return getattr(one, "item", one) is getattr(other, "item", other)


class Union(Shape):
    """A value of one of several shapes. An unknown tag picks the option, by its position in `options`.

    The simplest option comes first, and so is the default: that is how recursive inputs end. State files hold
    tags, so that order must never change: options that an earlier release lacked are `later`, and come last.
    """

    def __init__(
        self,
        options: Sequence[Shape],
        name: str | None = None,
        caveat: str | None = None,
        later: Sequence[Shape] = (),
    ) -> None:
        self.first, self.later, self.caveat = tuple(options), tuple(later), caveat
        self.given = (*options, *later)
        self.name = name or " | ".join(option.name for option in self.given)
        self.classes = tuple(cls for option in self.given for cls in option.classes)

    @cached_property
    def options(self) -> list[Shape]:
        def nesting(option: Shape) -> int:
            fitting = (depth for depth in range(_MAX_NESTING) if option.fits(depth))
            return -1 if option is NONE else next(fitting, _MAX_NESTING)

        return [*sorted(self.first, key=nesting), *sorted(self.later, key=nesting)]

    def admits(self, host: Any) -> bool:
        return self.caveat is not None or any(option.admits(host) for option in self.given)

    def matches(self, other: Union, assumed: Pairs) -> bool:
        return all(
            any(option.is_same_type(match, assumed) for match in theirs.given)
            for ours, theirs in ((self, other), (other, self))
            for option in ours.given
        )

    def fits(self, depth: int) -> bool:
        return any(option.fits(depth) for option in self.first or self.later)

    def tag(self, place: Place) -> Value:
        if len(self.options) == 2 and self.options[0] is NONE:
            return place.choice("type", ["$ is None", "$ is not None"])
        labels = [
            "$ is None" if option is NONE else f"type($) is {option.name.partition('[')[0]}"
            for option in self.options
        ]
        return place.choice("type", labels)

    def _option(self, place: Place, position: int) -> tuple[Shape, Place]:
        """An option and its place, which gets a name of its own where one symbol could have two sorts."""
        option = self.options[position]
        earlier = [other for other in self.options[:position] if other is not NONE]
        clashes = any(option.clashes_with(other) and not _same_items(option, other) for other in earlier)
        if clashes or isinstance(option, Union):  # An inner union's tag must not take the name of ours.
            return option, place.within(f"cast({option.name}, $)")
        return option, place

    def create(self, svm: SVM, place: Place) -> Value:
        if self.caveat:
            svm.mark(self.caveat)
        option, place = self._option(place, _pick(svm, self.tag(place), len(self.options)))
        return force(svm, option.value(place))

    def example(self, view: View, place: Place) -> Any:
        return view.input(*self._option(place, view.evaluate(self.tag(place))))

    def settled(self, known: Callable[[Value], Value], place: Place) -> tuple[Value, ...]:
        position = known(self.tag(place))
        if type(position) is not int:
            return ()
        option, place = self._option(place, position)
        return (option.value(place),)

    def current(self, view: View, place: Place) -> Any:
        option, place = self._option(place, view.evaluate(self.tag(place)))
        return view.concrete(option.value(place))

    def entries(self, place: Place, host: Any) -> Entries:
        cls = host.cls if isinstance(host, Instance) else type(host)
        # An option of this very class is preferred to one that only allows it, as a date allows a datetime.
        for position, option in sorted(
            enumerate(self.options), key=lambda pair: pair[1].classes[:1] != (cls,)
        ):
            if cls in option.classes and (not isinstance(option, OneOf) or host in option.options):
                yield self.tag(place), position
                yield from option.entries(self._option(place, position)[1], host)
                return

    def identical(self, place: Place, other: Value) -> Value:
        if other is not None:
            return None
        tag, cases = self.tag(place), []
        for position in range(len(self.options)):
            option, inner = self._option(place, position)
            same = option.identical(inner, None)
            if same is None:
                return None
            cases.append(and_(integers.eq(tag, position), same))
        return or_(*cases)


class FixedTuple(Shape):
    """A tuple or a named tuple. Its items are looked up late, since one may lead back to the class."""

    def __init__(self, cls: type, name: str, items: Callable[[], Sequence[Shape]]) -> None:
        self.classes, self.name, self._items = (cls,), name, items

    @cached_property
    def items(self) -> Sequence[Shape]:
        return self._items()

    def parts(self) -> tuple[Shape, ...]:
        return tuple(self.items)

    def admits(self, host: Any) -> bool:
        if not super().admits(host) or len(host) != len(self.items):
            return False
        return all(item.admits(part) for item, part in zip(self.items, host, strict=True))

    def _parts(self, place: Place) -> list[tuple[Shape, Place]]:
        names = getattr(self.classes[0], "_fields", None)
        return [
            (item, place.field(names[at]) if names else place.within(f"$[{at}]"))
            for at, item in enumerate(self.items)
        ]

    def fits(self, depth: int) -> bool:
        return depth > 0 and all(item.fits(depth - 1) for item in self.items)

    def value(self, place: Place) -> Value:
        return tuple.__new__(self.classes[0], [item.value(inner) for item, inner in self._parts(place)])

    def example(self, view: View, place: Place) -> Any:
        return tuple.__new__(self.classes[0], [view.input(*part) for part in self._parts(place)])

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, tuple):
            for (item, inner), part in zip(self._parts(place), host, strict=False):
                yield from item.entries(inner, part)


class ShortTuple(Shape):
    """Any number of items between fixed ones. Up to `most` are tried, and the longest marks its path."""

    classes = (tuple,)

    def __init__(self, before: Sequence[Shape], item: Shape, after: Sequence[Shape], most: int = 3) -> None:
        names = [*(one.name for one in before), f"*tuple[{item.name}, ...]", *(one.name for one in after)]
        self.name = f"tuple[{', '.join(names)}]"
        self._after = len(after)
        self._lengths = [[*before, *[item] * count, *after] for count in range(most + 1)]

    def parts(self) -> tuple[Shape, ...]:
        return tuple(self._lengths[1])

    def _tag(self, place: Place) -> Value:
        return place.choice("count", [f"len($) == {len(items)}" for items in self._lengths])

    def _items(self, place: Place, count: int) -> list[tuple[Shape, Place]]:
        """Items of different shapes need different names, so the last ones are counted from the end."""
        items = self._lengths[count]
        indices = [*range(len(items) - self._after), *range(-self._after, 0)]
        return [(item, place.within(f"$[{index}]")) for item, index in zip(items, indices, strict=True)]

    def create(self, svm: SVM, place: Place) -> Value:
        count = _pick(svm, self._tag(place), len(self._lengths))
        if count == len(self._lengths) - 1:
            svm.mark(f"{place.name} was tried with few items only")
        return tuple(item.value(inner) for item, inner in self._items(place, count))

    def example(self, view: View, place: Place) -> Any:
        return tuple(view.input(*part) for part in self._items(place, view.evaluate(self._tag(place))))

    def entries(self, place: Place, host: Any) -> Entries:
        for count, items in enumerate(self._lengths):
            if isinstance(host, tuple) and len(host) == len(items):
                yield self._tag(place), count
                for (item, inner), part in zip(self._items(place, count), host, strict=True):
                    yield from item.entries(inner, part)


class Alias(Shape):
    """A type named inside its own definition."""

    target: Shape

    def __init__(self, name: str) -> None:
        self.name = name

    def resolved(self) -> Shape:
        return self.target

    def admits(self, host: Any) -> bool:
        return self.target is not self and self.target.admits(host)

    def fits(self, depth: int) -> bool:
        return depth > 0 and self.target.fits(depth - 1)

    def identical(self, place: Place, other: Value) -> Value:
        return self.target.identical(place, other)

    def create(self, svm: SVM, place: Place) -> Value:
        return force(svm, self.target.value(place))

    def example(self, view: View, place: Place) -> Any:
        return view.input(self.target, place)


class Unknown(Shape):
    """A type with no model. A path that only passes the value around is still exact."""

    def __init__(self, name: str, reason: str) -> None:
        self.name, self.reason = name, reason

    def admits(self, host: Any) -> bool:
        return True

    def matches(self, other: Unknown, assumed: Pairs) -> bool:
        return self.name == other.name

    def identical(self, place: Place, other: Value) -> Value:
        return None

    def create(self, svm: SVM, place: Place) -> NoReturn:
        svm.cut(self.reason, "input")

    def example(self, view: View, place: Place) -> Any:
        view.lossy = True
        return Instance(object)
