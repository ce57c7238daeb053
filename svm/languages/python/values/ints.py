"""Python's operators on ints and INT terms."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from svm.ir.instructions import Shortcut
from svm.languages.python.values.exceptions import host_call, throw
from svm.machine.svm import SVM
from svm.terms import bits, integers
from svm.terms.logic import ite
from svm.terms.term import MAX_INTEGER_BITS, Term, TooLargeError, Value

_MAX_SYMBOLIC_POWER = 64
_MAX_TABLE = 130
COMPARISONS = {name: getattr(integers, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}
HOST = {name: getattr(operator, name) for name in COMPARISONS}


def _divisor(svm: SVM, value: Value, message: str = "integer division or modulo by zero") -> Value:
    if svm.decide(integers.eq(value, 0), "check"):
        throw(svm, ZeroDivisionError, message)
    return svm.known(value)


def _divmod(svm: SVM, left: Value, right: Value) -> Value:
    right = _divisor(svm, right)
    return integers.floordiv(left, right), integers.mod(left, right)


def _by_cases(svm: SVM, value: Value, result: Callable[[int], Value]) -> Value:
    """One conditional over all the values of a small term, which keeps the query linear; else `None`."""
    lo, hi = svm.bounds(value)
    if lo is None or hi is None or hi - lo > _MAX_TABLE:
        return None
    table = result(hi)
    for case in range(hi - 1, lo - 1, -1):
        table = ite(integers.eq(value, case), result(case), table)
    return table


def _shift(shift: Callable[[Value, Value], Value]) -> Callable[[SVM, Value, Value], Value]:
    def run(svm: SVM, value: Value, count: Value) -> Value:
        if svm.decide(integers.lt(count, 0), "check"):
            throw(svm, ValueError, "negative shift count")
        count = svm.known(count)
        table = _by_cases(svm, count, lambda case: shift(value, case)) if type(count) is Term else None
        return shift(value, count) if table is None else table

    return run


def _power(svm: SVM, base: Value, exponent: Value) -> Value:
    base = svm.known(base)
    if svm.decide(integers.lt(exponent, 0), "check"):
        if svm.decide(integers.eq(base, 0), "check"):
            if svm.can(integers.le(exponent, -(2**1023))):
                svm.mark("an exponent that is too large for a float raises another error")
            throw(svm, ZeroDivisionError, "0.0 cannot be raised to a negative power")
        return host_call(svm, pow, svm.pin(base), svm.pin(exponent))
    if type(base) is int and type(exponent) is Term:
        table = _by_cases(svm, exponent, lambda case: _host_power(base, max(case, 0)))
        if table is not None:
            return table
    exponent = svm.pin(exponent)
    if type(base) is int or exponent > _MAX_SYMBOLIC_POWER:
        return _host_power(svm.pin(base), exponent)
    result = 1
    for _ in range(exponent):
        result = integers.mul(result, base)
    return result


def _host_power(base: int, exponent: int) -> Any:
    if (abs(base).bit_length() - 1) * exponent > MAX_INTEGER_BITS:
        raise TooLargeError(f"an integer outgrew {MAX_INTEGER_BITS} bits")
    return base**exponent


OPERATORS: dict[str, Callable[[SVM, Value, Value], Value]] = {
    "add": lambda svm, left, right: integers.add(left, right),
    "sub": lambda svm, left, right: integers.sub(left, right),
    "mul": lambda svm, left, right: integers.mul(svm.known(left), svm.known(right)),
    "floordiv": lambda svm, left, right: integers.floordiv(left, _divisor(svm, right)),
    "mod": lambda svm, left, right: integers.mod(left, _divisor(svm, right, "integer modulo by zero")),
    "divmod": _divmod,
    "pow": _power,
    "lshift": _shift(bits.shl),
    "rshift": _shift(bits.shr),
    "and": lambda svm, left, right: bits.band(left, right),
    "or": lambda svm, left, right: bits.bor(left, right),
    "xor": lambda svm, left, right: bits.bxor(left, right),
}

_INTS = (int, int)
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_SIGNS |= {"add": "+", "sub": "-", "and": "&", "or": "|", "xor": "^"}
_SMALL = {"low": -(1 << 4096), "high": 1 << 4096}
SHORTCUTS = {
    **{name: Shortcut(_INTS, f"{{0}} {sign} {{1}}") for name, sign in _SIGNS.items()},
    "mul": Shortcut(_INTS, "{0} * {1}", "{low} < {0} < {high} and {low} < {1} < {high}", **_SMALL),
    "floordiv": Shortcut(_INTS, "{0} // {1}", "{1}"),
    "mod": Shortcut(_INTS, "{0} % {1}", "{1}"),
    "lshift": Shortcut(_INTS, "{0} << {1}", "0 <= {1} < 4096 and {low} < {0} < {high}", **_SMALL),
    "rshift": Shortcut(_INTS, "{0} >> {1}", "{1} >= 0"),
}
"""The operators on two plain ints. What could raise or grow too large is left to `OPERATORS`."""
