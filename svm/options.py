"""What to analyse, and under which assumptions."""

from __future__ import annotations

from typing import Literal

from attrs import frozen


@frozen
class Target:
    """A file, module or folder, and a function in it."""

    location: str
    function: str | None = None

    @staticmethod
    def parse(text: str) -> Target:
        location, separator, function = text.rpartition("::")
        return Target(location, function or None) if separator else Target(text)

    def __str__(self) -> str:
        return f"{self.location}::{self.function}" if self.function else self.location


@frozen(kw_only=True)
class Options:
    """The settings that decide which paths a program has. They are saved with a state."""

    assume: tuple[str, ...] = ()
    types: tuple[tuple[str, str], ...] = ()
    args: tuple[tuple[str, str], ...] = ()
    like: str | None = None
    lazy: Literal["true-lazy", "fork"] = "true-lazy"
    alias: Literal["none", "args", "all"] | None = None
    """Nothing means the language's own default."""
    objects: Literal["constructed", "any"] = "constructed"
    max_call_depth: int | None = None
    faults: Literal["avoid", "report", "store", "ignore"] = "avoid"
    fail_on: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    heap: str | None = None
    """The heap to start from, as text that the language reads. Nothing means the program's own."""
