"""Unbounded integers: sums in linear normal form, products, division and comparisons."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable

from svm.terms import intervals
from svm.terms.intervals import Interval, static
from svm.terms.logic import ITE, ite, map_cases, not_, rebuilds
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, MAX_INTEGER_BITS, NONLINEAR, Op, Term, TooLargeError, Value, make

_MAX_SUMMANDS = 48  # A longer sum becomes one summand of the next, so adding stays cheap.


def _sum(constant: int, *rest: int) -> int:
    for position in range(0, len(rest), 2):
        constant += rest[position] * rest[position + 1]
    return constant


def checked_product(a: int, b: int) -> int:
    if a.bit_length() + b.bit_length() > MAX_INTEGER_BITS:
        raise TooLargeError(f"an integer outgrew {MAX_INTEGER_BITS} bits")
    return a * b


def _truncated(a: int, b: int) -> int:
    return 0 if b == 0 else a // b if (a < 0) == (b < 0) else -(-a // b)


SUM = Op("sum", _sum)
"""`(constant, c1, t1, c2, t2, ...)`."""
MUL = Op("mul", checked_product, NONLINEAR)
# Each division has a linear twin for a constant divisor. Dividing by zero gives 0, remainder the dividend.
FLOORDIV, FLOORDIV_BY = (Op("floordiv", lambda a, b: a // b if b else 0, bits) for bits in (NONLINEAR, 0))
MOD, MOD_BY = (Op("mod", lambda a, b: a % b if b else a, bits) for bits in (NONLINEAR, 0))
QUOT, QUOT_BY = (Op("quot", _truncated, bits) for bits in (NONLINEAR, 0))
REM, REM_BY = (Op("rem", lambda a, b: a - b * _truncated(a, b), bits) for bits in (NONLINEAR, 0))
# A comparison is `(body, constant)`, where the body has no constant and a positive first factor.
LT = Op("lt", operator.lt)
LE = Op("le", operator.le)
EQ = Op("eq", operator.eq)
MEMBER = Op("member", lambda value, members: value in members)

BOUNDS: dict[str, Callable[[Interval, Interval], Interval]] = {
    "mul": intervals.product,
    "floordiv": intervals.floor_quotient,
    "mod": intervals.floor_remainder,
    "quot": intervals.truncated_quotient,
    "rem": intervals.truncated_remainder,
    "band": intervals.bit_and,
    "bor": intervals.bit_or,
    "bxor": intervals.bit_xor,
    "shl": intervals.shift_left,
    "shr": intervals.shift_right,
}
"""How each binary operator bounds its result, by operator name."""


def binary(op: Op, left: Value, right: Value) -> Value:
    lo, hi = BOUNDS[op.name](static(left), static(right))
    return lo if lo is not None and lo == hi else make(op, INT, (left, right), lo, hi)


def _collect(pairs: Iterable[tuple[int, Value]]) -> tuple[int, dict[Term, int]]:
    constant = 0
    factors: dict[Term, int] = {}
    for factor, value in pairs:
        if type(value) is not Term:
            constant += factor * value
        elif value.op is SUM and len(value.args) < 2 * _MAX_SUMMANDS:
            args = value.args
            constant += factor * args[0]
            for position in range(1, len(args), 2):
                term = args[position + 1]
                factors[term] = factors.get(term, 0) + factor * args[position]
        else:
            factors[value] = factors.get(value, 0) + factor
    return constant, factors


_RANK = operator.attrgetter("rank")


def _from_parts(args: list[Value]) -> Value:
    if len(args) == 1:
        return args[0]
    if len(args) == 3 and args[0] == 0 and args[1] == 1:
        return args[2]
    parts = tuple(args)
    return make(SUM, INT, parts, *intervals.linear(parts, static))


def weighted_sum(pairs: Iterable[tuple[int, Value]]) -> Value:
    """The sum of `factor * value`."""
    constant, factors = _collect(pairs)
    args: list[Value] = [constant]
    for term in sorted(factors, key=_RANK):
        if factors[term]:
            args += (factors[term], term)
    return _from_parts(args)


def _shifted(term: Term, amount: int) -> Value:
    if term.op is SUM:
        return _from_parts([term.args[0] + amount, *term.args[1:]])
    return _from_parts([int(amount), 1, term])


def add(left: Value, right: Value) -> Value:
    if type(right) is not Term:
        return _shifted(left, right) if type(left) is Term else left + right
    return weighted_sum(((1, left), (1, right))) if type(left) is Term else _shifted(right, left)


def sub(left: Value, right: Value) -> Value:
    if type(right) is not Term:
        return _shifted(left, -right) if type(left) is Term else left - right
    return weighted_sum(((1, left), (-1, right)))


def neg(value: Value) -> Value:
    return sub(0, value)


def mul(left: Value, right: Value) -> Value:
    if type(left) is not Term:
        if type(right) is not Term:
            return checked_product(left, right)
        left, right = right, left
    if type(right) is not Term:
        if left.op is SUM:
            checked_product(max(left.args[0], *left.args[1::2], key=abs), right)
        return weighted_sum(((int(right), left),))
    for choice, other in ((left, right), (right, left)):
        if choice.op is ITE and type(choice.args[1]) is int and type(choice.args[2]) is int:
            return ite(choice.args[0], mul(other, choice.args[1]), mul(other, choice.args[2]))
    return binary(MUL, left, right) if left.rank <= right.rank else binary(MUL, right, left)


def _divisible(value: Term, divisor: int) -> bool:
    return value.op is SUM and all(factor % divisor == 0 for factor in value.args[1::2])


def floordiv(left: Value, right: Value) -> Value:
    """Division that rounds down."""
    if type(right) is Term:
        return binary(FLOORDIV, left, right)
    if type(left) is not Term or right == 0:
        return FLOORDIV.evaluate(left, right)
    if right in (1, -1):
        return mul(left, right)
    if _divisible(left, right):
        args = left.args
        pairs = zip((factor // right for factor in args[1::2]), args[2::2], strict=True)
        return add(weighted_sum(pairs), args[0] // right)
    if left.op is SUM and right > 0 and (multiples := _without_remainder(left, right)) is not None:
        return floordiv(multiples, right)
    if left.op is FLOORDIV_BY and left.args[1] > 0 and right > 0:
        return floordiv(left.args[0], left.args[1] * right)
    return binary(FLOORDIV_BY, left, right)


def _without_remainder(total: Term, divisor: int) -> Value:
    """The summands that are multiples of the divisor, if the others are sure to stay below it."""
    pairs = list(zip(total.args[1::2], total.args[2::2], strict=True))
    multiples = [pair for pair in pairs if pair[0] % divisor == 0]
    if not multiples:
        return None
    rest = add(weighted_sum(pair for pair in pairs if pair[0] % divisor), total.args[0] % divisor)
    if not intervals.within(static(rest), 0, divisor - 1):
        return None
    return add(weighted_sum(multiples), total.args[0] // divisor * divisor)


def mod(left: Value, right: Value) -> Value:
    """The remainder of `floordiv`, with the divisor's sign."""
    if type(right) is Term:
        return binary(MOD, left, right)
    if type(left) is not Term or right == 0:
        return MOD.evaluate(left, right)
    if intervals.within(static(left), 0, right - 1):
        return left
    if _divisible(left, right):
        return left.args[0] % right
    return binary(MOD_BY, left, right)


