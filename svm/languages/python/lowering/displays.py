"""What fills the displays of dicts and sets, and the keywords of a call."""

from __future__ import annotations

from typing import Any

from svm.languages.python.runtime.registry import interpreted, primitive
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM


@interpreted
def merge_into(mapping: dict[Any, Any], other: Any) -> None:
    if not hasattr(other, "keys"):
        raise TypeError(f"{type(other).__name__!r} object is not a mapping")
    mapping.update(other)


@primitive
def _note_order(svm: SVM) -> None:
    svm.mark("a display failed before its later items had been worked out")


@interpreted
def insert_early(add: Any, *args: Any) -> None:
    try:
        add(*args)
    except Exception:
        _note_order()
        raise


def joined_keywords(svm: SVM, earlier: tuple[Any, ...], more: tuple[Any, ...]) -> tuple[Any, ...]:
    """CPython refuses a repeated name before it works out the later keywords."""
    names = {name for name, _ in earlier if type(name) is str}
    for name, _ in more:
        if type(name) is str and name in names:
            throw(svm, TypeError, f"got multiple values for keyword argument {name!r}")
    return earlier + more
