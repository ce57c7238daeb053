"""Terms as z3 expressions, with integers as integers. It uses z3's C bindings, which are four times faster.

The context counts no references, so nothing is ever freed from another thread; it is dropped whole.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from z3 import z3core as c
from z3.z3types import Ast as AstType
from z3.z3types import ContextObj, FuncDecl, ModelObj
from z3.z3types import Sort as SortType
from z3.z3types import Symbol as Z3Symbol

from svm.solver.path import Claim, PathConstraint
from svm.terms import intervals
from svm.terms.bits import MASK, width_range
from svm.terms.intervals import Interval, static
from svm.terms.rangeset import RangeSet
from svm.terms.references import Ref
from svm.terms.term import (
    BOOL,
    FLOAT,
    INT,
    OPAQUE,
    REAL,
    REF,
    STRING,
    Sort,
    Symbol,
    Term,
    Value,
    postorder,
    sort_of,
)

Ast: TypeAlias = AstType

_NARY = {
    "and": c.Z3_mk_and,
    "or": c.Z3_mk_or,
    "radd": c.Z3_mk_add,
    "rsub": c.Z3_mk_sub,
    "rmul": c.Z3_mk_mul,
    "concat": c.Z3_mk_seq_concat,
}
_ROUNDED = {
    "fadd": c.Z3_mk_fpa_add,
    "fsub": c.Z3_mk_fpa_sub,
    "fmul": c.Z3_mk_fpa_mul,
    "fdiv": c.Z3_mk_fpa_div,
    "fsqrt": c.Z3_mk_fpa_sqrt,
}
_INTEGRAL = {"ffloor": c.Z3_mk_fpa_rtn, "fceil": c.Z3_mk_fpa_rtp, "fround": c.Z3_mk_fpa_rne}
_PLAIN = {
    "not": c.Z3_mk_not,
    "ite": c.Z3_mk_ite,
    "same": c.Z3_mk_eq,
    "eq": c.Z3_mk_eq,
    "lt": c.Z3_mk_lt,
    "le": c.Z3_mk_le,
    "fneg": c.Z3_mk_fpa_neg,
    "fabs": c.Z3_mk_fpa_abs,
    "flt": c.Z3_mk_fpa_lt,
    "fle": c.Z3_mk_fpa_leq,
    "feq": c.Z3_mk_fpa_eq,
    "isnan": c.Z3_mk_fpa_is_nan,
    "isinf": c.Z3_mk_fpa_is_infinite,
    "signbit": c.Z3_mk_fpa_is_negative,
    "rlt": c.Z3_mk_lt,
    "rle": c.Z3_mk_le,
    "floor": c.Z3_mk_real2int,
    "real": c.Z3_mk_int2real,
    "length": c.Z3_mk_seq_length,
    "contains": c.Z3_mk_seq_contains,
    "starts_with": lambda context, text, part: c.Z3_mk_seq_prefix(context, part, text),
    "ends_with": lambda context, text, part: c.Z3_mk_seq_suffix(context, part, text),
    "index_of": c.Z3_mk_seq_index,
    "last_index_of": c.Z3_mk_seq_last_index,
    "substring": c.Z3_mk_seq_extract,
    "replace_once": c.Z3_mk_seq_replace,
    "int_to_str": c.Z3_mk_int_to_str,
    "str_to_int": c.Z3_mk_str_to_int,
    "ord": c.Z3_mk_string_to_code,
    "chr": c.Z3_mk_string_from_code,
    "slt": c.Z3_mk_str_lt,
    "sle": c.Z3_mk_str_le,
}
_DIGITS = 4000  # CPython converts no more digits at once


class UnsupportedError(Exception):
    """This encoding cannot express a term."""


def decimal(value: int) -> str:
    if value.bit_length() < 3 * _DIGITS:
        return str(value)
    high, low = divmod(abs(value), 10**_DIGITS)
    return "-" * (value < 0) + decimal(high) + str(low).zfill(_DIGITS)


def from_decimal(text: str) -> int:
    if len(text) <= _DIGITS:
        return int(text)
    high = from_decimal(text[:-_DIGITS].lstrip("-") or "0")
    return int((high * 10**_DIGITS + int(text[-_DIGITS:])) * (-1 if text[0] == "-" else 1))


def array(items: Sequence[Ast]) -> Sequence[Ast]:
    c_array: Sequence[Ast] = (AstType * len(items))(*items)
    return c_array


class Encoding:
    """Translates terms to z3's, with integers as integers. Subclasses encode some sorts in other ways.

    What has no encoding becomes an unknown function, and is listed in `abstracted`. That only adds
    solutions, so `unsat` is right unless `partial` is set, and a model has to be checked by evaluating it.
    """

    partial = False
    """Only some values were encoded, so `unsat` says nothing."""

    def __init__(self, context: ContextObj, path: PathConstraint | None = None) -> None:
        """With a path, its bounds simplify the encoding, which then serves that path alone."""
        self.context = context
        self.path = path
        self.done: dict[Term, Ast] = {}
        self.axioms: list[Ast] = []
        self.abstracted: list[Term] = []
        self.allocated: dict[Ref, Ast] = {}
        self._functions: dict[Hashable, FuncDecl] = {}
        self._numbers: dict[int, Ast] = {}
        self._sorts = {BOOL: c.Z3_mk_bool_sort(context), INT: c.Z3_mk_int_sort(context)}

    def sort(self, sort: Sort) -> SortType:
        if sort not in self._sorts:
            if sort is REF:
                self._sorts[sort] = c.Z3_mk_uninterpreted_sort(self.context, self.name("Ref"))
            else:
                make = {REAL: c.Z3_mk_real_sort, FLOAT: c.Z3_mk_fpa_sort_64, STRING: c.Z3_mk_string_sort}[
                    sort
                ]
                self._sorts[sort] = make(self.context)
        return self._sorts[sort]

    def name(self, text: str) -> Z3Symbol:
        return c.Z3_mk_string_symbol(self.context, text.encode("ascii", "backslashreplace").decode())

    def apply(self, make: Callable[..., Ast], *parts: Ast) -> Ast:
        return make(self.context, len(parts), array(parts))

    def all_of(self, parts: Sequence[Ast]) -> Ast:
        return parts[0] if len(parts) == 1 else self.apply(c.Z3_mk_and, *parts)

    def number(self, value: int) -> Ast:
        found = self._numbers.get(value)
        if found is None:
            found = self._numbers[value] = c.Z3_mk_numeral(
                self.context, decimal(int(value)), self._sorts[INT]
            )
        return found

    def lower(self, value: Value) -> Ast:
        if type(value) is not Term:
            return self.constant(value)
        done = self.done
        if value not in done:
            for term in postorder([value], done):
                done[term] = self.term(term)
        return done[value]

    def constant(self, value: Value) -> Ast:
        context, sort = self.context, sort_of(value)
        if sort is INT:
            return self.number(value)
        if sort is BOOL:
            return c.Z3_mk_true(context) if value else c.Z3_mk_false(context)
        if sort is FLOAT:
            bits = str(struct.unpack("<Q", struct.pack("<d", value))[0])
            word = c.Z3_mk_numeral(context, bits, c.Z3_mk_bv_sort(context, 64))
            return c.Z3_mk_fpa_to_fp_bv(context, word, self.sort(FLOAT))
        if sort is REAL:
            return c.Z3_mk_numeral(context, str(value), self.sort(REAL))
        if sort is STRING:
            return c.Z3_mk_u32string(context, len(value), (ctypes.c_uint * len(value))(*map(ord, value)))
        if value is None:
            return c.Z3_mk_const(context, self.name("null"), self.sort(REF))
        if value not in self.allocated:
            self.allocated[value] = c.Z3_mk_fresh_const(context, "object", self.sort(REF))
        return self.allocated[value]

    def claim(self, claim: Claim) -> Ast:
        subject, fact = claim
        if isinstance(fact, RangeSet):
            return self.member(subject, fact)
        return self.lower(subject) if fact else c.Z3_mk_not(self.context, self.lower(subject))

    def compare(self, name: str, left: Value, right: Value) -> Ast:
        return _PLAIN[name](self.context, self.lower(left), self.lower(right))

    def member(self, term: Term, members: RangeSet) -> Ast:
        cases = []
        for lo, hi in members:
            if lo is not None and lo == hi:
                cases.append(self.compare("eq", term, lo))
            else:
                ends = [self.compare("le", *pair) for pair in ((lo, term), (term, hi)) if None not in pair]
                cases.append(self.all_of(ends))
        return cases[0] if len(cases) == 1 else self.apply(c.Z3_mk_or, *cases)

    def bounds(self, value: Value) -> Interval:
        # Only an atom's bounds are asserted as they stand; a claim must not be encoded by assuming itself.
        if self.path is not None and type(value) is Term and type(value.op) is Symbol and value.depth == 1:
            bounds: Interval = self.path.bounds(value)
            return bounds
        return static(value)

    def unknown(self, term: Term) -> Ast:
        """The term's operator as an uninterpreted function."""
        sorts = tuple(map(sort_of, term.args))
        key = (term.op, sorts)
        if key not in self._functions:
            domain = (SortType * len(sorts))(*map(self.sort, sorts))
            name = self.name(f"{term.op.name}!{len(self._functions)}")
            self._functions[key] = c.Z3_mk_func_decl(
                self.context, name, len(sorts), domain, self.sort(term.sort)
            )
        args = [self.lower(arg) for arg in term.args]
        return c.Z3_mk_app(self.context, self._functions[key], len(args), array(args))

    def term(self, term: Term) -> Ast:
        """One term whose operands are done."""
        op, context = term.op, self.context
        if type(op) is Symbol:
            return self.unknown(term)
        name = op.name
        if op.features & OPAQUE:
            return self.abstract(term)
        if name == "member":
            return self.member(*term.args)
        if name in ("sum", "mul", "floordiv", "mod", "quot", "rem", "wrap") or op is MASK:
            return self.arithmetic(term)
        args = [self.lower(arg) for arg in term.args]
        if name in _PLAIN:
            return _PLAIN[name](context, *args)
        if name in _NARY:
            return self.apply(_NARY[name], *args)
        if name in _ROUNDED:
            return _ROUNDED[name](context, c.Z3_mk_fpa_rne(context), *args)
        if name in _INTEGRAL:
            return c.Z3_mk_fpa_round_to_integral(context, _INTEGRAL[name](context), *args)
        if name == "rdiv":
            zero = self.constant(Fraction(0))
            return c.Z3_mk_ite(context, c.Z3_mk_eq(context, args[1], zero), zero, c.Z3_mk_div(context, *args))
        if name == "forall":
            inside = [self.compare("le", 0, term.args[0]), self.compare("lt", *term.args[:2])]
            body = c.Z3_mk_implies(context, self.all_of(inside), args[2])
            return c.Z3_mk_forall_const(context, 1, 1, array(args[:1]), 0, None, body)
        if name in ("shl", "shr") and (cases := self.shift_cases(term)) is not None:
            return cases
        return self.abstract(term)

    def arithmetic(self, term: Term) -> Ast:
        context, name, args = self.context, term.op.name, term.args
        if name == "sum":
            parts = [self.number(args[0])] if args[0] else []
            for factor, operand in zip(args[1::2], args[2::2], strict=True):
                lowered = self.done[operand]
                parts.append(
                    lowered if factor == 1 else self.apply(c.Z3_mk_mul, self.number(factor), lowered)
                )
            return self.apply(c.Z3_mk_add, *parts)
        left = self.lower(args[0])
        if name == "wrap":
            lo, size = self.number(width_range(*args[1:])[0]), self.number(1 << args[1])
            return self.apply(c.Z3_mk_add, c.Z3_mk_mod(context, self.apply(c.Z3_mk_sub, left, lo), size), lo)
        if name == "band":
            return self.masked(left, args[1])
        right = self.lower(args[1])
        if name == "mul":
            return self.apply(c.Z3_mk_mul, left, right)
        # z3 divides so that the remainder is never negative. Rounding down differs from that for a
        # negative divisor, and rounding toward zero for a negative dividend.
        floors, divides = name in ("floordiv", "mod"), name in ("floordiv", "quot")
        make, zero = c.Z3_mk_div if divides else c.Z3_mk_mod, self.number(0)
        result = make(context, left, right)
        if not intervals.non_negative(self.bounds(args[1 if floors else 0])):
            minus = partial(c.Z3_mk_unary_minus, context)
            mirrored = make(context, minus(left), minus(right) if floors else right)
            mirrored = mirrored if floors and divides else minus(mirrored)
            result = c.Z3_mk_ite(
                context, c.Z3_mk_lt(context, right if floors else left, zero), mirrored, result
            )
        if 0 in RangeSet.between(*self.bounds(args[1])):
            result = c.Z3_mk_ite(context, c.Z3_mk_eq(context, right, zero), zero if divides else left, result)
        return result

    def masked(self, value: Ast, mask: int) -> Ast:
        """Each run of ones is a difference of two remainders."""
        parts = [value] if mask < 0 else [self.number(0)]
        edges = mask ^ mask << 1
        while edges:
            low = edges & -edges
            remainder = c.Z3_mk_mod(self.context, value, self.number(low))
            parts.append(c.Z3_mk_unary_minus(self.context, remainder) if mask & low else remainder)
            edges ^= low
        return self.apply(c.Z3_mk_add, *parts)

    def shift_cases(self, term: Term) -> Ast | None:
        value, count = term.args
        lo, hi = self.bounds(count)
        if hi is None or hi > 256:
            return None
        result = self.lower(value)
        for places in range(max(lo or 1, 1), hi + 1):
            pair = self.lower(value), self.number(1 << places)
            shifted = (
                self.apply(c.Z3_mk_mul, *pair) if term.op.name == "shl" else c.Z3_mk_div(self.context, *pair)
            )
            result = c.Z3_mk_ite(self.context, self.compare("eq", count, places), shifted, result)
        return result

    def abstract(self, term: Term) -> Ast:
        from svm.solver.smt.axioms import axioms_of

        self.abstracted.append(term)
        result = self.done[term] = self.unknown(term)
        if term.sort is INT and (term.lo is not None or term.hi is not None):
            self.axioms.append(self.member(term, RangeSet.between(term.lo, term.hi)))
        self.axioms += [self.lower(axiom) for axiom in axioms_of(term)]
        return result

    def read(self, model: ModelObj, term: Term) -> Value:
        """A term's value in a z3 model. A reference reads as None or as a number that tells objects apart."""
        ast = self.evaluated(model, self.lower(term))
        context, sort = self.context, term.sort
        if sort is INT:
            return from_decimal(c.Z3_get_numeral_string(context, ast))
        if sort is BOOL:
            return c.Z3_get_bool_value(context, ast) == 1
        if sort is REF:
            return None if ast.value == self.evaluated(model, self.constant(None)).value else ast.value
        if sort is STRING:
            size = c.Z3_get_string_length(context, ast)
            codes = (ctypes.c_uint * size)()
            c.Z3_get_string_contents(context, ast, size, codes)
            return "".join(map(chr, codes))
        if sort is REAL:
            if c.Z3_is_algebraic_number(context, ast):
                ast = c.Z3_get_algebraic_number_lower(context, ast, 20)
            return Fraction(c.Z3_get_numeral_string(context, ast))
        if c.Z3_fpa_is_numeral_nan(context, ast):
            return float("nan")
        bits = c.Z3_get_numeral_string(context, self.evaluated(model, c.Z3_mk_fpa_to_ieee_bv(context, ast)))
        return struct.unpack("<d", struct.pack("<Q", int(bits)))[0]

    def evaluated(self, model: ModelObj, ast: Ast) -> Ast:
        result = (AstType * 1)()
        c.Z3_model_eval(self.context, model, ast, True, result)
        return result[0]
