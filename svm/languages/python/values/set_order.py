"""Whether a path is partway through a set's members, in an order that is the VM's and not CPython's."""

from __future__ import annotations

from typing import NamedTuple

from svm.ir.function import Function
from svm.machine.memory import Memory, Slot, slot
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
    gathers: bool
    """Whether the reducer fills or empties a container as it goes."""
    target: tuple[int, Function] | None
    """If that is a set that the program may know: its address, and the function that changes it."""
    shared: tuple[tuple[int, Memory], ...]
    """The objects that all the members' turns share: those above each address, as that memory held them."""


PASSES: Slot[tuple[Pass, ...]] = slot("passes through sets", ())
"""The passes that are under way, outermost first."""


def is_in_our_order(svm: SVM) -> bool:
    return svm.get(IN_OUR_ORDER) or bool(svm.get(PASSES))


def note_shared(svm: SVM, start: int) -> None:
    """The objects above `start` are an input or a host object, so they are older than their addresses say."""
    if passes := svm.get(PASSES):
        svm.set(PASSES, tuple(one._replace(shared=(*one.shared, (start, svm.memory))) for one in passes))


def note_read(svm: SVM, members: Ref) -> None:
    """A set that is being updated from another shows which members have come so far."""
    for under_way in svm.get(PASSES):
        target = under_way.target
        if target is not None and target[0] == members.address and target[1] is not svm.function:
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
