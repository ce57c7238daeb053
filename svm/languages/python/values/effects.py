"""What a path has done to the outside world. It is noted only for a comparison, or to be shown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

EFFECTS: Slot[tuple[tuple[str, Value, Value], ...]] = slot("effects", ())
"""What was done, to what, and with which value."""
PRINTED: Slot[tuple[Value, ...]] = slot("standard output", ())
_Texts: TypeAlias = "tuple[Value, _Texts] | None"
_SHOWN: Slot[_Texts] = slot("standard output of a traced path", None, is_memo=True)


def tell(svm: SVM, what: str, value: Value, about: Value = None) -> None:
    if svm.program.options.against is not None:
        others = [each for each in svm.get(EFFECTS) if each[0] != what or each[1] is not about]
        svm.set(EFFECTS, (*others, (what, about, value)))


def note_printed(svm: SVM, text: Value) -> None:
    if svm.program.options.against is not None:
        svm.set(PRINTED, (*svm.get(PRINTED), text))
    if svm.decisions is not None:
        svm.set(_SHOWN, (text, svm.get(_SHOWN)))


def shown_texts(memory: Memory) -> Iterator[Value]:
    """Newest first."""
    link = memory.get(_SHOWN)
    while link is not None:
        text, link = link
        yield text
