"""A function as statements over typed expressions: what the listing prints and the lowering reads."""

from __future__ import annotations

from typing import Any, TypeAlias

from attrs import Factory, define, field

from svm.languages.spec.model.context import Function
from svm.languages.spec.model.literals import Constant
from svm.languages.spec.model.types import ValueType


@define(eq=False)
class Expr:
    """A typed expression. Operands run left to right. `type` is None where there is no value.

    | `op` | `detail` |
    |---|---|
    | `const` | the value |
    | `local`, `temp`, `global` | the name |
    | `field`, `set_field` | the FieldSlot |
    | `new` | the structure's name |
    | `instance_of` | the structure's name, and whether the match is exact |
    | `call`, `virtual` | the function's name; the structure's and the method's |
    | `array.GET` and the like, `is_container` | the Container; None for an untyped copy |
    | `ADD`, `string.LENGTH`, `convert` and all others | None |

    A `problem` is a type error. The format has no type checks, so it only stops a path that gets there.
    """

    op: str
    args: tuple[Expr, ...]
    type: ValueType | None
    detail: Any = None
    problem: str | None = None
    depth: int = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.depth = 1 + max((arg.depth for arg in self.args), default=0)


def constant(value: Constant, type_: ValueType) -> Expr:
    return Expr("const", (), type_, value)


@define(eq=False, repr=False)
class Statement:
    # The listing fills in the line.
    line: int = field(default=0, kw_only=True)


Block: TypeAlias = list[Statement]


@define(eq=False, repr=False)
class Assign(Statement):
    target: Expr
    value: Expr


@define(eq=False, repr=False)
class Do(Statement):
    value: Expr


@define(eq=False, repr=False)
class Assume(Statement):
    condition: Expr


@define(eq=False, repr=False)
class Note(Statement):
    text: str


@define(eq=False, repr=False)
class Fail(Statement):
    failure_id: str | None


@define(eq=False, repr=False)
class Halt(Statement):
    pass


@define(eq=False, repr=False)
class Unsupported(Statement):
    reason: str


@define(eq=False, repr=False)
class Throw(Statement):
    """Raises the exception register, after storing `value` there if one is given."""

    value: Expr | None


@define(eq=False, repr=False)
class Return(Statement):
    value: Expr | None


@define(eq=False, repr=False)
class If(Statement):
    condition: Expr
    then: Block
    otherwise: Block


@define(eq=False, repr=False)
class Case(Statement):
    setup: Block
    condition: Expr
    body: Block


@define(eq=False, repr=False)
class Match(Statement):
    """A switch. Each case's condition is a constant, and no two are equal."""

    value: Expr
    cases: list[Case]
    default: Block


@define(eq=False, repr=False)
class Choice(Statement):
    """Takes every case that holds, or only the first. A path on which none holds vanishes."""

    cases: list[Case]
    first_only: bool


@define(eq=False, repr=False)
class Label(Statement):
    name: str


@define(eq=False, repr=False)
class Goto(Statement):
    label: Label


@define(eq=False, repr=False)
class Loop(Statement):
    """Runs `setup`, tests the condition, and runs `body`, or else `leaving` on its way to `end`."""

    start: Label
    end: Label
    setup: Block
    condition: Expr
    body: Block
    leaving: Block


@define(eq=False, repr=False)
class Handler(Statement):
    structure: str
    body: Block


@define(eq=False, repr=False)
class Try(Statement):
    body: Block
    handlers: list[Handler]
    finish: Block | None


@define(eq=False, repr=False)
class Body:
    function: Function
    statements: Block
    variables: dict[str, ValueType] = Factory(dict)
    line: int = 0
