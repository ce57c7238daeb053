"""`int.to_bytes` and `int.from_bytes`."""

from __future__ import annotations

from typing import Any

from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, methods, model
from svm.languages.python.sequences.seq import Seq, count_out
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, as_int, type_of
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.integers import floordiv, ge, lt, mod, sub, weighted_sum
from svm.terms.logic import and_, ite
from svm.terms.term import Term, Value

_PLAIN_CONVERSIONS = (MISSING, bytes.__bytes__)


def _is_big(svm: SVM, order: Value) -> bool:
    if text.kind_of(order) is not str:
        throw(svm, TypeError, "argument 'byteorder' must be str")
    for name in ("big", "little"):
        if svm.decide(text.equal(svm, order, name), "check"):
            return name == "big"
    throw(svm, ValueError, "byteorder must be either 'little' or 'big'")


def _flag(svm: SVM, value: Value) -> bool:
    truth = protocols.truth(svm, value)
    if type(truth) not in (bool, Term):
        svm.hand_over("a flag with its own __bool__ is not modelled")
    return svm.decide(truth)


@model(methods(int, "to_bytes"))
def _to_bytes(
    svm: SVM, value: Value, /, length: Value = 1, byteorder: Value = "big", *, signed: Value = False
) -> Value:
    number, length = as_int(value), protocols.index(svm, length)
    big, signed = _is_big(svm, byteorder), _flag(svm, signed)
    if svm.decide(lt(length, 0), "check"):
        throw(svm, ValueError, "length argument must be non-negative")
    if not signed and svm.decide(lt(number, 0), "check"):
        throw(svm, OverflowError, "can't convert negative int to unsigned")
    size = count_out(svm, length)
    if size > 1 << 16:
        svm.cut(f"an integer of {size} bytes", "limit")
    if size == 0 and signed and svm.decide(and_(ge(number, -1), lt(number, 0))):
        # Whether -1 fits in no bytes differs between versions of Python.
        return host_call(svm, int.to_bytes, -1, 0, signed=True)
    lowest = -(256**size // 2) if signed else 0
    if not svm.decide(and_(ge(number, lowest), lt(number, lowest + 256**size)), "check"):
        throw(svm, OverflowError, "int too big to convert")
    if type(number) is not Term:
        return number.to_bytes(size, "big" if big else "little", signed=signed)
    items = [mod(floordiv(number, 256**place), 256) for place in range(size)]
    return text.text_of(bytes, Seq.of(items[::-1] if big else items))


@model(methods(int, "from_bytes"))
def _from_bytes(
    svm: SVM, cls: type, /, bytes: Value, byteorder: Value = "big", *, signed: Value = False
) -> ValueOrCall:
    big, signed = _is_big(svm, byteorder), _flag(svm, signed)
    converts = lookup(svm, type_of(bytes), "__bytes__") not in _PLAIN_CONVERSIONS
    if not converts and (as_int(bytes) is not None or text.kind_of(bytes) is str):
        host_call(svm, int.from_bytes, "" if as_int(bytes) is None else 0)
    if converts or text.kind_of(bytes) is None:
        return call(svm, _from_items, (cls, bytes, byteorder, signed))
    items = text.codes(svm, bytes).items(svm)[:: -1 if big else 1]
    number = weighted_sum((256**place, item) for place, item in enumerate(items))
    if signed and items:
        number = sub(number, ite(ge(items[-1], 128), 256 ** len(items), 0))
    return number if cls is int else call(svm, cls, (number,))


@interpreted
def _from_items(cls: Any, items: Any, byteorder: str, signed: bool) -> Any:
    return cls.from_bytes(bytes(items), byteorder, signed=signed)
