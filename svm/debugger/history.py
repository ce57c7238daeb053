"""Each version of a variable, field or expression on the selected path."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from svm.debugger import commands
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import Point
from svm.debugger.value_rows import Key, Scope, same_call
from svm.debugger.views import Answer, Item, access_path
from svm.engine.expressions import evaluate
from svm.engine.ranges import cheap_range
from svm.errors import InputError
from svm.machine.state import ExecutionState, Frame
from svm.terms.model import Model
from svm.terms.term import Term, Value

_MAX_LINES = 20_000
_MAX_VERSIONS = 300


class Version(NamedTuple):
    value: Value
    example: str
    text: str
    detail: str

    def same(self, other: Version) -> bool:
        """Whether two versions are one. Descriptions cannot tell: they grow as a lazy input is explored."""
        symbolic = type(self.value) is Term or type(other.value) is Term
        return self.example == other.example and (self.value is other.value or not symbolic)


def _value(session: Session, scope: Scope, frame: Frame, name: str | Key) -> tuple[Value] | None:
    found = scope.lookup((name,) if isinstance(name, str) else name)
    if found is not None or not isinstance(name, str) or name.isidentifier():
        return found
    try:
        cases = evaluate(session.program, session.solver, scope.state, name, frame).cases
    except InputError:
        return None
    for case in cases:
        if case.outcome.ending == "returned" and scope.model.evaluate(case.guard):
            scope.state = case.state
            return (case.outcome.value,)
    return None


def version_of(
    session: Session, state: ExecutionState, frame: Frame, name: str | Key, model: Model
) -> Version | None:
    scope = Scope(session, state, frame, model)
    found = _value(session, scope, frame, name)
    if found is None:
        return None
    value = found[0]
    text, example = scope.describe(value), scope.example(value)
    text = scope.plainly(text, example) or example
    details = [f"e.g. {example}"] if example != text else []
    # The bounds are those under the selected path, since what is learnt later narrows earlier versions.
    if type(value) is Term and (bounds := cheap_range(session.state, value)):
        details.append(f"within {bounds}")
    return Version(value, example, text, ", ".join(details))


def _name(subject: str | Key) -> str | Key:
    """The text or access path to look for. A row's key starts with its pane."""
    if isinstance(subject, str):
        return subject.strip()
    return subject[1] if subject[0] == "watch" else subject[1:]


@handlers.of(commands.history)
def history(session: Session, subject: str | Key) -> Answer:
    name = _name(subject)
    title = name if isinstance(name, str) else access_path(name)
    if not title:
        raise InputError("name a variable or a field, as in: history total")
    return Answer(f"History of {title}", tuple(reversed(_versions(session, name, title))))


def _versions(session: Session, name: str | Key, title: str) -> list[Item]:
    """A row for each version, newest first, at the line that made it."""
    model, selected = session.findings().model, session.frame
    is_global = title.split(".")[0].split("[")[0] in Scope(session, session.state, selected, model).globals
    is_local = title.isidentifier() and not is_global
    items: list[Item] = []
    newer: tuple[Point, Version] | None = None
    complete = True
    for count, (point, state) in enumerate(islice(session.timeline.backward(session.cursor), _MAX_LINES), 1):
        frame = next(state.frame.visible(), state.frame) if is_global else same_call(state, selected)
        if frame is None:
            break
        version = version_of(session, state, frame, name, model)
        if newer is not None and (version is None or not version.same(newer[1])):
            # The line that starts at `point` made the newer version; but no callee assigns our variables.
            assigned = version is None or version.value is not newer[1].value
            in_caller = assigned and is_local and frame is not state.frame
            span = frame.span if in_caller else session.span(state)
            items.append(Item(newer[1].text, newer[1].detail, span.file, span.line, newer[0].position))
        newer = version and (point, version)
        if count == _MAX_LINES or len(items) == _MAX_VERSIONS:
            complete = False
            break
    if newer is not None and complete:
        span = selected.function.span
        detail = ", ".join(filter(None, ("at entry", newer[1].detail)))
        items.append(Item(newer[1].text, detail, span.file, span.line, newer[0].position))
    if not items and newer is None:
        raise InputError(f"{title} has no value in this call, up to here")
    if not complete:
        items.append(Item("earlier lines are left out; step back to see them", heading=True))
    return items
