"""Several searches of one function that share its time, by what each has lately found."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence


class Search(ABC):
    """One way to look at a function, which can be taken up and put down."""

    weight: float
    """Its share of the time while it finds nothing."""
    finding_weight = 12.0

    def __init__(self) -> None:
        self.spent = 0.0
        """Its own seconds. Where a budget is counted, they are reckoned from its work."""
        self.has_found = False
        self._spent_at_find = 0.0
        self._due = 0.0

    @property
    @abstractmethod
    def has_work(self) -> bool: ...

    @abstractmethod
    def take_turn(self, seconds: float) -> bool:
        """Work for about so long, and add that to `spent`. True if the scenario said to stop."""

    def note_find(self) -> None:
        self.has_found, self._spent_at_find = True, self.spent

    def is_finding(self, patience: float) -> bool:
        """Finds grow rarer as a search goes on, so it may take as long again as it took for its last one."""
        return self.spent - self._spent_at_find < max(patience, self._spent_at_find)

    @staticmethod
    def level(searches: Sequence[Search]) -> None:
        """Forget who is ahead. A turn that seemed a waste under one patience may be none under another."""
        for search in searches:
            search._due = 0.0

    @staticmethod
    def next_turn(
        searches: Sequence[Search], working: Sequence[Search], seconds: float, patience: float
    ) -> bool:
        """Give a turn to the working one that is furthest behind. True if the scenario said to stop."""
        chosen = min(working, key=lambda search: search._due)
        now, before = chosen._due, chosen.spent
        for search in searches:
            search._due = max(search._due, now)  # A search saves up nothing while it has no work.
        stops = chosen.take_turn(seconds)
        weight = chosen.finding_weight if chosen.is_finding(patience) else chosen.weight
        chosen._due += max(chosen.spent - before, seconds / 10) / weight
        return stops
