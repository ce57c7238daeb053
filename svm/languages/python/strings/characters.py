"""A str as a sequence of one-character strings."""

from __future__ import annotations

from svm.languages.python.sequences.captions import operand_text
from svm.languages.python.sequences.segments import Show, Source, Valuation
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.machine.svm import SVM
from svm.terms.term import Value


def character(svm: SVM, seq: Seq, index: Value) -> Value:
    """One character as a str. It is a view, not a bare code, so that the source can simplify tests on it."""
    return text.text_of(str, seq.part(svm, index, 1))


class Characters(Source):
    """The characters of a str, each as a str."""

    def __init__(self, seq: Seq) -> None:
        self.seq, self.size = seq, seq.length

    def read(self, svm: SVM, index: Value) -> Value:
        return character(svm, self.seq, index)

    def peek(self, model: Valuation, index: int) -> Value:
        return text.text_of(str, Seq.of([self.seq.peek(model, index)]))

    def holds_only(self, classes: tuple[type, ...]) -> bool:
        return str in classes

    def describe(self, show: Show) -> str:
        return f"list({operand_text(self.seq, str)})"


def characters(svm: SVM, value: Value) -> Seq:
    if type(value) is str:
        return Seq.of(value)
    seq = text.codes(svm, value).narrowed(svm)
    return Seq.view(Characters(seq), seq.length)
