"""The series of made-up calls of one target."""

from __future__ import annotations

import inspect
import random
from collections.abc import Iterator, Sequence
from types import GenericAlias
from typing import Any

from svm.errors import InputError
from svm.languages.python.audit.making import Maker, NotMade
from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.host.graph import GraphBuilder, Items, Node, Stub
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.target.callee import Callee, Input, Pinned
from svm.languages.python.values.instances import Instance

_SMALL_AT_FIRST = 24
_MOST_REPEATS = 40


class MadeUpCalls:
    """Gives the graph of the nth call, which depends only on n and the seed.

    Where no value can be made for a parameter, and now and then anyway, it takes that of a witness.
    """

    def __init__(self, callee: Callee, like: Sequence[Node], seed: int) -> None:
        self._callee, self._like, self._seed = callee, like, seed
        self._scalars = Scalars(callee.function, random.Random())
        self._maker = Maker(callee.types.loaded, self._scalars, callee.types.hints, callee.types.adapted)
        self._parameters = {parameter.name: parameter for parameter in callee.parameters}

    def distinct(self, numbers: range) -> Iterator[Node | None]:
        """The graph for each number, or `None` for a repeat. It ends early once nothing new comes."""
        seen: set[str] = set()
        repeats = 0
        for number in numbers:
            try:
                graph = self.graph(number)
            except InputError:  # A witness holds a value that no source text builds.
                return
            text = str(graph)
            repeats = repeats + 1 if text in seen else 0
            if repeats > _MOST_REPEATS:
                return
            seen.add(text)
            yield None if repeats else graph

    def graph(self, number: int) -> Node:
        scalars = self._scalars
        scalars.chance.seed(f"{self._seed} {number}")
        scalars.is_bold = number >= _SMALL_AT_FIRST and number % 2 == 0
        witness = scalars.chance.choice(self._like)
        values = values_of(self._callee.types.loaded, witness)
        made: dict[str, Any] = {}
        for one in self._callee.inputs:
            if isinstance(one.shape, Pinned) or (len(values) > 1 and scalars.one_in(6)):
                continue
            try:
                values[one.name] = made[one.name] = self._shared(one, made) or self._value(one)
            except NotMade:
                continue
        builder = GraphBuilder()
        inputs = {name: builder.encode(value) for name, value in values.items()}
        for node in builder.objects.values():
            if node["_"] == "function":
                del node["returns"][1:]  # Answers in turn were pure only for the witness's own calls.
        call = {key: part for key, part in witness["call"].items() if key != "words"}
        return witness | {"inputs": inputs, "objects": builder.objects, "call": call}

    def _shared(self, one: Input, made: dict[str, Any]) -> Any:
        """Now and then an earlier argument of the same type, where `--alias` lets them be one object."""
        if self._callee.types.options.alias == "none" or one.shape.is_drawn or not self._scalars.one_in(5):
            return None
        hint = self._hint(one)
        for other in self._callee.inputs:
            value = made.get(other.name)
            if isinstance(value, list | Items | Instance | Stub) and hint == self._hint(other):
                return value
        return None

    def _is_receiver(self, one: Input) -> bool:
        return self._callee.how in ("method", "get") and one.name == self._callee.parameters[0].name

    def _hint(self, one: Input) -> Any:
        """The parameter's type, or `...` if it has none."""
        callee = self._callee
        if one.name in callee.types.hints:
            return callee.types.hints[one.name]
        if self._is_receiver(one):
            return callee.owner
        if self._parameters[one.name].annotation is inspect.Parameter.empty:
            return ...
        return self._maker.hints_of(callee.function).get(one.name, ...)

    def _within_shape(self, one: Input) -> Any:
        """For a type that no annotation states, only plain values are made."""
        makers = [self._scalars.makers[cls] for cls in one.shape.classes if cls in self._scalars.makers]
        if not makers or not one.shape.admits(value := self._scalars.chance.choice(makers)()):
            raise NotMade
        return value

    def _value(self, one: Input) -> Any:
        hint, default = self._hint(one), self._parameters[one.name].default
        if one.shape.is_drawn and one.shape.samples():
            return self._scalars.chance.choice(one.shape.samples())
        if one.name in self._callee.supplied or one.name in self._callee.types.learning.knowledge.used:
            return self._within_shape(one)
        if one.name in self._callee.types.hints:
            if one.kind in (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD):
                raise NotMade
            return self._maker.value(hint)
        if self._is_receiver(one) and one.shape.classes:
            return self._maker.instance(self._scalars.chance.choice(one.shape.classes), 1)
        if one.kind is inspect.Parameter.VAR_KEYWORD:
            raise NotMade
        if one.kind is inspect.Parameter.VAR_POSITIONAL:
            return self._maker.value(GenericAlias(tuple, (hint, ...)))
        if hint is ... and len(one.shape.classes) == 1 and one.shape.classes[0] in self._scalars.makers:
            hint = one.shape.classes[0]  # A default or an example gave it this type.
        return self._maker.argument(hint, default)
