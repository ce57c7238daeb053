"""Notes which lines of one function have run, at no cost once a line has."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Protocol

from svm.ir.function import Function
from svm.ir.instructions import Jump, Line
from svm.machine.code import Code
from svm.machine.compiler import MAX_SKIPPED, Closure, Registers, compile_instruction
from svm.machine.svm import SVM


class Probing(Protocol):
    def code_for(self, function: Function) -> Code | None:
        """Code that takes notes as it runs, or `None` for the function's ordinary code."""


class Probes:
    """A function's code, in which each line that has not run yet is a step that notes it.

    Other closures skip over lines. So a probe that fires has those that lead to it compiled again.
    """

    def __init__(self, function: Function) -> None:
        self.function = function
        self.reached: set[int] = set()

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(self.function.body.spans[pc].line for pc in self._starts())

    def code_for(self, function: Function) -> Code | None:
        return self.code if function is self.function else None

    @cached_property
    def code(self) -> Code:
        code = Code(self.function.body, self._waiting)
        for pc in self._waiting:
            code.closures[pc] = self._compiled(pc)
        return code

    @cached_property
    def _waiting(self) -> set[int]:
        return set(self._starts())

    def _starts(self) -> list[int]:
        body, file = self.function.body, self.function.span.file
        return [pc for pc, step in enumerate(body.code) if type(step) is Line and body.spans[pc].file == file]

    @cached_property
    def _sources(self) -> dict[int, list[int]]:
        """By a line or a jump: the instructions whose closures might skip as far as that."""
        body = self.function.body
        sources = defaultdict(list)
        for source in range(len(body.code)):
            for pc in body.successors(source):
                for _ in range(MAX_SKIPPED):
                    if pc >= len(body.code) or not isinstance(body.code[pc], Line | Jump):
                        break
                    sources[pc].append(source)
                    pc = body.successors(pc)[0]
        return sources

    def _compiled(self, pc: int) -> Closure:
        if pc not in self._waiting:
            return compile_instruction(self.function.body, pc, self._waiting)

        def probe(svm: SVM, registers: Registers) -> int:
            self.reached.add(self.function.body.spans[pc].line)
            self._waiting.discard(pc)
            for source in (pc, *self._sources[pc]):
                self.code.closures[source] = self._compiled(source)
            self.code.cool()
            return self.code.closures[pc](svm, registers)

        return probe
