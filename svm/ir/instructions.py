"""Instructions. Operands are register numbers; constants live in registers too."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from svm.ir.source import Span

if TYPE_CHECKING:
    from svm.ir.function import Function

Register: TypeAlias = int


class Label:
    """A place in a function's code."""

    __slots__ = ("pc",)

    def __init__(self) -> None:
        self.pc = -1


class Shortcut:
    """A common case of an intrinsic, as Python source that the machine may put in its place.

    If the operands are exactly of these `kinds` (`None` is any) and `when` is true, then `value` must do and
    give just what the intrinsic would. Neither may raise or fork, and `when` changes nothing. Both are format
    strings, in which `{0}` is the first operand and `{name}` one of `objects`. They may assign to `x` and
    `y`, and use `svm` unless both operands are ints. No text of a program may get into one.
    """

    __slots__ = ("kinds", "objects", "value", "when")

    def __init__(
        self, kinds: tuple[type | None, ...], value: str, when: str = "True", **objects: Any
    ) -> None:
        self.kinds = kinds
        self.value = value
        self.when = when
        self.objects = objects


class Intrinsic(NamedTuple):
    """An operation that a language supplies: `run(svm, *values)`.

    It returns a value, or an `Invoke` whose result becomes its own. It is restarted after a fork, so
    it may change nothing except through the `SVM`.
    """

    run: Callable[..., Any]
    shortcuts: tuple[Shortcut, ...] = ()
    """Hot code tries these in order before `run`. One for two ints comes first."""
    pure: bool = False
    """`run(*values)` takes no `svm`: it neither forks, fails nor touches the heap."""
    may_fail: bool = False
    """A hint for searches that head for failures."""
    may_call: bool = False
    """A hint that it often returns an `Invoke`, so that hot code should be quick to take up after it."""


class Line(NamedTuple):
    """A source line starts: where the debugger stops, and what coverage counts."""


class Move(NamedTuple):
    target: Register
    source: Register


class Apply(NamedTuple):
    target: Register
    intrinsic: Intrinsic
    args: tuple[Register, ...]


class Call(NamedTuple):
    """A call whose callee is known when lowering. Other calls are intrinsics that return `Invoke`."""

    target: Register
    function: Function
    args: tuple[Register, ...]


class Jump(NamedTuple):
    to: Label


class Test(NamedTuple):
    """A branch's condition as the program wrote it. It is true where the branch goes to `then`."""

    span: Span
    text: str | None = None
    """For a link of `(a + b) < c < d`, whose span may leave a bracket out."""


class Branch(NamedTuple):
    """The condition is a bool or a boolean term."""

    condition: Register
    then: Label
    otherwise: Label
    test: Test | None = None


class Return(NamedTuple):
    value: Register


class Raise(NamedTuple):
    """Unwinds to the nearest handler, across calls."""

    value: Register


Instruction: TypeAlias = Line | Move | Apply | Call | Jump | Branch | Return | Raise


class Handler(NamedTuple):
    """Takes what is thrown in its block: the value goes to `register`, and control to `label`."""

    label: Label
    register: Register
    only: type = object
    """Other values pass it by, and so keep the frames in which they were thrown."""
