"""A list to read, search and choose from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.widget import Widget

from tui.screen.dialogs.dialog import Dialog, Field, Paragraph
from tui.screen.style.lines import Line, fit, joined, plain, spread, width_of, wrap
from tui.screen.widgets.scroll_list import FAR, Listing

Value = TypeVar("Value")
_MAX_LINES = 12
_TALLER_THAN_ANY_SCREEN = 200


class Choice(NamedTuple, Generic[Value]):
    text: Line
    value: Value | None = None
    detail: Line = ()
    """A second column."""
    edge: Line = ()
    """A few words against the right edge."""
    heading: bool = False


def menu(values: Mapping[str, Value]) -> list[Choice[Value]]:
    return [Choice([(label, "")], value) for label, value in values.items()]


class Choices(Listing, Generic[Value]):
    ground = "dialog"
    empty = "Nothing matches."
    margin = 1

    def __init__(self, choices: Sequence[Choice[Value]], id: str = "choices") -> None:
        super().__init__(id)
        self.active = True
        self.moved: Callable[[], object] = lambda: None
        self._offer(choices)

    def _offer(self, choices: Sequence[Choice[Value]]) -> None:
        self.choices = choices
        pairs = [choice for choice in choices if choice.detail and not choice.heading]
        self._text_width = max((width_of(choice.text) for choice in pairs), default=0)
        self._detail_width = max((width_of(choice.detail) for choice in pairs), default=0)
        self._edge = max((width_of(choice.edge) for choice in choices), default=0)
        self._choosable = any(choice.value is not None for choice in choices)
        self.cursor = next((index for index, choice in enumerate(choices) if choice.value is not None), 0)
        self.top = 0

    def offer(self, choices: Sequence[Choice[Value]]) -> None:
        self._offer(choices)
        self.move_to(self.cursor)

    @property
    def value(self) -> Value | None:
        return self.choices[self.cursor].value if self.choices else None

    def count(self) -> int:
        return len(self.choices)

    def entry(self, index: int, width: int) -> list[Line]:
        choice = self.choices[index]
        if choice.heading:
            title = joined([[(plain(choice.text), "accent strong")], choice.detail], ("  ", ""))
            gap: list[Line] = [()] if index and not choice.detail else []
            return [*gap, *([(" ", ""), *line] for line in wrap(title, width - 1, limit=_MAX_LINES))]
        edge = min(self._edge, width // 3)
        lines = self._text_lines(choice, width - 2 - (edge + 2 if edge else 0))
        lines[0] = spread(lines[0], choice.edge, width - 2)
        bar = ("▌" if self.backdrop(index) else " ", "accent")
        return [[bar, *line] for line in lines]

    def _text_lines(self, choice: Choice[Value], room: int) -> list[Line]:
        """Lay a choice out in two columns if one is narrow or both fit; else the detail follows."""
        column = self._text_width
        if column + 2 + self._detail_width > room and column > room // 3:
            column = room - 2 - self._detail_width if self._detail_width <= room // 3 else 0
        if not choice.detail or not column:
            if width_of(inline := joined([choice.text, choice.detail], ("   ", ""))) <= room:
                return [inline]
            below = wrap([("    ", ""), *choice.detail], room, 4, _MAX_LINES) if choice.detail else []
            return wrap(choice.text, room, 2, _MAX_LINES) + below
        left = wrap(choice.text, column, 2, _MAX_LINES)
        right = wrap(choice.detail, room - column - 2, limit=_MAX_LINES)
        return [[*fit(text, column + 2), *detail] for text, detail in zip_longest(left, right, fillvalue=())]

    def backdrop(self, index: int) -> str:
        return super().backdrop(index) if self._choosable else ""

    def move(self, entries: int) -> None:
        if not self._choosable:
            self.roll(entries)
            return
        index = max(0, min(self.cursor + entries, self.count() - 1))
        step = 1 if entries > 0 else -1
        if self.choices[index].heading:
            index += step if 0 <= index + step < self.count() else -step
        self.move_to(index)

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self.moved()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        shown = range(min(self.count(), _TALLER_THAN_ANY_SCREEN))
        return max(1, sum(len(self.entry(index, width - 1)) for index in shown))


class Chooser(Dialog[Value]):
    """A dialog that gives the value of the chosen row.

    With `search`, typing narrows the list. `kind` is a class in the style sheet.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("k", "move(-1)"),
        Binding("j", "move(1)"),
        Binding("home", f"move(-{FAR})"),
        Binding("end", f"move({FAR})"),
        Binding("q", "cancel"),
    ]

    def __init__(
        self,
        heading: str,
        choices: Sequence[Choice[Value]],
        *,
        kind: str = "menu",
        verb: str = "choose",
        intro: str = "",
        search: str = "",
        start: int | None = None,
    ) -> None:
        choosable = any(choice.value is not None for choice in choices)
        super().__init__(heading, f"enter {verb} · esc close" if choosable else "esc close")
        self.add_class(kind)
        self.all_choices = choices
        self.listing = Choices(choices)
        self.listing.cursor = self.listing.cursor if start is None else start
        self.field = Field(placeholder=search) if search else None
        self._intro = intro
        self._query = ""

    def parts(self) -> list[Widget]:
        intro = [Paragraph([(self._intro, "")], "intro")] if self._intro else []
        return [*intro, *([self.field] if self.field is not None else []), self.listing]

    def compose(self) -> ComposeResult:
        box = self.box(*self.parts())
        if self.has_class("large"):
            intro_height = 4 if self._intro else 0
            box.styles.max_height = min(max(len(self.all_choices) + 4, 12) + intro_height, 40)
        yield box

    def narrow(self) -> None:
        query = self.field.value if self.field is not None else ""
        if query != self._query:
            self._query = query
            self.listing.offer(matching(self.all_choices, query))

    def on_input_changed(self) -> None:
        self.narrow()

    def accept(self) -> None:
        self.narrow()
        if self.listing.choices:
            self.close(self.listing.value)

    def on_listing_clicked(self, event: Listing.Clicked) -> None:
        event.stop()
        if event.listing is self.listing and self.listing.value is not None:
            self.on_choice_clicked(event.chosen)

    def on_choice_clicked(self, twice: bool) -> None:
        if twice or self.has_class("menu"):
            self.accept()

    async def action_move(self, entries: int) -> None:
        await self.settle()
        self.narrow()
        self.listing.move(entries)

    def action_page(self, step: int) -> None:
        self.listing.page(step)


def matching(choices: Sequence[Choice[Value]], query: str) -> Sequence[Choice[Value]]:
    """The choices that have every word of the query; those that start with it come first."""
    words = query.casefold().split()
    if not words:
        return choices
    found = [
        choice
        for choice in choices
        if not choice.heading
        and all(word in plain([*choice.text, (" ", ""), *choice.detail]).casefold() for word in words)
    ]

    def rank(choice: Choice[Value]) -> tuple[bool, bool]:
        texts = [plain(choice.text).casefold(), plain(choice.detail).casefold()]
        phrase = " ".join(words)
        return phrase not in texts, not any(text.startswith(phrase) for text in texts)

    return sorted(found, key=rank)
