"""Two answers about a failure: the nearest run that passes, and a condition under which it always fails."""

from __future__ import annotations

import re

from svm.debugger import commands
from svm.debugger.idle_work import shrink_example
from svm.debugger.labels import ending, label, one_line, place_text
from svm.debugger.saving import graft_run
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import Point
from svm.debugger.views import Answer, Item
from svm.engine.generalising import generalise
from svm.engine.nearest import nearest_passing
from svm.engine.report import PathReport, report_path
from svm.errors import InputError
from svm.machine.display import Display
from svm.machine.state import TerminalExecutionState

_NEAREST_SECONDS = 10.0
_WIDEST_COLUMN = 24
_BINDS_LOOSELY = re.compile(r" (or|if|\|\||\?|==>|:=) ")


def _failure(session: Session) -> tuple[Point, TerminalExecutionState]:
    point = Point.last(session.route.node)
    state = session.timeline.state(point)
    if not isinstance(state, TerminalExecutionState) or state.outcome.ending not in ("failed", "raised"):
        raise InputError("select a failure first; f runs to the next one")
    return point, state


@handlers.of(commands.nearest)
def nearest(session: Session) -> Answer:
    program, solver = session.program, session.solver
    failing, state = _failure(session)
    if session.edited():
        raise InputError("the source has changed; reload it first")
    shrink_example(session, failing)
    model = session.findings(failing).model
    found = nearest_passing(program, solver, state, model, _NEAREST_SECONDS, solver.attend)
    if found is None:
        cause = "there may be one further away" if state.trail else "this path makes no choice to turn"
        return Answer(f"Found no passing run nearby; {cause}")
    passing = graft_run(session, found.state, found.report)
    session.exemplify(failing, model)
    session.marked = failing
    session.go(passing)
    items = [Item("The failing run", "The passing run")]
    items += [
        Item(*row)
        for row in _input_rows(program.display, report_path(program, state, model, False), found.report)
    ]
    real = "a real run confirms it" if found.report.run else ""
    items += [*_parting(session, failing, passing), Item("They end", real, heading=True)]
    for point, name in ((failing, "failing"), (passing, "passing")):
        end = ending(session, session.timeline.state(point), session.findings(point).model)
        items.append(session.item(point, name, f"{point.node.status} {end}"))
    return Answer("The nearest passing run", tuple(items))


def _input_rows(display: Display, failing: PathReport, passing: PathReport) -> list[tuple[str, str]]:
    rows = []
    for name, text in failing.inputs.items():
        other = passing.inputs.get(name, text)
        old, new = _where_they_differ(*(one_line(display.readable(each)) for each in (text, other)))
        rows.append((f"{name} = {old}", "the same" if other == text else new))
    old_answers, new_answers = (
        [text for text in one.outside if text not in other.outside]
        for one, other in ((failing, passing), (passing, failing))
    )
    if old_answers or new_answers:
        rows.append((", ".join(old_answers) or "(not asked)", ", ".join(new_answers) or "(not asked)"))
    return rows


def _where_they_differ(old: str, new: str) -> tuple[str, str]:
    """Two long texts, cut so that their first difference shows."""
    if old == new or max(len(old), len(new)) <= _WIDEST_COLUMN:
        return _part(old, 0), _part(new, 0)
    first = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    start = max(0, first - _WIDEST_COLUMN // 2)
    return _part(old, start), _part(new, start)


def _part(text: str, start: int) -> str:
    end = start + _WIDEST_COLUMN
    return "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _parting(session: Session, failing: Point, passing: Point) -> list[Item]:
    routes = [list(point.node.ancestry())[::-1] for point in (failing, passing)]
    sides = next((pair for pair in zip(*routes, strict=False) if pair[0] is not pair[1]), None)
    if sides is None:
        return []
    items = [
        session.item(Point(side, 0), name, label(session, side, session.findings(end).model))
        for side, name, end in zip(sides, ("failing", "passing"), (failing, passing), strict=True)
    ]
    return [
        Item(f"They part at {place_text(session, session.own_span(sides[1].start))}", heading=True),
        *items,
    ]


@handlers.of(commands.generalise)
def generalise_failure(session: Session) -> Answer:
    point, state = _failure(session)
    if session.reload is None or session.edited():
        raise InputError("the source has changed; reload it first")
    shrink_example(session, point)
    model = session.findings(point).model
    found = generalise(session.program, session.solver, state, model, session.reload, session.solver.attend)
    condition = _joined(found.conditions, session.program.display.syntax.and_)
    what = f"{state.outcome.kind} at {place_text(session, session.own_span(state))}"
    if found.doubt is not None:
        if not condition:
            return Answer(f"Found no plain condition on the inputs for {what}; w says what it depends on")
        return Answer(f"Not shown to be always {what}", (Item(f"where {condition}"), Item(found.doubt)))
    evidence = "every such path was explored exactly" + (
        ", and real runs agree" if session.program.runner else ""
    )
    items = (
        Item(f"fails whenever {condition}" if condition else "fails on every input", heading=True),
        Item(evidence),
        *(Item(text, "assumed") for text in found.assumptions),
    )
    return Answer(f"Always {what}", items)


def _joined(conditions: tuple[str, ...], conjunction: str) -> str:
    if len(conditions) == 1:
        return conditions[0]
    return f" {conjunction} ".join(
        f"({text})" if _BINDS_LOOSELY.search(text) else text for text in conditions
    )
