"""Reverts and Panics. Both are thrown, so that a `try` can catch them."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms.term import Value

ASSERTION, OVERFLOW, ZERO_DIVISOR, BAD_ENUM = 0x01, 0x11, 0x12, 0x21
EMPTY_POP, BAD_INDEX, TOO_MUCH_MEMORY, UNSET_FUNCTION = 0x31, 0x32, 0x41, 0x51
PANIC_SELECTOR, ERROR_SELECTOR = 0x4E487B71, 0x08C379A0
FOREIGN_ERROR = "external revert"

PANIC_CAUSES = {
    ASSERTION: "assertion failed",
    OVERFLOW: "arithmetic overflow or underflow",
    ZERO_DIVISOR: "division or modulo by zero",
    BAD_ENUM: "the value is no member of the enum",
    0x22: "corrupt bytes in storage",
    EMPTY_POP: "pop from an empty array",
    BAD_INDEX: "index out of bounds",
    TOO_MUCH_MEMORY: "allocation too large",
    UNSET_FUNCTION: "call of an unset function variable",
}


class Reverted(NamedTuple):
    """`error` is `Panic`, `Error`, a custom error's name, or empty for a revert with no data."""

    error: str = ""
    types: tuple[t.Type, ...] = ()
    arguments: tuple[Value, ...] = ()
    keyword: str = "revert"
    selector: int | None = None
    """A custom error's."""
    data: Content | None = None
    """The bytes, if it was made from them."""

    @staticmethod
    def foreign(data: Content) -> Reverted:
        return Reverted(FOREIGN_ERROR, data=data)

    @property
    def is_panic(self) -> bool:
        return self.error == "Panic"

    @property
    def kind(self) -> str:
        """As `--fail-on` and `--allow` name it."""
        if self.is_panic and type(self.arguments[0]) is int:
            return f"{self.arguments[0]:#04x}"
        return self.keyword if self.error in ("", "Error") else self.error


def panic(svm: SVM, code: int) -> NoReturn:
    raise Throw(Reverted("Panic", (t.UINT,), (code,)))


def panic_unless(svm: SVM, condition: Value, code: int) -> None:
    if condition is not True and not svm.decide(condition, "check"):
        panic(svm, code)


def revert_unless(svm: SVM, condition: Value) -> None:
    if not svm.decide(condition, "check"):
        raise Throw(Reverted())
