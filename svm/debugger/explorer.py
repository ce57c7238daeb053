"""Grows the fork tree: the analyzer, what it may explore, and the lines that it has covered."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from attrs import evolve

from svm.debugger.pausing import AttentiveSolver
from svm.debugger.timeline import Timeline
from svm.debugger.views import Status
from svm.ir.function import Function
from svm.machine.lines import StridingTraverser, starts_line, statement_span
from svm.machine.program import Program
from svm.machine.state import ExecutionState, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import initial_state
from svm.search.analyzer import SymbolicAnalyzer
from svm.search.strategies import make_selector
from svm.search.tree import ForkTree, Node

MAX_STEPS = 2_000_000
"""Instructions on one path before it is cut; retrying it gives as many again."""
POSTPONED = "not looked into yet; R or a run does that"
"""The reason of a side that a replayed path had no time for."""
Lines = Container[tuple[str, int]]


class Explorer:
    """Runs states and records what follows in the tree.

    The analyzer's frontier holds the tips of exactly those open nodes that are in scope: not pruned, and
    below the focus if there is one. A node out of scope can still be advanced by hand.
    """

    def __init__(self, program: Program, solver: AttentiveSolver, strategy: str, seed: int) -> None:
        self.program, self.solver = program, solver
        self.strategy, self.seed = strategy, seed
        self.tree = ForkTree(initial_state(program))
        self.timeline = Timeline(program, solver)
        self.traverser = StridingTraverser(program, solver, self._stops, keep_dead=True, max_steps=MAX_STEPS)
        self.functions: set[Function] = {program.function}
        self.reached: defaultdict[str, set[int]] = defaultdict(set)
        self.failures: list[Node] = []
        self._postponed: list[Node] = []
        self.focus: Node | None = None
        self.pruned: dict[Node, None] = {}
        """The tops of the pruned subtrees, oldest first."""
        self._until: Lines | None = None
        self.rescope()

    def status(self, node: Node) -> Status:
        return "pruned" if node in self.pruned else node.status

    def counts(self) -> Counter[str]:
        counts = Counter[str]({status: n for status, n in self.tree.counts.items() if status != "fork"})
        counts["pruned"] = len(self.pruned)
        counts["open"] -= self._set_aside
        return counts

    def below(self, top: Node) -> Iterator[Node]:
        """A subtree without its pruned parts."""
        stack = [top]
        while stack:
            node = stack.pop()
            if node not in self.pruned:
                yield node
                stack += reversed(node.children)

    def in_scope(self, node: Node) -> bool:
        ancestry = set(node.ancestry())
        return ancestry.isdisjoint(self.pruned) and (self.focus is None or self.focus in ancestry)

    def rescope(self) -> None:
        """Queue afresh, after a change of strategy, focus or pruning."""
        selector, tree = make_selector(self.strategy, self.seed), self.tree
        hidden = {node for top in self.pruned for node in top.subtree() if node.status == "open"}
        nodes = self.focus.subtree() if self.focus else tree.open.values()
        tips = [node.tip for node in nodes if node.status == "open" and node not in hidden]
        self._set_aside = len(hidden)
        self.analyzer = SymbolicAnalyzer(self.program, selector, traverser=self.traverser, start=tips)

    @property
    def has_next(self) -> bool:
        return bool(self.analyzer.frontier)

    def take_up_postponed(self) -> bool:
        """Decide one postponed side, the deepest first. False if there is none."""
        while self._postponed:
            node = self._postponed[-1]
            state = node.tip
            is_waiting = isinstance(state, TerminalExecutionState) and state.outcome.message == POSTPONED
            if isinstance(state, TerminalExecutionState) and is_waiting:
                undecided = state.outcome._replace(message="the solver could not decide this side")
                self.record(node, [self.traverser.retry(evolve(state, outcome=undecided))])
            self._postponed.remove(node)
            if is_waiting:
                return True
        return False

    def poll(self, until: Lines | None = None) -> Node:
        """Advance the state that the strategy picks: one line, or a stride that ends at any of `until`."""
        analyzer = self.analyzer
        self._until = until
        while not isinstance(state := analyzer.poll_state(), SymbolicExecutionState):
            pass  # This is an ended state, which the tree has had since it was found.
        node = self.tree.open[state]
        self._extend(node, analyzer.successors)
        return node

    def advance(self, node: Node, until: Lines | None = None) -> None:
        """Advance an open node of the caller's choice, as far as `poll` would."""
        assert isinstance(node.tip, SymbolicExecutionState)
        self._until = until
        self.record(node, self.traverser.traverse(node.tip))

    def record(self, node: Node, successors: Sequence[ExecutionState]) -> None:
        """Add what followed a node's tip, where that was not found by polling."""
        was_open = node.status == "open"
        queued = node.tip in self.analyzer.frontier if was_open else self.in_scope(node)
        self.analyzer.remove(node.tip)
        self._extend(node, successors)
        live = [state for state in successors if isinstance(state, SymbolicExecutionState)]
        if queued:
            for state in live:
                self.analyzer.add(state)
        elif self.pruned and any(ancestor in self.pruned for ancestor in node.ancestry()):
            self._set_aside += len(live) - was_open

    def branch_off(self, node: Node, state: ExecutionState) -> Node:
        """Add a child that the user asked for."""
        child = self.tree.assume(node, state)
        if child.status == "failed":
            self.failures.append(child)
        elif child.status == "open" and self.in_scope(child):
            self.analyzer.add(state)
        elif child.status == "open":
            self.rescope()
        return child

    def _extend(self, node: Node, successors: Sequence[ExecutionState]) -> None:
        self.tree.extend(node, successors)
        other = successors[-1]
        if node.sides and isinstance(other, TerminalExecutionState) and other.outcome.message == POSTPONED:
            self._postponed.append(node.sides[-1])
        if starts_line(node.tip):
            self.cover(node.tip)
            self.timeline.passed(node)
        elif node.status == "failed":
            self.failures.append(node)

    def cover(self, state: ExecutionState) -> tuple[str, int]:
        file, line = statement_span(state)[:2]
        self.reached[file].add(line)
        self.functions.add(state.frame.function)
        return file, line

    def _stops(self, state: ExecutionState) -> bool:
        place = self.cover(state)
        return self._until is None or place in self._until
