"""What a language offers so that real runs can guide a search."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from svm.machine.program import Witness


class Harvest(NamedTuple):
    """What one round of real runs found. None of it is evidence until it has been run alone."""

    runs: int
    cpu_seconds: float
    kept: list[Witness]
    """The inputs that took a branch of the target's package for the first time."""
    failures: list[Witness]
    """A shrunk input for each failure at a new place."""
    useful_seeds: frozenset[int]
    """The positions of the seeds that are among `kept`."""
    has_progressed: bool
    """Whether an input that was no seed is among `kept`."""
    is_futile: bool
    """Whether no run told anything, since each was refused something or took too long."""


class Mutator(Protocol):
    """Runs the real program on changed inputs, and remembers those that reached something new."""

    def run_round(self, seeds: Sequence[Witness], runs: int, seconds: float) -> Harvest:
        """Run the seeds, and then mutations until either limit is met."""
