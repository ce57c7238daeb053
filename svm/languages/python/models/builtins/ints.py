"""The methods of int and bool, and the built-ins that work on any number."""

from __future__ import annotations

import functools
from typing import Any

from svm.languages.python.models.builtins.operands import leave_if_overridden, leave_unless_subclass
from svm.languages.python.runtime.protocols import binary, call_special, convert, index, truth
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, methods, model, primitive
from svm.languages.python.strings import parsing, text
from svm.languages.python.values import ints
from svm.languages.python.values.base import MISSING, DerivedInt, as_int, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms import bits, integers
from svm.terms.logic import and_, iff, ite, not_, or_
from svm.terms.term import BOOL, INT, Term, Value, sort_of
from svm.terms.theories import opaque

_MAX_COUNTED_BITS = 256
# Of a number with more bits than that, the solver knows only the least that each answer can be.
_great_length = opaque(
    "bit_length", lambda number: max(number.bit_length(), _MAX_COUNTED_BITS + 1), INT, _MAX_COUNTED_BITS + 1
)
_great_count = opaque("bit_count", lambda number: max(number.bit_count(), 1), INT, 1)
_LOGIC = {"and": and_, "or": or_, "xor": lambda left, right: not_(iff(left, right))}


def _operate(name: str, reflected: bool, svm: SVM, left: Value, right: Value) -> Value:
    left, right = as_int(left), as_int(right)
    if right is None:
        return NotImplemented
    if name in ints.COMPARISONS:
        return ints.COMPARISONS[name](left, right)
    return ints.OPERATORS[name](svm, *((right, left) if reflected else (left, right)))


def _operate_on_bool(name: str, reflected: bool, svm: SVM, left: Value, right: Value) -> Value:
    """Only the methods of bool keep two bools a bool; those of int give an int."""
    if sort_of(left) is BOOL and sort_of(right) is BOOL:
        return _LOGIC[name](left, right)
    return _operate(name, reflected, svm, left, right)


for _name in _LOGIC:
    model(methods(bool, f"__{_name}__"))(functools.partial(_operate_on_bool, _name, False))
    model(methods(bool, f"__r{_name}__"))(functools.partial(_operate_on_bool, _name, True))

for _name in (*ints.OPERATORS, *ints.COMPARISONS):
    model(methods(int, f"__{_name}__"))(functools.partial(_operate, _name, False))
    model(methods(int, f"__r{_name}__"))(functools.partial(_operate, _name, True))

_UNARY: dict[tuple[str, ...], Any] = {
    ("__neg__",): integers.neg,
    ("__abs__",): integers.absolute,
    ("__invert__",): bits.invert,
    ("__bool__",): lambda value: integers.ne(value, 0),
    ("__pos__", "__int__", "__index__", "__trunc__", "__floor__", "__ceil__"): lambda value: value,
    ("real", "numerator", "conjugate"): lambda value: value,
    ("imag",): lambda value: 0,
    ("denominator",): lambda value: 1,
    ("is_integer",): lambda value: True,
    ("as_integer_ratio",): lambda value: (value, 1),
}


def _unary(compute: Any, svm: SVM, value: Value) -> Value:
    return compute(as_int(value))


for _names, _compute in _UNARY.items():
    model(methods((int, bool), *_names))(functools.partial(_unary, _compute))


def _width(svm: SVM, magnitude: Value) -> int | None:
    """A number of bits that surely holds the value, forking where the path sets no bound.

    `None` stands for more than `_MAX_COUNTED_BITS`.
    """
    width = 8
    while not svm.decide(integers.lt(magnitude, 1 << width)):
        width *= 2
        if width > _MAX_COUNTED_BITS:
            return None
    return width


@model(int.bit_length, pure=True)
def _bit_length(svm: SVM, value: Value) -> Value:
    magnitude = integers.absolute(as_int(value))
    if (width := _width(svm, magnitude)) is None:
        return _great_length(magnitude)
    places = range(width)
    return integers.weighted_sum((1, integers.from_bool(integers.ge(magnitude, 1 << at))) for at in places)


@model(int.bit_count, pure=True)
def _bit_count(svm: SVM, value: Value) -> Value:
    magnitude = integers.absolute(as_int(value))
    if (width := _width(svm, magnitude)) is None:
        return _great_count(magnitude)
    return integers.weighted_sum((1, bits.band(bits.shr(magnitude, at), 1)) for at in range(width))


