"""The commands that a screen sends, and the updates that come back."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias

from svm.debugger.views import Answer, View

Command: TypeAlias = Literal[
    # Programs and files. If one fails, the work in progress stays.
    "functions",  # (location) -> Answer; each item's `value` is a target
    "open",  # (target: str, options: Options | None = None, strategy: str | None = None, seed: int = 0)
    "load",  # (paths, program: str | None = None, options = None) into this tree, if they are its program's
    "reload",  # () read the source again and replay the selected path -> Answer
    "browse",  # (folder) -> Answer; `value` is a path, and ends in "/" for a folder
    "preview",  # (path) -> Answer with text
    "suggest_path",  # () -> Answer whose text is a free file name for the selected state
    "save",  # (path, note = "", overwrite = False); see `Problem.exists`
    "save_bookmarks",  # (folder)
    "export",  # (format: "mermaid" | "dot", path = "", overwrite = False); with no path -> Answer with text
    "copy",  # (what: "call" | "constraints" | "smtlib") -> Answer with text
    "set_theme",  # (name) kept for this target; it comes back as `Update.theme`
    # Running
    "poll",  # () advance the state that the strategy picks by one line, and select it
    "run",  # () explore until a breakpoint, `pause` or the end
    "run_to_failure",
    "pause",  # () stops any running command
    "skip_query",  # () give up the query in progress; its side becomes a cut leaf
    "step_into",
    "step_over",
    "step_out",
    "step_back",
    "resume",  # () pudb's `c`: explore below the selected state, until a breakpoint
    "run_to_line",  # (file, line) pudb's `t`
    "pick_side",  # (index into `View.sides`)
    "rewind",  # () go to the entry; steps then follow the path that was selected
    "play",  # (seconds a line = 0.4) step along that path until its end or `pause`
    "toggle_breakpoint",  # (file, line)
    "set_breakpoint",  # (file, line, condition)
    "breakpoints",  # () -> Answer
    "set_strategy",  # (one of `View.strategies`)
    "toggle_focus",  # () explore only the selected subtree, or everything again
    "prune",
    "undo_prune",
    "retry",  # () retry or extend the selected cut path
    # Looking
    "select",  # (Position)
    "move",  # (rows) move the selection in the tree; a huge number goes to the first or last row
    "select_parent",
    "select_child",
    "resize",  # (rows that the tree pane shows)
    "scroll",  # (rows) move the tree's window and not the selection
    "toggle_fold",
    "set_filter",  # (statuses: tuple[Status, ...]); empty shows all
    "search",  # (text) select the next row that has it; "" repeats the last search
    "frame_up",
    "frame_down",
    "select_frame",  # (FrameRow.level)
    "show_source",  # (file, line)
    "toggle_value",  # (ValueRow.key)
    # Asking: each gives an Answer
    "ask",  # (line): EXPR, or watch, unwatch, assume, reach [LINE] [if EXPR], why, history NAME, ranges
    "evaluate",  # (expression)
    "watch",  # (expression)
    "unwatch",  # (expression)
    "assume",  # (condition)
    "reach",  # (file, line, condition = ""); line 0 means a return, where `result` is the value
    "why",
    "ranges",
    "history",  # (name, expression or ValueRow.key)
    "states_at",  # (file, line)
    "failures",
    "mark",
    "compare",
    "bookmark",  # (note = "")
    "remove_bookmark",
    "bookmarks",
]


class Problem(NamedTuple):
    message: str
    untyped: tuple[str, ...] = ()
    """Parameters that need a type: ask, and `open` again with `Options.types`."""
    exists: bool = False
    """The file is there already: ask, and send again with `overwrite`."""
    fatal: bool = False
    """The engine's process has ended; `open`, `load` or `reload` starts another."""


class Activity(NamedTuple):
    """A command that is still running. Other commands are answered meanwhile."""

    command: str
    seconds: float
    query_seconds: float = 0.0
    """How long the query in progress has taken, if it is slow."""
    file: str = ""
    line: int = 0


class Update(NamedTuple):
    """Each command ends in exactly one update that has its `request`; progress has request 0."""

    request: int = 0
    command: str = ""
    view: View | None = None
    """Nothing means that the last view stands."""
    answer: Answer | None = None
    problem: Problem | None = None
    activity: Activity | None = None
    """Nothing means that the engine is idle."""
    theme: str | None = None


class Request(NamedTuple):
    number: int
    command: str
    args: tuple[Any, ...]


class Restart(NamedTuple):
    """From the child: this request needs a fresh process, which replaces this one if it succeeds."""

    request: Request
