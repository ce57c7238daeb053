"""What C code asks of an operand, where interpreted code would ask something else or nothing at all."""

from __future__ import annotations

import sys
from collections import deque

from svm.languages.python.runtime.protocols import index
from svm.languages.python.runtime.registry import primitive
from svm.languages.python.values.base import MISSING, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_
from svm.terms.term import Value


def leave_if_overridden(svm: SVM, value: Value, base: type, *names: str) -> None:
    """Leaves the model if the value is of a subclass of `base` that has its own version of these methods.

    Name the methods that only one of the model and the C code would call.
    """
    cls = type_of(value)
    if cls is not base and issubclass(cls, base):
        for name in names:
            if lookup(svm, cls, name) is not lookup(svm, base, name):
                svm.hand_over(f"{type_name(value)}.{name} in place of {base.__name__}'s is not modelled here")


check_inherits = primitive(leave_if_overridden)


def leave_unless_subclass(svm: SVM, cls: Value, base: type) -> None:
    """`base.__new__` refuses any other class."""
    if not (isinstance(cls, type) and issubclass(cls, base)):
        svm.hand_over(f"{base.__name__}.__new__ is not modelled for this class")


def takes_keys(svm: SVM, value: Value) -> bool:
    """What `PyMapping_Check` says. A deque's `__getitem__` fills only the slot of sequences."""
    getter = lookup(svm, type_of(value), "__getitem__")
    return getter is not MISSING and getter is not deque.__getitem__


def machine_int(svm: SVM, value: Value) -> Value:
    """An index that C keeps in a machine word.

    Only one that surely does not fit is refused, since the report assumes that sizes and indices fit.
    """
    number = index(svm, value)
    if svm.known(and_(integers.ge(number, -sys.maxsize - 1), integers.le(number, sys.maxsize))) is False:
        throw(svm, OverflowError, "Python int too large to convert to C ssize_t")
    return number


to_machine_int = primitive(machine_int)


def c_int(svm: SVM, value: Value) -> Value:
    """An index that C keeps in 32 bits."""
    number = index(svm, value)
    if not svm.decide(and_(integers.ge(number, -(2**31)), integers.lt(number, 2**31)), "check"):
        throw(svm, OverflowError, "Python int too large to convert to C int")
    return number


to_c_int = primitive(c_int)
