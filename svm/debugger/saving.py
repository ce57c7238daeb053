"""States out of the tree and into it: saving and loading."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator

from attrs import evolve

from svm.debugger.explorer import MAX_STEPS, POSTPONED
from svm.debugger.idle_work import shrink_example
from svm.debugger.parting import go_to_parting
from svm.debugger.session import Session
from svm.debugger.timeline import END, Point
from svm.engine import replay
from svm.engine.capture import capture, sketch
from svm.engine.renaming import with_todays_names
from svm.engine.report import PathReport, has_witness, outcome_of, report_path
from svm.engine.saved import SavedState
from svm.errors import InputError
from svm.machine.lines import starts_line
from svm.machine.state import ExecutionState, Outcome, SymbolicExecutionState, TerminalExecutionState
from svm.search.tree import Node, lines_run, status_of
from svm.terms.term import Value

_REPLAY_LENGTHS = 3
_NEW_CHOICES = 10_000
_RECORDED_LINES = 100
_PATIENT_SECONDS, _SECONDS_FOR_A_SIDE = 0.5, 0.001


def saved_state(session: Session, point: Point, note: str = "") -> SavedState:
    """The state at a point, saved under the example that is shown for it."""
    state, findings = session.timeline.state(point), session.findings(point)
    if not has_witness(state):
        raise InputError("no known input reaches this state, so it cannot be saved")
    shrink_example(session, point)
    report = findings.report or report_path(session.program, state, findings.model, not session.edited())
    saved = capture(session.program, session.solver, state, note, model=findings.model, report=report)
    return evolve(saved, source_hash=session.source_hash)


def sketched_state(session: Session, point: Point) -> SavedState:
    """The state at a point, with only what a replay needs. It asks no solver and makes no real run."""
    state, findings = session.timeline.state(point), session.findings(point)
    if not has_witness(state):
        raise InputError("no known input reaches this state, so it cannot be saved")

    def text(condition: Value) -> str:
        session.solver.attend()
        return session.text(condition)

    outcome = outcome_of(state)
    report = findings.report or PathReport(
        outcome=outcome.ending if outcome else "open",
        kind=outcome and outcome.kind,
        line=(outcome or state).span.line,
    )
    saved = sketch(session.program, state, findings.model, report, text)
    return evolve(saved, source_hash=session.source_hash)


def end_of_selected_path(session: Session) -> Point | None:
    """The furthest point of the selected path that has an input."""
    point: Point | None = Point.last(session.route.node)
    while point is not None and not has_witness(session.timeline.state(point)):
        point = point.previous()
    return point


def selected_path(session: Session) -> SavedState | None:
    point = end_of_selected_path(session)
    return point and saved_state(session, point)


def _impatient(session: Session, steps: Iterator[replay.Step]) -> Iterator[replay.Step]:
    """A parser's path has hundreds of other sides. Those that are not quickly decided wait for a run."""
    patient_until = time.monotonic() + _PATIENT_SECONDS
    while True:
        with session.solver.limited(deadline=max(patient_until, time.monotonic() + _SECONDS_FOR_A_SIDE)):
            step = next(steps, None)
        if step is None:
            return
        other = step.successors[-1]
        if isinstance(other, TerminalExecutionState) and other.refused and other.outcome.is_cut("solver"):
            step.successors[-1] = evolve(other, outcome=other.outcome._replace(message=POSTPONED))
        yield step


def _bounded_steps(session: Session, saved: SavedState) -> Iterator[replay.Step]:
    """The steps of a replay. After an edit it may not end, and is then cut like any other long path."""
    limit = MAX_STEPS * (1 if saved.kind == "steps" else _REPLAY_LENGTHS)
    steps = replay.steps(session.program, session.solver, saved, math.inf)
    # A position and an assumption are found by counting forks, so only a whole path can do without answers.
    is_whole = saved.events is None and not any(
        each.assumption or each.pinned is not None for each in saved.trail
    )
    for state, successors in _impatient(session, steps) if is_whole else steps:
        session.solver.attend()
        if state.steps > limit or state.depth > len(saved.trail) + _NEW_CHOICES:
            late = Outcome.cut("steps", f"the replay took more than {state.steps - 1} steps", state.span)
            yield replay.Step(state, [state.ended(late)])
            return
        yield replay.Step(state, successors)


