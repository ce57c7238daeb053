"""Exploring many paths, and steering that."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator

from svm.debugger import breakpoints, commands, watchpoints
from svm.debugger.labels import ending, label, place_text, plural
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import END, Point, spans
from svm.debugger.views import Answer
from svm.engine.scenarios.reach import check_line
from svm.errors import InputError
from svm.machine.lines import starts_line
from svm.machine.state import SymbolicExecutionState, TerminalExecutionState
from svm.search.selectors import PathSelector, RoundRobin
from svm.search.strategies import directed, make_selector
from svm.search.tree import Node

_EFFORT_STEP = 8
_POLLS_FOR_A_POSTPONED_SIDE = 10


def _summary(session: Session) -> Answer:
    explorer = session.explorer
    counts = Counter[str](node.status for node in session.tree.nodes if not node.assumed)
    paths = sum(counts[status] for status in ("returned", "raised", "failed", "cut"))
    tally = f"{plural(paths, 'path')}, {counts['failed'] or 'none'} failed"
    if session.tree.complete and not paths:
        return Answer("The assumptions leave no path at all")
    if session.tree.complete:
        return Answer(f"Every path is explored: {tally}")
    if session.tree.counts["open"]:
        return Answer(
            f"Nothing is left to explore {'in this subtree' if explorer.focus else 'but what is pruned'}"
        )
    return Answer(f"Nothing is left to explore: {tally}; some are cut or approximate")


def _turns(session: Session) -> Iterator[None]:
    """Endless turns of a long loop, which gives way to the user."""
    while True:
        session.solver.attend()
        yield


@handlers.of(commands.poll)
def poll(session: Session) -> Answer | None:
    while not session.explorer.has_next and session.explorer.take_up_postponed():
        pass
    if not session.explorer.has_next:
        return _summary(session)
    session.go(Point.last(session.explorer.poll()))
    return None


def _run(session: Session, to_failure: bool) -> Answer:
    explorer = session.explorer
    for turn, _ in enumerate(_turns(session), 1):
        is_due = not explorer.has_next or turn % _POLLS_FOR_A_POSTPONED_SIDE == 0
        if is_due and explorer.take_up_postponed():
            continue
        if not explorer.has_next:
            break
        node = explorer.poll(session.breakpoints)
        if to_failure and node.status == "failed":
            session.go(Point(node, END))
            verb = "May fail, on an approximate path," if node.tip.marks else "Failed"
            return Answer(
                f"{verb} at {place_text(session, session.own_span(node.tip))}: {ending(session, node.tip)}"
            )
        if node.status == "open" and session.breakpoints and starts_line(node.tip):
            notice = breakpoints.test(session, Point.last(node))
            if notice:
                session.go(Point.last(node))
                return notice
    if to_failure and (known := [node for node in explorer.failures if explorer.in_scope(node)]):
        index = (known.index(session.cursor.node) + 1) % len(known) if session.cursor.node in known else 0
        session.go(Point(known[index], END))
        return Answer(f"Failure {index + 1} of {len(known)}; nothing is left to explore")
    return _summary(session)


@handlers.of(commands.run)
def run(session: Session) -> Answer:
    return _run(session, to_failure=False)


@handlers.of(commands.run_to_failure)
def run_to_failure(session: Session) -> Answer:
    return _run(session, to_failure=True)


def _search_below(session: Session, selector: PathSelector, goal: tuple[str, int] | None) -> Answer | None:
    """Select the first line past the cursor that stops us, whether it has run before or not."""
    explorer, start = session.explorer, session.cursor
    stops = {*session.breakpoints, goal}
    until = {stop for stop in stops if stop}
    pending = deque([Point(start.node, start.node.length if start.offset == END else start.offset)])
    queued = 0
    for _ in _turns(session):
        if not pending:
            if not queued:
                break
            node, queued = session.tree.open[selector.poll()], queued - 1
            pending.append(Point(node, node.length))
            explorer.advance(node, until)
        node, seen = pending.popleft()
        is_watching = bool(session.watchpoints)
        for offset, span in enumerate(spans(node, seen) if until or is_watching else (), seen + 1):
            point = Point(node, offset)
            notice = Answer(f"At line {span.line}") if span[:2] == goal else None
            if is_watching:
                session.solver.attend()
            notice = notice or watchpoints.test(session, point)
            if notice := notice or (breakpoints.test(session, point) if span[:2] in until else None):
                session.go(point, before=start)
                return notice
        is_ended = node.status in ("returned", "raised", "failed") and start != Point(node, END)
        if is_ended and (notice := watchpoints.test(session, Point(node, END))):
            session.go(Point(node, END), before=start)
            return notice
        pending += [Point(side, 0) for side in node.sides if side not in explorer.pruned]
        if node.status == "open":
            assert isinstance(node.tip, SymbolicExecutionState)
            selector.add(node.tip)
            queued += 1
    return None


@handlers.of(commands.resume)
def resume(session: Session) -> Answer:
    explorer, start = session.explorer, session.cursor
    if start.offset == END and not start.node.sides:
        return Answer("This path has ended; step back, or select another")
    notice = _search_below(session, make_selector(explorer.strategy, explorer.seed), None)
    if notice:
        return notice
    ends = [node for node in explorer.below(start.node) if node.status not in ("fork", "open", "dead")]
    failures = [node for node in ends if node.status == "failed"]
    if ends:
        session.go(Point(min(failures or ends[:1], key=lambda node: node.depth), END), before=start)
    return Answer(f"Explored from here: {plural(len(ends), 'path')}, {len(failures) or 'none'} failed")


@handlers.of(commands.run_to_line)
def run_to_line(session: Session, file: str, line: int) -> Answer:
    explorer = session.explorer
    check_line(session.program, explorer.functions, file, line)
    selector = RoundRobin([directed(line, file), make_selector(explorer.strategy, explorer.seed)])
    notice = _search_below(session, selector, (file, line))
    return notice or Answer(f"Found no way from here to line {line}; reach searches from the entry")


@handlers.of(commands.set_strategy)
def set_strategy(session: Session, strategy: str) -> Answer:
    make_selector(strategy)
    session.explorer.strategy = strategy
    session.explorer.rescope()
    return Answer(f"Strategy: {strategy}")


@handlers.of(commands.toggle_focus)
def toggle_focus(session: Session) -> Answer:
    explorer, node = session.explorer, session.cursor.node
    explorer.focus = None if explorer.focus or node.parent is None else node
    explorer.rescope()
    return Answer(
        f"Exploring only below {label(session, node)}" if explorer.focus else "Exploring everything"
    )


def _repruned(session: Session, node: Node) -> None:
    if (node in session.explorer.pruned) != (node in session.outline.folded):
        session.outline.toggle_fold(node)
    session.tree.changed.add(node)
    session.explorer.rescope()


@handlers.of(commands.prune)
def prune(session: Session) -> Answer:
    node = session.outline.last_of(session.cursor.node)
    if node in session.explorer.pruned:
        return Answer("This subtree is pruned already")
    session.explorer.pruned[node] = None
    _repruned(session, node)
    return Answer(f"Pruned {label(session, session.outline.top_of(node))}")


@handlers.of(commands.undo_prune)
def undo_prune(session: Session) -> Answer:
    pruned = session.explorer.pruned
    if not pruned:
        return Answer("Nothing is pruned")
    node = session.cursor.node if session.cursor.node in pruned else next(reversed(pruned))
    del pruned[node]
    _repruned(session, node)
    session.go(Point.last(node))
    return Answer(f"Brought back {label(session, session.outline.top_of(node))}")


@handlers.of(commands.retry)
def retry(session: Session) -> Answer:
    explorer, solver, node = session.explorer, session.solver, session.cursor.node
    state = node.tip
    if node.status != "cut":
        raise InputError("only a cut path can be retried")
    if not isinstance(state, TerminalExecutionState) or not state.outcome.is_cut("solver", "steps"):
        raise InputError(f"another try would end the same way: {ending(session, state)}")
    effort = session.efforts.get(node, 1) * _EFFORT_STEP
    with solver.limited(effort=effort):
        result = explorer.traverser.retry(state)
        if result is not state:
            explorer.record(node, [result])
            for _ in _turns(session):
                if state.refused is not None or explorer.status(node) != "open":
                    break
                explorer.advance(node, ())
    session.efforts[node] = effort
    session.go(Point.last(node))
    status = explorer.status(node)
    if status == "cut":
        return Answer(f"Cut again: {ending(session, node.tip)}; another retry goes further")
    outcomes = {
        "open": "An input takes this side",
        "dead": "No input takes this side",
        "fork": "It goes on to a fork",
    }
    return Answer(outcomes.get(status, f"The path has {status}"))
