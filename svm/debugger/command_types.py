"""What a command is: how it is declared, sent and handled. Importing this loads nothing of the engine."""

from __future__ import annotations

from collections.abc import Callable
from enum import Flag, auto
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from svm.debugger.views import Answer

Arguments = ParamSpec("Arguments")
Subject = TypeVar("Subject")
Reply = TypeVar("Reply", bound=Answer | None)


class Trait(Flag):
    """How a command gets along with the others. One with no trait waits its turn and is seen through."""

    NONE = 0
    QUICK = auto()
    """It is short and leaves the tree alone, so it is answered in the middle of another command."""
    PAUSABLE = auto()
    """`pause` ends it, and quick commands are answered once it has proved slow."""
    YIELDING = auto()
    """Any command that is not quick ends it. Steps lack this, so that keys typed ahead all count."""
    RESUMABLE = auto()
    """After yielding it is taken up again, unless a waiting command has `ENDS_RUN`."""
    ENDS_RUN = auto()
    """A run that yields to it is not taken up again."""
    OPEN_ENDED = auto()
    """It may go on until it is paused, so a front end offers to pause it from the start."""
    IMPORTS = auto()
    """It imports the user's code, which may hang, so pausing it before a program is open ends the process."""
    OPENS = auto()
    """If it succeeds, it says which program is being debugged."""
    WRITES = auto()
    """It keeps something of the user's, so a front end waits for it before leaving."""


class Command(Generic[Arguments]):
    """A command's name, traits and parameters. Calling it runs nothing, and gives an `Invocation` to send.

    Each command is one object, in every process, so commands are compared with `is`.
    """

    def __init__(self, declaration: Callable[Arguments, None], traits: Trait) -> None:
        self.name, self.traits = declaration.__name__, traits
        self.__module__, self.__doc__ = declaration.__module__, declaration.__doc__

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Invocation:
        return Invocation(self, args, kwargs)

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    def __reduce__(self) -> str:
        """Pickle the command by its name, as a function is."""
        return self.name

    def __repr__(self) -> str:
        return self.name


class Invocation(NamedTuple):
    """A command with its arguments."""

    command: Command[...]
    args: tuple[object, ...]
    kwargs: dict[str, object]


def command(traits: Trait = Trait.NONE) -> Callable[[Callable[Arguments, None]], Command[Arguments]]:
    """Declare a command, by a function that has only a signature and a docstring."""
    return lambda declaration: Command(declaration, traits)


class Handlers(Generic[Subject]):
    """The functions that carry out commands on one kind of subject, such as a session."""

    def __init__(self) -> None:
        self._functions: dict[Command[...], Callable[..., Answer | None]] = {}

    def of(
        self, command: Command[Arguments]
    ) -> Callable[
        [Callable[Concatenate[Subject, Arguments], Reply]], Callable[Concatenate[Subject, Arguments], Reply]
    ]:
        """Decorate the command's handler, which takes the subject and then the command's arguments."""

        def register(
            function: Callable[Concatenate[Subject, Arguments], Reply],
        ) -> Callable[Concatenate[Subject, Arguments], Reply]:
            assert command not in self._functions, f"{command} has two handlers"
            self._functions[command] = function
            return function

        return register

    def __contains__(self, command: Command[...]) -> bool:
        return command in self._functions

    def perform(self, subject: Subject, invocation: Invocation) -> Answer | None:
        return self._functions[invocation.command](subject, *invocation.args, **invocation.kwargs)
