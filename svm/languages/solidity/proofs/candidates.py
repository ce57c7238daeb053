"""Guesses at an invariant: comparisons between the numbers that calls change, and with constants."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from svm.languages.solidity.runtime import storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, all_roots
from svm.languages.solidity.runtime.contents import LENGTH
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.foundry import is_of_a_test_library
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import implies, not_
from svm.terms.term import Value

_MOST_NUMBERS, _MOST_FOR_SUMS, _MOST_CONSTANTS = 24, 7, 24


Reading: TypeAlias = Callable[[SVM], Value]
Candidate: TypeAlias = Reading
"""It gives the condition that the guess holds in a state."""


class Quantity(NamedTuple):
    type: t.Type
    value: Reading
    owner: Root | str
    """The root that holds it, or the name of a clock."""


def quantities(svm: SVM) -> list[Quantity]:
    """The numbers and flags that are in no mapping or array, the contracts' balances, and the clocks."""
    found = [each for _, _, root in all_roots(svm.memory) for each in _inside(Place(root))]
    found += [_stored(Place(world.BALANCES, (each.address,))) for each in svm.get(DEPLOYED)]
    return [*found, *(Quantity(t.UINT, _clock(name), name) for name in world.CLOCKS)]


def _clock(name: str) -> Reading:
    return lambda svm: svm.get(world.BLOCK).get(name, 0)


def _stored(place: Place) -> Quantity:
    return Quantity(
        t.plain(place.types()[-1]), lambda svm: storage.peek(svm.memory, place, svm.known), place.root
    )


def _inside(place: Place) -> Iterator[Quantity]:
    type_ = t.plain(place.types()[-1])
    if isinstance(type_, t.Struct):
        for name in type_.members:
            yield from _inside(place.then(name))
    elif isinstance(type_, t.Array) and type_.length is None:
        yield _stored(place.then(LENGTH))
    elif isinstance(type_, t.Word | t.Bool):
        yield _stored(place)


def constants_in(contracts: Iterable[n.Contract]) -> list[int]:
    own = (contract for contract in contracts if not is_of_a_test_library(contract))
    numbers = (part.value for contract in own for part in n.walk(contract) if isinstance(part, n.Number))
    return list(dict.fromkeys(int(number) for number in numbers if number.denominator == 1))[:_MOST_CONSTANTS]


def candidates(
    svm: SVM, changing: list[Quantity], fixed: list[Quantity], constants: list[int]
) -> list[Candidate]:
    """`svm` is as the deployment has left it. Not all of them hold there."""
    flags = [each.value for each in changing if each.type == t.BOOL][:_MOST_NUMBERS]
    others = [each for each in changing if each.type != t.BOOL][:_MOST_NUMBERS]
    words = [each.value for each in others]
    numbers = [each.value for each in others if isinstance(each.type, t.Integer | t.Enum)]
    limits = [each.value for each in fixed if isinstance(each.type, t.Integer)][:_MOST_NUMBERS]
    near = [
        _constant(each) for each in dict.fromkeys(bound + step for bound in constants for step in (0, -1, 1))
    ]
    zero = _constant(0)

    def at_first(reading: Reading) -> Reading:
        return _constant(svm.known(reading(svm)))

    found = []
    for each in words:
        found += [_of(z.ne, each, zero), _of(z.eq, each, at_first(each))]
    for each in numbers:
        for bound in (at_first(each), *limits, *near):
            found += [_of(z.le, each, bound), _of(z.ge, each, bound)]
    found += [_of(z.le, one, other) for one, other in itertools.permutations(numbers, 2)]
    for one, other in itertools.combinations(numbers[:_MOST_FOR_SUMS], 2):
        total, gap = _of(z.add, one, other), _of(z.sub, one, other)
        found += [_of(z.eq, each, at_first(each)) for each in (total, gap)]
        for third in (*numbers[:_MOST_FOR_SUMS], *limits):
            found += [_of(relation, total, third) for relation in (z.eq, z.le) if third not in (one, other)]
    for flag in flags:
        effects = [_of(relation, each, zero) for each in words for relation in (z.eq, z.ne)]
        effects += [side for other in flags if other is not flag for side in (other, _of(not_, other))]
        for side in (flag, _of(not_, flag)):
            found += [side, *(_of(implies, side, effect) for effect in effects)]
    return found


def _constant(value: Value) -> Reading:
    return lambda svm: value


def _of(operation: Callable[..., Value], *operands: Reading) -> Reading:
    return lambda svm: operation(*(each(svm) for each in operands))
