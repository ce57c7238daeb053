"""Source text for several items, as tuples and long containers are shown."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def tuple_text(items: Sequence[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def abridged(items: Sequence[T], show: Callable[[T], str], limit: int) -> list[str]:
    """The texts of the first `limit` items, and an ellipsis if there are more."""
    texts = [show(item) for item in items[:limit]]
    if len(items) > limit:
        texts.append("…")
    return texts


def without_addresses(text: str) -> str:
    """A `repr` as two processes can compare it."""
    return re.sub(r"(?<= at 0x)[0-9a-fA-F]+(?=>)", "", text)
