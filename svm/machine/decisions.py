"""What a traced path has decided at each place in the user's code. `engine/decisions.py` words it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rpds import HashTrieMap

from svm.ir.function import Function
from svm.machine.memory import Memory
from svm.solver.path import Constraint

if TYPE_CHECKING:
    from svm.machine.state import Frame

_Constraints: TypeAlias = "tuple[Constraint, _Constraints] | None"
_Place: TypeAlias = tuple[Function, int] | str | None
"""An instruction, the text of an assumption of the user's, or the harness."""


class Decided(NamedTuple):
    """All the times that a path passed one place: a test in the source, or an operation that forked.

    Only the last time keeps its frame and memory, so a loop costs no more than one turn.
    """

    order: int
    frame: Frame | None
    """The innermost frame of the user's own code, if any was active."""
    memory: Memory
    times_true: int = 0
    times_false: int = 0
    last_side: bool | None = None
    added: _Constraints = None
    assumption: str | None = None

    def constraints(self) -> Iterator[Constraint]:
        """What the path gained here, newest first. That includes the forks of models and libraries."""
        link = self.added
        while link is not None:
            constraint, link = link
            yield constraint


class Decisions(NamedTuple):
    places: HashTrieMap[_Place, Decided] = HashTrieMap()
    noted: int = 0
    """How often any place was passed."""

    def at(self, frame: Frame | None, memory: Memory) -> Decided:
        """The record of the frame's instruction so far, as it is passed once more."""
        old = self.places.get(_place_of(frame))
        return Decided(0, frame, memory) if old is None else old._replace(frame=frame, memory=memory)

    def with_test(self, frame: Frame, memory: Memory, side: bool) -> Decisions:
        old = self.at(frame, memory)
        counts = old.times_true + side, old.times_false + (not side)
        return self._with(_place_of(frame), Decided(0, frame, memory, *counts, side, old.added))

    def with_constraint(self, frame: Frame | None, memory: Memory, constraint: Constraint) -> Decisions:
        old = self.at(frame, memory)
        return self._with(_place_of(frame), old._replace(added=(constraint, old.added)))

    def with_assumption(self, text: str, memory: Memory, constraint: Constraint) -> Decisions:
        return self._with(text, Decided(0, None, memory, added=(constraint, None), assumption=text))

    def in_order(self) -> list[Decided]:
        """By when each place was last passed."""
        return sorted(self.places.values(), key=lambda each: each.order)

    def _with(self, place: _Place, decided: Decided) -> Decisions:
        return Decisions(self.places.insert(place, decided._replace(order=self.noted)), self.noted + 1)


def _place_of(frame: Frame | None) -> _Place:
    return None if frame is None else (frame.function, frame.pc)
