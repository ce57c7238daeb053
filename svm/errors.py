"""The one error that users are meant to see, and the words for a fault of our own."""

from __future__ import annotations

import os
from collections.abc import Iterable


class InputError(ValueError):
    """Bad usage or input. The message names the file, the place and the cause."""

    untyped: tuple[str, ...] = ()
    """The parameters that have no type, if that is all that is wrong."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """`; did you mean X?` for the nearest known word, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def internal_error(error: BaseException) -> str:
    """What to tell the user about a fault of our own. `SYMDB_DEBUG=1` raises it instead."""
    if os.environ.get("SYMDB_DEBUG"):
        raise error
    return (
        f"internal error ({type(error).__name__}: {error}); please report it to symdb's issue tracker"
        " with the traceback that SYMDB_DEBUG=1 prints"
    )
