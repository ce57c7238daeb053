"""Guesses at an invariant: comparisons between the numbers that calls change, and with constants."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from svm.languages.solidity.examples import place_text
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


class Quantity(NamedTuple):
    name: str
    type: t.Type
    value: Callable[[SVM], Value]
    owner: Root | str
    """The root that holds it, or the name of a clock."""


class Candidate(NamedTuple):
    text: str
    holds: Callable[[SVM], Value]


def quantities(svm: SVM) -> list[Quantity]:
    """The numbers and flags that are in no mapping or array, the contracts' balances, and the clocks."""
    found = [each for _, _, root in all_roots(svm.memory) for each in _inside(Place(root))]
    for account, address, _ in svm.get(DEPLOYED):
        found.append(_stored(Place(world.BALANCES, (address,)), f"{account.name or 'address(this)'}.balance"))
    return [*found, *(Quantity(name, t.UINT, _clock(name), name) for name in world.CLOCKS)]


def _clock(name: str) -> Callable[[SVM], Value]:
    return lambda svm: svm.get(world.BLOCK).get(name, 0)


def _stored(place: Place, name: str) -> Quantity:
    return Quantity(
        name, t.plain(place.types()[-1]), lambda svm: storage.peek(svm.memory, place, svm.known), place.root
    )


def _inside(place: Place) -> Iterator[Quantity]:
    type_ = t.plain(place.types()[-1])
    if isinstance(type_, t.Struct):
        for name in type_.members:
            yield from _inside(place.then(name))
    elif isinstance(type_, t.Array) and type_.length is None:
        yield _stored(place.then(LENGTH), place_text(place.then(LENGTH)))
    elif isinstance(type_, t.Word | t.Bool):
        yield _stored(place, place_text(place))


def constants_in(contracts: Iterable[n.Contract]) -> list[int]:
    numbers = (
        part.value
        for contract in contracts
        for part in n.walk(contract)
        if not is_of_a_test_library(contract) and isinstance(part, n.Number)
    )
    return list(dict.fromkeys(int(number) for number in numbers if number.denominator == 1))[:_MOST_CONSTANTS]


def candidates(
    svm: SVM, changing: list[Quantity], fixed: list[Quantity], constants: list[int]
) -> list[Candidate]:
    """`svm` is as the deployment has left it. Not all of them hold there."""
    flags = [each for each in changing if each.type == t.BOOL][:_MOST_NUMBERS]
    words = [each for each in changing if each.type != t.BOOL][:_MOST_NUMBERS]
    numbers = [each for each in words if isinstance(each.type, t.Integer | t.Enum)]
    limits = [each for each in fixed if isinstance(each.type, t.Integer)][:_MOST_NUMBERS]
    found = []
    for each in words:
        first = _constant(svm.known(each.value(svm)), "its first value")
        found += [_compare(each, "!=", _constant(0)), _compare(each, "==", first)]
    for each in numbers:
        first = _constant(svm.known(each.value(svm)), "its first value")
        near = dict.fromkeys(bound + step for bound in constants for step in (0, -1, 1))
        for bound in (first, *limits, *map(_constant, near)):
            found += [_compare(each, "<=", bound), _compare(each, ">=", bound)]
    found += [_compare(one, "<=", other) for one, other in itertools.permutations(numbers, 2)]
    for one, other in itertools.combinations(numbers[:_MOST_FOR_SUMS], 2):
        total, gap = _combined(one, "+", other), _combined(one, "-", other)
        found += [
            _compare(each, "==", _constant(svm.known(each.value(svm)), "its first value"))
            for each in (total, gap)
        ]
        for third in (*numbers[:_MOST_FOR_SUMS], *limits):
            found += [_compare(total, sign, third) for sign in ("==", "<=") if third not in (one, other)]
    for flag in flags:
        states = [_is(flag, truth) for truth in (True, False)]
        effects = [_compare(each, sign, _constant(0)) for each in words for sign in ("==", "!=")]
        effects += [_is(other, truth) for other in flags if other is not flag for truth in (True, False)]
        found += [*states, *(_implies(state, effect) for state in states for effect in effects)]
    return found


_RELATIONS = {"<=": z.le, ">=": z.ge, "==": z.eq, "!=": z.ne}


def _constant(value: Value, description: str = "") -> Quantity:
    return Quantity(str(value) if type(value) is int else description, t.UINT, lambda svm: value, "")


def _combined(one: Quantity, sign: str, other: Quantity) -> Quantity:
    operation = z.add if sign == "+" else z.sub
    return Quantity(
        f"{one.name} {sign} {other.name}", t.INT, lambda svm: operation(one.value(svm), other.value(svm)), ""
    )


def _compare(one: Quantity, sign: str, other: Quantity) -> Candidate:
    return Candidate(
        f"{one.name} {sign} {other.name}", lambda svm: _RELATIONS[sign](one.value(svm), other.value(svm))
    )


def _is(flag: Quantity, truth: bool) -> Candidate:
    return Candidate(
        flag.name if truth else f"!{flag.name}",
        lambda svm: flag.value(svm) if truth else not_(flag.value(svm)),
    )


def _implies(cause: Candidate, effect: Candidate) -> Candidate:
    return Candidate(
        f"{effect.text} if {cause.text}", lambda svm: implies(cause.holds(svm), effect.holds(svm))
    )
