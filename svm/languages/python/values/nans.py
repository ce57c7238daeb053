"""A container finds a nan only if it is the very same object, and terms do not say which object they are."""

from __future__ import annotations

from svm.languages.python.values.shapes import Lazy
from svm.languages.python.values.summarising import is_summarising
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.logic import ITE, and_, or_
from svm.terms.term import BOOL, FLOAT, Term, Value, is_atom


def may_be_float(value: Value) -> bool:
    if type(value) is Lazy:
        return float in value.shape.classes
    return type(value) is float or (type(value) is Term and value.sort is FLOAT)


def same_float(svm: SVM, left: Value, right: Value) -> Value:
    """`is` or `==`, for two floats."""
    if left is right and (type(left) is not Term or is_atom(left)):
        return True
    equal, both_nan = floats.eq(left, right), svm.known(and_(floats.is_nan(left), floats.is_nan(right)))
    if is_summarising(svm) and both_nan is not False:  # A summary's unknown may be a copy of any float.
        return or_(equal, and_(both_nan, svm.fresh("same nan", BOOL)))
    is_chosen = any(type(value) is Term and value.op is ITE for value in (left, right))
    if (left is right or is_chosen) and svm.decide(both_nan):
        svm.mark("whether two nans are one object was observed")
        return True
    return left is right or equal
