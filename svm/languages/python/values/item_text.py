"""Source text for several items, as tuples and long containers are shown."""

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
