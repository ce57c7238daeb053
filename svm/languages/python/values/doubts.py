"""What a path rests on that nothing supports. A failure on such a path is speculative."""

from __future__ import annotations

from typing import NamedTuple

from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM


class Doubt(NamedTuple):
    reason: str
    kind: str | None = None
    """The only kind of failure that it bears on, if not on all."""
    subject: str | None = None
    """The answer that it is about, if it bears only on paths that ask something of this answer."""


DOUBTS: Slot[tuple[Doubt, ...]] = slot("doubts", (), is_memo=True)


def doubt(svm: SVM, reason: str, subject: str | None = None, *, kind: str | None = None) -> None:
    new = Doubt(reason, kind, subject)
    if new not in svm.get(DOUBTS):
        svm.set(DOUBTS, (*svm.get(DOUBTS), new))
