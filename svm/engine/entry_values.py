"""In a term, a name is an input as it was at entry. Where that has changed, it reads `old(name)`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from svm.engine.source_words import without_quoted
from svm.machine.display import Display
from svm.machine.state import ExecutionState
from svm.terms.term import TooLargeError, Value

_ACCESS_PATH = re.compile(r"(?<![\w.])[^\W\d]\w*(\.\w+|\[\d+\])*(?![\w(=])")
_LABEL = re.compile(r"\w+|\[\d+\]")


def with_old_marked(
    text: str, display: Display, state: ExecutionState, variables: Mapping[str, Value]
) -> str:
    pieces, done = [], 0
    for found in _ACCESS_PATH.finditer(without_quoted(text)):
        if _has_moved_on(found[0], display, state, variables):
            pieces += [text[done : found.start()], f"old({found[0]})"]
            done = found.end()
    return "".join(pieces) + text[done:]


def value_at(
    labels: Sequence[str], display: Display, state: ExecutionState, variables: Mapping[str, Value]
) -> tuple[Value] | None:
    """The value at an access path, in a tuple since it may itself be `None`."""
    found = (variables[labels[0]],) if labels[0] in variables else None
    for label in labels[1:]:
        parts = {} if found is None else dict(display.children(state, found[0]))
        found = (parts[label],) if label in parts else None
    return found


def _has_moved_on(path: str, display: Display, state: ExecutionState, variables: Mapping[str, Value]) -> bool:
    found = value_at(_LABEL.findall(path), display, state, variables)
    if found is None:
        return False
    try:
        described = display.describe(state, found[0]).removesuffix(" (lazy)")
    except TooLargeError:
        return True
    if display.identity(state, found[0]) is not None or described == display.syntax.null:
        return False  # An object is described by its parts, which are looked at by themselves.
    return described != path
