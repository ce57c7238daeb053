"""Every command of the debugger, with its parameters and traits. Importing this loads nothing of the engine.

A front end sends `commands.move(3)`, and the function marked `@handlers.of(commands.move)` carries it out.
mypy checks both against the declaration here. A default of `...` stands for the handler's own.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from svm.debugger.command_types import Trait, command
from svm.debugger.views import Position, Status
from svm.options import Options

TreeFormat: TypeAlias = Literal["mermaid", "dot"]
Copyable: TypeAlias = Literal["call", "constraints", "smtlib"]

_OPENS = Trait.IMPORTS | Trait.OPENS
_STEP = Trait.ENDS_RUN | Trait.PAUSABLE
_SEARCH = _STEP | Trait.YIELDING
_RUN = _SEARCH | Trait.OPEN_ENDED


# Programs and files. If one of these fails, the work in progress stays.


@command(Trait.IMPORTS)
def functions(location: str) -> None:
    """List the functions of a file, module or folder. Each item's `value` is a target."""


@command(_OPENS | Trait.ENDS_RUN)
def open(target: str, options: Options | None = ..., strategy: str | None = ..., seed: int = ...) -> None:
    """Debug a function, from its first line."""


@command(_OPENS | Trait.ENDS_RUN | Trait.PAUSABLE)
def load(paths: Sequence[str], program: str | None = ..., options: Options | None = ...) -> None:
    """Open state files: into this tree if they are its program's, and else into a new one."""


@command(Trait.ENDS_RUN)
def reload() -> None:
    """Read the source again, and replay the selected path."""


@command(_OPENS)
def reopen(packed: bytes) -> None:
    """Finish a `reload` in a new process, from what the old one packed. Only the engine sends this."""


@command(Trait.QUICK)
def browse(folder: str = ...) -> None:
    """List a folder's state files and then its folders. `value` is a path, and ends in "/" for a folder."""


@command(Trait.QUICK)
def preview(path: str) -> None:
    """Give a state file as text, and run nothing."""


@command(Trait.QUICK)
def suggest_path() -> None:
    """Give, as text, a free file name for the selected state."""


@command(Trait.WRITES)
def save(path: str, note: str = ..., overwrite: bool = ...) -> None:
    """Write the selected state to a file."""


@command(Trait.WRITES)
def save_bookmarks(folder: str) -> None:
    """Write each unsaved bookmark to a file with a free name."""


@command(Trait.WRITES)
def export(format: TreeFormat, path: str = ..., overwrite: bool = ...) -> None:
    """Write the tree as a graph; with no path, give it as text."""


@command()
def copy(what: Copyable) -> None:
    """Give the selected state's call or constraints as text."""


@command()
def copy_test() -> None:
    """Give, as text, a pytest module that makes the selected state's call."""


@command(Trait.QUICK | Trait.WRITES)
def set_theme(name: str) -> None:
    """Keep a theme's name for this target. It comes back whenever the target is opened."""


# Running.


@command(_STEP)
def poll() -> None:
    """Advance the state that the strategy picks by one line, and select it."""


@command(_RUN | Trait.RESUMABLE)
def run() -> None:
    """Explore until a breakpoint, `pause` or the end."""


@command(_RUN | Trait.RESUMABLE)
def run_to_failure() -> None:
    """Explore until a path fails. Once all is explored, go round the failures that were found."""


@command(_RUN)
def resume() -> None:
    """Explore below the selected state, until a breakpoint or a watchpoint."""


@command(_STEP)
def resume_backwards() -> None:
    """Go back along the selected path, to a breakpoint or to the line that last changed a watchpoint."""


@command(_RUN)
def run_to_line(file: str, line: int) -> None:
    """Explore below the selected state, until that line or a breakpoint."""


@command(Trait.ENDS_RUN)
def pause() -> None:
    """Stop the running command, if it is pausable."""


@command(Trait.QUICK)
def skip_query() -> None:
    """Give up the query in progress. Its side becomes a cut leaf."""


@command(_SEARCH)
def retry() -> None:
    """Give the selected cut path more of what it ran out of, and run it to its next fork or end."""


@command()
def set_strategy(strategy: str) -> None:
    """Explore in another order: one of `View.strategies`."""


@command()
def toggle_focus() -> None:
    """Explore only the selected subtree, or everything again."""


@command()
def prune() -> None:
    """Set the selected subtree aside."""


@command()
def undo_prune() -> None:
    """Bring back the selected subtree if it is pruned, or else the one pruned last."""


@command(Trait.QUICK | Trait.WRITES)
def toggle_breakpoint(file: str, line: int) -> None:
    """Set a breakpoint, or remove the one that is there."""


@command(Trait.QUICK | Trait.WRITES)
def set_breakpoint(file: str, line: int, condition: str = ...) -> None:
    """Set a breakpoint that stops every path on which the condition can hold."""


@command(Trait.WRITES)
def toggle_watchpoint(text: str) -> None:
    """Stop where a variable, a field or an item of the selected call changes; or no longer do."""


@command(Trait.QUICK)
def breakpoints() -> None:
    """List the breakpoints and watchpoints."""


