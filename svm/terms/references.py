"""References: null, an allocated object, or a lazy input. Comparing them never forks."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from svm.terms import integers, theories
from svm.terms.logic import ITE, SAME, and_, iff, map_cases, or_, rebuilds, same
from svm.terms.model import Model
from svm.terms.term import BOOL, INT, REF, Role, Symbol, Term, Value, sort_of, symbol


class Ref:
    """An object that this path allocated. `type` is whatever its language says it is."""

    __slots__ = ("address", "type")

    def __init__(self, address: int, type: Any) -> None:
        self.address = address
        self.type = type

    def __eq__(self, other: object) -> bool:
        return type(other) is Ref and self.address == other.address and self.type == other.type

    def __hash__(self) -> int:
        return self.address

    def __repr__(self) -> str:
        return f"#{self.address}"


class InputObject(NamedTuple):
    """What a model makes of a lazy reference that is not null: equal names are one object."""

    name: str


LazyReference: TypeAlias = Term
"""An atom of sort REF: null, an input object of its own, or one shared within its family."""


def lazy_reference(
    name: str, family: str | None = None, type_name: str = "", *, is_counted: bool = False
) -> Symbol:
    """A symbol for input references. With no `family`, each access path is null or its own object."""
    return symbol(name, REF, role=Role.SHAPE, family=family, labels=(type_name,), is_counted=is_counted)


def type_of_lazy(reference: LazyReference) -> str:
    """The `type_name` that it was made with."""
    assert isinstance(reference.op, Symbol)
    return reference.op.labels[0]


def is_null(reference: Value) -> Value:
    return map_cases(reference, lambda leaf: same(leaf, None) if type(leaf) is Term else leaf is None)


def leaf_under(model: Model, reference: Value) -> Value:
    """The null, allocated object or input that a conditional reference selects under the model."""
    while type(reference) is Term and reference.op is ITE:
        reference = reference.args[1 if model.evaluate(reference.args[0]) else 2]
    return reference


def identical(left: Value, right: Value) -> Value:
    """Whether two references are the same object, or both null."""
    if left is right:
        return True
    if (type(left) is Term and left.op is ITE) or (type(right) is Term and right.op is ITE):
        return map_cases(left, lambda a: map_cases(right, lambda b: identical(a, b)))
    if type(left) is not Term:
        left, right = right, left
    if type(left) is not Term:
        return left == right
    if type(right) is not Term:
        return is_null(left) if right is None else False  # An input never is a later allocation.
    one, other = left.op, right.op
    assert isinstance(one, Symbol) and isinstance(other, Symbol)
    if one.family is not None and one.family == other.family:
        return same(left, right)
    both_null = and_(is_null(left), is_null(right))
    return or_(all_equal(left.args, right.args), both_null) if one is other else both_null


def equal(left: Value, right: Value) -> Value:
    """Equality of two values of one sort, floats aside. Values of different sorts are unequal."""
    sort = sort_of(left)
    if sort is not sort_of(right):
        return False
    if sort is INT:
        return integers.eq(left, right)
    if sort is BOOL:
        return iff(left, right)
    return identical(left, right) if sort is REF else theories.equal(left, right)


def all_equal(left: tuple[Value, ...], right: tuple[Value, ...]) -> Value:
    return len(left) == len(right) and and_(*map(equal, left, right))


rebuilds(SAME, equal)
