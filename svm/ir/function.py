"""Functions, lowered on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from svm.ir.instructions import Branch, Handler, Instruction, Jump, Line, Raise, Register, Return
from svm.ir.source import Span


class Unset:
    """What a register holds before its first write."""

    def __repr__(self) -> str:
        return "<unset>"


UNSET = Unset()


class Result(NamedTuple):
    """Whenever control gets to `pc`, the register holds the value of the expression at `span`."""

    pc: int
    register: Register
    span: Span


class Body(NamedTuple):
    code: tuple[Instruction, ...]
    spans: tuple[Span, ...]
    handlers: tuple[Handler | None, ...]
    registers: tuple[Any, ...]
    """A new frame's registers. Arguments overwrite the first ones."""
    variables: dict[str, Register]
    """The names that a user sees."""
    final_call: int | None = None
    """In a harness: the call of the target. When that returns, the path ends in the target's own frame."""
    constants: frozenset[Register] = frozenset()
    """The registers that keep their first value in every frame."""
    results: tuple[Result, ...] = ()
    """Where an audit finds the values of expressions."""

    def successors(self, pc: int) -> list[int]:
        """Where control can go next within the function, handlers included."""
        instruction, handler = self.code[pc], self.handlers[pc]
        caught = [handler.label.pc] if handler else []
        if isinstance(instruction, Jump):
            return [instruction.to.pc]
        if isinstance(instruction, Branch):
            return [instruction.then.pc, instruction.otherwise.pc]
        if isinstance(instruction, Return):
            return []
        return caught if isinstance(instruction, Raise) else [pc + 1, *caught]

    def lines(self) -> set[int]:
        """The source lines at which execution can stop."""
        return {span.line for step, span in zip(self.code, self.spans, strict=True) if isinstance(step, Line)}


class Function:
    """`hidden` frames (harnesses, modelled built-ins) are never shown, stopped in or counted as calls."""

    __slots__ = ("_body", "_lower", "compiled", "hidden", "meta", "name", "span")

    def __init__(
        self, name: str, span: Span, lower: Callable[[], Body], *, hidden: bool = False, meta: Any = None
    ) -> None:
        self.name = name
        self.span = span
        self.hidden = hidden
        self.meta = meta
        """The language's own notes."""
        self.compiled: list[Any] = [None, None]
        """The machine's executable forms, without and with line events."""
        self._lower = lower
        self._body: Body | None = None

    @property
    def body(self) -> Body:
        if self._body is None:
            self._body = self._lower()
        return self._body

    def __repr__(self) -> str:
        return f"<function {self.name}>"
