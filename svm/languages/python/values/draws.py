"""The values that a path has drawn from chance and from the clock. A real run is given the same ones."""

from __future__ import annotations

from svm.machine.memory import Slot, slot
from svm.terms.term import Value

DRAWS: Slot[tuple[tuple[str, Value], ...]] = slot("draws", ())
"""Each draw's source, such as `random.random`, and its value, in order."""
