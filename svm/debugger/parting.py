"""Finds where two versions part, on a path that runs the old one and then the new one."""

from __future__ import annotations

import difflib
from itertools import islice
from typing import NamedTuple

from svm.debugger.session import Bookmark, Session
from svm.debugger.timeline import Point
from svm.machine.program import Program
from svm.machine.state import ExecutionState
from svm.search.tree import lines_run
from svm.terms.model import Model

_MOST_LINES = 300


class _Line(NamedTuple):
    """A line that is about to run."""

    point: Point
    state: ExecutionState
    text: str


def go_to_parting(session: Session, end: Point, model: Model) -> str | None:
    """Bookmark the line of each run, and select the new one's. Gives what to tell the user."""
    counts = session.program.two_runs(session.timeline.state(end))
    if counts is None:
        return None
    old, new = _lines(session, end, counts[0], counts[1]), _lines(session, end, counts[1], None)
    if not old or not new:
        return None
    old_line, new_line = _parting(session, old, new, model)
    session.bookmarks.setdefault(old_line.point, Bookmark("the old version parts here", saved=True))
    session.bookmarks.setdefault(new_line.point, Bookmark("the new version parts here", saved=True))
    for line in (old_line, new_line):
        session.exemplify(line.point, model)
    session.go(new_line.point)
    return (
        f"they part here, where the old one runs `{old_line.text}` (line {old_line.state.span.line}),"
        " and L lists both places"
    )


def _lines(session: Session, end: Point, after: int, last: int | None) -> list[_Line]:
    """The first lines of the path past a count of lines run."""
    points = (
        Point(node, offset)
        for node in reversed(list(end.node.ancestry()))
        for offset in range(max(after - lines_run(node.start), 0) + 1, node.length + 1)
        if last is None or lines_run(node.start) + offset <= last
    )
    found = []
    for point in islice(points, _MOST_LINES):
        state = session.timeline.state(point)
        source = session.source(state.span.file).split("\n")
        found.append(_Line(point, state, "".join(source[state.span.line - 1 : state.span.line]).strip()))
    return found


def _parting(session: Session, old: list[_Line], new: list[_Line], model: Model) -> tuple[_Line, _Line]:
    """Lines that only read differently do not count, if the runs meet again with the same variables."""
    matcher = difflib.SequenceMatcher(None, [each.text for each in old], [each.text for each in new], False)
    parted = old[0], new[0]
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            parted = old[min(old_start, len(old) - 1)], new[min(new_start, len(new) - 1)]
            continue
        for pair in zip(old[old_start:old_end], new[new_start:new_end], strict=True):
            values = [_values(session.program, each.state, model) for each in pair]
            if any(values[0][name] != values[1][name] for name in values[0].keys() & values[1].keys()):
                return parted
            parted = pair
    return parted


def _values(program: Program, state: ExecutionState, model: Model) -> dict[str, str]:
    return {
        name: program.display.example(state, value, model)
        for name, value in program.variables(state, state.frame)
    }
