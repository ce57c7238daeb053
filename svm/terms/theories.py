"""Exact rationals, SMT-LIB strings, and functions that the solver knows only by their values."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from svm.terms.logic import same
from svm.terms.term import BOOL, FLOAT, INT, OPAQUE, REAL, STRING, THEORY, Bound, Op, Sort, Term, Value, make


def _builder(op: Op, sort: Sort, lo: Bound = None, hi: Bound = None) -> Callable[..., Value]:
    def build(*args: Value) -> Value:
        return make(op, sort, args, lo, hi) if Term in map(type, args) else op.evaluate(*args)

    return build


def _operator(
    name: str, evaluate: Callable[..., Value], sort: Sort, lo: Bound = None
) -> Callable[..., Value]:
    return _builder(Op(name, evaluate, THEORY), sort, lo)


def opaque(
    name: str, evaluate: Callable[..., Value], sort: Sort, lo: Bound = None, hi: Bound = None
) -> Callable[..., Value]:
    """A builder for a function with no encoding, such as a sine. `evaluate` must be total.

    It is still exact: the solver takes it for an unknown function, so `unsat` holds, and a model
    counts only once `evaluate` agrees with it. Make each such builder once.
    """
    return _builder(Op(name, evaluate, OPAQUE), sort, lo, hi)


def rising(name: str, evaluate: Callable[..., float], slack: int = 0) -> Callable[..., Value]:
    """An `opaque` builder for a function of one float and perhaps constants that is defined on an interval.

    There it never falls by more than `slack` units in the last place; elsewhere it gives nan.
    """
    return _builder(Op(name, evaluate, OPAQUE, slack), FLOAT)


def equal(left: Value, right: Value) -> Value:
    """Equality of two reals or of two strings."""
    if left is right:
        return True
    return same(left, right) if Term in (type(left), type(right)) else left == right


real_add = _operator("radd", operator.add, REAL)
real_sub = _operator("rsub", operator.sub, REAL)
real_mul = _operator("rmul", operator.mul, REAL)
real_div = _operator("rdiv", lambda a, b: Fraction(a) / b if b else Fraction(0), REAL)
real_lt = _operator("rlt", operator.lt, BOOL)
real_le = _operator("rle", operator.le, BOOL)
real_floor = _operator("floor", math.floor, INT)
real_from_int = _operator("real", Fraction, REAL)


def _index_of(text: str, part: str, offset: int) -> int:
    return text.find(part, offset) if 0 <= offset <= len(text) else -1


def _substring(text: str, offset: int, count: int) -> str:
    return text[offset : offset + count] if offset >= 0 and count > 0 else ""


length = _operator("length", len, INT, 0)
concat = _operator("concat", operator.add, STRING)
contains = _operator("contains", operator.contains, BOOL)
starts_with = _operator("starts_with", str.startswith, BOOL)
ends_with = _operator("ends_with", str.endswith, BOOL)
index_of = _operator("index_of", _index_of, INT, -1)
last_index_of = _operator("last_index_of", str.rfind, INT, -1)
substring = _operator("substring", _substring, STRING)
replace_once = _operator("replace_once", lambda text, old, new: text.replace(old, new, 1), STRING)
from_int = _operator("int_to_str", lambda value: str(value) if value >= 0 else "", STRING)
to_int = _operator("str_to_int", lambda text: int(text) if text.isascii() and text.isdigit() else -1, INT, -1)
to_code = _operator("ord", lambda text: ord(text) if len(text) == 1 else -1, INT, -1)
string_lt = _operator("slt", operator.lt, BOOL)
string_le = _operator("sle", operator.le, BOOL)
