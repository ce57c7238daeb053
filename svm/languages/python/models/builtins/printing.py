"""`print`. What goes to the terminal is dropped, but its text is still made, since that can fail."""

from __future__ import annotations

import sys
from typing import Any

from svm.languages.python.runtime.registry import interpreted_model, primitive
from svm.machine.svm import SVM
from svm.terms.term import Value


@primitive
def _is_terminal(svm: SVM, file: Value) -> bool:
    return file is None or any(
        file is stream for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    )


@interpreted_model(print)
def _print(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    if sep is not None and not isinstance(sep, str):
        raise TypeError(f"sep must be None or a string, not {type(sep).__name__}")
    if end is not None and not isinstance(end, str):
        raise TypeError(f"end must be None or a string, not {type(end).__name__}")
    texts = [str(value) for value in values]
    if not _is_terminal(file):
        for position, shown in enumerate(texts):
            if position:
                file.write(" " if sep is None else sep)
            file.write(shown)
        file.write("\n" if end is None else end)
