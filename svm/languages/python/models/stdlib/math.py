"""`math`. Domain errors are exact; of a transcendental result the solver knows only its range."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.builtins.operands import leave_if_overridden
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.comparing import is_finite
from svm.languages.python.numbers.decimals import Fixed
from svm.languages.python.numbers.operations import compare, is_inf, is_nan, number, real, total
from svm.languages.python.numbers.ratios import Ratio
from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.protocols import call_special, index, to_index
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, model, primitive
from svm.languages.python.values.base import MISSING, as_int, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms import floats, integers
from svm.terms.logic import and_, implies, not_, or_
from svm.terms.term import FLOAT, INT, Term, Value
from svm.terms.theories import opaque, rising

_INF = math.inf
_TINY = math.nextafter(0, 1)
_HUGE = math.nextafter(_INF, 0)
_BELOW_ONE = math.nextafter(1, 0)


def _real(svm: SVM, value: Value) -> Value:
    if type(value) is Ratio or type(value) is Fixed:
        return call_special(svm, value, "__float__")  # Their models give the float at once.
    leave_if_overridden(svm, value, int, "__float__")
    return real(svm, value)


def _on_reals(host: Callable[..., Any]) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Models a function of floats; other arguments go to the host."""

    def register(run: Callable[..., Value]) -> Callable[..., Value]:
        def converted(svm: SVM, *args: Value) -> ValueOrCall:
            if len(args) != run.__code__.co_argcount - 1:
                return call_on_host(svm, host, args, {})
            reals = []
            for arg in args:
                if (value := _real(svm, arg)) is not None:
                    reals.append(value)
                elif any(hasattr(type_of(arg), name) for name in ("__float__", "__index__")):
                    return call_on_host(svm, host, args, {})
                else:
                    throw(svm, TypeError, f"must be real number, not {type_name(arg)}")
            return run(svm, *reals)

        model(host, pure=True)(converted)
        return run

    return register


def _domain(svm: SVM, is_outside: Value) -> None:
    if svm.decide(is_outside, "check"):
        throw(svm, ValueError, "math domain error")


_on_reals(math.isnan)(is_nan)
_on_reals(math.isinf)(is_inf)
_on_reals(math.isfinite)(lambda svm, x: not_(or_(is_nan(svm, x), is_inf(svm, x))))
_on_reals(math.fabs)(lambda svm, x: floats.absolute(x))
_on_reals(math.degrees)(lambda svm, x: floats.mul(x, 180 / math.pi))
_on_reals(math.radians)(lambda svm, x: floats.mul(x, math.pi / 180))
_on_reals(math.pow)(lambda svm, x, y: operations.power(svm, x, y, math.pow))


@_on_reals(math.copysign)
def _copy_sign(svm: SVM, size: Value, sign: Value) -> Value:
    if svm.decide(is_nan(svm, sign), "check"):
        svm.mark("the sign of a nan was observed")
    return operations.copy_sign(size, sign)


@_on_reals(math.sqrt)
def _square_root(svm: SVM, value: Value) -> Value:
    _domain(svm, compare(svm, "<", value, 0.0))
    return floats.sqrt(value)


@_on_reals(math.fmod)
def _remainder(svm: SVM, left: Value, right: Value) -> Value:
    undefined = or_(is_inf(svm, left), compare(svm, "==", right, 0.0))
    _domain(svm, and_(undefined, not_(is_nan(svm, left)), not_(is_nan(svm, right))))
    return operations.remainder(svm, left, right)


def _between(value: Value, lo: float, hi: float) -> Value:
    return and_(floats.le(lo, value), floats.le(value, hi))


def _transcendental(
    name: str, domain: tuple[float, float], *pieces: tuple[float, float, float, float]
) -> Any:
    """Models a function by its domain and by pieces, which bound its result.

    Each piece says: an argument between its first two numbers has a result between its last two.
    """
    host = getattr(math, name)
    rises = name.startswith(("log", "exp")) or name in ("asin", "atan", "tanh", "erf")
    label, evaluate = f"math.{name}", total(host)
    apply = rising(label, evaluate, operations.LIBRARY_SLACK) if rises else opaque(label, evaluate, FLOAT)

    def run(svm: SVM, value: Value) -> Value:
        _domain(svm, or_(compare(svm, "<", value, domain[0]), compare(svm, ">", value, domain[1])))
        result = apply(value)
        facts = [
            implies(
                and_(compare(svm, ">=", value, lo), compare(svm, "<=", value, hi)), _between(result, *ends)
            )
            for lo, hi, *ends in pieces
        ]
        svm.assume(and_(*facts), "check")
        overflows = name in ("exp", "sinh", "cosh", "expm1") and and_(is_finite(value), floats.is_inf(result))
        if svm.decide(overflows, "check"):
            throw(svm, OverflowError, "math range error")
        return result

    return _on_reals(host)(run)


