"""What an invariant may speak of: the variables at a cut, and what a few reads lead to from them.

A cut has one predicate for its variables. It has one more for each class, which holds of every object of
that class, and one that holds of every index of its arrays.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from svm.languages.oox.heap import in_bounds, is_array
from svm.languages.oox.proofs.cuts import Cut, Visit
from svm.languages.oox.proofs.general_heap import GeneralHeap, View, types_of
from svm.solver.guessing.predicates import Formal, Predicate
from svm.solver.smt.horn import Holds
from svm.terms import integers
from svm.terms.logic import not_
from svm.terms.references import is_null
from svm.terms.term import Term, Value

_DEEPEST = 2
_MOST_READS = 16
"""A predicate gets no more reads than this at the deepest level."""
_Reading = Callable[[View, Sequence[Value]], Value]
"""Gives an argument from the heap and the arguments before it."""


class _Feature(NamedTuple):
    formal: Term
    type_name: str
    depth: int


class Features:
    """One predicate, and how to find its arguments in a visit."""

    def __init__(self, heap: GeneralHeap, name: str, base: Features | None = None) -> None:
        self._heap, self.name, self._base = heap, name, base
        self._formals: dict[Term, Formal] = dict(base._formals) if base else {}
        self._features: list[_Feature] = list(base._features) if base else []
        self._readings: list[_Reading] = []
        self._index: Term | None = None

    @property
    def predicate(self) -> Predicate:
        return Predicate(self._formals, self._base.name if self._base else None, self._index)

    def at(self, view: View, given: Sequence[Value]) -> Holds:
        """`given` are the variables' values, or the base's arguments and then the object or index."""
        args = list(given)
        for reading in self._readings:
            args.append(reading(view, args))
        return Holds(self.name, tuple(args))

    def _add(self, type_name: str, formal: Formal, depth: int, reading: _Reading | None = None) -> int:
        unknown = self._heap.unknown(f"<formal {len(self._features)}>", type_name)()
        self._formals[unknown] = formal
        self._features.append(_Feature(unknown, type_name, depth))
        self._readings += [reading] if reading else []
        return len(self._features) - 1

    def _through(self, position: int, *more: Value) -> Formal:
        owner = self._features[position].formal
        return Formal((*self._formals[owner].needs, not_(is_null(owner)), *more), owner)

    def _expand(self, positions: Sequence[int]) -> None:
        """Adds the fields and lengths of these features, and of those in turn."""
        pending, deepest = deque(positions), 0
        while pending:
            at = pending.popleft()
            _, owner, depth = self._features[at]
            if is_array(owner):
                self._add("int", self._through(at), depth, _length(at))
            elif owner in self._heap.classes and depth < _DEEPEST and deepest < _MOST_READS:
                for field, type_name in self._heap.classes[owner].fields.items():
                    pending.append(
                        self._add(type_name, self._through(at), depth + 1, _field(at, owner, field))
                    )
                    deepest += depth + 1 == _DEEPEST

    @staticmethod
    def of_variables(heap: GeneralHeap, cut: Cut) -> Features:
        made = Features(heap, cut.name)
        made._expand([made._add(types_of(each).pop(), Formal(), 0) for each in cut.variables])
        return made

    def of_objects(self, owner: str) -> Features:
        made = Features(self._heap, f"{self.name}.{owner}", self)
        at = made._add(owner, Formal(), 0)
        each = made._features[at].formal
        made._formals[each] = Formal((not_(is_null(each)),))
        made._expand([at])
        return made

    def of_items(self) -> Features | None:
        made = Features(self._heap, f"{self.name}[]", self)
        index_at = made._add("int", Formal(), 0)
        index = made._index = made._features[index_at].formal
        lengths = {formal.owner: unknown for unknown, formal in self._formals.items()}
        for at, (array, type_name, _) in enumerate(self._features):
            if is_array(type_name):
                inside = made._through(at, in_bounds(index, lengths[array]))
                item_at = made._add(type_name[:-2], inside, 1, _item(at, type_name, index_at, 0))
                made._expand([item_at])
                if type_name == "int[]":  # The next item is there so that an order can be stated.
                    inside = made._through(at, in_bounds(integers.add(index, 1), lengths[array]))
                    following = inside._replace(follows=made._features[item_at].formal)
                    made._add("int", following, 1, _item(at, type_name, index_at, 1))
        return made if made._readings else None


def _length(at: int) -> _Reading:
    return lambda view, args: view.length(args[at])


def _field(at: int, owner: str, field: str) -> _Reading:
    return lambda view, args: view.field(args[at], owner, field)


def _item(at: int, type_name: str, index_at: int, offset: int) -> _Reading:
    return lambda view, args: view.item(args[at], type_name, integers.add(args[index_at], offset))


class Invariant:
    """All the predicates of one cut."""

    def __init__(self, heap: GeneralHeap, cut: Cut, classes: Sequence[str] | None) -> None:
        """With `None` for the classes, it speaks of the variables alone."""
        self._variables = Features.of_variables(heap, cut)
        self._objects = {owner: self._variables.of_objects(owner) for owner in classes or ()}
        self._items = None if classes is None else self._variables.of_items()

    def predicates(self) -> dict[str, Predicate]:
        features = (self._variables, *self._objects.values(), self._items)
        return {each.name: each.predicate for each in features if each}

    def instances(self, visit: Visit, objects: Sequence[Value], indices: Sequence[Value]) -> list[Holds]:
        """What it says at a visit, of the variables and of these objects and indices."""
        base = self._variables.at(visit.view, visit.values)
        pairs = [(self._objects.get(types_of(each).pop()), each) for each in objects]
        pairs += [(self._items, index) for index in indices]
        return [base, *(features.at(visit.view, (*base.args, each)) for features, each in pairs if features)]
