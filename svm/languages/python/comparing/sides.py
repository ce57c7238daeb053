"""Two runs on one path. They share the heap and the unknowns, and each has its own slots.

So each run makes its own objects from the inputs, and sees the globals and the outside world untouched.
"""

from __future__ import annotations

from typing import Any

from rpds import HashTrieMap

from svm.languages.python.adapters.asking import QUESTION_SLOTS
from svm.languages.python.inputs.objects import CALLS
from svm.languages.python.inputs.outside_text import DOCUMENTS
from svm.languages.python.values.doubts import DOUBTS
from svm.languages.python.values.running_program import IS_OLD
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import NUMBERS, SVM
from svm.terms.term import Value

LINES_OF_OLD_RUN: Slot[tuple[int, ...]] = slot("lines run before and after the old version", (), is_memo=True)
_OTHERS: Slot[HashTrieMap[Slot[Any], Value]] = slot("the other run's slots", HashTrieMap())
_SHARED = frozenset({NUMBERS, CALLS, DOCUMENTS, DOUBTS.family, LINES_OF_OLD_RUN.family, *QUESTION_SLOTS})
"""What both runs are told, what the path as a whole rests on, and the names that models have used."""


def other_side(memory: Memory) -> Memory:
    """The memory as the other run has it."""
    slots = memory.get(_OTHERS)
    for place, value in memory.slots.items():
        if place.family in _SHARED:
            slots = slots.insert(place, value)
    slots = slots.insert(_OTHERS, memory.slots.discard(_OTHERS)).insert(IS_OLD, not memory.get(IS_OLD))
    return memory.with_slots(slots)


def change_sides(svm: SVM) -> None:
    svm.memory = other_side(svm.memory)


def note_lines_run(svm: SVM) -> None:
    svm.set(LINES_OF_OLD_RUN, (*svm.get(LINES_OF_OLD_RUN), svm.visits.count if svm.visits else 0))
