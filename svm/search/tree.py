"""The fork tree. It keeps the states at forks and ends; the lines between them are run again on demand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from svm.machine.state import (
    ConcreteExecutionState,
    ExecutionState,
    SymbolicExecutionState,
    TerminalExecutionState,
)

NodeStatus: TypeAlias = Literal["open", "fork", "returned", "raised", "failed", "cut", "dead"]


def lines_run(state: ExecutionState) -> int:
    """How many lines the state's path has started."""
    return 0 if state.visits is None else state.visits.count


def status_of(state: ExecutionState) -> NodeStatus:
    if isinstance(state, TerminalExecutionState):
        return "dead" if state.outcome.ending == "dropped" else state.outcome.ending
    return "cut" if isinstance(state, ConcreteExecutionState) else "open"


class Node:
    """A stretch of one path, from a choice to the next fork, to its end, or to as far as it has run."""

    __slots__ = ("assumed", "assumptions", "depth", "id", "parent", "sides", "start", "status", "tip")

    def __init__(self, id: int, parent: Node | None, start: ExecutionState, assumed: bool) -> None:
        self.id = id
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.start = start
        self.tip = start
        """The last state reached. Once the node has forked it is `start` again, to save memory."""
        self.status = status_of(start)
        self.sides: tuple[Node, ...] = ()
        """What it forked into; the side that its model takes comes first."""
        self.assumptions: tuple[Node, ...] = ()
        """Children that the user made, from any of its lines. They repeat paths of the rest of the tree."""
        self.assumed = assumed
        """Whether the node is such a child, or lies below one."""

    @property
    def children(self) -> tuple[Node, ...]:
        return self.sides + self.assumptions

    @property
    def ordered_sides(self) -> tuple[Node, ...]:
        """The sides in source order: the one where the condition is true first, and a dead one last."""
        trail = self.sides[0].start.trail if self.sides else None
        flipped = trail is not None and not trail.side and trail.ordinal > self.start.depth
        return self.sides[::-1] if flipped else self.sides

    @property
    def end(self) -> ExecutionState:
        """A state that has started all the node's lines and no others."""
        return self.sides[0].start if self.sides else self.tip

    @property
    def length(self) -> int:
        return lines_run(self.end) - lines_run(self.start)

    def ancestry(self) -> Iterator[Node]:
        """This node, and then its ancestors."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def subtree(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)


class ForkTree:
    def __init__(self, start: ExecutionState) -> None:
        self.nodes: list[Node] = []
        self.counts: Counter[NodeStatus] = Counter()
        self.open: dict[ExecutionState, Node] = {}
        """The nodes that can go on, by their tip."""
        self.changed: set[Node] = set()
        """Nodes whose status or children changed since a reader last emptied this set."""
        self._inexact: set[Node] = set()
        self.root = self._add(None, start, assumed=False)

    @property
    def complete(self) -> bool:
        """Every path has ended, none was cut and none was approximated."""
        return not self._inexact

    def extend(self, node: Node, successors: Sequence[ExecutionState]) -> None:
        """Record what followed the node's tip."""
        self.open.pop(node.tip, None)
        if len(successors) == 1:
            if not isinstance(node.start, SymbolicExecutionState):  # An undecided side is taken up again.
                node.start = successors[0]
            node.tip = successors[0]
            self._settle(node, status_of(node.tip))
        else:
            node.tip = node.start
            node.sides = tuple(self._add(node, state, node.assumed) for state in successors)
            self._settle(node, "fork")

    def assume(self, node: Node, state: ExecutionState) -> Node:
        child = self._add(node, state, assumed=True)
        node.assumptions += (child,)
        return child

    def _add(self, parent: Node | None, state: ExecutionState, assumed: bool) -> Node:
        node = Node(len(self.nodes), parent, state, assumed)
        self.nodes.append(node)
        self.counts[node.status] += 1
        self.changed.add(node)
        self._settle(node, node.status)
        return node

    def _settle(self, node: Node, status: NodeStatus) -> None:
        if status != node.status:
            self.counts[node.status] -= 1
            self.counts[status] += 1
            node.status = status
            self.changed.add(node)
        if status == "open":
            self.open[node.tip] = node
        if not node.assumed and (status in ("open", "cut") or node.tip.marks):
            self._inexact.add(node)
        else:
            self._inexact.discard(node)
