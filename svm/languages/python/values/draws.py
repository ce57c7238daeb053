"""The values that a path has drawn from chance and from the clock. A real run is given the same ones."""

from __future__ import annotations

from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, SlotFamily, slot
from svm.machine.svm import SVM
from svm.terms.term import Bound, Sort, Term, Value, symbol

DRAWS: Slot[tuple[tuple[str, Value], ...]] = slot("draws", ())
"""Each draw's source, such as `random.random`, and its value, in order."""
_TURNS: SlotFamily[str, int] = SlotFamily("turns", 0, is_memo=True)


def note_clock(svm: SVM) -> None:
    assumption = "the clock shows a time from 2000 to 2200, and no hour that the time zone repeats"
    python_of(svm).types.notes[assumption] = None


def next_turn(svm: SVM, name: str) -> int:
    """Like `SVM.next_number`, but two versions that are compared each count from 1, and so get one series."""
    turn = svm.get(_TURNS[name]) + 1
    svm.set(_TURNS[name], turn)
    return turn


def next_draw(svm: SVM, name: str, sort: Sort, lowest: Bound = None, highest: Bound = None) -> Term:
    return symbol(f"{name}#{next_turn(svm, name)}", sort, lowest, highest)()
