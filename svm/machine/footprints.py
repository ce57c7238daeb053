"""Notes the places in the source that one run passes, and their values, to compare it with a real run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from svm.ir.function import Function, Result
from svm.ir.instructions import Jump, Line
from svm.ir.source import Span
from svm.machine.code import Code
from svm.machine.compiler import Closure, Registers
from svm.machine.svm import SVM
from svm.terms.term import Value

Footprint: TypeAlias = Span
"""The span of an expression that was worked out, or with no columns, the line of a statement that began."""
Fingerprint: TypeAlias = Callable[[SVM, Footprint, Value], str | None]
"""Gives a short text that the real value would have too, or `None` where the two cannot be compared."""

VISITS_COMPARED = 8


class _SlowCode(Code):
    def warm(self, steps: int) -> None:
        """Fused code would note nothing."""


class Footprints:
    """Probes for a Traverser. `possible` has every footprint of the functions that were entered."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self._fingerprint = fingerprint
        self.left: Counter[Footprint] = Counter()
        self.possible: set[Footprint] = set()
        self.values: list[tuple[Footprint, str]] = []
        """Those of each expression's first visits, in the order in which they came."""

    def code_for(self, function: Function) -> Code | None:
        if function.hidden:
            return None
        body = function.body
        code = _SlowCode(body, stops=range(len(body.code)))
        for pc, (instruction, span) in enumerate(zip(body.code, body.spans, strict=True)):
            if isinstance(instruction, Line):
                code.closures[pc] = self._at_line(Span(span.file, span.line), pc + 1)
        for result in reversed(body.results):
            if not isinstance(body.code[result.pc], Jump):  # Control passes over a jump.
                code.closures[result.pc] = self._at_result(result, code.closures[result.pc])
        return code

    def _at_line(self, line: Footprint, following: int) -> Closure:
        self.possible.add(line)

        def step(svm: SVM, registers: Registers) -> int:
            self.left[line] += 1
            return following

        return step

    def _at_result(self, result: Result, closure: Closure) -> Closure:
        _, register, span = result
        self.possible.add(span)

        def step(svm: SVM, registers: Registers) -> int:
            self.left[span] += 1
            if self.left[span] <= VISITS_COMPARED:
                text = self._fingerprint(svm, span, registers[register])
                self.values += [] if text is None else [(span, text)]
            return closure(svm, registers)

        return step
