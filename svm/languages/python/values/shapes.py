"""How inputs are made from types. An input is a pure function of its shape, its place and a model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from svm.languages.python.values.base import Deferred
from svm.languages.python.values.summarising import note_first_look
from svm.languages.python.values.syntax import SYNTAX
from svm.machine.memory import SlotFamily
from svm.terms.integers import eq
from svm.terms.printing import fill
from svm.terms.references import Ref, all_equal
from svm.terms.term import INT, Bound, Role, Sort, Term, Value, symbol

if TYPE_CHECKING:
    from svm.languages.python.values.views import View
    from svm.machine.svm import SVM

_ARGUMENT = re.compile(r"\w+|cast\(.*, \w+\)")
Entries: TypeAlias = Iterator[tuple[Term, Any]]
Pairs: TypeAlias = "frozenset[tuple[Shape, Shape]]"
Factory = TypeVar("Factory", bound=Callable[..., Any])


class Place(NamedTuple):
    """An access path: `xs[i].size` is `Place("xs[{0}].size", (i,))`."""

    name: str
    indices: tuple[Value, ...] = ()

    def field(self, name: str) -> Place:
        return Place(f"{self.name}.{name}", self.indices)

    def item(self, index: Value) -> Place:
        return Place(f"{self.name}[{{{len(self.indices)}}}]", (*self.indices, index))

    def within(self, pattern: str) -> Place:
        """The place with its name put for the `$` in `pattern`, as in `len($)`."""
        return Place(pattern.replace("$", self.name, 1), self.indices)

    def atom(self, sort: Sort, lo: Bound = None, hi: Bound = None, **description: Any) -> Term:
        return symbol(self.name, sort, lo, hi, **description)(*self.indices)

    def length(self) -> Term:
        return self.within("len($)").atom(INT, 0, role=Role.SIZE)

    def choice(self, kind: str, labels: list[str]) -> Term:
        """An unknown that picks one of `labels`, which are conditions with `$` for this place."""
        texts = tuple(label.replace("$", self.name, 1) for label in labels)
        return self.within(f"{kind}($)").atom(INT, 0, len(labels) - 1, role=Role.SHAPE, labels=texts)

    def text(self, view: View) -> str:
        return fill(self.name, [view.describe(index) for index in self.indices])


class Shape:
    """The values of one type, and how an input of that type is made from unknowns.

    A shape holds nothing of any path. It names each unknown after its `Place`, and state files replay from
    those names, so they must never change. Shapes of immutable values override `value`; the others override
    `create`.
    """

    name: str
    """The type as source text."""
    classes: tuple[type, ...] = ()
    """The classes that its values can have."""
    mutable = False
    """Whether two inputs of this shape may be one object."""
    admits_by_class = False
    """Whether `admits` looks at no more than the class, so that it says yes to values that are never made."""
    is_drawn = False
    """Whether running code makes its values. Then it is made before the call, and only it can vary them."""
    assumed: tuple[str, ...] = ()
    """For one of the `NEWER_SHAPES`: what a report says of the values that it leaves out."""

    def value(self, place: Place) -> Value:
        """The input at a place. It needs no `SVM`, so a container can make its items on demand."""
        return Lazy(self, place)

    def create(self, svm: SVM, place: Place) -> Value:
        """What a `Lazy` becomes. Called once for each place, when it is first forced."""
        raise NotImplementedError

    def example(self, view: View, place: Place) -> Any:
        """The host value at entry, from `view.evaluate` of atoms and `view.input` of items."""
        raise NotImplementedError

    def current(self, view: View, place: Place) -> Any:
        """The host value of an input that was never forced."""
        return view.input(self, place)

    def settled(self, known: Callable[[Value], Value], place: Place) -> tuple[Value, ...]:
        """The value alone in a tuple, if the path has already chosen among the options."""
        return ()

    def entries(self, place: Place, host: Any) -> Entries:
        """The inverse of `example`: atoms with the values that make the input equal `host`."""
        return iter(())

    def samples(self) -> list[Any]:
        """For one that `is_drawn`: real values that were made without the VM."""
        return []

    def admits(self, host: Any) -> bool:
        """Whether a host value is of this type."""
        return type(host) in self.classes

    def parts(self) -> tuple[Shape, ...]:
        """The shapes that this one is made of."""
        return ()

    def resolved(self) -> Shape:
        """The shape that this one is only a name for."""
        return self

    def is_same_type(self, other: Shape, assumed: Pairs = frozenset()) -> bool:
        """Whether two shapes are one type, however it was spelled. `assumed` ends the walk over a cycle."""
        ours, theirs = self.resolved(), other.resolved()
        if ours is theirs or (ours, theirs) in assumed:
            return True
        return type(ours) is type(theirs) and ours.matches(theirs, assumed | {(ours, theirs)})

    def matches(self, other: Any, assumed: Pairs) -> bool:
        """`is_same_type`, for a shape of this same class."""
        if self.classes != other.classes or len(self.parts()) != len(other.parts()):
            return False
        pairs = zip(self.parts(), other.parts(), strict=True)
        return all(ours.is_same_type(theirs, assumed) for ours, theirs in pairs)

    def fits(self, depth: int) -> bool:
        """Whether some value nests objects no deeper than this."""
        return True

    def clashes_with(self, other: Shape) -> bool:
        """Whether two options of a union could use one name for different unknowns."""
        return True

    def identical(self, place: Place, other: Value) -> Value:
        """The condition for `is`, if it can be told without forcing; else `None`."""
        return False if other is None else None

    def equal(self, place: Place, other: Value) -> Value:
        """The condition for `==`, if it can be told without forcing; else `None`."""
        return None


MADE: SlotFamily[tuple[Shape, Place], tuple[Value, ...]] = SlotFamily("made inputs", (), is_memo=True)
"""What an input became when it was forced, alone in a tuple."""
MADE_AT: SlotFamily[tuple[Shape, str], tuple[tuple[Value, ...], ...]] = SlotFamily(
    "indices of made inputs", (), is_memo=True
)
"""By the name of a place with holes, such as `xs[{0}]`: the indices at which an input was forced."""
FIRST_NAMED: SlotFamily[Ref, Lazy | None] = SlotFamily("first input of an object", None, is_memo=True)
"""The input that an object was made for. Other inputs may have turned out to be the same object."""
_SHAREABLE: SlotFamily[tuple[type, ...], tuple[tuple[Lazy, Ref], ...]] = SlotFamily(
    "shareable inputs", (), is_memo=True
)
"""By a shape's classes: the objects made so far that a later input may be."""
_NAMES_MADE: SlotFamily[Shape, tuple[str, ...]] = SlotFamily("names of made inputs", (), is_memo=True)


