"""The fork tree as flat rows. Finding a row costs the tree's depth, whatever its size."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from svm.debugger.views import Status
from svm.search.tree import ForkTree, Node

TRUNK_HEIGHT = 5
"""A child with a subtree this high goes last and is not indented, so that a loop stays a straight line."""
MAX_LEVELS = 9


class Outline:
    def __init__(self, tree: ForkTree, status: Callable[[Node], Status]) -> None:
        self._tree = tree
        self._status = status
        self.folded: set[Node] = set()
        self.filter: tuple[Status, ...] = ()
        self.top = 0
        self.window = 40
        self._anchor: tuple[Node, int] | None = None
        # By node id, of its subtree: the rows shown, the nodes that pass the filter, and the height.
        self._rows: list[int] = []
        self._sizes: list[int] = []
        self._heights: list[int] = []

    @property
    def total(self) -> int:
        self._refresh()
        return self._rows[0]

    def hidden_below(self, node: Node) -> int:
        return max(0, self._sizes[node.id] - 1) if node in self.folded else 0

    def set_filter(self, statuses: tuple[Status, ...]) -> None:
        self._refresh()
        self.filter = statuses
        self._measure(self._tree.nodes[::-1])

    def toggle_fold(self, node: Node) -> None:
        self.folded ^= {node}
        self._tree.changed.add(node)

    def reveal(self, node: Node) -> None:
        if self.folded and node.parent:
            for ancestor in self.folded.intersection(node.parent.ancestry()):
                self.toggle_fold(ancestor)

    def index(self, node: Node) -> int:
        """The node's row, or -1 if it has none."""
        self._refresh()
        rows = self._rows
        if not rows[node.id]:
            return -1
        index = 0
        while (parent := node.parent) is not None:
            if parent in self.folded:
                return -1
            index += 1
            for sibling in self._layout(parent)[0]:
                if sibling is node:
                    break
                index += rows[sibling.id]
            node = parent
        return index

    def follow(self, selected: Node) -> int:
        """Scroll so that a new selection is in sight and an old one stays put as rows appear above it."""
        index = self.index(selected)
        if index >= 0:
            if self._anchor and self._anchor[0] is selected:
                self.top += index - self._anchor[1] if self.top or index >= self.window else 0
            else:
                margin = min(2, (self.window - 1) // 2)
                self.top = min(max(self.top, index + margin + 1 - self.window), index - margin)
            self._anchor = selected, index
        self.top = max(0, min(self.top, self.total - self.window))
        return index

    def resize(self, rows: int) -> None:
        self.window, self._anchor = max(1, rows), None

    def rows(self, start: int = 0) -> Iterator[tuple[Node, str]]:
        """Each node from that row on, with its guide."""
        self._refresh()
        rows = self._rows
        stack = [(self._tree.root, "", "")] if rows[0] else []
        while stack:
            node, indent, joint = stack.pop()
            if start >= rows[node.id]:
                start -= rows[node.id]
                continue
            if start:
                start -= 1
            else:
                guide = indent + joint
                yield node, guide if len(guide) <= 2 * MAX_LEVELS else "… " + guide[-2 * MAX_LEVELS :]
            if node in self.folded:
                continue
            indent = (indent + {"├─": "│ ", "└─": "  ", "": ""}[joint])[-2 * MAX_LEVELS - 2 :]
            children, trunk = self._layout(node)
            joint = "" if trunk else "└─"
            for child in reversed(children):
                stack.append((child, indent, joint))
                joint = "├─"

    def _layout(self, node: Node) -> tuple[list[Node], bool]:
        """The children that are shown, in order, and whether the last one is not indented."""
        rows, heights = self._rows, self._heights
        children = [child for child in node.sides if rows[child.id]]
        if len(children) == 2:
            trail = children[0].start.trail
            if trail is not None and not trail.side and children[0].start.depth > node.start.depth:
                children.reverse()
        if node.assumptions:
            children += [child for child in node.assumptions if rows[child.id]]
        if not children or heights[node.id] <= TRUNK_HEIGHT:
            return children, False
        # Heights are compared coarsely, so that rows seldom change places while the tree grows.
        trunk = children[-1]
        for child in children[:-1]:
            if heights[child.id].bit_length() > heights[trunk.id].bit_length():
                trunk = child
        if trunk is not children[-1]:
            children.remove(trunk)
            children.append(trunk)
        return children, True

    def _refresh(self) -> None:
        changed = self._tree.changed
        if not changed:
            return
        padding = [0] * (len(self._tree.nodes) - len(self._rows))
        for table in (self._rows, self._sizes, self._heights):
            table += padding
        stale: dict[int, Node] = {}
        for start in changed:
            node: Node | None = start
            while node is not None and node.id not in stale:
                stale[node.id] = node
                node = node.parent
        changed.clear()
        self._measure([stale[id] for id in sorted(stale, reverse=True)])

    def _measure(self, nodes: list[Node]) -> None:
        """Children must come before their parents."""
        rows, sizes, heights = self._rows, self._sizes, self._heights
        for node in nodes:
            shown = size = height = 0
            for child in node.sides + node.assumptions:
                shown += rows[child.id]
                size += sizes[child.id]
                if heights[child.id] > height:
                    height = heights[child.id]
            if size or not self.filter or self._status(node) in self.filter:
                shown, size, height = 1 if node in self.folded else shown + 1, size + 1, height + 1
            rows[node.id], sizes[node.id], heights[node.id] = shown, size, height