def _both_non_negative(left: Value, right: Value) -> bool:
    return intervals.non_negative(static(left)) and intervals.non_negative(static(right))


def quot(left: Value, right: Value) -> Value:
    """Division that rounds toward zero."""
    if _both_non_negative(left, right):
        return floordiv(left, right)
    if type(right) is Term:
        return binary(QUOT, left, right)
    return binary(QUOT_BY, left, right) if type(left) is Term and right else QUOT.evaluate(left, right)


def rem(left: Value, right: Value) -> Value:
    """The remainder of `quot`, with the dividend's sign."""
    if _both_non_negative(left, right):
        return mod(left, right)
    if type(right) is Term:
        return binary(REM, left, right)
    if right == 0:
        return left
    return binary(REM_BY, left, right) if type(left) is Term else REM.evaluate(left, right)


def _compare(op: Op, left: Value, right: Value) -> Value:
    if type(right) is not Term:
        if type(left) is not Term:
            return op.evaluate(left, right)
        if left.op is not SUM:
            return _against(op, left, int(right))
    constant, factors = _collect(((1, left), (-1, right)))
    terms = [term for term in sorted(factors, key=_RANK) if factors[term]]
    if not terms:
        return op.evaluate(constant, 0)
    flipped = factors[terms[0]] < 0
    divisor = math.gcd(*factors.values()) * (-1 if flipped else 1)
    args: list[Value] = [0]
    for term in terms:
        args += (factors[term] // divisor, term)
    body = _from_parts(args)
    limit, left_over = divmod(-constant, divisor)
    if op is EQ:
        return False if left_over else _against(EQ, body, limit)
    if flipped:
        return not_(_against(LE if op is LT or left_over else LT, body, limit))
    return _against(LE if left_over else op, body, limit)


def _against(op: Op, body: Term, limit: int) -> Value:
    known = decided(op, (body.lo, body.hi), limit)
    if known is not None:
        return known
    if body.op is ITE and _has_constant_leaves(body):
        return map_cases(body, lambda leaf: op.evaluate(leaf, limit))
    return make(op, BOOL, (body, limit))


def _has_constant_leaves(term: Term) -> bool:
    for _ in range(16):
        then, otherwise = term.args[1:]
        if type(then) is Term:
            then, otherwise = otherwise, then
        if type(then) is Term or (type(otherwise) is Term and otherwise.op is not ITE):
            return False
        if type(otherwise) is not Term:
            return True
        term = otherwise
    return False


def decided(op: Op, bounds: Interval, limit: int) -> bool | None:
    """The answer to a comparison with `limit`, if every value in `bounds` gives the same one."""
    lo, hi = bounds
    if op is EQ:
        if (lo is not None and limit < lo) or (hi is not None and limit > hi):
            return False
        return True if lo is not None and lo == hi else None
    if op is LT:
        limit -= 1
    if hi is not None and hi <= limit:
        return True
    return False if lo is not None and lo > limit else None


def lt(left: Value, right: Value) -> Value:
    return _compare(LT, left, right)


def le(left: Value, right: Value) -> Value:
    return _compare(LE, left, right)


def gt(left: Value, right: Value) -> Value:
    return not_(_compare(LE, left, right))


def ge(left: Value, right: Value) -> Value:
    return not_(_compare(LT, left, right))


def eq(left: Value, right: Value) -> Value:
    return _compare(EQ, left, right)


def ne(left: Value, right: Value) -> Value:
    return not_(_compare(EQ, left, right))


def member(value: Value, members: RangeSet) -> Value:
    if type(value) is not Term:
        return value in members
    possible = RangeSet.between(value.lo, value.hi)
    inside = possible & members
    if not inside or inside.edges == possible.edges:
        return bool(inside)
    return make(MEMBER, BOOL, (value, members))


def from_bool(value: Value) -> Value:
    return ite(value, 1, 0)


def minimum(left: Value, right: Value) -> Value:
    return ite(le(left, right), left, right)


def maximum(left: Value, right: Value) -> Value:
    return ite(ge(left, right), left, right)


def absolute(value: Value) -> Value:
    return ite(lt(value, 0), neg(value), value)


rebuilds(SUM, lambda constant, *rest: add(weighted_sum(zip(rest[::2], rest[1::2], strict=True)), constant))
for _op, _builder in ((LT, lt), (LE, le), (EQ, eq), (MUL, mul), (FLOORDIV, floordiv), (MOD, mod)):
    rebuilds(_op, _builder)
