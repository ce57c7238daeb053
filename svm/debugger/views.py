"""What a screen shows, as plain data. Importing this loads nothing of the engine.

All text may come from the program or a file: show it literally, with control characters escaped.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Status: TypeAlias = Literal["open", "fork", "returned", "raised", "failed", "cut", "dead", "pruned"]
"""`fork` is a node with children; `pruned` is one that the user has set aside."""


class Position(NamedTuple):
    """A state: a node of the fork tree, and how many lines into it. A negative offset is its last state."""

    node: int
    offset: int = -1


class Item(NamedTuple):
    """A row of a list. Choosing it sends `select(position)` if it has one, else `show_source(file, line)`."""

    text: str
    detail: str = ""
    file: str = ""
    line: int = 0
    position: Position | None = None
    status: Status | None = None
    heading: bool = False
    value: str = ""
    """What a picker hands on: a target, or a state file's path."""


class Answer(NamedTuple):
    """The reply to a question. With no items and no text it is a one-line notice."""

    title: str
    items: tuple[Item, ...] = ()
    text: str = ""
    """Text to copy or to show as it is."""


class TreeRow(NamedTuple):
    node: int
    guide: str
    """Box-drawing characters to put before the row; never wider than 20 cells."""
    label: str
    status: Status
    detail: str = ""
    """The result, failure or reason of a path's end."""
    line: int = 0
    file: str = ""
    """Empty in the target's own file."""
    depth: int = 0
    folded: int = 0
    """How many nodes are folded away below."""
    on_path: bool = False
    """It is the selected node or one of its ancestors."""
    bookmarked: bool = False
    marked: bool = False
    focused: bool = False
    """Exploring is confined to its subtree."""


class TreeView(NamedTuple):
    """A window of rows. The debugger scrolls it to keep the selection in sight; see `resize`."""

    rows: tuple[TreeRow, ...] = ()
    top: int = 0
    total: int = 0
    selected: int = -1
    """The selected row's index among all rows, or -1 if the filter hides it."""
    filter: tuple[Status, ...] = ()


class Breakpoint(NamedTuple):
    file: str
    line: int
    condition: str = ""


class SourceView(NamedTuple):
    file: str = ""
    text: str = ""
    lexer: str = "text"
    line: int = 0
    """The selected frame's line, or 0 if that is in another file."""
    focus: int = 0
    """The line to put the cursor on, whenever this or the view's position changes."""
    taken: frozenset[int] = frozenset()
    """Lines on the selected path."""
    reached: frozenset[int] = frozenset()
    unreached: frozenset[int] = frozenset()
    unreachable: frozenset[int] = frozenset()
    breakpoints: tuple[Breakpoint, ...] = ()


class ConstraintRow(NamedTuple):
    text: str
    file: str
    line: int
    origin: str
    """What added it: a branch, a check, an input, an assumption and so on."""
    changed: bool = False
    refused: bool = False
    """The side that is dead or undecided."""


class DecisionRow(NamedTuple):
    """A test, or an operation that forked, as the source wrote it."""

    text: str
    outcome: str
    example: str
    """The values of its operands."""
    file: str
    line: int
    implied: bool = False
    changed: bool = False
    refused: bool = False


class FrameRow(NamedTuple):
    function: str
    file: str
    line: int
    level: int
    """0 is innermost; `select_frame` takes it."""
    selected: bool = False


class ValueRow(NamedTuple):
    """A variable, watch, object, field or item. Rows are flat; `depth` nests them."""

    key: tuple[str, ...]
    """Names the row to `toggle_value` and `history`."""
    name: str
    value: str
    example: str = ""
    depth: int = 0
    expandable: bool = False
    expanded: bool = False
    changed: bool = False
    tags: tuple[str, ...] = ()
    """Any of lazy, null, maybe null, shared, cycle, global, error."""
    aliases: str = ""
    """The other names of an object, such as `is a, b; may be c`."""
    bounds: str = ""
    """The bounds of a symbolic integer, such as `[0, 2**256 - 1] ∉ {5}`."""
    exact: bool = False
    """Inputs attain both bounds. Otherwise they only hold."""
    kind: str = ""
    """In the heap, the type of the object whose box this row heads."""
    target: int | None = None
    """In the heap, the box that this field points at, counting from 0."""


def access_path(labels: tuple[str, ...]) -> str:
    """A `ValueRow.key` without its pane, as an expression."""
    return labels[0] + "".join(label if label[:1] in "[." else f".{label}" for label in labels[1:])


class Progress(NamedTuple):
    counts: tuple[tuple[Status, int], ...] = ()
    """Leaves by status, without zeros."""
    nodes: int = 0
    strategy: str = ""
    queries: int = 0
    solver_seconds: float = 0.0
    complete: bool = False
    """Every path was explored exactly."""


class View(NamedTuple):
    """Every pane, for the selected state."""

    target: str
    language: str
    position: Position
    status: Status
    headline: str
    """One line on the state: `failed: IndexError: ...`, `open at line 7`."""
    source: SourceView
    tree: TreeView
    constraints: tuple[ConstraintRow, ...]
    earlier_constraints: int
    """How many are left out before the first row."""
    stack: tuple[FrameRow, ...]
    variables: tuple[ValueRow, ...]
    heap: tuple[ValueRow, ...]
    """A row of depth 0 heads the box of each object, and its fields follow."""
    watches: tuple[ValueRow, ...]
    call: str
    """A concrete call that takes this path; may have several lines; empty on a dead leaf."""
    confirmed: bool | None
    """Whether the real program ended the same way on that call, if it was run."""
    marks: tuple[str, ...]
    """Why the path is approximate."""
    sides: tuple[Item, ...]
    """At a fork, its sides; `pick_side` takes an index."""
    names: tuple[str, ...]
    """The names that the prompt can complete."""
    progress: Progress
    strategies: tuple[str, ...]
    note: str | None = None
    """The selected state's note, if it is bookmarked."""
    unsaved_bookmarks: int = 0
    guessed_types: tuple[tuple[str, str], ...] = ()
    """By parameter."""
    decisions: tuple[DecisionRow, ...] = ()
    """What `constraints` says, in the words of the source."""
    exact: bool = False
    """Whether the user has asked for the exact terms."""
    printed: str = ""
    has_more_objects: bool = False
