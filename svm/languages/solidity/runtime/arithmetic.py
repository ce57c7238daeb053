"""Integer operators at a type's width. A value is held as the number it means, sign included."""

from __future__ import annotations

import functools

from svm.languages.solidity.runtime.reverts import BAD_ENUM, BAD_INDEX, OVERFLOW, ZERO_DIVISOR, panic_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.svm import SVM
from svm.terms import bits, intervals
from svm.terms import integers as z
from svm.terms.logic import and_, ite, or_
from svm.terms.term import INT, Term, Value
from svm.terms.theories import opaque

_FEW_EXPONENTS = 16
_power = opaque("pow", lambda base, exponent: pow(base, max(exponent, 0), 1 << 256), INT, 0, t.UINT.high)


def between(value: Value, low: int, high: int) -> Value:
    return and_(z.ge(value, low), z.le(value, high))


def wrap(svm: SVM, value: Value, type_: t.Word) -> Value:
    if intervals.within(svm.bounds(value), *bits.width_range(type_.bits, type_.signed)):
        return value
    return bits.wrap(value, type_.bits, type_.signed)


def _fit(svm: SVM, value: Value, type_: t.Word, checked: bool, may_be_negative: bool = False) -> Value:
    if not checked:
        return wrap(svm, value, type_)
    if type_.signed:
        fits = between(value, type_.low, type_.high)
    else:
        fits = z.ge(value, 0) if may_be_negative else z.le(value, type_.high)
    panic_unless(svm, fits, OVERFLOW)
    return value


def add(type_: t.Word, checked: bool, svm: SVM, left: Value, right: Value) -> Value:
    return _fit(svm, z.add(left, right), type_, checked)


def subtract(type_: t.Word, checked: bool, svm: SVM, left: Value, right: Value) -> Value:
    return _fit(svm, z.sub(left, right), type_, checked, may_be_negative=True)


def multiply(type_: t.Word, checked: bool, svm: SVM, left: Value, right: Value) -> Value:
    return _fit(svm, z.mul(svm.known(left), svm.known(right)), type_, checked)


def divide(type_: t.Word, checked: bool, svm: SVM, left: Value, right: Value) -> Value:
    panic_unless(svm, z.ne(right, 0), ZERO_DIVISOR)
    if not type_.signed:
        return z.floordiv(left, svm.known(right))
    if not checked:
        return wrap(svm, z.quot(left, svm.known(right)), type_)
    panic_unless(svm, or_(z.ne(left, type_.low), z.ne(right, -1)), OVERFLOW)
    return z.quot(left, svm.known(right))


def remainder(type_: t.Word, checked: bool, svm: SVM, left: Value, right: Value) -> Value:
    panic_unless(svm, z.ne(right, 0), ZERO_DIVISOR)
    return (z.rem if type_.signed else z.mod)(left, svm.known(right))


def shift_left(type_: t.Word, checked: bool, svm: SVM, value: Value, count: Value) -> Value:
    count = svm.known(count)
    # The remainder changes nothing where it counts, and shows the solver how small the count is.
    shifted = wrap(svm, bits.shl(value, z.mod(count, 256)), type_)
    return ite(svm.known(z.lt(count, 256)), shifted, 0)


def shift_right(type_: t.Word, checked: bool, svm: SVM, value: Value, count: Value) -> Value:
    count = svm.known(count)
    fill = ite(z.lt(value, 0), -1, 0) if type_.signed else 0
    return ite(svm.known(z.lt(count, 256)), bits.shr(value, z.mod(count, 256)), fill)


def invert(type_: t.Word, value: Value) -> Value:
    return z.sub(-1 if type_.signed else type_.high, value)


def power(type_: t.Word, checked: bool, svm: SVM, base: Value, exponent: Value) -> Value:
    base, exponent = svm.known(base), svm.known(exponent)
    if checked:
        panic_unless(svm, _power_fits(type_, base, exponent), OVERFLOW)
    most = svm.bounds(exponent)[1]
    if type(base) is not Term and type(exponent) is Term and most is not None and most <= 256:
        result = 0
        for count in range(most + 1):
            result = ite(z.eq(exponent, count), wrap(svm, pow(base, count, 1 << 256), type_), result)
        return result
    if type(base) is Term and most is not None and most <= _FEW_EXPONENTS:
        result = functools.reduce(z.mul, [base] * svm.pin(exponent), 1)
        return result if checked else wrap(svm, result, type_)
    if type(base) is int and base > 1 and base.bit_count() == 1:
        return shift_left(type_, False, svm, 1, z.mul(exponent, base.bit_length() - 1))
    return wrap(svm, _power(base, exponent), type_)


def _power_fits(type_: t.Word, base: Value, exponent: Value) -> Value:
    """A linear condition: each exponent allows an interval of bases."""
    if type(exponent) is not Term:
        return exponent < 2 or between(base, *_bases(type_, exponent))
    if type(base) is not Term:
        too_many = (count for count in range(2, 257) if not type_.low <= base**count <= type_.high)
        return abs(base) < 2 or z.lt(exponent, next(too_many))
    # An odd power may reach further below zero than the even one before it, so each is listed.
    cases = (and_(z.eq(exponent, k), between(base, *_bases(type_, k))) for k in range(2, type_.bits))
    return or_(z.lt(exponent, 2), between(base, -1, 1), *cases)


@functools.lru_cache(maxsize=1024)
def _bases(type_: t.Word, exponent: int) -> tuple[int, int]:
    high = _root(type_.high, exponent)
    return (-_root(-type_.low, exponent) if exponent % 2 and type_.signed else -high), high


def _root(value: int, degree: int) -> int:
    if degree > value.bit_length():
        return 1
    root = 0
    for bit in reversed(range(value.bit_length() // degree + 1)):
        if (root | 1 << bit) ** degree <= value:
            root |= 1 << bit
    return root


def to_enum(type_: t.Enum, svm: SVM, value: Value) -> Value:
    panic_unless(svm, between(value, 0, type_.high), BAD_ENUM)
    return value


def resize_bytes(value: Value, from_bits: int, to_bits: int) -> Value:
    """`bytesN` keeps its first bytes, and grows on the right."""
    return (
        bits.shl(value, to_bits - from_bits) if to_bits >= from_bits else bits.shr(value, from_bits - to_bits)
    )


def byte_of(word: Value, size: int, index: Value) -> Value:
    """Byte `index` of a big-endian word of `size` bytes; 0 past its end."""
    if type(index) is not Term:
        return z.mod(bits.shr(word, 8 * (size - 1 - index)), 256) if 0 <= index < size else 0
    result = 0
    for position in reversed(range(size)):
        result = ite(z.eq(index, position), byte_of(word, size, position), result)
    return result


def index_bytes(type_: t.Word, svm: SVM, word: Value, index: Value) -> Value:
    panic_unless(svm, z.lt(index, type_.bits // 8), BAD_INDEX)
    return byte_of(word, type_.bits // 8, svm.known(index))