@model(int.__round__)
def _round_int(svm: SVM, value: Value, digits: Value = MISSING) -> Value:
    value = as_int(value)
    if digits is None:
        host_call(svm, int.__round__, 0, None)  # Only some versions of Python take it.
    if digits is None or digits is MISSING or svm.decide(integers.ge(digits := index(svm, digits), 0)):
        return value
    unit = ints.OPERATORS["pow"](svm, 10, -svm.pin(digits))
    whole, twice = integers.floordiv(value, unit), integers.mul(integers.mod(value, unit), 2)
    rises = or_(
        integers.gt(twice, unit), and_(integers.eq(twice, unit), integers.eq(integers.mod(whole, 2), 1))
    )
    return integers.mul(ite(rises, integers.add(whole, 1), whole), unit)


def _converts_itself(svm: SVM, value: Value) -> bool:
    cls = type_of(value)
    names = () if cls is str else ("__int__", "__index__", "__trunc__")
    return any(lookup(svm, cls, name) is not MISSING for name in names)


@model(int, pure=True)
def _int(svm: SVM, value: Value = 0, /, base: Value = MISSING) -> ValueOrCall:
    if base is not MISSING and type_of(value) is memoryview:
        throw(svm, TypeError, "int() can't convert non-string with explicit base")
    if text.kind_of(value) is not None and (base is not MISSING or not _converts_itself(svm, value)):
        return parsing.to_int(svm, value, 10 if base is MISSING else index(svm, base))
    if base is not MISSING:
        throw(svm, TypeError, "int() can't convert non-string with explicit base")
    for name in ("__int__", "__index__"):
        if lookup(svm, type_of(value), name) is not MISSING:
            return convert(svm, value, name, int)
    if lookup(svm, type_of(value), "__trunc__") is not MISSING:
        svm.hand_over("int() through __trunc__, which Python 3.14 dropped, is not modelled")
    kinds = "a string, a bytes-like object or a real number"
    throw(svm, TypeError, f"int() argument must be {kinds}, not {type_name(value)!r}")


@interpreted_model(int.__new__)
def _new(cls: type, /, *args: Any, **keywords: Any) -> Any:
    return _derived(cls, int(*args, **keywords))


@primitive
def _derived(svm: SVM, cls: type, number: Value) -> Value:
    leave_unless_subclass(svm, cls, int)
    if type(number) is not Term or cls is bool:
        return host_call(svm, int.__new__, cls, 0 if cls is bool else number)
    return number if cls is int else DerivedInt(cls, number)


@model(bool)
def _bool(svm: SVM, value: Value = False, /) -> ValueOrCall:
    return truth(svm, value)


@model(abs, pure=True)
def _abs(svm: SVM, value: Value, /) -> ValueOrCall:
    return call_special(svm, value, "__abs__", lacking="bad operand type for abs(): '{}'")


@model(round)
def _round(svm: SVM, number: Value, ndigits: Value = None) -> ValueOrCall:
    given = () if ndigits is None else (ndigits,)
    return call_special(svm, number, "__round__", *given, lacking="type {} doesn't define __round__ method")


@model(divmod)
def _divmod(svm: SVM, left: Value, right: Value, /) -> ValueOrCall:
    return binary(svm, "divmod", left, right)


@model(pow)
def _pow(svm: SVM, base: Value, exp: Value, mod: Value = None) -> ValueOrCall:
    if mod is None:
        return binary(svm, "pow", base, exp)
    numbers = [as_int(part) for part in (base, exp, mod)]
    if any(number is None for number in numbers):
        svm.hand_over("pow with a modulus is modelled only for ints")
    leave_if_overridden(svm, base, int, "__pow__")
    leave_if_overridden(svm, exp, int, "__rpow__")
    base, exp, mod = numbers
    if svm.decide(integers.eq(mod, 0), "check"):
        throw(svm, ValueError, "pow() 3rd argument cannot be 0")
    exp = svm.pin(exp)
    if exp < 0 or Term not in (type(base), type(mod)):
        return host_call(svm, pow, svm.pin(base), exp, svm.pin(mod))
    result = integers.mod(1, mod)
    for digit in f"{exp:b}":
        result = integers.mod(integers.mul(integers.mul(result, result), base if digit == "1" else 1), mod)
    return result
