"""The ways in which a value comes from outside, and the places in which an import can leave one."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from attrs import frozen


class Source(NamedTuple):
    what: str
    """It completes "the value depends on ..."."""
    is_refusal: bool = False
    """Without symdb's guard the value would surely be another one."""

    def doubt(self, subject: str) -> str:
        return f"{subject} depends on {self.what}, and only its present value was tried"


def refusal(attempt: str) -> Source:
    return Source(f"an attempt to {attempt}, which symdb refused", is_refusal=True)


@frozen(cache_hash=True)
class GlobalName:
    """With no name, it stands for any global of the module."""

    module: str
    name: str | None


@frozen(cache_hash=True)
class Content:
    """All that an object holds, by the object's id."""

    identity: int


@frozen(cache_hash=True)
class ClassMember:
    """By the id of a class. With no name, it stands for all the members."""

    identity: int
    name: str | None = None


@frozen(cache_hash=True)
class Defaults:
    """The defaults of the function whose code starts at this line."""

    file: str
    line: int


@frozen(cache_hash=True)
class Setting:
    """A name in capitals. Frameworks copy such globals to an object of their own, as Django does."""

    name: str


@frozen(cache_hash=True)
class Ending:
    """Whether the import of a module succeeds."""

    module: str
    is_meant: bool
    """Only a `raise` statement gives an `ImportError`, which is all that most importers catch."""


Place: TypeAlias = GlobalName | Content | ClassMember | Defaults | Setting | Ending
SUBCLASSES = ClassMember(id(type), "__subclasses__")
"""Which classes there are."""
LOADED_MODULES = GlobalName("sys", "<loaded>")
"""Which modules were imported before the project's."""
NEW_NAME = "<new>"
"""In a `GlobalName`, it stands for each name that the module lacks now."""
Scope: TypeAlias = dict[str, Any]


def global_name(scope: Scope, name: str | None) -> GlobalName:
    return GlobalName(str(scope.get("__name__")), name)


ENVIRONMENT = Source("the environment")
COMMAND_LINE = Source("the command line")
CLOCK = Source("the clock")
CHANCE = Source("chance")
FILE = Source("a file")
MACHINE = Source("the machine")
STANDARD_INPUT = Source("the standard input")
TEMPORARY_FOLDER = Source("the temporary folder")
TIME_ZONE = Source("the time zone")
WORKING_FOLDER = Source("the working folder")

LIBRARY_GLOBALS: dict[Place, Source] = {
    LOADED_MODULES: Source("the modules that were imported before"),
    GlobalName("sys", "argv"): COMMAND_LINE,
    GlobalName("sys", "orig_argv"): COMMAND_LINE,
    GlobalName("sys", "stdin"): STANDARD_INPUT,
    GlobalName("sys", "__stdin__"): STANDARD_INPUT,
    GlobalName("posix", "environ"): ENVIRONMENT,
    GlobalName("io", "FileIO"): FILE,
    GlobalName("numpy", "random"): CHANCE,
    GlobalName("tempfile", "tempdir"): TEMPORARY_FOLDER,
    **{GlobalName("time", name): TIME_ZONE for name in ("timezone", "altzone", "daylight", "tzname")},
}
"""What is from outside before any of the project's code has run."""
