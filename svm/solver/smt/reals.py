"""Floats as reals, each operation within half a unit in the last place of its exact result.

Every float model is a model of this encoding, so `unsat` holds. A model of it only proposes values.
"""

from __future__ import annotations

import itertools
import math
import sys
from fractions import Fraction

from z3 import z3core as c
from z3.z3types import ContextObj, ModelObj
from z3.z3types import Sort as SortType

from svm.solver.path import Claim, PathConstraint
from svm.solver.smt.encoding import Ast, Encoding
from svm.solver.stages.float_intervals import Hull, hulls_of
from svm.terms.logic import ITE
from svm.terms.term import FLOAT, OPAQUE, REAL, Sort, Symbol, Term, Value, sort_of

_LARGEST = Fraction(sys.float_info.max)
_INFINITY = Fraction(2**1024)
"""What stands for an infinite value."""
_RELATIVE = Fraction(1, 2**53)
_UNDERFLOW = Fraction(1, 2**120)  # It far exceeds the true error near zero, but is a short numeral.
_MAX_ORDERED = 16
_COMPARISONS = {"flt": c.Z3_mk_lt, "fle": c.Z3_mk_le, "feq": c.Z3_mk_eq}
_EXACT = {"fadd": c.Z3_mk_add, "fsub": c.Z3_mk_sub, "fmul": c.Z3_mk_mul}


