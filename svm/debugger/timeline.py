"""Every line of every path, found again by re-running from the nearest state that was kept."""

from __future__ import annotations

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from svm.debugger.pausing import AttentiveSolver
from svm.debugger.views import Position
from svm.ir.source import Span
from svm.machine.lines import starts_line
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState, Visit
from svm.machine.traverser import Lines, Traverser
from svm.search.tree import Node, lines_run

END = -1
_CHECKPOINT_LINES = 200
_REMEMBERED = 1_000
_SOLVER_SECONDS = 0.02


class Point(NamedTuple):
    """A state in the tree.

    Offset 0 is the node's start, `n` the start of its nth line, and `END` its fork or ending.
    """

    node: Node
    offset: int

    @staticmethod
    def last(node: Node) -> Point:
        return Point(node, node.length if node.status == "open" else END)

    @property
    def position(self) -> Position:
        return Position(self.node.id, self.offset)

    def previous(self) -> Point | None:
        """The start of the line before, or of this line if some of it has run."""
        node = self.node
        count = lines_run(node.end) if self.offset == END else lines_run(node.start) + self.offset
        if self.offset > 0:
            count -= 1
        for ancestor in node.ancestry() if count > 0 else ():
            if lines_run(ancestor.start) < count:
                return Point(ancestor, count - lines_run(ancestor.start))
        return None


def spans(node: Node, after: int = 0) -> list[Span]:
    """The node's lines past an offset, in order."""
    found, visit = [], node.end.visits
    for _ in range(node.length - after):
        assert visit is not None
        found.append(visit.span)
        visit = visit.previous
    return found[::-1]


class Timeline:
    """Gives the state at any point of the tree, although a node keeps only its first and last.

    A line in between is run again from the nearest checkpoint, under the model of the node's end, so it
    takes the sides that it took the first time. The states found last are remembered.
    """

    def __init__(self, program: Program, solver: AttentiveSolver) -> None:
        self._solver = solver
        self._traverser = Traverser(program, solver, lines=Lines.STOP, max_steps=2**62)
        self._checkpoints: dict[Node, list[ExecutionState]] = {}
        self._remembered: OrderedDict[Point, ExecutionState] = OrderedDict()
        self._taken: dict[Visit, frozenset[Span]] = {}

    def passed(self, node: Node) -> None:
        """Keep the node's tip if it is far from the last state kept, so that no re-run is long."""
        last = self._checkpoints[node][-1] if node in self._checkpoints else node.start
        if lines_run(node.tip) - lines_run(last) >= _CHECKPOINT_LINES and starts_line(node.tip):
            self._checkpoints.setdefault(node, []).append(node.tip)
            self.taken(node.tip)

    def state(self, point: Point) -> ExecutionState:
        node, offset = point
        if offset == END and not node.sides:
            return node.tip
        if offset == 0:
            return node.start
        if offset == node.length and starts_line(node.tip) and not node.sides:
            return node.tip
        if point not in self._remembered:
            if offset == END:
                self._remember(point, _at_fork(node))
            else:
                with self._solver.hurried(_SOLVER_SECONDS):
                    self._remember(point, self._run_to(node, offset))
        self._remembered.move_to_end(point)
        return self._remembered[point]

    def taken(self, state: ExecutionState) -> frozenset[Span]:
        """The lines that a path has started. Some are remembered along the way, since paths get long."""
        fresh, visit = [], state.visits
        while visit is not None and (visit.count % _CHECKPOINT_LINES or visit not in self._taken):
            fresh.append(visit)
            visit = visit.previous
        known = frozenset[Span]() if visit is None else self._taken[visit]
        for visit in reversed(fresh):
            if visit.span not in known:
                known |= {visit.span}
            if visit.count % _CHECKPOINT_LINES == 0:
                self._taken[visit] = known
        return known

    def backward(self, point: Point | None) -> Iterator[tuple[Point, ExecutionState]]:
        """The state at a point, and then the start of each earlier line."""
        while point is not None:
            self._solver.attend()
            yield point, self.state(point)
            point = point.previous()

    def _remember(self, point: Point, state: ExecutionState) -> None:
        self._remembered[point] = state
        if len(self._remembered) > _REMEMBERED:
            self._remembered.popitem(last=False)

    def _run_to(self, node: Node, offset: int) -> ExecutionState:
        first = lines_run(node.start)
        state = self._remembered.get(Point(node, offset - 1)) if offset > 1 else None
        if state is None:
            kept = self._checkpoints.get(node, [])
            index = bisect_right(kept, first + offset, key=lines_run)
            state = kept[index - 1] if index else node.start
            # The model of the node's end satisfies all that is assumed on the way.
            state = evolve(state, path=state.path.with_model(node.end.path.model))
        while isinstance(state, SymbolicExecutionState) and lines_run(state) < first + offset:
            before, successors = lines_run(state), self._traverser.traverse(state)
            following = successors[0]
            if len(successors) > 1:  # The first run had time to rule the other side out.
                following = evolve(following, trail=state.trail, events=state.events)
            state = following
            if lines_run(state) > before:
                self._remember(Point(node, lines_run(state) - first), state)
        return state


def _at_fork(node: Node) -> ExecutionState:
    """The state that the node's sides share. The second side has its frame whether it is dead or not."""
    side, start = node.sides[1].start, node.start
    path = ahead = node.sides[0].start.path
    if node.sides[0].start.depth > start.depth:
        path = start.path.with_model(ahead.model)
        for assumed in ahead.constraints(start.path.size)[:-1]:
            path = path.add(assumed, ahead.model)
    return evolve(side.went_on(path, start.trail), events=start.events + node.length)