# Stepping along one path.


@command(_STEP)
def step_into() -> None:
    """Go to the next line or fork, in whichever call it is."""


@command(_STEP)
def step_over() -> None:
    """Go to the next line or fork of the selected call or of a caller."""


@command(_STEP)
def step_out() -> None:
    """Go on until the selected call has ended."""


@command(_STEP)
def step_back() -> None:
    """Go to the line before."""


@command(_STEP)
def pick_side(index: int) -> None:
    """At a fork, take one of `View.sides`."""


@command(_STEP)
def rewind() -> None:
    """Go to the entry. Steps then follow the path that was selected."""


@command(_RUN)
def play(seconds: float = ...) -> None:
    """Step to the end of the selected path, at `seconds` a line. At its end, start from the entry."""


# Looking.


@command(Trait.QUICK)
def select(position: Position) -> None:
    """Select a state."""


@command(Trait.QUICK)
def move(rows: int) -> None:
    """Move the selection in the tree. A huge number goes to the first or last row."""


@command(Trait.QUICK)
def select_parent() -> None:
    """Select the node above."""


@command(Trait.QUICK)
def select_child() -> None:
    """Select the child that leads to the end of the selected path, or else the first."""


@command(Trait.QUICK)
def resize(rows: int) -> None:
    """Say how many rows of the tree a view should have."""


@command(Trait.QUICK)
def scroll(rows: int) -> None:
    """Move the tree's window, and not the selection."""


@command(Trait.QUICK)
def toggle_fold() -> None:
    """Fold or unfold the selected subtree. On a leaf, fold its parent."""


@command(Trait.QUICK)
def set_filter(statuses: tuple[Status, ...]) -> None:
    """Show only the paths with one of these statuses; with none, all but the dead sides."""


@command(Trait.PAUSABLE)
def search(text: str = ...) -> None:
    """Select the next row whose condition, status or ending has the text. No text repeats the last search."""


@command(Trait.QUICK)
def frame_up() -> None:
    """Select the caller's frame."""


@command(Trait.QUICK)
def frame_down() -> None:
    """Select the callee's frame."""


@command(Trait.QUICK)
def select_frame(level: int) -> None:
    """Select the frame with that `FrameRow.level`."""


@command(Trait.QUICK)
def show_source(file: str, line: int) -> None:
    """Show a place in the source, and leave the selection as it is."""


@command(Trait.QUICK)
def project_files() -> None:
    """List the project's source files. Each item's `file` suits `show_source`."""


@command(Trait.QUICK)
def toggle_exact() -> None:
    """Switch between the source's words and the exact terms."""


@command(Trait.QUICK)
def toggle_value(key: tuple[str, ...]) -> None:
    """Open or close the row with that `ValueRow.key`."""


# Asking. Each of these gives an answer.


@command(Trait.PAUSABLE)
def ask(line: str) -> None:
    """Answer a line from the prompt: an expression, or a word of `svm.debugger.prompt` and its argument."""


@command(Trait.PAUSABLE)
def evaluate(text: str) -> None:
    """Give an expression's values at the selected state, or say whether a condition holds there."""


@command(Trait.QUICK)
def watch(text: str) -> None:
    """Show an expression at every state."""


@command(Trait.QUICK)
def unwatch(text: str = ...) -> None:
    """Stop showing an expression; with none, stop showing all of them."""


@command()
def assume(text: str) -> None:
    """Select a new child of this state, in which the condition holds."""


@command(_SEARCH)
def reach(file: str = ..., line: int = ..., condition: str = ...) -> None:
    """Search from the entry for an input that gets to a line. Line 0 is a return, with `result` its value."""


@command(Trait.PAUSABLE)
def why() -> None:
    """List the constraints that make the selected side dead, or that its failure depends on."""


@command(_SEARCH)
def nearest() -> None:
    """Select the passing run whose inputs are nearest to the selected failure's, and list how they differ."""


@command(_SEARCH)
def generalise() -> None:
    """Give a condition under which every input ends in the selected failure."""


@command(Trait.PAUSABLE)
def ranges() -> None:
    """Give the bounds of each integer variable, with an input for each end."""


@command(Trait.PAUSABLE)
def history(subject: str | tuple[str, ...]) -> None:
    """List each version of a name, an expression, or the row with that `ValueRow.key`."""


@command(Trait.PAUSABLE)
def states_at(file: str, line: int) -> None:
    """List the states that have passed a line."""


@command(Trait.QUICK)
def failures() -> None:
    """List the failures by place and kind, shortest first."""


@command(Trait.QUICK)
def mark() -> None:
    """Mark the selected state for `compare`, or remove its mark."""


@command()
def compare() -> None:
    """List how the selected state differs from the marked one."""


@command(Trait.QUICK | Trait.WRITES)
def bookmark(note: str = ...) -> None:
    """Bookmark the selected state."""


@command(Trait.QUICK)
def remove_bookmark() -> None:
    """Remove the selected state's bookmark."""


@command(Trait.QUICK)
def bookmarks() -> None:
    """List the bookmarks."""
