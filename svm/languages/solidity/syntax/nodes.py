"""The syntax tree. Nodes compare by identity; types are written as expressions."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import attrs
from attrs import define

from svm.ir.source import Span


@define(eq=False)
class Node:
    span: Span


def walk(root: Node) -> Iterator[Node]:
    """`root` and every node below it."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(getattr(item, field.name) for field in attrs.fields(type(item)))
        elif type(item) in (list, tuple):
            pending.extend(item)  # type: ignore[arg-type]


# Expressions


@define(eq=False)
class Identifier(Node):
    name: str


@define(eq=False)
class Number(Node):
    value: Fraction
    hex_digits: int = 0


@define(eq=False)
class String(Node):
    value: bytes


@define(eq=False)
class Boolean(Node):
    value: bool


@define(eq=False)
class Unary(Node):
    operator: str
    operand: Node
    is_postfix: bool = False


@define(eq=False)
class Binary(Node):
    left: Node
    operator: str
    right: Node


@define(eq=False)
class Assignment(Node):
    target: Node
    operator: str
    value: Node


@define(eq=False)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@define(eq=False)
class Index(Node):
    base: Node
    index: Node | None


@define(eq=False)
class Slice(Node):
    base: Node
    start: Node | None
    stop: Node | None


@define(eq=False)
class Member(Node):
    base: Node
    name: str


@define(eq=False)
class Arguments(Node):
    values: list[Node]
    names: list[str] | None = None


@define(eq=False)
class Call(Node):
    callee: Node
    arguments: Arguments


@define(eq=False)
class CallOptions(Node):
    callee: Node
    options: Arguments


@define(eq=False)
class New(Node):
    type: Node


@define(eq=False)
class Tuple(Node):
    """Anything in round brackets, `(x)` included."""

    items: list[Node | None]


@define(eq=False)
class ArrayLiteral(Node):
    items: list[Node]


@define(eq=False)
class MappingType(Node):
    key: Node
    value: Node


@define(eq=False)
class FunctionType(Node):
    parameters: list[Variable]
    returns: list[Variable]
    attributes: frozenset[str]


@define(eq=False)
class Variable(Node):
    """A parameter, local, struct member, state variable or constant."""

    type: Node
    location: str | None
    name: str
    attributes: frozenset[str] = frozenset()
    value: Node | None = None


# Statements. Assembly shares those whose shape is the same.


@define(eq=False)
class Block(Node):
    statements: list[Node]
    is_unchecked: bool = False


@define(eq=False)
class ExpressionStatement(Node):
    expression: Node


@define(eq=False)
class Declaration(Node):
    variables: list[Variable | None]
    value: Node | None


@define(eq=False)
class If(Node):
    condition: Node
    then: Node
    otherwise: Node | None = None


@define(eq=False)
class Loop(Node):
    start: Node | None
    condition: Node | None
    step: Node | None
    body: Node
    tests_first: bool = True


@define(eq=False)
class Return(Node):
    value: Node | None


@define(eq=False)
class Revert(Node):
    error: Call


@define(eq=False)
class Jump(Node):
    keyword: str


@define(eq=False)
class Catch(Node):
    name: str | None
    parameters: list[Variable]
    body: Block


@define(eq=False)
class Try(Node):
    call: Node
    returns: list[Variable]
    body: Block
    catches: list[Catch]


@define(eq=False)
class Assembly(Node):
    body: Block


@define(eq=False)
class YulAssignment(Node):
    targets: list[Identifier]
    value: Node | None
    declares: bool


@define(eq=False)
class YulCase(Node):
    value: Node | None
    body: Block


@define(eq=False)
class YulSwitch(Node):
    subject: Node
    cases: list[YulCase]


@define(eq=False)
class YulFunction(Node):
    name: str
    parameters: list[Identifier]
    returns: list[Identifier]
    body: Block


# Declarations


@define(eq=False)
class Invocation(Node):
    """A modifier or a base contract, with its arguments if it is given any."""

    target: Node
    arguments: Arguments | None


@define(eq=False)
class Function(Node):
    kind: str
    """One of function, modifier, constructor, fallback, receive, event and error."""
    name: str
    parameters: list[Variable]
    returns: list[Variable] = attrs.Factory(list)
    attributes: frozenset[str] = frozenset()
    modifiers: list[Invocation] = attrs.Factory(list)
    body: Block | None = None

    @property
    def is_entry(self) -> bool:
        """Whether a message can call it."""
        return bool(self.attributes & {"public", "external"}) or self.kind != "function"


@define(eq=False)
class Struct(Node):
    name: str
    members: list[Variable]


@define(eq=False)
class Enum(Node):
    name: str
    members: list[str]


@define(eq=False)
class ValueType(Node):
    name: str
    underlying: Node


@define(eq=False)
class Using(Node):
    attached: list[tuple[Node, str | None]]
    """Each library or function, and the operator that it defines."""
    target: Node | None
    is_global: bool


@define(eq=False)
class Contract(Node):
    kind: str
    """One of contract, interface and library."""
    name: str
    bases: list[Invocation]
    members: list[Node]
    is_abstract: bool = False
    layout: Node | None = None
    """The first slot of its storage, if it names one."""


@define(eq=False)
class Import(Node):
    path: str
    alias: str | None = None
    names: dict[str, str] | None = None
    """By local name, the name in the imported file."""


@define(eq=False)
class Source(Node):
    pragmas: list[str]
    members: list[Node]
