"""Moving along one path, line by line."""

from __future__ import annotations

import math
import time

from svm.debugger import breakpoints, commands
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import END, Point
from svm.debugger.views import Answer
from svm.errors import InputError
from svm.search.tree import Node, lines_run


def live_sides(node: Node) -> list[Node]:
    return [side for side in node.sides if side.status != "dead" or side.start is not side.tip]


def _route(session: Session) -> dict[Node, Node]:
    """The child that the selected path takes from each of its nodes."""
    return {node.parent: node for node in session.route.node.ancestry() if node.parent}


def _following(session: Session, point: Point, route: dict[Node, Node]) -> Point | None:
    node, offset = point
    child = route.get(node)
    if child is not None and child in node.assumptions:
        if offset == min(lines_run(child.start) - lines_run(node.start), node.length):
            return Point(child, 0)
        child = None
    if offset == END:
        return Point(child or node.sides[0], 0) if node.sides else None
    while offset == node.length and node.status == "open":
        session.solver.attend()
        session.explorer.advance(node)
    return Point(node, offset + 1 if offset < node.length else END)


def _step(session: Session, deepest: float, forks: bool = True) -> Answer | None:
    """Go on to a line or fork with at most that many calls active, or a breakpoint, or the path's end."""
    start = point = session.cursor
    route, notice = _route(session), None
    while (following := _following(session, point, route)) is not None:
        point = following
        session.solver.attend()
        if point.offset == 0:
            continue
        state = session.timeline.state(point)
        if point.offset != END:
            if state.frame.depth <= deepest or (notice := breakpoints.test(session, point)):
                break
        elif (
            forks
            and not session.replaying
            and state.frame.depth <= deepest
            and len(live_sides(point.node)) > 1
        ):
            break
    if point == start:
        return Answer("This path has ended; step back, or select another")
    session.go(point, before=start)
    return notice


def enter(session: Session) -> None:
    """Go to the target's first line."""
    _step(session, math.inf, forks=False)
    session.before = None


@handlers.of(commands.step_into)
def step_into(session: Session) -> Answer | None:
    return _step(session, math.inf)


@handlers.of(commands.step_over)
def step_over(session: Session) -> Answer | None:
    return _step(session, max(session.frame.depth, 1))


@handlers.of(commands.step_out)
def step_out(session: Session) -> Answer | None:
    return _step(session, session.frame.depth - 1)


@handlers.of(commands.step_back)
def step_back(session: Session) -> Answer | None:
    point = session.cursor.previous()
    if point is None:
        return Answer("This is the entry")
    session.go(point)
    return None


@handlers.of(commands.pick_side)
def pick_side(session: Session, index: int) -> Answer | None:
    fork = session.cursor
    if fork.offset != END or not 0 <= index < len(fork.node.sides):
        raise InputError("there is no such side here; step to a fork first")
    session.go(Point(fork.node.ordered_sides[index], 0), before=fork)
    notice = None if session.cursor.offset == END else _step(session, math.inf)
    session.before = fork
    return notice


@handlers.of(commands.rewind)
def rewind(session: Session) -> Answer:
    first = session.cursor
    for node in first.node.ancestry():
        if lines_run(node.start) == 0 and node.length:
            first = Point(node, 1)
            break
    session.go(first)
    session.replaying = True
    session.forget_findings()
    return Answer("At the entry; steps now follow the selected path")


@handlers.of(commands.play)
def play(session: Session, seconds: float = 0.4) -> Answer | None:
    if session.cursor == session.route and session.cursor.previous() is not None:
        rewind(session)
    session.replaying, goal = True, session.route
    endless = goal == session.cursor
    while endless or (session.cursor != goal and session.route == goal):
        wake = time.monotonic() + seconds
        while time.monotonic() < wake:
            session.solver.attend()
            time.sleep(0.002)
        if _step(session, math.inf, forks=False):
            break
        if session.cursor.offset > 0 and (notice := breakpoints.test(session, session.cursor)):
            return notice
    return None
