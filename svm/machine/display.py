"""How a program's states read, in the program's own language."""

from __future__ import annotations

import re

from svm.files import read_text
from svm.ir.function import UNSET
from svm.machine.state import ExecutionState, Outcome
from svm.terms.model import Model
from svm.terms.printing import Syntax
from svm.terms.references import Ref
from svm.terms.term import REF, Term, Value


class Display:
    """A language overrides what it needs. No method runs the program, forks or asks the solver."""

    lexer: str = "text"
    """The Pygments lexer for `source`."""
    syntax: Syntax = Syntax()

    def source(self, file: str) -> str:
        """The text that spans in this file refer to."""
        return read_text(file)

    def columns(self, line: str, start: int, end: int | None) -> str:
        """The part of a line between two of a span's columns."""
        return line[start:end]

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        """Named values outside any frame, such as globals or storage."""
        return []

    def describe(self, state: ExecutionState, value: Value) -> str:
        """A value on one line, in terms of the inputs."""
        return self.syntax.text(value)

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        """A value on one line, under the model."""
        return self.describe(state, model.evaluate(value))

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        """The returned value in full, under the model, or `None` if the function returns no value."""
        return self.example(state, value, model)

    def readable(self, code: str) -> str:
        """A call or an input without what it only needs in order to run anywhere."""
        return code

    def message(self, state: ExecutionState, outcome: Outcome, model: Model) -> str:
        """The message of a failure or an exception, under the model."""
        return outcome.message

    def kind(self, state: ExecutionState, value: Value, model: Model) -> str:
        """The name of an object's type."""
        named = re.match(
            r"[\w<>.]+(\[\])*", str(value.type) if type(value) is Ref else self.example(state, value, model)
        )
        return named[0] if named and named[0] != self.syntax.null else "object"

    def printed(self, state: ExecutionState, model: Model) -> str:
        """The last of what a traced path has written to standard output, under the model."""
        return ""

    def is_data(self, state: ExecutionState, value: Value) -> bool:
        """Whether the value's example tells a reader anything. That of a function or a module does not."""
        return value is not UNSET

    def as_variable(self, operand: Value, variable: Value) -> Value:
        """An operand, with what only the variable of its name knows, such as its type."""
        return operand

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        """The fields or items of an object, one level deep. Their references may be lazy, so without end."""
        return []

    def identity(self, state: ExecutionState, value: Value) -> Value:
        """A `Ref` or a term of sort REF if the value is an object with identity, else `None`."""
        return value if type(value) is Ref or (type(value) is Term and value.sort is REF) else None