def graft(session: Session, saved: SavedState) -> tuple[Point, ExecutionState]:
    """Replay a state into the tree, sharing the nodes that are there, and give where it leads today."""
    explorer, node = session.explorer, session.tree.root

    def catch_up(state: ExecutionState) -> None:
        if node.status == "open" and lines_run(state) > lines_run(node.tip):
            explorer.record(node, [state])

    final: ExecutionState = node.start
    for state, successors in _bounded_steps(session, saved):
        final = successors[0]
        if len(successors) == 1 and starts_line(final):
            explorer.cover(final)
            if lines_run(final) % _RECORDED_LINES == 0:
                catch_up(final)
        elif len(successors) == 1 and final.depth > state.depth and final.trail and final.trail.assumption:
            catch_up(state)
            node = _child(session, node, node.assumptions, final)
        elif node.status == "open" and lines_run(final) >= lines_run(node.tip):
            explorer.record(node, successors)
            node = node.sides[0] if node.sides else node
        elif len(successors) > 1:
            node = _child(session, node, node.sides + node.assumptions, final)
    catch_up(final)
    live = isinstance(final, SymbolicExecutionState)
    if lines_run(final) > lines_run(node.end) or (not live and status_of(final) != node.status):
        node = explorer.branch_off(node, final)
    point = Point(node, lines_run(final) - lines_run(node.start) if live else END)
    if live and saved.source_hash == session.source_hash and final.span[1:3] != (saved.line, saved.column):
        point = _fork_in_line(session, point, (saved.line, saved.column))
    session.exemplify(point, final.path.model)
    return point, final


def graft_run(session: Session, end: ExecutionState, report: PathReport) -> Point:
    """Bring the path of an ended state from outside the tree into it."""
    saved = sketch(session.program, end, end.path.model, report, session.text)
    return graft(session, saved)[0]


def _fork_in_line(session: Session, point: Point, place: tuple[int, int]) -> Point:
    """The fork at `place` where a state was saved, if any. A replay stops only as a line starts."""
    node, offset = point
    for passed in node.ancestry():  # A replay does not stop at a fork with a dead side.
        parent = passed.parent
        if offset or parent is None or _choice(passed.start) != _choice(node.start):
            break
        if (
            parent.start.depth == passed.start.depth
            and parent.sides
            and parent.sides[1].start.span[1:3] == place
        ):
            return Point(parent, END)
    while node.status == "open" and offset == node.length:
        session.solver.attend()
        session.explorer.advance(node)
    return Point(node, END) if node.sides and offset == node.length else point


def _child(session: Session, node: Node, candidates: tuple[Node, ...], state: ExecutionState) -> Node:
    """The child that starts as the state does. One that pinned another value has to be made."""
    for child in candidates:
        start = child.start
        if isinstance(start, SymbolicExecutionState) and _choice(start) == _choice(state):
            return child
    return session.explorer.branch_off(node, state)


def _choice(state: ExecutionState) -> tuple[object, ...]:
    return lines_run(state), state.depth, state.trail and state.trail.condition


def open_state(session: Session, saved: SavedState) -> str:
    """Select a saved state. Gives its note, and how it differs if the program has changed."""
    saved = with_todays_names(session.program, saved)
    point, state = graft(session, saved)
    session.go(point)
    unchanged = saved.source_hash == session.source_hash and status_of(state) == saved.outcome
    detail = "" if unchanged else replay.compare(session.program, saved, state).detail
    is_as_found = saved.outcome == "failed" and not saved.note
    parting = go_to_parting(session, point, state.path.model) if is_as_found else None
    return "; ".join(filter(None, (saved.note, parting and saved.message, parting, detail)))
