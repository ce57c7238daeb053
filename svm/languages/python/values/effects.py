"""What a path has done to the outside world. It is noted only where two versions are compared."""

from __future__ import annotations

from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

EFFECTS: Slot[tuple[tuple[str, Value, Value], ...]] = slot("effects", ())
"""What was done, to what, and with which value."""
PRINTED: Slot[tuple[Value, ...]] = slot("standard output", ())


def tell(svm: SVM, what: str, value: Value, about: Value = None) -> None:
    if svm.program.options.against is not None:
        others = [each for each in svm.get(EFFECTS) if each[0] != what or each[1] is not about]
        svm.set(EFFECTS, (*others, (what, about, value)))


def note_printed(svm: SVM, text: Value) -> None:
    if svm.program.options.against is not None:
        svm.set(PRINTED, (*svm.get(PRINTED), text))
