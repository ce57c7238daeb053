"""The prompt, with history and completion."""

from __future__ import annotations

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tui.screen.dialogs.dialog import Dialog, Field, Paragraph
from tui.screen.style.lines import Line, joined

VERBS = {
    "watch": "watch EXPR: show it at every state",
    "unwatch": "unwatch EXPR: stop showing it",
    "assume": "assume CONDITION: go on from here with only those inputs",
    "reach": "reach [FILE:]LINE [if CONDITION], or reach if CONDITION about a return's result",
    "stop": "stop NAME: where a variable, field or item changes; or stop [FILE:]LINE [if CONDITION]",
    "why": "why: the constraints behind this dead or failed path",
    "ranges": "ranges: the exact bounds of each number, with an input for each end",
    "history": "history NAME: each version of a variable or field on this path",
}
_LAST_NAME = re.compile(r"[\w.]*$")
_MAX_CANDIDATES = 30


class Prompt(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "recall(-1)", priority=True),
        Binding("down", "recall(1)", priority=True),
        Binding("tab", "complete", priority=True),
    ]

    def __init__(self, start: str, history: Sequence[str], names: Sequence[str]) -> None:
        super().__init__("Ask", "tab complete · ↑↓ history · enter ask · esc cancel")
        self._field = Field(start, "an expression, a condition, or a call of the function")
        self._help = Paragraph(id="help")
        self._history = [*history, start]
        self._recalled = len(history)
        self._names = names

    def compose(self) -> ComposeResult:
        yield self.box(self._field, self._help)

    def on_mount(self) -> None:
        self._field.put(self._field.value)
        self.on_input_changed()

    def _typed(self) -> tuple[str, list[str]]:
        """The word before the cursor, and the words that it may become."""
        before = self._field.value[: self._field.cursor_position]
        found = _LAST_NAME.search(before)
        word = found[0] if found else ""
        verbs = [f"{verb} " for verb in VERBS] if word == before else []
        return word, [name for name in dict.fromkeys([*self._names, *verbs]) if name.startswith(word)]

    def on_input_changed(self) -> None:
        word, candidates = self._typed()
        verb = self._field.value.partition(" ")[0]
        line: Line
        if word and candidates and candidates != [word]:
            names = (
                [(word, "key"), (name[len(word) :].rstrip(), "")] for name in candidates[:_MAX_CANDIDATES]
            )
            line = joined(names, ("  ", ""))
        else:
            line = [(VERBS.get(verb, "or start with " + ", ".join(VERBS)), "muted")]
        self._help.put(line)

    async def action_complete(self) -> None:
        await self.settle()
        word, candidates = self._typed()
        shared = commonprefix(candidates)  # noqa: RUF071 (these are names, not paths)
        self._field.insert_text_at_cursor(shared[len(word) :])

    async def action_recall(self, step: int) -> None:
        await self.settle()
        self._history[self._recalled] = self._field.value
        self._recalled = max(0, min(self._recalled + step, len(self._history) - 1))
        self._field.put(self._history[self._recalled])

    def accept(self) -> None:
        self.close(self._field.value.strip() or None)
