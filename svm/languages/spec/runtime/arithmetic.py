"""The operations on scalars, as functions of terms. Fixed-width values are signed integers that wrap."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from typing import TypeAlias

from svm.languages.spec.model import types
from svm.languages.spec.model.types import ValueType
from svm.languages.spec.runtime.unknowns import QUALIFIER
from svm.languages.spec.statements.operations import kind_of
from svm.machine.svm import SVM
from svm.terms import bits, integers, theories
from svm.terms.logic import and_, iff, ite, not_, or_
from svm.terms.references import equal
from svm.terms.term import INT, REAL, Sort, Term, Value, symbol

Operation: TypeAlias = Callable[..., Value]

STRINGS: dict[str, Operation] = {
    "LENGTH": theories.length,
    "CONCAT": theories.concat,
    "CONTAINS": theories.contains,
    "STARTS_WITH": theories.starts_with,
    "ENDS_WITH": theories.ends_with,
    "INDEX_OF": theories.index_of,
    "LAST_INDEX_OF": theories.last_index_of,
    "COPY": theories.substring,
    "REPLACE_ONCE": theories.replace_once,
    "INT_TO_STR": theories.from_int,
    "STR_TO_INT": theories.to_int,
    "ORD": theories.to_code,
}
_ZERO = Fraction(0)


def _unless_zero(name: str, sort: Sort, divide: Operation) -> Operation:
    """A division that, for a divisor of zero, gives an unknown function of the dividend."""
    unknown = symbol(f"{name}({{0}}){QUALIFIER}{sort.value}", sort)

    def operation(a: Value, b: Value) -> Value:
        by_zero = equal(b, _ZERO if sort is REAL else 0)
        return divide(a, b) if by_zero is False else ite(by_zero, unknown(a), divide(a, b))

    return operation


def _euclidean_quotient(a: Value, b: Value) -> Value:
    quotient = integers.floordiv(a, integers.absolute(b))
    return ite(integers.lt(b, 0), integers.neg(quotient), quotient)


def _nonzero(b: Value) -> Value:
    return b if type(b) is Term or b else 1


def _ordered(less: Operation, at_most: Operation) -> dict[str, Operation]:
    return {
        "LESS": less,
        "LEQ": at_most,
        "GREATER": lambda a, b: less(b, a),
        "GEQ": lambda a, b: at_most(b, a),
        "MIN": lambda a, b: ite(at_most(a, b), a, b),
        "MAX": lambda a, b: ite(at_most(a, b), b, a),
    }


_INTEGER_ORDER = _ordered(integers.lt, integers.le) | {"GREATER": integers.gt, "GEQ": integers.ge}
_BY_KIND: dict[str, dict[str, Operation]] = {
    "boolean": {"AND": and_, "OR": or_, "XOR": lambda a, b: not_(iff(a, b)), "NOT": not_},
    "char": _INTEGER_ORDER,
    "string": _ordered(theories.string_lt, theories.string_le) | {"ADD": theories.concat},
    "integer": _INTEGER_ORDER
    | {
        "ADD": integers.add,
        "SUB": integers.sub,
        "MUL": integers.mul,
        "DIV": _unless_zero("div_by_zero", INT, lambda a, b: _euclidean_quotient(a, _nonzero(b))),
        "MOD": _unless_zero("mod_by_zero", INT, lambda a, b: integers.mod(a, integers.absolute(_nonzero(b)))),
        "NEGATE": integers.neg,
        "ABS": integers.absolute,
    },
    "real": _ordered(theories.real_lt, theories.real_le)
    | {
        "ADD": theories.real_add,
        "SUB": theories.real_sub,
        "MUL": theories.real_mul,
        "DIV": _unless_zero("div_by_zero", REAL, theories.real_div),
        "NEGATE": lambda a: theories.real_sub(_ZERO, a),
        "ABS": lambda a: ite(theories.real_lt(a, _ZERO), theories.real_sub(_ZERO, a), a),
        "FLOOR": theories.real_floor,
    },
}


def _fixed(name: str, width: int) -> Operation:
    def places(count: Value) -> Value:
        """The count is unsigned, and shifting by the width already moves every bit out."""
        return ite(integers.lt(count, 0), width, integers.minimum(count, width))

    def divide(a: Value, b: Value) -> Value:
        return ite(integers.eq(b, 0), ite(integers.lt(a, 0), 1, -1), integers.quot(a, _nonzero(b)))

    exact: dict[str, Operation] = {
        "DIV": divide,
        "MOD": lambda a, b: ite(integers.eq(b, 0), a, integers.mod(a, _nonzero(b))),
        "AND": bits.band,
        "OR": bits.bor,
        "XOR": bits.bxor,
        "NOT": bits.invert,
        "SHL": lambda a, b: bits.shl(a, places(b)),
        "SHR": lambda a, b: bits.shr(a, places(b)),
        "FLOOR": lambda a: a,
    }
    operation = exact.get(name) or _BY_KIND["integer"][name]
    return lambda *operands: bits.wrap(operation(*operands), width, True)


def primitive(name: str, type_: ValueType) -> Operation:
    """The operation on operands of this type."""
    if name in ("EQ", "NEQ"):
        return equal if name == "EQ" else lambda a, b: not_(equal(a, b))
    if types.width(type_):
        return _INTEGER_ORDER.get(name) or _fixed(name, types.width(type_))
    return _BY_KIND[kind_of(type_)][name]


def distinct(*values: Value) -> Value:
    constants = [value for value in values if type(value) is not Term]
    terms = [value for value in values if type(value) is Term]
    pairs = [*combinations(terms, 2), *((term, constant) for term in terms for constant in constants)]
    return len(set(constants)) == len(constants) and and_(*[not_(equal(a, b)) for a, b in pairs])


def number(value: int, type_: ValueType) -> Value:
    if type_ == types.real:
        return Fraction(value)
    return bool(value) if type_ == types.boolean else value


def convert(source: ValueType, target: ValueType, svm: SVM, value: Value) -> Value:
    """Converts between boolean, integer and real. A path on which the value does not fit vanishes."""
    if source == types.boolean:
        return ite(value, number(1, target), number(0, target))
    if target == types.real:
        return theories.real_from_int(value)
    if source == types.real:
        whole = theories.real_floor(value)
        svm.assume(equal(theories.real_from_int(whole), value), "check")
        value = whole
    if target == types.boolean:
        svm.assume(and_(integers.le(0, value), integers.le(value, 1)), "check")
        return integers.eq(value, 1)
    return value
