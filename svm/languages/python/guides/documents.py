"""Small files in the formats that a module reads. Changing one character at a time seldom gets to one."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

_NAME = re.compile(r"\w[\w .-]{0,23}")
_SAMPLES = 50
_VALUES = ("0", "0", "1", "-1", "", "a")


def _value(chance: random.Random, names: list[str]) -> str:
    return chance.choice(names if chance.random() < 0.2 else _VALUES)


def _settings(chance: random.Random, names: list[str]) -> str:
    options = "".join(f"{name}={_value(chance, names)}\n" for name in names if chance.random() < 0.8)
    return f"[{chance.choice(names)}]\n{options}"


def _table(chance: random.Random, names: list[str]) -> str:
    return ",".join(names) + "\n" + ",".join(_value(chance, names) for _ in names) + "\n"


_WRITERS: dict[str, Callable[[random.Random, list[str]], str]] = {"configparser": _settings, "csv": _table}
"""By the module that reads the format."""


def _home(value: Any) -> str | None:
    if type(value) is ModuleType:
        return value.__name__
    return value.__module__ if issubclass(type(value), type) else None


def documents(chance: random.Random, scope: dict[str, Any], literals: Iterable[Any]) -> list[str]:
    """Texts for each reader that the globals hold, whose sections, keys and columns are the literals."""
    names = [literal for literal in literals if type(literal) is str and _NAME.fullmatch(literal)]
    homes = [_home(value) for value in scope.values()] if names else []
    writers = [write for module, write in _WRITERS.items() if module in homes]
    return [write(chance, names) for write in writers for _ in range(_SAMPLES)]
