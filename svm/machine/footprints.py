"""Notes every place in the source that one run passes, to compare it with a real run."""

from __future__ import annotations

from typing import TypeAlias

from svm.ir.function import Function
from svm.ir.instructions import Apply, Call, Line
from svm.ir.source import Span
from svm.machine.code import Code
from svm.machine.compiler import Closure, Registers
from svm.machine.svm import SVM

Footprint: TypeAlias = Span
"""The span of an expression that was worked out, or with no columns, the line of a statement that began."""


class _SlowCode(Code):
    def warm(self, steps: int) -> None:
        """Fused code would note nothing."""


class Footprints:
    """Probes for a Traverser. `possible` has every footprint of the functions that were entered."""

    def __init__(self) -> None:
        self.left: set[Footprint] = set()
        self.possible: set[Footprint] = set()

    def code_for(self, function: Function) -> Code | None:
        if function.hidden:
            return None
        body = function.body
        code = _SlowCode(body, stops=range(len(body.code)))
        for pc, (instruction, span) in enumerate(zip(body.code, body.spans, strict=True)):
            if isinstance(instruction, Line):
                code.closures[pc] = self._noting(Span(span.file, span.line), _going_to(pc + 1))
            elif isinstance(instruction, Apply | Call):
                code.closures[pc] = self._noting(span, code.closures[pc])
        return code

    def _noting(self, footprint: Footprint, closure: Closure) -> Closure:
        self.possible.add(footprint)

        def step(svm: SVM, registers: Registers) -> int:
            self.left.add(footprint)
            return closure(svm, registers)

        return step


def _going_to(pc: int) -> Closure:
    return lambda svm, registers: pc
