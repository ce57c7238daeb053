"""Messages of errors that models raise. Passing one on is exact, and looking into it marks the path."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.machine.svm import SVM
from svm.terms.term import Value

_INEXACT = "the words of a built-in error's message may differ from CPython's"


def worded_by_host(word: Callable[..., str], operands: tuple[Value, ...], caption: str) -> text.Text:
    """The message `word(*operands)`, which is worked out only for an example. `caption` stands for it."""

    def codes(svm: SVM) -> Seq:
        svm.mark(_INEXACT)
        return text.codes(svm, word(*[text.example(operand, svm.path.model) for operand in operands]))

    return text.Later(str, codes, word, operands, caption, filled=True)


def in_our_words(message: Any) -> text.Text:
    """A message that a model wrote."""

    def codes(svm: SVM) -> Seq:
        svm.mark(_INEXACT)
        return text.codes(svm, message)

    return text.Later(str, codes, str, (message,), "{}", filled=True)
