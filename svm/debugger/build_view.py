"""The view of the selected state. Drawing it never waits for a hard query."""

from __future__ import annotations

from itertools import islice

from svm.debugger.evaluating import watch_row
from svm.debugger.labels import call_text, ending, label
from svm.debugger.session import Session, Values
from svm.debugger.timeline import END, Point
from svm.debugger.value_rows import Scope, access_path, same_call
from svm.debugger.views import (
    Breakpoint,
    ConstraintRow,
    FrameRow,
    Item,
    Progress,
    SourceView,
    Status,
    TreeRow,
    TreeView,
    ValueRow,
    View,
)
from svm.engine.report import has_witness
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.search.strategies import STRATEGIES

_MAX_CONSTRAINTS = 200
_MAX_FRAMES = 100
_SOLVER_SECONDS = 0.01
_STATUSES: tuple[Status, ...] = ("open", "returned", "raised", "failed", "cut", "dead", "pruned")


def view(session: Session) -> View:
    with session.solver.hurried(_SOLVER_SECONDS):
        return _view(session)


def _view(session: Session) -> View:
    cursor, state, findings = session.cursor, session.state, session.findings()
    earlier = _earlier(session)
    variables, heap, _ = values(session)
    constraints, left_out = _constraints(session, state, earlier)
    if findings.call is None:
        findings.call = call_text(session, state, findings.model) if has_witness(state) else ""
    node = cursor.node
    at_end = cursor.offset == END or node in session.explorer.pruned
    bookmark = session.bookmarks.get(cursor)
    sides = node.ordered_sides if cursor.offset == END else ()
    return View(
        target=str(session.program.target),
        language=session.program.language,
        position=cursor.position,
        status=session.explorer.status(node) if at_end else "open",
        headline=_headline(session),
        source=_source(session, state),
        tree=_tree(session),
        constraints=constraints,
        earlier_constraints=left_out,
        stack=_stack(session, state),
        variables=variables,
        heap=heap,
        watches=tuple(watch_row(session, text, earlier) for text in session.watches),
        call=findings.call,
        confirmed=findings.report.confirmed if findings.report else None,
        marks=state.marks,
        sides=tuple(_side(session, Point(side, 0)) for side in sides),
        names=tuple(dict.fromkeys(access_path(row.key[1:]) for row in (*variables, *heap))),
        progress=_progress(session),
        strategies=tuple(STRATEGIES),
        note=bookmark.note if bookmark else None,
        unsaved_bookmarks=sum(not bookmark.saved for bookmark in session.bookmarks.values()),
        guessed_types=tuple(session.program.guessed_types().items()),
    )


def _earlier(session: Session) -> ExecutionState | None:
    """The state that changes are shown against."""
    point = session.before or session.cursor.previous()
    return point and session.timeline.state(point)


def _side(session: Session, point: Point) -> Item:
    return session.item(point, label(session, point.node))._replace(
        status=session.explorer.status(point.node)
    )


def _headline(session: Session) -> str:
    (node, offset), state = session.cursor, session.state
    line, report = session.span(state).line, session.findings().report
    if offset != END:
        return f"{'open' if session.cursor == Point.last(node) else 'stopped'} at line {line}"
    if node.sides:
        return f"fork at line {line}"
    if report is not None and report.outcome == "failed" and report.confirmed:
        real = ": ".join(filter(None, (report.kind, report.message)))
        return (
            f"{'failed' if node.status == 'failed' else 'the real run failed'} at line {report.line}: {real}"
        )
    doubtful = node.status == "failed" and (state.marks or (report and report.confirmed is False))
    text = ": ".join(filter(None, (f"{node.status} at line {line}", ending(session, state))))
    if doubtful:
        text = f"possibly {text}"
    return f"{text} ({report.divergence})" if report and report.divergence else text


def _source(session: Session, state: ExecutionState) -> SourceView:
    explorer = session.explorer
    here = session.frame.span if session.level else session.span(state)
    file, focus = session.shown or here[:2]
    reached = frozenset(explorer.reached.get(file, ()))
    code = {line for each in explorer.functions if each.span.file == file for line in session.lines(each)}
    proved = {line for proved_in, line in session.unreachable if proved_in == file}
    unreachable = frozenset(code | proved if session.tree.complete else proved) - reached
    return SourceView(
        file=file,
        text=session.source(file),
        lexer=session.program.display.lexer,
        line=here.line if here.file == file else 0,
        focus=focus,
        taken=frozenset(span.line for span in session.timeline.taken(state) if span.file == file),
        reached=reached,
        unreached=frozenset(code) - reached - unreachable,
        unreachable=unreachable,
        breakpoints=tuple(
            Breakpoint(*place, condition)
            for place, condition in session.breakpoints.items()
            if place[0] == file
        ),
    )


