"""All that one debugging session holds. The commands in this package's other modules act on it."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from attrs import Factory, define

from svm.debugger.command_types import Handlers
from svm.debugger.explorer import Explorer
from svm.debugger.outline import Outline
from svm.debugger.pausing import AttentiveSolver, attentive
from svm.debugger.timeline import END, Point
from svm.debugger.views import DecisionRow, Item, Position, ValueRow
from svm.engine.decisions import Narrator
from svm.engine.ranges import Range
from svm.engine.report import PathReport, has_witness, outcome_of
from svm.engine.saved import source_hash
from svm.errors import InputError
from svm.files import Write
from svm.ir.function import Function
from svm.ir.source import Span
from svm.machine.lines import statement_span
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame
from svm.options import Options
from svm.search.strategies import DEFAULT_STRATEGY
from svm.search.tree import Node
from svm.terms.model import Model
from svm.terms.term import Term, Value

_REMEMBERED = 64
_NODES_IN_SIGHT = 500


@define
class Bookmark:
    note: str
    saved: bool = False


class Watchpoint(NamedTuple):
    text: str
    function: str
    """The function in whose innermost call the text is read."""


class Values(NamedTuple):
    """The rows of the two value panes, and the symbolic integers in them."""

    variables: tuple[ValueRow, ...]
    heap: tuple[ValueRow, ...]
    numbers: tuple[Term, ...]
    has_more_objects: bool


@define
class Findings:
    """What has been worked out about one state, most of it while the user was idle."""

    model: Model
    shrunk: bool = False
    report: PathReport | None = None
    """The path's report, with its real run, if the state has ended."""
    call: str | None = None
    outside: tuple[str, ...] = ()
    """What the outside world answers in the example. It is worked out with `call`."""
    decisions: tuple[object, tuple[DecisionRow, ...]] | None = None
    """The rows as last drawn, after what they were drawn from."""
    ranges: dict[Term, Range] = Factory(dict)
    watches: dict[tuple[str, int], tuple[ValueRow, bool]] = Factory(dict)
    """The rows of watches by expression and frame, with whether the solver had all the time it needed."""
    values: Values | None = None
    """The value panes as last drawn."""
    values_basis: object = None
    """What they were drawn from, to tell when they are out of date."""


def _stamp(file: str) -> int | None:
    try:
        return os.stat(file).st_mtime_ns
    except (OSError, ValueError):
        return None