_FINITE, _ALL = (-_HUGE, _HUGE), (-_INF, _INF)
for _name in ("sin", "cos"):
    _transcendental(_name, _FINITE, (*_FINITE, -1.0, 1.0))
_transcendental("tan", _FINITE, (*_FINITE, *_FINITE))
_transcendental("asin", (-1.0, 1.0), (-1.0, 1.0, -math.pi / 2, math.pi / 2))
_transcendental("acos", (-1.0, 1.0), (-1.0, 1.0, 0.0, math.pi))
_transcendental("atan", _ALL, (*_ALL, -math.pi / 2, math.pi / 2))
_transcendental("tanh", _ALL, (*_ALL, -1.0, 1.0))
_transcendental("erf", _ALL, (*_ALL, -1.0, 1.0))
_transcendental("atanh", (-_BELOW_ONE, _BELOW_ONE), (-_BELOW_ONE, _BELOW_ONE, -20.0, 20.0))
_transcendental("exp", _ALL, (-_INF, 0.0, 0.0, 1.0), (-700.0, 0.0, _TINY, 1.0), (0.0, 709.0, 1.0, _HUGE))
_transcendental("expm1", _ALL, (-_INF, 0.0, -1.0, 0.0), (0.0, 709.0, 0.0, _HUGE))
_transcendental("sinh", _ALL, (-709.0, 709.0, *_FINITE))
_transcendental("cosh", _ALL, (-709.0, 709.0, 1.0, _HUGE))
_transcendental("log1p", (-_BELOW_ONE, _INF), (-_BELOW_ONE, 0.0, -40.0, 0.0), (0.0, _HUGE, 0.0, 710.0))
_LOGARITHM = (
    (_TINY, _BELOW_ONE, -1075.0, -_TINY),
    (1.0, 1.0, 0.0, 0.0),
    (math.nextafter(1, 2), _HUGE, _TINY, 1024.0),
)
_LOGARITHMS = {name: _transcendental(name, (_TINY, _INF), *_LOGARITHM) for name in ("log", "log2", "log10")}


def _logarithm(svm: SVM, name: str, value: Value) -> Value:
    """A logarithm, which unlike other functions takes an integer of any size."""
    if type(value) is Ratio or type(value) is Fixed:
        value = _real(svm, value)
    whole = as_int(value)
    if number(value) is None or (whole is not None and svm.decide(integers.ge(whole, 2**1023), "check")):
        return call_on_host(svm, getattr(math, name), (value,), {})
    if whole is not None:
        _domain(svm, integers.le(whole, 0))
    return _LOGARITHMS[name](svm, real(svm, value))


model(math.log2, pure=True)(lambda svm, value, /: _logarithm(svm, "log2", value))
model(math.log10, pure=True)(lambda svm, value, /: _logarithm(svm, "log10", value))


@model(math.log, pure=True)
def _log(svm: SVM, value: Value, base: Value = MISSING, /) -> Value:
    natural = _logarithm(svm, "log", value)
    return natural if base is MISSING else operations.divide(svm, natural, _logarithm(svm, "log", base))


_hypotenuse = opaque("math.hypot", total(math.hypot), FLOAT)
_angle = opaque("math.atan2", total(math.atan2), FLOAT)


@_on_reals(math.hypot)
def _hypot(svm: SVM, x: Value, y: Value) -> Value:
    result = _hypotenuse(x, y)
    longest = and_(*[floats.le(floats.absolute(side), result) for side in (x, y)])
    modest = and_(*[_between(side, -1e300, 1e300) for side in (x, y)])
    svm.assume(implies(modest, and_(longest, is_finite(result))), "check")
    return result