def _tree(session: Session) -> TreeView:
    outline, explorer = session.outline, session.explorer
    selected = outline.follow(session.cursor.node)
    window = list(islice(outline.rows(outline.top), outline.window))
    outline.shown = [node for node, _ in window]
    top = min((node.depth for node in outline.shown), default=0)
    on_path = set(islice(session.cursor.node.ancestry(), max(0, session.cursor.node.depth - top + 1)))
    bookmarked = {point.node for point in session.bookmarks}
    rows = tuple(
        TreeRow(
            node=node.id,
            guide=guide,
            label=label(session, node)[:200],
            status=explorer.status(node),
            detail="" if node.sides else ending(session, node.tip)[:200],
            line=_line_of(session, node.start),
            depth=node.depth,
            folded=outline.hidden_below(node),
            on_path=node in on_path,
            bookmarked=node in bookmarked,
            marked=session.marked is not None and session.marked.node is node,
            focused=node is explorer.focus,
        )
        for node, guide in window
    )
    return TreeView(rows, outline.top, outline.total, selected, outline.filter)


def _constraints(
    session: Session, state: ExecutionState, earlier: ExecutionState | None
) -> tuple[tuple[ConstraintRow, ...], int]:
    """The rows of the last constraints, and how many earlier ones are left out."""
    first = max(0, state.path.size - _MAX_CONSTRAINTS)
    known = earlier.path.size if earlier else state.path.size
    rows = [
        ConstraintRow(session.text(term), span.file, span.line, origin, changed=index >= known)
        for index, (term, span, origin) in enumerate(state.path.constraints(first), first)
    ]
    if isinstance(state, TerminalExecutionState) and state.refused is not None:
        term, span, origin = state.refused
        rows.append(ConstraintRow(session.text(term), span.file, span.line, origin, True, refused=True))
    return tuple(rows), first


def _stack(session: Session, state: ExecutionState) -> tuple[FrameRow, ...]:
    first = max(0, session.level + 1 - _MAX_FRAMES)
    frames = islice(enumerate(state.frame.visible()), first, first + _MAX_FRAMES)
    rows = []
    for level, frame in frames:
        span = frame.span if level else session.span(state)
        rows.append(FrameRow(frame.function.name, span.file, span.line, level, level == session.level))
    return tuple(rows)


def values(session: Session) -> Values:
    findings = session.findings()
    basis = session.level, frozenset(session.toggled), findings.model, len(findings.ranges), session.before
    if findings.values is None or findings.values_basis != basis:
        findings.values, findings.values_basis = _values(session), basis
    return findings.values


def _values(session: Session) -> Values:
    findings, frame, earlier = session.findings(), session.frame, _earlier(session)
    scope = Scope(session, session.state, frame, findings.model)
    scope.ranges = findings.ranges
    old_frame = earlier and same_call(earlier, frame)
    old = Scope(session, earlier, old_frame, findings.model) if earlier and old_frame else None

    def marked(row: ValueRow) -> ValueRow:
        if old is None:
            return row
        labels = row.key[1:]
        while (was := old.lookup(labels)) is None and len(labels) > 1:
            labels = labels[:-1]  # A field is new only if its owner has changed.
        now = scope.lookup(labels)
        if was is None or now is None:
            return row._replace(changed=True)
        # A description grows as a lazy input is explored, but its example changes only with a write.
        rewritten = was[0] is not now[0] and old.describe(was[0]) != scope.describe(now[0])
        return row._replace(changed=rewritten or old.example(was[0]) != scope.example(now[0]))

    variables, heap = tuple(map(marked, scope.variables())), tuple(map(marked, scope.heap()))
    return Values(variables, heap, tuple(scope.numbers))


def _progress(session: Session) -> Progress:
    counts, solver = session.explorer.counts(), session.solver
    return Progress(
        counts=tuple((status, counts[status]) for status in _STATUSES if counts[status]),
        nodes=len(session.tree.nodes),
        strategy=session.explorer.strategy,
        queries=solver.answered.total(),
        solver_seconds=solver.z3.seconds,
        complete=session.tree.complete,
    )


def _line_of(session: Session, state: ExecutionState) -> int:
    own_code = session.program.span_of_own_code
    if own_code is not None and next(state.frame.visible(), None) is None:
        return own_code.line
    return (state.span if state.span.line else session.span(state)).line
