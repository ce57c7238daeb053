"""Guesses in stages, each with more kinds of guess than the last, until one gives a proof."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Mapping

from svm.solver.guessing.mining import Mined
from svm.solver.guessing.predicates import Predicate, Problem
from svm.solver.smt.pruning import Guesses, UndecidedError, prune
from svm.terms.integers import EQ, LE, LT, eq, ge, gt, le, lt, ne
from svm.terms.logic import and_, iff, not_
from svm.terms.references import identical, is_null, type_of_lazy
from svm.terms.term import INT, REF, Term, Value


def is_safe(problem_of: Callable[[bool], Problem], deadline: float) -> bool:
    """Whether invariants were found that rule out each step without a head.

    `problem_of(quantifies)` gives the steps with or without the predicates that have a base. The first stage
    guesses plain facts, the second also facts under a guard, and the third also facts of those predicates.
    """
    known: dict[str, dict[Value, None]] = defaultdict(dict)
    try:
        for quantifies, stages in ((False, (False, True)), (True, (True,))):
            problem = problem_of(quantifies)
            guesser = _Guesser(problem.predicates, Mined(problem, deadline), known)
            for splits in stages:
                guesses = {name: guesser.guesses(name, splits) for name in problem.predicates}
                if prune(problem.steps, guesses, deadline):
                    return True
                # Facts under guards are many and mostly idle, so it is quicker to find them again.
                for name in () if splits else guesses:
                    known[name].update(dict.fromkeys(guesses[name].left()))
    except UndecidedError:
        pass
    return False


class _Guesser:
    def __init__(
        self, predicates: Mapping[str, Predicate], mined: Mined, known: Mapping[str, dict[Value, None]]
    ) -> None:
        """`known` holds the invariants that earlier stages have found."""
        self._predicates, self._mined, self._known = predicates, mined, known

    def guesses(self, name: str, splits: bool) -> Guesses:
        predicate, known = self._predicates[name], self._known[name]
        base = predicate.base or name
        formals = self._distinct(base, predicate)
        shared = self._predicates[predicate.base].formals if predicate.base else {}
        own = [formal for formal in formals if formal not in shared and formal is not predicate.any_index]
        following = {each: first for each in own if (first := predicate.formals[each].follows) is not None}
        formals, own = ([each for each in some if each not in following] for some in (formals, own))
        claims = [claim for formal in own for claim in _alone(formal)]
        for one, other in itertools.combinations(formals, 2):
            # An item or a field is compared with an integer variable only where the program does so.
            if other in own and not (one in shared and one.sort is INT):
                claims += _together(one, other)
        claims += [claim for pair in following.items() for claim in _together(*pair)]
        claims += [claim for fact in self._mined.facts[name] for claim in _near(fact)]
        guards: list[Value] = [True]
        if predicate.any_index is not None:
            guards += _ranges(
                predicate.any_index,
                [each for each in formals if each in shared],
                predicate,
                self._known[base],
            )
        elif splits and not shared:
            guards += _cases(formals, self._mined.tests[name], predicate)
        wanted = [predicate.where_defined(claim) for claim in claims if type(claim) is Term]
        wanted += [] if shared else [False]  # It says that no run gets here, which is for the base to say.
        return Guesses(
            list(predicate.formals),
            list(known),
            list(dict.fromkeys(guards)),
            [claim for claim in wanted if claim is not True and claim not in known],
        )

    def _distinct(self, base: str, predicate: Predicate) -> list[Term]:
        """The formals, less each that is known to equal an earlier one, and what is read through those."""
        known, kept = self._known[base], list[Term]()

        def repeats(later: Term, first: Term) -> bool:
            needs = predicate.formals[later].needs
            return (
                _are_alike(first, later)
                and all(need in known or need in needs for need in predicate.formals[first].needs)
                and all(predicate.where_defined(claim) in known for claim in _equality(first, later))
            )

        for formal, (_, owner, _) in predicate.formals.items():
            if (owner is None or owner in kept) and not any(repeats(formal, first) for first in kept):
                kept.append(formal)
        return kept


def _are_alike(one: Term, other: Term) -> bool:
    return one.sort is other.sort and (one.sort is not REF or type_of_lazy(one) == type_of_lazy(other))


def _equality(one: Term, other: Term) -> list[Value]:
    """The guesses that together say that two formals are equal."""
    return _together(one, other)[: 2 if one.sort is INT else 1]


def _alone(formal: Term) -> list[Value]:
    if formal.sort is INT:
        return [ge(formal, -1), ge(formal, 0), ge(formal, 1), le(formal, 0), le(formal, 1)]
    claim = is_null(formal) if formal.sort is REF else formal
    return [claim, not_(claim)]


def _together(one: Term, other: Term) -> list[Value]:
    if not _are_alike(one, other):
        return []
    if one.sort is INT:
        return [le(one, other), ge(one, other), lt(one, other), gt(one, other)]
    same = identical(one, other) if one.sort is REF else iff(one, other)
    return [same, not_(same)]


def _near(fact: Term) -> list[Value]:
    if fact.op in (EQ, LE, LT):
        return [compare(*fact.args) for compare in (eq, ne, le, lt, ge, gt)]
    return [fact, not_(fact)]


def _defined(guard: Value, predicate: Predicate) -> Value:
    return not_(predicate.where_defined(not_(guard)))


def _ranges(index: Term, formals: list[Term], predicate: Predicate, known: Container[Value]) -> list[Value]:
    """The stretches of indices that one or two integers mark off, less those that are known to be empty."""
    ends = [formal for formal in formals if formal.sort is INT]
    guards = [compare(index, end) for end in ends for compare in (lt, ge)]
    for low, high in itertools.permutations(ends, 2):
        if predicate.where_defined(ge(low, high)) not in known:
            guards.append(and_(ge(index, low), lt(index, high)))
    return [_defined(guard, predicate) for guard in guards]


def _cases(formals: list[Term], tests: dict[Term, None], predicate: Predicate) -> list[Value]:
    """Both sides of each test that the program makes, and of the simplest tests of its variables."""
    variables = [formal for formal in formals if predicate.formals[formal].owner is None]
    simple = [ge(each, 1) if each.sort is INT else _alone(each)[0] for each in variables]
    guards = (*tests, *simple)
    return [_defined(side, predicate) for guard in guards for side in (guard, not_(guard))]
