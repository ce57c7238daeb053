"""Places in source files."""

from __future__ import annotations

from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of source. Lines count from 1, columns from 0; line 0 is nowhere."""

    file: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0


NOWHERE = Span("", 0)