class Session:
    """One program being debugged: its fork tree, the selected state, and all that the user has set.

    `cursor` always lies on the path to `route`, and `go` is the only way to move it. The tree only grows and
    its states never change, so a `Point` stays good, and findings can be dropped and worked out again.
    One thread uses a session. Long commands call `attend` every few milliseconds; see `svm.debugger.pausing`.
    """

    def __init__(
        self,
        program: Program,
        strategy: str | None = None,
        seed: int = 0,
        attend: Callable[[], None] = lambda: None,
    ) -> None:
        self.solver = AttentiveSolver(attend)
        self.program = attentive(program, self.solver.attend)
        self.explorer = Explorer(program, self.solver, strategy or DEFAULT_STRATEGY, seed)
        self.tree, self.timeline = self.explorer.tree, self.explorer.timeline
        self.outline = Outline(self.tree, self.explorer.status)
        self.source_hash = source_hash(program)
        self.cursor = Point(self.tree.root, 0)
        self.before: Point | None = None
        """Where the last step began, if the cursor was moved by one."""
        self.route = self.cursor
        """The furthest point of the selected path: steps forward lead there again."""
        self.replaying = False
        """Steps follow the route without stopping at forks."""
        self.level = 0
        self.shown: tuple[str, int] | None = None
        """A place in the source that is shown instead of the selected frame's."""
        self.breakpoints: dict[tuple[str, int], str] = {}
        """The condition of each breakpoint, by file and line; it may be empty."""
        self.watches: list[str] = []
        self.watchpoints: list[Watchpoint] = []
        self.exact = False
        """Whether to show the exact terms, and not the source's words."""
        self.narrator = Narrator(program)
        self.labels: dict[Node, tuple[Model | None, str]] = {}
        self.examples: dict[Node, Model] = {}
        """Shrunk models of the nodes whose rows show an example."""
        self._selected: tuple[Node | None, set[Node]] = None, set()
        self.reload: Callable[[Options], Program] | None = None
        """Loads the same target under other options. Only a front end knows how."""
        self.project_files: Callable[[], list[str]] = list
        self.bookmarks: dict[Point, Bookmark] = {}
        self.marked: Point | None = None
        self.toggled: set[tuple[str, ...]] = set()
        self.witnesses: dict[Node, Model] = {}
        """Examples that came from a file or a search, and are shown instead of our own."""
        self.unreachable: set[tuple[str, int]] = set()
        self.efforts: dict[Node, int] = {}
        self.searched = ""
        self.write: Callable[[Write], None] = Write.perform
        """What writes this session's files. A confined process has its parent do that."""
        self._sources: dict[str, str] = {}
        self._texts: dict[Term, str] = {}
        self._findings: OrderedDict[ExecutionState, Findings] = OrderedDict()
        self._lines: dict[Function, set[int]] = {}
        self._stamps: dict[str, int | None] = {}
        self.source(program.function.span.file)

    def close(self) -> None:
        self.solver.close()
        self.program.close()

    @property
    def state(self) -> ExecutionState:
        return self.timeline.state(self.cursor)

    @property
    def frame(self) -> Frame:
        """The selected frame."""
        frame = self.state.frame
        for level, visible in enumerate(frame.visible()):
            frame = visible
            if level == self.level:
                break
        return frame

    def go(self, point: Point, before: Point | None = None) -> None:
        """Select a state. The route stays if the state is on it, and else now ends there."""
        node = point.node
        if node.status not in ("open", "fork") and node.start is node.tip:
            point = Point(node, END)
        if not self._is_on_route(point):
            self.route, self.replaying = point, False
        self.cursor, self.before, self.level, self.shown = point, before, 0, None
        if point.offset == END and node.status in ("failed", "raised"):
            self.level = self._own_level(self.state)
        self.outline.reveal(node)

    def selected_nodes(self) -> set[Node]:
        """The nodes that the selected state's example takes, as far up as a row may be in sight."""
        node = self.cursor.node
        if self._selected[0] is not node:
            ancestry = islice(node.ancestry(), not has_witness(node.start), _NODES_IN_SIGHT)
            self._selected = node, set(ancestry)
        return self._selected[1]

    def _own_level(self, state: ExecutionState) -> int:
        """The innermost frame that is the user's, and not a library's."""
        frames = enumerate(state.frame.visible())
        return next((level for level, each in frames if self.program.is_own(each.function.span.file)), 0)

    def _is_on_route(self, point: Point) -> bool:
        (node, offset), (last, last_offset) = point, self.route
        if node is last:
            return last_offset == END or (offset != END and offset <= last_offset)
        return node in islice(last.ancestry(), max(0, last.depth - node.depth + 1))

    def point(self, position: Position) -> Point:
        id, offset = position
        if not 0 <= id < len(self.tree.nodes) or offset > self.tree.nodes[id].length:
            raise InputError("that state is not in the tree")
        node = self.tree.nodes[id]
        return Point.last(node) if offset < 0 else Point(node, offset)

    def findings(self, point: Point | None = None) -> Findings:
        point = point or self.cursor
        state = self.timeline.state(point)
        if state not in self._findings:
            # The cursor lies on the route, so the example that the route ends with is one of its states too.
            on_route = self.witnesses.get(self.route.node) if point == self.cursor else None
            own = self.witnesses.get(point.node)
            given = (on_route or own) if self.replaying else (own or on_route)
            fits = given is not None and all(given.evaluate(each.term) for each in state.path.constraints())
            self._findings[state] = Findings(given, True) if given and fits else Findings(state.path.model)
            if len(self._findings) > _REMEMBERED:
                self._findings.popitem(last=False)
        self._findings.move_to_end(state)
        return self._findings[state]

    def exemplify(self, point: Point, model: Model) -> None:
        """Show that state under this model from now on."""
        self.witnesses[point.node] = model
        self._findings.clear()

    def forget_findings(self) -> None:
        self._findings.clear()

    def source(self, file: str) -> str:
        """A file's text as first read, whatever has been saved over it since."""
        if file not in self._sources:
            self._stamps[file] = _stamp(file)
            try:
                self._sources[file] = self.program.display.source(file)
            except InputError:
                self._sources[file] = ""
        return self._sources[file]

    def edited(self) -> bool:
        """Whether a source file has changed on disk, so that a real run would be of another program."""
        return any(_stamp(file) != stamp for file, stamp in self._stamps.items())

    def lines(self, function: Function) -> set[int]:
        if function not in self._lines:
            self._lines[function] = function.body.lines()
        return self._lines[function]

    def source_line(self, file: str, line: int) -> str:
        lines = self.source(file).split("\n")
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""

    def text(self, condition: Value) -> str:
        if type(condition) is not Term:
            return self.program.display.syntax.text(condition)
        if condition not in self._texts:
            self._texts[condition] = self.program.display.syntax.text(condition)
        return self._texts[condition]

    def span(self, state: ExecutionState) -> Span:
        """Where a state is. The harness counts as the target's first line."""
        outcome = outcome_of(state)
        span = statement_span(state) if outcome is None else outcome.span
        return span if span.line else self.program.function.span

    def frame_span(self, state: ExecutionState, level: int) -> Span:
        """Where one of a state's frames is. A failure's own span is the package's, and may be a caller's."""
        span, frames = self.span(state), list(islice(state.frame.visible(), level + 1))
        is_elsewhere = bool(frames) and (level > 0 or frames[0].span.file != span.file)
        is_placed = is_elsewhere and (level > 0 or any(each.span == span for each in state.frame.visible()))
        return frames[-1].span if is_placed else span

    def own_span(self, state: ExecutionState) -> Span:
        """Where the user's own code is."""
        return self.frame_span(state, self._own_level(state))

    def item(self, point: Point, text: str, detail: str = "") -> Item:
        """A list row that leads to a state."""
        node = point.node
        span = self.own_span(node.end if point.offset == END else self.timeline.state(point))
        status = self.explorer.status(node) if point == Point.last(node) else None
        return Item(text, detail, span.file, span.line, point.position, status)


handlers = Handlers[Session]()
"""The commands that act on a session."""
