"""Execution states: immutable values that share structure with their parents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import frozen

from svm.ir.function import Function
from svm.ir.source import NOWHERE, Span
from svm.machine.memory import Memory
from svm.solver.path import Constraint, PathConstraint
from svm.terms.term import Value


class Frame:
    """One active call. A caller's `pc` is its call instruction. Never changed once made."""

    __slots__ = ("caller", "depth", "function", "pc", "registers", "restarts")

    def __init__(
        self, function: Function, pc: int, registers: tuple[Any, ...], caller: Frame | None, depth: int
    ) -> None:
        self.function = function
        self.pc = pc
        self.registers = registers
        self.caller = caller
        self.depth = depth
        """How many calls that are not hidden are active, this one included."""
        self.restarts = False
        """The callee is a `Detour`: when it returns, this frame's instruction runs again."""

    @property
    def span(self) -> Span:
        return self.function.body.spans[self.pc]

    def stack(self) -> Iterator[Frame]:
        """This frame and its callers, innermost first."""
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.caller

    def visible(self) -> Iterator[Frame]:
        return (frame for frame in self.stack() if not frame.function.hidden)


class Choice:
    """One step of a trail: a side taken at a fork, or a condition that the user assumed."""

    __slots__ = ("assumption", "condition", "events", "ordinal", "parent", "pinned", "side", "span")

    def __init__(
        self, parent: Choice | None, span: Span, side: bool, condition: Value, pinned: Any = None
    ) -> None:
        self.parent = parent
        self.ordinal: int = 1 if parent is None else parent.ordinal + 1
        self.span = span
        self.side = side
        self.condition = condition
        """What holds on this side."""
        self.pinned = pinned
        """The value that `SVM.pin` tried here, if this fork is one."""
        self.assumption: str | None = None
        self.events = 0
        """For an assumption: the line events between the choice before and this one."""

    def trail(self) -> list[Choice]:
        """The choices from the entry to this one."""
        choices = []
        choice: Choice | None = self
        while choice is not None:
            choices.append(choice)
            choice = choice.parent
        return choices[::-1]


class Visit:
    """The lines that a path has started, newest first. Only a tracing Traverser records them."""

    __slots__ = ("count", "previous", "span")

    def __init__(self, previous: Visit | None, span: Span) -> None:
        self.previous = previous
        self.span = span
        self.count: int = 1 if previous is None else previous.count + 1

    def __iter__(self) -> Iterator[Span]:
        visit: Visit | None = self
        while visit is not None:
            yield visit.span
            visit = visit.previous


Ending: TypeAlias = Literal["returned", "raised", "failed", "cut", "dead", "dropped"]
"""`dead` is a side that no input takes; `dropped` is a path that an assumption ruled out."""


class Outcome(NamedTuple):
    ending: Ending
    kind: str | None = None
    """The exception, code or violation. For `cut`: unsupported, solver, steps, depth, limit or internal."""
    message: str = ""
    span: Span = NOWHERE
    value: Any = None
    """What was returned or thrown."""


_UNKNOWN_END = Outcome("cut")


@frozen(eq=False)
class _State:
    frame: Frame
    memory: Memory
    path: PathConstraint
    trail: Choice | None = None
    marks: tuple[str, ...] = ()
    """Why this path is approximate. A marked path never yields `verified`."""
    steps: int = 0
    visits: Visit | None = None
    events: int = 0
    """Line events since the trail's end; with the trail, the state's position."""

    @property
    def depth(self) -> int:
        return 0 if self.trail is None else self.trail.ordinal

    @property
    def span(self) -> Span:
        """Where the innermost visible frame is."""
        return next(self.frame.visible(), self.frame).span


@frozen(eq=False)
class SymbolicExecutionState(_State):
    """A state that can go on."""


@frozen(eq=False)
class TerminalExecutionState(_State):
    """A path's end. It keeps the frames as they stood there."""

    outcome: Outcome = _UNKNOWN_END
    refused: Constraint | None = None
    """The side that is dead or undecided. It is not part of `path`, and such a leaf has no witness."""


@frozen(eq=False)
class ConcreteExecutionState(_State):
    """A state that cannot go on symbolically. The concrete runner may run its witness to the end."""

    reason: str = ""


ExecutionState: TypeAlias = SymbolicExecutionState | TerminalExecutionState | ConcreteExecutionState
