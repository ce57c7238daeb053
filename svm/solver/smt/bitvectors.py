"""Integers as signed bit-vectors, each just wide enough that nothing overflows."""

from __future__ import annotations

from z3 import z3core as c
from z3.z3types import ContextObj, ModelObj

from svm.solver.path import Claim, PathConstraint
from svm.solver.smt.encoding import Ast, Encoding, UnsupportedError, decimal, from_decimal
from svm.terms import intervals
from svm.terms.integers import BOUNDS
from svm.terms.intervals import Interval
from svm.terms.logic import substitute
from svm.terms.rangeset import RangeSet
from svm.terms.term import FLOAT, INT, OPAQUE, Op, Symbol, Term, Value, postorder, sort_of, symbol

_MAX_WIDTH = 1100
_MAX_APPLICATIONS = 60
_COMPARE = {"eq": c.Z3_mk_eq, "lt": c.Z3_mk_bvslt, "le": c.Z3_mk_bvsle}
_BINARY = {
    "mul": c.Z3_mk_bvmul,
    "band": c.Z3_mk_bvand,
    "bor": c.Z3_mk_bvor,
    "bxor": c.Z3_mk_bvxor,
    "mod": c.Z3_mk_bvsmod,
    "quot": c.Z3_mk_bvsdiv,
    "rem": c.Z3_mk_bvsrem,
}


def _width(bounds: Interval) -> int:
    lo, hi = bounds
    if lo is None or hi is None or max(lo.bit_length(), hi.bit_length()) > _MAX_WIDTH:
        raise UnsupportedError("too wide for bit-vectors")
    return max((~end if end < 0 else end).bit_length() for end in (lo, hi)) + 1


