"""Short texts by which a real value is compared with the VM's, as far as both are plain data."""

from __future__ import annotations

import enum
from collections import OrderedDict
from itertools import islice
from typing import Any

from svm.languages.python.values.item_text import without_addresses

OTHER = "an object"
"""The fingerprint of all that is no plain data. The VM has stand-ins for some of it."""

_PLAIN = (bool, int, str, type(None), list, tuple, dict, float, bytes, set, frozenset, complex, bytearray)
_BRACKETS = {list: "[]", tuple: "()", dict: "{}"}
_MOST_ITEMS, _DEEPEST, _LONGEST_TEXT, _MOST_BITS = 12, 2, 40, 128


def fingerprint(value: Any, depth: int = 0) -> str:
    """It runs no code of the program's, and a child process gives the same text as its parent.

    A view of the VM's memory shows a subclass's instance as the plain value, so this does too.
    """
    kind = type(value)
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{vars(value).get('_name_')}"
    base: Any = next((each for each in _PLAIN if issubclass(kind, each)), None)
    if base is None or issubclass(kind, OrderedDict):  # Its order is not that of the dict under it.
        return OTHER
    if base in (set, frozenset) or (base in _BRACKETS and depth == _DEEPEST):
        return f"a {base.__name__} of {base.__len__(value)}"  # The VM has its own order for a set.
    if base in _BRACKETS:
        return _of_container(base, value, depth + 1)
    if base is int and int.bit_length(value) > _MOST_BITS:
        return f"an int with the hash {int.__hash__(value)}"
    text = without_addresses(base.__repr__(value))
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}… with the hash {hash(text)}"


def _of_container(base: Any, value: Any, depth: int) -> str:
    if base is dict:
        pairs = islice(dict.items(value), _MOST_ITEMS)
        shown = [f"{fingerprint(key, depth)}: {fingerprint(item, depth)}" for key, item in pairs]
    else:
        shown = [fingerprint(item, depth) for item in islice(base.__iter__(value), _MOST_ITEMS)]
    if (rest := base.__len__(value) - len(shown)) > 0:
        shown.append(f"and {rest} more")
    return ", ".join(shown).join(_BRACKETS[base])
