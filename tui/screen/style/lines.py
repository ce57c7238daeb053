"""Styled lines. Whatever a pane shows is drawn by `draw`, so text is never markup or terminal control."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip

from tui.screen.style.themes import style_of
from tui.text import printable

Piece = tuple[str, str]
"""Text, and its roles in the theme."""
Line = Sequence[Piece]

_WORDS = re.compile(r"\n| +|[^ \n]+")


def literal(text: str) -> Content:
    """Text for one of Textual's own widgets or titles."""
    return Content(printable(text))


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def width_of(line: Line) -> int:
    return cell_len(printable(plain(line)))


def fit(line: Line, width: int) -> list[Piece]:
    """The line in exactly `width` cells: padded, or cut with an ellipsis."""
    if width <= 0:
        return []
    # No character is narrower than a combining mark, of which a cell holds few.
    pieces = [(printable(text[: width * 4]), roles) for text, roles in line if text]
    spare = width - sum(cell_len(text) for text, _ in pieces)
    if spare >= 0:
        return [*pieces, (" " * spare, "")]
    kept: list[Piece] = []
    room = width - 1
    for text, roles in pieces:
        if cell_len(text) > room:
            return [*kept, (set_cell_size(text, room), roles), ("…", "muted")]
        kept.append((text, roles))
        room -= cell_len(text)
    return kept


def spread(left: Line, right: Line, width: int) -> list[Piece]:
    """One line with `right` against the edge; it gets at most half when both cannot fit."""
    room = min(width_of(right), max(width // 2, width - width_of(left) - 1))
    if not room:
        return fit(left, width)
    return [*fit(left, width - room - 1), (" ", ""), *fit(right, room)]


def squeezed(line: Line, width: int) -> Line:
    """The line without its middle if it is too long: conditions often differ only in how they end."""
    if width_of(line) <= width:
        return line
    tail = skip(line, len(plain(line)) - width * 2 // 5)
    return [*fit(line, width - width_of(tail)), *tail]


def over(line: Line, backdrop: str) -> Line:
    return [(text, f"{backdrop} {roles}") for text, roles in line] if backdrop else line


def skip(line: Line, characters: int) -> list[Piece]:
    """The line without its first characters."""
    kept = []
    for text, roles in line:
        kept.append((text[characters:], roles))
        characters = max(0, characters - len(text))
    return kept


def wrap(line: Line, width: int, indent: int = 0, limit: int = 1000) -> list[Line]:
    """At most `limit` lines, broken at spaces and line ends, all but the first indented."""
    width = max(width, indent + 2)
    lines: list[list[Piece]] = [[]]
    used = 0
    for word in _words(line, width * limit):
        text, size = plain(word), width_of(word)
        breaks = text == "\n" or (used + size > width and size <= width - indent)
        if breaks:
            lines.append([(" " * indent, "")])
            used = indent
        if breaks and not text.strip(" \n"):
            continue
        for part, roles in word:
            part = printable(part)
            while used + cell_len(part) > width:
                head = chop_cells(part, width - used)[0] if width - used > 1 else ""
                lines[-1].append((head, roles))
                lines.append([(" " * indent, "")])
                part, used = part[len(head) :], indent
            lines[-1].append((part, roles))
            used += cell_len(part)
    return list(lines[:limit])


def _words(line: Line, characters: int) -> Iterator[list[Piece]]:
    """Words, runs of spaces and line ends. A word may have several styles."""
    word: list[Piece] = []
    for text, roles in line:
        for part in _WORDS.findall(text[: max(0, characters)]):
            if part[0] in " \n":
                yield from filter(None, (word, [(part, roles)]))
                word = []
            else:
                word.append((part, roles))
        characters -= len(text)
    if word:
        yield word


def clipped(lines: list[Line], limit: int) -> list[Line]:
    """The first lines, ending in an ellipsis if there were more."""
    limit = max(1, limit)
    if len(lines) <= limit:
        return lines
    return [*lines[: limit - 1], [*lines[limit - 1], ("…", "muted")]]


def joined(parts: Iterable[Line], separator: Piece = (" · ", "faint")) -> list[Piece]:
    line: list[Piece] = []
    for part in parts:
        line += [separator, *part] if line and part else part
    return line


def draw(line: Line, width: int, theme: str, base: str) -> Strip:
    """The line as terminal cells, over the roles in `base`."""
    pieces = fit(line, width)
    segments = [Segment(text, style_of(theme, f"{base} {roles}")) for text, roles in pieces if text]
    return Strip(segments, width)
