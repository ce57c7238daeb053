"""Whether a path is partway through a set's members, in an order that is the VM's and not CPython's."""

from __future__ import annotations

from typing import NamedTuple

from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.references import Ref

OBSERVED = "the order of a set's members was observed"
IN_OUR_ORDER: Slot[bool] = slot("a set is being reduced", False)
"""It is set while the members go to something that forgets their order, provided that nothing goes wrong."""


class Pass(NamedTuple):
    """One reducer's way through a set's members, from the first that it takes until it takes no more."""

    iterators: tuple[int, ...]
    """The addresses of the set's iterator, and of the generators that the members go through."""
    height: int
    """How many frames there are when a member is taken. Any other reader of the iterator has more."""
    allocated: int
    """The objects up to this address are older than the pass, so all the members' turns share them."""


PASSES: Slot[tuple[Pass, ...]] = slot("passes through sets", ())
"""The passes that are under way, outermost first."""


def is_in_our_order(svm: SVM) -> bool:
    return svm.get(IN_OUR_ORDER) or bool(svm.get(PASSES))


def note_step(svm: SVM, iterator: Ref) -> None:
    """What one member's turn takes from an iterator is missing in another's."""
    for under_way in svm.get(PASSES):
        if iterator.address <= under_way.allocated and iterator.address not in under_way.iterators:
            svm.mark(OBSERVED)


def end_reduction(svm: SVM) -> bool:
    """Whether what has just been reduced came from a set."""
    was_set = svm.get(IN_OUR_ORDER)
    if was_set:
        svm.set(IN_OUR_ORDER, False)
    return was_set


def note_effect(svm: SVM) -> None:
    """Something runs that may change the program's objects, and so tell the order."""
    if is_in_our_order(svm):
        svm.mark(OBSERVED)


def note_exception(svm: SVM) -> None:
    """In another order, another member might have raised first."""
    if end_reduction(svm) or svm.get(PASSES):
        svm.mark(OBSERVED)
