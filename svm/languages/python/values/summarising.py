"""What ordinary code must note or avoid while a proof by loop summaries runs it. See `summaries/loops`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from svm.languages.python.values.set_order import note_shared
from svm.machine.memory import Memory, Slot, slot
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM


class FirstLook(NamedTuple):
    """A note that the objects past address `start` were there all along, and the path only now saw them."""

    start: int
    memory: Memory
    """The memory just after they were made."""


AT_LOOP_HEAD: Slot[Callable[[SVM, Value], None] | None] = slot("at loop head", None, is_memo=True)
"""What the proof does as a loop turns, given what the loop walks. Only a proof sets it."""
FIRST_LOOKS: Slot[tuple[FirstLook, ...]] = slot("first looks", (), is_memo=True)
IDENTITIES_LOST: Slot[bool] = slot("identities lost", False, is_memo=True)
"""Set once the proof has let a new input stand for any of the real ones."""


def is_summarising(svm: SVM) -> bool:
    return svm.get(AT_LOOP_HEAD) is not None


def note_first_look(svm: SVM, start: int) -> None:
    """Tells a proof that an input was just made, or a host object adopted.

    `start` is `memory.allocated` from before.
    """
    note_shared(svm, start)
    if is_summarising(svm):
        svm.set(FIRST_LOOKS, (*svm.get(FIRST_LOOKS), FirstLook(start, svm.memory)))


def rely_on_identity(svm: SVM) -> None:
    """Cuts a proof's path if it has lost identities. Call it before taking two references for two objects."""
    if svm.get(IDENTITIES_LOST):
        svm.cut("a loop's summary does not say which object this is", "limit")
