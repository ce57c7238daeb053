"""Moving about the tree, the stack and the source. Nothing here runs the program further."""

from __future__ import annotations

import os
from itertools import chain, islice

from svm.debugger import commands
from svm.debugger.labels import ending, label
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import Point
from svm.debugger.views import Answer, Item, Position, Status
from svm.errors import InputError
from svm.search.tree import Node


@handlers.of(commands.select)
def select(session: Session, position: Position) -> None:
    _choose(session, session.point(Position(*position)))


def _choose(session: Session, point: Point) -> None:
    session.replaying = False
    session.go(point)


def _row(session: Session) -> int:
    """The selected node's row, or that of its nearest ancestor which has one."""
    for node in session.cursor.node.ancestry():
        index = session.outline.index(node)
        if index >= 0:
            return index
    return -1


@handlers.of(commands.move)
def move(session: Session, rows: int) -> None:
    # Within the window, go by the rows that the user sees, although a run may have added others.
    outline, shown, node = (
        session.outline,
        session.outline.shown,
        session.outline.last_of(session.cursor.node),
    )
    if node in shown and 0 <= shown.index(node) + rows < len(shown):
        _choose(session, Point.last(shown[shown.index(node) + rows]))
        return
    for node, _ in islice(outline.rows(max(0, min(_row(session) + rows, outline.total - 1))), 1):
        _choose(session, Point.last(node))


@handlers.of(commands.select_parent)
def select_parent(session: Session) -> None:
    if parent := session.outline.top_of(session.outline.last_of(session.cursor.node)).parent:
        _choose(session, Point.last(parent))


@handlers.of(commands.select_child)
def select_child(session: Session) -> None:
    outline = session.outline
    node = outline.last_of(session.cursor.node)
    if node in outline.folded:
        outline.toggle_fold(node)
    onward = [below for below in session.route.node.ancestry() if below.parent is node]
    shown = [child for child in onward or node.children if outline.index(child) >= 0]
    if shown:
        _choose(session, Point.last(outline.last_of(min(shown, key=outline.index))))


@handlers.of(commands.scroll)
def scroll(session: Session, rows: int) -> None:
    session.outline.top += rows


@handlers.of(commands.toggle_fold)
def toggle_fold(session: Session) -> None:
    node = session.outline.last_of(session.cursor.node)
    if not node.children and (parent := session.outline.top_of(node).parent):
        node = parent
        _choose(session, Point.last(node))
    if node.children:
        session.outline.toggle_fold(node)


@handlers.of(commands.set_filter)
def set_filter(session: Session, statuses: tuple[Status, ...]) -> Answer:
    outline = session.outline
    outline.set_filter(tuple(statuses))
    if not statuses:
        return Answer("Showing every path")
    if "dead" in statuses and len(statuses) > 1:
        return Answer("Showing every path, and the dead sides")
    if outline.index(session.cursor.node) < 0:
        for node, _ in outline.rows():
            if session.explorer.status(node) in statuses:
                _choose(session, Point.last(node))
                break
    return Answer(f"Showing only {', '.join(statuses)} paths" + ("" if outline.total else "; there are none"))


@handlers.of(commands.search)
def search(session: Session, text: str = "") -> Answer | None:
    """Try the rows after the selection, then those that are folded away, then the rest."""
    text = session.searched = text.strip() or session.searched
    if not text:
        return Answer("Nothing to search for")
    outline, wanted, row = session.outline, text.casefold(), _row(session)

    def matches(node: Node) -> bool:
        words = label(session, outline.top_of(node)), session.explorer.status(node), ending(session, node.tip)
        return wanted in " ".join(words).casefold()

    folded = (node for top in outline.folded if not outline.filter for node in islice(top.subtree(), 1, None))
    after, before = outline.rows(row + 1), islice(outline.rows(), row + 1)
    for node in chain((node for node, _ in after), folded, (node for node, _ in before)):
        session.solver.attend()
        if matches(node):
            _choose(session, Point.last(node))
            return None
    return Answer(f"No row has {text}")


@handlers.of(commands.select_frame)
def select_frame(session: Session, level: int) -> Answer | None:
    if not 0 <= level < session.state.frame.depth:
        return Answer(f"This is the {'innermost' if level < 0 else 'outermost'} frame")
    session.level, session.shown = level, None
    return None


@handlers.of(commands.frame_up)
def frame_up(session: Session) -> Answer | None:
    return select_frame(session, session.level + 1)


@handlers.of(commands.frame_down)
def frame_down(session: Session) -> Answer | None:
    return select_frame(session, session.level - 1)


@handlers.of(commands.show_source)
def show_source(session: Session, file: str, line: int) -> Answer | None:
    if not line or not session.source(file):
        return Answer("That has no line in the source")
    session.shown = file, line
    return None


@handlers.of(commands.toggle_value)
def toggle_value(session: Session, key: tuple[str, ...]) -> None:
    session.toggled ^= {tuple(key)}


@handlers.of(commands.toggle_exact)
def toggle_exact(session: Session) -> Answer:
    session.exact = not session.exact
    return Answer("Showing the exact terms" if session.exact else "Showing the source's words")


@handlers.of(commands.project_files)
def project_files(session: Session) -> Answer:
    files = session.project_files()
    return Answer("Files", tuple(Item(os.path.relpath(file), file=file) for file in files))


def file_named(session: Session, name: str) -> str:
    """The project's file, or one that has run, whose path ends so."""
    seen = (function.span.file for function in session.explorer.functions)
    known = {os.path.realpath(file): file for file in (*session.project_files(), *seen)}
    if (exact := known.get(os.path.realpath(name))) is not None:
        return exact
    found = sorted(file for path, file in known.items() if path.endswith(os.sep + name))
    if len(found) != 1:
        several = ", ".join(map(os.path.relpath, found[:3]))
        raise InputError(f"{name} could be any of {several}" if found else f"the project has no file {name}")
    return found[0]