class Lazy(Deferred):
    """An input that is not made yet. Copying it, or comparing it with `None`, neither forks nor fails."""

    __slots__ = ("place", "shape")

    def __init__(self, shape: Shape, place: Place) -> None:
        self.shape = shape
        self.place = place

    def force(self, svm: SVM) -> Value:
        made = self.made(svm)
        if not made:
            start = svm.memory.allocated
            if svm.spells_out:
                self._note_nesting(svm)
            shared = self._shared(svm) if self._may_alias(svm) else None
            made = (self.shape.create(svm, self.place) if shared is None else shared,)
            self.remember(svm, made[0], start)
        return made[0]

    def _note_nesting(self, svm: SVM) -> None:
        """An input that lies within others of its own type, as the nodes of a list do, adds to the size."""
        name, names = self.place.name, svm.get(_NAMES_MADE[self.shape])
        if name not in names:
            svm.set(_NAMES_MADE[self.shape], (*names, name))
            if outer := sum(name.startswith((f"{other}.", f"{other}[")) for other in names):
                svm.path = svm.path.of_size(outer)

    def _may_alias(self, svm: SVM) -> bool:
        alias = svm.program.options.alias or "args"
        return self.shape.mutable and (
            alias == "all" or (alias == "args" and _ARGUMENT.fullmatch(self.place.name) is not None)
        )

    def _shared(self, svm: SVM) -> Value:
        """An earlier input that this one is, if the path says so."""
        made = svm.get(_SHAREABLE[self.shape.classes])
        alike = [(earlier, value) for earlier, value in made if earlier.shape.is_same_type(self.shape)]
        # State files number these, and those of this very shape come first there.
        alike.sort(key=lambda pair: pair[0].shape is not self.shape)
        for count, (earlier, value) in enumerate(alike):
            other = fill(earlier.place.name, [SYNTAX.text(index) for index in earlier.place.indices])
            tag = self.place.choice(f"shared{count}", [f"$ is not {other}", f"$ is {other}"])
            if not svm.decide(eq(tag, 0), "input"):
                return value
        return None

    def made(self, svm: SVM) -> tuple[Value, ...]:
        """The value alone in a tuple, or an empty one. It decides whether this is an item made before."""
        name, indices = self.place
        known = svm.get(MADE[self.shape, self.place])
        if known:
            return known
        for earlier in svm.get(MADE_AT[self.shape, name]) if indices else ():
            if svm.decide(all_equal(indices, earlier), "input"):
                return svm.get(MADE[self.shape, Place(name, earlier)])
        return ()

    def remember(self, svm: SVM, value: Value, start: int) -> None:
        """Notes what this input became. `start` is `memory.allocated` from before the value was made."""
        note_first_look(svm, start)
        name, indices = self.place
        svm.set(MADE[self.shape, self.place], (value,))
        if self._may_alias(svm) and type(value) is Ref and svm.get(FIRST_NAMED[value]) is None:
            svm.set(FIRST_NAMED[value], self)
            shareable = _SHAREABLE[self.shape.classes]
            svm.set(shareable, (*svm.get(shareable), (self, value)))
        if indices:
            made_at = MADE_AT[self.shape, name]
            svm.set(made_at, (*svm.get(made_at), indices))


FACTORIES: dict[Any, Callable[..., Shape]] = {}
NEWER_SHAPES: dict[type, Shape] = {}
"""The shapes that replace those of the first edition. They take no type arguments."""


def shape_of(*classes: Any) -> Callable[[Factory], Factory]:
    """Registers `factory(cls, *arguments)`, which gets a shape for each type argument.

    A bare `list` or `dict` gets shapes for `Any`, and `tuple[T, ...]` gets the one for `T`.
    """

    def register(factory: Factory) -> Factory:
        FACTORIES.update(dict.fromkeys(classes, factory))
        return factory

    return register
