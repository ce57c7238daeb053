"""What an expression can stand for: a value, a place to assign to, or something known only when lowering."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from svm.ir.instructions import Register
from svm.languages.solidity.lowering.dirt import DIRTY, Origin
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n

NO_REGISTER = -1


class Operand(NamedTuple):
    """A value. A literal has no register until it meets a type, and a tuple has `items` instead."""

    type: t.Type
    register: Register = NO_REGISTER
    items: tuple[Operand, ...] = ()
    origin: Origin = DIRTY

    @staticmethod
    def of(items: list[Operand]) -> Operand:
        if len(items) == 1:
            return items[0]
        return Operand(t.Tuple(tuple(item.type for item in items)), items=tuple(items))


NOTHING = Operand(t.NOTHING)


class Local(NamedTuple):
    type: t.Type
    register: Register
    origin: Origin


class Part(NamedTuple):
    """A member, an item or a mapping's entry."""

    type: t.Type
    handle: Register
    step: Register


class StateVariable(NamedTuple):
    type: t.Type
    place: Register


class TypeName(NamedTuple):
    type: t.Type


class TypeInfo(NamedTuple):
    """`type(T)`."""

    type: t.Type


class Module(NamedTuple):
    unit: n.Node


class Builtin(NamedTuple):
    name: str
    receiver: Operand | None = None


class Callee(NamedTuple):
    """Functions, events, errors or getters of one name, before overloads are resolved.

    `attached` passes the receiver as the first argument.
    """

    candidates: list[n.Node]
    dispatch: Literal["virtual", "static", "super", "attached", "external"]
    receiver: Operand | None = None


Assignable: TypeAlias = Local | Part | StateVariable
Meaning: TypeAlias = Operand | Assignable | TypeName | TypeInfo | Module | Builtin | Callee
