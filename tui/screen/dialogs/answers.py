"""Shows the engine's answers."""

from __future__ import annotations

from svm.debugger.views import Answer, Item
from tui.screen.dialogs.chooser import Choice, Chooser
from tui.screen.panes.pane import place
from tui.screen.style import glyphs
from tui.screen.style.lines import Piece
from tui.screen.style.syntax import code

_SEARCHABLE_FROM = 30


def text_choices(text: str) -> list[Choice[Item]]:
    return [Choice([(line, "")]) for line in text.expandtabs(4).splitlines()]


def answer_sheet(answer: Answer, file: str, lexer: str) -> Chooser[Item]:
    """A dialog that shows an answer. Choosing a row gives its item, if that leads somewhere."""
    choices: list[Choice[Item]] = []
    for item in answer.items:
        sign: list[Piece] = [glyphs.STATUS[item.status], (" ", "")] if item.status else []
        text = [(item.text, "accent strong" if item.heading else "")]
        # Beside a line, the detail is its source or a remark; elsewhere it is a call to try.
        detail = [(item.detail, "muted")] if item.line or item.heading else code(item.detail, lexer)
        choices.append(
            Choice(
                [*sign, *text],
                item if item.position or item.line else None,
                detail if item.detail else (),
                [(place(item.file, item.line, file), "muted")] if item.line else (),
                item.heading and not item.position,
            )
        )
    choices += text_choices(answer.text)
    search = "search" if len(choices) >= _SEARCHABLE_FROM else ""
    return Chooser(answer.title, choices, kind="sheet", verb="go there", search=search)
