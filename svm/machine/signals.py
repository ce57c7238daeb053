"""How an intrinsic changes the flow of control."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from svm.ir.function import Function
from svm.machine.state import Outcome


class Invoke:
    """Returned by an intrinsic: call this function, and take its result as the instruction's.

    With a `pc` and a whole frame's registers as `args`, it resumes a suspended frame.
    """

    __slots__ = ("args", "function", "pc")

    def __init__(self, function: Function, args: Sequence[Any], pc: int = 0) -> None:
        self.function = function
        self.args = args
        self.pc = pc


class Signal(BaseException):
    """Not an `Exception`, so that a model which catches host errors cannot swallow one."""


class Throw(Signal):
    """Unwind to the nearest handler. The instruction's writes are kept."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Detour(Signal):
    """Undo this instruction's writes, call the function for its effects, then run the instruction again."""

    def __init__(self, function: Function, args: Sequence[Any]) -> None:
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
    """Raised by the SVM alone. `other` is the solver's answer for the side that the model does not take."""

    def __init__(self, condition: Any, taken: bool, other: Any, origin: Any, pinned: Any = None) -> None:
        self.condition = condition
        self.taken = taken
        self.other = other
        self.origin = origin
        self.pinned = pinned