class RealEncoding(Encoding):
    def __init__(self, context: ContextObj, path: PathConstraint, claims: list[Claim]) -> None:
        super().__init__(context, path)
        self._hulls = hulls_of(claims)
        self._nan: dict[Term, Ast] = {}
        self._false = c.Z3_mk_false(context)
        self._zero = self._real(0)
        self._points: dict[Value, Ast] = {value: self._real(value) for value in (0.0, 1.0, -1.0)}
        """Values that are surely floats. Rounding never crosses one."""
        self._rounded: list[tuple[Ast, Ast, Ast]] = []
        for claim in claims:
            self.claim(claim)
        self._keep_order()

    def sort(self, sort: Sort) -> SortType:
        return super().sort(REAL if sort is FLOAT else sort)

    def _real(self, value: float | Fraction) -> Ast:
        return super().constant(Fraction(value))

    def constant(self, value: Value) -> Ast:
        if type(value) is not float:
            return super().constant(value)
        if not math.isfinite(value):
            return self._real(-_INFINITY if value < 0 else _INFINITY)
        return self._points.setdefault(value, self._real(value))

    def _fresh(self, sort: SortType) -> Ast:
        return c.Z3_mk_fresh_const(self.context, "relaxed", sort)

    def _not(self, formula: Ast) -> Ast:
        return c.Z3_mk_not(self.context, formula)

    def _le(self, left: Ast, right: Ast) -> Ast:
        return c.Z3_mk_le(self.context, left, right)

    def _minus(self, value: Ast) -> Ast:
        return c.Z3_mk_unary_minus(self.context, value)

    def _size(self, value: Ast) -> Ast:
        return c.Z3_mk_ite(self.context, self._le(self._zero, value), value, self._minus(value))

    def _given(self, premises: list[Ast], *facts: Ast) -> None:
        self.axioms.append(c.Z3_mk_implies(self.context, self.all_of(premises), self.all_of(facts)))

    def _hull(self, value: Value) -> Hull:
        hull: Hull = self._hulls.of(value)
        return hull

    def _is_nan(self, value: Value) -> Ast:
        if not self._hull(value).nan:
            return self._false
        if type(value) is not Term:
            return self._not(self._false)
        if value not in self._nan:
            self._nan[value] = self._fresh(c.Z3_mk_bool_sort(self.context))
        return self._nan[value]

    def _is_large(self, value: Value) -> Ast:
        if not self._hull(value).infinite:
            return self._false
        return self._not(self._le(self._size(self.lower(value)), self._real(_LARGEST)))

    def _is_finite(self, value: Value) -> Ast:
        return self.all_of([self._not(self._is_nan(value)), self._not(self._is_large(value))])

    def term(self, term: Term) -> Ast:
        if term.sort is FLOAT:
            result = self.done[term] = self._float(term)
            self._bound(term, result)
            return result
        if FLOAT not in map(sort_of, term.args):
            return super().term(term)
        name, context = term.op.name, self.context
        if type(term.op) is Symbol or term.op.features & OPAQUE:
            return self._unconstrained(term)
        value, args = term.args[0], [self.lower(arg) for arg in term.args]
        numbers = [self._not(self._is_nan(arg)) for arg in term.args]
        if name in _COMPARISONS:
            return self.all_of([*numbers, _COMPARISONS[name](context, *args)])
        if name == "isnan":
            return self._is_nan(value)
        if name == "isinf":
            return self.all_of([*numbers, self._is_large(value)])
        if name == "signbit":
            is_zero, of_zero = c.Z3_mk_eq(context, args[0], self._zero), self._unconstrained(term)
            return self.all_of(
                [*numbers, c.Z3_mk_ite(context, is_zero, of_zero, self._le(args[0], self._zero))]
            )
        if name != "truncate":
            return self._unconstrained(term)
        whole = self._unconstrained(term)
        near, one = c.Z3_mk_int2real(context, whole), self._real(1)
        for exact, rounded in ((args[0], near), (self._minus(args[0]), self._minus(near))):
            below_next = self._not(self._le(self.apply(c.Z3_mk_add, rounded, one), exact))
            self._given(
                [self._is_finite(value), self._le(self._zero, exact)], self._le(rounded, exact), below_next
            )
        return whole

    def _unconstrained(self, term: Term) -> Ast:
        """Not a function of its operands: 0.0 and -0.0 are one real, and nan is any."""
        return self._fresh(self.sort(term.sort))

    def _bound(self, term: Term, result: Ast) -> None:
        hull = self._hull(term)
        facts = [self._le(self._outer(hull.lo, -1), result), self._le(result, self._outer(hull.hi, 1))]
        if hull.infinite:
            is_infinite = c.Z3_mk_eq(self.context, self._size(result), self._real(_INFINITY))
            facts.append(c.Z3_mk_eq(self.context, self._is_large(term), is_infinite))
        self._given([self._not(self._is_nan(term))], *facts)
        if not hull.nan and not hull.infinite:
            self._points[term] = result

    def _outer(self, end: float, side: int) -> Ast:
        if 0 < abs(end) < _UNDERFLOW:
            return self._real(side * _UNDERFLOW if end * side > 0 else 0)
        return self._real(end) if math.isfinite(end) else self.constant(end)

    def _float(self, term: Term) -> Ast:
        op, context = term.op, self.context
        if type(op) is Symbol:
            return self.unknown(term) if FLOAT not in map(sort_of, term.args) else self._unconstrained(term)
        if op.features & OPAQUE:
            return self._unconstrained(term)
        name, args = op.name, [self.lower(arg) for arg in term.args]
        if op is ITE:
            nan = c.Z3_mk_ite(context, args[0], *map(self._is_nan, term.args[1:]))
            self.axioms.append(c.Z3_mk_eq(context, self._is_nan(term), nan))
            return c.Z3_mk_ite(context, *args)
        if name in ("fneg", "fabs"):
            self.axioms.append(c.Z3_mk_eq(context, self._is_nan(term), self._is_nan(term.args[0])))
            return self._minus(args[0]) if name == "fneg" else self._size(args[0])
        if name == "tofloat":
            exact = c.Z3_mk_int2real(context, args[0])
            if max(map(abs, self._hull(term)[:2])) < 2**53:
                return exact
            return self._round(term, [self._not(self._false)], exact)
        premises = [self._is_finite(arg) for arg in term.args]
        for arg in term.args:
            self._given([self._is_nan(arg)], self._is_nan(term))
        if name in _EXACT:
            if name == "fadd":
                self._note_doubles(term)
            return self._round(term, premises, self.apply(_EXACT[name], *args))
        if name not in ("fdiv", "fsqrt"):
            return self._integral(term, premises, args[0])
        exact = self._fresh(self.sort(REAL))
        if name == "fdiv":
            premises.append(self._not(c.Z3_mk_eq(context, args[1], self._zero)))
            self._given(premises, c.Z3_mk_eq(context, self.apply(c.Z3_mk_mul, exact, args[1]), args[0]))
        else:
            premises.append(self._le(self._zero, args[0]))
            square = c.Z3_mk_eq(context, self.apply(c.Z3_mk_mul, exact, exact), args[0])
            self._given(premises, square, self._le(self._zero, exact))
        return self._round(term, premises, exact)

    def _note_doubles(self, term: Term) -> None:
        """Twice a float is a float, which is what puts a midpoint between its ends."""
        for arg in term.args:
            hull = self._hull(arg)
            if type(arg) is Term and not hull.nan and max(-hull.lo, hull.hi) < _LARGEST / 2:
                self._points[arg, 2] = self.apply(c.Z3_mk_mul, self._real(2), self.done[arg])

    def _round(self, term: Term, premises: list[Ast], exact: Ast) -> Ast:
        result = self._unconstrained(term)
        error = self.apply(c.Z3_mk_mul, self._real(_RELATIVE), self._size(result))
        if term.op.name in ("fmul", "fdiv"):
            error = self.apply(c.Z3_mk_add, error, self._real(_UNDERFLOW))
        is_near = self._le(self._size(self.apply(c.Z3_mk_sub, result, exact)), error)
        if self._hull(term).infinite:
            fits = self._le(self._size(exact), self._real(_LARGEST))
            self._given([*premises, fits], is_near, self._le(self._size(result), self._real(_LARGEST)))
            self._points["largest"], self._points["least"] = self._real(_LARGEST), self._real(-_LARGEST)
        else:
            self._given(premises, is_near)
        self._given(premises, self._not(self._is_nan(term)))
        self._rounded.append((self.all_of(premises), exact, result))
        return result

    def _integral(self, term: Term, premises: list[Ast], value: Ast) -> Ast:
        result = self._unconstrained(term)
        whole = c.Z3_mk_int2real(self.context, self._fresh(c.Z3_mk_int_sort(self.context)))
        gap = self.apply(c.Z3_mk_sub, *((result, value) if term.op.name == "fceil" else (value, result)))
        if term.op.name == "fround":
            near = [self._le(self._size(gap), self._real(0.5))]
        else:
            near = [self._le(self._zero, gap), self._not(self._le(self._real(1), gap))]
        self._given(premises, c.Z3_mk_eq(self.context, result, whole), self._not(self._is_nan(term)), *near)
        return result

    def _keep_order(self) -> None:
        points = list(self._points.values())[: 2 * _MAX_ORDERED]
        for (premise, exact, result), point in itertools.product(self._rounded[:_MAX_ORDERED], points):
            if point is not result:
                self._given([premise, self._le(exact, point)], self._le(result, point))
                self._given([premise, self._le(point, exact)], self._le(point, result))

    def read(self, model: ModelObj, atom: Term) -> Value:
        if atom.sort is not FLOAT:
            return super().read(model, atom)
        if c.Z3_get_bool_value(self.context, self.evaluated(model, self._is_nan(atom))) == 1:
            return math.nan
        digits = c.Z3_get_numeral_decimal_string(self.context, self.evaluated(model, self.lower(atom)), 40)
        return float(digits.rstrip("?"))
