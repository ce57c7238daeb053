"""What a program's file says around a failure."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from svm.errors import InputError
from svm.files import read_text


class Statement(NamedTuple):
    """In Python, a simple statement or the head of a compound one. In the other languages, a line."""

    first_line: int
    code: str
    """On one line, and in Python without comments."""


class ProgramText:
    """A file as plain lines. One that cannot be read has none."""

    def __init__(self, file: str, read: Callable[[str], str] = read_text) -> None:
        self.lines: list[str] = []
        with suppress(InputError):
            self.lines = read(file).split("\n") if os.path.isfile(file) else []
        self.statements = {
            line: Statement(line, " ".join(text.split())) for line, text in enumerate(self.lines, 1)
        }
        """By each of their lines."""
        self.functions: list[tuple[str, range]] | None = None
        """The name and lines of each function, as a target names it, if the text tells."""

    def function_at(self, line: int) -> str:
        return next((name for name, lines in self.functions or () if line in lines), "")

    def ignores_at(self, line: int, kind: str) -> bool:
        """Whether a comment on that line's statement, or on a definition around it, covers a failure."""
        return False

    def ignores_in(self, function: str, kind: str) -> bool:
        """Whether a comment on a function's definition covers a failure, wherever that happens."""
        return False
