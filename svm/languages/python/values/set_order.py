"""Whether a path is partway through a set's members, in an order that is the VM's and not CPython's."""

from __future__ import annotations

from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM

OBSERVED = "the order of a set's members was observed"
IN_OUR_ORDER: Slot[bool] = slot("a set is being reduced", False)
"""It is set while the members go to something that forgets their order, provided that nothing goes wrong."""


def end_reduction(svm: SVM) -> bool:
    """Whether what has just been reduced came from a set."""
    was_set = svm.get(IN_OUR_ORDER)
    if was_set:
        svm.set(IN_OUR_ORDER, False)
    return was_set


def note_effect(svm: SVM) -> None:
    """Something runs that may change the program's objects, and so tell the order."""
    if svm.get(IN_OUR_ORDER):
        svm.mark(OBSERVED)


def note_exception(svm: SVM) -> None:
    """In another order, another member might have raised first."""
    if end_reduction(svm):
        svm.mark(OBSERVED)
