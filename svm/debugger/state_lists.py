"""Lists of states: failures, those that passed a line, bookmarks; and two states side by side."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

from svm.debugger import commands
from svm.debugger.heap_rows import heap_rows
from svm.debugger.labels import call_text, ending, label, one_line, plural
from svm.debugger.session import Bookmark, Session, handlers
from svm.debugger.timeline import END, Point, spans
from svm.debugger.value_rows import Scope
from svm.debugger.views import Answer, Item, access_path
from svm.engine.decisions import decisions_of
from svm.engine.report import has_witness, outcome_of
from svm.errors import InputError
from svm.search.tree import Node, lines_run

_MAX_ITEMS = 200
_MAX_IN_GROUP = 5
_CONDITIONS_SHOWN = 3


def _call(session: Session, point: Point) -> str:
    state = session.timeline.state(point)
    return one_line(call_text(session, state, session.findings(point).model)) if has_witness(state) else ""


@handlers.of(commands.failures)
def failures(session: Session) -> Answer:
    groups: defaultdict[tuple[str, int, str | None], list[Node]] = defaultdict(list)
    for node in sorted(session.explorer.failures, key=lambda node: (lines_run(node.tip), node.depth)):
        outcome = outcome_of(node.tip)
        assert outcome is not None
        groups[outcome.span.file, outcome.span.line, outcome.kind].append(node)
    items = []
    for (file, line, kind), nodes in list(groups.items())[:_MAX_ITEMS]:
        heading = session.item(Point(nodes[0], END), f"{kind} at line {line}", plural(len(nodes), "path"))
        items.append(heading._replace(heading=True, file=file))
        for node in nodes[:_MAX_IN_GROUP]:
            detail = plural(lines_run(node.tip), "line") + (", approximate" if node.tip.marks else "")
            items.append(session.item(Point(node, END), _call(session, Point(node, END)), detail))
    return Answer("Failures" if items else "No failure has been found", tuple(items))


def _last_conditions(session: Session, node: Node) -> str:
    chosen = (each for each in node.ancestry() if each.parent and each.start.depth > each.parent.start.depth)
    texts = [label(session, each) for each in islice(chosen, _CONDITIONS_SHOWN)][::-1]
    return ", ".join(["…"] * (node.start.depth > _CONDITIONS_SHOWN) + texts) or "on every input"


@handlers.of(commands.states_at)
def states_at(session: Session, file: str, line: int) -> Answer:
    items, count = [], 0
    for node in session.tree.nodes if line in session.explorer.reached.get(file, ()) else ():
        session.solver.attend()
        for offset, span in enumerate(spans(node), 1):
            if span.line == line and span.file == file and (count := count + 1) <= _MAX_ITEMS:
                point = Point(node, offset)
                text = _last_conditions(session, node)
                step = f"step {lines_run(node.start) + offset}"
                items.append(Item(text, step, file, line, point.position, session.explorer.status(node)))
    if not items:
        return Answer(f"No state has passed line {line}")
    shown = f"; the first {_MAX_ITEMS}" if count > _MAX_ITEMS else ""
    return Answer(f"{plural(count, 'state')} passed line {line}{shown}", tuple(items))


@handlers.of(commands.bookmark)
def bookmark(session: Session, note: str = "") -> Answer:
    if not has_witness(session.state):
        raise InputError("no known input reaches this state, so it cannot be kept")
    session.bookmarks[session.cursor] = Bookmark(note)
    return Answer("Bookmarked")


@handlers.of(commands.remove_bookmark)
def remove_bookmark(session: Session) -> Answer:
    removed = session.bookmarks.pop(session.cursor, None)
    return Answer("Removed the bookmark" if removed else "This state has no bookmark")


@handlers.of(commands.bookmarks)
def bookmarks(session: Session) -> Answer:
    items = tuple(
        session.item(
            point,
            kept.note or label(session, point.node),
            _call(session, point) + ("" if kept.saved else " (unsaved)"),
        )
        for point, kept in session.bookmarks.items()
    )
    return Answer("Bookmarks" if items else "No bookmarks", items)


@handlers.of(commands.mark)
def mark(session: Session) -> Answer:
    session.marked = None if session.marked == session.cursor else session.cursor
    return Answer("Marked; select another state and compare" if session.marked else "Removed the mark")


@handlers.of(commands.compare)
def compare(session: Session) -> Answer:
    marked, here = session.marked, session.cursor
    if marked is None or marked == here:
        raise InputError("mark one state, then select another to compare with it")
    points = {"marked": marked, "selected": here}
    states = {name: session.timeline.state(point) for name, point in points.items()}
    items = _parting(session, points)
    items += _section(
        "Endings",
        [
            session.item(points[name], f"{points[name].node.status}: {ending(session, state)}", name)
            for name, state in states.items()
            if outcome_of(state)
        ],
    )
    told = [
        {
            (str(each), each.file, each.line): None
            for each in decisions_of(session.program, state, state.path.model)
        }
        for state in states.values()
    ]
    items += _section(
        "Constraints",
        [
            Item(text, f"{name} only", file, line)
            for name, own, other in zip(points, told, told[::-1], strict=True)
            for text, file, line in own
            if (text, file, line) not in other
        ],
    )
    (old_variables, old_heap), (variables, heap) = (_described(session, point) for point in points.values())
    items += _section("Variables", _differences(old_variables, variables))
    items += _section("Objects", _differences(old_heap, heap))
    return Answer("The marked state → the selected state", tuple(items))


def _section(title: str, items: list[Item]) -> list[Item]:
    return [Item(title, heading=True), *items[:_MAX_ITEMS]] if items else []


def _parting(session: Session, points: dict[str, Point]) -> list[Item]:
    paths = [list(point.node.ancestry())[::-1] for point in points.values()]
    for one, other in zip(*paths, strict=False):
        if one is not other:
            sides = zip(points, (one, other), strict=True)
            items = [session.item(Point(node, 0), label(session, node), name) for name, node in sides]
            return _section(f"They part at line {min(item.line for item in items)}", items)
    return [Item("They are on one path", heading=True)]


def _described(session: Session, point: Point) -> tuple[dict[str, str], dict[str, str]]:
    """Variables, and then the fields of objects, by access path."""
    state = session.timeline.state(point)
    scope = Scope(session, state, next(state.frame.visible(), state.frame), session.findings(point).model)
    scope.toggled = set()
    fields = {access_path(row.key[1:]): row.value or row.example for row in heap_rows(scope) if row.depth}
    return {row.name: row.value or row.example for row in scope.variables()}, fields


def _differences(old: dict[str, str], new: dict[str, str]) -> list[Item]:
    return [
        Item(name, f"{old.get(name, '(none)')} → {new.get(name, '(none)')}")
        for name in old | new
        if old.get(name) != new.get(name)
    ]
