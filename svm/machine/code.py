"""A function in the form that runs: closures at first, and one generated function once it is hot."""

from __future__ import annotations

import math
from collections.abc import Callable, Container
from typing import TypeAlias

from svm.ir.function import Body, Function
from svm.machine.compiler import Closure, Registers, compile_instruction
from svm.machine.fusing import fuse
from svm.machine.svm import SVM

Runner: TypeAlias = Callable[[SVM, Registers, int], int]
"""Runs from a `pc`, on one of `svm.fuel` for each step. It gives an event, or the `pc` to go on from."""

HOT = 300
"""The steps for each of its instructions after which a function is fused. Fusing costs about as much."""
_MAX_FUSED = 5_000  # Nothing looks at the clock while CPython compiles.


class Code:
    """A body's closures, which skip all lines but those at `stops`, and the `run` that drives them."""

    __slots__ = ("_until_hot", "body", "closures", "run", "stops")

    def __init__(self, body: Body, stops: Container[int] = ()) -> None:
        self.body, self.stops = body, stops
        self.closures: list[Closure] = [compile_instruction(body, pc, stops) for pc in range(len(body.code))]
        self.cool()

    def cool(self) -> None:
        """Go back to the closures. Call it whenever `stops` has changed."""
        self.run: Runner = self._step_by_step
        size = len(self.closures)
        self._until_hot = HOT * size if size <= _MAX_FUSED else math.inf

    def warm(self, steps: int) -> None:
        """Note that about so many steps were spent here."""
        self._until_hot -= steps
        if self._until_hot <= 0:
            self._until_hot = math.inf
            self.run = fuse(self)

    def _step_by_step(self, svm: SVM, registers: Registers, pc: int) -> int:
        closures, fuel = self.closures, svm.fuel
        try:
            while fuel and pc >= 0:
                fuel -= 1
                pc = closures[pc](svm, registers)
            return pc
        finally:
            svm.fuel = fuel


def code_of(function: Function, trace: bool) -> Code:
    """With `trace`, the code stops at each line that a user can see."""
    code: Code | None = function.compiled[trace]
    if code is None:
        stops = range(len(function.body.code)) if trace and not function.hidden else ()
        code = function.compiled[trace] = Code(function.body, stops)
    return code
