"""The heap as boxes: a row that heads each object, and a row for each field, which may point at a box."""

from __future__ import annotations

from collections.abc import Iterator

from svm.debugger.value_rows import HEAP, Key, Scope
from svm.debugger.views import ValueRow, access_path

_OPEN_BOXES, _MOST_PARTS_AT_FIRST, _NAMES_SHOWN = 8, 16, 3


def heap_rows(scope: Scope) -> Iterator[ValueRow]:
    """Large boxes, and those past the first few, start folded."""
    for number, found in enumerate(scope.objects):
        first = found.names[0]
        key = (HEAP, *first)
        parts = scope.children(found.value)
        starts_open = number < _OPEN_BOXES and len(parts) <= _MOST_PARTS_AT_FIRST
        is_open = bool(parts) and (key in scope.toggled) != starts_open
        variables: list[Key] = [name for name in found.names if len(name) == 1] or [first]
        yield scope.row(key, ", ".join(map(access_path, variables[:_NAMES_SHOWN])), found.value)._replace(
            kind=scope.program.display.kind(scope.state, found.value, scope.model),
            expandable=bool(parts),
            expanded=is_open,
        )
        # A field may be an object with a box of its own; its key here must differ from that box's.
        pane = f"{HEAP}:{access_path(first)}"
        for label, part in scope.shown(parts) if is_open else ():
            target = scope.number_of(part)
            if target is None:
                yield from scope.rows((pane, *first, label), label, part, 1)
            else:
                yield scope.row((pane, *first, label), label, part)._replace(depth=1, target=target)
