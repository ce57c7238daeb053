"""`print`. What goes to the terminal is dropped, but its text is still made, since that can fail."""

from __future__ import annotations

import sys
from typing import Any

from svm.languages.python.host.isolation import is_standard_stream
from svm.languages.python.runtime.registry import interpreted_model, primitive
from svm.languages.python.values.effects import note_printed
from svm.languages.python.values.host_attributes import writes_to
from svm.machine.svm import SVM
from svm.terms.term import Value


@primitive
def _is_terminal(svm: SVM, file: Value) -> bool:
    return is_standard_stream(file) and not writes_to(svm, file)


@primitive
def _drop(svm: SVM, shown: Value) -> None:
    check_printable(svm, shown)


@primitive
def _show(svm: SVM, shown: Value) -> None:
    check_printable(svm, shown)
    note_printed(svm, shown)


def check_printable(svm: SVM, shown: Value) -> None:
    """A stream may refuse a lone surrogate. For unknown text, the report assumes that it does not."""
    if type(shown) is str and any(0xD800 <= code < 0xE000 for code in map(ord, shown)):
        svm.hand_over("writing a lone surrogate to a standard stream is not modelled")


@interpreted_model(print)
def _print(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    if file is None:
        file = sys.stdout
        if file is None:
            return
    if sep is not None and not isinstance(sep, str):
        raise TypeError(f"sep must be None or a string, not {type(sep).__name__}")
    if end is not None and not isinstance(end, str):
        raise TypeError(f"end must be None or a string, not {type(end).__name__}")
    is_terminal = _is_terminal(file)
    show = _show if file is sys.stdout else _drop
    for position, value in enumerate(values):
        if position:
            (show if is_terminal else file.write)(" " if sep is None else str(sep))
        (show if is_terminal else file.write)(str(value))
    (show if is_terminal else file.write)("\n" if end is None else str(end))
    if flush and not is_terminal:
        file.flush()
