"""What a path rests on that nothing supports. A failure on such a path is speculative."""

from __future__ import annotations

from typing import NamedTuple

from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM


class Doubt(NamedTuple):
    reason: str
    kind: str | None = None
    """The only kind of failure that it bears on, if not on all."""


DOUBTS: Slot[tuple[Doubt, ...]] = slot("doubts", (), is_memo=True)


def doubt(svm: SVM, reason: str, kind: str | None = None) -> None:
    if (reason, kind) not in svm.get(DOUBTS):
        svm.set(DOUBTS, (*svm.get(DOUBTS), Doubt(reason, kind)))
