"""Work for when the user is idle: a smaller example, a real run, exact ranges and slow watches."""

from __future__ import annotations

from collections.abc import Iterator

from svm.debugger import build_view
from svm.debugger.evaluating import settle_watch
from svm.debugger.labels import example_of, label
from svm.debugger.session import Session
from svm.debugger.timeline import Point
from svm.engine.decisions import WAYS
from svm.engine.ranges import exact_range
from svm.engine.report import has_witness, outcome_of, report_path, small_model
from svm.search.tree import Node


def shrink_example(session: Session, point: Point | None = None) -> None:
    findings = session.findings(point)
    if not findings.shrunk:
        model = small_model(session.solver, session.timeline.state(point or session.cursor))
        findings.model, findings.shrunk, findings.call = model, True, None
        findings.watches.clear()


def refinements(session: Session) -> Iterator[None]:
    """Improve what the view shows of the selected state; yields after each improvement."""
    state, findings = session.state, session.findings()
    if not findings.shrunk and has_witness(state):
        shrink_example(session)
        yield
    if findings.report is None and outcome_of(state) is not None and has_witness(state):
        findings.report = report_path(session.program, state, findings.model, confirm=not session.edited())
        yield
    for node in _rows_without_an_example(session):
        session.examples[node] = small_model(session.solver, node.tip)
        yield
    for text in session.watches:
        if settle_watch(session, text):
            yield
    with session.solver.hurried(0.01):
        numbers = [term for term in build_view.values(session).numbers if term not in findings.ranges]
    for term in numbers:
        found = exact_range(session.solver, state, term)
        assert found is not None
        findings.ranges[term] = found
        yield


def _rows_without_an_example(session: Session) -> Iterator[Node]:
    """The nodes in sight whose label or ending shows values, and so far would show the solver's odd ones."""
    for row in list(session.outline.shown):
        top = session.outline.top_of(row)
        wanting = [top] if label(session, top).endswith(WAYS) else []
        wanting += [row] if row.status in ("returned", "raised", "failed") else []
        for node in wanting:
            if has_witness(node.tip) and example_of(session, node) is None:
                yield node
