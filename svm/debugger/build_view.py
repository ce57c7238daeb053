"""The view of the selected state. Drawing it never waits for a hard query."""

from __future__ import annotations

from itertools import islice

from svm.debugger.decision_rows import decision_rows
from svm.debugger.evaluating import watch_row
from svm.debugger.heap_rows import heap_rows
from svm.debugger.labels import call_and_answers, ending, example_of, label, place_text
from svm.debugger.session import Session, Values
from svm.debugger.timeline import END, Point
from svm.debugger.value_rows import Scope, same_call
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
    access_path,
)
from svm.engine.report import has_witness
from svm.engine.source_words import names_in
from svm.ir.source import NOWHERE, Span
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
    variables, heap, _, has_more_objects = values(session)
    constraints, left_out = _constraints(session, state, earlier)
    if findings.call is None:
        told = call_and_answers(session, state, findings.model) if has_witness(state) else ("", ())
        findings.call, findings.outside = told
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
        variables=(*variables, *map(_answer_row, findings.outside)),
        heap=heap,
        watches=tuple(watch_row(session, text, earlier) for text in session.watches),
        call=session.program.display.readable(findings.call),
        confirmed=findings.report.confirmed if findings.report else None,
        marks=state.marks,
        sides=tuple(_side(session, Point(side, 0)) for side in sides),
        names=tuple(dict.fromkeys(access_path(row.key[1:]) for row in (*variables, *heap))),
        progress=_progress(session),
        strategies=tuple(STRATEGIES),
        note=bookmark.note if bookmark else None,
        unsaved_bookmarks=sum(not bookmark.saved for bookmark in session.bookmarks.values()),
        guessed_types=tuple(session.program.guessed_types().items()),
        decisions=decision_rows(session, earlier),
        exact=session.exact,
        printed=session.program.display.printed(state, findings.model),
        has_more_objects=has_more_objects,
    )


def _answer_row(words: str) -> ValueRow:
    """One answer of the outside world, as an input like the others."""
    return ValueRow(("outside", words), "(outside)", "", words)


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
    findings = session.findings()
    is_ended = offset == END and not node.sides
    here, report = (
        place_text(session, session.own_span(state) if is_ended else session.span(state)),
        findings.report,
    )
    if offset != END:
        return f"{'open' if session.cursor == Point.last(node) else 'stopped'} at {here}"
    if node.sides:
        return f"fork at {here}"
    if report is not None and report.outcome == "failed" and report.confirmed:
        real = ": ".join(filter(None, (report.kind, report.message)))
        if node.status == "failed":
            return f"failed at {here}: {real}"
        return f"the real run failed at {place_text(session, Span(report.file, report.line))}: {real}"
    doubtful = node.status == "failed" and (state.marks or (report and report.confirmed is False))
    text = ": ".join(filter(None, (f"{node.status} at {here}", ending(session, state, findings.model))))
    if doubtful:
        text = f"possibly {text}"
    return f"{text} ({report.divergence})" if report and report.divergence else text


def _source(session: Session, state: ExecutionState) -> SourceView:
    explorer = session.explorer
    here = session.frame_span(state, session.level)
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
    top, current = (
        min((node.depth for node in outline.shown), default=0),
        outline.last_of(session.cursor.node),
    )
    on_path = set(islice(current.ancestry(), max(0, current.depth - top + 1)))
    bookmarked = {outline.last_of(point.node) for point in session.bookmarks}
    marked = session.marked and outline.last_of(session.marked.node)
    focus = explorer.focus and outline.last_of(explorer.focus)
    tops = {node: outline.top_of(node) for node in outline.shown}
    places = {
        node: session.own_span(node.tip)
        if node.status in ("failed", "raised")
        else _place_of(session, top.start)
        for node, top in tops.items()
    }
    rows = tuple(
        TreeRow(
            node=node.id,
            guide=guide,
            label=label(session, tops[node])[:200],
            status=explorer.status(node),
            detail="" if node.sides else ending(session, node.tip, example_of(session, node))[:200],
            line=places[node].line,
            file="" if places[node].file == session.program.function.span.file else places[node].file,
            depth=node.depth,
            folded=outline.hidden_below(node),
            on_path=node in on_path,
            bookmarked=node in bookmarked,
            marked=node is marked,
            focused=node is focus,
        )
        for node, guide in window
    )
    return TreeView(rows, outline.top, outline.total, selected, outline.filter)


def _place_of(session: Session, state: ExecutionState) -> Span:
    """Where the user's code was as a node began. The harness has no line."""
    frames = (
        each for each in state.frame.visible() if session.exact or session.program.is_own(each.span.file)
    )
    return next((each.span for each in frames), NOWHERE)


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
        span = frame.span if level else session.frame_span(state, 0)
        rows.append(FrameRow(frame.function.name, span.file, span.line, level, level == session.level))
    return tuple(rows)


def values(session: Session) -> Values:
    findings = session.findings()
    basis = (
        session.level,
        frozenset(session.toggled),
        findings.model,
        len(findings.ranges),
        session.before,
        session.exact,
    )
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

    if session.cursor.offset == END and session.cursor.node.status == "failed":
        scope.put_first(names_in(session.source_line(*frame.span[:2])))
    variables, heap = tuple(map(marked, scope.variables())), tuple(map(marked, heap_rows(scope)))
    return Values(variables, heap, tuple(scope.numbers), scope.has_more_objects)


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
