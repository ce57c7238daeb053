"""Booleans, conditionals and bounded quantifiers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NoReturn

from svm.terms.term import BOOL, INT, QUANTIFIED, Bound, Op, Term, Value, make, postorder, sort_of, symbol


def _needs_model(*_: object) -> NoReturn:
    raise TypeError("a quantifier is evaluated by a model")


NOT = Op("not", operator.not_)
AND = Op("and", lambda *parts: all(parts))
OR = Op("or", lambda *parts: any(parts))
ITE = Op("ite", lambda condition, then, otherwise: then if condition else otherwise)
SAME = Op("same", operator.eq)
"""Equality of booleans, reals, strings and references."""
FORALL = Op("forall", _needs_model, QUANTIFIED)
"""`(index, count, body)`: the body holds for each index from 0 up to count."""


def not_(value: Value) -> Value:
    if type(value) is not Term:
        return not value
    return value.args[0] if value.op is NOT else make(NOT, BOOL, (value,))


def _junction(op: Op, decisive: bool, values: Iterable[Value]) -> Value:
    parts: dict[Term, None] = {}
    for value in values:
        if type(value) is not Term:
            if bool(value) is decisive:
                return decisive
        elif value.op is op and len(value.args) < 32:
            parts.update(dict.fromkeys(value.args))
        else:
            parts[value] = None
    if len(parts) < 2:
        return next(iter(parts), not decisive)
    if any(part.op is NOT and part.args[0] in parts for part in parts):
        return decisive
    return make(op, BOOL, tuple(parts))


def and_(*values: Value) -> Value:
    return _junction(AND, False, values)


def or_(*values: Value) -> Value:
    return _junction(OR, True, values)


def implies(premise: Value, conclusion: Value) -> Value:
    return or_(not_(premise), conclusion)


def iff(left: Value, right: Value) -> Value:
    if type(left) is not Term:
        return right if left else not_(right)
    if type(right) is not Term:
        return left if right else not_(left)
    return True if left is right else same(left, right)


def same(left: Value, right: Value) -> Term:
    """An unfolded equality, operands in canonical order."""
    if type(left) is not Term or (type(right) is Term and right.rank < left.rank):
        left, right = right, left
    return make(SAME, BOOL, (left, right))


def ite(condition: Value, then: Value, otherwise: Value) -> Value:
    """`then` where the condition holds, else `otherwise`. Both must be of one sort."""
    if type(condition) is not Term:
        return then if condition else otherwise
    if condition.op is NOT:
        condition, then, otherwise = condition.args[0], otherwise, then
    if type(then) is Term and then.op is ITE and then.args[0] is condition:
        then = then.args[1]
    if type(otherwise) is Term and otherwise.op is ITE and otherwise.args[0] is condition:
        otherwise = otherwise.args[2]
    if then is otherwise or (type(then) is type(otherwise) is not float and then == otherwise):
        return then
    sort = sort_of(then)
    if sort is not sort_of(otherwise):
        raise TypeError(f"a conditional cannot mix {sort.value} and {sort_of(otherwise).value}")
    if sort is BOOL:
        if type(then) is bool:
            return or_(condition, otherwise) if then else and_(not_(condition), otherwise)
        if type(otherwise) is bool:
            return implies(condition, then) if otherwise else and_(condition, then)
    if sort is INT:
        return make(ITE, sort, (condition, then, otherwise), *_joined_bounds(then, otherwise))
    return make(ITE, sort, (condition, then, otherwise))


def _joined_bounds(one: Value, other: Value) -> tuple[Bound, Bound]:
    one_lo, one_hi = (one.lo, one.hi) if type(one) is Term else (one, one)
    other_lo, other_hi = (other.lo, other.hi) if type(other) is Term else (other, other)
    lo = None if one_lo is None or other_lo is None else min(one_lo, other_lo)
    hi = None if one_hi is None or other_hi is None else max(one_hi, other_hi)
    return lo, hi


def split_cases(value: Value) -> list[tuple[Value, Value]]:
    """The leaves of nested conditionals, each with the guard that selects it. Guards are exclusive."""
    if type(value) is not Term or value.op is not ITE:
        return [(True, value)]
    guards: dict[Value, Value] = {value: True}
    leaves = []
    for node in reversed(_conditionals(value)):  # Parents come first, so a shared node is split once.
        condition, then, otherwise = node.args
        guard = guards.pop(node)
        for child, side in ((then, condition), (otherwise, not_(condition))):
            if child not in guards and not (type(child) is Term and child.op is ITE):
                leaves.append(child)
            guards[child] = or_(guards.get(child, False), and_(guard, side))
    return [(guards[leaf], leaf) for leaf in leaves if guards[leaf] is not False]


def _conditionals(root: Term) -> list[Term]:
    found = {root: None}
    stack = [root]
    while stack:
        for child in stack.pop().args[1:]:
            if type(child) is Term and child.op is ITE and child not in found:
                found[child] = None
                stack.append(child)
    return sorted(found, key=lambda node: node.depth)


def map_cases(value: Value, transform: Callable[[Value], Value]) -> Value:
    """Nested conditionals with each leaf transformed."""
    if type(value) is not Term or value.op is not ITE:
        return transform(value)
    done: dict[Value, Value] = {}
    for node in _conditionals(value):
        for child in node.args[1:]:
            if child not in done:
                done[child] = transform(child)
        done[node] = ite(node.args[0], done[node.args[1]], done[node.args[2]])
    return done[value]


def bound_index(name: str) -> Term:
    """A variable for `forall`. Nested quantifiers need different names."""
    return symbol(name, INT, 0, family="bound")()


def is_bound(atom: Term) -> bool:
    return getattr(atom.op, "family", None) == "bound"


def forall(index: Term, count: Value, body: Value) -> Value:
    """The body holds for each `index` in `0..count-1`."""
    if body is True:
        return True
    if type(count) is int and count <= 64:
        return and_(*[substitute(body, {index: position}) for position in range(count)])
    return make(FORALL, BOOL, (index, count, body))


@lru_cache(20_000)
def instance(quantifier: Term, index: Value) -> Value:
    """The body of a `forall` at one index."""
    return substitute(quantifier.args[2], {quantifier.args[0]: index})


def substitute(value: Value, replacements: dict[Term, Value]) -> Value:
    """The value with terms replaced. Only operators whose operands all become concrete are folded."""
    if type(value) is not Term:
        return value
    done = dict(replacements)
    for term in postorder([value], done):
        args = tuple(done[arg] if type(arg) is Term else arg for arg in term.args)
        if all(new is old for new, old in zip(args, term.args, strict=True)):
            done[term] = term
        elif term.op in _REBUILD:
            done[term] = _REBUILD[term.op](*args)
        elif type(term.op) is Op and not any(type(arg) is Term for arg in args):
            done[term] = term.op.evaluate(*args)
        else:
            done[term] = make(term.op, term.sort, args, term.lo, term.hi)
    return done[value]


_REBUILD: dict[Op, Callable[..., Value]] = {NOT: not_, AND: and_, OR: or_, ITE: ite, FORALL: forall}


def rebuilds(op: Op, builder: Callable[..., Value]) -> None:
    """Have `substitute` rebuild this operator through `builder`, which keeps its normal form."""
    _REBUILD[op] = builder