class BitEncoding(Encoding):
    """An unknown with no bounds gets `spare` bits, which makes the encoding `partial`."""

    def __init__(self, context: ContextObj, path: PathConstraint, spare: int) -> None:
        super().__init__(context, path)
        self.spare = spare
        self.widest = 0
        self._ranges: dict[Term, Interval] = {}
        self._applications: dict[Op, list[Term]] = {}

    def range(self, value: Value) -> Interval:
        return self._ranges[value] if type(value) is Term else (value, value)

    def sized(self, value: Value, width: int) -> Ast:
        if type(value) is not Term:
            return c.Z3_mk_numeral(
                self.context, decimal(value % (1 << width)), c.Z3_mk_bv_sort(self.context, width)
            )
        return self.resize(self.lower(value), _width(self._ranges[value]), width)

    def resize(self, ast: Ast, width: int, wanted: int) -> Ast:
        if wanted > width:
            return c.Z3_mk_sign_ext(self.context, wanted - width, ast)
        return ast if wanted == width else c.Z3_mk_extract(self.context, wanted - 1, 0, ast)

    def common(self, *values: Value) -> int:
        for value in values:
            if type(value) is Term:
                self.lower(value)
        return max(_width(self.range(value)) for value in values)

    def compare(self, name: str, left: Value, right: Value) -> Ast:
        if sort_of(left) is not INT:
            return super().compare(name, left, right)
        width = self.common(left, right)
        return _COMPARE[name](self.context, self.sized(left, width), self.sized(right, width))

    def unknown(self, term: Term) -> Ast:
        """A new constant, equal to each earlier application of the function that has equal arguments."""
        if term.sort is INT:
            lo, hi = self.bounds(term)
            if lo is None or hi is None:
                self.partial = True
                lo, hi = min(hi or 0, 0) - (1 << self.spare) if lo is None else lo, hi
                hi = max(lo, 0) + (1 << self.spare) if hi is None else hi
            self._ranges[term] = lo, hi
            sort = c.Z3_mk_bv_sort(self.context, _width((lo, hi)))
        else:
            sort = self.sort(term.sort)
        result = self.done[term] = c.Z3_mk_fresh_const(self.context, "v", sort)
        if term.sort is INT:
            self.axioms.append(self.member(term, RangeSet.between(*self._ranges[term])))
        earlier = self._applications.setdefault(term.op, [])
        related = [other for other in earlier if max(term.depth, other.depth) > 1]
        if len(related) > _MAX_APPLICATIONS:
            raise UnsupportedError("too many applications of one function")
        for other in related:
            same = [self.compare("eq", *pair) for pair in zip(term.args, other.args, strict=True)]
            self.axioms.append(
                c.Z3_mk_implies(self.context, self.all_of(same), self.compare("eq", term, other))
            )
        earlier.append(term)
        return result

    def term(self, term: Term) -> Ast:
        op, args, context = term.op, term.args, self.context
        if type(op) is Symbol or op.features & OPAQUE:
            return super().term(term)
        if op.name in _COMPARE:
            return self.compare(op.name, *args)
        if op.name == "tofloat":
            return c.Z3_mk_fpa_to_fp_signed(
                context, c.Z3_mk_fpa_rne(context), self.done[args[0]], self.sort(FLOAT)
            )
        if term.sort is not INT:
            return super().term(term)
        bounds = self._ranges[term] = intervals.meet(self._derive(term), (term.lo, term.hi))
        width = _width(bounds)
        self.widest = max(self.widest, width)
        return self._integer(term, width)

    def _derive(self, term: Term) -> Interval:
        name, args = term.op.name, term.args
        if name == "sum":
            return intervals.linear(args, self.range)
        if name == "ite":
            return intervals.join(self.range(args[1]), self.range(args[2]))
        if name == "truncate":
            self.partial = True
            return -(1 << 63), (1 << 63) - 1
        if name == "shl" and (self.range(args[1])[1] or 0) > 512:
            self.partial = True
            self.axioms.append(self.compare("le", args[1], 64))
            return intervals.shift_left(self.range(args[0]), (0, 64))
        return BOUNDS[name](*map(self.range, args)) if name in BOUNDS else intervals.EVERYTHING

    def _integer(self, term: Term, width: int) -> Ast:
        name, args, context = term.op.name, term.args, self.context
        if name == "sum":  # Sums, products and bit operators are right modulo any power of two.
            total = self.sized(args[0], width)
            for factor, operand in zip(args[1::2], args[2::2], strict=True):
                part = c.Z3_mk_bvmul(context, self.sized(abs(factor), width), self.sized(operand, width))
                total = (c.Z3_mk_bvadd if factor > 0 else c.Z3_mk_bvsub)(context, total, part)
            return total
        if name in ("mul", "band", "bor", "bxor"):
            return _BINARY[name](context, self.sized(args[0], width), self.sized(args[1], width))
        if name == "ite":
            return c.Z3_mk_ite(
                context, self.done[args[0]], self.sized(args[1], width), self.sized(args[2], width)
            )
        if name == "wrap":
            low = self.sized(args[0], args[1])
            return low if args[2] else c.Z3_mk_zero_ext(context, 1, low)
        if name == "truncate":
            size = c.Z3_mk_fpa_abs(context, self.done[args[0]])
            self.axioms.append(c.Z3_mk_fpa_lt(context, size, self.constant(2.0**62)))
            return c.Z3_mk_fpa_to_sbv(context, c.Z3_mk_fpa_rtz(context), self.done[args[0]], width)
        if name not in BOUNDS:
            raise UnsupportedError(name)
        wide = max(self.common(*args) + 1, width)
        return self.resize(self._divide_or_shift(term, wide), wide, width)

    def _divide_or_shift(self, term: Term, width: int) -> Ast:
        name, context = term.op.name, self.context
        divisor = term.args[1]
        left, right, zero = self.sized(term.args[0], width), self.sized(divisor, width), self.sized(0, width)
        if name in ("shl", "shr"):
            count = c.Z3_mk_ite(context, c.Z3_mk_bvslt(context, right, zero), zero, right)
            return (c.Z3_mk_bvshl if name == "shl" else c.Z3_mk_bvashr)(context, left, count)
        if name in ("floordiv", "mod") and type(divisor) is int and divisor > 0 and divisor.bit_count() == 1:
            if name == "mod":
                return c.Z3_mk_bvand(context, left, self.sized(divisor - 1, width))
            return c.Z3_mk_bvashr(context, left, self.sized(divisor.bit_length() - 1, width))
        divides = name in ("floordiv", "quot")
        if all(intervals.non_negative(self.range(arg)) for arg in term.args):
            result = (c.Z3_mk_bvudiv if divides else c.Z3_mk_bvurem)(context, left, right)
        elif name == "floordiv":
            result = c.Z3_mk_bvsdiv(
                context, c.Z3_mk_bvsub(context, left, c.Z3_mk_bvsmod(context, left, right)), right
            )
        else:
            result = _BINARY[name](context, left, right)
        return c.Z3_mk_ite(context, c.Z3_mk_eq(context, right, zero), zero if divides else left, result)

    def read(self, model: ModelObj, term: Term) -> Value:
        if term.sort is not INT:
            return super().read(model, term)
        value = from_decimal(c.Z3_get_numeral_string(self.context, self.evaluated(model, self.lower(term))))
        width = _width(self._ranges[term])
        return value - (1 << width) if value >> width - 1 else value


def relaxed(path: PathConstraint, claims: list[Claim]) -> list[Claim] | None:
    """Weaker claims over bounded unknowns alone, if these have others: `x & 255` becomes any byte."""
    unbounded: set[Term] = set()
    cuts: dict[Term, Value] = {}
    for term in postorder(subject for subject, _ in claims):
        if type(term.op) is Symbol:
            if term.sort is INT and None in path.bounds(term):
                unbounded.add(term)
        elif any(type(arg) is Term and arg in unbounded for arg in term.args):
            if term.lo is None or term.hi is None:
                unbounded.add(term)
            else:
                cuts[term] = symbol(f"bounded#{len(cuts)}", INT, term.lo, term.hi)()
    if not cuts:
        return None
    kept = [(substitute(subject, cuts), fact) for subject, fact in claims if subject not in unbounded]
    kept += [(atom, RangeSet.between(atom.lo, atom.hi)) for atom in cuts.values()]
    return [claim for claim in kept if type(claim[0]) is Term]
