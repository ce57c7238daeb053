"""What to analyse, and under which assumptions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

from attrs import field, frozen

from svm.errors import InputError, suggestion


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


Lazy: TypeAlias = Literal["true-lazy", "fork"]
Alias: TypeAlias = Literal["none", "args", "all"]
Objects: TypeAlias = Literal["constructed", "any"]
Faults: TypeAlias = Literal["avoid", "report", "store", "ignore"]
Pairs: TypeAlias = tuple[tuple[str, str], ...]

FIRST_EDITION, LATEST_EDITION = 1, 2


def _as_pairs(value: Pairs | Mapping[str, str]) -> Pairs:
    return tuple(value.items()) if isinstance(value, Mapping) else value


def _as_texts(value: tuple[str, ...] | str) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


@frozen(kw_only=True)
class Options:
    """The settings that decide which paths a program has. They are saved with a state.

    A value that an option cannot take raises `InputError`. An option that is another language's is
    accepted and ignored, since one set of options serves a folder of mixed programs.
    """

    assume: tuple[str, ...] = field(default=(), converter=_as_texts)
    types: Pairs = field(default=(), converter=_as_pairs)
    args: Pairs = field(default=(), converter=_as_pairs)
    like: str | None = None
    lazy: Lazy = "true-lazy"
    alias: Alias | None = None
    """`None` means the language's own default."""
    objects: Objects = "constructed"
    """For Python."""
    max_call_depth: int | None = None
    faults: Faults = "avoid"
    """For Micro-SVM."""
    fail_on: tuple[str, ...] = field(default=(), converter=_as_texts)
    allow: tuple[str, ...] = field(default=(), converter=_as_texts)
    check_returns: bool = False
    """For Python: whether the target's return annotation is a postcondition."""
    deployed: bool = False
    """For Solidity: whether the target comes after the constructor and any calls, and not any storage."""
    against: str | None = None
    """For Python: the target of an old version. A path then fails where the two versions differ."""
    heap: str | None = None
    """For Micro-SVM: the JSON of the heap to start from. `None` means the program's own."""
    concrete: str | None = None
    """For Python: the JSON graph of concrete inputs, which take the place of the unknown ones."""
    learned: str | None = None
    """For Python: the JSON of the types and set-up from records and guesses. It replaces the records."""
    edition: int = LATEST_EDITION
    """Which unknowns the inputs are made of. A state replays in the edition that saved it.

    In Python, the first has samples for some types, guesses no type, and takes the outside world as it finds
    it. In Solidity, it follows no call to another contract, runs no `setUp`, and lets address 0 send.
    """

    def __attrs_post_init__(self) -> None:
        _check_word("lazy", self.lazy, get_args(Lazy))
        _check_word("objects", self.objects, get_args(Objects))
        _check_word("faults", self.faults, get_args(Faults))
        if self.alias is not None:
            _check_word("alias", self.alias, get_args(Alias))
        for name in ("assume", "fail_on", "allow"):
            _check(name, getattr(self, name), _are_texts(getattr(self, name)), "a tuple of strings")
        for name in ("types", "args"):
            _check(name, getattr(self, name), _are_pairs(getattr(self, name)), "pairs of a name and a string")
        for name in ("like", "against", "heap", "concrete", "learned"):
            _check(name, getattr(self, name), isinstance(getattr(self, name), str | None), "a string")
        for name in ("check_returns", "deployed"):
            _check(name, getattr(self, name), isinstance(getattr(self, name), bool), "True or False")
        depth = self.max_call_depth
        _check("max_call_depth", depth, depth is None or (type(depth) is int and depth >= 0), "a count")


def _check(name: str, value: object, is_valid: bool, expected: str) -> None:
    if not is_valid:
        raise InputError(f"{name}: expected {expected}, not {value!r}")


def _check_word(name: str, value: object, words: tuple[str, ...]) -> None:
    if value not in words:
        hint = suggestion(str(value), words)
        raise InputError(f"{name}: expected one of {', '.join(words)}, not {value!r}{hint}")


def _are_texts(value: object) -> bool:
    return isinstance(value, tuple | list | set | frozenset) and all(isinstance(item, str) for item in value)


def _are_pairs(value: object) -> bool:
    return isinstance(value, tuple | list) and all(_are_texts(pair) and len(pair) == 2 for pair in value)
