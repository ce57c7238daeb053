"""The digits of a symbolic integer. Their number is a term, so nothing forks until one is looked at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from svm.languages.python.sequences.segments import Run, Show, Source, Valuation, Window, same
from svm.languages.python.sequences.seq import Seq
from svm.terms.integers import MOD_BY, add, floordiv, ge, lt, mod, sub
from svm.terms.logic import ite, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, Term, Value
from svm.terms.theories import opaque

if TYPE_CHECKING:
    from svm.machine.svm import SVM

BASES = {"d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_SYMBOLS = b"0123456789abcdef"
_EXACT_BITS = 130  # Past this, the solver knows only that there are more digits.


def _count(number: int, base: int) -> int:
    count = max(1, (number.bit_length() - 1) * 1000 // {2: 1000, 8: 3000, 10: 3322, 16: 4000}[base])
    while base**count <= number:
        count += 1
    return count


def _digit_at(number: int, base: int, index: int) -> int:
    return int(abs(number) // base ** max(_count(abs(number), base) - 1 - max(index, 0), 0) % base)


_more_digits = opaque("extra_digits", lambda n, base, known: max(_count(abs(n), base) - known, 0), INT, 0)
_digit = opaque("digit", _digit_at, INT, 0, 15)


def _digit_in(number: Value, place: int, base: int = 10) -> Value:
    return mod(floordiv(number, base**place), base)


class Digits(Source):
    """A number that is not negative, in one of the `BASES`."""

    sort = INT

    def __init__(self, svm: SVM, number: Term, style: str = "d") -> None:
        self.number, self.style, self.base = number, style, BASES[style]
        self.symbols = _SYMBOLS[: self.base].upper() if style == "X" else _SYMBOLS[: self.base]
        self.alphabet = RangeSet.of(self.symbols)
        lo, hi = svm.bounds(number)
        most = _count(1 << _EXACT_BITS if hi is None else min(hi, 1 << _EXACT_BITS), self.base)
        self.size = most
        if hi is None or hi >= self.base**most:
            self.size = ite(
                lt(number, self.base**most), most, add(_more_digits(number, self.base, most + 1), most + 1)
            )
        for count in range(most - 1, _count(max(lo or 0, 0), self.base) - 1, -1):
            self.size = ite(lt(number, self.base**count), count, self.size)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Digits) and other.number is self.number and other.style == self.style

    def __hash__(self) -> int:
        return hash(self.number)

    def symbol(self, digit: Value) -> Value:
        code = add(digit, 48)
        return ite(lt(digit, 10), code, add(digit, self.symbols[10] - 10)) if self.base > 10 else code

    def term(self, index: Value) -> Value:
        return self.symbol(_digit(self.number, self.base, index))

    def narrowed(self, svm: SVM) -> Run:
        count = _count(max(svm.bounds(self.number)[0] or 0, 0), self.base)
        while not svm.decide(lt(self.number, self.base**count)):
            count += 1
        places = range(count - 1, -1, -1)
        return Run([self.symbol(_digit_in(self.number, place, self.base)) for place in places], 0, count)

    def read(self, svm: SVM, index: Value) -> Value:
        return self.narrowed(svm).read(svm, index)

    def peek(self, model: Valuation, index: int) -> Value:
        return self.symbols[_digit_at(model.evaluate(self.number), self.base, index)]

    def describe(self, show: Show) -> str:
        number = show(self.number)
        return f"str({number})" if self.style == "d" else f"format({number}, {self.style!r})"


def digits(svm: SVM, number: Value, style: str = "d") -> Seq:
    number = svm.known(number)
    if type(number) is not Term:
        return Seq.of(format(number, style).encode())
    source = Digits(svm, number, style)
    return Seq.view(source, source.size)


def zero_filled(svm: SVM, number: Term, style: str, width: int) -> Seq | None:
    """So many digits, with no fork on how many are zeros, if the number surely needs no more."""
    (lo, hi), base = svm.bounds(number), BASES[style]
    if lo is None or hi is None or lo < 0 or hi >= base**width:
        return None
    source = Digits(svm, number, style)
    return Seq.of(source.symbol(_digit_in(number, place, base)) for place in range(width - 1, -1, -1))


def last_digits(number: Value, count: int) -> Seq:
    """The last decimal digits of a number that is not negative, with zeros where it has none."""
    return Seq.of(add(_digit_in(number, place), 48) for place in range(count - 1, -1, -1))


def number_behind(svm: SVM, codes: list[Value]) -> Value:
    """The value of decimal digits that were all taken from the end of one number, else `None`."""
    last = sub(codes[-1], 48) if len(codes) > 1 else None
    if type(last) is not Term or last.op is not MOD_BY:
        return None
    number, limit = last.args[0], 10 ** len(codes)
    if not all(map(same, codes, last_digits(number, len(codes)).at_hand() or ())):
        return None
    return mod(number, limit) if svm.can(or_(lt(number, 0), ge(number, limit))) else number


def spelled_number(seq: Seq, base: int = 10) -> Term | None:
    """The number, if the sequence is just its digits."""
    only = seq.segments[0] if len(seq.segments) == 1 else None
    if isinstance(only, Window) and isinstance(only.source, Digits) and only.is_whole:
        return only.source.number if only.source.base == base else None
    return None
