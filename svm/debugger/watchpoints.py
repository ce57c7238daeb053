"""Watchpoints: a run stops where a variable, a field or an item changes, forwards and backwards."""

from __future__ import annotations

from svm.debugger import breakpoints, commands
from svm.debugger.history import version_of
from svm.debugger.labels import place_text
from svm.debugger.session import Session, Watchpoint, handlers
from svm.debugger.timeline import Point
from svm.debugger.value_rows import same_call
from svm.debugger.views import Answer
from svm.errors import InputError
from svm.terms.model import Model


@handlers.of(commands.toggle_watchpoint)
def toggle_watchpoint(session: Session, text: str) -> Answer:
    text, frame = text.strip(), session.frame
    if not text:
        raise InputError("name a variable, a field or an item, as in: stop total")
    if any(each.text == text for each in session.watchpoints):
        session.watchpoints = [each for each in session.watchpoints if each.text != text]
        return Answer(f"No longer stopping where {text} changes")
    is_unset = text in frame.function.body.variables
    if not is_unset and version_of(session, session.state, frame, text, session.findings().model) is None:
        raise InputError(f"{text} has no value here")
    session.watchpoints.append(Watchpoint(text, frame.function.name))
    return Answer(f"Stopping where {text} changes: c runs forwards, and < backwards")


def test(session: Session, point: Point, model: Model | None = None) -> Answer | None:
    """What to tell the user, if the line that led to this point has changed something that is watched."""
    earlier = point.previous() if session.watchpoints else None
    if earlier is None:
        return None
    before, after = session.timeline.state(earlier), session.timeline.state(point)
    model = model or after.path.model
    for watched in session.watchpoints:
        frame = next((each for each in after.frame.visible() if each.function.name == watched.function), None)
        old_frame = frame and same_call(before, frame)
        if frame is None or old_frame is None:
            continue
        old = version_of(session, before, old_frame, watched.text, model)
        new = version_of(session, after, frame, watched.text, model)
        if new is not None and not (old and old.same(new)):
            # A callee's last line leads here too, when its caller stores the result.
            is_stored = watched.text.isidentifier() and (old is None or old.value is not new.value)
            is_in_caller = is_stored and before.frame.depth > frame.depth
            place = place_text(session, old_frame.span if is_in_caller else session.span(before))
            return Answer(f"{watched.text}: {old.example if old else 'unset'} → {new.example}, at {place}")
    return None


@handlers.of(commands.resume_backwards)
def resume_backwards(session: Session) -> Answer:
    point, model = session.cursor, session.findings().model
    while (earlier := point.previous()) is not None:
        session.solver.attend()
        notice = test(session, point, model) or (
            breakpoints.test(session, earlier) if session.breakpoints else None
        )
        point = earlier
        if notice:
            session.go(point)
            return notice
    session.go(point)
    return Answer("This is the entry; no breakpoint or watchpoint stopped the way back")
