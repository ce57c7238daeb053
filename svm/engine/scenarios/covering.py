"""The scenario behind `symdb tests`: ended paths that each reach something new."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from collections.abc import Set as AbstractSet

from svm.engine.report import has_witness, outcome_of
from svm.machine.state import ExecutionState

_MAX_VISITS = 5_000


class Covering:
    """Hands `keep` each path with a new step between lines, side of a fork or ending. It needs tracing."""

    def __init__(self, counts: Callable[[str], bool], keep: Callable[[ExecutionState], bool]) -> None:
        """`counts` tells the files to cover; `keep` says whether it could use the path."""
        self._counts, self._keep = counts, keep
        self._reached: set[Hashable] = set()

    def visit(self, state: ExecutionState) -> bool:
        outcome = outcome_of(state)
        if outcome is None or outcome.ending in ("dead", "dropped") or not has_witness(state):
            return False
        if outcome.ending == "cut" and not outcome.is_cut("unsupported", "internal"):
            return False
        visits = itertools.islice(state.visits or (), _MAX_VISITS)
        lines = [(span.file, span.line) for span in visits if self._counts(span.file)]
        choices = state.trail.trail() if state.trail else []
        reached: set[Hashable] = {(outcome.ending, outcome.kind, outcome.span), *itertools.pairwise(lines)}
        reached |= {(choice.span, choice.side) for choice in choices if self._counts(choice.span.file)}
        if not reached <= self._reached and self._keep(state):
            self._reached |= reached
        return False


def small_cover(reached: Sequence[AbstractSet[Hashable]]) -> list[int]:
    """The positions of a few sets that hold everything that all of them hold. Earlier ones are preferred."""
    left: set[Hashable] = set().union(*reached)
    chosen: list[int] = []
    while left:
        chosen.append(max(range(len(reached)), key=lambda position: len(reached[position] & left)))
        left -= reached[chosen[-1]]
    for position in reversed(chosen[:]):
        if reached[position] <= set().union(*(reached[other] for other in chosen if other != position)):
            chosen.remove(position)
    return sorted(chosen)
