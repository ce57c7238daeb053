"""The one error that users are meant to see."""

from __future__ import annotations

from collections.abc import Iterable


class InputError(ValueError):
    """Bad usage or input. The message names the file, the place and the cause."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """`; did you mean X?` for the nearest known word, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