@_on_reals(math.atan2)
def _atan2(svm: SVM, y: Value, x: Value) -> Value:
    result = _angle(y, x)
    svm.assume(or_(floats.is_nan(x), floats.is_nan(y), _between(result, -math.pi, math.pi)), "check")
    return result


def _rounding(name: str) -> Callable[..., Value]:
    def run(svm: SVM, value: Value, /) -> ValueOrCall:
        if type_of(value) in (int, bool):
            return as_int(value)
        if lookup(svm, type_of(value), f"__{name}__") is MISSING:
            return call_on_host(svm, getattr(math, name), (value,), {})
        return call_special(svm, value, f"__{name}__")

    return run


for _name in ("floor", "ceil", "trunc"):
    model(getattr(math, _name), pure=True)(_rounding(_name))

_integer_root = opaque("math.isqrt", lambda value: math.isqrt(max(value, 0)), INT, 0)
_divisor = opaque("math.gcd", math.gcd, INT, 0)


@model(math.isqrt, pure=True)
def _isqrt(svm: SVM, value: Value, /) -> Value:
    value = index(svm, value)
    if svm.decide(integers.lt(value, 0), "check"):
        throw(svm, ValueError, "isqrt() argument must be nonnegative")
    root = _integer_root(value)
    square = integers.mul(root, root)
    svm.assume(
        and_(integers.le(square, value), integers.le(value, integers.add(square, integers.mul(root, 2)))),
        "check",
    )
    return root


@model(math.gcd, pure=True)
def _gcd(svm: SVM, *values: Value) -> Value:
    result: Value = 0
    for value in values:
        pair = result, index(svm, value)
        result = integers.absolute(pair[1]) if result == 0 else _divisor(*pair)
        if type(result) is Term and pair[0] != 0:
            for part in pair:
                divides = and_(integers.gt(result, 0), integers.eq(integers.mod(part, result), 0))
                divides = and_(divides, integers.le(result, integers.absolute(part)))
                svm.assume(or_(integers.eq(part, 0), divides), "check")
            for part, other in (pair, pair[::-1]):
                svm.assume(or_(integers.ne(part, 0), integers.eq(result, integers.absolute(other))), "check")
    return result


@interpreted_model(math.lcm)
def _lcm(*values: Any) -> Any:
    result = 1
    for value in values:
        divisor = math.gcd(result, value)
        result = abs(result * to_index(value)) // divisor if divisor else 0
    return result


def _counting(host: Callable[..., int]) -> Callable[..., Value]:
    def run(svm: SVM, *args: Value) -> ValueOrCall:
        if host is math.perm and len(args) == 2 and args[1] is None:
            args = args[:1]
        numbers = [as_int(arg) for arg in args]
        # Every argument's type is checked before any sign is.
        if all(value is not None for value in numbers):
            for position, value in enumerate(numbers):
                if svm.decide(integers.lt(value, 0), "check"):
                    sample = [-1 if at == position else 1 for at in range(len(args))]
                    return call_on_host(svm, host, sample, {})
        return call_on_host(svm, host, args, {})

    return run


for _host in (math.factorial, math.comb, math.perm):
    model(_host)(_counting(_host))


@interpreted_model(math.prod)
def _product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@interpreted_model(math.isclose)
def _is_close(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> Any:
    a, b = math.ldexp(a, 0), math.ldexp(b, 0)
    rel_tol, abs_tol = math.ldexp(rel_tol, 0), math.ldexp(abs_tol, 0)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b:
        return True
    if math.isinf(a) or math.isinf(b):
        return False
    gap = abs(b - a)
    return (gap <= abs(rel_tol * b)) | (gap <= abs(rel_tol * a)) | (gap <= abs_tol)


@model(math.ldexp, pure=True)
def _scaled(svm: SVM, value: Value, exponent: Value, /) -> ValueOrCall:
    if type(exponent) is int and exponent == 0 and number(value) is not None:
        return _real(svm, value)
    return call_on_host(svm, math.ldexp, (value, exponent), {})


_sum_on_host = primitive(lambda svm, items: call_on_host(svm, math.fsum, (items,), {}))
interpreted_model(math.fsum)(lambda items, /: _sum_on_host(list(iter(items))))
