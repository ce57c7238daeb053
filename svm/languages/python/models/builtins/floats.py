"""`float`, and the operations of `int` that give one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from svm.languages.python.numbers import float_text, operations
from svm.languages.python.numbers.operations import number, to_float, to_integer
from svm.languages.python.runtime.foreign import sample
from svm.languages.python.runtime.protocols import convert, index
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, as_int, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.logic import and_, not_
from svm.terms.term import Value

Operation = Callable[[SVM, Value, Value], Value]
_FEW_DIGITS = "round was tried with a few numbers of digits only"


def _divmod(svm: SVM, left: Value, right: Value) -> Value:
    message = "float divmod()"
    return operations.floor_divide(svm, left, right, message), operations.modulo(svm, left, right, message)


def _model_operator(name: str, operation: Operation) -> None:
    def apply(svm: SVM, left: Value, right: Value, /) -> Value:
        left, right = number(left), number(right)
        if left is None or right is None:
            return NotImplemented
        left, right = to_float(svm, left), to_float(svm, right)
        if type(left) is float and type(right) is float:
            return host_call(svm, host, left, right)
        return operation(svm, left, right)

    host = getattr(float, f"__{name}__")
    model(methods(float, f"__{name}__"))(apply)
    model(methods(float, f"__r{name}__"))(lambda svm, right, left, /: apply(svm, left, right))


_OPERATORS: dict[str, Operation] = {
    "add": operations.add,
    "sub": partial(operations.add, operation=floats.sub),
    "mul": lambda svm, left, right: floats.mul(left, right),
    "truediv": operations.divide,
    "floordiv": operations.floor_divide,
    "mod": operations.modulo,
    "divmod": _divmod,
    "pow": operations.power,
}
for _name, _operation in _OPERATORS.items():
    _model_operator(_name, _operation)


def _comparison(sign: str) -> Operation:
    def compare(svm: SVM, left: Value, right: Value, /) -> Value:
        if number(right) is None:
            return NotImplemented
        condition = operations.compare(svm, sign.replace("!", "="), number(left), number(right))
        return not_(condition) if sign == "!=" else condition

    return compare


for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    model(methods(float, f"__{_name}__"), pure=True)(_comparison(_sign))


@model(methods(int, "__truediv__"))
def _divide_ints(svm: SVM, left: Value, right: Value, /) -> Value:
    left, right = as_int(left), as_int(right)
    return NotImplemented if left is None or right is None else operations.divide_ints(svm, left, right)


model(methods(int, "__rtruediv__"))(lambda svm, right, left, /: _divide_ints(svm, left, right))
model(methods(int, "__float__"))(lambda svm, self: to_float(svm, as_int(self)))
model(methods(float, "__neg__"))(lambda svm, self: floats.neg(number(self)))
model(methods(float, "__abs__"))(lambda svm, self: floats.absolute(number(self)))
model(methods(float, "__pos__", "__float__", "conjugate", "real"))(lambda svm, self: number(self))
model(methods(float, "imag"))(lambda svm, self: 0.0)
model(methods(float, "__bool__"))(lambda svm, self: not_(operations.compare(svm, "==", number(self), 0.0)))
model(methods(float, "__int__", "__trunc__"))(lambda svm, self: to_integer(svm, number(self)))
model(methods(float, "__floor__"))(lambda svm, self: to_integer(svm, number(self), floats.floor))
model(methods(float, "__ceil__"))(lambda svm, self: to_integer(svm, number(self), floats.ceil))


@model(methods(float, "is_integer"), pure=True)
def _is_integer(svm: SVM, self: Value) -> Value:
    self = number(self)
    return and_(not_(operations.is_inf(svm, self)), floats.eq(floats.floor(self), self))


@model(methods(float, "__round__"), pure=True)
def _round(svm: SVM, self: Value, digits: Value = None, /) -> Value:
    if digits is None:
        return to_integer(svm, number(self), floats.nearest)
    return operations.round_to(svm, number(self), sample(svm, index(svm, digits), _FEW_DIGITS))


@model(float, pure=True)
def _convert(svm: SVM, value: Value = 0.0, /) -> ValueOrCall:
    if lookup(svm, type_of(value), "__float__") is not MISSING:
        return convert(svm, value, "__float__", float)
    if lookup(svm, type_of(value), "__index__") is not MISSING:
        return to_float(svm, index(svm, value))
    if text.kind_of(value) is None:
        throw(svm, TypeError, f"float() argument must be a string or a real number, not {type_name(value)!r}")
    return float_text.to_float(svm, value)
