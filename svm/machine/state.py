"""Execution states: immutable values that share structure with their parents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

from attrs import evolve, field, frozen

from svm.ir.function import Function
from svm.ir.source import NOWHERE, Span
from svm.machine.decisions import Decisions
from svm.machine.memory import Memory
from svm.solver.path import Constraint, PathConstraint
from svm.terms.term import Term, Value


class Frame:
    """One active call, and through `caller` the whole stack. It is never changed once made.

    The innermost frame's `pc` is the instruction that runs next, and a caller's is its call instruction.
    A running frame is no `Frame`: it lives in the `SVM`, with registers that can be written.
    """

    __slots__ = ("caller", "depth", "function", "pc", "registers", "restarts")

    def __init__(
        self,
        function: Function,
        pc: int,
        registers: Sequence[Value],
        caller: Frame | None,
        depth: int,
        restarts: bool = False,
    ) -> None:
        self.function = function
        self.pc = pc
        self.registers = registers
        self.caller = caller
        self.depth = depth
        """How many calls that are not hidden are active, this one included."""
        self.restarts = restarts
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
    """One step of a trail: a side taken at a fork, or a condition that the user assumed.

    It is never changed once made. The two sides of a fork have the same `parent`, so the choices of all
    paths form the fork tree, and a choice is known by its identity.
    """

    __slots__ = ("assumption", "condition", "events", "ordinal", "parent", "pinned", "side", "span")

    def __init__(
        self,
        parent: Choice | None,
        span: Span,
        *,
        side: bool,
        condition: Value,
        pinned: Value = None,
        assumption: str | None = None,
        events: int = 0,
    ) -> None:
        self.parent = parent
        self.ordinal: int = 1 if parent is None else parent.ordinal + 1
        self.span = span
        self.side = side
        self.condition = condition
        """What holds on this side."""
        self.pinned = pinned
        """The value that `SVM.pin` tried here, if this fork is one."""
        self.assumption = assumption
        """The text that the user assumed, if this is no fork."""
        self.events = events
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
Cut: TypeAlias = Literal["unsupported", "input", "solver", "steps", "depth", "limit", "budget", "internal"]
"""Why a path was cut: code or an input without a model, an undecided query, a limit, or our own fault."""


class Outcome(NamedTuple):
    ending: Ending
    kind: str | None = None
    """The exception, code or violation, which the program names. For a cut it is a `Cut`: ask `is_cut`."""
    message: str = ""
    span: Span = NOWHERE
    value: Value = None
    """What was returned or thrown."""

    @staticmethod
    def cut(cause: Cut, message: str, span: Span) -> Outcome:
        return Outcome("cut", cause, message, span)

    def is_cut(self, *causes: Cut) -> bool:
        """Whether the path was cut for one of these causes. An exception of the same name is no cut."""
        return self.ending == "cut" and self.kind in causes


class Reader(Protocol):
    """What reading a heap takes. A running `SVM` is one, and so is any state."""

    @property
    def memory(self) -> Memory: ...

    def known(self, value: Value) -> Value: ...


_UNKNOWN_END = Outcome("cut")


@frozen(eq=False)
class _State:
    """A set of runs that have all taken one path so far: those of the inputs that satisfy `path`.

    `path.model` is one such input, and running the program on it alone retraces the trail. A state is
    known by its identity, and keeps no link to its parent, so a batch run holds only the frontier.
    """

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
    decisions: Decisions | None = field(default=None, kw_only=True)
    """Only a tracing Traverser records them."""

    @property
    def depth(self) -> int:
        return 0 if self.trail is None else self.trail.ordinal

    @property
    def span(self) -> Span:
        """Where the innermost visible frame is."""
        return next(self.frame.visible(), self.frame).span

    def known(self, value: Value) -> Value:
        """The concrete value if the path's facts fix it, else the value. It asks no solver."""
        return self.path.known(value)

    def ended(self, outcome: Outcome, refused: Constraint | None = None) -> TerminalExecutionState:
        return TerminalExecutionState(
            frame=self.frame,
            memory=self.memory,
            path=self.path,
            trail=self.trail,
            marks=self.marks,
            steps=self.steps,
            visits=self.visits,
            events=self.events,
            decisions=self.decisions,
            outcome=outcome,
            refused=refused,
        )

    def went_on(self, path: PathConstraint, trail: Choice | None) -> SymbolicExecutionState:
        """A state at the same instruction, on a narrower path. A new choice resets the count of events."""
        return SymbolicExecutionState(
            frame=self.frame,
            memory=self.memory,
            path=path,
            trail=trail,
            marks=self.marks,
            steps=self.steps,
            visits=self.visits,
            events=self.events if trail is self.trail else 0,
            decisions=self.decisions,
        )


@frozen(eq=False)
class SymbolicExecutionState(_State):
    """A state that can go on."""

    def assuming(self, text: str, condition: Value, path: PathConstraint) -> SymbolicExecutionState:
        """A child under a condition that the user wrote as `text`. `path` already holds the condition."""
        choice = Choice(
            self.trail, self.span, side=True, condition=condition, assumption=text, events=self.events
        )
        child = self.went_on(path, choice)
        if self.decisions is None or type(condition) is not Term:
            return child
        constraint = Constraint(condition, self.span, "user")
        return evolve(child, decisions=self.decisions.with_assumption(text, self.memory, constraint))


@frozen(eq=False)
class TerminalExecutionState(_State):
    """A path's end. It keeps the frames as they stood there, or as its exception was raised."""

    outcome: Outcome = _UNKNOWN_END
    refused: Constraint | None = None
    """The side that is dead or undecided. It is not part of `path`, and such a leaf has no witness."""


@frozen(eq=False)
class ConcreteExecutionState(_State):
    """A state that cannot go on symbolically. The concrete runner may run its witness to the end."""

    reason: str = ""


ExecutionState: TypeAlias = SymbolicExecutionState | TerminalExecutionState | ConcreteExecutionState
