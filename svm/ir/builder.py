"""Assembles one function's body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from svm.ir.function import UNSET, Body, Function, Result
from svm.ir.instructions import (
    Apply,
    Branch,
    Call,
    Handler,
    Instruction,
    Intrinsic,
    Jump,
    Label,
    Line,
    Move,
    Raise,
    Register,
    Return,
    Test,
)
from svm.ir.source import NOWHERE, Span


class Builder:
    """Parameters take the first registers. Each instruction is placed at the current `span`."""

    def __init__(self, parameters: Iterable[str] = (), span: Span = NOWHERE) -> None:
        self.span = span
        self.handler: Handler | None = None
        self.variables: dict[str, Register] = {}
        self._code: list[Instruction] = []
        self._spans: list[Span] = []
        self._handlers: list[Handler | None] = []
        self._registers: list[Any] = []
        self._constants: dict[Any, Register] = {}
        self._free: list[Register] = []
        self._taken: list[Register] = []
        self._final_call: int | None = None
        self._results: list[Result] = []
        for name in parameters:
            self.variables[name] = self.register()

    def register(self, initial: Any = UNSET) -> Register:
        """A register of its own, which is never reused."""
        self._registers.append(initial)
        return len(self._registers) - 1

    def variable(self, name: str) -> Register:
        if name not in self.variables:
            self.variables[name] = self.register()
        return self.variables[name]

    def constant(self, value: Any) -> Register:
        """A register that holds the value. Never write to it."""
        key = (type(value), value) if type(value) in (int, bool, str) else id(value)
        if key not in self._constants:
            self._constants[key] = self.register(value)
        return self._constants[key]

    def temporary(self) -> Register:
        """A register that is reused once the enclosing `scope` ends."""
        register = self._free.pop() if self._free else self.register()
        self._taken.append(register)
        return register

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Wrap each statement in one: forks copy the frame, so small frames are fast."""
        mark = len(self._taken)
        yield
        self._free += self._taken[mark:]
        del self._taken[mark:]

    @contextmanager
    def at(self, span: Span) -> Iterator[None]:
        outer, self.span = self.span, span
        yield
        self.span = outer

    @contextmanager
    def protected(self, handler: Handler | None) -> Iterator[None]:
        outer, self.handler = self.handler, handler
        yield
        self.handler = outer

    def emit(self, instruction: Instruction) -> None:
        self._code.append(instruction)
        self._spans.append(self.span)
        self._handlers.append(self.handler)

    def place(self, label: Label) -> Label:
        label.pc = len(self._code)
        while self._results and self._results[-1].pc == label.pc:
            self._results.pop()  # Control can now get here without having worked out the expression.
        return label

    def note_result(self, register: Register, span: Span) -> None:
        """Say that the expression at `span` has just been worked out."""
        self._results.append(Result(len(self._code), register, span))

    def line(self, span: Span) -> None:
        self.span = span
        self.emit(Line())

    def move(self, target: Register, source: Register) -> None:
        self.emit(Move(target, source))

    def apply(self, intrinsic: Intrinsic, *args: Register, into: Register | None = None) -> Register:
        target = self.temporary() if into is None else into
        self.emit(Apply(target, intrinsic, args))
        return target

    def call(self, function: Function, *args: Register, into: Register | None = None) -> Register:
        target = self.temporary() if into is None else into
        self.emit(Call(target, function, args))
        return target

    def jump(self, to: Label) -> None:
        self.emit(Jump(to))

    def branch(self, condition: Register, then: Label, otherwise: Label, test: Test | None = None) -> None:
        self.emit(Branch(condition, then, otherwise, test))

    def return_(self, value: Register) -> None:
        self.emit(Return(value))

    def return_from_harness(self, result: Register) -> None:
        """End a harness whose last instruction calls the target. See `Body.final_call`."""
        self._final_call = len(self._code) - 1
        self.return_(result)

    def raise_(self, value: Register) -> None:
        self.emit(Raise(value))

    def finish(self, fallthrough: Any = None) -> Body:
        """The body; running off its end returns `fallthrough`."""
        self.handler = None
        self.return_(self.constant(fallthrough))
        code, spans, handlers = tuple(self._code), tuple(self._spans), tuple(self._handlers)
        registers, constants = tuple(self._registers), frozenset(self._constants.values())
        results = tuple(self._results)
        return Body(code, spans, handlers, registers, self.variables, self._final_call, constants, results)
