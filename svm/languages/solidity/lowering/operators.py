"""Operators and assignments, in the order that solc evaluates them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from svm.ir.instructions import Label
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.casts import assign, convert, default, natural, value_as
from svm.languages.solidity.lowering.dirt import CLEAN, DIRTY, Origin
from svm.languages.solidity.lowering.emitter import Emitter, Reorder, lowers
from svm.languages.solidity.lowering.meanings import NOTHING, Local, Meaning, Operand, Part, StateVariable
from svm.languages.solidity.runtime import arithmetic, pointers
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.conversions import common_type, natural_type
from svm.languages.solidity.semantics.literals import fold, whole
from svm.languages.solidity.syntax import nodes as n
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import iff, not_

_COMPARISONS: dict[str, tuple[Callable[..., Any], Callable[..., bool]]] = {
    "==": (z.eq, operator.eq),
    "!=": (z.ne, operator.ne),
    "<": (z.lt, operator.lt),
    "<=": (z.le, operator.le),
    ">": (z.gt, operator.gt),
    ">=": (z.ge, operator.ge),
}
_BITWISE = {"&": bits.band, "|": bits.bor, "^": bits.bxor}
_ARITHMETIC = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "%": arithmetic.remainder,
}
_TYPED_BY_LEFT = {"**": arithmetic.power, "<<": arithmetic.shift_left, ">>": arithmetic.shift_right}
_ONE = Operand(t.Rational(Fraction(1)))


@lowers(n.Binary)
def _binary(e: Emitter, node: n.Binary) -> Operand:
    if node.operator in ("&&", "||"):
        return _short_circuit(e, node)
    order = Reorder(e.code)
    right = e.value(node.right)
    order.split()
    left = e.value(node.left)
    # A user-defined operator is a call, and takes its arguments from left to right. Via-IR does so for all.
    order.finish(swap=isinstance(left.type, t.UserValue) or e.project.compiler.via_ir)
    return combine(e, left, node.operator, right)


def combine(e: Emitter, left: Operand, symbol: str, right: Operand) -> Operand:
    if isinstance(left.type, t.Rational) and isinstance(right.type, t.Rational):
        if symbol in _COMPARISONS:
            return e.constant(t.BOOL, _COMPARISONS[symbol][1](left.type.value, right.type.value))
        return Operand(t.Rational(fold(symbol, left.type.value, right.type.value)))
    if isinstance(left.type, t.UserValue):
        return _user_operator(e, symbol, [left, right])
    if symbol in _TYPED_BY_LEFT:
        if isinstance(left.type, t.Rational):
            left = convert(e, left, t.INT if left.type.value < 0 else t.UINT)
        right = natural(e, right)
        if not isinstance(left.type, t.Integer | t.FixedBytes) or not isinstance(right.type, t.Integer):
            raise Unsupported(f"`{symbol}` does not apply to {left.type} and {right.type}")
        emit = e.run(_TYPED_BY_LEFT[symbol], left.type, e.context.checked, may_fail=symbol == "**")
        is_clean = (
            e.context.checked if symbol == "**" else symbol == ">>" and isinstance(left.type, t.Integer)
        )
        return Operand(left.type, emit(left.register, right.register), origin=CLEAN if is_clean else DIRTY)
    type_ = _shared_type(e, left.type, right.type)
    left, right = convert(e, left, type_), convert(e, right, type_)
    pair = left.register, right.register
    if type_ == t.BOOL and symbol in ("==", "!="):
        same = e.pure(iff, *pair)
        return Operand(t.BOOL, same if symbol == "==" else e.pure(not_, same), origin=CLEAN)
    if symbol in _COMPARISONS and isinstance(type_, t.Word | t.Function):
        return Operand(t.BOOL, e.pure(_COMPARISONS[symbol][0], *pair), origin=CLEAN)
    if symbol in _BITWISE and isinstance(type_, t.Integer | t.FixedBytes):
        return Operand(type_, e.pure(_BITWISE[symbol], *pair), origin=Origin(left.origin, right.origin))
    if symbol in _ARITHMETIC and isinstance(type_, t.Integer):
        result = e.run(_ARITHMETIC[symbol], type_, e.context.checked, may_fail=True)(*pair)
        return Operand(type_, result, origin=CLEAN if e.context.checked else DIRTY)
    raise Unsupported(f"`{symbol}` does not apply to {type_}")


def _shared_type(e: Emitter, left: t.Type, right: t.Type) -> t.Type:
    try:
        return common_type(left, right, e.project)
    except Unsupported:
        # Before 0.8.1, an unsigned type converted to any wider signed one.
        if isinstance(left, t.Integer) and isinstance(right, t.Integer):
            narrow, wide = sorted((left, right), key=lambda type_: type_.bits)
            if wide.signed and narrow.bits < wide.bits:
                return wide
        raise


def _user_operator(e: Emitter, symbol: str, operands: list[Operand]) -> Operand:
    project, types = e.project, tuple(operand.type for operand in operands)
    for directive in project.directives(e.context.scope):
        for path, defined in directive.attached:
            for function in project.resolve(path, project.scope_of[directive]) if defined == symbol else ():
                if isinstance(function, n.Function) and project.function_type(function).parameters == types:
                    return e.call(function, operands)
    raise Unsupported(f"`{symbol}` is not defined for {types[0]}")


def _short_circuit(e: Emitter, node: n.Binary) -> Operand:
    result, evaluate, done = e.code.temporary(), Label(), Label()
    left = convert(e, e.value(node.left), t.BOOL)
    e.code.move(result, e.code.constant(node.operator == "||"))
    if_true, if_false = (evaluate, done) if node.operator == "&&" else (done, evaluate)
    with e.at(node.left):
        e.code.branch(left.register, if_true, if_false)
    e.code.place(evaluate)
    right = convert(e, e.value(node.right), t.BOOL)
    e.code.move(result, right.register)
    e.code.place(done)
    return Operand(t.BOOL, result, origin=Origin(left.origin, right.origin))


@lowers(n.Conditional)
def _conditional(e: Emitter, node: n.Conditional) -> Operand:
    code, sides, ends, done = e.code, (Label(), Label()), (Label(), Label()), Label()
    code.branch(value_as(e, node.condition, t.BOOL), *sides, e.written(node.condition))
    operands = []
    for side, branch, end in zip(sides, (node.then, node.otherwise), ends, strict=True):
        code.place(side)
        operands.append(e.value(branch))
        code.jump(end)
    # Each side is converted only now, because the type depends on both.
    type_ = _shared_type(e, natural_type(operands[0].type), natural_type(operands[1].type))
    types = type_.items if isinstance(type_, t.Tuple) else (type_,)
    results = [Operand(item, code.temporary(), origin=Origin()) for item in types]
    for operand, end in zip(operands, ends, strict=True):
        code.place(end)
        converted = convert(e, operand, type_)
        for result, item in zip(results, converted.items or [converted], strict=False):
            result.origin.add(item.origin)
            code.move(result.register, item.register)
        code.jump(done)
    code.place(done)
    return Operand.of(results)


@lowers(n.Unary)
def _unary(e: Emitter, node: n.Unary) -> Operand:
    symbol = node.operator
    if symbol == "delete":
        return _delete(e, node.operand)
    if symbol in ("++", "--"):
        slot = e.meaning(node.operand)
        before = e.load(slot)
        after = assign(e, slot, combine(e, before, symbol[0], _ONE))
        return before if node.is_postfix else after
    operand = e.value(node.operand)
    match symbol, operand.type:
        case "!", t.Bool():
            return Operand(t.BOOL, e.pure(not_, operand.register), origin=CLEAN)
        case "-", t.Rational(value):
            return Operand(t.Rational(-value))
        case "~", t.Rational(value):
            return Operand(t.Rational(Fraction(~whole(value))))
        case "-", t.Integer():
            return combine(e, e.constant(operand.type, 0), "-", operand)
        case "~", (t.Integer() | t.FixedBytes()) as type_:
            return Operand(type_, e.pure(partial(arithmetic.invert, type_), operand.register))
        case _, t.UserValue():
            return _user_operator(e, symbol, [operand])
    raise Unsupported(f"`{symbol}` does not apply to {operand.type}")


def _delete(e: Emitter, target: n.Node) -> Operand:
    slot = e.meaning(target)
    if not isinstance(slot, Local | Part | StateVariable):
        raise Unsupported("this cannot be deleted")
    if t.location_of(slot.type) == t.STORAGE:
        e.run(pointers.clear)(e.load(slot).register)
    else:
        assign(e, slot, default(e, slot.type))
    return NOTHING


@lowers(n.Assignment)
def _assignment(e: Emitter, node: n.Assignment) -> Operand:
    value = e.value(node.value)
    if isinstance(node.target, n.Tuple) and len(node.target.items) > 1:
        for slot, item in reversed(_pairs(e, node.target, value)):
            assign(e, slot, item)
        return NOTHING
    slot = e.meaning(node.target)
    if node.operator != "=":
        value = combine(e, e.load(slot), node.operator[:-1], value)
    return assign(e, slot, value)


def _pairs(e: Emitter, target: n.Node | None, value: Operand) -> list[tuple[Meaning, Operand]]:
    if target is None:
        return []
    if not isinstance(target, n.Tuple) or len(target.items) == 1:
        return [(e.meaning(target), value)]
    if len(target.items) != len(value.items):
        raise Unsupported(f"cannot assign {value.type} to {len(target.items)} places")
    return [
        pair for part, item in zip(target.items, value.items, strict=True) for pair in _pairs(e, part, item)
    ]
