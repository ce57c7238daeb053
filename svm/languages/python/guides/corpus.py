"""The inputs that are worth changing further, and what makes one so."""

from __future__ import annotations

import random
from collections import Counter
from typing import Any, Literal, TypeAlias

from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.guides.vocabulary import Words

Values: TypeAlias = list[Any]
"""A description of each of the callee's inputs."""
Merit: TypeAlias = Literal["step", "return", "repeat", "foreign"]
"""What an input was the first to do: take a step in the target's package; take it and then return, as valid
inputs do; take it two, three or more times; or take a step in other code."""

_SHARES: dict[Merit, int] = {"step": 8, "return": 6, "repeat": 4, "foreign": 2}
_MOST_OF_A_LESSER_MERIT = 300
_MOST_REPEATS = 4
_APART = 1 << 48  # No step is this large, so each merit has numbers of its own.


class Corpus:
    """What earlier rounds have found. A child changes its own copy, and tells its parent."""

    def __init__(self) -> None:
        self.inputs: dict[Merit, list[Values]] = {merit: [] for merit in _SHARES}
        self.feats: set[int] = set()
        """A number for each thing that some input has done."""
        self.places: set[tuple[Any, ...]] = set()
        """Where inputs have failed."""
        self.words = Words([], [], [], [])
        self.boldness = 0.15
        self.is_fine = False
        """Whether the next round traces each instruction."""
        self.traced = {False: 0, True: 0}
        """By `is_fine`: how many of the inputs with a new step have all such steps among `feats`."""
        self._returning: set[int] = set()
        self._counts: set[tuple[int, int]] = set()

    def has_room(self, merit: Merit) -> bool:
        return merit == "step" or len(self.inputs[merit]) < _MOST_OF_A_LESSER_MERIT

    def add(self, values: Values, merit: Merit, has_returned: bool) -> None:
        self.inputs[merit].append(values)
        if merit == "step" and has_returned and self.has_room("return"):
            self.inputs["return"].append(values)

    def draw(self, chance: random.Random) -> Values | None:
        pool = self.inputs[_DRAWS[int(chance.random() * len(_DRAWS))]] or self.inputs["step"]
        # Later inputs have had fewer turns, and lie deeper in the code.
        return pool[int(len(pool) * chance.random() ** 0.5)] if pool else None

    def new_feats(self, tracer: Tracer, has_returned: bool) -> dict[Merit, set[int]]:
        """What the last run was the first to do, the greatest merit first. Most cost only subset tests."""
        counts = Counter(tracer.own)
        steps = counts.keys()
        done: list[Merit] = [] if steps <= self.feats else ["step"]
        if has_returned and not steps <= self._returning:
            self._returning.update(steps)
            done.append("return")
        if not self.is_fine and not counts.items() <= self._counts:
            self._counts.update(counts.items())
            done.append("repeat")
        if not tracer.foreign <= self.feats:
            done.append("foreign")
        return {merit: new for merit in done if (new := feats_of(merit, tracer) - self.feats)}


_DRAWS = [merit for merit, share in _SHARES.items() for _ in range(share)]


def feats_of(merit: Merit, tracer: Tracer) -> set[int]:
    if merit == "repeat":
        counts = Counter(tracer.own).items()
        return {step + _APART * min(count, _MOST_REPEATS) for step, count in counts if count > 1}
    if merit == "return":
        return {step + _APART for step in tracer.own}
    return set(tracer.own if merit == "step" else tracer.foreign)
