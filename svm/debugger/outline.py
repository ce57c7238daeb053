"""The fork tree as flat rows. Finding a row costs the tree's depth, whatever its size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from svm.debugger.views import Status
from svm.search.tree import ForkTree, Node

TRUNK_HEIGHT = 5
"""In a subtree higher than this the highest child goes last and is not indented, so a loop stays straight."""
MAX_LEVELS = 9
_INDENTS = {"├─": "│ ", "└─": "  ", "": ""}


class _Entry:
    """The layout of one node's subtree."""

    __slots__ = ("height", "offset", "others", "rows", "shares", "size", "trunk")

    def __init__(self) -> None:
        self.rows = 0
        self.size = 0
        """Nodes that pass the filter, folded or not."""
        self.height = 0
        self.offset = 0
        """Rows from the parent's to this node's."""
        self.trunk: Node | None = None
        self.shares: Node | None = None
        """The only child, if the node has no row of its own."""
        self.others = 0
        """`size` without the trunk's."""


class Outline:
    """Which nodes have rows, in what order, and which of the rows are in the window.

    Rows are not stored. Each node's entry counts the rows of its subtree, and entries are brought up to date
    from `tree.changed` before rows are counted or listed.

    Unless the filter asks for them, dead sides have no rows. A node that is left with one child then shares
    that child's row, so a stretch in which nothing was chosen is one row.
    """

    def __init__(self, tree: ForkTree, status: Callable[[Node], Status]) -> None:
        self._tree = tree
        self._status = status
        self.folded: set[Node] = set()
        self._tucked: set[Node] = set()
        self.filter: tuple[Status, ...] = ()
        self.top = 0
        self.window = 40
        self.shown: list[Node] = []
        """The window's rows as last drawn."""
        self._anchor: tuple[Node, int] | None = None
        self._entries: list[_Entry] = []

    @property
    def total(self) -> int:
        self._refresh()
        return self._entries[0].rows

    def top_of(self, node: Node) -> Node:
        """The first of the nodes that share a row. It has the row's condition."""
        while node.parent is not None and self._entries[node.parent.id].shares is node:
            node = node.parent
        return node

    def last_of(self, node: Node) -> Node:
        """The last of the nodes that share a row. It stands for them all."""
        self._refresh()
        while (below := self._entries[node.id].shares) is not None:
            node = below
        return node

    def hidden_below(self, node: Node) -> int:
        return max(0, self._entries[node.id].size - 1) if node in self.folded else 0

    def set_filter(self, statuses: tuple[Status, ...]) -> None:
        self._refresh()
        self.filter, self.shown = statuses, []
        for node in reversed(self._tree.nodes):
            self._measure(node)

    def toggle_fold(self, node: Node) -> None:
        self.folded ^= {node}
        self.shown = []
        self._tree.changed.add(node)

    def tuck_away(self, sides: Iterable[Node]) -> None:
        """These sides have no rows either, until one is selected or run."""
        for side in sides:
            self._tucked.add(side)
            self._tree.changed.add(side)

    def reveal(self, node: Node) -> None:
        if node in self._tucked:
            self._tucked.remove(node)
            self._tree.changed.add(node)
        if self.folded and node.parent:
            for ancestor in self.folded.intersection(node.parent.ancestry()):
                self.toggle_fold(ancestor)

    def index(self, node: Node) -> int:
        """The node's row, or -1 if it has none."""
        self._refresh()
        entries, folded, index = self._entries, self.folded, 0
        if not entries[node.id].rows:
            return -1
        while (parent := node.parent) is not None:
            if parent in folded:
                return -1
            index += entries[node.id].offset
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
        entries = self._entries
        stack = [(self._tree.root, "", "")]
        while stack:
            node, indent, joint = stack.pop()
            if start >= entries[node.id].rows:
                start -= entries[node.id].rows
                continue
            node = self.last_of(node)
            if not start:
                guide = indent + joint
                yield node, guide if len(guide) <= 2 * MAX_LEVELS else "… " + guide[-2 * MAX_LEVELS :]
            if node in self.folded:
                continue
            indent = (indent + _INDENTS[joint])[-2 * MAX_LEVELS - 2 :]
            while (trunk := entries[node.id].trunk) and start > entries[trunk.id].offset:
                start -= entries[trunk.id].offset
                node = trunk if entries[trunk.id].shares is None else self.last_of(trunk)
            start = max(0, start - 1)
            joint = "" if trunk else "└─"
            for child in sorted(node.children, key=lambda child: -entries[child.id].offset):
                if entries[child.id].rows:
                    stack.append((child, indent, joint))
                    joint = "├─"

    def _refresh(self) -> None:
        changed, entries = self._tree.changed, self._entries
        if not changed:
            return
        nodes = self._tree.nodes
        entries += [_Entry() for _ in range(len(nodes) - len(entries))]
        stale: set[int] = set()
        for node in list(changed):
            while node.id not in stale:
                stale.add(node.id)
                parent = node.parent
                if parent is None:
                    break
                if entries[parent.id].trunk is not node:
                    changed.add(parent)
                node = parent
        for id in sorted(stale, reverse=True):  # Children come first.
            node, entry = nodes[id], entries[id]
            below = None if entry.trunk is None else entries[entry.trunk.id]
            if below is None or node in changed or below.height + 1 < entry.height:
                self._measure(node)
            else:  # Only the trunk has grown, which moves no row.
                entry.rows, entry.size = below.offset + below.rows, entry.others + below.size
                entry.height = below.height + 1
        changed.clear()

    def _is_hidden(self, node: Node) -> bool:
        """A path that an assumption has dropped is dead too, but it ran, and keeps its row."""
        is_untouched = node.start is node.tip and not node.sides and node.parent is not None
        return is_untouched and (node.status == "dead" or (node in self._tucked and not self.filter))

    def _measure(self, node: Node) -> None:
        entries, entry = self._entries, self._entries[node.id]
        children = [child for child in (*node.ordered_sides, *node.assumptions) if entries[child.id].size]
        entry.trunk = entry.shares = None
        if not children:
            is_shown = self._status(node) in self.filter if self.filter else not self._is_hidden(node)
            entry.rows = entry.size = entry.height = int(is_shown)
            return
        chose_nothing = any(map(self._is_hidden, node.sides)) and not node.assumptions
        if (
            chose_nothing
            and children[0] in node.sides
            and "dead" not in self.filter
            and node not in self.folded
        ):
            entry.shares, below = children[0], entries[children[0].id]
            below.offset, entry.rows, entry.size, entry.height = 0, below.rows, below.size, below.height
            return
        entry.height = 1 + max([entries[child.id].height for child in children])
        if entry.height > TRUNK_HEIGHT and node not in self.folded:
            # Heights are compared coarsely, so that rows seldom change places while the tree grows.
            entry.trunk = max(reversed(children), key=lambda child: entries[child.id].height.bit_length())
            children.remove(entry.trunk)
            children.append(entry.trunk)
        rows = size = 1
        for child in children:
            below = entries[child.id]
            below.offset, entry.others = rows, size
            rows += below.rows
            size += below.size
        entry.rows, entry.size = 1 if node in self.folded else rows, size
