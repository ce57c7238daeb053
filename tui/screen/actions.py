"""The one table of actions. It feeds the keys, the key bar, the palette, the help and the docs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from svm.debugger import commands
from svm.debugger.command_types import Command
from tui.screen.handlers import help, opening, questions, saving, source
from tui.screen.widgets.scroll_list import FAR

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench

_KEY_NAMES = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}


class Action(NamedTuple):
    """Something that the user can do, with its keys and its line in the help."""

    group: str
    name: str
    keys: tuple[str, ...]
    title: str
    run: Callable[..., object]
    """Does it, given the workbench. It may give a coroutine, which runs on beside the screen."""
    always: bool = False
    """It works before a program has loaded."""
    by_key: bool = False
    """`run` also takes the index of the key that was pressed."""

    @property
    def keys_text(self) -> str:
        if self.by_key:
            return f"{self.keys[0]}-{self.keys[-1]}"
        return " ".join(_KEY_NAMES.get(key, key) for key in self.keys)


_Entry = tuple[str, str, str, "Callable[[Workbench], object]"]


def _sends(command: Command[[]], keys: str, title: str) -> _Entry:
    return command.name, keys, title, lambda ui: ui.send(command())


def _at_cursor(command: Command[[str, int]], keys: str, title: str) -> _Entry:
    return command.name, keys, title, lambda ui: ui.send(command(*ui.desk.source.place))


def _pick_side(ui: Workbench, index: int) -> None:
    ui.send(commands.pick_side(index))


def _shows(pane: str, keys: str, title: str) -> _Entry:
    return f"show_{pane}", keys, title, lambda ui: ui.desk.activate_named(pane)


def _group(group: str, *entries: _Entry) -> list[Action]:
    return [
        Action(group, name, tuple(keys.split()), title, run, always=name in ("pause", "help", "quit"))
        for name, keys, title, run in entries
    ]


ACTIONS: list[Action] = [
    *_group(
        "Explore",
        _sends(commands.poll, "space", "Poll: one line of the state that the strategy picks"),
        (
            "run",
            "g",
            "Run every path, or pause",
            lambda ui: ui.send(commands.pause() if ui.busy else commands.run()),
        ),
        _sends(commands.run_to_failure, "f", "Run to the next failure"),
        ("pause", "escape", "Pause, or shrink an enlarged pane", help.escape),
        _sends(commands.skip_query, "K", "Skip the slow query in progress"),
        _sends(commands.toggle_focus, "o", "Explore only this subtree, or everything again"),
        _sends(commands.prune, "x", "Prune this subtree"),
        _sends(commands.undo_prune, "X", "Undo the last prune"),
        _sends(commands.retry, "R", "Retry or extend a cut path"),
        ("strategy", "Y", "Switch strategy", questions.choose_strategy),
    ),
    *_group(
        "Step",
        _sends(commands.step_into, "s", "Step into"),
        _sends(commands.step_over, "n", "Step over, to the next line"),
        _sends(commands.step_out, "r", "Step out, to the return"),
        _sends(commands.step_back, "p backspace", "Step back one line"),
    ),
    Action(
        "Step",
        "pick_side",
        tuple("123456789"),
        "At a fork, take that side",
        _pick_side,
        by_key=True,
    ),
    *_group(
        "Step",
        _sends(commands.resume, "c", "Continue below this state, to a breakpoint or watchpoint"),
        _sends(commands.resume_backwards, "<", "Continue backwards"),
        _at_cursor(commands.run_to_line, "t", "Run to the cursor's line"),
        (
            "toggle_breakpoint",
            "b",
            "Set or clear a breakpoint on a line, or a watchpoint on a value",
            questions.toggle_stop,
        ),
        (
            "conditional_breakpoint",
            "B",
            "Set a conditional breakpoint there",
            questions.conditional_breakpoint,
        ),
        _sends(commands.breakpoints, "ctrl+l", "List the breakpoints and watchpoints"),
        _sends(commands.frame_up, "u", "Up the stack, to the caller"),
        _sends(commands.frame_down, "d", "Down the stack"),
        _sends(commands.rewind, "0", "Rewind to the entry, to replay this path"),
        _sends(commands.play, "P", "Play the path, line by line"),
    ),
    *_group(
        "Ask",
        ("ask", "e :", "Evaluate an expression or a condition", questions.prompt),
        ("watch", "+", "Watch an expression", lambda ui: questions.prompt(ui, "watch ")),
        ("unwatch", "-", "Remove a watch", questions.unwatch),
        (
            "assume",
            "a",
            "Assume a condition, in a new child state",
            lambda ui: questions.prompt(ui, "assume "),
        ),
        _at_cursor(commands.reach, "i", "Find an input that reaches the cursor's line"),
        ("reach_if", "I", "Find one that gets there with a condition true", questions.reach_if),
        (
            "reach_result",
            "ctrl+e",
            "Find an input for a postcondition",
            lambda ui: questions.prompt(ui, "reach if "),
        ),
        _sends(commands.why, "w", "Why is this path dead, or why does it fail?"),
        _sends(commands.nearest, "ctrl+n", "Find the nearest run that passes"),
        _sends(commands.generalise, "G", "Generalise the failure: when does it always happen?"),
        ("history", "h", "History of a variable or field", questions.history),
        _sends(commands.ranges, "v", "Value ranges, exact, with an input for each end"),
        _at_cursor(commands.states_at, "l", "List the states that passed the cursor's line"),
        _sends(commands.failures, "F", "List the failures"),
        _sends(commands.mark, "m", "Mark this state"),
        _sends(commands.compare, "=", "Compare this state with the marked one"),
    ),
    *_group(
        "Move",
        ("up", "up k", "Up in the active pane", lambda ui: ui.desk.active.move(-1)),
        ("down", "down j", "Down in the active pane", lambda ui: ui.desk.active.move(1)),
        (
            "left",
            "left",
            "To the parent; close an object; scroll left",
            lambda ui: ui.desk.active.sideways(-1),
        ),
        ("right", "right", "To a child; open an object; scroll right", lambda ui: ui.desk.active.sideways(1)),
        ("page_up", "pageup", "A page up", lambda ui: ui.desk.active.page(-1)),
        ("page_down", "pagedown", "A page down", lambda ui: ui.desk.active.page(1)),
        ("first", "home", "To the first row", lambda ui: ui.desk.active.move(-FAR)),
        ("last", "end", "To the last row", lambda ui: ui.desk.active.move(FAR)),
        (
            "choose",
            "enter",
            "Fold a subtree; open an object; follow an arrow; go to a line",
            lambda ui: ui.desk.active.choose(),
        ),
        ("line_up", "[", "Source cursor up, from any pane", lambda ui: ui.desk.source.move(-1)),
        ("line_down", "]", "Source cursor down, from any pane", lambda ui: ui.desk.source.move(1)),
        ("search", "/", "Search the tree, or the source", questions.search),
        ("search_again", "N", "Next match", questions.search_again),
        ("open_file", "O", "Open a file of the project", source.open_file),
        ("filter", "|", "Filter the tree by outcome", questions.filter_tree),
    ),
    *_group(
        "Keep",
        ("save", "ctrl+s", "Save this state to a file", saving.save),
        ("load", "ctrl+o", "Open saved states", saving.load),
        _sends(commands.reload, "ctrl+r", "Reload the edited source and replay this path"),
        ("edit", "ctrl+x", "Edit the cursor's line in $EDITOR, then reload", source.edit),
        ("bookmark", "*", "Bookmark this state, with a note", saving.bookmark),
        _sends(commands.remove_bookmark, "delete", "Remove this state's bookmark"),
        _sends(commands.bookmarks, "L", "List the bookmarks"),
        ("save_bookmarks", "A", "Save all bookmarks", saving.save_bookmarks),
        ("copy", "y", "Copy the call, a test of it, or the constraints", saving.copy),
        ("export", "E", "Export the tree as Mermaid or DOT", saving.export),
    ),
    *_group(
        "Screen",
        ("next_pane", "tab", "Next pane", lambda ui: ui.desk.cycle(1)),
        ("previous_pane", "shift+tab", "Previous pane", lambda ui: ui.desk.cycle(-1)),
        _shows("tree", "T", "Go to the tree of paths"),
        _shows("source", "C", "Go to the source code"),
        _shows("variables", "V", "Go to the variables"),
        _shows("heap", "H", "Go to the heap"),
        _shows("constraints", "W", "Go to the constraints"),
        _shows("stack", "S", "Go to the stack"),
        (
            "enlarge",
            "z",
            "Enlarge the active pane, or shrink it",
            lambda ui: ui.desk.enlarge(not ui.desk.enlarged),
        ),
        _sends(commands.toggle_exact, "#", "Switch between the source's words and the exact terms"),
        ("theme", "ctrl+t", "Switch between the dark and light themes", help.switch_theme),
        ("function", "ctrl+f", "Back to the list of functions", opening.switch_function),
        ("types", "ctrl+g", "Change the guessed types", opening.change_types),
        ("palette", "ctrl+p", "Command palette", lambda ui: help.show_palette(ui, ACTIONS)),
        ("help", "? f1", "Help", lambda ui: help.show_help(ui, ACTIONS)),
        ("quit", "q", "Quit", saving.leave),
    ),
]
BY_NAME = {action.name: action for action in ACTIONS}

_BAR_LABELS = {
    "poll": "poll",
    "step_into": "step",
    "run": "run",
    "run_to_failure": "failure",
    "ask": "ask",
    "why": "why",
    "save": "save",
    "step_over": "next",
    "step_back": "back",
    "toggle_breakpoint": "break",
    "reach": "reach",
    "load": "open",
    "reload": "reload",
    "enlarge": "enlarge",
    "palette": "commands",
    "help": "help",
    "quit": "quit",
}
KEY_BAR = [(BY_NAME[name].keys[0].replace("ctrl+", "^"), label, name) for name, label in _BAR_LABELS.items()]


def key_reference() -> str:
    """The tables of keys in docs/debugger.md."""
    lines: list[str] = []
    group = ""
    for action in ACTIONS:
        if action.group != group:
            group = action.group
            lines += ["", f"### {group}", "", "| Key | Action |", "|---|---|"]
        keys = " ".join(f"`{key}`" for key in action.keys_text.replace("|", "\\|").split())
        lines.append(f"| {keys} | {action.title} |")
    return "\n".join(lines[1:]) + "\n"
