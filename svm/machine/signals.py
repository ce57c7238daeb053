"""How an intrinsic changes the flow of control."""

from __future__ import annotations

from collections.abc import Sequence

from svm.ir.function import Function
from svm.machine.state import Outcome
from svm.solver.answer import Unknown
from svm.solver.path import Origin
from svm.terms.model import Model
from svm.terms.term import Term, Value


class Invoke:
    """Returned by an intrinsic: call this function, and take its result as the instruction's.

    With a `pc` and a whole frame's registers as `args`, it resumes a suspended frame.
    """

    __slots__ = ("args", "function", "pc")

    def __init__(self, function: Function, args: Sequence[Value], pc: int = 0) -> None:
        self.function = function
        self.args = args
        self.pc = pc


class Signal(BaseException):
    """Not an `Exception`, so that a model which catches host errors cannot swallow one."""


class Throw(Signal):
    """Unwind to the nearest handler. The instruction's writes are kept."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Detour(Signal):
    """Undo this instruction's writes, call the function for its effects, then run the instruction again."""

    def __init__(self, function: Function, args: Sequence[Value]) -> None:
        self.call = Invoke(function, args)


class Stop(Signal):
    """End the path here; no handler sees it."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class HandOver(Signal):
    """End symbolic execution here, as a `ConcreteExecutionState`."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class Fork(Signal):
    """The condition may have both truth values here. Only the `SVM` raises it."""

    def __init__(
        self, condition: Term, *, taken: bool, other: Model | Unknown, origin: Origin, pinned: Value
    ) -> None:
        self.condition = condition
        self.taken = taken
        """The condition's truth under the path's model."""
        self.other = other
        """The solver's answer for the opposite side."""
        self.origin = origin
        self.pinned = pinned
        """The value that `SVM.pin` is trying, if it asked."""


class Moved(Signal):
    """The `SVM` has changed its own registers and `pc`, so the running instruction is given up."""


class DeadSide(Signal):
    """A branch has one feasible side, and the Traverser was asked to show the other."""

    def __init__(self, refused: Term, continue_at: int) -> None:
        self.refused = refused
        self.continue_at = continue_at
