"""Line and conditional breakpoints. They stop any path on which the condition can hold."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.labels import place_text
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import Point
from svm.debugger.views import Answer, Item
from svm.engine.report import small_model
from svm.engine.scenarios.reach import check_line, satisfy
from svm.errors import InputError
from svm.ir.source import Span


@handlers.of(commands.set_breakpoint)
def set_breakpoint(session: Session, file: str, line: int, condition: str = "") -> Answer:
    check_line(session.program, session.explorer.functions, file, line)
    session.breakpoints[file, line] = condition = condition.strip()
    place = place_text(session, Span(file, line))
    return Answer(f"Breakpoint at {place}" + (f", where {condition} can hold" if condition else ""))


@handlers.of(commands.toggle_breakpoint)
def toggle_breakpoint(session: Session, file: str, line: int) -> Answer:
    if session.breakpoints.pop((file, line), None) is None:
        return set_breakpoint(session, file, line)
    return Answer(f"Removed the breakpoint at line {line}")


@handlers.of(commands.breakpoints)
def breakpoints(session: Session) -> Answer:
    items = tuple(
        Item(session.source_line(file, line), condition and f"if {condition}", file, line)
        for (file, line), condition in sorted(session.breakpoints.items())
    )
    items += tuple(Item(text, f"when it changes in {function}") for text, function in session.watchpoints)
    return Answer("Breakpoints" if items else "No breakpoints", items)


def test(session: Session, point: Point) -> Answer | None:
    """What to tell the user, if a breakpoint stops the line that starts at this point."""
    state = session.timeline.state(point)
    file, line = session.span(state)[:2]
    condition = session.breakpoints.get((file, line))
    if not condition:
        return None if condition is None else Answer(f"Breakpoint at line {line}")
    try:
        narrowed, doubt = satisfy(session.program, session.solver, state, condition)
    except InputError as error:
        return Answer(f"Breakpoint at line {line}: its condition fails here: {error}")
    if narrowed is None:
        return Answer(f"Breakpoint at line {line}: {condition} may hold ({doubt})") if doubt else None
    session.exemplify(point, small_model(session.solver, narrowed))
    return Answer(f"Breakpoint at line {line}: {condition} can hold, as in the example")
