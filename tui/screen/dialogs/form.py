"""A few labelled fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll

from tui.screen.dialogs.dialog import Dialog, Field, Paragraph
from tui.screen.style.lines import width_of

_MAX_LABEL = 24


class Question(NamedTuple):
    label: str
    value: str = ""
    placeholder: str = ""
    required: bool = True


class Form(Dialog[list[str]]):
    """A dialog that gives each question's answer. Enter goes to an empty required field, or accepts."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,down", "next_field(1)", priority=True),
        Binding("shift+tab,up", "next_field(-1)", priority=True),
    ]

    def __init__(
        self, heading: str, questions: Sequence[Question], *, verb: str, intro: str = "", error: str = ""
    ) -> None:
        keys = f"enter {verb} · esc cancel"
        super().__init__(heading, f"tab next · {keys}" if len(questions) > 1 else keys)
        self._questions = questions
        self._fields = [Field(question.value, question.placeholder, selected=True) for question in questions]
        self._intro = [(intro, "muted")] if intro else []
        self._error = [(error, "bad")] if error else []

    def compose(self) -> ComposeResult:
        widest = max(width_of([(question.label, "")]) for question in self._questions)
        rows = []
        for question, field in zip(self._questions, self._fields, strict=True):
            label = Paragraph([(question.label, "strong")])
            label.styles.width = min(widest, _MAX_LABEL) + 2
            rows.append(Horizontal(label, field, classes="question"))
        yield self.box(
            *([Paragraph(self._intro, "intro")] if self._intro else []),
            *([Paragraph(self._error, "error")] if self._error else []),
            VerticalScroll(*rows, can_focus=False),
        )

    def action_next_field(self, step: int) -> None:
        index = self._fields.index(self.focused) if isinstance(self.focused, Field) else -step
        self.set_focus(self._fields[(index + step) % len(self._fields)])

    def accept(self) -> None:
        for question, field in zip(self._questions, self._fields, strict=True):
            if question.required and not field.value.strip():
                self.set_focus(field)
                return
        self.close([field.value.strip() for field in self._fields])
